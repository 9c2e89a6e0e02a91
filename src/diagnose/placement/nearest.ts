/** Which nodes come nearest to taking the pod: those with the fewest obstacles, and the cheapest to remove. */
import type { NodeRecord } from "../../resources/records.js";
import { meets, requirementsOf } from "../support/selectors.js";
import { CONDITION_TAINT, CONTROL_PLANE_ROLES, meansLeaving } from "./taints.js";
import { type Filters, Obstacle, type ObstacleName, OBSTACLES, type Verdict } from "./verdicts.js";

/**
 * Any two cost more than any one. A node that was meant for the pod and is out of order comes first, then one that is
 * busy. Last come those that someone kept from the pod on purpose, and those that could never serve it as it is.
 */
const COST: Readonly<Record<ObstacleName, number>> = {
  Cordon: 10,
  Down: 12,
  Full: 13,
  Port: 14,
  Spread: 14,
  Affinity: 14,
  AntiAffinity: 14,
  Taint: 15,
  Volume: 16,
  TooLarge: 17,
  Label: 18,
};
/** For a taint that guards a device which the pod requests, or that passes with the node's trouble. */
const LIGHT_TAINT = 11;
/** What no change to a node's state removes. */
export const LASTING = Obstacle.Label | Obstacle.TooLarge | Obstacle.Volume;
/** Added for a lasting obstacle where some node has none: the pod's selector, size and volume are then right. */
const WRONG_KIND_OF_NODE = 20;

/** The nodes that have the same obstacles, at the same cost. */
export interface Group {
  readonly obstacles: number;
  readonly cost: number;
  readonly verdicts: Verdict[];
}

export function obstaclesIn(obstacles: number): ObstacleName[] {
  return OBSTACLES.filter((name) => obstacles & Obstacle[name]);
}

/** The nearest first, and of two that are as near, the larger. */
export function groupByNearness(verdicts: readonly Verdict[], filters: Filters): Group[] {
  const someFit = verdicts.some(({ obstacles }) => !(obstacles & LASTING));
  const groups = new Map<number, Group>();
  for (const verdict of verdicts) {
    const { obstacles } = verdict;
    const isLight = (obstacles & Obstacle.Taint) !== 0 && hasOnlyLightTaints(verdict, filters);
    const key = isLight ? -obstacles : obstacles;
    if (groups.get(key)?.verdicts.push(verdict)) continue;
    const costs = obstaclesIn(obstacles).map((name) => (name === "Taint" && isLight ? LIGHT_TAINT : COST[name]));
    const cost = costs.reduce((sum, each) => sum + each, someFit && obstacles & LASTING ? WRONG_KIND_OF_NODE : 0);
    groups.set(key, { obstacles, cost, verdicts: [verdict] });
  }
  return [...groups.values()].sort(
    (a, b) => a.cost - b.cost || b.verdicts.length - a.verdicts.length || a.obstacles - b.obstacles,
  );
}

function hasOnlyLightTaints({ info }: Verdict, filters: Filters): boolean {
  return filters.untolerated(info.node).every(({ key }) => filters.requests.has(key) || CONDITION_TAINT.test(key));
}

interface Role {
  readonly isControlPlane: boolean;
  readonly isLeaving: boolean;
}
const roles = new WeakMap<NodeRecord, Role>();

export function roleOf(node: NodeRecord): Role {
  let role = roles.get(node);
  if (!role) {
    const { labels, taints, deletedAt } = node;
    const has = (mark: string): boolean => mark in labels || taints.some(({ key }) => key === mark);
    const controls = labels["kubernetes.io/role"] === "master" || CONTROL_PLANE_ROLES.some(has);
    role = {
      isControlPlane: controls && !has("node-role.kubernetes.io/worker"),
      isLeaving: deletedAt !== undefined || taints.some(meansLeaving),
    };
    roles.set(node, role);
  }
  return role;
}

/**
 * The nodes that anyone would expect to run the pod. That leaves out those which are being removed, and a control plane
 * that is closed to the pod, unless the pod asks for it or there is nothing else.
 */
export function eligible(verdicts: readonly Verdict[], { candidate }: Filters): readonly Verdict[] {
  const staying = verdicts.filter(({ info }) => !roleOf(info.node).isLeaving);
  const control = staying.filter(({ info }) => roleOf(info.node).isControlPlane);
  const workers = control.length > 0 ? staying.filter(({ info }) => !roleOf(info.node).isControlPlane) : [];
  const isOpen = control.some(({ obstacles }) => !(obstacles & (Obstacle.Cordon | Obstacle.Taint)));
  if (workers.length === 0 || isOpen) return staying;
  const meetsAny = (among: readonly Verdict[], test: (node: NodeRecord) => boolean): boolean =>
    among.some(({ info }) => test(info.node));
  const asksForIt = requirementsOf(candidate.spec).some(
    (each) =>
      (each.operator === "In" || each.operator === "Exists") &&
      meetsAny(control, (node) => meets(node, each)) &&
      !meetsAny(workers, (node) => meets(node, each)),
  );
  return asksForIt ? staying : workers;
}
