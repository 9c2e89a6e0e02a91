/** Holds an old ReplicaSet in 80 bytes instead of 184, by leaving to a prototype all that old ReplicaSets have in common. */
import type { ControllerRecord } from "../resources/records.js";
import { isRetired } from "../resources/shared/controller.js";
import { NO_FIELDS, NO_ITEMS } from "../resources/shared/values.js";
import type { ObjectRecord } from "./delta.js";

const USUAL: Readonly<Record<string, unknown>> = {
  type: "controller",
  group: "apps",
  kind: "ReplicaSet",
  labels: NO_FIELDS,
  templateLabels: NO_FIELDS,
  templateAnnotations: NO_FIELDS,
  observed: true,
  wanted: 0,
  current: 0,
  ready: 0,
  updated: 0,
  suspended: false,
  conditions: NO_ITEMS,
} satisfies Partial<ControllerRecord>;

/** It reads like the record that it stands for. A copy made by spreading it, or as JSON, would lack the usual fields. */
class RetiredReplicaSet {
  [name: string]: unknown;

  constructor(record: ControllerRecord) {
    this.namespace = record.namespace;
    this.name = record.name;
    this.uid = record.uid;
    this.createdAt = record.createdAt;
    this.owner = record.owner;
    this.annotations = record.annotations;
    this.edited = record.edited;
  }
}
for (const [name, value] of Object.entries(USUAL)) Object.defineProperty(RetiredReplicaSet.prototype, name, { value });

/** Any record that has something unusual stays as it is. */
export function compact(record: ObjectRecord): ObjectRecord {
  if (record.type !== "controller" || !isRetired(record)) return record;
  const retired = new RetiredReplicaSet(record);
  for (const name in record) if (retired[name] !== record[name as keyof ControllerRecord]) return record;
  return retired as ControllerRecord;
}
