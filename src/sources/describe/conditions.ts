/** A pod's conditions. They are printed with no times or reasons, so those come from its containers and events. */
import type { Seconds } from "../../model/values.js";
import type { Raw } from "../../resources/shared/values.js";
import { eventsOf, failuresOf } from "./attribution.js";
import { type Container, hasRun, isRunning, lastStartOf } from "./containers.js";
import type { EventRow } from "./events.js";
import type { PrintedPod } from "./printed-pod.js";

/** Only a pod that the scheduler has refused gets these. */
const REFUSALS = new Set(["FailedScheduling", "NotTriggerScaleUp", "TriggeredScaleUp", "Nominated"]);
const SETUP_FAILURES = new Set(["FailedCreatePodSandBox", "FailedMount", "FailedAttachVolume", "NetworkNotReady"]);
/** Seconds by which a probe's first failure may follow the time when it was due. */
const FIRST_PROBE_SLACK = 30;

type Times = readonly (Seconds | undefined)[];

function extreme(pick: (a: number, b: number) => number, times: Times): Seconds | undefined {
  return times.reduce(
    (best, at) => (best === undefined || at === undefined ? (best ?? at) : pick(best, at)),
    undefined,
  );
}

export const earliest = (times: Times): Seconds | undefined => extreme(Math.min, times);
export const latest = (times: Times): Seconds | undefined => extreme(Math.max, times);

export const firstTimes = (rows: readonly EventRow[], now: Seconds): Times =>
  rows.map(({ firstAge }) => (firstAge === undefined ? undefined : now - firstAge));
const lastTimes = (rows: readonly EventRow[], now: Seconds): Times =>
  rows.map(({ age }) => (age === undefined ? undefined : now - age));

/** kubectl gives an age in seconds below ten minutes, in minutes below eight hours, and then in hours or days. */
function precisionOf(age: number): number {
  return age < 600 ? 1 : age < 8 * 3600 ? 60 : age < 8 * 86400 ? 3600 : 86400;
}

/** Since when a running container has been unready for certain. Failures that are spread over a long time prove only their own length. */
function failingSince(pod: PrintedPod, container: Container, now: Seconds): Seconds | undefined {
  const { Readiness, Startup } = container.probes;
  const startedAt = lastStartOf(container);
  const rows = failuresOf(container, pod.events, "Readiness", "Startup");
  const [first, last] = [earliest(firstTimes(rows, now)), latest(lastTimes(rows, now))];
  if (first === undefined || last === undefined) return undefined;
  const probe = Readiness ?? Startup;
  const period = Math.max(probe?.periodSeconds ?? 10, probe?.timeoutSeconds ?? 1);
  const covered = rows.reduce((sum, { count }) => sum + count, 0) * period;
  const since = covered * 2 >= last - first ? first : last - covered;
  const delay = (Readiness?.initialDelaySeconds ?? 0) + (Startup?.initialDelaySeconds ?? 0);
  const budget = Startup ? Startup.periodSeconds * Startup.failureThreshold : 0;
  const due = (startedAt ?? 0) + delay + budget + period + FIRST_PROBE_SLACK + precisionOf(now - since);
  if (since > due) return since;
  // With its start no longer among the events, the failures may only seem to begin then, for want of a later date.
  const showsStart = eventsOf(container, pod.events).some(({ reason }) => reason === "Started");
  if (!showsStart) return container.restarts === 0 ? latest([since, startedAt && startedAt + 1]) : since;
  // It has failed from its first probe on, and so was never ready in this run.
  return container.restarts === 0 || since <= (pod.startTime ?? 0) + due - (startedAt ?? 0)
    ? pod.startTime
    : earliest([since, startedAt]);
}

function unreadySince(pod: PrintedPod, container: Container, now: Seconds): Seconds | undefined {
  if (!hasRun(container)) return pod.startTime;
  if (isRunning(container)) return failingSince(pod, container, now);
  // With no readiness probe it was ready for as long as it ran.
  const { state, last, probes } = container;
  const run = state?.kind === "Terminated" ? state : last;
  return (probes.Readiness && container.restarts > 0) || !run?.startedAt ? undefined : run.finishedAt;
}

/** A false `Ready`. Its time is absent where nothing shows it. */
function notReady(pod: PrintedPod, now: Seconds): { reason?: string; lastTransitionTime?: Seconds } {
  const unready = pod.containers.filter(
    (each) => !each.ready && (!each.isInit || isRunning(each) || each.restarts > 0),
  );
  if (unready.length > 0) {
    const lastTransitionTime = earliest(unready.map((each) => unreadySince(pod, each, now)));
    return { reason: "ContainersNotReady", lastTransitionTime };
  }
  const gates = [...pod.gates.values()];
  // A gate that has never been set has never been open.
  if (gates.some((status) => status !== "True"))
    return {
      reason: "ReadinessGatesNotReady",
      lastTransitionTime: gates.includes("<none>") ? pod.startTime : undefined,
    };
  return { lastTransitionTime: latest(lastTimes(withReason(pod, "NodeNotReady"), now)) };
}

function withReason({ events }: PrintedPod, ...reasons: string[]): EventRow[] {
  return events.filter(({ reason }) => reasons.includes(reason));
}

function trueSince(pod: PrintedPod, type: string, now: Seconds): Seconds | undefined {
  const { containers, startTime } = pod;
  switch (type) {
    case "PodScheduled":
      return startTime ?? latest(lastTimes(withReason(pod, "Scheduled"), now));
    case "PodReadyToStartContainers": {
      const pulls = firstTimes(withReason(pod, "Pulling", "Pulled"), now);
      const runs = containers.map(({ state, last, restarts }) =>
        restarts > 1 ? startTime : (last ?? state)?.startedAt,
      );
      return (
        earliest([...pulls, ...runs]) ?? latest([startTime, ...lastTimes(withReason(pod, ...SETUP_FAILURES), now)])
      );
    }
    case "Initialized": {
      const inits = containers.filter(
        ({ isInit, restarts, state }) => isInit && (restarts === 0 || state?.exitCode === 0),
      );
      return latest([
        startTime,
        ...inits.map(({ state }) => (state?.exitCode === 0 ? state.finishedAt : state?.startedAt)),
      ]);
    }
    case "Ready":
    case "ContainersReady":
      return latest([startTime, ...containers.map(lastStartOf)]);
    default:
      return undefined;
  }
}

export function conditionsOf(pod: PrintedPod, now: Seconds): Raw[] {
  const statuses = new Map(pod.conditions);
  // Where the table was cut out, the containers show the same.
  if (!statuses.has("Ready") && pod.containers.some(({ state }) => state)) statuses.set("Ready", "False");
  if (!statuses.has("Initialized") && pod.containers.some((each) => !each.isInit && isRunning(each)))
    statuses.set("Initialized", "True");
  return [...statuses].map(([type, status]) => {
    if (status === "True") return { type, status, lastTransitionTime: trueSince(pod, type, now) };
    if (type === "Ready") return { type, status, ...notReady(pod, now) };
    const refusals = type === "PodScheduled" ? withReason(pod, ...REFUSALS) : [];
    if (refusals.length === 0) return { type, status };
    return { type, status, reason: "Unschedulable", lastTransitionTime: earliest(firstTimes(refusals, now)) };
  });
}
