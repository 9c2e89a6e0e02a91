/** Holds selectors against labels and nodes, as the scheduler and the volume controller do. */
import { own } from "../../model/objects.js";
import type { Labels } from "../../model/values.js";
import type { NodeRecord, NodeTerms, PodSpec, Requirement } from "../../resources/records.js";

const INTEGER = /^[+-]?\d+$/;

function allows({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default:
      return INTEGER.test(value ?? "") && Math.sign(Number(value) - Number(values[0])) === (operator === "Gt" ? 1 : -1);
  }
}

export function matches(selector: readonly Requirement[], labels: Labels): boolean {
  return selector.every((each) => allows(each, own(labels, each.key)));
}

export function valueOn(node: NodeRecord, key: string): string | undefined {
  return key === "metadata.name" ? node.name : own(node.labels, key);
}

export function meets(node: NodeRecord, requirement: Requirement): boolean {
  return allows(requirement, valueOn(node, requirement.key));
}

/** An empty term matches no node. */
export function meetsTerms(node: NodeRecord, terms: NodeTerms): boolean {
  return terms.length === 0 || terms.some((term) => term.length > 0 && term.every((each) => meets(node, each)));
}

export function selects({ nodeSelector, nodeAffinity }: PodSpec, node: NodeRecord): boolean {
  for (const key in nodeSelector) if (node.labels[key] !== nodeSelector[key]) return false;
  return meetsTerms(node, nodeAffinity);
}

export function selectorRequirements({ nodeSelector }: PodSpec): Requirement[] {
  return Object.entries(nodeSelector).map(([key, value]) => ({ key, operator: "In", values: [value] }));
}

/** Those of the node selector, and of every term of the node affinity. */
export function requirementsOf(spec: PodSpec): Requirement[] {
  return [...selectorRequirements(spec), ...spec.nodeAffinity.flat()];
}

/** `pool=gpu`, `zone in (a,b)`. */
export function writeRequirement(requirement: Requirement): string {
  const { key, operator, values } = requirement;
  return operator === "In" && values.length === 1 ? `${key}=${values.join()}` : writeTerms([[requirement]]);
}

/** In kubectl's notation. */
export function writeTerms(terms: NodeTerms): string {
  const write = ({ key, operator, values }: Requirement): string =>
    `${key} ${operator.toLowerCase()}${values.length > 0 ? ` (${values.join(",")})` : ""}`;
  return terms.map((term) => term.map(write).join(",")).join(" or ");
}

/** The selector and required affinity in kubectl's notation, or an empty string where there are none. */
export function selectorOf({ nodeSelector, nodeAffinity }: PodSpec): string {
  const labels = Object.entries(nodeSelector).map(([key, value]) => `${key}=${value}`);
  return [...labels, writeTerms(nodeAffinity)].filter(Boolean).join(",");
}
