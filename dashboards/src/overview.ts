import { dashboard, orAll, variable } from "./frame.js";
import { incidentsRow } from "./incidents.js";
import { bars, fixedColor, graph, stacked, stat } from "./panels.js";
import {
  BLIND_RELEASES,
  byChoiceOfTeam,
  distinct,
  IN_CLUSTER,
  IN_NAMESPACE,
  IN_TEAM,
  inCluster,
  inNamespace,
  inTeam,
  staleNamespaces,
  WORKLOAD,
} from "./promql.js";
import { colorByState, START_UP } from "./states.js";
import { latestFailures, longestBlocked, spells } from "./workload-tables.js";

const { orZero, total } = inTeam;

const BY_CAUSE = "cluster, namespace, blocker, cause";
const CAUSE = "{{blocker}}/{{cause}}";
const STUCK_IN_TEAM = "For a team: all blocked members of its stuck workloads.";

// The totals of a namespace have no team, so a team's members are added up from its workloads. Those keep their
// blockers through a spell's last minute, when no member is blocked.
const ofWorkloads = `holdup_workload_blocker{${IN_TEAM}} unless ignoring (blocker, cause) holdup_workload_recovering`;
const blocked = byChoiceOfTeam(`holdup_members_blocked{${IN_NAMESPACE}}`, ofWorkloads);
const stuck = byChoiceOfTeam(
  `holdup_members_stuck{${IN_NAMESPACE}}`,
  `${ofWorkloads} and ignoring (blocker, cause) holdup_workload_stuck`,
);
const members = (series: string, ...labels: string[]): string =>
  total(series, `${WORKLOAD}, blocker, cause`, ...labels);

const toReady = `holdup_time_to_ready_seconds_bucket{${IN_CLUSTER}}`;
const startUpSteps = `holdup_state_duration_seconds_bucket{${IN_CLUSTER}, state=~"${START_UP.join("|")}"}`;

/** Histograms have no namespace, so here it is the job that tells releases apart. */
function quantile(rank: number, series: string, ...labels: string[]): string {
  const buckets = distinct("cluster, job, workload_kind, state, le", `rate(${series}[$__rate_interval])`);
  // With no observations a quantile is NaN, which `>= 0` drops.
  return inCluster.orZero(
    `histogram_quantile(${rank}, sum by (${["le", ...labels].join(", ")}) (${buckets})) >= 0`,
    ...labels,
  );
}

const now = [
  stat(
    {
      title: "Stuck workloads",
      description: "Blocked past their threshold. Each is one alert.",
      width: 4,
      alarm: "red",
    },
    total(`holdup_workload_stuck{${IN_TEAM}}`, WORKLOAD),
  ),
  stat(
    {
      title: "Failed workloads",
      description:
        "Failed, and neither deleted nor since run with success. Old failures count, though they raise no alert.",
      width: 4,
      alarm: "orange",
    },
    total(`holdup_workload_failed{${IN_TEAM}}`, WORKLOAD),
  ),
  stat(
    {
      title: "Stuck members",
      description: `Pods, existing or wanted, that are stuck. ${STUCK_IN_TEAM}`,
      width: 4,
      alarm: "red",
    },
    members(stuck),
  ),
  stat(
    { title: "Blocked members", description: "Those that have a blocker, however new.", width: 4, alarm: "orange" },
    members(blocked),
  ),
  stat(
    { title: "Longest wait", description: "The oldest blocked spell of any workload.", width: 4, unit: "s" },
    orZero(`max(${spells})`),
  ),
  stat(
    {
      title: "Blind releases",
      description:
        "Releases of holdup that reported in this time range and can see nothing now. Their numbers are missing, of whichever team.",
      width: 4,
      alarm: "red",
    },
    inCluster.orZero(`count(${BLIND_RELEASES})`),
  ),
  bars(
    { title: "Stuck by cause", description: `Stuck members, by blocker and cause. ${STUCK_IN_TEAM}`, width: 6 },
    CAUSE,
    members(stuck, "blocker", "cause"),
  ),
  bars(
    { title: "Blocked by root cause", description: "Blocked members whose root cause holdup knows.", width: 6 },
    "{{reason}}",
    // A failed workload keeps its root causes for as long as it exists, though nothing is blocked.
    total(
      `holdup_workload_root_cause{${IN_TEAM}} and ignoring (reason) holdup_workload_blocked_seconds`,
      `${WORKLOAD}, reason`,
      "reason",
    ),
  ),
  bars(
    { title: "Blocked by culprit", description: "The ten things that hold up the most members.", width: 6 },
    "{{culprit_kind}} {{culprit}}",
    `topk(10, ${total(
      `holdup_workload_culprit{${IN_TEAM}}`,
      `${WORKLOAD}, culprit_kind, culprit`,
      "culprit_kind",
      "culprit",
    )})`,
  ),
  bars(
    {
      title: "Stale namespaces",
      description:
        "Namespaces named with -n that no replica of their release can see. Their numbers are missing, of whichever team.",
      width: 6,
    },
    "{{namespace}} {{cluster}}",
    inCluster.orZero(staleNamespaces(IN_CLUSTER), "namespace"),
  ).colorScheme(fixedColor("red")),
  longestBlocked,
  latestFailures,
];

const overTime = [
  colorByState(
    stacked(
      { title: "Members by state (all teams)", description: "Click a state in the legend to see it alone.", width: 12 },
      { "{{state}}": inNamespace.total(`holdup_members{${IN_NAMESPACE}}`, "cluster, namespace, state", "state") },
    ),
  ),
  stacked(
    { title: "Blocked by cause", description: "Blocked members, whether stuck yet or not.", width: 12 },
    { [CAUSE]: members(blocked, "blocker", "cause") },
  ),
  graph(
    {
      title: "Time to ready (all teams)",
      description: "From a pod's creation until it is first ready, in all namespaces. Zero while none became ready.",
      width: 12,
      unit: "s",
    },
    {
      median: quantile(0.5, toReady),
      "95th percentile": quantile(0.95, toReady),
    },
  ),
  colorByState(
    graph(
      {
        title: "Where start-up time goes (all teams)",
        description: "The 95th percentile of each step on the way to ready, in all namespaces.",
        width: 12,
        unit: "s",
      },
      { "{{state}}": quantile(0.95, startUpSteps, "state") },
    ),
  ),
  bars(
    {
      title: "Time lost (all teams)",
      description: "Time spent blocked in this time range, summed over members.",
      width: 12,
      unit: "s",
    },
    "{{blocker}}",
    inNamespace.total(`increase(holdup_blocked_member_seconds_total{${IN_NAMESPACE}}[$__range])`, BY_CAUSE, "blocker"),
  ),
  bars(
    {
      title: "Blockers begun (all teams)",
      description: "In this time range, those too short for a scrape included.",
      width: 12,
    },
    CAUSE,
    inNamespace.total(`increase(holdup_blockers_total{${IN_NAMESPACE}}[$__range])`, BY_CAUSE, "blocker", "cause"),
  ).decimals(0),
];

export const overview = dashboard({
  name: "Overview",
  description: "What is stuck, why, and what it costs.",
  variables: [orAll(variable("namespace", "Namespace", `holdup_members{${IN_CLUSTER}}`)).multi(true)],
  rows: { Now: now, Incidents: incidentsRow, "Over time": overTime },
});
