import { equal } from "../model/equal.js";
import type { EventRecord, Meta, PodRecord } from "../resources/records.js";

const PER_OBJECT = 16;
/** Past this many in all, each object keeps only its last few: about 100 MiB of ordinary events. */
const CROWDED_AT = 300_000;
const PER_OBJECT_WHEN_CROWDED = 3;
/** Objects that events name and holdup has not seen. Most were deleted within the hour; a few are about to arrive. */
const MAX_UNSEEN = 10_000;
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

/** A storage error's retries each bring a new request id or time, while the error that began them is not repeated. */
const RETRIED = new Set(["FailedAttachVolume", "FailedMount", "FailedMapVolume", "ProvisioningFailed"]);

function firstOfCommonest(keys: readonly string[]): number {
  const counts = keys.map((key) => keys.filter((other) => other === key).length);
  return counts.indexOf(Math.max(...counts));
}

/** The oldest of the commonest reason, so that a flood of one kind does not push out the rest. */
function leastTelling(events: readonly EventRecord[]): number {
  const oldest = firstOfCommonest(events.map(({ reason }) => reason));
  const flood = events[oldest]?.reason ?? "";
  if (!RETRIED.has(flood)) return oldest;
  const rivals = events.filter(({ reason }) => reason === flood);
  const wordings = rivals.map(({ message }) => message.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "" : word)));
  const retry = rivals[firstOfCommonest(wordings)];
  return retry ? events.indexOf(retry) : oldest;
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
  /** Keys of objects that events name and the cache does not hold, oldest first. */
  private readonly unseen = new Set<string>();
  private size = 0;

  about(kind: string, object: Meta): readonly EventRecord[] {
    return this.byObject.get(keyOf(kind, object))?.filter((event) => concerns(event, object)) ?? NONE;
  }

  /** About any object that has had this name. */
  named(kind: string, namespace: string, name: string): readonly EventRecord[] {
    return this.byObject.get(keyOf(kind, { namespace, name })) ?? NONE;
  }

  *all(): Generator<EventRecord> {
    for (const [key, events] of this.byObject) if (!this.unseen.has(key)) yield* events;
  }

  /** Returns whether it told anything new. */
  add(event: EventRecord, objectIsKnown: boolean): boolean {
    const key = keyOf(event.about.kind, event.about);
    const events = this.byObject.get(key) ?? NONE;
    const repeat = events.find((other) => repeats(other, event));
    if (repeat && repeat.firstAt <= event.firstAt && repeat.lastAt >= event.lastAt && repeat.count >= event.count)
      return false;
    const merged = repeat && {
      ...(repeat.lastAt > event.lastAt ? repeat : event),
      firstAt: Math.min(repeat.firstAt, event.firstAt),
      count: Math.max(repeat.count, event.count),
    };
    // A third of an event's size is the name of its object.
    const about = events.find((other) => equal(other.about, event.about))?.about ?? event.about;
    const kept = [...events.filter((other) => other !== repeat), { ...(merged ?? event), about }].sort(chronological);
    const room = this.size > CROWDED_AT ? PER_OBJECT_WHEN_CROWDED : PER_OBJECT;
    while (kept.length > room) kept.splice(leastTelling(kept), 1);
    this.set(key, kept.slice());
    if (!objectIsKnown) this.markUnseen(key);
    return true;
  }

  /** Call when an object arrives or changes. Its events are then kept for as long as it is, but for the obsolete ones. */
  prune(kind: string, object: Meta, isObsolete: (event: EventRecord) => boolean): void {
    if (this.size === 0) return;
    const key = keyOf(kind, object);
    const events = this.byObject.get(key);
    if (!events) return;
    this.unseen.delete(key);
    this.set(
      key,
      events.filter((event) => !(concerns(event, object) && isObsolete(event))),
    );
  }

  /** Call when an object is gone. What is left may be about a successor that has not arrived yet. */
  forget(kind: string, object: Meta): void {
    this.prune(kind, object, () => true);
    const key = keyOf(kind, object);
    if (this.byObject.has(key)) this.markUnseen(key);
  }

  private markUnseen(key: string): void {
    this.unseen.add(key);
    if (this.unseen.size <= MAX_UNSEEN) return;
    // A tenth at once: taking a Set's first entry costs as much as all the deletions before it.
    for (const oldest of [...this.unseen].slice(0, MAX_UNSEEN / 10)) {
      this.unseen.delete(oldest);
      this.set(oldest, NONE);
    }
  }

  private set(key: string, events: readonly EventRecord[]): void {
    this.size += events.length - (this.byObject.get(key)?.length ?? 0);
    if (events.length > 0) this.byObject.set(key, events);
    else this.byObject.delete(key);
  }
}
