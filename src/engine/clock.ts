import type { SchedulerLike } from "rxjs";
import type { Seconds } from "../model/values.js";
import { OPERATORS } from "../workloads/adapters/index.js";
import { CONTROLLER_KINDS } from "../workloads/controllers/index.js";
import { WorkQueue, type Task } from "./work-queue.js";
import { Dependencies } from "./dependencies.js";
import { EventStore } from "../cache/event-store.js";
import type { Settings } from "./settings.js";
import { SourceHealth } from "../cache/source-health.js";
import { type OnChange, Store } from "../cache/record-store.js";
import { Tallies } from "../sinks/counters.js";
import type { WorkloadEntry } from "./workloads/workload.js";

/** A pod to look at, by its UID. The store says whether it is still there. */
export interface PodTask extends Task {
  readonly name: string;
}

/** What the parts of the tracker share: the cluster as it is known, the clock, and the work to do. */
export class World {
  readonly store: Store;
  readonly events = new EventStore();
  readonly sight = new SourceHealth();
  readonly dependencies = new Dependencies();
  readonly podAgenda = new WorkQueue<PodTask>();
  readonly workloadAgenda = new WorkQueue<WorkloadEntry>();
  readonly tallies = new Tallies(
    (namespace) => this.clock(namespace),
    () => this.scheduler.now(),
  );
  /** When the first full picture was in. */
  readyAt?: Seconds;
  /** Grows with each change that a state file would hold. */
  revision = 0;
  /** The clock has been corrected backwards, so times and deadlines may lie in the future. */
  wasSetBack = false;
  private latest = 0;

  constructor(
    readonly settings: Settings,
    readonly scheduler: SchedulerLike,
    onChange: OnChange,
  ) {
    this.store = new Store(onChange);
  }

  now(): Seconds {
    const now = Math.floor(this.scheduler.now() / 1000);
    this.wasSetBack ||= now < this.latest;
    this.latest = now;
    return now;
  }

  /** Since when changes in a namespace are seen as they happen; Infinity until its first list has been worked through. */
  watchedSince(namespace: string): Seconds {
    return Math.max(this.readyAt ?? Infinity, this.sight.joinedAt(namespace));
  }

  /** The time in a namespace, which stands still while its pods cannot be watched. */
  clock(namespace: string): Seconds {
    return this.sight.blindSince(namespace) ?? this.now();
  }
}

const PLURALS: ReadonlyMap<string, string> = new Map(
  ["Pod", "PersistentVolumeClaim", ...CONTROLLER_KINDS].map((kind) => [kind, `${kind.toLowerCase()}s`]),
);

/** The resources of everything that can own a pod or be one. */
export const OWNER_RESOURCES: readonly string[] = [
  "Pod",
  ...CONTROLLER_KINDS,
  ...OPERATORS.map(({ resource }) => resource.kind),
].flatMap((kind) => resourceOf(kind) ?? []);

/** The resource that holds a kind, if it is one that has events or children of interest. */
export function resourceOf(kind: string): string | undefined {
  const custom = OPERATORS.find(({ resource }) => resource.kind === kind)?.resource;
  return custom ? `${custom.plural}.${custom.group}` : PLURALS.get(kind);
}
