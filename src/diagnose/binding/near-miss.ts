/** The account of a claim by the volumes that nearly fit it. */
import type { Evidence, ObjectRef } from "../../model/blocker.js";
import { kubectl, kubectlOn } from "../support/commands.js";
import { list } from "../support/prose.js";
import { rootCause } from "../support/root-cause.js";
import { type Account, claimRef, type PendingClaim, volumeRef } from "./account.js";
import { bearsName, type Candidate, isReservedFor } from "./obstacles.js";
import { type Phrases, phrasesFor, writePlace, writeRequest } from "./phrases.js";

const MOST_VOLUMES_NAMED = 3;

export function newVolumeFor(claim: PendingClaim): string {
  return `a PersistentVolume for the claim (${writeRequest(claim)})`;
}

export function requestEvidence(claim: PendingClaim): Evidence {
  return { source: "spec", text: `Claim ${claim.name} asks for: ${writeRequest(claim)}.` };
}

function phrasesOf({ volume, obstacles }: Candidate, claim: PendingClaim): Phrases[] {
  return obstacles.map((obstacle) => phrasesFor(obstacle, volume, claim));
}

function faultsOf(candidate: Candidate, claim: PendingClaim): string {
  return phrasesOf(candidate, claim)
    .map(({ has }) => has)
    .join(" and ");
}

function refsOf({ volume }: Candidate, claim: PendingClaim): ObjectRef[] {
  return [volumeRef(volume.name), ...(volume.claim && !bearsName(volume, claim) ? [claimRef(volume.claim)] : [])];
}

/** `nearest` are equally near, and none fits. `context` says why no volume is made instead. */
export function explainNearest(
  claim: PendingClaim,
  nearest: readonly Candidate[],
  context?: Evidence | string,
): Account | undefined {
  const [first] = nearest;
  if (!first) return undefined;
  const kind = first.obstacles.join();
  const rival = nearest.find(({ obstacles }) => obstacles.join() !== kind);
  if (rival) return tie(claim, [first, rival]);
  return nearest.length > 1 && first.obstacles.includes("bound")
    ? allInUse(claim, nearest, context)
    : oneVolume(claim, first, nearest.length === 1, context);
}

/** Nothing shows which of them was meant, so there is no root cause. */
function tie(claim: PendingClaim, rivals: readonly Candidate[]): Account {
  const faults = rivals.map((each) => `${each.volume.name} ${faultsOf(each, claim)}`);
  return {
    summary: `Volume claim ${claim.name} fits no volume, and several are equally near: ${faults.join("; ")}.`,
    hint: `If one of them is meant for it, correct what differs. Otherwise create ${newVolumeFor(claim)}.`,
    command: kubectl("get", "pv"),
    blockedBy: rivals.flatMap((each) => refsOf(each, claim)),
  };
}

function allInUse(claim: PendingClaim, nearest: readonly Candidate[], context: Evidence | string | undefined): Account {
  const shown = nearest.slice(0, MOST_VOLUMES_NAMED);
  const names = list(nearest.map(({ volume }) => volume.name));
  const summary = `Create ${newVolumeFor(claim)}.`;
  return {
    summary: `Volume claim ${claim.name} finds no free volume: those that would fit (${names}) are bound to other claims.`,
    hint: `${summary} A volume serves only one claim, whatever its access mode.`,
    command: kubectl("get", "pv"),
    blockedBy: shown.flatMap((each) => refsOf(each, claim)),
    rootCause: rootCause(
      "VolumeTaken",
      undefined,
      ...shown.map((each) => `Volume ${each.volume.name} ${faultsOf(each, claim)}.`),
      requestEvidence(claim),
      context,
    ),
    fix: { summary, command: null },
  };
}

function oneVolume(
  claim: PendingClaim,
  candidate: Candidate,
  isAlone: boolean,
  context: Evidence | string | undefined,
): Account {
  const { volume } = candidate;
  const phrases = phrasesOf(candidate, claim);
  const only = phrases.length === 1 ? phrases[0] : undefined;
  const faults = faultsOf(candidate, claim);
  const asks = phrases.flatMap((each) => each.asks ?? []).join(" and ");
  const isNamed = claim.volume === volume.name;
  const role = isNamed
    ? "the volume that it names"
    : isReservedFor(volume, claim)
      ? "the volume reserved for it"
      : "the nearest volume";
  const says = asks
    ? `asks for ${asks}, but ${role}, ${volume.name},`
    : `${isNamed ? "names" : "would fit"} volume ${volume.name}, but that volume`;
  const instead = isNamed
    ? "recreate the claim with another volumeName, or with none"
    : `create ${newVolumeFor(claim)}`;
  const remedies = phrases.flatMap((each) => each.remedy ?? []);
  const all = `If ${volume.name} is meant for it, correct each of these differences.`;
  const remedy = only ? only.remedy : remedies.length === phrases.length ? all : undefined;
  const summary = remedy ?? `${instead.charAt(0).toUpperCase()}${instead.slice(1)}.`;
  const sharing = candidate.obstacles.includes("bound")
    ? " A volume serves only one claim, whatever its access mode."
    : "";
  const isTied = volume.nodeAffinity.length > 0 && !candidate.obstacles.includes("place");
  return {
    summary: `Volume claim ${claim.name} ${says} ${faults}.`,
    hint: remedy ? `${remedy} Otherwise ${instead}.` : `${summary}${sharing}`,
    command: kubectlOn(["describe", "pv"], [volume.name]),
    blockedBy: refsOf(candidate, claim),
    facts: { volume: volume.name, requested: claim.request.storage, capacity: volume.capacity },
    rootCause: rootCause(
      only?.reason ?? "SeveralObstacles",
      volumeRef(volume.name),
      `Volume ${volume.name} ${faults}.`,
      requestEvidence(claim),
      isTied ? `Volume ${volume.name} can be used only on nodes with ${writePlace(volume.nodeAffinity)}.` : undefined,
      context,
    ),
    fix: { summary, command: isAlone ? reclaimCommand(claim, candidate) : null },
  };
}

/**
 * Gives a Released volume back to the name that had it, and to no other claim. The test refuses a volume that has changed
 * hands since. A volume that is tied to a node gets no command, since the pod may not be able to follow it there.
 */
function reclaimCommand(claim: PendingClaim, { volume, obstacles }: Candidate): string | null {
  const isOwn = obstacles.join() === "released" && bearsName(volume, claim);
  if (!isOwn || volume.phase !== "Released" || volume.reclaimPolicy !== "Retain" || volume.nodeAffinity.length > 0)
    return null;
  const path = "/spec/claimRef/uid";
  const patch = [
    { op: "test", path, value: volume.claim?.uid },
    { op: "remove", path },
  ];
  return kubectlOn(["patch", "pv"], [volume.name], "--type", "json", "-p", JSON.stringify(patch));
}
