/** KubeRay. A RayCluster's owner, a RayJob or RayService, is its workload. */
import type { OperatorReport } from "../../model/diagnosis.js";
import type { CustomRecord, EventRecord, PodRecord } from "../../resources/records.js";
import type { Json, Seconds } from "../../model/values.js";
import { count, type Demand, type Failure, failureOf, type OwnedObjects, isReady, wantsNothing } from "../demand.js";
import { standingRefusal } from "../refusals.js";
import type { Adapter } from "./adapter.js";
import { at, list, MAX_COUNT, named, seconds, text, whole } from "./fields.js";

const CLUSTER = "ray.io/cluster";
const GROUP = "ray.io/group";
const NODE_TYPE = "ray.io/node-type";
const HEAD_GROUP = "headgroup";
const HEAD = "head";
/** The container that a RayJob in `SidecarMode` adds to the head pod. The cluster outlives it. */
const SUBMITTER = "ray-job-submitter";
const OPERATOR = "ray.io/kuberay-operator";
const INVALID = ["InvalidRayClusterSpec", "InvalidRayClusterMetadata", "InvalidRayClusterStatus"];

/** The condition's reason for each event's, which is spelled differently. */
const HEAD_REFUSED = { reason: "FailedCreateHeadPod", event: "FailedToCreateHeadPod" };
const WORKER_REFUSED = { reason: "FailedCreateWorkerPod", event: "FailedToCreateWorkerPod" };
const REFUSED = [HEAD_REFUSED.event, WORKER_REFUSED.event];

function isHead(pod: PodRecord): boolean {
  return pod.labels[NODE_TYPE] === HEAD;
}

function desiredPodsOf(group: unknown): number {
  if (at(group, "suspend") === true) return 0;
  const least = whole(group, "minReplicas") ?? 0;
  const replicas = Math.min(
    Math.max(whole(group, "replicas") ?? least, least),
    whole(group, "maxReplicas") ?? Infinity,
  );
  return Math.min(replicas * (whole(group, "numOfHosts") ?? 1), MAX_COUNT);
}

function slim(object: unknown): Json {
  const failure = list(object, "status.conditions").find(
    (condition) => text(condition, "type") === "ReplicaFailure" && text(condition, "status") === "True",
  );
  const since = seconds(failure, "lastTransitionTime");
  return {
    // One that is managed elsewhere, as by MultiKueue, gets no pods here.
    suspended: at(object, "spec.suspend") === true || (text(object, "spec.managedBy") ?? OPERATOR) !== OPERATOR,
    groups: named(object, "spec.workerGroupSpecs", "groupName").map(([name, group]) => ({
      name,
      pods: desiredPodsOf(group),
    })),
    failure: failure ? { reason: text(failure, "reason"), message: text(failure, "message"), since } : undefined,
  };
}

function reportedFailure({ data, createdAt }: CustomRecord): Failure | undefined {
  const reason = text(data, "failure.reason");
  if (reason === undefined) return undefined;
  const message = text(data, "failure.message") ?? "";
  const since = Math.max(whole(data, "failure.since") ?? 0, createdAt);
  return { reason, since, message: message.startsWith(`${reason}\n`) ? message.slice(reason.length + 1) : message };
}

/** The same reason also comes with `RayCluster spec warning`, which stops nothing. */
function isInvalidSpecEvent({ reason, message }: EventRecord): boolean {
  return INVALID.includes(reason) && message.startsWith("The ");
}

/** The operator stops at its first error, so an invalid spec or a refused head explains absent workers too. */
function createFailure(cluster: CustomRecord, owned: OwnedObjects, role: string): Failure | undefined {
  // An attempt to create a pod shows that the spec has since been mended.
  const verdict = owned.events.findLast((event) => isInvalidSpecEvent(event) || REFUSED.includes(event.reason));
  const invalid = verdict && isInvalidSpecEvent(verdict) && standingRefusal(owned, (event) => event === verdict, role);
  if (invalid) return failureOf(verdict.reason, invalid);
  const reported = reportedFailure(cluster);
  const headless = !owned.pods.some(isHead);
  const { reason, event } = headless ? HEAD_REFUSED : WORKER_REFUSED;
  if (reported?.reason === reason) return reported;
  return failureOf(
    reason,
    standingRefusal(owned, (each) => each.reason === event, role),
  );
}

function jobEnding(pods: readonly PodRecord[], createdAt: Seconds): Demand["ended"] {
  const head = pods.find((pod) => isHead(pod) && pod.deletedAt === undefined);
  const run = head?.statuses.find(({ name }) => name === SUBMITTER)?.terminated;
  if (!run) return undefined;
  const error = { reason: "JobFailed", message: `Container ${SUBMITTER} exited with code ${run.exitCode}.` };
  return { at: run.finishedAt ?? createdAt, error: run.exitCode === 0 ? undefined : error };
}

function demand(cluster: CustomRecord, owned: OwnedObjects): Demand {
  const { namespace, name, data } = cluster;
  const reported = reportedFailure(cluster);
  if (at(data, "suspended") === true || cluster.deletedAt !== undefined) {
    return { ...wantsNothing("Suspended"), failure: reported };
  }
  const ended = jobEnding(owned.pods, cluster.createdAt);
  if (ended) return { ...wantsNothing(ended.error ? "Failed" : "Succeeded"), ended };
  const workers = list(data, "groups").map((each) => ({
    group: text(each, "name") ?? "",
    wanted: whole(each, "pods") ?? 0,
  }));
  const groups = [{ group: HEAD_GROUP, wanted: 1 }, ...workers];
  const shortfalls = groups.flatMap(({ group, wanted }) => {
    const missing = wanted - count(owned.pods, (pod) => pod.labels[GROUP] === group);
    if (missing <= 0) return [];
    const role = group === HEAD_GROUP ? HEAD : group;
    const failure = createFailure(cluster, owned, role);
    if (!failure && !owned.inView("pods")) return [];
    const absence = {
      controller: { kind: "rayclusters.ray.io", namespace, name },
      name: role === HEAD ? `${name}-head-*` : `${name}-${group}-worker-*`,
      role,
      count: missing,
      labels: { ...cluster.labels, [CLUSTER]: name, [GROUP]: group, [NODE_TYPE]: role === HEAD ? HEAD : "worker" },
      annotations: cluster.annotations,
      refusal: failure && { ...failure, invalidSpec: INVALID.includes(failure.reason) },
    };
    return [{ absence, failure }];
  });
  const desired = groups.reduce((sum, { wanted }) => sum + wanted, 0);
  const serves = (pod: PodRecord): boolean => isReady(pod) || (mayIdle(pod, cluster) && pod.phase === "Running");
  return {
    desired,
    phase: count(owned.pods, serves) >= desired ? "Ready" : "Progressing",
    absences: shortfalls.map(({ absence }) => absence),
    failure: reported ?? shortfalls.find(({ failure }) => failure)?.failure,
  };
}

/** A RayService's worker is unready for as long as it holds no Serve replica. */
function mayIdle(pod: PodRecord, cluster: CustomRecord): boolean {
  return cluster.owner?.kind === "RayService" && !isHead(pod);
}

function report(
  pod: PodRecord,
  cluster: CustomRecord,
  leaders: () => readonly PodRecord[],
): OperatorReport | undefined {
  if (isHead(pod) || pod.readyAt !== undefined) return undefined;
  if (pod.initializedAt !== undefined) return { idlesUnready: mayIdle(pod, cluster) };
  const head = leaders().find(({ labels }) => labels[CLUSTER] === cluster.name);
  const member = { kind: "Pod", namespace: pod.namespace, name: head?.name ?? `${cluster.name}-head-*` };
  return { waitsFor: { container: "wait-gcs-ready", member } };
}

export const kubeRay: Adapter = {
  groupings: [{ roleFrom: [GROUP], roles: { [HEAD_GROUP]: HEAD } }],
  operator: {
    resource: { group: "ray.io", version: "v1", plural: "rayclusters", kind: "RayCluster", slim },
    clusterLabel: CLUSTER,
    demand,
    leads: isHead,
    report,
  },
};
