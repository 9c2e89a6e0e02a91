import type { EventRecord } from "../../resources/records.js";
import { containersOf, hasRun, isBeingCreated, isRunning, latest, stepStart } from "./pods.js";
import type { Visit } from "./visit.js";

export interface Setup {
  /** When the node began to mount volumes and make the sandbox. */
  readonly since: number;
  /** The pod's events, without those from before it last got through this stage. */
  readonly events: readonly EventRecord[];
}

/** The part of start-up before any image is pulled, if the pod is in it: at first, or again after a node's restart. */
export function setupOf({ pod, events, now }: Visit): Setup | undefined {
  const containers = containersOf(pod);
  if (containers.some(isRunning)) return undefined;
  const ran = pod.statuses.some(hasRun);
  // Any other waiting reason comes from a later step, unless it is left over from an earlier sandbox.
  if (!ran && !containers.every(({ status }) => isBeingCreated(status))) return undefined;
  const runs = pod.statuses.flatMap(({ terminated, last }) => terminated ?? last ?? []);
  const pull = latest(events, ({ reason }) => reason === "Pulling" || reason === "Pulled");
  const passedAt = Math.max(pod.sandboxAt ?? -1, pull?.lastAt ?? -1, ...runs.map((run) => run.startedAt ?? -1));
  // A kubelet also reports failures to refresh volumes that it has long since mounted.
  const mounted = ran
    ? pod.sandboxAt !== undefined || pod.statuses.some(({ waiting }) => waiting?.reason === "CrashLoopBackOff")
    : pull !== undefined;
  return {
    since: stepStart(pod, now, ...runs.map((run) => run.finishedAt)),
    events: events.filter(({ lastAt, reason }) => lastAt > passedAt && !(mounted && reason === "FailedMount")),
  };
}
