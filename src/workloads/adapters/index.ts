/** Every system that holdup knows. */
import type { Interests } from "../../resources/changes.js";
import type { CustomRecord, PodRecord } from "../../resources/records.js";
import { type Grouping, keysOf } from "../grouping.js";
import { REVISION_ANNOTATIONS } from "../revisions.js";
import type { Adapter, Operator } from "./adapter.js";
import { buildkite } from "./buildkite.js";
import { daskGateway } from "./dask-gateway.js";
import { daskKubernetes } from "./dask-kubernetes.js";
import { kubeDirector } from "./kubedirector.js";
import { kubeRay } from "./kuberay.js";
import { skyPilot } from "./skypilot.js";

const ADAPTERS: readonly Adapter[] = [kubeDirector, kubeRay, daskGateway, daskKubernetes, skyPilot, buildkite];

/** Systems that need only owners and labels. */
const ROWS: readonly Grouping[] = [
  { roleFrom: ["jobset.sigs.k8s.io/replicatedjob-name"] },
  {
    group: "leaderworkerset.x-k8s.io",
    kind: "LeaderWorkerSet",
    nameFrom: ["leaderworkerset.sigs.k8s.io/name"],
    roleFrom: ["leaderworkerset.sigs.k8s.io/worker-index"],
    roles: { "0": "leader", "*": "worker" },
  },
  { roleFrom: ["training.kubeflow.org/replica-type"] },
  { group: "sparkoperator.k8s.io", kind: "SparkApplication", nameFrom: ["sparkoperator.k8s.io/app-name"] },
  { roleFrom: ["spark-role"] },
  {
    group: "argoproj.io",
    kind: "Workflow",
    nameFrom: ["workflows.argoproj.io/workflow"],
    roleFrom: ["workflows.argoproj.io/node-name"],
  },
  { roleFrom: ["volcano.sh/task-spec"] },
  {
    group: "kafka.strimzi.io",
    kindFrom: ["strimzi.io/kind"],
    nameFrom: ["strimzi.io/cluster"],
    roleFrom: ["strimzi.io/pool-name", "strimzi.io/component-type"],
  },
  {
    group: "postgresql.cnpg.io",
    kind: "Cluster",
    nameFrom: ["cnpg.io/cluster"],
    roleFrom: ["cnpg.io/instanceRole", "cnpg.io/jobRole", "cnpg.io/podRole"],
  },
];

export const OPERATORS: readonly Operator[] = ADAPTERS.flatMap(({ operator }) => operator ?? []);

export function operatorOf({ group, kind }: Pick<CustomRecord, "group" | "kind">): Operator | undefined {
  return OPERATORS.find(({ resource }) => resource.group === group && resource.kind === kind);
}

/** Whether workloads of this API group have their failures reported by their own system. */
export function reportsOwnFailures(group: string): boolean {
  return ADAPTERS.some(
    ({ reportsFailures, groupings }) => reportsFailures && groupings.some((row) => row.group === group),
  );
}

export function leads(pod: PodRecord): boolean {
  return OPERATORS.some((operator) => operator.leads?.(pod));
}

/** The whole table. The first row that applies wins, so a user's rows override the built-in ones. */
export function groupingTable(own: readonly Grouping[]): readonly Grouping[] {
  return [...own, ...ADAPTERS.flatMap(({ groupings }) => groupings), ...ROWS];
}

export const STUCK_AFTER_ANNOTATION = "holdup/stuck-after";

export function interestsOf(table: readonly Grouping[]): Interests {
  return {
    customResources: OPERATORS.map(({ resource }) => resource),
    annotations: new Set([STUCK_AFTER_ANNOTATION, ...REVISION_ANNOTATIONS, ...table.flatMap(keysOf)]),
  };
}
