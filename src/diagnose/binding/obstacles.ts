/** What keeps one volume from one claim, by the rules of the volume controller and the scheduler. */
import type { VolumeRecord } from "../../resources/records.js";
import { milliValue } from "../../text/quantity.js";
import { matches } from "../support/selectors.js";
import type { PendingClaim } from "./account.js";

export type Obstacle =
  | "bound"
  | "reserved"
  | "released"
  | "deleting"
  | "class"
  | "attributes"
  | "size"
  | "access"
  | "mode"
  | "selector"
  | "place";

export interface Candidate {
  readonly volume: VolumeRecord;
  readonly obstacles: readonly Obstacle[];
}

/** Every pending claim is held against every volume, so each size is parsed once. */
const sizes = new WeakMap<object, bigint>();

function sizeOf(owner: object, quantity = "0"): bigint {
  const size = sizes.get(owner) ?? milliValue(quantity) ?? 0n;
  sizes.set(owner, size);
  return size;
}

export function capacityOf(volume: VolumeRecord): bigint {
  return sizeOf(volume, volume.capacity);
}

/** The volume refers to a claim of this name, which may be an earlier one. */
export function bearsName(volume: VolumeRecord, { namespace, name }: PendingClaim): boolean {
  return volume.claim?.name === name && volume.claim.namespace === namespace;
}

export function isReservedFor(volume: VolumeRecord, claim: PendingClaim): boolean {
  return bearsName(volume, claim) && (volume.claim?.uid ?? claim.uid) === claim.uid;
}

function whoseIs(volume: VolumeRecord, claim: PendingClaim): Obstacle | undefined {
  const { claim: holder, phase, reclaimPolicy = "Retain" } = volume;
  if (!holder || isReservedFor(volume, claim)) return volume.deletedAt === undefined ? undefined : "deleting";
  if (phase === "Bound" && !bearsName(volume, claim)) return "bound";
  if (volume.deletedAt !== undefined) return "deleting";
  if (holder.uid === undefined) return "reserved";
  return reclaimPolicy === "Delete" ? "deleting" : "released";
}

export function obstaclesOf(volume: VolumeRecord, claim: PendingClaim): Obstacle[] {
  const { request } = claim;
  const reserved = isReservedFor(volume, claim);
  const named = claim.volume === volume.name;
  // The controller checks nothing of a pair that name each other.
  if (reserved && named) return [];
  const taken = whoseIs(volume, claim);
  const obstacles = taken ? [taken] : [];
  if (!reserved && volume.storageClass !== claim.storageClass) obstacles.push("class");
  if (volume.attributesClass !== request.attributesClass) obstacles.push("attributes");
  if (capacityOf(volume) < sizeOf(request, request.storage)) obstacles.push("size");
  if (!claim.accessModes.every((mode) => volume.accessModes.includes(mode))) obstacles.push("access");
  if (volume.volumeMode !== request.volumeMode) obstacles.push("mode");
  if (!reserved && !named && !matches(request.selector ?? [], volume.labels)) obstacles.push("selector");
  return obstacles;
}
