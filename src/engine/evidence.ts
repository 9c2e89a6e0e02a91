/** Evidence on demand: from what diagnoses want to the changes that answer it. */
import {
  defer,
  endWith,
  filter,
  finalize,
  groupBy,
  ignoreElements,
  interval,
  mergeMap,
  NEVER,
  type Observable,
  observeOn,
  type OperatorFunction,
  pipe,
  raceWith,
  type SchedulerLike,
  startWith,
  Subject,
  switchMap,
  take,
  takeUntil,
  timer,
} from "rxjs";
import type { Change, FetchEvidence } from "../resources/changes.js";
import type { Engine } from "./engine.js";
import type { Demand } from "./wants.js";

/** A blocked pod is often replaced by another like it, which must not cost a new list. */
const LINGER_MS = 300_000;
/** How long a single look waits for evidence. */
const PATIENCE_MS = 3000;
const POLL_MS = 20;

/** Fetches each want from its first demand until nobody has wanted it for `LINGER_MS`. It fails if a fetch does. */
export function whileWanted(fetch: FetchEvidence, scheduler: SchedulerLike): OperatorFunction<Demand, Change> {
  const unwanted = switchMap(({ wanted }: Demand) => (wanted ? NEVER : timer(LINGER_MS, scheduler)));
  const fetchOne = (demands$: Observable<Demand>): Observable<Change> => {
    const released$ = demands$.pipe(ignoreElements(), endWith(true));
    return demands$.pipe(
      take(1),
      mergeMap(({ want }) => fetch(want, released$)),
    );
  };
  return (demands$) =>
    defer(() => {
      // Unsubscribing from `groupBy` does not end its durations, and their timers would keep the process alive.
      const stopped$ = new Subject<void>();
      return demands$.pipe(
        // An answer that came at once would enter the engine in the middle of its work.
        observeOn(scheduler),
        groupBy(({ key }) => key, { duration: pipe(unwanted, takeUntil(stopped$)) }),
        mergeMap(fetchOne),
        finalize(stopped$.next.bind(stopped$)),
      );
    });
}

/** Emits once and completes: when the answers hold all the evidence that can be had, or after `PATIENCE_MS`. */
export function evidenceSettled(engine: Engine): Observable<unknown> {
  const { scheduler } = engine.clock;
  return interval(POLL_MS, scheduler).pipe(
    startWith(0),
    filter(() => isSettled(engine)),
    take(1),
    raceWith(timer(PATIENCE_MS, scheduler)),
  );
}

/** Queued work counts, since evidence that has come is not in an answer yet, and may lead to another want. */
function isSettled(engine: Engine): boolean {
  const wants = engine.wants.all();
  if (wants.some((want) => engine.cache.health.isAwaited(want))) return false;
  return wants.length === 0 || engine.dueAt() > engine.clock.now();
}
