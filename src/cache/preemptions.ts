import { LRUCache } from "lru-cache";
import type { EventRecord } from "../resources/records.js";

const MOST_FAMILIES = 1000;
const PER_FAMILY = 16;

/** What the names of one controller's pods have in common: all but the random or numbered end. */
export function familyOf(podName: string): string {
  return podName.replace(/-[^-]*$/, "");
}

/** `Preempted` events. Unlike others they outlive their pod, since it is that pod's replacement that they explain. */
export class Preemptions {
  private readonly byFamily = new LRUCache<string, readonly EventRecord[]>({ max: MOST_FAMILIES });

  /** Oldest first. */
  near(namespace: string, podName: string): readonly EventRecord[] {
    return this.byFamily.get(`${namespace}/${familyOf(podName)}`) ?? [];
  }

  all(): EventRecord[] {
    return [...this.byFamily.values()].flat();
  }

  /** Returns whether it was new. */
  add(event: EventRecord): boolean {
    const { namespace, name } = event.about;
    const known = this.near(namespace, name);
    if (known.some(({ uid }) => uid === event.uid)) return false;
    const kept = [...known, event].sort((a, b) => a.lastAt - b.lastAt || (a.name < b.name ? -1 : 1));
    this.byFamily.set(`${namespace}/${familyOf(name)}`, kept.slice(-PER_FAMILY));
    return true;
  }
}
