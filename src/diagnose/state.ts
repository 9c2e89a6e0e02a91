import type { PodFacts } from "./facts.js";
import type { PodRecord } from "../resources/records.js";
import type { State } from "../model/vocabulary.js";
import { conditionOf, containersOf, hasRun, pendingInit } from "./support/pods.js";
import { hasPullError, openPull } from "./support/pulls.js";

/** A kubelet stamps a new pod's conditions within a moment of each other. */
const SAME_REPORT = 5;

/** Ready, never restarted, and with nothing else to say: nearly every pod of a cluster. Allocates nothing. */
export function isPlainlyReady({ pod, operator, streak, memory }: PodFacts): boolean {
  if (streak || memory?.outages) return false;
  if (pod.readyAt === undefined || pod.deletedAt !== undefined || pod.phase !== "Running") return false;
  if (operator?.configuring || operator?.configError !== undefined) return false;
  for (let index = 0; index < pod.statuses.length; index++) {
    const status = pod.statuses[index];
    if (status?.restarts || status?.waiting) return false;
  }
  return true;
}

/** The first state that fits. */
export function stateOf(facts: PodFacts): State {
  const { pod } = facts;
  if (pod.deletedAt !== undefined) return "Terminating";
  return pod.phase === "Succeeded" || pod.phase === "Failed" ? pod.phase : liveStateOf(facts);
}

/** The state that the pod would be in, were it neither finished nor being deleted. */
function liveStateOf({ pod, events, operator, wasReady }: PodFacts): State {
  if (!pod.node) return isGated(pod) ? "Gated" : "Scheduling";
  if (pod.statuses.some(hasPullError)) return "PullingImage";
  if (pod.readyAt === undefined) {
    if (openPull(pod, events)) return "PullingImage";
    const init = pendingInit(pod);
    if (init) return hasRun(init.status) ? "Initializing" : "Creating";
    if (containersOf(pod).some(({ status, spec }) => spec.role !== "init" && !hasRun(status))) return "Creating";
  }
  if (operator?.configuring) return "Configuring";
  if (pod.readyAt !== undefined) return "Ready";
  return wasReady || showsItWasReady(pod) ? "NotReady" : "Starting";
}

function isGated(pod: PodRecord): boolean {
  return pod.spec.schedulingGates.length > 0;
}

/** `Ready` is first set false before any container starts, so a later change can only have been from true. */
export function showsItWasReady(pod: PodRecord): boolean {
  const since = conditionOf(pod, "Ready")?.since;
  if (since === undefined) return false;
  const firstReport = (pod.initializedAt ?? Infinity) + SAME_REPORT;
  const mains = containersOf(pod).filter(({ spec }) => spec.role === "main");
  return mains.every(({ status }) =>
    status?.restarts
      ? since > firstReport
      : since > (status?.runningSince ?? status?.terminated?.startedAt ?? Infinity),
  );
}
