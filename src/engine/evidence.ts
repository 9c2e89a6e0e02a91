/** Evidence on demand: from what diagnoses want to the changes that answer it. */
import {
  debounceTime,
  defer,
  endWith,
  filter,
  finalize,
  groupBy,
  ignoreElements,
  interval,
  map,
  mergeAll,
  mergeMap,
  mergeWith,
  NEVER,
  type Observable,
  observeOn,
  of,
  type OperatorFunction,
  pipe,
  raceWith,
  type SchedulerLike,
  startWith,
  Subject,
  switchMap,
  take,
  takeUntil,
  tap,
  timer,
  toArray,
} from "rxjs";
import type { Change, FetchEvidence, ReadExcerpt } from "../resources/changes.js";
import type { Engine } from "./engine.js";
import { secondsOf } from "./clock.js";
import { type Due, LINGER, type ReadQueue } from "./read-queue.js";
import type { Demand } from "./wants.js";

const LINGER_MS = LINGER * 1000;
/** How long a single look waits for the next piece of evidence, and for all of it. */
const PATIENCE_MS = 3000;
const LONGEST_WAIT_MS = 15_000;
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

/** Reads each excerpt when the queue says so, and takes it back when the queue has forgotten it. */
export function whenDue(queue: ReadQueue, read: ReadExcerpt, scheduler: SchedulerLike): Observable<Change> {
  const nextTurn = (): Observable<unknown> =>
    queue.dueAt() === Infinity ? NEVER : timer(Math.max(0, queue.dueAt() * 1000 - scheduler.now()), scheduler);
  const answer = ({ investigation, read: wanted }: Due): Observable<Change> => {
    const { type: resource, namespace, name } = investigation;
    if (!wanted) return of({ type: "delete", resource, namespace, name, uid: name });
    return read(wanted).pipe(
      toArray(),
      tap((records) => {
        queue.finish(investigation, records.length > 0, secondsOf(scheduler));
      }),
      mergeAll(),
      map((record) => ({ type: "put", resource, record })),
    );
  };
  return queue.changed$.pipe(
    switchMap(nextTurn),
    mergeMap(() => queue.take(secondsOf(scheduler))),
    mergeMap(answer),
  );
}

/** Emits once and completes: when the answers hold all the evidence that can be had, or when none has come for a while. */
export function evidenceSettled(engine: Engine, evidence$: Observable<unknown>): Observable<unknown> {
  const { scheduler } = engine.clock;
  return interval(POLL_MS, scheduler).pipe(
    startWith(0),
    filter(() => isSettled(engine)),
    raceWith(
      evidence$.pipe(mergeWith(NEVER), startWith(0), debounceTime(PATIENCE_MS, scheduler)),
      timer(LONGEST_WAIT_MS, scheduler),
    ),
    take(1),
  );
}

/** Queued work counts, since evidence that has come is not in an answer yet, and may lead to another want. */
function isSettled(engine: Engine): boolean {
  const wants = engine.wants.all();
  if (engine.reads.isBusy || wants.some((want) => engine.cache.health.isAwaited(want))) return false;
  return engine.dueAt() > engine.clock.now();
}
