/** A claim that the volume controller has matched with no volume, and for which none is being made. */
import type { ClaimRecord, EventRecord } from "../../resources/records.js";
import { kubectl } from "../support/commands.js";
import { rootCause } from "../support/root-cause.js";
import type { Visit } from "../support/visit.js";
import { type Account, claimRef, isPending, type PendingClaim } from "./account.js";
import { explainNoDefault } from "./default-class.js";
import { explainNearest, newVolumeFor, requestEvidence } from "./near-miss.js";
import { candidatesFor, fits, nearestOf } from "./nearest.js";
import { writeRequirements } from "./phrases.js";

export function whyNoneIsMade({ storageClass, request }: PendingClaim): string {
  if (storageClass) return `Storage class ${storageClass} has no provisioner, so its volumes are made by hand.`;
  return `The claim ${request.takesDefault ? "has no storage class" : 'sets storageClassName to ""'}, so no volume is made for it.`;
}

/** `event` is the controller's word that nothing fits, and that the claim has no class or its class no provisioner. */
export function explainUnmatched(
  visit: Visit,
  claim: ClaimRecord,
  event: EventRecord | undefined,
): Account | undefined {
  const { cluster } = visit;
  if (!isPending(claim) || claim.volume) return undefined;
  if (!event && claim.storageClass) {
    const storageClass = cluster.storageClasses().find(({ name }) => name === claim.storageClass);
    if (!storageClass || storageClass.provisioner || storageClass.waitsForPod) return undefined;
  }
  const nearest = nearestOf(candidatesFor(claim, cluster.volumes()), claim);
  // The controller has yet to see that volume.
  if (nearest.some(fits)) return undefined;
  // Volumes that are all in use do not show that a claim which leaves its class open was meant for one.
  if (claim.request.takesDefault && nearest.every(({ obstacles }) => obstacles.includes("bound")))
    return explainNoDefault(visit, claim, event);
  return explainNearest(claim, nearest, whyNoneIsMade(claim)) ?? explainNoVolume(visit, claim);
}

/** For a claim whose class does not exist. That stays the answer unless some volume carries the class's name. */
export function explainByVolumes({ cluster }: Visit, claim: ClaimRecord): Account | undefined {
  if (!isPending(claim) || claim.volume) return undefined;
  const candidates = candidatesFor(claim, cluster.volumes()).filter(({ obstacles }) => !obstacles.includes("class"));
  if (candidates.some(fits)) return undefined;
  const context = `There is no StorageClass ${claim.storageClass ?? ""}, so only an existing volume can serve the claim.`;
  return explainNearest(claim, nearestOf(candidates, claim), context);
}

/** For a claim with no candidate at all. Only a whole list shows that there is none. */
export function explainNoVolume({ cluster }: Visit, claim: PendingClaim): Account | undefined {
  if (!cluster.knows("persistentvolumes")) return undefined;
  const { name, storageClass } = claim;
  const summary = `Create ${newVolumeFor(claim)}.`;
  return {
    summary: storageClass
      ? `Volume claim ${name} asks for storage class ${storageClass}, which has no provisioner and no free volume.`
      : `Volume claim ${name} sets storageClassName to "", so no volume is made for it, and none without a class is free.`,
    hint: `${summary} Or recreate the claim with a class that has a provisioner.`,
    command: kubectl("get", "pv,storageclasses"),
    rootCause: rootCause(
      "NoVolume",
      storageClass ? { kind: "StorageClass", name: storageClass } : claimRef(claim),
      `No volume ${storageClass ? `of class ${storageClass}` : "without a class"} is free.`,
      whyNoneIsMade(claim),
      requestEvidence(claim),
    ),
    fix: { summary, command: null },
  };
}

/** A selector picks among existing volumes, and provisioners refuse a claim that has one. */
export function explainSelectorRefusal(claim: ClaimRecord, { message }: EventRecord): Account | undefined {
  const selector = claim.request?.selector;
  if (!selector) return undefined;
  const summary = "To get a new volume, recreate the claim without its selector.";
  return {
    summary: `Volume claim ${claim.name} fits no existing volume, and its provisioner creates none for a claim with a selector (${writeRequirements(selector) || "an empty one"}).`,
    hint: `${summary} To take an existing one, the volume's labels, class, size and access mode must all match.`,
    rootCause: rootCause("VolumeSelector", claimRef(claim), { source: "event", text: message }),
    fix: { summary, command: null },
  };
}
