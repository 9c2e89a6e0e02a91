// The table of incidents under promtool. Each workload is one case, so that a few runs cover them all.
import { test } from "vitest";
import { SHOWN_FOR } from "../../../src/serve/metrics/incidents.js";
import { showsEach } from "../support/panels.js";
import type { Labels, Sample, Story } from "../support/promtool.js";
import { replica, workloadLabels } from "../support/scrapes.js";

/** An incident of two members, as one replica tells it. Times are in seconds. */
interface Told {
  workload: string;
  from: number;
  until?: number;
  ending?: string;
  /** When this replica shows it. */
  shown?: [from: number, until: number];
  /** With the time from which each is said. */
  summaries?: [number, string][];
  more?: Labels;
}

const CRASH = { blocker: "CrashLoop", cause: "Exited" };
const STUCK_AFTER = 120;
/** An end is known only after the spell's last minute. */
const LAST_MINUTE = 60;

function series(now: number, told: Told): Sample[] {
  const { workload, from, until = Infinity, ending = "recovered", shown = [0, Infinity], summaries = [], more } = told;
  if (now < Math.max(from + STUCK_AFTER, shown[0]) || now > Math.min(until + SHOWN_FOR, shown[1])) return [];
  const { reason, ...carried } = more ?? {};
  const name = workloadLabels(workload, carried);
  const labels = { ...name, incident: `${workload}-${from}` };
  const lasts = now < until + LAST_MINUTE;
  const outcome = { ...CRASH, ...(reason && { reason }), ending: lasts ? "ongoing" : ending };
  const summary = lasts && summaries.findLast(([since]) => since <= now)?.[1];
  return [
    ["holdup_incident_start_time_seconds", labels, from],
    ["holdup_incident_end_time_seconds", { ...labels, ...outcome }, lasts ? now : until],
    ["holdup_incident_lost_member_seconds", labels, 2 * (Math.min(now, until) - from)],
    ...(summary ? [["holdup_workload_explanation", { ...name, summary, hint: "Mend it." }, 1] satisfies Sample] : []),
  ];
}

const storyOf =
  (replicas: Record<string, Told[]>): Story =>
  (minute) =>
    Object.entries(replicas).flatMap(([instance, all]) =>
      replica(
        all.flatMap((told) => series(minute * 60, told)),
        { target: { instance } },
      ),
    );

function row(workload: string, from: number, until: number, ending: string, more: Labels = {}): [Labels, number] {
  const numbers = { started: `${from * 1000}`, lost: `${2 * (until - from)}` };
  return [workloadLabels(workload, { ...CRASH, ...numbers, ending, ...more }), until - from];
}

const TABLE = "overview: Incidents";
const WHOLE = { to: "40m", __range: "40m" };

test("each incident in the time range is a row, with its own summary and its ending as of the range's end", () => {
  const all: Told[] = [
    // prettier-ignore
    { workload: "web", from: 60, until: 600, ending: "rolledBack", more: { reason: "BadRevision", label_team: "sales" }, summaries: [[0, "Early."], [240, "First."], [630, "Late."]] },
    { workload: "web", from: 661, until: 1200, more: { label_team: "sales" }, summaries: [[0, "Second."]] },
    { workload: "db", from: 1500 },
  ];
  const first = row("web", 60, 600, "rolledBack", { root_cause: "BadRevision", summary: "First." });
  const second = row("web", 661, 1200, "recovered", { summary: "Second." });
  const lasting = row("db", 1500, 2400, "ongoing");
  return showsEach(storyOf({ a: all, b: all }), [
    [WHOLE, { [TABLE]: [first, second, lasting], "workload: Incidents": [first, second] }],
    [{ ...WHOLE, team: "sales" }, { [TABLE]: [first, second] }],
    [{ ...WHOLE, team: "data" }, { [TABLE]: [[{ workload: "none" }, 0]] }],
    [{ to: "15m", __range: "15m" }, { [TABLE]: [first, row("web", 661, 900, "ongoing", { summary: "Second." })] }],
    // The second is still in the scrapes of this range, and in its last minute in the first of them.
    [{ to: "40m", __range: "19m45s" }, { [TABLE]: [lasting] }],
  ]);
});

test("replicas that disagree, and restarts, give one row", () => {
  const a: Told[] = [
    // The two replicas' times lie on either side of a whole minute, and of a half.
    { workload: "whole", from: 119, until: 599 },
    { workload: "half", from: 149, until: 629 },
    { workload: "late", from: 60, until: 902, ending: "deleted" },
    { workload: "lasts", from: 60 },
    // This replica restarts with its state, and has missed the end.
    { workload: "missed", from: 60, until: 500, ending: "unseen" },
    // It restarts without its state, and finds these anew or not at all.
    { workload: "anew", from: 60, shown: [0, 600] },
    { workload: "anew", from: 400, until: 1200, shown: [700, Infinity] },
    { workload: "lost", from: 60, shown: [0, 600] },
    { workload: "lost", from: 1000, until: 1500 },
    // It is killed in the spell's last minute.
    { workload: "killed", from: 60, until: 590, shown: [0, 630] },
  ];
  const b: Told[] = [
    { workload: "whole", from: 122, until: 601 },
    { workload: "half", from: 152, until: 631 },
    { workload: "late", from: 500, until: 898, ending: "scaledDown" },
    { workload: "lasts", from: 700 },
    { workload: "missed", from: 60, until: 900, ending: "rolledOut" },
    { workload: "killed", from: 200, until: 590 },
  ];
  const rows = [
    row("whole", 119, 599, "recovered"),
    row("half", 149, 629, "recovered"),
    row("late", 60, 902, "deleted"),
    row("lasts", 60, 2400, "ongoing"),
    row("missed", 60, 900, "rolledOut"),
    row("anew", 400, 1200, "recovered"),
    row("lost", 60, 600, "unknown"),
    row("lost", 1000, 1500, "recovered"),
    row("killed", 200, 590, "recovered"),
  ];
  return showsEach(storyOf({ a, b }), [[WHOLE, { [TABLE]: rows }]]);
});

test("time counts as not watched while no replica that tells of incidents can see", () => {
  const tells: Sample[] = [["holdup_incident_series_dropped", {}, 0]];
  const story: Story = (minute) => [
    ...(minute > 20 && minute <= 30 ? [] : replica(minute > 5 ? tells : [], { stale: minute > 10 && minute <= 15 })),
    ...(minute > 20 && minute <= 26 ? replica(tells, { target: { instance: "b" } }) : []),
  ];
  return showsEach(story, [
    [{ to: "40m", __range: "9m" }, { "overview: Time not watched": [[{}, 0]] }],
    // Before its upgrade, while it was stale, and while neither was scraped.
    [{ to: "32m", __range: "31m30s" }, { "overview: Time not watched": [[{}, (14 / 32) * 1890]] }],
  ]);
});
