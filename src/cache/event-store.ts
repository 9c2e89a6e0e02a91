import { equal } from "../model/equal.js";
import type { EventRecord, Meta, PodRecord } from "../resources/records.js";

const PER_OBJECT = 16;
/** Past this many in all, each object keeps only its last few: about 100 MiB of ordinary events. */
const CROWDED_AT = 300_000;
const PER_OBJECT_WHEN_CROWDED = 3;
/** Objects that events name and holdup has not seen. Most were deleted within the hour; a few are about to arrive. */
const MAX_STRANGERS = 10_000;
const NONE: readonly EventRecord[] = [];

interface Named {
  readonly namespace: string;
  readonly name: string;
}

function keyOf(kind: string, { namespace, name }: Named): string {
  return `${kind}/${namespace}/${name}`;
}

/** An event never speaks of a new object of the same name. */
function concerns({ about, lastAt }: EventRecord, object: Meta): boolean {
  return about.uid === undefined ? lastAt >= object.createdAt : about.uid === object.uid;
}

function repeats(a: EventRecord, b: EventRecord): boolean {
  return (
    a.reason === b.reason &&
    a.message === b.message &&
    a.about.uid === b.about.uid &&
    a.about.container === b.about.container
  );
}

/** Oldest first. Ties are broken by content, so that the order of arrival does not matter. */
function chronological(a: EventRecord, b: EventRecord): number {
  return a.lastAt - b.lastAt || a.firstAt - b.firstAt || (a.name + a.message < b.name + b.message ? -1 : 1);
}

/** The oldest of the commonest reason, so that a flood of one kind does not push out the rest. */
function leastTelling(events: readonly EventRecord[]): number {
  const counts = events.map(({ reason }) => events.filter((other) => other.reason === reason).length);
  return counts.indexOf(Math.max(...counts));
}

/** A pod that became ready, and has never restarted, has moved past all that was said before. */
export function hasMovedPast(pod: PodRecord, event: EventRecord): boolean {
  return (
    pod.readyAt !== undefined &&
    event.lastAt <= pod.readyAt &&
    pod.deletedAt === undefined &&
    pod.statuses.every(({ restarts }) => restarts === 0)
  );
}

/** Events by the object they are about. They stay for as long as it does, since a cause must outlive its event. */
export class EventStore {
  private readonly byObject = new Map<string, readonly EventRecord[]>();
  private readonly strangers = new Set<string>();
  private size = 0;

  about(kind: string, object: Meta): readonly EventRecord[] {
    return this.byObject.get(keyOf(kind, object))?.filter((event) => concerns(event, object)) ?? NONE;
  }

  /** About any object that has had this name. */
  named(kind: string, namespace: string, name: string): readonly EventRecord[] {
    return this.byObject.get(keyOf(kind, { namespace, name })) ?? NONE;
  }

  *all(): Generator<EventRecord> {
    for (const [key, events] of this.byObject) if (!this.strangers.has(key)) yield* events;
  }

  /** Returns whether it was news. */
  add(event: EventRecord, objectIsKnown: boolean): boolean {
    const key = keyOf(event.about.kind, event.about);
    const events = this.byObject.get(key) ?? NONE;
    const twin = events.find((other) => repeats(other, event));
    if (twin && twin.firstAt <= event.firstAt && twin.lastAt >= event.lastAt && twin.count >= event.count) return false;
    const merged = twin && {
      ...(twin.lastAt > event.lastAt ? twin : event),
      firstAt: Math.min(twin.firstAt, event.firstAt),
      count: Math.max(twin.count, event.count),
    };
    // A third of an event's size is the name of its object.
    const about = events.find((other) => equal(other.about, event.about))?.about ?? event.about;
    const kept = [...events.filter((other) => other !== twin), { ...(merged ?? event), about }].sort(chronological);
    const room = this.size > CROWDED_AT ? PER_OBJECT_WHEN_CROWDED : PER_OBJECT;
    while (kept.length > room) kept.splice(leastTelling(kept), 1);
    this.set(key, kept.slice());
    if (!objectIsKnown) this.admitStranger(key);
    return true;
  }

  /** Call when an object arrives or changes: its events are no stranger's, and some may be spent. */
  settle(kind: string, object: Meta, isSpent: (event: EventRecord) => boolean): void {
    if (this.size === 0) return;
    const key = keyOf(kind, object);
    const events = this.byObject.get(key);
    if (!events) return;
    this.strangers.delete(key);
    this.set(
      key,
      events.filter((event) => !(concerns(event, object) && isSpent(event))),
    );
  }

  /** Call when an object is gone. What is left may be about a successor that has not arrived yet. */
  forget(kind: string, object: Meta): void {
    this.settle(kind, object, () => true);
    const key = keyOf(kind, object);
    if (this.byObject.has(key)) this.admitStranger(key);
  }

  private admitStranger(key: string): void {
    this.strangers.add(key);
    if (this.strangers.size <= MAX_STRANGERS) return;
    // A tenth at once: taking a Set's first entry costs as much as all the deletions before it.
    for (const oldest of [...this.strangers].slice(0, MAX_STRANGERS / 10)) {
      this.strangers.delete(oldest);
      this.set(oldest, NONE);
    }
  }

  private set(key: string, events: readonly EventRecord[]): void {
    this.size += events.length - (this.byObject.get(key)?.length ?? 0);
    if (events.length > 0) this.byObject.set(key, events);
    else this.byObject.delete(key);
  }
}
