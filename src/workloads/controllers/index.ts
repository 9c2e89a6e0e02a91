/** The demand of Kubernetes' own controllers. */
import type { Refusal } from "../../model/diagnosis.js";
import type { ControllerKind, ControllerRecord } from "../../resources/records.js";
import { count, type Demand, type Failure, failureOf, type OwnedObjects, isActive, wantsNothing } from "../demand.js";
import { failureSince, lastEventAt, standingRefusal } from "../refusals.js";
import { job } from "./job.js";
import { daemonSet, deployment, replicaSet } from "./replicas.js";
import type { Shortfall, ShortfallOf } from "./shortfall.js";
import { statefulSet } from "./stateful-set.js";

/** A kind that is declared as a controller does not compile until it has a row here. */
const SHORTFALLS: Readonly<Record<ControllerKind, ShortfallOf>> = {
  Deployment: deployment,
  ReplicaSet: replicaSet,
  ReplicationController: replicaSet,
  StatefulSet: statefulSet,
  DaemonSet: daemonSet,
  Job: job,
};

/** ReplicaSets and Deployments keep their failure in a condition, which outlasts its events. */
function reported(controller: ControllerRecord, reason: string): Refusal | undefined {
  const condition = controller.conditions.find((each) => each.type === "ReplicaFailure" && each.reason === reason);
  return condition && { message: condition.message ?? "", since: condition.since ?? controller.createdAt };
}

function createRefusal(controller: ControllerRecord, owned: OwnedObjects): Refusal | undefined {
  const condition = reported(controller, "FailedCreate");
  const event = standingRefusal(owned, ({ reason }) => reason === "FailedCreate" || reason === "ReplicaSetCreateError");
  // The condition keeps its first message for as long as it holds, so the newest event says it better.
  return condition && event ? { message: event.message, since: condition.since } : (condition ?? event);
}

function deleteFailure(controller: ControllerRecord, owned: OwnedObjects, shortfall: Shortfall): Failure | undefined {
  const failures = owned.events.filter(({ reason }) => reason === "FailedDelete");
  const replacing = controller.kind !== "Job" && controller.updated < controller.wanted && shortfall.phase !== "Ready";
  const stillTrying = failures.length > 0 && (replacing || count(owned.pods, isActive) > shortfall.desired);
  const event = stillTrying ? failureSince(failures, lastEventAt(owned.events, ["SuccessfulDelete"])) : undefined;
  return failureOf("FailedDelete", reported(controller, "FailedDelete") ?? event);
}

export function builtInDemand(controller: ControllerRecord, owned: OwnedObjects): Demand {
  if (controller.deletedAt !== undefined) return wantsNothing("Suspended");
  const shortfall = SHORTFALLS[controller.kind](controller, owned);
  const { desired, phase, missing, mayWantMore, halt } = shortfall;
  const failure = deleteFailure(controller, owned, shortfall);
  const refusal = missing > 0 || mayWantMore ? createRefusal(controller, owned) : undefined;
  if (missing <= 0 && !refusal) return { desired, phase, absences: [], failure, halt };

  const absence = {
    controller: { kind: controller.kind, namespace: controller.namespace, name: controller.name },
    name: shortfall.name ?? `${controller.name}-*`,
    count: Math.max(missing, 1),
    labels: controller.templateLabels,
    annotations: controller.templateAnnotations,
    since: shortfall.since,
    excusedUntil: shortfall.excusedUntil,
    refusal,
  };
  return { desired, phase, absences: [absence], failure: failureOf("FailedCreate", refusal) ?? failure, halt };
}
