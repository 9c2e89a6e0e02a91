/** Each obstacle in words. */
import { own } from "../../model/objects.js";
import type { RootCauseReason } from "../../model/vocabulary.js";
import type { Requirement, VolumeRecord } from "../../resources/records.js";
import { mention } from "../../text/mentions.js";
import { list } from "../support/prose.js";
import { matches } from "../support/selectors.js";
import { claimRef, type PendingClaim } from "./account.js";
import { bearsName, type Obstacle } from "./obstacles.js";

export interface Phrases {
  readonly reason: RootCauseReason;
  /** Follows "the claim asks for". Absent where the obstacle is nothing that the claim asks. */
  readonly asks?: string;
  /** Follows the volume's name. */
  readonly has: string;
  /** How to get past it with this volume, as a sentence. Absent where the volume should be left alone. */
  readonly remedy?: string;
}

export function writeRequirements(requirements: readonly Requirement[]): string {
  const write = ({ key, operator, values }: Requirement): string => {
    if (values.length === 0) return operator === "Exists" ? key : `!${key}`;
    if (operator === "In" && values.length === 1) return `${key}=${values.join("")}`;
    return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
  };
  return requirements.map(write).join(",");
}

export function writePlace(terms: VolumeRecord["nodeAffinity"]): string {
  return list(terms.map(writeRequirements), "or");
}

/** `3Gi, ReadWriteOnce, class local`: all that a new volume would need. */
export function writeRequest({ request, accessModes, storageClass }: PendingClaim): string {
  const { storage, volumeMode, selector = [], attributesClass } = request;
  return [
    storage,
    ...accessModes,
    storageClass ? `class ${storageClass}` : "no class",
    ...(volumeMode === "Filesystem" ? [] : [`volumeMode ${volumeMode}`]),
    ...(attributesClass ? [`attributes class ${attributesClass}`] : []),
    ...(selector.length > 0 ? [`labels ${writeRequirements(selector)}`] : []),
  ].join(", ");
}

function holderOf({ claim: holder }: VolumeRecord, claim: PendingClaim): string {
  if (!holder) return "another claim";
  return holder.namespace === claim.namespace ? `claim ${holder.name}` : mention(claimRef(holder));
}

// A claim's spec cannot be edited, apart from giving a class to one that has none. So remedies say "recreate".
const PHRASES: Readonly<Record<Obstacle, (volume: VolumeRecord, claim: PendingClaim) => Phrases>> = {
  bound: (volume, claim) => ({ reason: "VolumeTaken", has: `is bound to ${holderOf(volume, claim)}` }),
  reserved: (volume, claim) => ({
    reason: "VolumeTaken",
    has: `is reserved for ${holderOf(volume, claim)}`,
    remedy: `If ${volume.name} is meant for this claim, correct the name and namespace in its claimRef.`,
  }),
  released: (volume, claim) =>
    bearsName(volume, claim)
      ? {
          reason: "VolumeTaken",
          has: "is Released: it still refers to an earlier claim of the same name",
          remedy: `To get ${volume.name} back with the data that is on it, remove the uid from its claimRef.`,
        }
      : {
          reason: "VolumeTaken",
          has: `is Released: it still refers to ${holderOf(volume, claim)}, which is gone`,
          remedy: `Save or wipe the earlier claim's data on ${volume.name}, then remove the volume's claimRef.`,
        },
  deleting: () => ({ reason: "VolumeTaken", has: "is due to be deleted" }),
  class: ({ name, storageClass }, claim) => ({
    reason: "VolumeClass",
    asks: claim.storageClass ? `storage class ${claim.storageClass}` : "a volume without a storage class",
    has: storageClass ? `is of class ${storageClass}` : "has no class",
    remedy: `If ${name} is meant for it, ${claim.request.takesDefault ? "give the claim" : "recreate the claim with"} storageClassName: ${storageClass ?? '""'}.`,
  }),
  attributes: ({ name, attributesClass }, { request }) => ({
    reason: "VolumeClass",
    asks: request.attributesClass ? `attributes class ${request.attributesClass}` : "no attributes class",
    has: attributesClass ? `has attributes class ${attributesClass}` : "has no attributes class",
    remedy: `Recreate the claim with the volumeAttributesClassName that ${name} has.`,
  }),
  size: ({ capacity = "0" }, { request }) => ({
    reason: "VolumeTooSmall",
    asks: request.storage,
    has: `has only ${capacity}`,
    remedy: `If ${capacity} is enough, recreate the claim with that request.`,
  }),
  access: ({ name, accessModes }, claim) => {
    const lacking = list(claim.accessModes.filter((mode) => !accessModes.includes(mode)));
    return {
      reason: "VolumeAccessMode",
      asks: lacking,
      has: `offers only ${list(accessModes)}`,
      remedy: `Add ${lacking} to the accessModes of ${name} if its storage supports that, or recreate the claim with ${list(accessModes, "or")} if that is enough.`,
    };
  },
  mode: ({ name, volumeMode }, { request }) => ({
    reason: "VolumeMode",
    asks: `volumeMode ${request.volumeMode}`,
    has: `has volumeMode ${volumeMode}`,
    remedy: `If the pod can use ${name} in that mode, recreate the claim with volumeMode: ${volumeMode}.`,
  }),
  selector: ({ name, labels }, { request }) => {
    const unmet = (request.selector ?? []).filter((each) => !matches([each], labels));
    const found = [...new Set(unmet.map(({ key }) => key))].map((key) => {
      const value = own(labels, key);
      return value === undefined ? `no label ${key}` : `${key}=${value}`;
    });
    return {
      reason: "VolumeSelector",
      asks: `a volume labelled ${writeRequirements(unmet)}`,
      has: `has ${list(found)}`,
      remedy: `If ${name} is meant for it, correct that volume's labels, or recreate the claim with a selector that matches them.`,
    };
  },
  place: ({ name, nodeAffinity }) => ({
    reason: "VolumeElsewhere",
    has: `is tied to ${writePlace(nodeAffinity)}, where there is no node that the pod may use`,
    remedy: `If the storage behind ${name} is still there, bring its node back, or correct that node's labels or the pod's node selector.`,
  }),
};

export function phrasesFor(obstacle: Obstacle, volume: VolumeRecord, claim: PendingClaim): Phrases {
  return PHRASES[obstacle](volume, claim);
}
