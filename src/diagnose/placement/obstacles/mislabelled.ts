/** Nodes that the pod's selector or node affinity rules out. */
import { own } from "../../../model/objects.js";
import type { NodeRecord, PodSpec, Requirement } from "../../../resources/records.js";
import { kubectl } from "../../support/commands.js";
import { count, list, sentence } from "../../support/prose.js";
import { meets, selectorOf, selectorRequirements, valueOn, writeRequirement } from "../../support/selectors.js";
import { Obstacle } from "../verdicts.js";
import { best, type Obstruction, type Standoff } from "./obstruction.js";

/** What the node fails of the selector, and of the term of the affinity that it comes nearest to. */
export function unmetOn(node: NodeRecord, spec: PodSpec, selector = selectorRequirements(spec)): Requirement[] {
  const unmet = (term: readonly Requirement[]): Requirement[] => term.filter((each) => !meets(node, each));
  const [first = [], ...rest] = spec.nodeAffinity.filter((term) => term.length > 0).map(unmet);
  return [...unmet(selector), ...best([first, ...rest], ({ length }) => -length)];
}

/**
 * A slip of the hand: the wrong case, two letters swapped, or one left out or added. One letter in place of another is
 * not, nor is any such change beside a digit: `arm64`, `us-east-1b` and `m5.xlarge` are each a real neighbour's name.
 */
export function isSlip(typed: string, meant: string): boolean {
  if (typed.toLowerCase() === meant.toLowerCase()) return typed !== meant;
  if (Math.max(typed.length, meant.length) < 4 || /\d/.test(typed + meant)) return false;
  let at = 0;
  while (typed[at] === meant[at]) at++;
  const [a, b] = [typed.slice(at), meant.slice(at)];
  return a.slice(1) === b || b.slice(1) === a || a === b.charAt(1) + b.charAt(0) + b.slice(2);
}

/** The label of this node that a requirement was meant to be. */
function meantOn(node: NodeRecord, { key, operator, values }: Requirement): readonly [string, string] | undefined {
  if (operator !== "In") return undefined;
  const value = own(node.labels, key);
  if (value !== undefined) return values.some((each) => isSlip(each, value)) ? [key, value] : undefined;
  for (const other in node.labels) {
    const found = node.labels[other] ?? "";
    if (values.includes(found) && isSlip(key, other)) return [other, found];
  }
  return undefined;
}

export function mislabelled(standoff: Standoff): Obstruction | undefined {
  const { filters, verdicts, nodes } = standoff;
  const { spec } = filters.candidate;
  const selector = selectorRequirements(spec);
  filters.snapshot.source.charge(4 * nodes.length);
  const nearest = best(nodes, ({ node }) =>
    unmetOn(node, spec, selector).reduce((score, each) => score - (meantOn(node, each) ? 1 : 2), 0),
  );
  const { node } = nearest;
  const unmet = unmetOn(node, spec, selector);
  const [first] = unmet;
  // An affinity whose terms are all empty matches nothing, and names no label.
  if (!first) return undefined;
  const all = verdicts.map(({ info }) => info.node);
  const unmetByAll = unmet.find((each) => !all.some((other) => meets(other, each)));
  const meant = unmet.length === 1 && unmetByAll ? soleMeaning(all, unmetByAll, meantOn(node, unmetByAll)) : undefined;
  const wanted = list(unmet.map(writeRequirement));
  const matching = verdicts.filter(({ obstacles }) => !(obstacles & Obstacle.Label)).length;
  const noun = filters.snapshot.nodes.length > all.length ? "worker node" : "node";
  const has = ({ key }: Requirement): string => {
    const value = valueOn(node, key);
    return value === undefined ? `no label ${key}` : `${key}=${value}`;
  };
  return {
    reason: "LabelMismatch",
    cause: "NodeAffinity",
    nearest,
    says: unmetByAll
      ? nowhere(unmetByAll, all, noun)
      : matching > 0
        ? `The nodes that the pod's selector allows cannot take it, and node ${node.name}, which could, does not match ${wanted}`
        : `No ${noun} matches all of the pod's selector at once; node ${node.name} fails only ${wanted}`,
    clause: `does not match ${wanted}`,
    remedy: meant
      ? `change ${wanted} to ${meant.join("=")}`
      : `relabel node ${node.name}, or drop ${wanted} from the pod's selector or affinity`,
    hint: meant
      ? `Correct the selector: ${wanted} looks like a slip for ${meant.join("=")}.`
      : `Correct the selector if ${wanted} is a mistake. If it is right, relabel a node or add one that matches.`,
    evidence: [
      sentence(`node ${node.name} has ${list([...new Set(unmet.map(has))])}`),
      { source: "spec", text: `The pod asks for ${selectorOf(spec)}.` },
      matching > 0 ? `It allows ${count(matching, "node")}.` : undefined,
    ],
    facts: { labelKeys: [...new Set(unmet.map(({ key }) => key))].join(",") },
    command: kubectl("get", "nodes", "--show-labels"),
    edit: meant && selector.includes(first) ? { nodeSelector: { [first.key]: null, [meant[0]]: meant[1] } } : undefined,
  };
}

/** No guess is made between two labels that are as near. */
function soleMeaning(
  nodes: readonly NodeRecord[],
  requirement: Requirement,
  meant: readonly [string, string] | undefined,
): readonly [string, string] | undefined {
  const hasRival = (node: NodeRecord): boolean => (meantOn(node, requirement) ?? meant)?.join() !== meant?.join();
  return meant && !nodes.some(hasRival) ? meant : undefined;
}

function nowhere(requirement: Requirement, nodes: readonly NodeRecord[], noun: string): string {
  const { key, operator } = requirement;
  const values = [...new Set(nodes.flatMap((node) => valueOn(node, key) ?? []))].sort().map((each) => each || '""');
  const written = writeRequirement(requirement);
  if (values.length === 0) return `The pod asks for ${written}, and no ${noun} has a label ${key}`;
  if (operator === "NotIn" || operator === "DoesNotExist") {
    return `The pod's affinity (${written}) rules out every ${noun}: their ${key} is ${list(values)}`;
  }
  return `No ${noun} has ${written}; ${values.length === 1 ? "the only value there is" : "the values there are"} ${list(values)}`;
}
