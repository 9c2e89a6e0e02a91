/** PVInUse: who holds the volume. */
import type { ObjectRef } from "../../model/blocker.js";
import type { ClaimRecord, PodRecord } from "../../resources/records.js";
import { describe, describeNode, kubectl } from "../support/commands.js";
import { list, named } from "../support/prose.js";
import { rootCause } from "../support/root-cause.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";
import { capture } from "../support/wording.js";
import { SHARED_ONLY_READ_ONLY } from "../wordings/volumes.js";
import { isDead } from "./node.js";

function otherUsers({ pod, cluster }: Visit, claim: string): PodRecord[] {
  return cluster
    .claimUsers(pod.namespace, claim)
    .filter(({ uid, node, phase }) => uid !== pod.uid && node && phase !== "Succeeded" && phase !== "Failed")
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function refs(namespace: string, pods: readonly string[], nodes: readonly string[]): ObjectRef[] {
  return [...pods.map((name) => ({ kind: "Pod", namespace, name })), ...nodes.map((name) => ({ kind: "Node", name }))];
}

/** The other nodes that a claim's volume is attached to. */
export function nodesHolding({ pod, cluster }: Visit, claim: ClaimRecord | undefined): string[] {
  const attachments = claim?.volume ? cluster.attachments(claim.volume) : [];
  return attachments.flatMap(({ node }) => (node === pod.node ? [] : [node])).sort();
}

/** `volume` is the claim's name where that is known. */
export function multiAttach(
  visit: Visit,
  volume: string | undefined,
  claim: ClaimRecord | undefined,
  message: string,
  since: number,
): Draft {
  const { pod, cluster } = visit;
  const attachedTo = nodesHolding(visit, claim);
  // If the claim is unknown, look for the pods that the message names among the users of all this pod's claims.
  const podsInMessage = capture(/already used by pod\(s\) ((?:[^\s,]+, )*[^\s,]+)/, message)?.split(", ") ?? [];
  const users = claim
    ? otherUsers(visit, claim.name).filter(({ node = "" }) =>
        attachedTo.length > 0 ? attachedTo.includes(node) : node !== pod.node,
      )
    : pod.spec.claims
        .flatMap((each) => otherUsers(visit, each.claim))
        .filter(({ name }) => podsInMessage.includes(name));
  const pods = users.length > 0 || attachedTo.length > 0 ? [...new Set(users.map(({ name }) => name))] : podsInMessage;
  const nodes = attachedTo.length > 0 ? attachedTo : [...new Set(users.flatMap(({ node }) => node ?? []))];
  const dead = nodes.find((name) => isDead(cluster.node(name)));
  const place = nodes.length > 0 ? list(nodes) : "another node";
  const held = pods.length > 0 ? `is in use by pod ${list(pods)} on ${place}` : `is still attached to ${place}`;
  const detachError = claim?.volume && cluster.attachments(claim.volume).find((each) => each.detachError)?.detachError;
  return {
    type: "PVInUse",
    cause: "MultiAttach",
    message,
    summary: `${volume ? `Volume ${volume}` : "A volume"} ${held}${dead ? ", which is not ready" : ""}.`,
    ...nextStep(pod.namespace, pods[0], dead),
    blockedBy: refs(pod.namespace, pods, nodes),
    facts: { claim: claim?.name, volume: claim?.volume ?? volume, detachError },
    culprits: [...culprit("node", dead), ...culprit("claim", claim?.name, pod.namespace)],
    since,
  };
}

function nextStep(
  namespace: string,
  holder: string | undefined,
  dead: string | undefined,
): Pick<Draft, "hint" | "command"> {
  if (dead) {
    const hint = `If ${dead} is gone for good, taint it node.kubernetes.io/out-of-service to free the volume.`;
    return { hint, command: describeNode(dead) };
  }
  if (holder) return { command: describe("pod", { namespace, name: holder }) };
  return {
    hint: "A volume takes some seconds to leave its old node, and six minutes if that node is lost. After that, read the CSI driver's log.",
    command: kubectl("get", "volumeattachments"),
  };
}

const USE_READ_ONLY =
  "Set readOnly: true under persistentVolumeClaim in every pod that uses it. A CSI volume must also have been created with spec.csi.readOnly.";

/**
 * The provider says that another machine has the disk. The usual advice, to detach it there, would take it from a pod
 * that is using it, or from a machine that is meant to share it. Undefined where neither is the case.
 */
export function attachedElsewhere(
  visit: Visit,
  claim: ClaimRecord,
  message: string,
): Pick<Draft, "summary" | "hint" | "blockedBy" | "rootCause" | "fix"> | undefined {
  const { pod, cluster } = visit;
  const { name, namespace, accessModes } = claim;
  const users = otherUsers(visit, name).filter(
    ({ node = "", phase }) => node !== pod.node && phase === "Running" && !isDead(cluster.node(node)),
  );
  const pods = users.map((user) => user.name);
  const nodes = [...new Set(users.flatMap(({ node }) => node ?? []))];
  const blockedBy = refs(namespace, pods, nodes);
  const holder = pods.length > 0 ? `pod ${list(pods)} on ${list(nodes)}` : undefined;
  if (!accessModes.includes("ReadOnlyMany") || (accessModes.length > 1 && !holder)) {
    if (!holder) return undefined;
    const summary = `Volume ${name} is in use by ${holder}, and its storage provider will not attach it to a second machine.`;
    return { summary, hint: "Do not detach a disk that is in use. Stop that pod, or run both on one node.", blockedBy };
  }
  const asksToWrite = pod.spec.claims.some((each) => each.claim === name && each.readOnly === false);
  if (holder && asksToWrite && accessModes.length === 1 && SHARED_ONLY_READ_ONLY.test(message)) {
    return {
      summary: `Volume ${name} can be shared with ${holder} only read-only, and this pod asks for it read-write.`,
      hint: `${USE_READ_ONLY} A read-only volumeMount is not enough. Do not detach the disk: it is in use.`,
      blockedBy,
      rootCause: rootCause(
        "NotReadOnly",
        { kind: "PersistentVolumeClaim", namespace, name },
        { source: "spec", text: `The pod's volume for claim ${name} does not set readOnly.` },
        `Claim ${name} is ReadOnlyMany, and is in use by ${holder}.`,
      ),
      fix: { summary: USE_READ_ONLY, command: null },
    };
  }
  return {
    summary: `Volume ${name} is meant to be shared read-only, but its storage provider will not attach it while ${holder ?? "another machine"} has it.`,
    hint: `Every machine must attach it read-only. ${USE_READ_ONLY} If this kind of disk cannot be shared, run its pods on one node.`,
    blockedBy,
  };
}

export function readWriteOncePod(visit: Visit, message: string, since: number): Draft {
  const { pod, cluster } = visit;
  const candidates = pod.spec.claims
    .map(({ claim }) => claim)
    .filter(
      (name) =>
        cluster.claim(pod.namespace, name)?.accessModes.includes("ReadWriteOncePod") ?? pod.spec.claims.length === 1,
    );
  const claim = candidates.find((name) => otherUsers(visit, name).length > 0) ?? candidates[0];
  const users = claim ? otherUsers(visit, claim) : [];
  const pods = users.map(({ name }) => name);
  const nodes = [...new Set(users.flatMap(({ node }) => node ?? []))];
  const dead = nodes.find((name) => isDead(cluster.node(name)));
  const holder = pods.length > 0 ? `pod ${list(pods)} on ${list(nodes)}` : "another pod";
  return {
    type: "PVInUse",
    cause: "ReadWriteOncePod",
    message,
    summary: `Only one pod may use ${named("claim", claim)}, and ${holder} has it.`,
    ...(pods[0] !== undefined && nextStep(pod.namespace, pods[0], dead)),
    blockedBy: refs(pod.namespace, pods, nodes),
    facts: { claim },
    culprits: [...culprit("node", dead), ...culprit("claim", claim, pod.namespace)],
    since,
  };
}
