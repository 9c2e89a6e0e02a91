/** Claims that keep a pod from being scheduled, followed to what their own events say. */
import type { ClaimRecord, EventRecord } from "../../resources/records.js";
import type { Cause } from "../../model/vocabulary.js";
import { describe, kubectl, kubectlOn } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { list, named, sentence } from "../support/prose.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";
import { capture } from "../support/wording.js";

type ClaimCause = Cause<"VolumeUnavailable">;

const CLASS_MISSING = /storageclass(?:es)?(?:\.storage\.k8s\.io)? "([^"]*)" not found/;
const PROVISIONING = new Set(["ExternalProvisioning", "Provisioning"]);

/**
 * What is wrong with the pod's claims, errors first. `claimsSuspected` is true if the scheduler blames claims or is
 * silent. If it blames something else, a WaitForFirstConsumer claim is not at fault.
 */
export function claimTrouble(visit: Visit, claimsSuspected: boolean, since: number): Draft | undefined {
  const { pod, cluster } = visit;
  const drafts = pod.spec.claims.flatMap(({ claim: name }) => {
    const claim = cluster.claim(pod.namespace, name);
    if (claim) return examineClaim(visit, claim, claimsSuspected, since) ?? [];
    return claimsSuspected && cluster.knows("persistentvolumeclaims")
      ? claimMissing(pod.namespace, name, "does not exist", since)
      : [];
  });
  return drafts.find(({ cause }) => cause !== "WaitingForProvisioner") ?? drafts[0];
}

function claimMissing(namespace: string, name: string | undefined, how: string, since: number): Draft {
  return {
    type: "VolumeUnavailable",
    cause: "ClaimMissing",
    summary: `The pod needs ${named("volume claim", name)}, which ${how}.`,
    command: kubectl("get", "pvc", "-n", namespace),
    facts: { claim: name },
    culprits: culprit("claim", name, namespace),
    since,
  };
}

function examineClaim(
  { cluster, now }: Visit,
  claim: ClaimRecord,
  claimsSuspected: boolean,
  podSince: number,
): Draft | undefined {
  const { name, namespace } = claim;
  if (claim.deletedAt !== undefined) return claimMissing(namespace, name, "is being deleted", podSince);
  if (claim.phase === "Bound") return undefined;
  const events = cluster.claimEvents(claim);
  const newest = (...reasons: string[]): EventRecord | undefined =>
    latest(events, ({ reason }) => reasons.includes(reason));
  const attempt = newest(...PROVISIONING);
  const waitsForConsumer = newest("WaitForFirstConsumer", "WaitForPodScheduled");
  const failure = newest("ProvisioningFailed");
  const mismatch = newest("FailedBinding", "VolumeMismatch");
  const provisioner = claim.provisioner ?? capture(/external provisioner ["']([^"']+)/, attempt?.message ?? "");
  const draft = (
    cause: ClaimCause,
    says: string,
    event: EventRecord | undefined,
    rest: Pick<Draft, "hint" | "command" | "culprits"> = {},
  ): Draft => ({
    type: "VolumeUnavailable",
    cause,
    message: event?.message,
    summary: `Volume claim ${name} ${says}.`,
    command: describe("pvc", claim),
    blockedBy: [{ kind: "PersistentVolumeClaim", namespace, name }],
    facts: { claim: name, storageClass: claim.storageClass, provisioner },
    culprits: culprit("claim", name, namespace),
    since: Math.min(now, Math.max(podSince, claim.createdAt)),
    ...rest,
  });

  if (claim.phase === "Lost")
    return draft("VolumeMissing", `has lost ${named("volume", claim.volume)}`, newest("ClaimLost", "ClaimMisbound"));
  const missingClass = capture(CLASS_MISSING, failure?.message ?? "");
  if (
    failure &&
    missingClass !== undefined &&
    failure.lastAt >= Math.max(attempt?.lastAt ?? 0, waitsForConsumer?.lastAt ?? 0)
  ) {
    return draft("StorageClassMissing", `asks for storage class ${missingClass}, which does not exist`, failure, {
      command: kubectl("get", "storageclasses"),
      culprits: culprit("storageclass", missingClass),
    });
  }
  const awaitsPod =
    !claim.selectedNode &&
    waitsForConsumer !== undefined &&
    waitsForConsumer.lastAt > Math.max(attempt?.lastAt ?? -1, failure?.lastAt ?? -1);
  if (awaitsPod && !claimsSuspected) return undefined;
  if (failure && missingClass === undefined) {
    return draft(
      "ProvisioningFailed",
      `has no volume: ${named("provisioner", provisioner)} fails to create one`,
      failure,
    );
  }
  if (!awaitsPod && (attempt || claim.selectedNode || (provisioner && claimsSuspected))) {
    return draft(
      "WaitingForProvisioner",
      `is waiting for ${named("provisioner", provisioner)} to create its volume`,
      attempt,
      {
        // A provisioner that has sent a Provisioning event is running, so it is not named as the culprit.
        ...(!newest("Provisioning") && provisioner && { culprits: culprit("driver", provisioner) }),
      },
    );
  }
  // A claim that names a volume that does not exist gets no event at all.
  if (claim.volume && (mismatch || claimsSuspected)) {
    return draft("ClaimUnbound", `asks for volume ${claim.volume} by name, and is not bound to it`, mismatch, {
      hint: "Check that the volume exists, is not reserved for another claim, and has the claim's class, size and access mode.",
      command: kubectlOn(["describe", "pv"], [claim.volume]),
    });
  }
  if (!mismatch) return undefined;
  return draft(
    "ClaimUnbound",
    claim.storageClass ? "fits no existing volume" : "has no storage class, and fits no existing volume",
    mismatch,
  );
}

/**
 * Diagnoses a claim from the scheduler's message alone. Undefined if the cached claims show the message to be stale.
 */
export function claimByMessage(
  { pod, cluster }: Visit,
  cause: ClaimCause,
  message: string,
  since: number,
): Draft | undefined {
  const { namespace } = pod;
  const claimInMessage = capture(/persistentvolumeclaim "([^"]+)"/, message);
  const names = claimInMessage ? [claimInMessage] : pod.spec.claims.map(({ claim }) => claim);
  const unbound = names.filter((name) => cluster.claim(namespace, name)?.phase !== "Bound");
  if (cause === "ClaimMissing") {
    const how = message.includes("is being deleted") ? "is being deleted" : "does not exist";
    return claimInMessage && cluster.claim(namespace, claimInMessage)
      ? undefined
      : claimMissing(namespace, claimInMessage, how, since);
  }
  const aboutBinding = cause === "ClaimUnbound" || cause === "WaitingForProvisioner";
  if (aboutBinding && names.length > 0 && unbound.length === 0) return undefined;
  const suspects = aboutBinding ? unbound : names;
  const only = suspects.length === 1 ? suspects[0] : undefined;
  const subject = only
    ? `volume claim ${only}`
    : suspects.length > 0
      ? `one of the volume claims ${list(suspects)}`
      : "a volume claim";
  const says: Partial<Record<ClaimCause, string>> = {
    ClaimUnbound: "is not bound to a volume",
    WaitingForProvisioner: "is waiting for its volume to be created",
    ProvisioningFailed: "has no volume, because creating one failed",
    StorageClassMissing: "asks for a storage class that does not exist",
    VolumeMissing: "is bound to a volume that does not exist",
    DriverMissing: "needs a storage driver that no suitable node runs",
  };
  return {
    type: "VolumeUnavailable",
    cause,
    summary: sentence(`${subject} ${says[cause] ?? "cannot be used"}`),
    command: only ? describe("pvc", { namespace, name: only }) : kubectl("get", "pvc", "-n", namespace),
    facts: { claim: only },
    culprits: culprit("claim", only, namespace),
    since,
  };
}
