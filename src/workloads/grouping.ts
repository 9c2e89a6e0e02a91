/** Groups pods into workloads and roles by their labels. */
import { own } from "../model/objects.js";
import type { WorkloadRef } from "../model/answers.js";
import type { PodRecord } from "../resources/records.js";
import type { Labels } from "../model/values.js";
import { isRetired } from "../resources/shared/controller.js";
import type { Selector } from "../text/selector.js";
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
  /** With these two, holdup watches the custom resource of `group` and `kind`, and reads it by the paths below. */
  readonly version?: string;
  readonly plural?: string;
  /** What these find is added up. */
  readonly desired?: readonly string[];
  readonly ready?: readonly string[];
  readonly suspended?: string;
  readonly conditions?: string;
}

export interface Marked {
  readonly labels: Labels;
  readonly annotations: Labels;
}

function firstValue(metadata: readonly Marked[], keys: readonly string[] = []): string | undefined {
  for (const key of keys) {
    for (const { labels, annotations } of metadata) {
      const value = own(labels, key) ?? own(annotations, key);
      if (value) return value;
    }
  }
  return undefined;
}

/** Cut to one short line, because an annotation can be very long and names become metric labels. */
function firstName(metadata: readonly Marked[], keys?: readonly string[]): string | undefined {
  return firstValue(metadata, keys)?.split("\n", 1)[0]?.slice(0, MAX_NAME_LENGTH);
}

function applies(row: Grouping, metadata: readonly Marked[]): boolean {
  if (!row.match) return firstValue(metadata, row.nameFrom ?? row.roleFrom) !== undefined;
  return row.match.every((term) => {
    const [key = "", wanted] = term.split("=");
    const value = firstValue(metadata, [key]);
    return value !== undefined && value === (wanted ?? value);
  });
}

/** The labels and annotations to group by. For a controller, its pod template's come before its own. */
export function marksOf(record: PodRecord | Controller): readonly Marked[] {
  if (record.type === "pod") return [record];
  if (record.type === "custom") return record.template ? [record.template, record] : [record];
  return [{ labels: record.templateLabels, annotations: record.templateAnnotations }, record];
}

/**
 * Whether the selector matches the pods that these would make, or those of `template`, which stands in for controllers
 * that are gone. A retired ReplicaSet makes none.
 */
export function selectsPodsOf(selector: Selector, controllers: Iterable<Controller>, template?: Marked): boolean {
  const makers = [...controllers].filter((each) => each.type !== "controller" || !isRetired(each));
  return [...makers.flatMap(marksOf), template].some((marks) => marks && selector(marks.labels));
}

export function refOf(record: PodRecord | Controller): WorkloadRef {
  const { name } = record;
  return record.type === "pod" ? { group: "", kind: "Pod", name } : { group: record.group, kind: record.kind, name };
}

/** The workload of the topmost cached object in a chain of owners. Everything that it owns gets the same one. With `isTop` its own owner is passed over. */
export function rootWorkload(record: PodRecord | Controller, table: readonly Grouping[], isTop = false): WorkloadRef {
  const metadata = marksOf(record);
  for (const row of table) {
    const name = firstName(metadata, row.nameFrom);
    const kind = name && (firstName(metadata, row.kindFrom) ?? row.kind);
    if (name && kind && applies(row, metadata)) return { group: row.group ?? "", kind, name };
  }
  const { owner } = record;
  // A node owns its static pods, but is no workload.
  if (!owner || isTop || (owner.kind === "Node" && owner.group === "")) return refOf(record);
  const suffix = `-${record.labels["pod-template-hash"] ?? ""}`;
  if (owner.kind === "ReplicaSet" && owner.name.endsWith(suffix)) {
    return { group: "apps", kind: "Deployment", name: owner.name.slice(0, -suffix.length) };
  }
  return { group: owner.group, kind: owner.kind, name: owner.name };
}

export function roleOf(member: Marked, table: readonly Grouping[]): string | undefined {
  const row = table.find((each) => firstValue([member], each.roleFrom) !== undefined && applies(each, [member]));
  const role = firstName([member], row?.roleFrom);
  return role && (own(row?.roles, role) ?? own(row?.roles, "*") ?? role);
}

/** Anyone who can create a pod can write its annotations, so only a plain web address is a link. */
export function linkOf(member: Marked, table: readonly Grouping[]): string | undefined {
  const link = firstValue([member], table.find((row) => row.linkFrom && applies(row, [member]))?.linkFrom);
  const url = link !== undefined && URL.canParse(link) ? new URL(link) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname + url.hash : undefined;
}

/** The keys that sources must keep when they are annotations. */
export function keysOf(row: Grouping): readonly string[] {
  const matched = row.match?.map((term) => term.split("=")[0] ?? "");
  return [matched, row.kindFrom, row.nameFrom, row.roleFrom, row.linkFrom].flatMap((keys) => keys ?? []);
}
