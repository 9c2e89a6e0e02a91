/** Claims that keep a pod from being scheduled, followed to what their own events say. */
import type { ClaimRecord, EventRecord } from "../../resources/records.js";
import type { Cause } from "../../model/vocabulary.js";
import { withAccount } from "../binding/account.js";
import { explainDelayed } from "../binding/delayed.js";
import { explainMissing } from "../binding/missing.js";
import { explainNamed } from "../binding/named.js";
import { explainByVolumes, explainSelectorRefusal, explainUnmatched } from "../binding/unmatched.js";
import { describe, kubectl, kubectlOn } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { aside, lastClauses, list, named, sentence } from "../support/prose.js";
import type { Reason } from "../support/reasons.js";
import { mostTelling } from "../support/telling.js";
import { culprit, type Draft, reached, type Visit } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { PROVISIONING_TRAPS } from "../wordings/traps/provisioning.js";
import { CLASS_MISSING, NO_CLASS_SET, NO_PLUGIN, NO_PROVISIONER, SELECTOR_REFUSED } from "../wordings/volumes.js";

type ClaimCause = Cause<"VolumeUnavailable">;

const NO_VOLUME_ON_NODE = /didn't find available persistent volumes to bind/;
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
    return claimsSuspected && cluster.knows("persistentvolumeclaims") ? claimNeverMade(visit, name, since) : [];
  });
  const [first, ...others] = drafts.filter(({ cause }) => cause !== "WaitingForProvisioner");
  // With a second claim in trouble, no one command is the whole fix.
  return first?.fix && others.length > 0 ? { ...first, fix: { ...first.fix, command: null } } : (first ?? drafts[0]);
}

function claimNeverMade(visit: Visit, name: string, since: number): Draft {
  return withAccount(claimMissing(visit.pod.namespace, name, "does not exist", since), explainMissing(visit, name));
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

/** The volume controller's own complaint about the class, where the other failures are a provisioner's. */
function isAboutClass({ message }: EventRecord): boolean {
  return CLASS_MISSING.test(message) || NO_PLUGIN.test(message);
}

/** The controller repeats a complaint about the class while it holds, so any later step shows that it is over. */
function provisioningFailure(events: readonly EventRecord[], lastStepAt: number): EventRecord | undefined {
  const failures = events.filter(({ reason }) => reason === "ProvisioningFailed");
  const newest = latest(failures, () => true);
  if (newest && isAboutClass(newest)) return newest.lastAt >= lastStepAt ? newest : undefined;
  return mostTelling(failures.filter((event) => !isAboutClass(event)));
}

function examineClaim(visit: Visit, claim: ClaimRecord, claimsSuspected: boolean, podSince: number): Draft | undefined {
  const { cluster, now } = visit;
  const { name, namespace } = claim;
  if (claim.deletedAt !== undefined) return claimMissing(namespace, name, "is being deleted", podSince);
  if (claim.phase === "Bound") return undefined;
  const events = cluster.claimEvents(claim);
  const newest = (...reasons: string[]): EventRecord | undefined =>
    latest(events, ({ reason }) => reasons.includes(reason));
  const attempt = newest(...PROVISIONING);
  const waitsForConsumer = newest("WaitForFirstConsumer", "WaitForPodScheduled");
  const failure = provisioningFailure(events, Math.max(attempt?.lastAt ?? 0, waitsForConsumer?.lastAt ?? 0));
  const unmatched = newest("FailedBinding", "VolumeMismatch");
  // A claim without a class is given the default one as soon as there is one.
  const mismatch = claim.storageClass && NO_CLASS_SET.test(unmatched?.message ?? "") ? undefined : unmatched;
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
  if (missingClass !== undefined) {
    const says = `asks for storage class ${missingClass}, which does not exist`;
    // Volumes that are made by hand may carry the name of a class that nobody has created.
    const account = explainByVolumes(visit, claim);
    const rest = { command: kubectl("get", "storageclasses"), culprits: culprit("storageclass", missingClass) };
    return withAccount(draft("StorageClassMissing", says, failure, account ? {} : rest), account);
  }
  if (failure && NO_PROVISIONER.test(failure.message)) {
    const says = `fits no existing volume, and ${named("storage class", claim.storageClass)} has no provisioner to create one`;
    const hint =
      "Create a PersistentVolume of the claim's class, size and access mode, or recreate the claim with a class that has a provisioner.";
    return withAccount(draft("ClaimUnbound", says, failure, { hint }), explainUnmatched(visit, claim, failure));
  }
  const awaitsPod =
    !claim.selectedNode &&
    waitsForConsumer !== undefined &&
    waitsForConsumer.lastAt > Math.max(attempt?.lastAt ?? -1, failure?.lastAt ?? -1);
  if (awaitsPod && !claimsSuspected) return undefined;
  if (failure && NO_PLUGIN.test(failure.message)) {
    const says = `has no volume: ${named("storage class", claim.storageClass)} names no provisioner that this cluster can run`;
    return draft("ProvisioningFailed", says, failure, {
      hint: "Recreate the class with an installed CSI driver as its provisioner, or create a PersistentVolume for the claim by hand.",
    });
  }
  if (failure) {
    const trap = firstRow(PROVISIONING_TRAPS, failure.message);
    const why = trap ? `, because ${trap.says}` : aside(lastClauses(failure.message));
    const says = `has no volume: ${named("provisioner", provisioner)} fails to create one${why}`;
    const account = SELECTOR_REFUSED.test(failure.message) ? explainSelectorRefusal(claim, failure) : undefined;
    return withAccount(draft("ProvisioningFailed", says, failure, { hint: trap?.hint }), account);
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
    const unbound = draft("ClaimUnbound", `asks for volume ${claim.volume} by name, and is not bound to it`, mismatch, {
      hint: "Check that the volume exists, is not reserved for another claim, and has the claim's class, size and access mode.",
      command: kubectlOn(["describe", "pv"], [claim.volume]),
    });
    return withAccount(unbound, explainNamed(visit, claim, claim.volume, mismatch));
  }
  if (!mismatch) return undefined;
  const says = claim.storageClass ? "fits no existing volume" : "has no storage class, and fits no existing volume";
  return withAccount(draft("ClaimUnbound", says, mismatch), explainUnmatched(visit, claim, mismatch));
}

/**
 * Diagnoses a claim that has no telling event, from the scheduler's message. `reasons` are all of that message's.
 * Undefined if the cached claims show the message to be stale.
 */
export function claimByMessage(
  visit: Visit,
  { cause, message }: Extract<Reason, { type: "VolumeUnavailable" }>,
  reasons: readonly Reason[],
  since: number,
): Draft | undefined {
  const { pod, cluster } = visit;
  const { namespace } = pod;
  const claimInMessage = capture(/persistentvolumeclaim "([^"]+)"/, message);
  const names = claimInMessage ? [claimInMessage] : pod.spec.claims.map(({ claim }) => claim);
  const unbound = names.filter((name) => cluster.claim(namespace, name)?.phase !== "Bound");
  if (cause === "ClaimMissing") {
    if (claimInMessage && cluster.claim(namespace, claimInMessage)) return undefined;
    if (message.includes("is being deleted")) return claimMissing(namespace, claimInMessage, "is being deleted", since);
    return claimInMessage
      ? claimNeverMade(visit, claimInMessage, since)
      : claimMissing(namespace, undefined, "does not exist", since);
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
  const draft: Draft = {
    type: "VolumeUnavailable",
    cause,
    summary: sentence(`${subject} ${says[cause] ?? "cannot be used"}`),
    command: only ? describe("pvc", { namespace, name: only }) : kubectl("get", "pvc", "-n", namespace),
    facts: { claim: only },
    culprits: culprit("claim", only, namespace),
    since,
  };
  if (cause !== "ClaimUnbound") return draft;
  const claims = unbound.flatMap((name) => cluster.claim(namespace, name) ?? []);
  if (claims.length < unbound.length) return draft;
  if (NO_VOLUME_ON_NODE.test(message)) return withAccount(draft, explainDelayed(visit, claims, reasons));
  // A new claim has no events yet either, and may be about to be provisioned.
  const [claim] = claims;
  const isLeftAlone = only && claim?.request && reached(visit, claim.createdAt + visit.slowAfter);
  return isLeftAlone ? withAccount(draft, explainUnmatched(visit, claim, undefined)) : draft;
}
