/** Controllers of interchangeable pods. */
import type { ControllerRecord } from "../../resources/records.js";
import { count, type Failure, type OwnedObjects, isActive } from "../demand.js";
import { present, rolloutPhase, type ShortfallOf } from "./shortfall.js";

export const replicaSet: ShortfallOf = (controller, owned) => {
  const have = present(controller, owned, count(owned.pods, isActive));
  return {
    desired: controller.wanted,
    phase: rolloutPhase(controller, owned, true),
    missing: controller.wanted - have,
    // Every change to its spec leaves it unobserved for a moment, so only an unchanged one is known to be new.
    since: !controller.observed && !controller.edited && owned.pods.length === 0 ? controller.createdAt : undefined,
  };
};

/** Missing pods are normally reported by its ReplicaSets. The Deployment reports them only when none is cached. */
export const deployment: ShortfallOf = (controller, owned) => {
  const { wanted, current, updated } = controller;
  const refused = controller.conditions.some((condition) => condition.type === "ReplicaFailure");
  const shouldHaveReplicaSet = owned.inView("replicasets") && !controller.suspended;
  const reportsMissingPods = owned.children.length === 0 && (shouldHaveReplicaSet || refused);
  const phase = rolloutPhase(controller, owned, updated >= wanted && current <= updated);
  return {
    desired: wanted,
    phase,
    missing: reportsMissingPods ? wanted - current : 0,
    since: refused || controller.edited ? undefined : controller.createdAt,
    halt: phase === "Ready" ? undefined : haltOf(controller, owned),
  };
};

/** A paused Deployment still scales, so the pause is in the way only where it lacks its newest revision's pods. */
function haltOf(controller: ControllerRecord, { children, inView }: OwnedObjects): Failure | undefined {
  const { observed, suspended, overdue, current, updated, wanted, createdAt } = controller;
  if (!observed) return undefined;
  const neverStarted = wanted > 0 && current === 0 && children.length === 0 && inView("replicasets");
  if (suspended && (current > updated || neverStarted)) {
    return { reason: "DeploymentPaused", message: "Deployment is paused", since: controller.pausedAt ?? createdAt };
  }
  return (
    overdue && { reason: "ProgressDeadlineExceeded", message: overdue.message ?? "", since: overdue.since ?? createdAt }
  );
}

/** A node's pod is replaced only once the old one is gone, so finished and terminating pods hold their place. */
export const daemonSet: ShortfallOf = (controller, owned) => {
  const updated = controller.updatesOnDelete === true || controller.updated >= controller.wanted;
  return {
    desired: controller.wanted,
    phase: rolloutPhase(controller, owned, updated),
    missing: controller.wanted - present(controller, owned, owned.pods.length),
    // With maxSurge the new pod comes first.
    mayWantMore: !updated,
  };
};
