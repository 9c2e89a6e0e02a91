import type { WorkloadRef } from "../../model/answers.js";
import { WorkloadEntry } from "../entries.js";
import { Rank, Ranking } from "../ranking.js";
import type { WorkloadSnapshot } from "../transition.js";

export type WorkloadStatus = Partial<
  Pick<
    WorkloadEntry,
    | "rank"
    | "since"
    | "labels"
    | "memberLabels"
    | "shown"
    | "phase"
    | "rollup"
    | "troubles"
    | "outcomes"
    | "rollouts"
    | "spare"
    | "service"
    | "restsUntil"
  >
>;

export function workloadId(namespace: string, { group, kind, name }: WorkloadRef): string {
  return [namespace, group, kind, name].join("/");
}

/** Every workload, with the order of those that are shown. */
export class WorkloadStore {
  readonly ranking = new Ranking<WorkloadEntry>();
  private readonly byId = new Map<string, WorkloadEntry>();
  private readonly inTrouble = new Set<WorkloadEntry>();
  /** By `KIND.GROUP`. */
  private readonly kindCounts = new Map<string, { readonly group: string; readonly kind: string; workloads: number }>();

  /** Those that are shown, and have failed, are not whole or are in a spell. */
  get troubled(): ReadonlySet<WorkloadEntry> {
    return this.inTrouble;
  }

  get(id: string): WorkloadEntry | undefined {
    return this.byId.get(id);
  }

  all(): Iterable<WorkloadEntry> {
    return this.byId.values();
  }

  /** Those that have workloads. */
  kinds(): Pick<WorkloadRef, "group" | "kind">[] {
    return [...this.kindCounts.values()];
  }

  /** Of any kind. */
  named(namespace: string, name: string): WorkloadEntry[] {
    return this.kinds().flatMap((kind) => this.byId.get(workloadId(namespace, { ...kind, name })) ?? []);
  }

  getOrCreate(namespace: string, ref: WorkloadRef): WorkloadEntry {
    const id = workloadId(namespace, ref);
    let workload = this.byId.get(id);
    if (!workload) {
      workload = new WorkloadEntry(id, namespace, ref);
      this.byId.set(id, workload);
      this.countKind(ref, 1);
    }
    return workload;
  }

  update(workload: WorkloadEntry, status: WorkloadStatus): void {
    const { rank = workload.rank, since = workload.since, shown = workload.shown } = status;
    const keepsItsPlace = rank === workload.rank && since === workload.since && shown === workload.shown;
    if (!keepsItsPlace) this.unindex(workload);
    else this.inTrouble.delete(workload);
    Object.assign(workload, status);
    if (workload.shown && !keepsItsPlace) this.ranking.add(workload);
    if (workload.shown && workload.rank !== Rank.Fine) this.inTrouble.add(workload);
  }

  remove(workload: WorkloadEntry): void {
    this.unindex(workload);
    if (this.byId.delete(workload.id)) this.countKind(workload.ref, -1);
  }

  private unindex(workload: WorkloadEntry): void {
    if (!workload.shown) return;
    this.ranking.delete(workload);
    this.inTrouble.delete(workload);
  }

  private countKind({ group, kind }: WorkloadRef, by: 1 | -1): void {
    const key = `${kind}.${group}`;
    const entry = this.kindCounts.get(key) ?? { group, kind, workloads: 0 };
    if ((entry.workloads += by) > 0) this.kindCounts.set(key, entry);
    else this.kindCounts.delete(key);
  }
}

/** Undefined until it has been reconciled. */
export function snapshotOf({
  phase,
  rank,
  rollup,
  troubles,
  outcomes,
  rollouts,
  spare,
}: WorkloadEntry): WorkloadSnapshot | undefined {
  return (
    phase && {
      phase,
      blocked: rank <= Rank.Blocked,
      stuck: rank === Rank.Stuck,
      rollup,
      troubles,
      outcomes,
      rollouts,
      spare,
    }
  );
}
