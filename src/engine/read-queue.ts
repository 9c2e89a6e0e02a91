import { type Observable, Subject } from "rxjs";
import { UidMap } from "../model/uid-map.js";
import type { Seconds } from "../model/values.js";
import type { Read } from "../resources/excerpts/index.js";
import { type Task, WorkQueue } from "./work-queue.js";

/** A blocked pod is often replaced by another like it, which must not cost a new request. */
export const LINGER = 300;
/** A read that failed, or the log of a container that runs on, is repeated at intervals that double. */
const FIRST_RETRY = 15;
const LAST_RETRY = 600;
/** So that one slow kubelet does not hold up all other reads. */
const MOST_UNDER_WAY = 8;

/** The reading of one excerpt, which any number of members share. */
export interface Investigation extends Task {
  readonly type: Read["type"];
  /** What each reader would have read. The earliest reader's is used, so the choice holds still. */
  readonly readers: Map<string, Read>;
  /** Of the last attempt. */
  version?: string;
  /** Repeats since the version changed. */
  repeats: number;
  hasRecord: boolean;
}

export interface Due {
  readonly investigation: Investigation;
  /** Absent for an excerpt that nobody wants any more, and that is to be forgotten. */
  readonly read?: Read;
}

/** Says which excerpt to read next: first those of stuck members, then other new ones, then those that are refreshed. */
export class ReadQueue {
  private readonly byReader = new UidMap<readonly Investigation[]>();
  private readonly investigations = new Map<string, Investigation>();
  private readonly urgent = new Set<Investigation>();
  private readonly ordinary = new Set<Investigation>();
  private readonly refreshes = new Set<Investigation>();
  private readonly deadlines = new WorkQueue<Investigation>();
  private readonly underWay = new Set<Investigation>();
  private readonly changes = new Subject<void>();
  /** Hot. It emits, in the middle of the engine's work, when `dueAt` may have changed. */
  readonly changed$: Observable<void> = this.changes;

  /** Some excerpt has not been tried yet, or not since its subject changed. */
  get isBusy(): boolean {
    return this.urgent.size + this.ordinary.size + this.underWay.size > 0;
  }

  /** Replaces all that the reader with this ID wants. */
  set(id: string, reads: readonly Read[] | undefined, now: Seconds): void {
    const old = this.byReader.get(id);
    if (!old && !reads) return;
    const dueAt = this.dueAt();
    const joined = reads?.map((read) => this.join(id, read));
    for (const each of old ?? []) if (!joined?.includes(each)) this.leave(id, each, now);
    if (joined) this.byReader.set(id, joined);
    else this.byReader.delete(id);
    if (this.dueAt() < dueAt) this.changes.next();
  }

  dueAt(): Seconds {
    const isWaiting = this.urgent.size + this.ordinary.size + this.refreshes.size > 0;
    return isWaiting && this.underWay.size < MOST_UNDER_WAY ? 0 : this.deadlines.dueAt();
  }

  /** Each read that it gives must be followed by a call of `finish`. */
  take(now: Seconds): Due[] {
    const due: Due[] = [];
    for (let each = this.deadlines.take(now); each; each = this.deadlines.take(now)) {
      if (each.readers.size > 0) this.refreshes.add(each);
      else if (this.investigations.delete(each.id) && each.hasRecord) due.push({ investigation: each });
    }
    for (const queue of [this.urgent, this.ordinary, this.refreshes]) {
      for (const investigation of queue) {
        if (this.underWay.size >= MOST_UNDER_WAY) break;
        due.push({ investigation, read: this.begin(investigation) });
      }
    }
    this.changes.next();
    return due;
  }

  finish(investigation: Investigation, succeeded: boolean, now: Seconds): void {
    const [read] = investigation.readers.values();
    this.underWay.delete(investigation);
    investigation.hasRecord ||= succeeded;
    if (!read) {
      this.deadlines.schedule(investigation, now + LINGER);
    } else if (read.version !== investigation.version) {
      this.enqueue(investigation, read);
    } else if (!succeeded || read.run === "running") {
      this.deadlines.schedule(investigation, now + Math.min(FIRST_RETRY * 2 ** investigation.repeats++, LAST_RETRY));
    }
    this.changes.next();
  }

  private begin(investigation: Investigation): Read | undefined {
    const [read] = investigation.readers.values();
    this.dequeue(investigation);
    this.underWay.add(investigation);
    if (investigation.version !== read?.version) investigation.repeats = 0;
    investigation.version = read?.version;
    return read;
  }

  private join(id: string, read: Read): Investigation {
    const { type, namespace, name } = read;
    const key = `${type}/${namespace}/${name}`;
    const investigation = this.investigations.get(key) ?? {
      id: key,
      type,
      namespace,
      name,
      readers: new Map<string, Read>(),
      repeats: 0,
      hasRecord: false,
    };
    this.investigations.set(key, investigation);
    const wasIdle = investigation.readers.size === 0;
    const [first = read] = investigation.readers.set(id, read).values();
    if (wasIdle) this.deadlines.schedule(investigation, Infinity);
    const needsRepeat = wasIdle && (!investigation.hasRecord || read.run === "running");
    if (needsRepeat || first.version !== investigation.version) this.enqueue(investigation, read);
    return investigation;
  }

  private leave(id: string, investigation: Investigation, now: Seconds): void {
    investigation.readers.delete(id);
    if (investigation.readers.size > 0 || this.underWay.has(investigation)) return;
    this.dequeue(investigation);
    this.deadlines.schedule(investigation, now + LINGER);
  }

  /** One that has a record already waits behind those that have none. */
  private enqueue(investigation: Investigation, { urgent }: Read): void {
    if (this.underWay.has(investigation) || this.urgent.has(investigation)) return;
    if (investigation.hasRecord) {
      this.refreshes.add(investigation);
      return;
    }
    if (urgent) this.dequeue(investigation);
    (urgent ? this.urgent : this.ordinary).add(investigation);
  }

  private dequeue(investigation: Investigation): void {
    for (const queue of [this.urgent, this.ordinary, this.refreshes]) queue.delete(investigation);
    this.deadlines.schedule(investigation, Infinity);
  }
}
