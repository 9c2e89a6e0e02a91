/** Which pods are on which node. It is kept only while some pod that the scheduler has refused needs it. */
import type { Cache } from "../../cache/cache.js";
import type { ObjectDelta, ObjectRecord } from "../../cache/delta.js";
import { type Coverage, NodeInfo, Snapshot, type SnapshotSource } from "../../diagnose/placement/snapshot.js";
import { conditionOf } from "../../diagnose/support/pods.js";
import { equal } from "../../model/equal.js";
import type { Seconds } from "../../model/values.js";
import { nodes, otherPods, pods } from "../../resources/index.js";
import type { PodRecord } from "../../resources/records.js";

/** Work is counted in pods diagnosed, as the engine's turns are. This many nodes or pods are walked over in that time. */
const VISITS_PER_DIAGNOSIS = 100;
/** Such walks are several times slower before they are compiled and during a collection, so they end a turn sooner. */
const TURN_MARGIN = 4;
/** Diagnosing the refused pods again waits a second for each this much work that it took, about a tenth of a core. */
const WORK_PER_SECOND = 3000;
/** Up to this many nodes a snapshot is always current. With more, it may be a second old. */
const FEW_NODES = 200;
/** With more nodes, taking the first snapshot and judging a pod by it is too much for one turn. */
const MANY_NODES = 1000;
const USUAL_RESOURCES = ["cpu", "memory", "pods"];

/** The node whose room the pod takes, or is about to. */
function nodeOf(record: ObjectRecord | undefined): string | undefined {
  if (record?.type !== "pod" || record.phase === "Succeeded" || record.phase === "Failed") return undefined;
  return record.node ?? record.nominatedNode;
}

/** The scheduler has counted the nodes that refuse it, so its diagnosis will look at a snapshot. */
function isRefused(record: ObjectRecord | undefined): boolean {
  if (record?.type !== "pod" || record.node !== undefined) return false;
  return / nodes are available: \d/.test(conditionOf(record, "PodScheduled")?.message ?? "");
}

/** Most changes of a pod are to its status, which the scheduler does not look at. */
function takesTheSame(a: PodRecord, b: PodRecord): boolean {
  return (
    a.node === b.node &&
    a.deletedAt === undefined &&
    b.deletedAt === undefined &&
    equal(a.spec, b.spec) &&
    equal(a.labels, b.labels)
  );
}

export class Occupancy {
  /** Undefined while nobody needs it. An array is replaced when what it takes of the node changes. */
  private byNode?: Map<string, PodRecord[]>;
  private readonly infos = new Map<string, NodeInfo>();
  private latest?: { readonly snapshot: Snapshot; readonly at: Seconds };
  private isStale = false;
  /** The first refused pod has come, and has not been diagnosed yet. */
  private isAwaited = false;
  /** Something has changed since the refused pods were last queued. */
  private isWakeOwed = false;
  private wokenAt: Seconds = 0;
  private workSinceWake = 0;
  private unbilled = 0;

  constructor(
    private readonly cache: Cache,
    private readonly workloadOf: SnapshotSource["workloadOf"],
  ) {}

  snapshot(now: Seconds): Snapshot {
    this.workSinceWake++;
    const { latest } = this;
    const mayLag = latest?.at === now && latest.snapshot.nodes.length > FEW_NODES;
    if (latest && (!this.isStale || mayLag)) return latest.snapshot;
    if (!this.byNode) this.wokenAt = now;
    this.isStale = false;
    this.latest = { snapshot: this.take(), at: now };
    return this.latest.snapshot;
  }

  /** While this holds, a pod without a node should wait in the queue for `prepare`. */
  isPreparing(): boolean {
    return this.isAwaited && this.cache.records.list(nodes).length > MANY_NODES;
  }

  /** Does one turn of the work for a large cluster's first snapshot. False if there is none to do. */
  prepare(now: Seconds): boolean {
    if (!this.isPreparing()) {
      this.isAwaited = false;
      return false;
    }
    // The first turn takes the snapshot, and the second makes its sums.
    if (!this.byNode) {
      this.snapshot(now);
      return true;
    }
    for (const info of this.infos.values()) for (const resource of USUAL_RESOURCES) info.capacity(resource);
    this.isAwaited = false;
    return true;
  }

  follow({ resource, before, after }: ObjectDelta): void {
    const { byNode } = this;
    if (!byNode) {
      this.isAwaited ||= isRefused(after);
      return;
    }
    if (resource === nodes.resource) {
      this.invalidate((after ?? before)?.name ?? "");
      return;
    }
    const [from, to] = [nodeOf(before), nodeOf(after)];
    const old = from === undefined ? undefined : byNode.get(from);
    if (old && from === to && before?.type === "pod" && after?.type === "pod" && takesTheSame(before, after)) {
      // So that the old record can be collected.
      old[old.indexOf(before)] = after;
      return;
    }
    if (from !== undefined) {
      const left = old?.filter((pod) => pod !== before) ?? [];
      if (left.length > 0) byNode.set(from, left);
      else byNode.delete(from);
      this.invalidate(from);
    }
    if (to !== undefined && after?.type === "pod") {
      byNode.set(to, [...(byNode.get(to) ?? []), after]);
      this.invalidate(to);
    }
  }

  /** When those that have looked at a snapshot are to be diagnosed again. A cluster that is small does not wait. */
  dueAt(): Seconds {
    if (!this.isWakeOwed) return Infinity;
    const least = this.infos.size > FEW_NODES ? 1 : 0;
    return this.wokenAt + Math.max(least, Math.floor(this.workSinceWake / WORK_PER_SECOND));
  }

  /** Call as they are queued. If there are none, everything is let go. */
  markWoken(now: Seconds, hasReaders: boolean): void {
    this.latest = undefined;
    this.isWakeOwed = false;
    this.wokenAt = now;
    this.workSinceWake = 0;
    if (hasReaders) return;
    this.byNode = undefined;
    this.infos.clear();
  }

  /** The work that has been done on snapshots since the last call. */
  takeWork(): number {
    const work = this.unbilled;
    this.unbilled = 0;
    return work;
  }

  private readonly charge = (visits: number): void => {
    this.unbilled += (visits / VISITS_PER_DIAGNOSIS) * TURN_MARGIN;
    this.workSinceWake += visits / VISITS_PER_DIAGNOSIS;
  };

  private invalidate(node: string): void {
    this.infos.delete(node);
    this.isStale = this.isWakeOwed = true;
  }

  private take(): Snapshot {
    const { records, health } = this.cache;
    const byNode = (this.byNode ??= this.gather());
    // An old picture of the nodes would give a wrong cause.
    const all = health.isTrusted(nodes.resource, "") ? records.list(nodes) : [];
    const infos = all.map((node) => {
      const info = this.infos.get(node.name) ?? new NodeInfo(node, byNode.get(node.name) ?? []);
      this.infos.set(node.name, info);
      return info;
    });
    this.charge(infos.length);
    return new Snapshot(all, infos, { coverage: this.coverage(), workloadOf: this.workloadOf, charge: this.charge });
  }

  private gather(): Map<string, PodRecord[]> {
    const byNode = new Map<string, PodRecord[]>();
    for (const { resource } of [pods, otherPods]) {
      for (const pod of this.cache.records.all({ resource, namespace: "" })) {
        const node = nodeOf(pod);
        if (node !== undefined && pod.type === "pod" && !byNode.get(node)?.push(pod)) byNode.set(node, [pod]);
        this.charge(2);
      }
    }
    return byNode;
  }

  private coverage(): Coverage {
    const { health } = this.cache;
    const hasAll = ({ resource }: typeof otherPods): boolean =>
      health.wasListed(resource, "") && health.isTrusted(resource, "");
    return health.namespaces().length === 0 ? "file" : hasAll(pods) || hasAll(otherPods) ? "cluster" : "namespaces";
  }
}
