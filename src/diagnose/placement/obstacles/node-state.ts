/** Nodes that are cordoned, or down. */
import { describeNode, kubectl } from "../../support/commands.js";
import { aside } from "../../support/prose.js";
import { meansDown, writeTaint } from "../taints.js";
import { butFor, nodeRef, nodeRefs, type Obstruction, type Standoff } from "./obstruction.js";

function common({ nodes }: Standoff): Pick<Obstruction, "nearest" | "object" | "blockedBy" | "culprits" | "command"> {
  const [nearest] = nodes;
  const blockedBy = nodeRefs(nodes);
  return {
    nearest,
    object: nodeRef(nearest),
    blockedBy,
    culprits: blockedBy.map(({ name }) => ({ kind: "node", name })),
    command: nodes.length === 1 ? describeNode(nearest.node.name) : kubectl("get", "nodes"),
  };
}

export function cordoned(standoff: Standoff): Obstruction {
  const { name } = standoff.nodes[0].node;
  return {
    ...common(standoff),
    reason: "NodeCordoned",
    cause: "NodeCordoned",
    says: butFor(standoff, standoff.nodes, ["is cordoned", "are cordoned"]),
    clause: "is cordoned",
    remedy: `uncordon node ${name}`,
    hint: `Uncordon ${name} once its maintenance is over, or add a node like it.`,
    evidence: [`Node ${name} is cordoned.`],
    edit: { uncordon: name },
  };
}

export function down(standoff: Standoff): Obstruction {
  const { node } = standoff.nodes[0];
  const taints = standoff.filters.untolerated(node).filter(meansDown).map(writeTaint);
  const why = node.ready?.status === "True" ? undefined : (node.ready?.message ?? node.ready?.reason);
  return {
    ...common(standoff),
    reason: "NodeDown",
    cause: "NodeNotReady",
    says: butFor(standoff, standoff.nodes, ["is not ready", "are not ready"]),
    clause: "is not ready",
    remedy: `bring node ${node.name} back`,
    hint: `Bring ${node.name} back (check the machine and its kubelet), or add a node like it.`,
    evidence: [`Node ${node.name} is not ready${aside(why)}, and so has the taint ${taints[0] ?? ""}.`],
  };
}
