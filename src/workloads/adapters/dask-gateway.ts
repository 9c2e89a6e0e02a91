/**
 * dask-gateway. It only logs a refused pod, with no event or status, so absences are derived from its custom resource.
 */
import { isObject } from "../../model/objects.js";
import type { Refusal } from "../../model/diagnosis.js";
import type { CustomRecord, PodRecord } from "../../resources/records.js";
import type { Json, Seconds } from "../../model/values.js";
import { count, type Demand, failureOf, hasEnded, type OwnedObjects, isReady, wantsNothing } from "../demand.js";
import type { Adapter } from "./adapter.js";
import { at, list, named, seconds, text, whole } from "./fields.js";

const GROUP = "gateway.dask.org";
const CLUSTER = `${GROUP}/cluster`;
const COMPONENT = "app.kubernetes.io/component";
const MAX_KEYS = 10;

type Role = "scheduler" | "worker";

/** The names of a role's environment variables whose values are not strings. The API server reads null as "". */
function faultyKeys(config: unknown, role: Role): readonly string[] {
  const environment = at(config, "environment");
  const extra = named(config, `${role}_extra_container_config.env`, "name");
  return [
    ...(isObject(environment) ? Object.entries(environment) : []).map(
      ([key, value]) => [`environment.${key}`, value] as const,
    ),
    ...extra.map(([key, entry]) => [`${role}_extra_container_config.env[${key}]`, at(entry, "value")] as const),
  ]
    .flatMap(([key, value]) => (typeof (value ?? "") === "string" ? [] : [key]))
    .slice(0, MAX_KEYS);
}

/** Environment values and options may be secrets: only the names of faulty keys are kept. */
function slim(object: unknown): Json {
  const config = at(object, "spec.config");
  return {
    active: at(object, "spec.active") !== false,
    replicas: whole(object, "spec.replicas"),
    phase: text(object, "status.phase"),
    endedAt: seconds(object, "status.completionTime"),
    scheduled: text(object, "status.schedulerPod") !== undefined,
    faultyKeys: { scheduler: faultyKeys(config, "scheduler"), worker: faultyKeys(config, "worker") },
  };
}

function environmentFault({ data }: CustomRecord, role: Role, since: Seconds): Refusal | undefined {
  const keys = list(data, `faultyKeys.${role}`).map(String);
  if (keys.length === 0) return undefined;
  const message = `spec.config: the value of ${keys.join(", ")} is not a string; put it in quotes`;
  return { message, since, invalidSpec: true };
}

function demand(cluster: CustomRecord, owned: OwnedObjects): Demand {
  const { namespace, name, data } = cluster;
  const phase = text(data, "phase");
  if (phase === "Failed") {
    const error = { reason: "Failed", message: "" };
    return { ...wantsNothing("Failed"), ended: { at: whole(data, "endedAt") ?? cluster.createdAt, error } };
  }
  if (phase === "Stopped" || at(data, "active") === false || cluster.deletedAt !== undefined) {
    return wantsNothing("Succeeded");
  }
  const podsOf = (role: Role): PodRecord[] => owned.pods.filter((pod) => pod.labels[COMPONENT] === `dask-${role}`);
  const workers = whole(data, "replicas") ?? 0;
  const desired = 1 + workers;
  const lacking = (role: Role, pod: string, missing: number, since?: Seconds): Demand => {
    const refusal = environmentFault(cluster, role, since ?? owned.absentSince(role) ?? cluster.createdAt);
    const absence = {
      controller: { kind: `daskclusters.${GROUP}`, namespace, name },
      name: pod,
      role,
      count: missing,
      labels: { ...cluster.labels, [CLUSTER]: name, [COMPONENT]: `dask-${role}` },
      annotations: cluster.annotations,
      since,
      refusal,
    };
    return { desired, phase: "Progressing", absences: [absence], failure: failureOf("FailedCreate", refusal) };
  };

  // A scheduler that is deleted before it runs is never made again, and its cluster stays `Pending`.
  const scheduled = at(data, "scheduled") === true;
  if (podsOf("scheduler").length === 0 && (!scheduled || owned.inView("pods"))) {
    return lacking("scheduler", `dask-scheduler-${name}`, 1, scheduled ? undefined : cluster.createdAt);
  }
  // Workers are created only once the scheduler runs.
  const expected = phase === "Running" && owned.inView("pods") ? workers : 0;
  const missing = expected - count(podsOf("worker"), (pod) => !hasEnded(pod));
  if (missing > 0) return lacking("worker", `dask-worker-${name}-*`, missing);
  return { desired, phase: count(owned.pods, isReady) >= desired ? "Ready" : "Progressing", absences: [] };
}

export const daskGateway: Adapter = {
  groupings: [
    {
      group: GROUP,
      kind: "DaskCluster",
      nameFrom: [CLUSTER],
      roleFrom: [COMPONENT],
      roles: { "dask-scheduler": "scheduler", "dask-worker": "worker" },
    },
  ],
  operator: {
    resource: { group: GROUP, version: "v1alpha1", plural: "daskclusters", kind: "DaskCluster", slim },
    clusterLabel: CLUSTER,
    demand,
  },
};
