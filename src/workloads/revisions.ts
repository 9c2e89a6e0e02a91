/** Tells the old pods of a rollout from the new. */
import type { ControllerRecord } from "../resources/records.js";
import type { Labels } from "../model/values.js";

const DEPLOYMENT_REVISION = "deployment.kubernetes.io/revision";
const DAEMON_SET_GENERATION = "deprecated.daemonset.template.generation";
export const REVISION_ANNOTATIONS: readonly string[] = [DEPLOYMENT_REVISION, DAEMON_SET_GENERATION];

function differ(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && a !== b;
}

/** Until a controller has seen its newest spec, none of its pods is known to be current. */
export function isOutdated(labels: Labels, owner: ControllerRecord, above: ControllerRecord | undefined): boolean {
  switch (owner.kind) {
    case "ReplicaSet":
      if (above?.kind !== "Deployment") return false;
      return !above.observed || differ(owner.annotations[DEPLOYMENT_REVISION], above.annotations[DEPLOYMENT_REVISION]);
    case "StatefulSet":
      return !owner.observed || differ(labels["controller-revision-hash"], owner.statefulSet?.updateRevision);
    case "DaemonSet":
      return !owner.observed || differ(labels["pod-template-generation"], owner.annotations[DAEMON_SET_GENERATION]);
    default:
      return false;
  }
}

export function revisionNumberOf({ annotations }: ControllerRecord): number | undefined {
  return Number(annotations[DEPLOYMENT_REVISION]) || undefined;
}
