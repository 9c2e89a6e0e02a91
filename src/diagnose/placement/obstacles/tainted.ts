/** Nodes with a taint that the pod does not tolerate. */
import { kubectl } from "../../support/commands.js";
import { list, sentence } from "../../support/prose.js";
import { amountOf } from "../requests.js";
import type { NodeInfo } from "../snapshot.js";
import { CONDITION_TAINT, CONTROL_PLANE_ROLES, CORDON, meansDown, nameOf, type Taint, writeTaint } from "../taints.js";
import { best, butFor, nodeList, nodeRef, nodeRefs, type Obstruction, type Standoff } from "./obstruction.js";

const isDevice = (resource: string): boolean => resource.includes("/");

export function tainted(standoff: Standoff): Obstruction {
  const { filters } = standoff;
  const taintsOn = ({ node }: NodeInfo): Taint[] =>
    filters.untolerated(node).filter((taint) => !meansDown(taint) && !(node.cordoned && taint.key === CORDON.key));
  const nodes = commonestPool(standoff.nodes, taintsOn);
  const [nearest] = nodes;
  const taints = taintsOn(nearest);
  const written = list(taints.map(writeTaint));
  const theTaint = `the ${taints.length === 1 ? "taint" : "taints"} ${written}`;
  const state = `${theTaint}, which the pod does not tolerate`;
  const device = standoff.isSure ? [...filters.requests.keys()].find(isDevice) : undefined;
  const free = (resource: string): number => nodes.reduce((sum, info) => sum + filters.free(info, resource), 0);
  const have = nodes.length === 1 ? "has" : "have";
  return {
    reason: "UntoleratedTaint",
    cause: "Taint",
    nearest,
    says: device
      ? `There is idle ${device} on ${nodeList(nodes)}, behind ${state}`
      : butFor(standoff, nodes, [`has ${state}`, `have ${state}`]),
    clause: `has ${theTaint}`,
    ...adviceFor(standoff, nearest, taints, theTaint),
    evidence: [
      sentence(`${nodeList(nodes)} ${have} ${theTaint}`),
      device && sentence(`${nodeList(nodes)} ${have} ${amountOf(device, free(device))} free`),
    ],
    object: nodeRef(nearest),
    facts: { taints: taints.map(nameOf).sort().join(",") },
    blockedBy: nodeRefs(nodes),
    culprits: taints.map((taint) => ({ kind: "taint", name: writeTaint(taint) })),
    command: kubectl("get", "nodes", "-o", "custom-columns=NAME:.metadata.name,TAINTS:.spec.taints"),
  };
}

/** Of the nodes with the fewest taints, those with the same ones as most. */
function commonestPool(nodes: Standoff["nodes"], taintsOn: (info: NodeInfo) => Taint[]): Standoff["nodes"] {
  const names = new Map<readonly Taint[], string>();
  const pools = new Map<string, [NodeInfo, ...NodeInfo[]]>();
  for (const info of nodes) {
    const name = names.get(info.node.taints) ?? taintsOn(info).map(writeTaint).sort().join();
    names.set(info.node.taints, name);
    if (!pools.get(name)?.push(info)) pools.set(name, [info]);
  }
  const [first = nodes, ...rest] = pools.values();
  return best<Standoff["nodes"]>(
    [first, ...rest],
    (pool) => pool.length / (nodes.length + 1) - taintsOn(pool[0]).length,
  );
}

function adviceFor(
  { filters }: Standoff,
  { node }: NodeInfo,
  taints: readonly Taint[],
  theTaint: string,
): Pick<Obstruction, "remedy" | "hint" | "edit"> {
  const condition = taints.find(({ key }) => CONDITION_TAINT.test(key) || key === CORDON.key);
  if (condition) {
    const remedy = `fix the trouble on node ${node.name} that ${condition.key} reports`;
    const hint = `Do not tolerate ${nameOf(condition)}: it reports trouble on the node, and is lifted when that is fixed.`;
    const others = taints.filter((taint) => taint !== condition).map(writeTaint);
    if (others.length === 0) return { remedy, hint };
    return {
      remedy: `${remedy}, and tolerate ${list(others)}`,
      hint: `${hint} The pod must also get past ${list(others)}.`,
    };
  }
  const remedy = `let the pod tolerate ${theTaint}`;
  if (taints.some(({ key }) => CONTROL_PLANE_ROLES.includes(key))) {
    return {
      remedy,
      hint: "Add a worker node. Add a toleration only if the pod is meant to run on the control plane.",
    };
  }
  // Nodes with accelerators are tainted to keep off just such pods as do not use them.
  const unused = Object.entries(node.allocatable).find(
    ([resource, amount]) =>
      /\/(?:v?gpu|tpu|neuron)/.test(resource) && amount !== "0" && !filters.requests.has(resource),
  );
  if (unused && ![...filters.requests.keys()].some(isDevice)) {
    return {
      remedy,
      hint: `Add a node that fits. Add a toleration only if the pod may take room from pods that need ${unused[0]}.`,
    };
  }
  return {
    remedy,
    hint: `Add a toleration for ${list(taints.map(writeTaint))} if the pod belongs there, or remove the taint if it was left by mistake.`,
    edit: { tolerate: taints },
  };
}
