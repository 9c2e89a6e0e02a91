/** Gated: a pod that waits at a scheduling gate, for users who have said how long that may take. */
import { kubectlOn } from "../support/commands.js";
import { list } from "../support/prose.js";
import type { Draft, Visit } from "../support/visit.js";

export function gated({ pod, now, timesGates }: Visit): Draft | undefined {
  if (!timesGates) return undefined;
  const gates = pod.spec.schedulingGates;
  return {
    type: "Gated",
    cause: "SchedulingGate",
    summary: `The pod is held back until scheduling gate ${list(gates)} is lifted.`,
    command: kubectlOn(["get", "pod"], [pod.name], "-n", pod.namespace, "-o", "jsonpath={.spec.schedulingGates}"),
    facts: { gate: gates.join(",") },
    // Gates can be set only when a pod is created.
    since: Math.min(pod.createdAt, now),
  };
}
