// What holdup sets out to reach. Each target is for some clusters, and is judged only if one of those was measured.
import type { Figures } from "./subject.js";

/** In the order in which they run. */
export const SCENARIO_NAMES = [
  "calm",
  "startup",
  "commands",
  "million",
  "idle",
  "changes",
  "live",
  "relist",
  "churn",
  "allBlocked",
  "crashes",
  "unschedulable",
  "events",
] as const;

export interface Run {
  /** As `--pods` names it: `15000`, or `150000:tidy`. */
  cluster: string;
  results: Record<string, Figures | undefined>;
}

/** `SCENARIO.FIGURE`, or the ratio of two. NaN if it was not measured. */
export function figure({ results }: Run, path: string): number {
  const [above, below = 1] = path.split("/").map((each) => {
    const [scenario, name] = each.split(".") as [string, string];
    return results[scenario]?.[name] ?? NaN;
  });
  return above! / below;
}

const READY = ["Ready ÷ the peer's", "calm.readySeconds/peer.readySeconds"] as const;
const MEMORY = ["Peak memory, MiB", "calm.peakMiB"] as const;
const STALLS = ["startup", "million", "changes", "relist", "allBlocked", "crashes", "unschedulable", "events"];

/** The cluster (empty for every one), the title, the figures of which the largest counts, and the most that is allowed. */
const TARGETS: (readonly [string, string, string, number])[] = [
  ["1500", "Peak memory ÷ the peer's", "calm.peakMiB/peer.peakMiB", 1],
  ["1500", ...READY, 2],
  ["15000", ...READY, 1],
  ["15000", ...MEMORY, 120],
  ["150000:tidy", "Ready ÷ the download", "calm.readySeconds/download.seconds", 2],
  ["150000:tidy", ...MEMORY, 300],
  ["150000", ...READY, 2 / 3],
  ["150000", ...MEMORY, 330],
  ["", "Replayed as a million: peak memory, MiB", "million.peakMiB", 2048],
  ["", "Replayed as a million: time for a pod ÷ that at 150,000", "million.usPerPod/million.baseUsPerPod", 1.2],
  ["", "A page filtered by label, ms", "calm.selectorMs calm.broadSelectorMs", 20],
  ["", "A change, from received until shown, p99, ms", "changes.p99Ms", 100],
  ["", "Longest stall, ms", `${STALLS.join(".stallMs ")}.stallMs unschedulable.startStallMs`, 100],
  ["", "All blocked: peak memory ÷ calm", "allBlocked.peakMiB/calm.peakMiB", 2],
];

export function judge(run: Run) {
  return TARGETS.filter(([cluster]) => cluster === "" || cluster === run.cluster).flatMap(([, title, paths, most]) => {
    const measured = paths.split(" ").map((path) => figure(run, path));
    const reached = Math.max(...measured.filter((value) => !Number.isNaN(value)));
    return reached === -Infinity ? [] : [{ title, most, reached, isMet: reached <= most }];
  });
}
