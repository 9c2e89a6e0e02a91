/** StorageQuota: a quota that has refused a claim, or has no room for one. */
import type { Fix, ObjectRef, RootCause } from "../../model/blocker.js";
import { own } from "../../model/objects.js";
import type { QuotaRecord, VolumeRecord } from "../../resources/records.js";
import { milliValue } from "../../text/quantity.js";
import { kubectlOn } from "../support/commands.js";
import { describeOverage, type Overage } from "../support/overages.js";
import { list } from "../support/prose.js";
import { rootCause } from "../support/root-cause.js";
import { culprit, type Visit } from "../support/visit.js";
import type { Account } from "./account.js";
import { capacityOf } from "./obstacles.js";

const STORAGE = "requests.storage";
/** Every claim counts against these. Limits on one class do not matter here: a missing claim's class is not known. */
const COUNTED = [STORAGE, "persistentvolumeclaims", "count/persistentvolumeclaims"];
const UNITS = [
  ...["Pi", "Ti", "Gi", "Mi", "Ki"].map((suffix, index) => [suffix, 1024n ** BigInt(5 - index)] as const),
  ...["P", "T", "G", "M", "k"].map((suffix, index) => [suffix, 1000n ** BigInt(5 - index)] as const),
].sort(([, a], [, b]) => Number(b - a));

/** Exact, since a limit that is rounded down would still refuse the claim. */
function write(millis: bigint): string {
  const amount = (millis + 999n) / 1000n;
  const [suffix, unit] = UNITS.find(([, each]) => amount >= each && amount % each === 0n) ?? ["", 1n];
  return `${amount / unit}${suffix}`;
}

function quotaRef(namespace: string, name: string): ObjectRef {
  return { kind: "ResourceQuota", namespace, name };
}

/** From the API server's refusal of a claim. */
export function storageQuotaRefusal(
  namespace: string,
  quota: string,
  overages: readonly Overage[],
): { hint: string; rootCause: RootCause; fix: Fix } {
  const limits = overages.map(
    ({ resource, requested, used }) =>
      `${resource} to ${write((milliValue(requested) ?? 0n) + (milliValue(used) ?? 0n))}`,
  );
  const summary = `Raise quota ${quota}${limits.length > 0 ? `: this claim alone takes ${list(limits)}` : ""}.`;
  const smaller = overages.some(({ resource }) => resource.endsWith(STORAGE)) ? "ask for less storage, or " : "";
  return {
    hint: `${summary} Or ${smaller}remove claims whose data is no longer needed. The controller may take 17 minutes to try again.`,
    rootCause: rootCause("StorageQuota", quotaRef(namespace, quota), {
      source: "event",
      text: `Quota ${quota} refused the claim${overages.length > 0 ? ` (${overages.map(describeOverage).join("; ")})` : ""}.`,
    }),
    fix: { summary, command: null },
  };
}

interface Room {
  readonly quota: QuotaRecord;
  readonly resource: string;
  readonly left: bigint;
  readonly inUse: string;
}

function roomsIn(quotas: readonly QuotaRecord[]): Room[] {
  const rooms = quotas.flatMap((quota) =>
    COUNTED.flatMap((resource): Room | [] => {
      const [hard = "", used = ""] = [own(quota.hard, resource), own(quota.used, resource)];
      const [most, taken] = [milliValue(hard), milliValue(used)];
      if (quota.scoped || most === undefined || taken === undefined) return [];
      return { quota, resource, left: most - taken, inUse: `${resource}: ${used} of ${hard} in use` };
    }),
  );
  return rooms.sort((a, b) => Number(a.left - b.left) || (a.quota.name < b.quota.name ? -1 : 1));
}

/** A free volume that is reserved for the claim, or is named as its twin: `db-pv` for `db-pvc`. */
function isMeantFor(volume: VolumeRecord, namespace: string, claim: string): boolean {
  if (volume.phase !== "Available") return false;
  if (volume.claim) return volume.claim.namespace === namespace && volume.claim.name === claim;
  const stem = (name: string): string => name.replace(/^pvc?-|-(?:pvc?|claim|volume)$/g, "");
  return stem(volume.name) === stem(claim);
}

/**
 * For a claim that a person or a deployment tool should have made. Its refusal left no event and its size is not known, so
 * a quota is named only if it would refuse any claim, or one as large as the volume that waits for this one.
 */
export function explainByQuota({ pod: { namespace }, cluster }: Visit, claim: string): Account | undefined {
  const rooms = roomsIn(cluster.quotas(namespace));
  const account = ({ quota, inUse }: Room, says: string, summary: string, evidence?: string): Account => ({
    summary: `The pod needs volume claim ${claim}, which does not exist, and quota ${quota.name} ${says}.`,
    hint: `${summary} If the claim was never meant to exist, correct the pod's claimName instead.`,
    command: kubectlOn(["describe", "resourcequota"], [quota.name], "-n", namespace),
    blockedBy: [quotaRef(namespace, quota.name)],
    facts: { quota: quota.name },
    culprits: [...culprit("quota", quota.name, namespace), ...culprit("claim", claim, namespace)],
    rootCause: rootCause(
      "StorageQuota",
      quotaRef(namespace, quota.name),
      `Quota ${quota.name} has ${inUse}.`,
      evidence,
    ),
    fix: { summary, command: null },
  });

  const full = rooms.find(({ left }) => left <= 0n);
  if (full) {
    const fix = `Raise ${full.resource} in quota ${full.quota.name}, then create the claim.`;
    return account(full, `has no room for another (${full.inUse})`, fix);
  }
  const room = rooms.find(({ resource }) => resource === STORAGE);
  const volume = room && cluster.volumes().find((each) => isMeantFor(each, namespace, claim));
  if (!room || !volume || capacityOf(volume) <= room.left) return undefined;
  const [left, capacity] = [write(room.left), write(capacityOf(volume))];
  return account(
    room,
    `has room for only ${left}, while volume ${volume.name}, which seems meant for it, has ${capacity}`,
    `Create the claim: to ask for more than ${left}, first raise ${STORAGE} in quota ${room.quota.name}.`,
    `Volume ${volume.name} is free, has ${capacity}, and is ${volume.claim ? "reserved for" : "named like"} the claim. No record shows what the claim asked for.`,
  );
}
