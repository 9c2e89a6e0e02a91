// What holdup's /metrics holds, for stories.
import type { Labels, Sample } from "./promtool.js";

export const JOB = "monitoring/holdup";

export const ADDRESS = "https://ops.example.com/holdup";
export const EXTERNAL_URL: Sample = ["holdup_external_url_info", { url: ADDRESS }, 1];

export const during = (minute: number, from: number, until = Infinity) => minute >= from && minute < until;

/** One replica's scrape. `target` is what Prometheus adds, and `namespaces` says which of those named with -n are stale. */
export function replica(
  samples: Sample[],
  { stale = false, target = {} as Labels, namespaces = {} as Record<string, boolean> } = {},
): Sample[] {
  const all: Sample[] = [
    ["up", {}, 1],
    ["holdup_stale", {}, Number(stale || Object.values(namespaces).includes(true))],
    ...Object.entries(namespaces).map(([namespace, is]): Sample => [
      "holdup_namespace_stale",
      { namespace },
      Number(is),
    ]),
    ...samples,
  ];
  return all.map(([name, labels, value]) => [name, { job: JOB, instance: "a", ...target, ...labels }, value]);
}

/** A replica that does not answer, or answers 503. */
export const down = (target: Labels = {}): Sample[] => [["up", { job: JOB, instance: "a", ...target }, 0]];

export const workloadLabels = (workload = "web", more: Labels = {}) => ({
  namespace: "shop",
  workload_kind: "Deployment",
  workload,
  ...more,
});

export interface Spell {
  labels?: Labels;
  from?: number;
  until?: number;
  /** In minutes; Infinity for `never`. */
  stuckAfter?: number;
  desired?: number;
  ready?: number;
  /** Members by `Type/Cause`. */
  blockers?: Record<string, number>;
  /** Members by reason. */
  rootCauses?: Record<string, number>;
  /** `kind name`, and how many members it blocks; all by default. */
  culprit?: string;
  behindCulprit?: number;
  refused?: boolean;
  /** Left out, the daemon does not say. */
  service?: boolean;
  /** No member is blocked, and the spell is held. */
  recovering?: boolean;
  /** Left out, the daemon is of an earlier release, or past its cap. */
  explanation?: Labels;
  oldReady?: number;
}

/** A workload's series. By default shop/web has none of its three members ready from minute 1, and is stuck at 6. */
export function spell(minute: number, options: Spell = {}): Sample[] {
  const { labels = workloadLabels(), from = 1, until, stuckAfter = 5, desired = 3, ready = 0 } = options;
  if (!during(minute, from, until)) return [];
  const samples: Sample[] = [];
  const add = (fact: string, value: number, more: Labels = {}) =>
    samples.push([`holdup_workload_${fact}`, { ...labels, ...more }, value]);
  add("blocked_seconds", (minute - from) * 60);
  add("desired", desired);
  add("ready", ready);
  if (minute - from >= stuckAfter) add("stuck", 1);
  if (minute - from >= stuckAfter && options.explanation) add("explanation", 1, options.explanation);
  if (options.oldReady !== undefined) add("old_ready", options.oldReady);
  if (options.refused) add("flag", 1, { flag: "replicaFailure" });
  if (options.service !== undefined) add("service", Number(options.service));
  if (options.recovering) {
    add("recovering", 1);
    return samples;
  }
  const blockers = Object.entries(options.blockers ?? { "ImagePullBackOff/NotFound": 3 });
  for (const [key, members] of blockers)
    add("blocker", members, { blocker: key.split("/")[0]!, cause: key.split("/")[1]! });
  for (const [reason, members] of Object.entries(options.rootCauses ?? {})) add("root_cause", members, { reason });
  if (options.culprit) {
    const [culprit_kind, culprit] = options.culprit.split(" ") as [string, string];
    const all = blockers.reduce((sum, [, members]) => sum + members, 0);
    add("culprit", options.behindCulprit ?? all, { culprit_kind, culprit });
  }
  return samples;
}

export const JOB_LABELS = workloadLabels("etl", { workload_kind: "Job" });

export interface Failure {
  labels?: Labels;
  at?: number;
  until?: number;
  reason?: string;
  witnessed?: boolean;
  /** Its last members by `Type/Cause`. */
  blockers?: Record<string, number>;
}

/** A failed workload's series. By default the Job shop/etl is seen to fail at minute 10. */
export function failure(minute: number, options: Failure = {}): Sample[] {
  const { labels = JOB_LABELS, at = 10, until, reason = "BackoffLimitExceeded", witnessed = true } = options;
  if (!during(minute, at, until)) return [];
  return [
    ["holdup_workload_failed", { ...labels, reason }, 1],
    ["holdup_workload_failed_seconds", labels, (minute - at) * 60],
    ["holdup_workload_failure_witnessed", labels, Number(witnessed)],
    ...Object.entries(options.blockers ?? {}).map(([key, members]): Sample => {
      const [blocker, cause] = key.split("/") as [string, string];
      return ["holdup_workload_failure_blocker", { ...labels, blocker, cause }, members];
    }),
  ];
}
