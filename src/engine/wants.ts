import { type Observable, Subject } from "rxjs";
import { UidMap } from "../model/uid-map.js";
import type { Want } from "../resources/changes.js";

/** A want has gained its first reader, or lost its last. */
export interface Demand {
  /** The same for equal wants. */
  readonly key: string;
  readonly want: Want;
  readonly wanted: boolean;
}

/** What evidence the latest diagnoses have looked up. Any number of readers share one want. */
export class Wants {
  private readonly byReader = new UidMap<readonly Want[]>();
  private readonly counts = new Map<string, { readonly want: Want; readonly readers: number }>();
  private readonly demands = new Subject<Demand>();
  /** Hot. It emits in the middle of the engine's work. */
  readonly demands$: Observable<Demand> = this.demands;

  /** Replaces all that the reader with this ID wants. */
  set(id: string, wants?: readonly Want[]): void {
    if (!wants && this.byReader.size === 0) return;
    const old = this.byReader.get(id);
    // Counted up first, so that a want which stays never drops to zero.
    if (wants) for (const want of wants) this.count(want, 1);
    if (old) for (const want of old) this.count(want, -1);
    if (wants) this.byReader.set(id, wants);
    else if (old) this.byReader.delete(id);
  }

  all(): Want[] {
    return Array.from(this.counts.values(), ({ want }) => want);
  }

  private count(want: Want, change: 1 | -1): void {
    const key = `${want.resource}/${want.namespace}`;
    const before = this.counts.get(key)?.readers ?? 0;
    const readers = before + change;
    if (readers === 0) this.counts.delete(key);
    else this.counts.set(key, { want, readers });
    if (before === 0 || readers === 0) this.demands.next({ key, want, wanted: readers > 0 });
  }
}
