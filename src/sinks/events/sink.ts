/** Writes Kubernetes Events on the workloads that are stuck, have failed or have recovered. docs/events.md has the rules. */
import { defer, EMPTY, expand, filter, finalize, type Observable, of, startWith, switchMap, tap, timer } from "rxjs";
import { secondsOf } from "../../engine/clock.js";
import type { Engine } from "../../engine/engine.js";
import type { Seconds } from "../../model/values.js";
import type { Sink } from "../sink.js";
import { EventApi, type EventClient } from "./api.js";
import { Backlog, type Job } from "./backlog.js";
import { Faults } from "./faults.js";
import { notBefore, TIME_TO_LIVE } from "./schedule.js";

/** Ten requests a second, one at a time. 15,000 Events then take 25 minutes, which is within their time to live. */
const REQUEST_MS = 100;
/** A timer does not notice when the clock is corrected. */
const LONGEST_SLEEP_MS = 30_000;
const RELIST = 300;

export interface EventSinkOptions {
  readonly engine: Engine;
  readonly client: EventClient;
  readonly externalUrl?: string;
  readonly warn: (message: string) => void;
}

/** A list of the Events that holdup wrote before this start. They tell which workloads are owed an all-clear. */
interface Listing {
  readonly namespace: string;
  next?: string;
  dueAt: Seconds;
}

export class EventSink {
  readonly backlog: Backlog;
  private readonly faults: Faults;
  private listings?: Listing[];
  private notBeforeMs = 0;

  constructor(private readonly options: EventSinkOptions) {
    this.backlog = new Backlog(options.engine, options.externalUrl);
    this.faults = new Faults(options.warn);
  }

  /** Requests that have failed. */
  get errors(): number {
    return this.faults.count;
  }

  /** A transition only marks its workload. The work is done in turns, which unsubscribing ends, with their request. */
  readonly sink: Sink = (transitions$) =>
    defer(() => {
      const { scheduler } = this.options.engine.clock;
      const stop = new AbortController();
      const api = new EventApi(this.options.client, () => this.now(), stop.signal);
      // A turn that is under way plans the next one itself, and must not be cut short.
      let armedForMs = Infinity;
      const nextTurn = (): Observable<unknown> => {
        armedForMs = this.dueAtMs();
        if (armedForMs === Infinity) return EMPTY;
        return timer(Math.max(0, Math.min(armedForMs - scheduler.now(), LONGEST_SLEEP_MS)), scheduler).pipe(
          tap(() => (armedForMs = -Infinity)),
          switchMap(() => this.turn(api, stop.signal)),
        );
      };
      return transitions$.pipe(
        tap((transition) => {
          if (transition.type === "workload") this.backlog.observe(transition);
        }),
        startWith(undefined),
        filter(() => this.dueAtMs() < armedForMs),
        switchMap(() => of(undefined).pipe(expand(nextTurn))),
        finalize(() => {
          stop.abort();
        }),
      );
    });

  private now(): Seconds {
    return secondsOf(this.options.engine.clock.scheduler);
  }

  private dueAtMs(): number {
    const { clock, cache } = this.options.engine;
    if (clock.readyAt === undefined) return Infinity;
    this.listings ??= cache.health.namespaces().map(({ namespace }) => ({ namespace, dueAt: 0 }));
    const dueAt = this.listings.reduce((first, { dueAt }) => Math.min(first, dueAt), this.backlog.dueAt());
    return Math.max(dueAt * 1000, this.notBeforeMs);
  }

  private async turn(api: EventApi, signal: AbortSignal): Promise<void> {
    const { scheduler } = this.options.engine.clock;
    const [startedAtMs, requests] = [scheduler.now(), api.requests];
    // A long pause is slept in several parts.
    if (startedAtMs < this.notBeforeMs) return;
    const listing = this.listings?.find(({ dueAt }) => dueAt <= this.now());
    const job = listing ? undefined : this.backlog.next(this.now());
    if (listing) await this.list(api, listing);
    if (job) await this.write(api, job, signal);
    this.notBeforeMs = Math.max(this.notBeforeMs, startedAtMs + (api.requests - requests) * REQUEST_MS);
  }

  /** Writing is safe without the list, so a failure holds up nothing. */
  private async list(api: EventApi, listing: Listing): Promise<void> {
    const { namespace, next } = listing;
    const page = this.backlog.isStale(namespace, this.now())
      ? undefined
      : await api.list(namespace, next).catch(() => undefined);
    const now = this.now();
    for (const item of page?.items ?? []) this.backlog.adopt(item, now);
    listing.next = page?.next;
    if (!page) listing.dueAt = now + RELIST;
    const isOver = page ? page.next === undefined : now > (this.options.engine.clock.readyAt ?? 0) + TIME_TO_LIVE;
    if (isOver) this.listings = this.listings?.filter((each) => each !== listing);
  }

  private async write(api: EventApi, job: Job, signal: AbortSignal): Promise<void> {
    const { workload, notice, history, unconfirmed = "" } = job;
    const known = history?.last.name === notice?.name ? history?.last : undefined;
    try {
      const stored = await (notice
        ? api.ensure(notice, notBefore(notice, history, this.now()), known)
        : api.get(workload.namespace, unconfirmed));
      this.faults.succeeded();
      this.backlog.done(job, stored, this.now());
    } catch (error) {
      if (signal.aborted) return;
      const pauses = this.faults.failed(error, this.now());
      this.backlog.failed(job, pauses, this.now());
      this.notBeforeMs = this.options.engine.clock.scheduler.now() + pauses.all * 1000;
    }
  }
}
