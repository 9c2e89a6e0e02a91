import {
  connect,
  EMPTY,
  expand,
  filter,
  map,
  merge,
  type Observable,
  of,
  type OperatorFunction,
  switchMap,
  timer,
} from "rxjs";
import type { Delta } from "../cache/delta.js";
import type { Engine } from "./engine.js";
import { flatten } from "./flatten.js";
import type { Transition } from "./transition.js";

/** A timer does not notice when the clock is corrected, so a deadline can be this late after that. */
const LONGEST_SLEEP_MS = 30_000;

/**
 * Runs the engine on the cache's deltas. One timer serves all queued work and all deadlines. These go on firing after
 * the source completes; the result completes when none is left, and fails if the source does.
 */
export function reconcile(engine: Engine): OperatorFunction<Delta, Transition> {
  const { scheduler } = engine.clock;
  return connect((deltas$) => {
    let armedFor = Infinity;
    const nextTurn = (): Observable<readonly Transition[]> => {
      armedFor = engine.dueAt();
      if (armedFor === Infinity) return EMPTY;
      const delay = Math.max(0, Math.min(armedFor * 1000 - scheduler.now(), LONGEST_SLEEP_MS));
      return timer(delay, scheduler).pipe(map(() => engine.work()));
    };
    const atOnce$ = deltas$.pipe(map((delta) => engine.apply(delta)));
    // Subscribed second, so that it sees the work which a delta has just queued.
    const inTurns$ = deltas$.pipe(
      filter(() => engine.dueAt() < armedFor),
      switchMap(() => of<readonly Transition[]>([]).pipe(expand(nextTurn))),
    );
    return merge(atOnce$, inTurns$).pipe(flatten());
  });
}
