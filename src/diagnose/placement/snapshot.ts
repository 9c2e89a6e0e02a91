/** The nodes and the pods on them at one moment, as the scheduler keeps them. All sums are made when first asked for. */
import type { ObjectRef } from "../../model/blocker.js";
import type { HostPort, NodeRecord, PodRecord, PodSpec } from "../../resources/records.js";
import { requestsOf, unitsOf } from "./requests.js";

export interface Capacity {
  readonly allocatable: number;
  /** Negative on a node that has been given more than it has. */
  readonly free: number;
}

/** An init container has ended before the pod runs, so it holds no port. */
export function hostPortsOf({ containers }: PodSpec): readonly HostPort[] {
  return containers.flatMap(({ role, hostPorts = [] }) => (role === "init" ? [] : hostPorts));
}

/** One node. It is reused by later snapshots until the node or its pods change. */
export class NodeInfo {
  /** Those that have the node, and have not finished. */
  readonly pods: readonly PodRecord[];
  /** Those for which the scheduler is making room here. */
  readonly nominees: readonly PodRecord[];
  readonly withHostPorts: readonly PodRecord[];
  readonly withAntiAffinity: readonly PodRecord[];
  private readonly capacities = new Map<string, Capacity>();

  /** `occupants` are both the pods and the nominees. */
  constructor(
    readonly node: NodeRecord,
    occupants: readonly PodRecord[],
  ) {
    this.nominees = those(occupants, (pod) => pod.node === undefined);
    this.pods = this.nominees.length === 0 ? occupants : occupants.filter((pod) => pod.node !== undefined);
    this.withHostPorts = those(this.pods, ({ spec }) => spec.containers.some(({ hostPorts }) => hostPorts));
    this.withAntiAffinity = those(this.pods, ({ spec }) => spec.podAntiAffinity !== undefined);
  }

  capacity(resource: string): Capacity {
    let capacity = this.capacities.get(resource);
    if (!capacity) {
      const allocatable = unitsOf(resource, this.node.allocatable[resource]);
      const requested = this.pods.reduce((sum, { spec }) => sum + (requestsOf(spec).get(resource) ?? 0), 0);
      capacity = { allocatable, free: allocatable - requested };
      this.capacities.set(resource, capacity);
    }
    return capacity;
  }
}

const NO_PODS: readonly PodRecord[] = [];

function those(pods: readonly PodRecord[], test: (pod: PodRecord) => boolean): readonly PodRecord[] {
  return pods.some(test) ? pods.filter(test) : NO_PODS;
}

/** Whose pods holdup sees: every namespace's, only some namespaces', or those that someone saved in a file. */
export type Coverage = "cluster" | "namespaces" | "file";

export interface SnapshotSource {
  readonly coverage: Coverage;
  workloadOf(pod: PodRecord): Required<ObjectRef>;
  /** Told how many nodes and pods a diagnosis has walked over, so that the engine can pace itself. */
  charge(visits: number): void;
}

export class Snapshot {
  private byName?: ReadonlyMap<string, NodeInfo>;
  private byNamespace?: ReadonlyMap<string, readonly PodRecord[]>;
  private repelling?: readonly PodRecord[];

  /** `infos` has one entry for each of `nodes`, which are sorted by name and are the same array until one changes. */
  constructor(
    readonly nodes: readonly NodeRecord[],
    readonly infos: readonly NodeInfo[],
    readonly source: SnapshotSource,
  ) {}

  info(name: string | undefined): NodeInfo | undefined {
    this.byName ??= new Map(this.infos.map((info) => [info.node.name, info]));
    return this.byName.get(name ?? "");
  }

  /** The pods that have a node, by namespace. */
  namespaces(): ReadonlyMap<string, readonly PodRecord[]> {
    if (this.byNamespace) return this.byNamespace;
    const found = new Map<string, PodRecord[]>();
    for (const { pods } of this.infos) {
      this.source.charge(pods.length);
      for (const pod of pods) if (!found.get(pod.namespace)?.push(pod)) found.set(pod.namespace, [pod]);
    }
    return (this.byNamespace = found);
  }

  withAntiAffinity(): readonly PodRecord[] {
    return (this.repelling ??= this.infos.flatMap(({ withAntiAffinity }) => withAntiAffinity));
  }
}

export const NO_NODES = new Snapshot([], [], {
  coverage: "file",
  workloadOf: ({ namespace, name }) => ({ kind: "Pod", namespace, name }),
  charge: () => undefined,
});
