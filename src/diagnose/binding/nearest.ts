/** Which volumes come closest to fitting a claim. */
import type { VolumeRecord } from "../../resources/records.js";
import type { PendingClaim } from "./account.js";
import { bearsName, type Candidate, capacityOf, isReservedFor, type Obstacle, obstaclesOf } from "./obstacles.js";

/** A volume that the claim's predecessor left was meant for it. One that is in use, or of another class, hardly was. */
function distanceOf({ volume, obstacles }: Candidate, claim: PendingClaim): number {
  const weigh = (obstacle: Obstacle): number => {
    if (obstacle === "released" && bearsName(volume, claim)) return 1;
    return obstacle === "bound" || obstacle === "class" ? 3 : 2;
  };
  return obstacles.reduce((sum, obstacle) => sum + weigh(obstacle), 0);
}

/** A provisioner names a volume after the claim that it makes it for. */
function wasMadeForAnother(volume: VolumeRecord, claim: PendingClaim): boolean {
  return volume.name === `pvc-${volume.claim?.uid ?? ""}` && !bearsName(volume, claim);
}

function isWorthNaming({ obstacles }: Candidate): boolean {
  if (obstacles.includes("deleting")) return false;
  return obstacles.length === 1 || !(obstacles.includes("bound") || obstacles.includes("class"));
}

/** Volumes that are reserved for the claim were meant for it, so they leave out all others that do not fit. */
export function candidatesFor(claim: PendingClaim, volumes: readonly VolumeRecord[]): Candidate[] {
  const all = volumes
    .filter((volume) => !volume.claim || volume.storageClass === claim.storageClass || bearsName(volume, claim))
    .filter((volume) => !wasMadeForAnother(volume, claim))
    .map((volume) => ({ volume, obstacles: obstaclesOf(volume, claim) }));
  const isOwn = ({ volume }: Candidate): boolean => isReservedFor(volume, claim);
  return all.some(isOwn) ? all.filter((each) => isOwn(each) || fits(each)) : all.filter(isWorthNaming);
}

export function fits({ obstacles }: Candidate): boolean {
  return obstacles.length === 0;
}

/** All that are equally near: the largest first, then by name. */
export function nearestOf(candidates: readonly Candidate[], claim: PendingClaim): Candidate[] {
  const distances = candidates.map((each) => distanceOf(each, claim));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return candidates
    .filter((_, index) => distances[index] === least)
    .map((each) => ({ each, name: each.volume.name, size: Number(capacityOf(each.volume)) }))
    .sort((a, b) => b.size - a.size || (a.name < b.name ? -1 : 1))
    .map(({ each }) => each);
}
