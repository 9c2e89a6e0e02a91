/** Explains a refusal by the nearest nodes, once the verdicts have been shown to agree with the scheduler. */
import type { Facts, RootCause } from "../../model/blocker.js";
import type { Candidate } from "./candidate.js";
import { count, list, sentence } from "../support/prose.js";
import { rootCause } from "../support/root-cause.js";
import { selectorOf } from "../support/selectors.js";
import { eligible, type Group, groupByNearness, LASTING, obstaclesIn } from "./nearest.js";
import { mislabelled, unmetOn } from "./obstacles/mislabelled.js";
import { cordoned, down } from "./obstacles/node-state.js";
import { nodeRef, type Obstruction, type Standoff } from "./obstacles/obstruction.js";
import { affinityUnmet, portHeld, repelled } from "./obstacles/other-pods.js";
import { outOfReach, writeReach } from "./obstacles/out-of-reach.js";
import { full, tooLarge } from "./obstacles/room.js";
import { skewed } from "./obstacles/skewed.js";
import { tainted } from "./obstacles/tainted.js";
import type { NodeInfo } from "./snapshot.js";
import { CORDON, tolerationFor } from "./taints.js";
import { dependsOnOthers, Filters, Obstacle, type ObstacleName, type Verdict } from "./verdicts.js";

const EXPLAINERS: Readonly<Record<ObstacleName, (standoff: Standoff) => Obstruction | undefined>> = {
  Cordon: cordoned,
  Down: down,
  Taint: tainted,
  Label: mislabelled,
  Port: portHeld,
  TooLarge: tooLarge,
  Full: full,
  Volume: outOfReach,
  Spread: skewed,
  Affinity: affinityUnmet,
  AntiAffinity: repelled,
};

/** It holds on to no verdict and no snapshot's node, since one is kept for each template that waits. */
export interface Explanation extends Omit<Obstruction, "nearest" | "clause" | "evidence" | "object"> {
  readonly rootCause: RootCause;
  readonly facts: Facts;
}

export function explain(all: readonly Verdict[], filters: Filters): Explanation | undefined {
  const verdicts = eligible(all, filters);
  const [nearest, next] = groupByNearness(verdicts, filters);
  if (!nearest) return undefined;
  const doubt = doubtOf(filters);
  // With something out of view, only what stands between the pod and every node that suits it is certain to matter.
  if (doubt && !verdicts.every(({ obstacles }) => obstacles & (nearest.obstacles | LASTING))) return undefined;
  const parts = partsOf(nearest, { filters, verdicts, isSure: !doubt });
  const [first] = parts;
  if (!first || upsetsSpread(first.nearest, nearest.obstacles, filters)) return undefined;

  const { nearest: info, evidence, object, ...found } = parts.length === 1 ? first : several(first, parts);
  const [runnerUp] =
    next && obstaclesIn(next.obstacles).length === 1 ? partsOf(next, { filters, verdicts, isSure: false }) : [];
  const { spec, volumes } = filters.candidate;
  const tie =
    nearest.obstacles & Obstacle.Volume || !verdicts.some(({ obstacles }) => obstacles & Obstacle.Volume)
      ? undefined
      : volumes[0];
  return {
    ...found,
    says: tie ? `${found.says}; ${writeReach(tie)}, so the pod must run there` : found.says,
    hint: doubt ? `${found.hint} More may be in the way: holdup cannot see ${doubt}.` : found.hint,
    edit: doubt ? undefined : found.edit,
    rootCause: rootCause(
      found.reason,
      object,
      ...evidence,
      runnerUp && `The next nearest, node ${runnerUp.nearest.node.name}, ${runnerUp.clause}.`,
      caveatOf(filters),
    ),
    facts: {
      selector: selectorOf(spec) || undefined,
      matchingNodes: all.filter(({ obstacles }) => !(obstacles & Obstacle.Label)).length,
      ...found.facts,
      nearestNode: info.node.name,
      obstacles: parts.map(({ reason }) => reason).join(","),
    },
  };
}

/** One obstruction for each obstacle of the group, all about one node. None if any of them cannot be told. */
function partsOf({ obstacles, verdicts }: Group, common: Omit<Standoff, "nodes">): Obstruction[] {
  const [one, ...others] = verdicts.map(({ info }) => info);
  const names = obstaclesIn(obstacles);
  if (!one) return [];
  // The obstacle that differs most from node to node picks the node.
  const picker =
    names.find((name) => Obstacle[name] & (Obstacle.Label | Obstacle.TooLarge | Obstacle.Full)) ?? names[0];
  const picked = picker && EXPLAINERS[picker]({ ...common, nodes: [one, ...others] });
  if (!picked) return [];
  if (names.length === 1) return [picked];
  const parts = names.flatMap((name) => EXPLAINERS[name]({ ...common, isSure: false, nodes: [picked.nearest] }) ?? []);
  return parts.length === names.length ? parts : [];
}

function several(first: Obstruction, parts: readonly Obstruction[]): Obstruction {
  const { nearest, cause, command } = first;
  const remedy = parts.map((part) => part.remedy).join("; and ");
  return {
    reason: "SeveralObstacles",
    cause,
    nearest,
    says: `The node that comes nearest, ${nearest.node.name}, ${list(
      parts.map(({ clause }) => clause),
      "and",
      Infinity,
    )}`,
    clause: first.clause,
    remedy,
    hint: `It takes ${count(parts.length, "change")} to use that node. ${sentence(remedy)} Or add a node that fits.`,
    evidence: parts.map(({ evidence }) => evidence.find(Boolean)),
    object: nodeRef(nearest),
    facts: parts.reduce<Facts>((all, { facts }) => ({ ...all, ...facts }), {}),
    blockedBy: [
      ...new Map(parts.flatMap(({ blockedBy = [] }) => blockedBy).map((ref) => [JSON.stringify(ref), ref])).values(),
    ],
    culprits: parts.flatMap(({ culprits = [] }) => culprits),
    command,
  };
}

/** What could keep the pod off a node without holdup's knowing. */
function doubtOf({ candidate, snapshot }: Filters): string | undefined {
  const { unseen, spec } = candidate;
  const isPartial = snapshot.source.coverage === "namespaces" && dependsOnOthers(spec);
  return unseen ?? (isPartial ? "the pods of namespaces that it does not watch" : undefined);
}

function caveatOf({ snapshot }: Filters): string | undefined {
  const isNarrow = snapshot.source.coverage === "file" && snapshot.namespaces().size < 2;
  return isNarrow ? "Pods that are not in the file were not counted." : undefined;
}

/** Spread is counted over the nodes that the pod may use, so opening one to it can break a constraint that now holds. */
function upsetsSpread(info: NodeInfo, obstacles: number, { candidate, snapshot }: Filters): boolean {
  const { spec } = candidate;
  const opens = Obstacle.Cordon | Obstacle.Down | Obstacle.Taint | Obstacle.Label;
  if (!spec.spread || obstacles & Obstacle.Spread || !(obstacles & opens)) return false;
  const dropped = new Set(unmetOn(info.node, spec).map(({ key }) => key));
  const terms = spec.nodeAffinity.map((term) => term.filter(({ key }) => !dropped.has(key)));
  const opened: Candidate["spec"] = {
    ...spec,
    tolerations: [...spec.tolerations, ...[CORDON, ...info.node.taints].map(tolerationFor)],
    nodeSelector: Object.fromEntries(Object.entries(spec.nodeSelector).filter(([key]) => !dropped.has(key))),
    nodeAffinity: terms.some(({ length }) => length === 0) ? [] : terms,
  };
  return (new Filters({ ...candidate, spec: opened }, snapshot).obstaclesOn(info) & Obstacle.Spread) !== 0;
}
