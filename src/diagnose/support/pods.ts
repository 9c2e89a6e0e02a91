/** Helpers for reading a pod's status and events, shared by the files in `families/`. */
import type { Condition, ContainerSpec, ContainerStatus, EventRecord, PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";

export interface Container {
  readonly spec: ContainerSpec;
  /** Absent until the kubelet has reported. */
  readonly status?: ContainerStatus;
}

/** Init containers and sidecars first. */
export function containersOf(pod: PodRecord): Container[] {
  return pod.spec.containers.map((spec) => ({ spec, status: pod.statuses.find(({ name }) => name === spec.name) }));
}

export function conditionOf(pod: PodRecord, type: string): Condition | undefined {
  return pod.conditions.find((condition) => condition.type === type);
}

export function hasRun(status: ContainerStatus | undefined): boolean {
  return (
    status !== undefined &&
    (status.restarts > 0 || (status.runningSince ?? status.terminated ?? status.last) !== undefined)
  );
}

export function isRunning({ status }: Container): boolean {
  return status?.runningSince !== undefined;
}

export function restartPolicyOf(pod: PodRecord, { role, restartPolicy }: ContainerSpec): string {
  return role === "sidecar" ? "Always" : (restartPolicy ?? pod.spec.restartPolicy);
}

/** The container has not started, and its status shows no error. */
export function isBeingCreated(status: ContainerStatus | undefined): boolean {
  if (status?.runningSince !== undefined || status?.terminated) return false;
  const reason = status?.waiting?.reason;
  return !reason || reason === "ContainerCreating" || reason === "PodInitializing";
}

/** The init container, or sidecar that has yet to start, that the rest of the pod waits for. */
export function pendingInit(pod: PodRecord): Container | undefined {
  const containers = containersOf(pod);
  // Once a later container runs, the earlier ones no longer block it, whatever their state.
  const past = containers.findLastIndex(isRunning);
  return containers.find(({ spec, status }, index) => {
    if (index < past || spec.role === "main") return false;
    if (spec.role === "init") return status ? status.terminated?.exitCode !== 0 : pod.initializedAt === undefined;
    return !status?.started && pod.initializedAt === undefined;
  });
}

/** `container app` or `init container migrate`. */
export function titleOf({ role, name }: ContainerSpec): string {
  return `${{ init: "init container", sidecar: "sidecar", main: "container" }[role]} ${name}`;
}

/**
 * When a step began: the latest of `times`. A node's clock can be off, so the answer is never before the pod was
 * scheduled, nor in the future. A restart of all containers begins every step anew, and only its condition dates it.
 */
export function stepStart(pod: PodRecord, now: Seconds, ...times: readonly (Seconds | undefined)[]): Seconds {
  const restartedAt = conditionOf(pod, "AllContainersRestarting")?.since ?? 0;
  return Math.min(now, Math.max(pod.createdAt, pod.scheduledAt ?? 0, restartedAt, ...times.map((time) => time ?? 0)));
}

/** When this container could start: when the init containers before it had finished, and the sidecars started. */
export function turnOf(pod: PodRecord, { name, role }: ContainerSpec): Seconds | undefined {
  let turn = role === "main" ? pod.initializedAt : undefined;
  for (const { spec, status } of containersOf(pod)) {
    if (spec.name === name || spec.role === "main") break;
    const done =
      spec.role === "init" ? status?.terminated?.finishedAt : status?.restarts ? undefined : status?.runningSince;
    if (done !== undefined) turn = Math.max(done, turn ?? 0);
  }
  return turn;
}

/** The newest event that passes. Ties are settled by content, so that the order of arrival does not matter. */
export function latest(events: readonly EventRecord[], test: (event: EventRecord) => boolean): EventRecord | undefined {
  let best: EventRecord | undefined;
  for (const event of events) if (test(event) && (!best || isNewer(event, best))) best = event;
  return best;
}

export function isNewer(event: EventRecord, other: EventRecord): boolean {
  const lead = event.lastAt - other.lastAt || event.firstAt - other.firstAt;
  return lead === 0 ? event.message > other.message : lead > 0;
}

/** An event that names no container may be about any. */
export function concerns({ about }: EventRecord, container: ContainerSpec): boolean {
  return (about.container ?? container.name) === container.name;
}
