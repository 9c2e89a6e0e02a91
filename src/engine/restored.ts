import type { EarlierRun } from "../cache/cache.js";
import { LONG_OUTAGE } from "../cache/source-health.js";
import type { Departed } from "../model/answers.js";
import type { Coverage, IncidentRecord, PastStartups } from "../model/incident.js";
import type { Seconds } from "../model/values.js";
import type { EventRecord } from "../resources/records.js";
import { MemberEntry, type WorkloadEntry } from "./entries.js";
import { Timeline } from "./members/timeline.js";
import type { SavedItem, SavedMember, SavedState, SavedWorkload } from "./saved.js";
import type { WorkloadStatus } from "./workloads/workload-store.js";

/** Saved state, held until the first full picture of every namespace has taken from it what still applies. */
export class Restored implements EarlierRun {
  private readonly savedAt: Seconds;
  private items: readonly SavedItem[];
  private readonly members = new Map<string, SavedMember>();
  private readonly unseenSince = new Map<string, Seconds>();

  constructor(saved: SavedState | undefined) {
    this.savedAt = saved?.savedAt ?? 0;
    this.items = saved?.items ?? [];
    for (const item of this.items) {
      if ("member" in item) this.members.set(item.member.id, item.member);
      if ("unseen" in item) this.unseenSince.set(item.unseen.namespace, item.unseen.since);
    }
  }

  get events(): readonly EventRecord[] {
    return this.items.flatMap((item) => ("event" in item ? [item.event] : []));
  }

  get departed(): readonly Departed[] {
    return this.items.flatMap((item) => ("departed" in item ? [item.departed] : []));
  }

  get incidents(): readonly IncidentRecord[] {
    return this.items.flatMap((item) => ("incident" in item ? [item.incident] : []));
  }

  /** Absent in the file of a release that kept no incidents. */
  get coverage(): Coverage | undefined {
    return this.items.find((item) => "coverage" in item)?.coverage;
  }

  get startups(): readonly PastStartups[] {
    return this.items.flatMap((item) => ("startups" in item ? [item.startups] : []));
  }

  lastSeenAt(namespace: string): Seconds {
    return this.unseenSince.get(namespace) ?? this.savedAt;
  }

  /** Workloads with a spell or a failure, which may have no members just now. One can come twice. */
  *workloads(now: Seconds): Generator<Pick<SavedWorkload, "namespace" | "ref"> & { status: WorkloadStatus }> {
    for (const item of this.items) {
      if ("outcomes" in item) {
        const { namespace, ref, labels, ...outcomes } = item.outcomes;
        yield { namespace, ref, status: { labels, outcomes } };
      } else if ("workload" in item) {
        const { namespace, ref, labels, troubles } = item.workload;
        if (now - this.lastSeenAt(namespace) <= LONG_OUTAGE) yield { namespace, ref, status: { labels, troubles } };
      }
    }
  }

  takeMember(
    id: string,
    subject: MemberEntry["subject"],
    workload: WorkloadEntry,
    now: Seconds,
  ): MemberEntry | undefined {
    const saved = this.members.get(id);
    const first = saved?.timeline[0];
    if (!saved || !first) return undefined;
    this.members.delete(id);
    const timeline = new Timeline(first);
    for (const entry of saved.timeline) timeline.add(entry);
    Object.assign(timeline, { older: saved.older, stateSince: saved.stateSince });
    const { estimated, wasReady, memory, lastBlocked, spell: resumed } = saved;
    const notes = (memory ?? lastBlocked ?? resumed) ? { memory, lastBlocked, resumed } : undefined;
    return Object.assign(new MemberEntry(id, subject, workload, timeline, now), {
      estimated,
      wasReady,
      notes,
      witnessed: true,
    });
  }

  /** What must be saved again while a namespace has not been listed. A saved member does not say which is its own. */
  *unclaimed(isUnlisted: (namespace: string) => boolean): Generator<SavedItem> {
    for (const member of this.members.values()) yield { member };
    for (const event of this.events) if (isUnlisted(event.about.namespace)) yield { event };
  }

  discard(): void {
    this.items = [];
    this.members.clear();
  }
}
