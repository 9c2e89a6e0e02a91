/** What was stuck in the time range and what ended it, from the series that src/serve/metrics/incidents.ts writes. */
import { toWorkload } from "./frame.js";
import { type Panel, stat } from "./panels.js";
import { asRootCause, IN_CLUSTER, IN_TEAM, inTeam, joined, REPLICA, STALE, withText, WORKLOAD } from "./promql.js";
import { sortedBy, table } from "./table.js";

/** Replicas that differ on an incident's start give it different IDs. */
const ID = `${WORKLOAD}, incident`;
const OUTCOME = "blocker, cause, root_cause, ending";
const MOST_ROWS = 500;

/** Two incidents of a workload are at least this many seconds apart, since a spell outlasts a shorter break. */
const APART = 60;
const STEPS = "[$__range:$__interval]";

/**
 * Keeps the largest of a workload's `rows` whose `times` are within 30 s of each other. PromQL can only group by equal
 * labels, so times are cut into minutes twice, half a minute apart: two that one cut parts, the other leaves together.
 */
function onePer(times: string, rows: string): string {
  return [0, APART / 2].reduce((inner, shift) => {
    const minute = `count_values by (${ID}) ("minute", floor((${times} + ${shift}) / ${APART}))`;
    return `topk by (${WORKLOAD}, minute) (1, (${inner}) * on (${ID}) group_left (minute) ${minute})`;
  }, rows);
}

/** Joins in `values` as a label, which the table turns back into a number. */
function withNumber(label: string, values: string): string {
  return ` * on (${ID}) group_left (${label}) count_values by (${ID}) ("${label}", ${values})`;
}

/** A series for each incident, whose value is its duration. */
function incidentsIn(scope: string): string {
  const inRange = (selector: string): string => `last_over_time(${selector}[$__range])`;
  const endTime = (matcher = ""): string => `holdup_incident_end_time_seconds{${scope}${matcher}}`;
  const outcomes = (series: string): string => `max by (${ID}, ${OUTCOME}) (${asRootCause(series)})`;
  const started = `min by (${ID}) (${inRange(`holdup_incident_start_time_seconds{${scope}}`)})`;
  const lost = `max by (${ID}) (${inRange(`holdup_incident_lost_member_seconds{${scope}}`)})`;
  const duration = (ends: string): string => `((${ends}) - on (${ID}) group_left () ${started})`;

  const [ongoing, ended] = [endTime(', ending="ongoing"'), inRange(endTime(', ending!="ongoing"'))];
  // An ended incident is shown for a while, so the range's first scrapes hold some that were over before it.
  const over = onePer(`max by (${ID}) (${ended})`, duration(`${outcomes(ended)} >= time() - $__range_s`));
  const lasting = `topk by (${WORKLOAD}) (1, ${duration(outcomes(ongoing))})`;
  // An incident's series can stop without an end. That is a row of its own only if no other tells of that time: a
  // holdup that restarts without its state finds the incident anew, perhaps with another start. A spell is still shown
  // as ongoing in its last minute, which is after its end.
  const told = `(${ended} or ${ongoing})`;
  const left = outcomes(inRange(ongoing));
  const covered =
    `${left} >= on (${WORKLOAD}) group_left () min by (${WORKLOAD}) (${started} and on (${ID}) ${told})` +
    ` <= on (${WORKLOAD}) group_left () (max by (${WORKLOAD}) ${told} + ${2 * APART})`;
  const broken = withText(duration(`${left} unless on (${ID}) (${told} or ${covered})`), "ending", "unknown");
  const rows = `topk(${MOST_ROWS}, ${onePer(started, `${lasting} or ${over} or ${broken}`)})`;

  // The explanation does not name its incident, so this takes the one that was shown longest while the incident lasted.
  const beside = `${REPLICA}, namespace, workload_kind, workload`;
  const said = `holdup_workload_explanation{${scope}} * on (${beside}) group_left (incident) topk by (${beside}) (1, ${ongoing})`;
  const summaries = `count_over_time((group by (${ID}, summary) (${said}))${STEPS})`;
  const whole = rows + withNumber("started", `1000 * ${started}`) + withNumber("lost", `round(${lost})`);
  return `max without (incident, minute) (${whole}${joined(ID, "summary", summaries, started)})`;
}

export function incidentsTable(scope: string, orZero: typeof inTeam.orZero): ReturnType<typeof table> {
  return table(
    {
      title: "Incidents",
      description:
        `The ${MOST_ROWS} longest spells in this time range that became stuck, each with its costliest blocker. ` +
        "The ending is as of the range's end: ongoing if it lasted then, unseen or unknown if holdup missed it.",
      width: 24,
      unit: "s",
    },
    [...WORKLOAD.split(", "), "started", "Value", "ending", "lost", "blocker", "cause", "root_cause", "summary"],
    "lasted",
    orZero(incidentsIn(scope), "workload"),
  )
    .sortBy(sortedBy("started", "largest first"))
    .height(10);
}

const dropped = `holdup_incident_series_dropped{${IN_CLUSTER}}`;
/** A release from before these metrics tells of no incidents, however well it sees. */
const watching = `max by (cluster, job) (1 - ${STALE} and on (${REPLICA}) ${dropped} or 0 * ${STALE})`;

/** The table, under the two reasons for which an empty one may not mean a calm night. */
export const incidentsRow: readonly Panel[] = [
  stat(
    {
      title: "Time not watched",
      description:
        "How long in this time range the worst release of holdup was not scraped, or was blind anywhere. Incidents within that time are missing, of whichever team.",
      width: 12,
      unit: "s",
      alarm: "orange",
    },
    `$__range_s * (1 - min(sum_over_time((${watching})${STEPS})) / count_over_time(vector(1)${STEPS}))`,
  ).height(3),
  stat(
    {
      title: "Incidents left out",
      description:
        "The most that had no series at one time in this range, of whichever team. holdup history still has them.",
      width: 12,
      alarm: "orange",
    },
    `sum(max by (cluster, job) (max_over_time(${dropped}[$__range])))`,
  ).height(3),
  incidentsTable(IN_TEAM, inTeam.orZero).dataLinks([toWorkload]),
];
