/** Computes a workload's desired count, phase and missing pods from all its controllers and pods. */
import type { PodRecord } from "../resources/records.js";
import type { Labels, Seconds } from "../model/values.js";
import type { WorkloadPhase } from "../model/vocabulary.js";
import { operatorOf } from "./adapters/index.js";
import { builtInDemand } from "./controllers/index.js";
import {
  type Controller,
  type Demand,
  type Failure,
  type OwnedObjects,
  isActive,
  isReady,
  wantsNothing,
} from "./demand.js";

export interface DesiredState {
  readonly desired: number;
  readonly phase: WorkloadPhase;
  readonly demands: ReadonlyMap<Controller, Demand>;
  /** The reason for `ReplicaFailure`: the oldest failure of any controller. */
  readonly failure?: Failure;
  readonly halt?: Failure;
}

/** Looks up the fields of `OwnedObjects` that do not come from the workload's own controllers and pods. */
export type ControllerContext = (controller: Controller) => Omit<OwnedObjects, "pods" | "children" | "podsOf">;

interface Part {
  readonly desired: number;
  readonly phase: WorkloadPhase;
  readonly createdAt: Seconds;
}

function byOwner<T extends PodRecord | Controller>(records: readonly T[]): ReadonlyMap<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const record of records) {
    const group = groups.get(record.owner?.uid);
    if (group) group.push(record);
    else groups.set(record.owner?.uid, [record]);
  }
  return groups;
}

/** A pod whose controller is not cached counts as one desired member for as long as it is active. */
function standalonePodPart(pod: PodRecord): Part {
  const ended = pod.phase === "Succeeded" || pod.phase === "Failed" ? pod.phase : undefined;
  const phase = ended ?? (isReady(pod) ? "Ready" : "Progressing");
  return { desired: Number(isActive(pod)), phase, createdAt: pod.createdAt };
}

/** A part that is progressing or ready decides. If none is, as with a CronJob's finished Jobs, the newest does. */
function phaseOf(parts: readonly Part[]): WorkloadPhase {
  const has = (phase: WorkloadPhase): boolean => parts.some((part) => part.phase === phase);
  if (has("Progressing")) return "Progressing";
  if (has("Ready")) return "Ready";
  if (parts.length === 0) return "Progressing";
  return parts.reduce((newest, part) => {
    const order = part.createdAt - newest.createdAt;
    return order > 0 || (order === 0 && part.phase === "Failed") ? part : newest;
  }).phase;
}

export function desiredStateOf(
  controllers: readonly Controller[],
  pods: readonly PodRecord[],
  contextOf: ControllerContext,
): DesiredState {
  const podsByOwner = byOwner(pods);
  const podsOf = ({ uid }: Controller): readonly PodRecord[] => podsByOwner.get(uid) ?? [];
  const childrenOf = byOwner(controllers);
  const uids = new Set<string | undefined>(controllers.map(({ uid }) => uid));
  const operatorPods = new Set<PodRecord>();

  function demandOf(controller: Controller): Demand {
    const { events, inView, absentSince, lostPods } = contextOf(controller);
    const children = childrenOf.get(controller.uid) ?? [];
    const owned = { events, inView, absentSince, lostPods, children, podsOf, pods: podsOf(controller) };
    if (controller.type === "controller") return builtInDemand(controller, owned);
    const operator = operatorOf(controller);
    if (!operator) return wantsNothing("Progressing");
    const clusterPods = pods.filter((pod) => pod.labels[operator.clusterLabel] === controller.name);
    for (const pod of clusterPods) operatorPods.add(pod);
    return operator.demand(controller, { ...owned, pods: clusterPods });
  }

  const demands = new Map(controllers.map((controller) => [controller, demandOf(controller)]));
  const parts: Part[] = [];
  let failure: Failure | undefined;
  let halt: Failure | undefined;
  for (const [{ owner, createdAt }, demand] of demands) {
    if (!uids.has(owner?.uid)) parts.push({ desired: demand.desired, phase: demand.phase, createdAt });
    if (demand.failure && demand.failure.since < (failure?.since ?? Infinity)) failure = demand.failure;
    halt ??= demand.halt;
  }
  for (const pod of pods) if (!uids.has(pod.owner?.uid) && !operatorPods.has(pod)) parts.push(standalonePodPart(pod));
  return { desired: parts.reduce((sum, part) => sum + part.desired, 0), phase: phaseOf(parts), demands, failure, halt };
}

/** Members that a selector hides are not among the desired either, or their workload would never be whole. */
export function narrowed(
  whole: DesiredState,
  pods: readonly PodRecord[],
  selects: (labels: Labels) => boolean,
): DesiredState {
  let [shown, hidden] = [0, 0];
  const add = (labels: Labels, members: number): void => {
    if (selects(labels)) shown += members;
    else hidden += members;
  };
  for (const pod of pods) if (isActive(pod)) add(pod.labels, 1);
  for (const { absences } of whole.demands.values()) for (const { labels, count } of absences) add(labels, count);
  // A rollout has more pods than it desires, and may hide all the old ones.
  return { ...whole, desired: Math.max(whole.desired - hidden, Math.min(whole.desired, shown)) };
}
