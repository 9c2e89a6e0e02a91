/** A pod whose node is dead or gone. */
import type { NodeRecord } from "../../resources/records.js";
import { describeNode, kubectl } from "../support/commands.js";
import { conditionOf, latest, stepStart } from "../support/pods.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";

export function isDead(node: NodeRecord | undefined): boolean {
  return node?.ready !== undefined && node.ready.status !== "True";
}

/** The kubelet is alive, and says that it has no network plugin. */
export function lacksOnlyNetwork({ message = "" }: Draft): boolean {
  return /network not ready|network plugin is not ready/.test(message);
}

export function deadNode(visit: Visit): Draft | undefined {
  const { pod, cluster, now } = visit;
  if (!pod.node) return undefined;
  const node = cluster.node(pod.node);
  const report = node ? (isDead(node) ? node.ready : undefined) : nodeFailureFromPod(visit);
  if (!report) return undefined;
  const how = node?.ready?.status === "Unknown" ? "has stopped reporting" : "is not ready";
  return {
    ...aboutNode(pod.node),
    message: report.message,
    summary: `The pod's node, ${pod.node}, ${how}.`,
    facts: { nodeReady: node?.ready?.status, nodeReason: node?.ready?.reason },
    since: stepStart(pod, now, report.since),
    estimated: report.since === undefined,
  };
}

/**
 * The pod's node does not exist. Call it only for an overdue wait: a new node's pods can reach the cache before it
 * does.
 */
export function goneNode({ pod, cluster }: Visit, since: number): Draft | undefined {
  if (!pod.node || !cluster.knows("nodes") || cluster.node(pod.node)) return undefined;
  return {
    ...aboutNode(pod.node),
    summary: `The pod's node, ${pod.node}, does not exist.`,
    hint: "Kubernetes removes such pods within minutes. If the template sets nodeName, correct it.",
    command: kubectl("get", "nodes"),
    since,
  };
}

function aboutNode(
  name: string,
): Pick<Draft, "command" | "blockedBy" | "culprits"> & { type: "Unready"; cause: "NodeNotReady" } {
  return {
    type: "Unready",
    cause: "NodeNotReady",
    command: describeNode(name),
    blockedBy: [{ kind: "Node", name }],
    culprits: culprit("node", name),
  };
}

/** Infers a dead node from what the node controller wrote on the pod, for when the Node object is not cached. */
function nodeFailureFromPod({ pod, events }: Visit): { message?: string; since?: number } | undefined {
  const ready = conditionOf(pod, "Ready");
  if (pod.reason === "NodeLost" || pod.phase === "Unknown") return { message: pod.message, since: ready?.since };
  // The controller turns Ready off and leaves the containers' readiness; a living kubelet would have set a reason.
  if (!ready || ready.reason === "ContainersNotReady" || ready.reason === "ReadinessGatesNotReady") return undefined;
  const event = latest(events, ({ reason, lastAt }) => reason === "NodeNotReady" && lastAt >= (ready.since ?? 0) - 60);
  return event && { message: event.message, since: ready.since };
}
