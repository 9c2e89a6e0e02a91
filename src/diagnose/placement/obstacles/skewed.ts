/** Nodes that a topology spread constraint rules out. */
import { own } from "../../../model/objects.js";
import { kubectl } from "../../support/commands.js";
import { count, list } from "../../support/prose.js";
import { isBrokenOn } from "../spread.js";
import { best, type Obstruction, type Standoff } from "./obstruction.js";
import { domainNoun } from "./other-pods.js";

export function skewed({ filters, nodes }: Standoff): Obstruction | undefined {
  const { spreads } = filters;
  const nearest = best(
    nodes,
    ({ node }) => spreads.filter((each) => Object.hasOwn(node.labels, each.constraint.topologyKey)).length,
  );
  const { node } = nearest;
  const spread = spreads.find((each) => isBrokenOn(node, each));
  if (!spread) return undefined;
  const { counts, most, constraint } = spread;
  const { topologyKey, maxSkew, minDomains } = constraint;
  const noun = domainNoun(topologyKey);
  const common = {
    reason: "SpreadConstraint",
    cause: "TopologySpread",
    nearest,
    remedy: "set whenUnsatisfiable: ScheduleAnyway in the pod's topologySpreadConstraints",
    facts: { topologyKey },
    command: kubectl("get", "nodes", "-L", topologyKey),
  } as const;
  const domain = own(node.labels, topologyKey);
  if (domain === undefined) {
    return {
      ...common,
      says: `The pod must be spread by the label ${topologyKey}, which the nodes that could run it do not have`,
      clause: `lacks the label ${topologyKey}, by which the pod must be spread`,
      hint: "Label the nodes, or correct topologyKey in the pod's topologySpreadConstraints.",
      evidence: [`Node ${node.name} has no label ${topologyKey}.`],
    };
  }
  const lagging = [...counts].flatMap(([name, peers]) => (peers <= most ? name : [])).sort();
  const hasTooFew = counts.size < minDomains && lagging.length === 0;
  return {
    ...common,
    says: hasTooFew
      ? `The pod's spread constraint wants at least ${count(minDomains, noun)}, and finds only ${counts.size}`
      : `To keep the pods evenly spread this one must go to ${noun} ${list(lagging, "or")}, where no node can take it`,
    clause: `is ruled out by the pod's spread over ${topologyKey}`,
    hint: hasTooFew
      ? `Add a ${noun}, lower minDomains, or use whenUnsatisfiable: ScheduleAnyway.`
      : `Make room in ${noun} ${list(lagging, "or")}, raise maxSkew, or use whenUnsatisfiable: ScheduleAnyway.`,
    evidence: [
      `There ${counts.get(domain) === 1 ? "is" : "are"} ${count(counts.get(domain) ?? 0, "such pod")} in ${noun} ${domain}, and with maxSkew ${maxSkew} only a ${noun} with at most ${most} may get another.`,
    ],
  };
}
