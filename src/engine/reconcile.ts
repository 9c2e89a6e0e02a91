import { EMPTY, expand, filter, map, type Observable, of, skip, switchMap, tap, timer } from "rxjs";
import type { Change } from "../resources/changes.js";
import type { Tracker } from "./engine.js";

/** A timer does not notice when the clock is corrected, so a deadline can be this late after that. */
const LONGEST_SLEEP_MS = 30_000;

/**
 * Runs a tracker on a source. Emits after each turn of work, so whenever the answers may have changed. Deadlines go
 * on firing after the source completes; it completes when none is left, and fails if the source does.
 */
export function track(changes: Observable<Change>, tracker: Tracker): Observable<void> {
  const { scheduler } = tracker.world;
  let armedFor = Infinity;

  // One timer serves all queued work and all deadlines.
  const nextTurn = (): Observable<unknown> => {
    armedFor = tracker.dueAt();
    if (armedFor === Infinity) return EMPTY;
    const delay = Math.max(0, Math.min(armedFor * 1000 - scheduler.now(), LONGEST_SLEEP_MS));
    return timer(delay, scheduler).pipe(
      tap(() => {
        tracker.work();
      }),
    );
  };

  return changes.pipe(
    tap((change) => {
      tracker.apply(change);
    }),
    filter(() => tracker.dueAt() < armedFor),
    switchMap(() => of(null).pipe(expand(nextTurn), skip(1))),
    map(() => undefined),
  );
}
