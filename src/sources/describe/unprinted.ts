/** Parts of a container's spec and status that kubectl does not print, as far as the rest shows them. */
import type { Seconds } from "../../model/values.js";
import { CREATE_ERRORS, eventsOf, failuresOf, isCreateError } from "./attribution.js";
import { type Container, hasSucceeded, isRunning, type Port, type ProbeType } from "./containers.js";
import type { EventRow } from "./events.js";
import { valueOf } from "./fields.js";
import type { PrintedPod } from "./printed-pod.js";
import { portIn, portOf } from "./probes.js";

const ALWAYS_RESTARTING = new Set<unknown>(["ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"]);

/** Under `Always` a container's first end is followed by a restart at once, so one that has stayed ended shows another policy. */
export function restartPolicyOf({ containers, status }: PrintedPod, ownerKind: string | undefined): string {
  if (ALWAYS_RESTARTING.has(ownerKind)) return "Always";
  const mains = containers.filter(({ isInit }) => !isInit);
  const hasEnded = mains.some(({ state, restarts }) => state?.kind === "Terminated" && restarts === 0);
  if (ownerKind !== "Job" && !hasEnded && status !== "Succeeded" && status !== "Failed") return "Always";
  return containers.some(({ restarts }) => restarts > 0) ? "OnFailure" : "Never";
}

/**
 * Newer releases of kubectl do not say that a finished pod is being deleted. But a kubelet that stops a main container for any
 * other cause leaves a reason on the pod, or an event.
 */
export function wasStoppedForDeletion({ status, fields, containers, events }: PrintedPod): boolean {
  if ((status !== "Failed" && status !== "Succeeded") || valueOf(fields, "Reason")) return false;
  const hasOtherCause = ({ reason, message }: EventRow): boolean =>
    reason === "SandboxChanged" || reason === "FailedPostStartHook" || /(?:liveness|startup) probe/i.test(message);
  const isStop = ({ reason, message }: EventRow): boolean =>
    reason === "Killing" && containers.some(({ name, isInit }) => !isInit && message === `Stopping container ${name}`);
  return events.some(isStop) && !events.some(hasOtherCause);
}

/** Among init containers only a sidecar may have probes, be ready while it runs, or be unfinished once the pod has moved on. */
export function isSidecar({ containers, conditions }: PrintedPod, container: Container): boolean {
  if (!container.isInit) return false;
  if (Object.values(container.probes).some(Boolean) || (isRunning(container) && container.ready)) return true;
  const later = containers.slice(containers.indexOf(container) + 1);
  return !hasSucceeded(container) && (conditions.get("Initialized") === "True" || later.some(isRunning));
}

/** Whether it has passed its startup probe. The other probes run only after that, and it is killed if it takes too long. */
export function hasStarted(pod: PrintedPod, container: Container, now: Seconds): boolean {
  const { probes, ready, state } = container;
  if (!isRunning(container)) return false;
  if (!probes.Startup || ready) return true;
  const runFor = now - (state?.startedAt ?? now);
  const ageOfLast = (...types: ProbeType[]): number =>
    Math.min(...failuresOf(container, pod.events, ...types).map(({ age = Infinity }) => age));
  const [startup, others] = [ageOfLast("Startup"), ageOfLast("Readiness", "Liveness")];
  if (Math.min(startup, others) <= runFor) return others <= startup;
  const { initialDelaySeconds, periodSeconds, timeoutSeconds, failureThreshold } = probes.Startup;
  return runFor > initialDelaySeconds + (periodSeconds + timeoutSeconds) * failureThreshold;
}

/** The message of a container that cannot be created is also in an event. */
export function waitingMessageOf(pod: PrintedPod, container: Container): string | undefined {
  if (!CREATE_ERRORS.test(container.state?.reason ?? "")) return undefined;
  const errors = eventsOf(container, pod.events).filter(isCreateError);
  const newest = Math.min(...errors.map(({ age = 0 }) => age));
  return errors.findLast(({ age = 0 }) => age === newest)?.message.slice("Error: ".length);
}

/** Older releases print no names of ports, but a failed probe's event has the number that its name stood for. */
export function namedPorts(pod: PrintedPod, container: Container): readonly Port[] {
  const names = new Map<number | undefined, string>();
  for (const type of ["Startup", "Liveness", "Readiness"] as const) {
    const name = portOf(container.probes[type]);
    if (typeof name !== "string") continue;
    for (const { message } of failuresOf(container, pod.events, type)) names.set(portIn(message), name);
  }
  return container.ports.map((port) => ({ ...port, name: port.name ?? names.get(port.containerPort) }));
}
