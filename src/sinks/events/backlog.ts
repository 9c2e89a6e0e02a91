/** Which workload's Event to write next. It holds workloads and no Events, so nothing in it can be out of date. */
import type { Engine } from "../../engine/engine.js";
import type { WorkloadEntry } from "../../engine/entries.js";
import type { WorkloadTransition } from "../../engine/transition.js";
import { WorkQueue } from "../../engine/work-queue.js";
import { GAP } from "../../engine/workloads/spell.js";
import type { Seconds } from "../../model/values.js";
import type { ListedEvent, StoredEvent } from "./api.js";
import type { Pauses } from "./faults.js";
import { isWarning, type Notice, noticeOf } from "./notice.js";
import { afterWrite, type EventHistory, planOf, TIME_TO_LIVE } from "./schedule.js";

/** Workloads that one turn may look at and find nothing to write for. */
const LOOKS = 50;
/** How often to look again at a namespace that is stale, and at a Warning that nothing has followed yet. */
const RECHECK = 30;

interface Tracked {
  history?: EventHistory;
  /** The name of a Warning whose write got no answer, and may have arrived all the same. */
  unconfirmed?: string;
  pausedUntil: Seconds;
}

/** Without a notice, the job is to find out whether the `unconfirmed` Warning exists. */
export interface Job extends Readonly<Pick<Tracked, "history" | "unconfirmed">> {
  readonly workload: WorkloadEntry;
  readonly notice?: Notice;
}

export class Backlog {
  /** The workloads that are in trouble or have a live Event. */
  private readonly tracked = new Map<WorkloadEntry, Tracked>();
  private readonly news = new WorkQueue<WorkloadEntry>();
  private readonly upkeep = new WorkQueue<WorkloadEntry>();
  private readonly pausedNamespaces = new Map<string, Seconds>();
  private servedNews = false;

  constructor(
    private readonly engine: Engine,
    private readonly externalUrl: string | undefined,
  ) {}

  get size(): number {
    return this.tracked.size;
  }

  dueAt(): Seconds {
    return Math.min(this.news.dueAt(), this.upkeep.dueAt());
  }

  observe({ workload, after }: WorkloadTransition): void {
    if (!after) this.forget(workload);
    else if (after.stuck || after.outcomes?.failure?.witnessed || this.tracked.has(workload)) this.track(workload);
  }

  /** Takes over an Event that an earlier run or another replica has written. */
  adopt({ about: { namespace, group, kind, name }, event }: ListedEvent, now: Seconds): void {
    const workload = this.engine.workloads
      .named(namespace, name)
      .find(({ ref }) => ref.kind === kind && ref.group === group);
    if (workload) this.learn(this.track(workload), event, now);
  }

  /** News and upkeep take turns, so that a flood of one does not stop the other. */
  next(now: Seconds): Job | undefined {
    for (let looks = 0; looks < LOOKS; looks++) {
      const order = this.servedNews ? [this.upkeep, this.news] : [this.news, this.upkeep];
      const queue = order.find((each) => each.dueAt() <= now);
      const workload = queue?.take(now);
      if (!workload) return undefined;
      // Should looking at it throw, it is not lost.
      this.place(workload, this.upkeep, now + RECHECK);
      const job = this.lookAt(workload, queue === this.news, now);
      if (!job) continue;
      this.servedNews = queue === this.news;
      return job;
    }
    return undefined;
  }

  /** `stored` is what the API server holds now. */
  done({ workload, notice }: Job, stored: StoredEvent | undefined, now: Seconds): void {
    const tracked = this.tracked.get(workload);
    if (!tracked) return;
    tracked.unconfirmed = undefined;
    if (stored && notice) tracked.history = afterWrite(tracked.history, notice, stored, now);
    else if (stored) this.learn(tracked, stored, now);
    else tracked.pausedUntil = now + RECHECK;
    this.news.push(workload);
  }

  failed({ workload, notice }: Job, pauses: Pauses, now: Seconds): void {
    for (const [namespace, until] of this.pausedNamespaces) if (until <= now) this.pausedNamespaces.delete(namespace);
    if (pauses.namespace > 0) this.pausedNamespaces.set(workload.namespace, now + pauses.namespace);
    const tracked = this.tracked.get(workload);
    if (!tracked) return;
    if (notice && isWarning(notice) && pauses.mayHaveArrived) tracked.unconfirmed = notice.name;
    tracked.pausedUntil = now + pauses.workload;
    this.news.push(workload);
  }

  /** Just after an outage the watch is still catching up, and the picture may be minutes old. */
  isStale(namespace: string, now: Seconds): boolean {
    const { health } = this.engine.cache;
    return health.blindSince(namespace) !== undefined || health.outageSince(namespace, now) !== undefined;
  }

  /** Gives a job that is due. Otherwise it puts the workload where it has to wait. */
  private lookAt(workload: WorkloadEntry, asNews: boolean, now: Seconds): Job | undefined {
    const tracked = this.tracked.get(workload);
    if (!tracked) return undefined;
    const { namespace } = workload;
    const pausedUntil = Math.max(tracked.pausedUntil, this.pausedNamespaces.get(namespace) ?? 0);
    if (pausedUntil > now || this.isStale(namespace, now)) {
      this.place(workload, this.news, pausedUntil > now ? pausedUntil : now + RECHECK);
      return undefined;
    }
    const { history, unconfirmed } = tracked;
    const notice = noticeOf(this.engine, workload, history?.last, this.externalUrl);
    if (!notice) {
      if (unconfirmed !== undefined) return { workload, unconfirmed };
      this.rest(workload, history, now);
      return undefined;
    }
    const { isNews, at } = planOf(notice, history);
    // A spell outlasts a break of a minute. Just after its start, holdup cannot know that it is not in one.
    const dueAt = isWarning(notice) ? at : Math.max(at, this.engine.clock.watchedSince(namespace) + GAP);
    if (dueAt <= now && (isNews || !asNews)) return { workload, notice, history };
    this.place(workload, isNews ? this.news : this.upkeep, Math.max(dueAt, now));
    return undefined;
  }

  /** With nothing to say, a workload is remembered for as long as its last Event lives. */
  private rest(workload: WorkloadEntry, history: EventHistory | undefined, now: Seconds): void {
    const expiresAt = (history?.last.at ?? -Infinity) + TIME_TO_LIVE;
    if (!history || expiresAt <= now) this.forget(workload);
    else this.place(workload, this.upkeep, isWarning(history.last) ? Math.min(now + RECHECK, expiresAt) : expiresAt);
  }

  private learn(tracked: Tracked, event: StoredEvent, now: Seconds): void {
    if (event.at > (tracked.history?.last.at ?? 0))
      tracked.history = { restedAt: now, ...tracked.history, last: event, checkedAt: now };
  }

  private track(workload: WorkloadEntry): Tracked {
    const tracked = this.tracked.get(workload) ?? { pausedUntil: 0 };
    this.tracked.set(workload, tracked);
    this.news.push(workload);
    return tracked;
  }

  private forget(workload: WorkloadEntry): void {
    if (!this.tracked.delete(workload)) return;
    this.news.drop(workload);
    this.place(workload, this.news, Infinity);
  }

  private place(workload: WorkloadEntry, queue: WorkQueue<WorkloadEntry>, at: Seconds): void {
    for (const each of [this.news, this.upkeep]) each.schedule(workload, each === queue ? at : Infinity);
  }
}
