import { own } from "../../model/objects.js";
import type { Labels } from "../../model/values.js";
import { namespaces } from "../../resources/index.js";
import type { Controller } from "../../workloads/demand.js";
import { marksOf } from "../../workloads/grouping.js";
import { type MemberEntry, NO_LABELS, type WorkloadEntry } from "../entries.js";
import type { Lister } from "../lister.js";

/** The values of `--label`. The controllers' come first, so that an alert's labels do not change as pods come and go. */
export function labelsOf(
  workload: WorkloadEntry,
  members: readonly MemberEntry[],
  keys: readonly string[],
  lister: Lister,
): Labels {
  if (keys.length === 0) return NO_LABELS;
  const controllers = [...workload.controllers.values()];
  if (controllers.length + members.length === 0) return workload.labels;
  const isTop = ({ owner }: Controller): number => Number(!workload.controllers.has(owner?.uid ?? ""));
  const sources = [
    ...controllers.sort((a, b) => isTop(b) - isTop(a) || b.createdAt - a.createdAt).flatMap(marksOf),
    ...members.map(({ subject }) => subject),
    lister.lastKnown(namespaces, "", workload.namespace),
  ];
  const valueOf = (key: string): string | undefined =>
    own(sources.find((source) => own(source?.labels, key))?.labels, key);
  return Object.fromEntries(keys.flatMap((key) => [valueOf(key) ?? []].flat().map((value) => [key, value])));
}

/** Equal labels are nearly always one object, so this need not compare their contents. */
export function commonLabelsOf(members: readonly MemberEntry[]): Labels | undefined {
  const first = members[0]?.subject.labels;
  return members.every(({ subject }) => subject.labels === first) ? first : undefined;
}
