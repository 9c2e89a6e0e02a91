/** WaitForFirstConsumer: the scheduler, not the controller, has looked for volumes, node by node, and found none. */
import type { Evidence } from "../../model/blocker.js";
import type { ClaimRecord, NodeRecord, StorageClassRecord } from "../../resources/records.js";
import { describe, kubectlOn } from "../support/commands.js";
import { conditionOf, latest } from "../support/pods.js";
import { list } from "../support/prose.js";
import type { Reason } from "../support/reasons.js";
import { rootCause } from "../support/root-cause.js";
import { meetsTerms, selects } from "../support/selectors.js";
import { culprit, type Visit } from "../support/visit.js";
import { type Account, claimRef, isPending, type PendingClaim, volumeRef } from "./account.js";
import { explainNearest, newVolumeFor } from "./near-miss.js";
import { candidatesFor, fits, nearestOf } from "./nearest.js";
import type { Candidate } from "./obstacles.js";
import { writePlace } from "./phrases.js";
import { explainNoVolume, whyNoneIsMade } from "./unmatched.js";

/** Pairs of a volume and a node: some milliseconds of work. Beyond that, where a volume is does not rank it. */
const MOST_PAIRS = 100_000;

/** `claims` are all of the pod's that are not bound, and `reasons` all that the scheduler gave. */
export function explainDelayed(
  visit: Visit,
  claims: readonly ClaimRecord[],
  reasons: readonly Reason[],
): Account | undefined {
  if (!claims.every(isPending)) return undefined;
  const nodes = nodesSelected(visit);
  // The scheduler does not say which claim it means. Among several, only the objects can show one to be at fault.
  const passedOver = claims.length === 1 ? reasons.filter(({ type }) => type === "Unschedulable") : undefined;
  for (const claim of claims) {
    const account = explainClaim(visit, claim, nodes, passedOver);
    if (!account) continue;
    return {
      command: describe("pvc", claim),
      ...account,
      fix: account.fix && claims.length > 1 ? { ...account.fix, command: null } : account.fix,
      blockedBy: [claimRef(claim), ...(account.blockedBy ?? [])],
      facts: { claim: claim.name, storageClass: claim.storageClass, ...account.facts },
      culprits: culprit("claim", claim.name, claim.namespace),
    };
  }
  return undefined;
}

/** The nodes that the pod's selector allows, if all are in view. A dump has all if it has as many as the scheduler counted. */
function nodesSelected({ pod, cluster }: Visit): readonly NodeRecord[] | undefined {
  const { nodes } = cluster.snapshot();
  const counted = conditionOf(pod, "PodScheduled")?.message?.startsWith(`0/${nodes.length} nodes `) === true;
  return cluster.knows("nodes") || counted ? nodes.filter((node) => selects(pod.spec, node)) : undefined;
}

/** `passedOver` are the scheduler's reasons for the other nodes, and is absent if it may have meant another claim. */
function explainClaim(
  visit: Visit,
  claim: PendingClaim,
  nodes: readonly NodeRecord[] | undefined,
  passedOver: readonly Reason[] | undefined,
): Account | undefined {
  const { cluster } = visit;
  const storageClass = cluster.storageClasses().find(({ name }) => name === claim.storageClass);
  if (storageClass?.provisioner) return outsideTopology(claim, storageClass, nodes, passedOver);
  if (!storageClass && !passedOver) return undefined;
  // A class that is not in view may have a provisioner, and then volumes of other classes are beside the point.
  const candidates = candidatesFor(claim, cluster.volumes()).filter(
    ({ obstacles }) => storageClass !== undefined || !obstacles.includes("class"),
  );
  const nearest = nearestOf(withPlaces(candidates, nodes), claim);
  if (nearest.some(fits)) return passedOver && onRefusedNodes(visit, claim, nearest, passedOver);
  if (!storageClass) return explainNearest(claim, nearest);
  return explainNearest(claim, nearest, whyNoneIsMade(claim)) ?? explainNoVolume(visit, claim);
}

function withPlaces(candidates: readonly Candidate[], nodes: readonly NodeRecord[] | undefined): readonly Candidate[] {
  const isTied = ({ volume, obstacles }: Candidate): boolean =>
    volume.nodeAffinity.length > 0 && !obstacles.includes("bound");
  if (!nodes || candidates.filter(isTied).length * nodes.length > MOST_PAIRS) return candidates;
  return candidates.flatMap((each): Candidate | [] => {
    const { volume, obstacles } = each;
    if (!isTied(each) || nodes.some((node) => meetsTerms(node, volume.nodeAffinity))) return each;
    return obstacles.includes("class") ? [] : { volume, obstacles: [...obstacles, "place"] };
  });
}

function refusals(passedOver: readonly Reason[] | undefined): Evidence | undefined {
  if (!passedOver?.length) return undefined;
  return { source: "event", text: `The scheduler's other reasons: ${list(passedOver.map(({ message }) => message))}.` };
}

/** Volumes fit, and the scheduler found none on the nodes that it got as far with. So they are on nodes that it had refused. */
function onRefusedNodes(
  { events }: Visit,
  claim: PendingClaim,
  fitting: readonly Candidate[],
  passedOver: readonly Reason[],
): Account | undefined {
  const volumes = fitting.map(({ volume }) => volume);
  const triedAt = latest(events, ({ reason }) => reason === "FailedScheduling")?.lastAt ?? Infinity;
  const isOutdated = volumes.some(({ nodeAffinity, createdAt }) => nodeAffinity.length === 0 || createdAt > triedAt);
  const [first] = volumes;
  if (!first || isOutdated || passedOver.length === 0) return undefined;
  const names = list(volumes.map(({ name }) => name));
  const summary =
    "Remove what keeps the pod off a node that has a free volume: it is among the scheduler's other reasons.";
  return {
    summary:
      volumes.length === 1
        ? `Volume claim ${claim.name} fits volume ${names}, but that volume is tied to ${writePlace(first.nodeAffinity)}, where the pod cannot run.`
        : `Volume claim ${claim.name} fits volumes ${names}, but they are tied to nodes where the pod cannot run.`,
    hint: `${summary} Or create ${newVolumeFor(claim)} on another node.`,
    command: kubectlOn(["describe", "pv"], [first.name]),
    blockedBy: [volumeRef(first.name)],
    rootCause: rootCause(
      "VolumeElsewhere",
      volumes.length === 1 ? volumeRef(first.name) : undefined,
      `Volume ${first.name} can be used only on nodes with ${writePlace(first.nodeAffinity)}.`,
      refusals(passedOver),
    ),
    fix: { summary, command: null },
  };
}

/** With a provisioner, only the class's allowedTopologies make the scheduler say that it finds no volume. */
function outsideTopology(
  claim: PendingClaim,
  { name, allowedTopologies }: StorageClassRecord,
  nodes: readonly NodeRecord[] | undefined,
  passedOver: readonly Reason[] | undefined,
): Account | undefined {
  if (allowedTopologies.length === 0) return undefined;
  const hasNoNode = nodes?.every((node) => !meetsTerms(node, allowedTopologies)) === true;
  if (!hasNoNode && !passedOver?.length) return undefined;
  const place = writePlace(allowedTopologies);
  const summary = `${hasNoNode ? "Add a node that the pod may use" : "Make room for the pod on a node"} with ${place}.`;
  return {
    summary: `Volume claim ${claim.name} has storage class ${name}, which creates volumes only for ${place}, where the pod cannot run.`,
    hint: `${summary} Or recreate the claim with a class whose allowedTopologies include the pod's nodes.`,
    command: kubectlOn(["describe", "storageclass"], [name]),
    rootCause: rootCause(
      "VolumeElsewhere",
      { kind: "StorageClass", name },
      `Storage class ${name} allows only ${place}.`,
      hasNoNode ? "No node that the pod may use has those labels." : refusals(passedOver),
    ),
    fix: { summary, command: null },
  };
}
