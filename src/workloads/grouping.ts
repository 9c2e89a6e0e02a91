/** Groups pods into workloads and roles by their labels. */
import { own } from "../model/objects.js";
import type { WorkloadRef } from "../model/answers.js";
import type { PodRecord } from "../resources/records.js";
import type { Labels } from "../model/values.js";
import type { Controller } from "./demand.js";

const MAX_NAME_LENGTH = 253;

/** One row of the table. Each `…From` lists label or annotation keys, of which the first that is set counts. */
export interface Grouping {
  /** `KEY` or `KEY=VALUE`; all must hold. The default is that `nameFrom`, or else `roleFrom`, finds something. */
  readonly match?: readonly string[];
  readonly group?: string;
  readonly kind?: string;
  readonly kindFrom?: readonly string[];
  /** Without it the workload is the top owner. */
  readonly nameFrom?: readonly string[];
  readonly roleFrom?: readonly string[];
  /** Renames roles; the key `*` stands for all others. */
  readonly roles?: Labels;
  readonly linkFrom?: readonly string[];
}

export interface Marked {
  readonly labels: Labels;
  readonly annotations: Labels;
}

function first(marks: readonly Marked[], keys: readonly string[] = []): string | undefined {
  for (const key of keys) {
    for (const { labels, annotations } of marks) {
      const value = own(labels, key) ?? own(annotations, key);
      if (value) return value;
    }
  }
  return undefined;
}

/** An annotation can hold pages, and names end up in metrics. */
function firstName(marks: readonly Marked[], keys?: readonly string[]): string | undefined {
  return first(marks, keys)?.split("\n", 1)[0]?.slice(0, MAX_NAME_LENGTH);
}

function applies(row: Grouping, marks: readonly Marked[]): boolean {
  if (!row.match) return first(marks, row.nameFrom ?? row.roleFrom) !== undefined;
  return row.match.every((term) => {
    const [key = "", wanted] = term.split("=");
    const value = first(marks, [key]);
    return value !== undefined && value === (wanted ?? value);
  });
}

/** A controller bears the marks of the pods it would make, then its own. */
export function marksOf(record: PodRecord | Controller): readonly Marked[] {
  if (record.type !== "controller") return [record];
  return [{ labels: record.templateLabels, annotations: record.templateAnnotations }, record];
}

export function refOf(record: PodRecord | Controller): WorkloadRef {
  const { name } = record;
  return record.type === "pod" ? { group: "", kind: "Pod", name } : { group: record.group, kind: record.kind, name };
}

/** The workload of an object whose owner, if it has one, is not in view. All below that object follow it. */
export function rootWorkload(record: PodRecord | Controller, table: readonly Grouping[]): WorkloadRef {
  const marks = marksOf(record);
  for (const row of table) {
    const name = firstName(marks, row.nameFrom);
    const kind = name && (firstName(marks, row.kindFrom) ?? row.kind);
    if (name && kind && applies(row, marks)) return { group: row.group ?? "", kind, name };
  }
  const { owner } = record;
  // A node owns its static pods, but is no workload.
  if (!owner || (owner.kind === "Node" && owner.group === "")) return refOf(record);
  const suffix = `-${record.labels["pod-template-hash"] ?? ""}`;
  if (owner.kind === "ReplicaSet" && owner.name.endsWith(suffix)) {
    return { group: "apps", kind: "Deployment", name: owner.name.slice(0, -suffix.length) };
  }
  return { group: owner.group, kind: owner.kind, name: owner.name };
}

export function roleOf(member: Marked, table: readonly Grouping[]): string | undefined {
  const row = table.find((each) => applies(each, [member]) && first([member], each.roleFrom) !== undefined);
  const role = firstName([member], row?.roleFrom);
  return role && (own(row?.roles, role) ?? own(row?.roles, "*") ?? role);
}

/** Anyone who can create a pod can write its annotations, so only a plain web address is a link. */
export function linkOf(member: Marked, table: readonly Grouping[]): string | undefined {
  const link = first([member], table.find((row) => row.linkFrom && applies(row, [member]))?.linkFrom);
  const url = link !== undefined && URL.canParse(link) ? new URL(link) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname + url.hash : undefined;
}

/** The keys that sources must keep when they are annotations. */
export function keysOf(row: Grouping): readonly string[] {
  const matched = row.match?.map((term) => term.split("=")[0] ?? "");
  return [matched, row.kindFrom, row.nameFrom, row.roleFrom, row.linkFrom].flatMap((keys) => keys ?? []);
}
