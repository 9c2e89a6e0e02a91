/** How a pod's spec compares with the cluster's nodes. */
import { own } from "../../model/objects.js";
import type { NodeRecord, PodSpec } from "../../resources/records.js";
import { requestsOf, unitsOf } from "../placement/requests.js";
import { CORDON, nameOf, NOT_READY, repels, type Taint } from "../placement/taints.js";
import { selects } from "./selectors.js";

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
      const most = largest.get(resource) ?? matching.reduce((top, node) => Math.max(top, amountOf(node, resource)), 0);
      largest.set(resource, most);
      return most;
    },
  };
}

function amountOf({ allocatable }: NodeRecord, resource: string): number {
  return unitsOf(resource, own(allocatable, resource));
}

export function requestOf(spec: PodSpec, resource: string): number {
  return requestsOf(spec).get(resource) ?? 0;
}

function barOf({ tolerations }: PodSpec, nodes: readonly NodeRecord[]): Bar | undefined {
  const blocksPod = (taint: Taint): boolean => repels(taint, tolerations);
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
      for (const taint of own) taints.add(nameOf(taint));
    }
  }
  // Dead and cordoned nodes come first: a taint is usually deliberate, so those are the nodes that the pod waits for.
  const cause = (["NodeNotReady", "NodeCordoned", "Taint"] as const).find((each) => groups[each].length > 0);
  return cause && { cause, nodes: groups[cause].sort(), taints: [...taints].sort() };
}
