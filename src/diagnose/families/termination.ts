/** TerminationBlocked: a pod that outstays its grace period. */
import { describeNode, kubectlOn } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { list, named, sentence } from "../support/prose.js";
import { culprit, type Draft, reached, type Visit } from "../support/visit.js";
import { deadNode, goneNode } from "./node.js";

const KILL_FAILURES = new Set(["FailedKillPod", "ExceededGracePeriod"]);

export function terminationBlocked(visit: Visit): Draft | undefined {
  const { pod, events, slowAfter } = visit;
  const since = pod.deletedAt ?? visit.now;
  if (!reached(visit, since + slowAfter)) return undefined;
  const common = { type: "TerminationBlocked", since } as const;
  const running = pod.statuses.filter(({ runningSince }) => runningSince !== undefined).map(({ name }) => name);
  // The kubelet sets the grace period to 0 when it is done, and then only finalizers hold the pod.
  const onlyFinalizersRemain =
    pod.finalizers.length > 0 && running.length === 0 && (pod.deletingSince ?? since) === since;

  const node = onlyFinalizersRemain
    ? undefined
    : (deadNode(visit) ?? (pod.finalizers.length > 0 ? undefined : goneNode(visit, since)));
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
  if (pod.finalizers.length > 0) {
    return {
      ...common,
      cause: "Finalizer",
      summary: `The pod is being deleted, and finalizer ${list(pod.finalizers)} has not let it go.`,
      command: kubectlOn(["get", "pod"], [pod.name], "-n", pod.namespace, "-o", "jsonpath={.metadata.finalizers}"),
      facts: { finalizers: pod.finalizers.join(",") },
    };
  }
  return {
    ...common,
    cause: "Unknown",
    summary: `The pod's grace period is over, and ${named("node", pod.node)} has not confirmed that it is gone.`,
    facts: { stillRunning: running.join(",") || undefined },
  };
}
