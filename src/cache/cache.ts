import type { Seconds } from "../model/values.js";
import type { Change } from "../resources/changes.js";
import { hasOwnReason } from "../resources/events.js";
import { findResource, type Resource } from "../resources/index.js";
import type { EventRecord } from "../resources/records.js";
import { reportsRefusedPods } from "../text/refusals.js";
import { compact } from "./compact.js";
import type { Delta, ObjectDelta } from "./delta.js";
import { EventStore, hasMovedPast } from "./event-store.js";
import { familyOf, Preemptions } from "./preemptions.js";
import { RecordStore } from "./record-store.js";
import { SourceHealth } from "./source-health.js";

/** What an earlier run of holdup knew. */
export interface EarlierRun {
  readonly events: readonly EventRecord[];
  /** 0 if never. */
  lastSeenAt(namespace: string): Seconds;
}

const UNCHANGED: readonly Delta[] = [];

/** The cluster as it was last seen. `apply` is the only way to write to it. */
export class Cache {
  readonly records: Pick<RecordStore, "get" | "find" | "hasAny" | "list" | "all" | "byIndex" | "indexKeysOf">;
  readonly events: Pick<EventStore, "about" | "named" | "all">;
  readonly preemptions: Omit<Preemptions, "add">;
  readonly health: Omit<SourceHealth, "apply" | "leaveOutUnlisted">;
  private readonly recordStore: RecordStore;
  private readonly eventStore = new EventStore();
  private readonly preemptionStore = new Preemptions();
  private readonly sourceHealth = new SourceHealth();
  private readonly byName: ReadonlyMap<string, Resource>;
  private synced = false;

  constructor(
    readonly resources: readonly Resource[],
    private readonly now: () => Seconds,
    private readonly earlier: EarlierRun,
  ) {
    this.byName = new Map(resources.map((resource) => [resource.resource, resource]));
    this.records = this.recordStore = new RecordStore(this.byName);
    this.events = this.eventStore;
    this.preemptions = this.preemptionStore;
    this.health = this.sourceHealth;
  }

  apply(change: Change): readonly Delta[] {
    const { recordStore } = this;
    switch (change.type) {
      case "put":
        if (change.record.type === "event") return this.addEvent(change.record);
        return this.pruneEvents(recordStore.put(change.resource, compact(change.record)));
      case "delete":
        return this.pruneEvents(recordStore.delete(change.resource, change));
      case "synced":
        return this.sync();
      default: {
        // A resource that is not installed, or no longer watched, is as good as an empty list.
        const isAbsent = change.type === "dropped" || (change.type === "source" && change.status === "absent");
        if (change.type === "listing" || isAbsent) recordStore.beginList(change);
        const deletions = change.type === "listed" || isAbsent ? this.pruneEvents(recordStore.endList(change)) : [];
        const health = this.sourceHealth.apply(change, this.now());
        return health ? [...deletions, health] : deletions;
      }
    }
  }

  /** Saved events come after the lists, since the store keeps only so many about objects that it has not seen. */
  private sync(): readonly Delta[] {
    if (this.synced) return UNCHANGED;
    this.synced = true;
    this.sourceHealth.leaveOutUnlisted(this.now(), (namespace) => this.earlier.lastSeenAt(namespace));
    return [...this.earlier.events.flatMap((event) => this.addEvent(event)), { type: "synced" }];
  }

  private addEvent(event: EventRecord): readonly Delta[] {
    // An earlier release may have put them into a recording or a state file.
    if (hasOwnReason(event)) return UNCHANGED;
    const { namespace, name } = event.about;
    const declared = findResource(event.about, this.resources);
    const resource = declared?.resource ?? "";
    const object = this.recordStore.find(resource, namespace, name);
    const { group = "", kind } = event.about;
    const isStray = !object && event.warning && group.includes(".") && namespace !== "" && reportsRefusedPods(event);
    if (!isStray && !declared?.keepsEvent?.(event)) return UNCHANGED;
    if (declared?.type === "pod" && event.reason === "Preempted") {
      return this.preemptionStore.add(event)
        ? [{ type: "event", resource, namespace, name: familyOf(name) }]
        : UNCHANGED;
    }
    if (object?.type === "pod" && hasMovedPast(object, event)) return UNCHANGED;
    return this.eventStore.add(event, object !== undefined)
      ? [{ type: "event", resource, namespace, name, object, unseenOwner: isStray ? { group, kind, name } : undefined }]
      : UNCHANGED;
  }

  /** Events go with their object, and a healthy pod's once it has moved past them. */
  private pruneEvents(deltas: readonly ObjectDelta[]): readonly ObjectDelta[] {
    for (const { resource, before, after } of deltas) {
      const declared = this.byName.get(resource);
      if (!declared?.keepsEvent) continue;
      if (after && "createdAt" in after)
        this.eventStore.prune(declared.kind, after, (event) => after.type === "pod" && hasMovedPast(after, event));
      else if (before && "createdAt" in before) this.eventStore.forget(declared.kind, before);
    }
    return deltas;
  }
}
