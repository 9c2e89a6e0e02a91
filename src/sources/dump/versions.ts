/** Tells what two entries of a dump with one name are: which is the newer, and whether they are one object at all. */
import { equal } from "../../model/equal.js";
import type { ApiRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { bornAt, type DumpObject, looksReal } from "./uids.js";

export interface Version extends DumpObject {
  /** Opaque by contract, but a counter wherever it is a number at all. Else NaN. */
  readonly resourceVersion: number;
  readonly latest: Seconds;
  readonly deleted: boolean;
}

/** No name of Kubernetes' has capitals, brackets or stars. */
const PLACEHOLDER = /[^a-z\d.-]|^(?:x+|redacted|scrubbed|removed|masked|hidden)$/;

/** An event's name is of no use to holdup, so events are also told apart by what they say. */
export function keyOf(resource: string, record: ApiRecord): string {
  const more =
    record.type === "event"
      ? [record.about.kind, record.about.name, record.about.container, record.reason, record.firstAt]
      : [];
  return JSON.stringify([resource, record.namespace, record.name, ...more]);
}

/** On a tie the later in the file wins, as it was saved later. */
export function isOlder(version: Version, rival: Version): boolean {
  const isSameObject = version.record.uid === rival.record.uid && looksReal(rival.record.uid);
  const isDated = bornAt(version) > 0 && bornAt(rival) > 0;
  // A constant in place of the UIDs can look real, but then the two would not have been created at different times.
  const recreated = isDated || !isSameObject ? bornAt(version) - bornAt(rival) : 0;
  return (recreated || version.resourceVersion - rival.resourceVersion || version.latest - rival.latest) < 0;
}

/** Whether the entry that gives way may be an object that still exists, under a name that was scrubbed to the same. */
export function mayBeLost(older: Version, newer: Version): boolean {
  const [a, b] = [older.record, newer.record];
  if (a.type === "event" || b.type === "event" || older.deleted || equal(a, b)) return false;
  if (a.uid !== b.uid || a.createdAt !== b.createdAt) return a.deletedAt === undefined;
  if (PLACEHOLDER.test(a.name) || (PLACEHOLDER.test(a.namespace) && !looksReal(a.uid))) return true;
  // One object does not change without a new resourceVersion, and a pod never moves.
  if (older.resourceVersion === newer.resourceVersion) return true;
  return a.type === "pod" && b.type === "pod" && a.node !== undefined && a.node !== b.node;
}
