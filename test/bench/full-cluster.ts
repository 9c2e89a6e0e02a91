// A large cluster with little room: three pools of nodes, the pods that fill them, and workloads that fit nowhere.
import { merge } from "../support/merge.js";
import SAMPLE from "./pod.json" with { type: "json" };
import { type ApiObject, object } from "./shapes.js";

export const NODES = 5000;
/** The first nodes. All of them refuse a given pod for the same reason, so a cordon can move and the counts stay true. */
export const GENERAL_NODES = 4000;
export const CORDONED_NODES = 30;
const GPU_NODES = 500;
const TEMPLATES = 2000;
export const REPLICAS = 10;
/** Each takes 3.5 of a node's 16 cores. */
const FILLERS_PER_NODE = 4;
const ZONES = 3;
export const NAMESPACES = Array.from({ length: 20 }, (_, index) => `busy-${index}`);

const [ZONE, GPU] = ["topology.kubernetes.io/zone", "nvidia.com/gpu"];
const { creationTimestamp } = SAMPLE.metadata;

export const namespace = (name: string) => object("v1 Namespace", { name });

export function node(index: number): ApiObject {
  const name = `node-${index}`;
  const pool = index < GENERAL_NODES ? "general" : index < GENERAL_NODES + GPU_NODES ? "gpu" : "highmem";
  const taints = {
    general: [],
    gpu: [{ key: GPU, value: "present", effect: "NoSchedule" }],
    highmem: [{ key: "dedicated", value: "db", effect: "NoSchedule" }],
  }[pool];
  const labels = { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", [ZONE]: `zone-${index % ZONES}`, pool };
  const memory = pool === "highmem" ? "256Gi" : "64Gi";
  const allocatable = { cpu: "16", memory, pods: "110", ...(pool === "gpu" && { [GPU]: "8" }) };
  const conditions = [{ type: "Ready", status: "True", lastTransitionTime: creationTimestamp }];
  const status = { allocatable, capacity: allocatable, conditions };
  return object("v1 Node", { name, labels }, { spec: { taints }, status });
}

export const cordoned = (plain: ApiObject) =>
  merge(plain, {
    spec: { unschedulable: true, taints: [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] },
  });

export interface Workload {
  /** Its Deployment and ReplicaSet. */
  owners: ApiObject[];
  /** A new pod, running on the node if one is given. */
  pod(node?: number): ApiObject;
}

let serial = 0;

function workload(app: string, index: number, requests: object, rules: object, replicas: number): Workload {
  const namespace = NAMESPACES[index % NAMESPACES.length];
  const labels = { ...SAMPLE.metadata.labels, app };
  const containers = [{ ...SAMPLE.spec.containers[0], resources: { requests, limits: requests } }];
  const spec = { ...SAMPLE.spec, nodeName: undefined, containers, ...rules };
  const body = {
    spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    status: { replicas },
  };
  const under = ({ apiVersion, kind, metadata: { name, uid } }: ApiObject) => ({
    namespace,
    labels,
    ownerReferences: [{ apiVersion, kind, name, uid, controller: true }],
  });
  const deployment = object("apps/v1 Deployment", { namespace, name: app }, body);
  const name = `${app}-${labels["pod-template-hash"]}`;
  const replicaSet = object("apps/v1 ReplicaSet", { ...under(deployment), name }, body);
  return {
    owners: [deployment, replicaSet],
    pod: (node) =>
      object(
        "v1 Pod",
        { ...under(replicaSet), name: `${name}-${(serial++).toString(36).padStart(5, "z")}` },
        node === undefined
          ? { spec, status: { phase: "Pending", qosClass: "Guaranteed" } }
          : { spec: { ...spec, nodeName: `node-${node}` }, status: SAMPLE.status },
      ),
  };
}

/** Workloads that run, with the node of each of their pods. */
export const fillers = () =>
  Array.from({ length: (NODES * FILLERS_PER_NODE) / REPLICAS }, (_, index) => ({
    ...workload(`filler-${index}`, index, { cpu: "3500m", memory: "12Gi" }, {}, REPLICAS),
    nodes: Array.from({ length: REPLICAS }, (_, replica) => (index * REPLICAS + replica) % NODES),
  }));

/** What keeps a template's pods off the nodes. No two templates request the same, so none can share its verdicts. */
function obstacle(index: number, app: string): { requests: object; rules?: object; runsInEachZone?: true } {
  const small = { cpu: "100m", memory: `${100 + index}Mi` };
  const labelSelector = { matchLabels: { app } };
  const tenth = Math.floor(index / NAMESPACES.length) % 10;
  if (tenth < 2) return { requests: { ...small, [GPU]: String(1 + (index % 4)) } };
  if (tenth < 4) return { requests: small, rules: { nodeSelector: { pool: `pool-${index}` } } };
  if (tenth < 6) return { requests: { ...small, cpu: `${2100 + index}m` } };
  if (tenth < 7)
    return { requests: { ...small, memory: `${20_000 + index}Mi` }, rules: { nodeSelector: { pool: "general" } } };
  if (tenth < 8) return { requests: { ...small, cpu: `${20_000 + index}m` } };
  const apart = { requiredDuringSchedulingIgnoredDuringExecution: [{ labelSelector, topologyKey: ZONE }] };
  const spread = {
    labelSelector,
    topologyKey: ZONE,
    maxSkew: 1,
    minDomains: ZONES + 1,
    whenUnsatisfiable: "DoNotSchedule",
  };
  const rules = tenth < 9 ? { affinity: { podAntiAffinity: apart } } : { topologySpreadConstraints: [spread] };
  return { requests: small, rules, runsInEachZone: true };
}

/** Workloads of which `REPLICAS` pods fit nowhere, with the nodes of those that do run. */
export const waiters = () =>
  Array.from({ length: TEMPLATES }, (_, index) => {
    const app = `waiter-${index}`;
    const { requests, rules = {}, runsInEachZone } = obstacle(index, app);
    const nodes = runsInEachZone ? Array.from({ length: ZONES }, (_, zone) => index + zone) : [];
    return { ...workload(app, index, requests, rules, REPLICAS + nodes.length), nodes };
  });
