/** How the pods of each Deployment, StatefulSet and DaemonSet in a workload are spread over its revisions. */
import { dictionary } from "../model/objects.js";
import type { Revision, Rollout } from "../model/rollout.js";
import type { ControllerRecord, PodRecord } from "../resources/records.js";
import type { Controller } from "./demand.js";
import { isOutdated, revisionNumberOf } from "./revisions.js";

export interface RolloutPod {
  readonly pod: PodRecord;
  readonly isReady: boolean;
}

function revisionOf(id: string, pods: readonly RolloutPod[], isNewest: boolean, set?: ControllerRecord): Revision {
  const ready = pods.filter(({ isReady }) => isReady).length;
  const firstPodAt = pods.reduce((first, { pod }) => Math.min(first, pod.createdAt), Infinity);
  return {
    id,
    isNewest,
    // The newest revision's count would change with each crash, and wake all of its blocked pods.
    ready: isNewest ? Math.min(ready, 1) : ready,
    firstPodAt: pods.length > 0 ? firstPodAt : undefined,
    replicaSet: set && { uid: set.uid, number: revisionNumberOf(set), createdAt: set.createdAt, wanted: set.wanted },
  };
}

function groupBy(
  pods: readonly RolloutPod[],
  keyOf: (pod: PodRecord) => string | undefined,
): Map<string, RolloutPod[]> {
  const groups = new Map<string, RolloutPod[]>();
  for (const each of pods) {
    const key = keyOf(each.pod) ?? "";
    const group = groups.get(key) ?? [];
    group.push(each);
    groups.set(key, group);
  }
  return groups;
}

function revisionsOf(
  top: ControllerRecord,
  all: readonly ControllerRecord[],
  byOwner: ReadonlyMap<string, RolloutPod[]>,
): Revision[] {
  if (top.kind === "Deployment") {
    return all
      .filter(({ kind, owner }) => kind === "ReplicaSet" && owner?.uid === top.uid)
      .map((set) => revisionOf(set.name, byOwner.get(set.uid) ?? [], !isOutdated({}, set, top), set));
  }
  const byHash = groupBy(byOwner.get(top.uid) ?? [], ({ labels }) => labels["controller-revision-hash"]);
  return [...byHash].map(([hash, pods]) =>
    revisionOf(
      hash,
      pods,
      pods.some(({ pod }) => !isOutdated(pod.labels, top, undefined)),
    ),
  );
}

/**
 * By the UID of each controller that makes pods. One that has only ever had one revision is left out, and so is a
 * ReplicaSet that wants no pod and is not among the `owners` of the workload's members.
 */
export function rolloutsOf(
  controllers: readonly Controller[],
  pods: readonly RolloutPod[],
  owners: ReadonlySet<string | undefined>,
): Record<string, Rollout> | undefined {
  const all = controllers.filter((each) => each.type === "controller");
  const byOwner = groupBy(pods, ({ owner }) => owner?.uid);
  let rollouts: Record<string, Rollout> | undefined;
  for (const top of all) {
    const { kind, name, deployment, statefulSet } = top;
    if ((kind !== "Deployment" && kind !== "StatefulSet" && kind !== "DaemonSet") || !top.observed) continue;
    const revisions = revisionsOf(top, all, byOwner).sort((a, b) => (a.id < b.id ? -1 : 1));
    const hasHistory =
      revisions.length > 1 || (kind !== "Deployment" && (top.edited ?? revisions[0]?.isNewest === false));
    if (!hasHistory) continue;
    const rollout: Rollout = {
      kind,
      name,
      revisions,
      replicas: top.wanted,
      isOwned: top.owner !== undefined,
      isPaused: top.suspended,
      updatesOnDelete: top.updatesOnDelete === true,
      deployment,
      // Recreate deletes all old pods at once, so none of them waits for another to be ready.
      statefulSet: statefulSet?.recreates ? { ...statefulSet, ordered: false } : statefulSet,
    };
    const makers = kind === "Deployment" ? revisions.map(({ replicaSet }) => replicaSet) : [top];
    for (const maker of makers)
      if (maker && (maker === top || maker.wanted > 0 || owners.has(maker.uid)))
        (rollouts ??= dictionary())[maker.uid] = rollout;
  }
  return rollouts;
}
