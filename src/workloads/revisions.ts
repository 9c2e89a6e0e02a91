/** Tells the old pods of a rollout from the new. */
import type { ControllerRecord, PodRecord } from "../resources/records.js";
import type { Labels } from "../model/values.js";
import type { Controller } from "./demand.js";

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

/** A workload's revisions, each by the name of its ReplicaSet or by its pods' hash. */
export interface Revisions {
  /** It changes with each new template. Empty for a workload that has no revisions. */
  readonly mark: string;
  readonly newest: readonly string[];
  readonly earlier: readonly string[];
}

function ownRevisions(top: ControllerRecord, all: readonly ControllerRecord[], pods: () => PodRecord[]): Revisions {
  const newestFirst = (ids: readonly (string | undefined)[], mark = ids[0]): Revisions => {
    const [newest, ...earlier] = [...new Set(ids)];
    return { mark: mark ?? "", newest: newest ? [newest] : [], earlier: earlier.filter((id) => id !== undefined) };
  };
  if (top.kind === "StatefulSet")
    return newestFirst([top.statefulSet?.updateRevision, top.statefulSet?.currentRevision]);
  if (top.kind === "DaemonSet") {
    // Its status names no revision, and going back to an old template still raises its generation.
    const own = pods().filter(({ owner }) => owner?.uid === top.uid);
    const hashes = own
      .sort((a, b) => b.createdAt - a.createdAt)
      .map(({ labels }) => labels["controller-revision-hash"]);
    return newestFirst(hashes, top.annotations[DAEMON_SET_GENERATION] ?? "");
  }
  const sets = all.filter(({ kind, owner }) => kind === "ReplicaSet" && owner?.uid === top.uid);
  return newestFirst(
    sets.sort((a, b) => (revisionNumberOf(b) ?? 0) - (revisionNumberOf(a) ?? 0)).map(({ name }) => name),
  );
}

/** Of all the Deployments, StatefulSets and DaemonSets among a workload's controllers. */
export function revisionsOf(controllers: readonly Controller[], pods: () => PodRecord[]): Revisions {
  const all = controllers.filter((each) => each.type === "controller");
  const each = all
    .filter(({ kind }) => kind === "Deployment" || kind === "StatefulSet" || kind === "DaemonSet")
    .map((top) => ownRevisions(top, all, pods));
  const marks = each.map(({ mark }) => mark).filter(Boolean);
  return {
    mark: marks.sort().join(),
    newest: each.flatMap(({ newest }) => newest),
    earlier: each.flatMap(({ earlier }) => earlier),
  };
}

/** The mark alone needs no pods, of which a DaemonSet has thousands. */
export function revisionMarkOf(controllers: readonly Controller[]): string {
  return revisionsOf(controllers, () => []).mark;
}
