import type { SchedulerLike } from "rxjs";

/** Time and chance, which tests replace. */
export interface Timing {
  readonly scheduler: SchedulerLike;
  readonly random: () => number;
}

/** Resolves early, and leaves no timer behind, when `signal` aborts. */
export function sleep(scheduler: SchedulerLike, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      timer.unsubscribe();
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = scheduler.schedule(wake, ms);
    signal.addEventListener("abort", wake);
  });
}

const FIRST_MS = 800;
/** Jitter up to doubles it, so the longest wait is 30 s, and even then replicas do not retry in step. */
const LAST_MS = 15_000;
const QUIET_MS = 120_000;

export class Backoff {
  private baseMs = FIRST_MS;
  private quietSince = -Infinity;

  constructor(private readonly timing: Timing) {}

  /** Only time resets it, not success: a server that accepts each watch and then drops it would be hammered. */
  next(atLeastMs = 0): number {
    const now = this.timing.scheduler.now();
    this.baseMs = now - this.quietSince >= QUIET_MS ? FIRST_MS : Math.min(this.baseMs * 2, LAST_MS);
    const waitMs = Math.max(atLeastMs, Math.round(this.baseMs * (1 + this.timing.random())));
    this.quietSince = now + waitMs;
    return waitMs;
  }
}
