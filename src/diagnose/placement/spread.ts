/** Topology spread: how a candidate's peers lie over the zones or nodes, and where one more may go. */
import { own } from "../../model/objects.js";
import type { NodeRecord, Requirement, SpreadConstraint } from "../../resources/records.js";
import { matches, selects } from "../support/selectors.js";
import type { Candidate } from "./candidate.js";
import type { Snapshot } from "./snapshot.js";
import { repels } from "./taints.js";

export interface Spread {
  readonly constraint: SpreadConstraint;
  /** The peers in each domain that counts. */
  readonly counts: ReadonlyMap<string, number>;
  /** A domain that has more peers than this cannot take the candidate. */
  readonly most: number;
}

export function spreadsOf(candidate: Candidate, snapshot: Snapshot): Spread[] {
  const { spec, labels, namespace } = candidate;
  const { spread: constraints = [] } = spec;
  return constraints.map((constraint) => {
    const { topologyKey, honorsAffinity, honorsTaints, minDomains, maxSkew } = constraint;
    const isCounted = (node: NodeRecord): boolean =>
      constraints.every((each) => own(node.labels, each.topologyKey) !== undefined) &&
      (!honorsAffinity || selects(spec, node)) &&
      (!honorsTaints || !node.taints.some((taint) => repels(taint, spec.tolerations)));
    const counts = new Map<string, number>();
    for (const node of snapshot.nodes) if (isCounted(node)) counts.set(node.labels[topologyKey] ?? "", 0);

    const selector = selectorOf(constraint, candidate);
    // Here an empty selector counts no pod.
    const pods = selector?.length ? (snapshot.namespaces().get(namespace) ?? []) : [];
    snapshot.source.charge(2 * snapshot.nodes.length + pods.length);
    for (const pod of pods) {
      const node = pod.deletedAt === undefined && matches(selector ?? [], pod.labels) && snapshot.info(pod.node)?.node;
      if (!node || !isCounted(node)) continue;
      const domain = node.labels[topologyKey] ?? "";
      counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }

    let fewest = counts.size < minDomains ? 0 : Infinity;
    for (const count of counts.values()) fewest = Math.min(fewest, count);
    const itself = selector && matches(selector, labels) ? 1 : 0;
    return { constraint, counts, most: fewest + maxSkew - itself };
  });
}

function selectorOf({ selector, matchLabelKeys }: SpreadConstraint, { labels }: Candidate): Requirement[] | undefined {
  const sameAsOwn = matchLabelKeys.flatMap((key) => {
    const value = own(labels, key);
    return value === undefined ? [] : { key, operator: "In", values: [value] };
  });
  return selector && [...selector, ...sameAsOwn];
}

export function isBrokenOn(node: NodeRecord, { constraint, counts, most }: Spread): boolean {
  const domain = own(node.labels, constraint.topologyKey);
  return domain === undefined || (counts.get(domain) ?? 0) > most;
}
