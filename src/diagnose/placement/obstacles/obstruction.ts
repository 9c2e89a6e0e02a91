/** What the files in this folder are given, and what each gives back for its own kind of obstacle. */
import type { CulpritRef, Evidence, Facts, ObjectRef } from "../../../model/blocker.js";
import type { Cause, RootCauseReason } from "../../../model/vocabulary.js";
import type { PodRecord } from "../../../resources/records.js";
import { mention } from "../../../text/mentions.js";
import { list } from "../../support/prose.js";
import type { Edit } from "../patches.js";
import type { NodeInfo } from "../snapshot.js";
import { type Filters, Obstacle, type Verdict } from "../verdicts.js";

export interface Standoff {
  readonly filters: Filters;
  /** Of every node that might be expected to run the pod. */
  readonly verdicts: readonly Verdict[];
  /** The nearest nodes. All have the same obstacles. */
  readonly nodes: readonly [NodeInfo, ...NodeInfo[]];
  /** holdup sees all that could keep the pod off them, so it may say that they have room. */
  readonly isSure: boolean;
}

export interface Obstruction {
  readonly reason: RootCauseReason;
  readonly cause: Cause<"Unschedulable">;
  /** The one node that the advice is for. */
  readonly nearest: NodeInfo;
  /** The summary, without its full stop. It holds no figure that changes as other pods come and go. */
  readonly says: string;
  /** What is wrong with the nearest node, to follow its name: `is cordoned`. It mentions no other object. */
  readonly clause: string;
  /** The smallest fix, as an order without a full stop: `uncordon node a`. */
  readonly remedy: string;
  /** The remedy, with when it is right and what else would do. */
  readonly hint: string;
  readonly evidence: readonly (Evidence | string | undefined)[];
  readonly object?: ObjectRef;
  readonly facts?: Facts;
  readonly blockedBy?: readonly ObjectRef[];
  readonly culprits?: readonly CulpritRef[];
  /** A read-only next step. */
  readonly command?: string;
  /** The change that is the whole remedy, where one command can make it. */
  readonly edit?: Edit;
}

const MOST_REFS = 5;

export function namesOf(nodes: readonly NodeInfo[]): string[] {
  return nodes.map(({ node }) => node.name);
}

/** `node a`, `nodes a and b`. */
export function nodeList(nodes: readonly NodeInfo[]): string {
  return `${nodes.length === 1 ? "node" : "nodes"} ${list(namesOf(nodes))}`;
}

export function nodeRef({ node }: NodeInfo): ObjectRef {
  return { kind: "Node", name: node.name };
}

export function nodeRefs(nodes: readonly NodeInfo[]): ObjectRef[] {
  return nodes.slice(0, MOST_REFS).map(nodeRef);
}

/** The first few pods as references, and as the words that name them. */
export function podList(pods: readonly PodRecord[]): { readonly refs: Required<ObjectRef>[]; readonly words: string } {
  const all = [...new Set(pods)].map(({ namespace, name }) => ({ kind: "Pod", namespace, name }));
  all.sort((a, b) => (mention(a) < mention(b) ? -1 : 1));
  return { refs: all.slice(0, MOST_REFS), words: list(all.map(mention)) };
}

/** The item with the highest score. The first wins a tie. */
export function best<Item>(items: readonly [Item, ...Item[]], scoreOf: (item: Item) => number): Item {
  let [found] = items;
  let top = -Infinity;
  for (const item of items) {
    const score = scoreOf(item);
    if (score > top) [found, top] = [item, score];
  }
  return found;
}

/** Whether these are the only nodes without that obstacle, among several. */
export function aloneWithout(obstacle: number, { verdicts }: Standoff, nodes: readonly NodeInfo[]): boolean {
  const spared = verdicts.filter(({ obstacles }) => !(obstacles & obstacle));
  return spared.length < verdicts.length && spared.length === nodes.length && spared[0]?.info === nodes[0];
}

/** A sentence about nodes that would do but for their `state`, which is given in the singular and in the plural. */
export function butFor(standoff: Standoff, nodes: readonly NodeInfo[], state: readonly [string, string]): string {
  const isOne = nodes.length === 1;
  const names = list(namesOf(nodes));
  if (aloneWithout(Obstacle.TooLarge, standoff, nodes)) {
    return `Only ${nodeList(nodes)} ${isOne ? "is" : "are"} large enough for the pod, and ${isOne ? `it ${state[0]}` : `they ${state[1]}`}`;
  }
  return isOne
    ? `The node that could run the pod, ${names}, ${state[0]}`
    : `The nodes that could run the pod (${names}) ${state[1]}`;
}
