import { createHash } from "node:crypto";
import { type Ranked, Ranking } from "../../engine/ranking.js";
import { workloadId } from "../../engine/workloads/workload-store.js";
import type { IncidentRecord } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import { incident as plainCopy } from "../state/history-mappers.js";

/** So many ended incidents are kept, and as many again of the earlier ones that became stuck. */
export const MOST_KEPT = 10_000;

/** Only the store writes to it. */
export interface IncidentEntry extends Ranked {
  since: number;
  record: IncidentRecord;
}

/** The same in two replicas, where they agree on the start. It stays if the start is later found to be earlier. */
export function incidentId(workload: string, startedAt: Seconds): string {
  return createHash("sha256").update(`${workload} ${startedAt}`).digest("hex").slice(0, 16);
}

/** The incidents that last, and the last ones that have ended. */
export class IncidentStore {
  /** The latest to start comes first. */
  readonly ranking = new Ranking<IncidentEntry>();
  /** The latest end of any that was dropped, and of any stuck one. */
  readonly dropped = { any: 0, stuck: 0 };
  private readonly latest = new Map<string, IncidentEntry>();
  private readonly lasting = new Set<IncidentEntry>();
  /** These two are in the order of their ends. Short incidents are many, and must not push out those that paged. */
  private readonly recent = new Set<IncidentEntry>();
  private readonly earlierStuck = new Set<IncidentEntry>();

  get size(): number {
    return this.lasting.size + this.recent.size + this.earlierStuck.size;
  }

  /** By the workload's ID. */
  latestOf(workload: string): IncidentEntry | undefined {
    return this.latest.get(workload);
  }

  /** Adding them in this order gives the same store. */
  all(): IncidentEntry[] {
    return [...this.earlierStuck, ...this.recent, ...this.lasting];
  }

  add(record: IncidentRecord): IncidentEntry {
    const { id, namespace, ref, startedAt } = record;
    const entry = { rank: 0, since: -startedAt, namespace, name: ref.name, id, record };
    this.ranking.add(entry);
    this.latest.set(workloadId(namespace, ref), entry);
    this.file(entry);
    return entry;
  }

  update(entry: IncidentEntry, record: IncidentRecord): void {
    const hasMoved = !entry.record.course !== !record.course;
    // Each answer walks over all that have ended, which is quick only if they have one shape.
    entry.record = record.course ? record : plainCopy(record);
    if (entry.since !== -record.startedAt) {
      this.ranking.delete(entry);
      entry.since = -record.startedAt;
      this.ranking.add(entry);
    }
    if (!hasMoved) return;
    for (const set of [this.lasting, this.recent, this.earlierStuck]) set.delete(entry);
    this.file(entry);
  }

  private file(entry: IncidentEntry): void {
    (entry.record.course ? this.lasting : this.recent).add(entry);
    const old = takeOverflow(this.recent);
    if (old?.record.stuckAt !== undefined) this.earlierStuck.add(old);
    else if (old) this.drop(old);
    const oldStuck = takeOverflow(this.earlierStuck);
    if (oldStuck) this.drop(oldStuck);
  }

  private drop(entry: IncidentEntry): void {
    const { namespace, ref, stuckAt, blockedUntil } = entry.record;
    this.ranking.delete(entry);
    const workload = workloadId(namespace, ref);
    if (this.latest.get(workload) === entry) this.latest.delete(workload);
    this.dropped.any = Math.max(this.dropped.any, blockedUntil);
    if (stuckAt !== undefined) this.dropped.stuck = Math.max(this.dropped.stuck, blockedUntil);
  }
}

function takeOverflow(entries: Set<IncidentEntry>): IncidentEntry | undefined {
  const [oldest] = entries.size > MOST_KEPT ? entries : [];
  if (oldest) entries.delete(oldest);
  return oldest;
}
