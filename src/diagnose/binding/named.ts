/** A claim that names its volume. No other volume counts, and none is provisioned. */
import type { RootCauseReason } from "../../model/vocabulary.js";
import type { ClaimRecord, EventRecord } from "../../resources/records.js";
import { kubectl } from "../support/commands.js";
import { rootCause } from "../support/root-cause.js";
import { reached, type Visit } from "../support/visit.js";
import { firstRow } from "../support/wording.js";
import { type Account, isPending, type PendingClaim, volumeRef } from "./account.js";
import { explainNearest } from "./near-miss.js";
import { obstaclesOf } from "./obstacles.js";

/** Seconds in which the controller binds a claim that is in order. Looking sooner would cost a healthy cluster a list. */
const BINDING_TIME = 5;

/** The controller gives only the first check that fails. */
const MISMATCHES: readonly { pattern: RegExp; reason: RootCauseReason; says: string }[] = [
  { pattern: /: requested PV is too small$/, reason: "VolumeTooSmall", says: "is smaller than the claim asks" },
  { pattern: /: storageClassName does not match$/, reason: "VolumeClass", says: "is of another storage class" },
  {
    pattern: /: volumeAttributesClassName does not match$/,
    reason: "VolumeClass",
    says: "has another attributes class",
  },
  { pattern: /: incompatible volumeMode$/, reason: "VolumeMode", says: "has another volumeMode" },
  {
    pattern: /: incompatible accessMode$/,
    reason: "VolumeAccessMode",
    says: "lacks an access mode that the claim asks",
  },
  { pattern: /: the volume is marked for deletion /, reason: "VolumeTaken", says: "is due to be deleted" },
  { pattern: / already bound to a different claim\.$/, reason: "VolumeTaken", says: "refers to another claim" },
];

export function explainNamed(
  visit: Visit,
  claim: ClaimRecord,
  name: string,
  event: EventRecord | undefined,
): Account | undefined {
  const { cluster } = visit;
  if (!isPending(claim) || !(event || reached(visit, claim.createdAt + BINDING_TIME))) return undefined;
  const volume = cluster.volume(name);
  if (!volume) return cluster.knows("persistentvolumes") ? absent(claim, name) : event && byEvent(claim, name, event);
  const obstacles = obstaclesOf(volume, claim);
  if (obstacles.length === 0) return undefined;
  return explainNearest(claim, [{ volume, obstacles }], event && { source: "event", text: event.message });
}

function absent(claim: PendingClaim, name: string): Account {
  const hint = `Create PersistentVolume ${name}, or recreate the claim with another volumeName, or with none.`;
  return {
    summary: `Volume claim ${claim.name} names volume ${name}, which does not exist.`,
    hint,
    command: kubectl("get", "pv"),
    facts: { volume: name },
    rootCause: rootCause("NoVolume", volumeRef(name), `There is no PersistentVolume ${name}.`),
    fix: { summary: hint, command: null },
  };
}

function byEvent(claim: PendingClaim, name: string, { message }: EventRecord): Account | undefined {
  const row = firstRow(MISMATCHES, message);
  return (
    row && {
      summary: `Volume claim ${claim.name} names volume ${name}, but that volume ${row.says}.`,
      hint:
        row.reason === "VolumeTaken"
          ? "Read the volume's phase and claimRef to see whose it is. If it is not this claim's, recreate the claim with another volumeName, or with none."
          : "Recreate the claim to match the volume, or with another volumeName. Other fields may differ too: the controller reports only the first.",
      blockedBy: [volumeRef(name)],
      facts: { volume: name },
      rootCause: rootCause(row.reason, volumeRef(name), { source: "event", text: message }),
    }
  );
}
