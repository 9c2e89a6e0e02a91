/** Time that does not jump when someone sets this machine's clock. */
import { asyncScheduler, type SchedulerLike } from "rxjs";

/** For timeouts and back-off. It counts on from the moment that the process started. */
export const STEADY_SCHEDULER: SchedulerLike = {
  now: () => Math.floor(performance.timeOrigin + performance.now()),
  schedule: asyncScheduler.schedule.bind(asyncScheduler),
};

/** A `Date` header has whole seconds, and a smaller error changes no answer that matters. */
const TOLERANCE_MS = 10_000;
/** One API server of several may have a wrong clock, so a single answer moves nothing. */
const ANSWERS_TO_BELIEVE = 3;

/**
 * The cluster's time, which is what its timestamps must be compared with. It runs steadily, and is set only when the
 * API server's answers show it to be wrong: because this machine's clock was wrong at the start, or the machine slept.
 */
export class ClusterClock implements SchedulerLike {
  readonly schedule = STEADY_SCHEDULER.schedule.bind(STEADY_SCHEDULER);
  /** Told by how many milliseconds this machine's clock is ahead, whenever that changes. Zero when they agree again. */
  onSkew?: (aheadMs: number) => void;
  private correctionMs = 0;
  private skewMs = 0;
  private dissent = { errorMs: 0, answers: 0 };

  constructor(
    private readonly steadyNow = (): number => STEADY_SCHEDULER.now(),
    private readonly machineNow = (): number => Date.now(),
  ) {}

  now(): number {
    const now = this.steadyNow() + this.correctionMs;
    const skewMs = this.machineNow() - now;
    if (Math.abs(skewMs - this.skewMs) > 2 * TOLERANCE_MS) {
      this.skewMs = Math.abs(skewMs) > TOLERANCE_MS ? skewMs : 0;
      this.onSkew?.(this.skewMs);
    }
    return now;
  }

  /** Call as a request goes out, and call the result with the `Date` header of its answer. */
  timeRequest(): (date: string | undefined) => void {
    const sentAt = this.steadyNow();
    return (date) => {
      const serverTime = Date.parse(date ?? "") + 500;
      const answeredAt = this.steadyNow();
      // Nothing says when in a slow exchange the server read its clock.
      if (Number.isNaN(serverTime) || answeredAt - sentAt > TOLERANCE_MS / 2) return;
      this.compare(Math.round(serverTime - (sentAt + answeredAt) / 2) - this.correctionMs);
    };
  }

  private compare(errorMs: number): void {
    const agrees = Math.abs(errorMs - this.dissent.errorMs) <= TOLERANCE_MS;
    const answers = Math.abs(errorMs) <= TOLERANCE_MS ? 0 : agrees ? this.dissent.answers + 1 : 1;
    this.dissent = { errorMs, answers: answers % ANSWERS_TO_BELIEVE };
    if (answers === ANSWERS_TO_BELIEVE) this.correctionMs += errorMs;
  }
}
