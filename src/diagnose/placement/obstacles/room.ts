/** Nodes without room for what the pod requests: too small for it, full, or with the room in pieces. */
import type { Facts, ObjectRef } from "../../../model/blocker.js";
import type { Cause } from "../../../model/vocabulary.js";
import { mention } from "../../../text/mentions.js";
import { describeNode } from "../../support/commands.js";
import { count, list, sentence } from "../../support/prose.js";
import { reasonsIn } from "../../support/reasons.js";
import { amountOf, nounOf, quantityOf, requestsOf } from "../requests.js";
import type { NodeInfo } from "../snapshot.js";
import { type Filters, Obstacle } from "../verdicts.js";
import { best, nodeList, nodeRef, type Obstruction, type Standoff } from "./obstruction.js";

/** Holders are added up over at most this many nodes. With more, only the nearest node's are named. */
const MOST_NODES_SUMMED = 50;
const MOST_HOLDERS = 3;
/** Every full cluster has crumbs left over. They are room in pieces if this few add up to the request... */
const FEW_PIECES = 3;
/** ...or if they are this share of the nodes. */
const LARGE_SHARE = 0.1;

function causeOf(resource: string): Cause<"Unschedulable"> {
  const [reason] = reasonsIn(`Insufficient ${resource}`);
  return reason?.type === "Unschedulable" ? reason.cause : "InsufficientResource";
}

/** A device comes first, since it is why the pod needs such a node at all. */
function inOrder(resources: readonly string[]): string[] {
  return resources.toSorted((a, b) => Number(b.includes("/")) - Number(a.includes("/")) || (a < b ? -1 : 1));
}

/** The node that lacks the fewest resources, and then the least of them. */
function nearestBy({ nodes, filters }: Standoff, has: (info: NodeInfo, resource: string) => number): NodeInfo {
  filters.snapshot.source.charge(nodes.length);
  return best(nodes, (info) => {
    let score = 0;
    for (const [resource, request] of filters.requests) {
      const share = Math.max(0, has(info, resource)) / request;
      if (share < 1) score -= 2 - share;
    }
    return score;
  });
}

function factsOf({ filters, verdicts }: Standoff, resource: string, lacking: readonly string[]): Facts {
  const largest = verdicts.reduce(
    (most, { info, obstacles }) =>
      obstacles & Obstacle.Label ? most : Math.max(most, info.capacity(resource).allocatable),
    0,
  );
  const resources = lacking.join(",");
  if (resource === "pods") return { resources };
  const requested = quantityOf(resource, filters.request(resource));
  return { resource, requested, largestAllocatable: quantityOf(resource, largest), resources };
}

function requested(filters: Filters, resources: readonly string[]): string {
  return list(resources.map((each) => (each === "pods" ? "one pod's place" : amountOf(each, filters.request(each)))));
}

export function tooLarge(standoff: Standoff): Obstruction {
  const { filters, nodes } = standoff;
  const nearest = nearestBy(standoff, (info, resource) => info.capacity(resource).allocatable);
  const lacking = inOrder(filters.lacking(nearest));
  const exceeded = lacking.filter((each) => filters.exceeds(nearest, each));
  // One resource is the whole story only if it is too much for all of them.
  const common = exceeded.find((each) => nodes.every((info) => filters.exceeds(info, each)));
  const resource = common ?? exceeded[0] ?? "";
  const noun = nounOf(resource);
  const largest = nodes.reduce((most, info) => Math.max(most, info.capacity(resource).allocatable), 0);
  const { name } = nearest.node;
  const has = (measure: (each: string) => number, among: readonly string[]): string =>
    list(among.map((each) => amountOf(each, Math.max(0, measure(each)))));
  const size = has((each) => nearest.capacity(each).allocatable, exceeded);
  const asks = `The pod requests ${requested(filters, [resource])}`;
  const mixed = inOrder(
    [...filters.requests.keys()].filter((each) => nodes.some((info) => filters.exceeds(info, each))),
  );
  const isAbsent = common !== undefined && largest === 0;
  return {
    reason: "TooLarge",
    cause: causeOf(resource),
    nearest,
    says: !common
      ? `The pod requests ${requested(filters, mixed)}, and no suitable node has all of that even when empty`
      : isAbsent
        ? `${asks}, which no suitable node offers at all`
        : `${asks}, and the largest suitable node has only ${quantityOf(resource, largest)}`,
    clause: `has ${isAbsent ? `no ${noun}` : `only ${size} in all`}`,
    remedy: isAbsent
      ? `add a node that has ${noun}`
      : `request less ${list(lacking.map(nounOf))}, or add a larger node`,
    hint: isAbsent
      ? `Add a node that has ${noun}. If one should have it, check its device plugin and the resource's spelling.`
      : `Request less ${list(lacking.map(nounOf))} or add a larger node: waiting for other pods to end cannot help.`,
    evidence: [
      `Node ${name}, the nearest in size, has ${size} when empty.`,
      standoff.isSure && !isAbsent
        ? `It has ${has((each) => filters.free(nearest, each), lacking)} free now.`
        : undefined,
      { source: "spec", text: `The pod requests ${requested(filters, lacking)}.` },
    ],
    facts: factsOf(standoff, resource, lacking),
    command: describeNode(name),
  };
}

interface Holder {
  readonly workload: Required<ObjectRef>;
  units: number;
}

/** The workloads that reserve most of a resource on these nodes, the largest first. */
function holdersOf(filters: Filters, nodes: readonly NodeInfo[], resource: string): Holder[] {
  const { source } = filters.snapshot;
  const holders = new Map<string, Holder>();
  for (const pod of nodes.flatMap((info) => [...info.pods, ...filters.rivalsOn(info)])) {
    const units = requestsOf(pod.spec).get(resource);
    if (!units) continue;
    source.charge(3);
    const workload = source.workloadOf(pod);
    const key = `${workload.kind} ${workload.namespace} ${workload.name}`;
    const holder = holders.get(key) ?? { workload, units: 0 };
    holder.units += units;
    holders.set(key, holder);
  }
  const largest = [...holders].sort(([x, a], [y, b]) => b.units - a.units || (x < y ? -1 : 1));
  return largest.slice(0, MOST_HOLDERS).map(([, holder]) => holder);
}

/** How much is free on all of the nodes together, if that would do and is more than crumbs. */
function roomInPieces({ filters, nodes, isSure }: Standoff, resource: string): number | undefined {
  const request = filters.request(resource);
  const pieces = Float64Array.from(nodes, (info) => Math.max(0, filters.free(info, resource))).sort();
  const sum = (amounts: Float64Array): number => amounts.reduce((total, each) => total + each, 0);
  const total = sum(pieces);
  if (!isSure || total < request || (pieces.at(-1) ?? 0) >= request) return undefined;
  const allocatable = nodes.reduce((all, info) => all + info.capacity(resource).allocatable, 0);
  return sum(pieces.slice(-FEW_PIECES)) >= request || total >= LARGE_SHARE * allocatable ? total : undefined;
}

export function full(standoff: Standoff): Obstruction {
  const { filters, nodes } = standoff;
  const nearest = nearestBy(standoff, (info, resource) => filters.free(info, resource));
  const { name } = nearest.node;
  const lacking = inOrder(filters.lacking(nearest));
  const common = lacking.find((each) => nodes.every((info) => filters.free(info, each) < filters.request(each)));
  const resource = common ?? lacking[0] ?? "";
  const nouns = list(lacking.map((each) => (each === "pods" ? "places for pods" : nounOf(each))));
  const summed = nodes.length <= MOST_NODES_SUMMED ? nodes : [nearest];
  const holders = holdersOf(filters, summed, resource);
  const [top] = holders;
  const holds = top ? `${summed === nodes ? "" : `on node ${name}, `}${mention(top.workload)} holds the most` : "";
  const inPieces = lacking.length === 1 ? roomInPieces(standoff, resource) : undefined;
  const asks = `The pod requests ${requested(filters, [resource])}`;
  const shortage = !common
    ? "No suitable node has all that the pod requests free at once"
    : resource === "pods"
      ? "Every suitable node already runs as many pods as it may"
      : `${asks}, and no suitable node has that much free`;
  const free = list(lacking.map((each) => amountOf(each, Math.max(0, filters.free(nearest, each)))));
  const gap = list(lacking.map((each) => amountOf(each, filters.request(each) - filters.free(nearest, each))));
  const shares = holders.map(({ workload, units }) => `${mention(workload)} holds ${quantityOf(resource, units)}`);
  return {
    reason: inPieces ? "Fragmented" : "NodesFull",
    cause: causeOf(resource),
    nearest,
    says: inPieces
      ? `${asks}; the suitable nodes have that much free between them, but no single one has`
      : [shortage, holds].filter(Boolean).join("; "),
    clause: `has too little ${nouns} free`.replace("too little places", "too few places"),
    remedy: `free ${gap} on node ${name}`,
    hint: inPieces
      ? `Move small pods off node ${name} to gather the room there, request less ${nouns}, or add a node.`
      : resource === "pods"
        ? "Run fewer pods there, add a node, or raise the kubelet's maxPods."
        : `${top ? `Scale down or shrink ${mention(top.workload)}` : "Free some"}, request less ${nouns}, or add a node. Requests count, not actual use.`,
    evidence: [
      inPieces ? `${count(nodes.length, "node")} have ${amountOf(resource, inPieces)} free between them.` : undefined,
      `Node ${name} comes nearest, with ${free} free; the pod requests ${requested(filters, lacking)}.`,
      top && sentence(`of the ${nounOf(resource)} on ${nodeList(summed)}, ${list(shares)}`),
    ],
    object: inPieces ? nodeRef(nearest) : top?.workload,
    facts: factsOf(standoff, resource, lacking),
    blockedBy: holders.map(({ workload }) => workload),
    command: describeNode(name),
  };
}
