/** What the cluster cannot give back, out of the tracker and into it again. */
import type { ByState, WorkloadRef } from "../model/answers.js";
import type { Memory } from "../model/memory.js";
import type { EventRecord } from "../resources/records.js";
import type { Labels, Seconds } from "../model/values.js";
import { type Entry, Timeline } from "./members/timeline.js";
import type { Homes } from "./owner-index.js";
import { MemberEntry, type MemberSpell, type Notes } from "./members/member.js";
import type { Departed, Roster } from "./members/member-store.js";
import { LONG_OUTAGE } from "../cache/source-health.js";
import type { Outcomes, Troubles, WorkloadEntry } from "./workloads/workload.js";
import type { World } from "./clock.js";

export interface SavedMember {
  readonly id: string;
  readonly timeline: readonly Entry[];
  readonly older?: ByState;
  readonly stateSince: Seconds;
  readonly estimated: boolean;
  readonly wasReady: boolean;
  readonly spell?: Pick<MemberSpell, "since" | "estimated">;
  readonly memory?: Memory;
  readonly parting?: Notes["parting"];
}

export interface SavedWorkload {
  readonly namespace: string;
  readonly ref: WorkloadRef;
  readonly labels: Labels;
  readonly troubles: Troubles;
}

export type SavedItem =
  | { readonly outcomes: Omit<SavedWorkload, "troubles"> & Outcomes }
  /** A namespace that had been out of sight for a while when the file was written. */
  | { readonly unseen: { readonly namespace: string; readonly since: Seconds } }
  | { readonly member: SavedMember }
  | { readonly workload: SavedWorkload }
  | { readonly event: EventRecord }
  | { readonly departed: Departed };

export interface SavedState {
  readonly savedAt: Seconds;
  readonly items: readonly SavedItem[];
}

/** Yields undefined for what needs no saving, so that a writer can pause anywhere. The tracker may move meanwhile. */
export function* savedItems(
  world: World,
  homes: Homes,
  roster: Roster,
  restored?: Restored,
): Generator<SavedItem | undefined> {
  for (const { namespace, blindSince } of world.sight.namespaces()) {
    const since = world.sight.isUnlisted(namespace) ? restored?.savedAt(namespace) : blindSince;
    if (namespace !== "" && since !== undefined) yield { unseen: { namespace, since } };
  }
  yield* restored?.unclaimed(world) ?? [];
  for (const { id, history, estimated, wasReady, spell, notes, witnessed } of homes.members.values()) {
    if (!witnessed && !spell && !notes?.memory) {
      yield undefined;
      continue;
    }
    const { older, stateSince } = history;
    const clocks = {
      timeline: history.entries(),
      older,
      stateSince,
      spell: spell && { since: spell.since, estimated: spell.estimated },
    };
    yield { member: { id, ...clocks, estimated, wasReady, memory: notes?.memory, parting: notes?.parting } };
  }
  for (const { namespace, ref, labels, troubles, outcomes } of homes.workloads.values()) {
    if (outcomes) yield { outcomes: { namespace, ref, labels, ...outcomes } };
    yield troubles && { workload: { namespace, ref, labels, troubles } };
  }
  for (const event of world.events.all()) yield { event };
  for (const departed of [...roster.departed]) yield { departed };
}

/** Saved state, held until the first full picture of every namespace has taken from it what still applies. */
export class Restored {
  private readonly writtenAt: Seconds;
  private readonly unseen = new Map<string, Seconds>();
  private items: readonly SavedItem[];
  private readonly members = new Map<string, SavedMember>();

  constructor(saved: SavedState | undefined) {
    this.writtenAt = saved?.savedAt ?? 0;
    this.items = saved?.items ?? [];
    for (const item of this.items) {
      if ("member" in item) this.members.set(item.member.id, item.member);
      if ("unseen" in item) this.unseen.set(item.unseen.namespace, item.unseen.since);
    }
  }

  /** When the namespace was last seen; 0 if never. */
  savedAt(namespace: string): Seconds {
    return this.unseen.get(namespace) ?? this.writtenAt;
  }

  /** What must be saved again, for a namespace that has not been listed since. A member does not say which is its own. */
  *unclaimed({ sight }: World): Generator<SavedItem> {
    for (const member of this.members.values()) yield { member };
    for (const event of this.events) if (sight.isUnlisted(event.about.namespace)) yield { event };
  }

  get events(): readonly EventRecord[] {
    return this.items.flatMap((item) => ("event" in item ? [item.event] : []));
  }

  /** Brings back departed members, and the spells of workloads, which may have no members just now. */
  reopen(world: World, homes: Homes, roster: Roster): void {
    for (const item of this.items) {
      if ("departed" in item) roster.depart(item.departed);
      if ("outcomes" in item) {
        const { namespace, ref, labels, ...outcomes } = item.outcomes;
        world.workloadAgenda.push(Object.assign(homes.open(namespace, ref), { labels, outcomes }));
      }
      if (!("workload" in item) || world.now() - this.savedAt(item.workload.namespace) > LONG_OUTAGE) continue;
      const { namespace, ref, labels, troubles } = item.workload;
      world.workloadAgenda.push(Object.assign(homes.open(namespace, ref), { labels, troubles }));
    }
  }

  member(id: string, subject: MemberEntry["subject"], workload: WorkloadEntry, now: Seconds): MemberEntry | undefined {
    const saved = this.members.get(id);
    const first = saved?.timeline[0];
    if (!saved || !first) return undefined;
    this.members.delete(id);
    const history = new Timeline(first);
    for (const entry of saved.timeline) history.add(entry);
    Object.assign(history, { older: saved.older, stateSince: saved.stateSince });
    const { estimated, wasReady, memory, parting, spell: resumed } = saved;
    const notes = (memory ?? parting ?? resumed) ? { memory, parting, resumed } : undefined;
    return Object.assign(new MemberEntry(id, subject, workload, history, now), {
      estimated,
      wasReady,
      notes,
      witnessed: true,
    });
  }

  discard(): void {
    this.items = [];
    this.members.clear();
  }
}
