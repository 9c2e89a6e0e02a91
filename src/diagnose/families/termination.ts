/** TerminationBlocked: a pod that outstays its grace period. */
import { describeNode, kubectlOn } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { list, named, sentence } from "../support/prose.js";
import { culprit, type Draft, reached, type Visit } from "../support/visit.js";
import { deadNode, goneNode } from "./node.js";

const KILL_FAILURES = new Set(["FailedKillPod", "ExceededGracePeriod"]);

function finalizersCommand({ name, namespace }: Visit["pod"]): Draft["command"] {
  return kubectlOn(["get", "pod"], [name], "-n", namespace, "-o", "jsonpath={.metadata.finalizers}");
}

export function terminationBlocked(visit: Visit): Draft | undefined {
  const { pod, events, slowAfter } = visit;
  const since = pod.deletedAt ?? visit.now;
  if (!reached(visit, since + slowAfter)) return undefined;
  const common = { type: "TerminationBlocked", since } as const;
  const running = pod.statuses.filter(({ runningSince }) => runningSince !== undefined).map(({ name }) => name);
  // The kubelet sets the grace period to 0 when it is done, and then only finalizers hold the pod.
  const hasNoGrace = (pod.deletingSince ?? since) === since;
  // Describe text shows no finalizers, but without one a pod with no grace period is gone at once.
  const hasFinalizers = pod.finalizers.length > 0 || (pod.described === true && hasNoGrace);
  const onlyFinalizersRemain = hasFinalizers && running.length === 0 && hasNoGrace;

  const node = onlyFinalizersRemain
    ? undefined
    : (deadNode(visit) ?? (hasFinalizers ? undefined : goneNode(visit, since)));
  if (node) {
    const summary = `${node.summary.slice(0, -1)}, so nothing confirms that the pod has stopped.`;
    return { ...node, ...common, cause: "NodeNotReady", summary, estimated: false };
  }
  const failure = onlyFinalizersRemain
    ? undefined
    : latest(events, ({ reason, lastAt }) => KILL_FAILURES.has(reason) && lastAt >= (pod.deletingSince ?? 0));
  if (failure) {
    return {
      ...common,
      cause: "KillFailed",
      message: failure.message,
      summary: sentence(`${named("node", pod.node)} fails to stop the pod`),
      command: pod.node && describeNode(pod.node),
      culprits: culprit("node", pod.node),
    };
  }
  if (hasFinalizers) {
    return {
      ...common,
      cause: "Finalizer",
      summary: `The pod is being deleted, and ${named("finalizer", list(pod.finalizers) || undefined)} has not let it go.`,
      command: finalizersCommand(pod),
      facts: { finalizers: pod.finalizers.join(",") || undefined },
    };
  }
  if (pod.described && running.length === 0) {
    return {
      ...common,
      cause: "Unknown",
      summary:
        "The pod is being deleted and has stopped. The text does not show whether a finalizer or its node holds it.",
      hint: "List its finalizers. If it has none, read the kubelet's log on its node.",
      command: finalizersCommand(pod),
    };
  }
  return {
    ...common,
    cause: "Unknown",
    summary: `The pod's grace period is over, and ${named("node", pod.node)} has not confirmed that it is gone.`,
    facts: { stillRunning: running.join(",") || undefined },
  };
}
