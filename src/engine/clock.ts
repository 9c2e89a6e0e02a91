import type { SchedulerLike } from "rxjs";
import type { Cache } from "../cache/cache.js";
import type { Seconds } from "../model/values.js";

export function secondsOf(scheduler: SchedulerLike): Seconds {
  return Math.floor(scheduler.now() / 1000);
}

/** The time, and since when holdup has been watching. */
export class Clock {
  private firstPictureAt?: Seconds;
  private latest = 0;
  private setBack = false;

  constructor(
    readonly scheduler: SchedulerLike,
    private readonly health: Cache["health"],
  ) {}

  /** When all of the first lists had been worked through. */
  get readyAt(): Seconds | undefined {
    return this.firstPictureAt;
  }

  /** The clock has been corrected backwards, so times and deadlines may lie in the future. */
  get wasSetBack(): boolean {
    return this.setBack;
  }

  now(): Seconds {
    const now = secondsOf(this.scheduler);
    this.setBack ||= now < this.latest;
    this.latest = now;
    return now;
  }

  /** The time in a namespace, which stands still while its pods cannot be watched. */
  timeIn(namespace: string): Seconds {
    return this.health.blindSince(namespace) ?? this.now();
  }

  /** Since when changes in a namespace are seen as they happen; Infinity until its first list has been worked through. */
  watchedSince(namespace: string): Seconds {
    return Math.max(this.firstPictureAt ?? Infinity, this.health.joinedAt(namespace));
  }

  markReady(): void {
    this.firstPictureAt = this.now();
  }

  /** Call once the engine has queued everything that may hold a time in the future. */
  acceptSetBack(): void {
    this.firstPictureAt &&= Math.min(this.firstPictureAt, this.now());
    this.setBack = false;
  }
}
