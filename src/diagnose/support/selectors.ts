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

/** In kubectl's notation. */
export function writeTerms(terms: NodeTerms): string {
  const write = ({ key, operator, values }: Requirement): string =>
    `${key} ${operator.toLowerCase()}${values.length > 0 ? ` (${values.join(",")})` : ""}`;
  return terms.map((term) => term.map(write).join(",")).join(" or ");
}
