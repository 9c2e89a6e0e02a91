import type { SchedulerLike } from "rxjs";
import type { ListWatch } from "./reflector.js";
import { sleep } from "./timing.js";

export interface Rate {
  readonly perSecond: number;
  readonly burst: number;
}

/** A token bucket that all requests for evidence share. Requests go out in the order in which they were asked for. */
export class RateLimiter {
  /** When the bucket will be full again, counting the tokens that waiting requests have reserved. */
  private fullAt = -Infinity;

  constructor(
    private readonly scheduler: SchedulerLike,
    private readonly rate: Rate,
  ) {}

  /** The wait comes before a request's own timeout begins. */
  limit(source: ListWatch): ListWatch {
    return {
      list: (query, receiver, signal) => this.take(signal).then(() => source.list(query, receiver, signal)),
      watch: (query, receiver, signal) => this.take(signal).then(() => source.watch(query, receiver, signal)),
      discover: (signal) => this.take(signal).then(() => source.discover(signal)),
    };
  }

  async take(signal: AbortSignal): Promise<void> {
    const now = this.scheduler.now();
    const tokenMs = 1000 / this.rate.perSecond;
    this.fullAt = Math.max(this.fullAt, now) + tokenMs;
    const waitMs = this.fullAt - now - this.rate.burst * tokenMs;
    if (waitMs > 0) await sleep(this.scheduler, waitMs, signal);
    signal.throwIfAborted();
  }
}
