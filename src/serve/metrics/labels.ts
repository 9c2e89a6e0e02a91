/** Label sets in Prometheus' text format. */
import { kindName } from "../../resources/kind-names.js";
import type { WorkloadName } from "../../model/measures.js";

const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", '"': '\\"', "\n": "\\n" };

/** Without braces. A label with no value is left out, which Prometheus takes for the same. */
export function labelText(labels: Readonly<Record<string, string | undefined>>): string {
  let text = "";
  for (const name in labels) {
    const value = labels[name];
    if (value) text += `${text && ","}${name}="${value.replace(/[\\"\n]/g, (found) => ESCAPES[found] ?? found)}"`;
  }
  return text;
}

export function carriedLabelName(key: string): string {
  return `label_${key.replace(/[^A-Za-z0-9]/g, "_")}`;
}

/** Makes the W labels for one scrape. Two workloads that differ only in their API group must not share a series. */
export function workloadLabeller(): (workload: WorkloadName) => string {
  const groups = new Map<string, string>();
  return ({ namespace, ref, labels }) => {
    const key = `${namespace}/${ref.kind}/${ref.name}`;
    const kind = kindName(ref);
    if (kind === ref.kind && !groups.has(key)) groups.set(key, ref.group);
    const all: Record<string, string> = {
      namespace,
      workload_kind: groups.get(key) === ref.group ? kind : `${ref.kind}.${ref.group}`,
      workload: ref.name,
    };
    for (const [name, value] of Object.entries(labels)) all[carriedLabelName(name)] = value;
    return labelText(all);
  };
}
