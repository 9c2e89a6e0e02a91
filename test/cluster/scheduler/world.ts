// A random cluster while it is being made up: nodes of mixed pools, the pods on them, and one pod to be placed.
import type { V1Node, V1Pod, V1PodSpec, V1Taint } from "@kubernetes/client-node";
import { HOME, HOSTNAME, TEAMS, ZONE, ZONES } from "./fixtures.js";
import type { Random } from "./random.js";
import { type Amounts, GPU, plainSpec, quantities, specRequesting } from "./requests.js";

export interface Machine {
  name: string;
  labels: Record<string, string>;
  taints: V1Taint[];
  cordoned: boolean;
  ready: "True" | "False" | "Unknown";
  allocatable: Amounts;
  /** What its pods hold. It aims the generator at the edge of fitting, and no assertion rests on it. */
  used: Amounts;
}

/** A pod that is bound to a node. One that has finished holds nothing; one that is terminating still does. */
export interface Holder {
  pod: V1Pod;
  state: "Running" | "Terminating" | "Succeeded" | "Failed";
}

export interface Cluster {
  nodes: V1Node[];
  holders: Holder[];
  pod: V1Pod;
}

/** The first node also takes the two pods of the barrier. */
const BARRIER_PODS = 2;
export const POD_LABELS = { app: "web", version: "2" };

const GI = 1024;
const POOLS = {
  general: { cpu: 4000, memory: 16 * GI, taints: [] },
  arm: { cpu: 8000, memory: 16 * GI, taints: [] },
  highmem: { cpu: 8000, memory: 64 * GI, taints: [{ key: "dedicated", value: "db", effect: "NoSchedule" }] },
  gpu: { cpu: 16_000, memory: 64 * GI, taints: [{ key: GPU, value: "present", effect: "NoSchedule" }] },
  spot: { cpu: 4000, memory: 16 * GI, taints: [{ key: "spot", value: "true", effect: "PreferNoSchedule" }] },
  control: {
    cpu: 2000,
    memory: 8 * GI,
    taints: [{ key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" }],
  },
} satisfies Record<string, { cpu: number; memory: number; taints: V1Taint[] }>;
type Pool = keyof typeof POOLS;

function machine(random: Random, pool: Pool, index: number): Machine {
  const { cpu, memory, taints } = POOLS[pool];
  const name = `${pool}-${index + 1}`;
  const labels = {
    [HOSTNAME]: name,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": pool === "arm" ? "arm64" : "amd64",
    generation: String(random.int(4, 7)),
    ...(pool === "control" ? { "node-role.kubernetes.io/control-plane": "" } : { pool }),
    ...(random.chance(93) && { [ZONE]: random.pick(ZONES) }),
  };
  const allocatable = { cpu, memory, "ephemeral-storage": 100 * GI, pods: 110, ...(pool === "gpu" && { [GPU]: 4 }) };
  const used = { pods: 0 };
  return { name, labels, taints: structuredClone(taints), cordoned: false, ready: "True", allocatable, used };
}

export class World {
  readonly machines: Machine[];
  readonly holders: Holder[] = [];
  /** What the pod requests, and its spec. */
  readonly wants: Amounts;
  readonly spec: V1PodSpec;

  constructor(readonly random: Random) {
    const others = random.some(["arm", "highmem", "gpu", "spot", "control"] as const, random.int(0, 3));
    const sizes: [Pool, number][] = [["general", random.int(2, 4)]];
    for (const pool of others) sizes.push([pool, pool === "control" ? 1 : random.int(1, 2)]);
    this.machines = sizes
      .flatMap(([pool, size]) => Array.from({ length: size }, (_, index) => machine(random, pool, index)))
      .slice(0, 8);
    this.machines[0]!.used.pods = BARRIER_PODS;
    this.wants = {
      cpu: random.pick([300, 500, 1000, 1500]),
      memory: random.pick([256, 1000, 2 * GI, 6 * GI]),
      ...(random.chance(15) && { "ephemeral-storage": 20 * GI }),
      ...(random.chance(others.includes("gpu") ? 30 : 1) && { [GPU]: random.int(1, 3) }),
    };
    this.spec = specRequesting(random, this.wants);
  }

  free = (node: Machine, resource: string) => (node.allocatable[resource] ?? 0) - (node.used[resource] ?? 0);

  /** Binds a pod to the node. */
  hold(
    node: Machine,
    app: string,
    options: { amounts?: Amounts; spec?: Partial<V1PodSpec>; labels?: object; namespace?: string } = {},
    state: Holder["state"] = "Running",
  ) {
    const { amounts, labels, namespace = this.random.pick(TEAMS) } = options;
    const base = amounts ? specRequesting(this.random, amounts) : plainSpec();
    const metadata = { namespace, name: `${app}-${this.holders.length}`, labels: { app, ...labels } };
    this.holders.push({ pod: { metadata, spec: { ...base, ...options.spec, nodeName: node.name } }, state });
    if (state === "Succeeded" || state === "Failed") return;
    for (const [resource, amount] of Object.entries({ ...amounts, pods: 1 }))
      node.used[resource] = (node.used[resource] ?? 0) + amount;
  }

  toCluster(): Cluster {
    const nodes = this.machines.map(({ name, labels, taints, cordoned, ready, allocatable }) => ({
      metadata: { name, labels },
      spec: { taints, unschedulable: cordoned },
      status: {
        capacity: quantities(allocatable),
        allocatable: quantities(allocatable),
        conditions: [{ type: "Ready", status: ready }],
      },
    }));
    const pod = { metadata: { namespace: HOME, name: "web", labels: POD_LABELS }, spec: this.spec };
    return { nodes, holders: this.holders, pod };
  }
}
