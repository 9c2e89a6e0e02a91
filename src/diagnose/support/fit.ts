/** How a pod's spec compares with the cluster's nodes. */
import { own } from "../../model/objects.js";
import type { NodeRecord, PodSpec, Toleration } from "../../resources/records.js";
import { approximateValue } from "../../text/quantity.js";
import { selects, writeTerms } from "./selectors.js";

type Taint = NodeRecord["taints"][number];

export interface Fit {
  /** The nodes that the pod's selector and affinity allow. */
  readonly matching: readonly NodeRecord[];
  /** What keeps the pod off them, if every one is dead, cordoned or tainted. */
  readonly barred?: Bar;
  /** The most of a resource that any matching node has, used or not. */
  mostOf(resource: string): number;
}

export interface Bar {
  readonly cause: "NodeNotReady" | "NodeCordoned" | "Taint";
  readonly nodes: readonly string[];
  readonly taints: readonly string[];
}

/** Keyed by identity: pods of one template share a spec object, and the node array is replaced when a node changes. */
const cache = new WeakMap<readonly NodeRecord[], WeakMap<PodSpec, Fit>>();

export function fitOf(spec: PodSpec, nodes: readonly NodeRecord[]): Fit {
  const bySpec = cache.get(nodes) ?? new WeakMap<PodSpec, Fit>();
  const fit = bySpec.get(spec) ?? computeFit(spec, nodes);
  cache.set(nodes, bySpec.set(spec, fit));
  return fit;
}

function computeFit(spec: PodSpec, nodes: readonly NodeRecord[]): Fit {
  const matching = nodes.filter((node) => selects(spec, node));
  const largest = new Map<string, number>();
  return {
    matching,
    barred: barOf(spec, matching),
    mostOf(resource) {
      const most =
        largest.get(resource) ?? matching.reduce((top, node) => Math.max(top, amountOf(node.allocatable, resource)), 0);
      largest.set(resource, most);
      return most;
    },
  };
}

function amountOf(amounts: NodeRecord["allocatable"], resource: string): number {
  return toMillis(approximateValue(own(amounts, resource) ?? "0") ?? 0);
}

/** Kubernetes counts in thousandths. As bare floats, 100m and 200m would not fit in 300m. */
function toMillis(amount: number): number {
  return Math.round(amount * 1000) / 1000;
}

/** As the scheduler counts: sidecars run beside everything after them, and init containers one at a time. */
export function requestOf({ containers }: PodSpec, resource: string): number {
  let running = 0;
  let peak = 0;
  for (const { role, requests } of containers) {
    const total = toMillis(running + amountOf(requests, resource));
    peak = Math.max(peak, total);
    if (role !== "init") running = total;
  }
  return peak;
}

function tolerates({ key, operator, value = "", effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === "Exists" || value === (taint.value ?? "");
}

const NOT_READY = { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" };
const CORDON = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };

function barOf({ tolerations }: PodSpec, nodes: readonly NodeRecord[]): Bar | undefined {
  const blocksPod = (taint: Taint): boolean =>
    taint.effect !== "PreferNoSchedule" && !tolerations.some((each) => tolerates(each, taint));
  const groups = { NodeNotReady: [] as string[], NodeCordoned: [] as string[], Taint: [] as string[] };
  const taints = new Set<string>();
  for (const node of nodes) {
    const own = node.taints.filter(blocksPod);
    const dead = own.some(({ key }) => /^node\.kubernetes\.io\/(?:not-ready|unreachable)$/.test(key));
    if (dead || (node.ready && node.ready.status !== "True" && blocksPod(NOT_READY)))
      groups.NodeNotReady.push(node.name);
    else if (node.cordoned && blocksPod(CORDON)) groups.NodeCordoned.push(node.name);
    else if (own.length === 0) return undefined;
    else {
      groups.Taint.push(node.name);
      for (const { key, value } of own) taints.add(value ? `${key}=${value}` : key);
    }
  }
  // Dead and cordoned nodes come first: a taint is usually deliberate, so those are the nodes that the pod waits for.
  const cause = (["NodeNotReady", "NodeCordoned", "Taint"] as const).find((each) => groups[each].length > 0);
  return cause && { cause, nodes: groups[cause].sort(), taints: [...taints].sort() };
}

/** The selector and required affinity in kubectl's notation, or an empty string where there are none. */
export function selectorOf({ nodeSelector, nodeAffinity }: PodSpec): string {
  const labels = Object.entries(nodeSelector).map(([key, value]) => `${key}=${value}`);
  return [...labels, writeTerms(nodeAffinity)].filter(Boolean).join(",");
}
