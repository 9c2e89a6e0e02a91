import { LRUCache } from "lru-cache";
import { growingTo } from "../model/lru.js";
import type { CounterSample, Sample, Total } from "../model/measures.js";
import type { Labels, Seconds } from "../model/values.js";
import type { Clock } from "../engine/clock.js";
import type { BlockerName } from "../engine/members/timeline.js";
import type { MemberSnapshot, MemberTransition } from "../engine/transition.js";

/** Past this many, the least recently changed are dropped. */
const MAX_COUNTERS = 20_000;
/** A namespace's counters go this long after its last member. By then every scraper has seen their last values. */
const KEPT_FOR = 300;

interface Gauge {
  readonly labels: Labels;
  value: number;
}

interface Counter extends Gauge {
  readonly bornAt: number;
}

/** Grows by `members` each second from `at`. */
interface Accrual extends Counter {
  members: number;
  at: Seconds;
}

/** Totals that follow each change, so that a scrape need not count members. */
export class Counters {
  private readonly gauges: Record<Total, Map<string, Gauge>> = {
    members: new Map(),
    blocked: new Map(),
    stuck: new Map(),
  };
  /** By namespace, how many members it has. */
  private readonly occupancy = new Map<string, number>();
  private readonly emptySince = new LRUCache<string, Seconds>(growingTo(MAX_COUNTERS));
  private readonly begun = new LRUCache<string, Counter>(growingTo(MAX_COUNTERS));
  private readonly lost = new LRUCache<string, Accrual>(growingTo(MAX_COUNTERS));

  constructor(private readonly clock: Clock) {}

  /** What the first list finds is counted in the gauges, but has not begun while holdup watched. */
  observe({ member: { namespace }, before, after, initial }: MemberTransition): void {
    if (before && !before.hidden) this.count(namespace, before, -1);
    if (!after || after.hidden) return;
    this.count(namespace, after, 1);
    const [old, blocker] = [before?.finding?.blocker, after.finding?.blocker];
    const isNew = blocker?.type !== old?.type || blocker?.cause !== old?.cause;
    if (blocker && isNew && !initial) this.countBlocker(namespace, blocker, after.count);
  }

  /** Counts a member in (1) or out (-1). */
  private count(namespace: string, { state, spell, count }: MemberSnapshot, sign: 1 | -1): void {
    const members = sign * count;
    this.move("members", `${namespace} ${state}`, { namespace, state }, members);
    this.occupy(namespace, sign);
    if (!spell) return;
    const { type: blocker, cause } = spell.finding.blocker;
    const key = `${namespace} ${blocker} ${cause}`;
    this.move("blocked", key, { namespace, blocker, cause }, members);
    if (spell.stuck) this.move("stuck", key, { namespace, blocker, cause }, members);
    this.accrue(namespace, blocker, members);
  }

  private countBlocker(namespace: string, { type: blocker, cause }: BlockerName, members: number): void {
    const key = `${namespace} ${blocker} ${cause}`;
    const counter = this.begun.get(key);
    if (counter) counter.value += members;
    else
      this.begun.set(key, {
        labels: { namespace, blocker, cause },
        value: members,
        bornAt: this.clock.scheduler.now(),
      });
  }

  totals(which: Total): readonly Sample[] {
    return [...this.gauges[which].values()].map(({ labels, value }) => ({ labels, value }));
  }

  blockersBegun(): readonly CounterSample[] {
    return this.current(this.begun);
  }

  secondsLost(): readonly CounterSample[] {
    return this.current(this.lost).map((accrual) => this.bringUpToDate(accrual));
  }

  private occupy(namespace: string, by: 1 | -1): void {
    const members = (this.occupancy.get(namespace) ?? 0) + by;
    if (members > 0) {
      this.occupancy.set(namespace, members);
    } else {
      this.occupancy.delete(namespace);
      this.emptySince.set(namespace, this.clock.timeIn(namespace));
    }
  }

  /** Drops the counters of namespaces that are gone, or have long been empty. */
  private current<T extends Counter>(counters: LRUCache<string, T>): T[] {
    for (const [key, { labels }] of [...counters.entries()]) {
      const { namespace = "" } = labels;
      const idle = Math.abs(this.clock.timeIn(namespace) - (this.emptySince.peek(namespace) ?? 0));
      if (!this.occupancy.has(namespace) && idle >= KEPT_FOR) counters.delete(key);
    }
    return [...counters.values()];
  }

  private move(which: Total, key: string, labels: Labels, by: number): void {
    const gauges = this.gauges[which];
    const gauge = gauges.get(key);
    if (!gauge) gauges.set(key, { labels, value: by });
    else if ((gauge.value += by) === 0) gauges.delete(key);
  }

  private accrue(namespace: string, blocker: string, members: number): void {
    const key = `${namespace} ${blocker}`;
    let accrual = this.lost.get(key);
    if (!accrual) {
      accrual = { labels: { namespace, blocker }, value: 0, bornAt: this.clock.scheduler.now(), members: 0, at: 0 };
      this.lost.set(key, accrual);
    }
    this.bringUpToDate(accrual).members = Math.max(0, accrual.members + members);
  }

  private bringUpToDate(accrual: Accrual): Accrual {
    const now = this.clock.timeIn(accrual.labels.namespace ?? "");
    accrual.value += accrual.members * Math.max(0, now - accrual.at);
    accrual.at = now;
    return accrual;
  }
}
