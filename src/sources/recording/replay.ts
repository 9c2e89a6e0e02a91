import { type Observable, Subject, VirtualTimeScheduler } from "rxjs";
import type { Change, TimedChange } from "../../resources/changes.js";
import type { Seconds } from "../../model/values.js";

/** A file's changes, with a clock that moves only when told to. Deadlines fire on the way as they did when recorded. */
export class Replay {
  readonly scheduler = new VirtualTimeScheduler();
  private readonly subject = new Subject<Change>();
  readonly changes: Observable<Change> = this.subject;
  private played = 0;

  constructor(private readonly script: readonly TimedChange[]) {
    this.scheduler.frame = (script[0]?.at ?? 0) * 1000;
  }

  advanceTo(time: Seconds): void {
    for (let next = this.script[this.played]; next && next.at <= time; next = this.script[++this.played]) {
      // Changes of the same moment arrive together, as they would in one read from a socket.
      if (next.at * 1000 > this.scheduler.frame) this.runUntil(next.at);
      this.subject.next(next.change);
    }
    this.runUntil(time);
  }

  private runUntil(time: Seconds): void {
    const { scheduler } = this;
    scheduler.maxFrames = Math.max(scheduler.frame, time * 1000);
    scheduler.flush();
    scheduler.frame = scheduler.maxFrames;
  }
}
