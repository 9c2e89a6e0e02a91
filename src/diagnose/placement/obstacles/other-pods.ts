/** Nodes that other pods rule out: by holding a host port, by being there, or by not being there. */
import type { AffinityTerm, HostPort } from "../../../resources/records.js";
import { mention } from "../../../text/mentions.js";
import { kubectl } from "../../support/commands.js";
import { list, sentence } from "../../support/prose.js";
import { writeRequirement } from "../../support/selectors.js";
import { best, nodeList, type Obstruction, podList, type Standoff } from "./obstruction.js";

/** Looking further for the node with the fewest pods in the way is not worth its time. */
const MOST_NODES_COMPARED = 50;

function firstFew([first, ...rest]: Standoff["nodes"]): Standoff["nodes"] {
  return [first, ...rest.slice(0, MOST_NODES_COMPARED)];
}

/** What a topology key's domains are called. */
export function domainNoun(topologyKey: string): string {
  return topologyKey === "kubernetes.io/hostname" ? "node" : (/[^/]*$/.exec(topologyKey)?.[0] ?? topologyKey);
}

const writePort = ({ port, protocol }: HostPort): string => (protocol === "TCP" ? `${port}` : `${port}/${protocol}`);

export function portHeld({ filters, nodes }: Standoff): Obstruction {
  const nearest = best(firstFew(nodes), (info) => -filters.portHolders(info).length);
  const { name } = nearest.node;
  const held = filters.portHolders(nearest);
  const ports = list([...new Set(held.map(({ port }) => writePort(port)))]);
  const { refs, words } = podList(held.map(({ pod }) => pod));
  const workload = held[0] && filters.snapshot.source.workloadOf(held[0].pod);
  const owners = workload && workload.kind !== "Pod" && refs.length === 1 ? [workload] : [];
  const holders = [words, ...owners.map(mention)].join(" of ");
  return {
    reason: "HostPortHeld",
    cause: "HostPort",
    nearest,
    says:
      nodes.length === 1
        ? `The pod's host port ${ports} is held on node ${name} by ${holders}`
        : `Every suitable node has a host port of the pod's taken; on node ${name}, port ${ports} is held by ${holders}`,
    clause: `has host port ${ports} taken`,
    remedy: `free host port ${ports} on node ${name}, or let the pod use another`,
    hint: `Choose another port, drop hostPort or hostNetwork, add a node, or stop ${words}.`,
    evidence: [sentence(`host port ${ports} on node ${name} is held by ${words}`)],
    object: owners[0] ?? refs[0],
    facts: { hostPort: ports },
    blockedBy: [...refs, ...owners],
    command: kubectl("get", "pods", "-A", "-o", "wide", "--field-selector", `spec.nodeName=${name}`),
  };
}

export function repelled({ filters, nodes }: Standoff): Obstruction {
  const { shunned, repelling } = filters.neighbours;
  const nearest = best(firstFew(nodes), ({ node }) => -shunned.near(node).length - repelling.near(node).length);
  const { node } = nearest;
  const [mine, theirs] = [shunned.near(node), repelling.near(node)];
  const both = [...mine, ...theirs];
  const noun = domainNoun(both[0]?.key ?? "");
  const place = noun === "node" ? `on node ${node.name}` : `in the ${noun} of node ${node.name}`;
  const { refs } = podList(both.map(({ pod }) => pod));
  const [own, foreign] = [podList(mine.map(({ pod }) => pod)), podList(theirs.map(({ pod }) => pod))];
  // Replicas shun each other, so one rule is then behind both directions.
  const isMutual = theirs.every(({ pod }) => mine.some((each) => each.pod === pod));
  const everywhere = nodes.length > 1 ? ", and every other suitable node has such a neighbour" : "";
  return {
    reason: "AntiAffinity",
    cause: "PodAffinity",
    nearest,
    says:
      mine.length > 0
        ? `The pod's anti-affinity keeps it away from ${own.words} ${place}${everywhere}`
        : `The anti-affinity of ${foreign.words} ${place} keeps the pod away${everywhere}`,
    clause: `is ${noun === "node" ? "running" : `in a ${noun} with`} a pod that anti-affinity keeps this one from`,
    remedy: `add a ${noun}, or move the ${refs.length === 1 ? "pod" : "pods"} that it must keep apart from`,
    hint: isMutual
      ? `Add a ${noun}, run fewer replicas, or make the anti-affinity preferred instead of required.`
      : `Add a ${noun}, or move ${foreign.words} or change its rule: changing only this pod cannot help.`,
    evidence: [
      mine.length > 0 ? sentence(`its own rule shuns ${own.words} ${place}`) : undefined,
      theirs.length > 0 ? sentence(`the rule of ${foreign.words} ${place} shuns it`) : undefined,
    ],
    object: refs[0],
    facts: { topologyKey: both[0]?.key },
    blockedBy: [...new Map([...own.refs, ...foreign.refs].map((ref) => [mention(ref), ref])).values()],
  };
}

function writeSelector({ selector = [] }: AffinityTerm): string {
  return selector.length > 0 ? `a pod with ${selector.map(writeRequirement).join(",")}` : "another pod";
}

export function affinityUnmet({ filters, nodes, isSure }: Standoff): Obstruction | undefined {
  const [nearest] = nodes;
  const term = filters.neighbours.unmetOn(nearest.node);
  if (!term) return undefined;
  const { topologyKey } = term;
  const wanted = `share a ${domainNoun(topologyKey)} with ${writeSelector(term)}`;
  const isLabelled = filters.snapshot.nodes.some(({ labels }) => Object.hasOwn(labels, topologyKey));
  const hasNone = filters.neighbours.wanted.isEmpty && isSure;
  const why = !isLabelled
    ? `no node has the label ${topologyKey}`
    : hasNone
      ? "none that its rules accept is on any node"
      : "no node that could take it does";
  return {
    reason: "AffinityUnmet",
    cause: "PodAffinity",
    nearest,
    says: `The pod must ${wanted}, and ${why}`,
    clause: `does not ${wanted}`,
    remedy: "drop the pod's podAffinity, or make it preferred",
    hint: !isLabelled
      ? "Label the nodes, or correct topologyKey in the pod's podAffinity."
      : hasNone
        ? "Start the pods that its podAffinity selects, correct that selector or its namespaces, or make the rule preferred."
        : "Make room beside the pods that its podAffinity selects, or make the rule preferred.",
    evidence: [
      { source: "spec", text: `Its podAffinity asks it to ${wanted}.` },
      sentence(`${nodeList(nodes)} ${nodes.length === 1 ? "does" : "do"} not`),
    ],
    facts: { topologyKey },
  };
}
