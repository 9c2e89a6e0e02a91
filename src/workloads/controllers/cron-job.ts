/**
 * A CronJob's next run as a `Missing` member: after repeated failures, or while an unfinished Job makes it skip runs.
 */
import type { Absence, Streak } from "../../model/diagnosis.js";
import type { Run } from "../../model/endings.js";
import type { ControllerRecord, EventRecord, PodRecord } from "../../resources/records.js";
import type { Labels, Seconds } from "../../model/values.js";
import { isActive } from "../demand.js";
import { jobEnding } from "./job.js";

export interface Schedule {
  readonly namespace: string;
  readonly name: string;
  readonly jobs: readonly ControllerRecord[];
  readonly pods: readonly PodRecord[];
  readonly runs: readonly Run[];
  /** About the CronJob, oldest first. */
  readonly events: readonly EventRecord[];
  readonly streak?: Streak;
  /** Those of its latest Job's template. */
  readonly labels: Labels;
  readonly annotations: Labels;
}

export function nextRun(schedule: Schedule): Absence | undefined {
  const { namespace, name, jobs, streak, labels, annotations } = schedule;
  const absence = {
    controller: { kind: "CronJob", namespace, name },
    name: `${name}-*`,
    count: 1,
    labels,
    annotations,
  };
  const active = jobs.filter((job) => job.deletedAt === undefined && !jobEnding(job));
  const [oldest] = active.sort((a, b) => a.createdAt - b.createdAt);
  // While a run is under way, its own pods are the next attempt.
  if (!oldest) return streak && { ...absence, streak };
  const behind = skippedBehind(oldest, schedule);
  return behind && { ...absence, behind };
}

/** Some CronJobs overrun their schedule by design, so a run hangs only once it has taken twice as long as usual. */
function skippedBehind(job: ControllerRecord, { events, pods, runs }: Schedule): Absence["behind"] {
  const skip = events.findLast(({ reason, lastAt }) => reason === "JobAlreadyActive" && lastAt > job.createdAt);
  // A run that has not started has a blocker of its own, with its own threshold.
  const isRunning = (pod: PodRecord): boolean => pod.owner?.uid === job.uid && isActive(pod) && pod.phase === "Running";
  const startedAt = pods
    .filter(isRunning)
    .reduce((first, pod) => Math.min(first, pod.scheduledAt ?? pod.createdAt), Infinity);
  if (!skip || startedAt === Infinity) return undefined;
  const usual = runs.reduce((longest, run) => (run.error ? longest : Math.max(longest, run.at - run.createdAt)), 0);
  // Repeats are merged into one event, whose first time may be from an earlier Job.
  const skippedAt: Seconds = skip.firstAt > job.createdAt ? skip.firstAt : skip.lastAt;
  return { job: job.name, message: skip.message, since: Math.max(skippedAt, startedAt + 2 * usual) };
}
