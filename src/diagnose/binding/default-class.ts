/** A claim that leaves its class to a cluster that has no default. */
import type { EventRecord } from "../../resources/records.js";
import { kubectl, kubectlOn } from "../support/commands.js";
import { list } from "../support/prose.js";
import { rootCause } from "../support/root-cause.js";
import type { Visit } from "../support/visit.js";
import { NO_CLASS_SET } from "../wordings/volumes.js";
import { type Account, claimRef, type PendingClaim } from "./account.js";
import { newVolumeFor } from "./near-miss.js";

/** Whether any provisioner can be expected to serve it. Few offer shared volumes or raw devices, and none a selector. */
function isOrdinary({ accessModes, request }: PendingClaim): boolean {
  const { volumeMode, selector, attributesClass } = request;
  return accessModes.join() === "ReadWriteOnce" && volumeMode === "Filesystem" && !selector && !attributesClass;
}

export function explainNoDefault(
  { cluster }: Visit,
  claim: PendingClaim,
  event: EventRecord | undefined,
): Account | undefined {
  const classes = cluster.storageClasses();
  const seesAll = cluster.knows("storageclasses");
  // The controller looks for a default class just before it writes this event.
  const proof = event && NO_CLASS_SET.test(event.message) ? event : undefined;
  if (classes.some(({ isDefault }) => isDefault) || !(seesAll || proof)) return undefined;
  const usable = classes.flatMap(({ name, provisioner }) => (provisioner ? name : [])).sort();
  const only = seesAll && usable.length === 1 && isOrdinary(claim) ? usable[0] : undefined;
  const lacksAny = seesAll && usable.length === 0;
  const summary = lacksAny
    ? "Install a storage provisioner, and mark its class as the default."
    : `Set the claim's storageClassName${usable.length > 0 ? ` to ${list(usable, "or")}` : ""}.`;
  const patch = JSON.stringify({ spec: { storageClassName: only } });
  return {
    summary: `Volume claim ${claim.name} names no storage class, the cluster has no default one, and no existing volume fits.`,
    hint: `${summary} Or ${lacksAny ? "" : "mark a class as the default, or "}create ${newVolumeFor(claim)}.`,
    command: kubectl("get", "storageclasses"),
    rootCause: rootCause(
      "NoDefaultClass",
      claimRef(claim),
      seesAll
        ? `No storage class is marked as the default${lacksAny ? ", and none has a provisioner" : ""}.`
        : undefined,
      proof && { source: "event", text: proof.message },
      { source: "spec", text: `Claim ${claim.name} does not set storageClassName.` },
    ),
    fix: {
      summary,
      command: only ? kubectlOn(["patch", "pvc"], [claim.name], "-n", claim.namespace, "-p", patch) : null,
    },
  };
}
