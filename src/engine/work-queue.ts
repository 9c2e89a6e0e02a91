import sortedBTree from "sorted-btree";
import { UidMap } from "../model/uid-map.js";
import type { Seconds } from "../model/values.js";

const BTree = sortedBTree.default;

export interface Task {
  readonly id: string;
  readonly namespace: string;
  readonly name: string;
}

interface Deadline<T> {
  readonly at: Seconds;
  /** Breaks ties: the one that was set first comes first. */
  readonly order: number;
  readonly task: T;
}

/** What to reconcile: now, at a deadline, or, if parked, when its namespace can be seen again. Each task is held once. */
export class WorkQueue<T extends Task> {
  private readonly queue = new Map<string, T>();
  /** Kept between calls: a fresh iterator would walk over all that was deleted before it. */
  private cursor?: Iterator<T, undefined>;
  private backlog?: Iterator<T, undefined>;
  private readonly parked = new Map<string, T>();
  private readonly deadlines = new UidMap<Deadline<T>>();
  private readonly byTime = new BTree<Deadline<T>, undefined>(undefined, (a, b) => a.at - b.at || a.order - b.order);
  private scheduled = 0;

  push(task: T): void {
    this.queue.set(task.id, task);
  }

  /** These come before all others, and each is made only when its turn comes. One that is also pushed comes twice. */
  pushLazily(tasks: Iterator<T, undefined>): void {
    this.backlog = tasks;
  }

  drop(task: T): void {
    if (this.queue.delete(task.id) && this.queue.size === 0) this.cursor = undefined;
  }

  park(task: T): void {
    this.parked.set(task.id, task);
  }

  unpark(): void {
    for (const task of this.parked.values()) this.push(task);
    this.parked.clear();
  }

  /** Replaces the task's deadline; Infinity removes it. */
  schedule(task: T, at: Seconds): void {
    const old = this.deadlines.get(task.id);
    if ((old?.at ?? Infinity) === at) return;
    if (old) this.byTime.delete(old);
    if (at === Infinity) {
      this.deadlines.delete(task.id);
      return;
    }
    const deadline = { at, order: this.scheduled++, task };
    this.deadlines.set(task.id, deadline);
    this.byTime.set(deadline, undefined);
  }

  /** 0 while work is queued, and Infinity when there will be none. */
  dueAt(): Seconds {
    return this.backlog || this.queue.size > 0 ? 0 : (this.byTime.minKey()?.at ?? Infinity);
  }

  take(now: Seconds): T | undefined {
    const waiting = this.backlog?.next().value;
    if (waiting) return waiting;
    this.backlog = undefined;
    if (this.queue.size > 0) {
      this.cursor ??= this.queue.values();
      const task = this.cursor.next().value;
      if (task) this.drop(task);
      return task;
    }
    const first = this.byTime.minKey();
    if (!first || first.at > now) return undefined;
    this.schedule(first.task, Infinity);
    return first.task;
  }
}
