import { catchError, EMPTY, filter, ignoreElements, type Observable, retry, tap } from "rxjs";
import type { MemberTransition, Transition } from "../engine/transition.js";

/** Does something with transitions for as long as its result is subscribed. */
export type Sink = (transitions$: Observable<Transition>) => Observable<unknown>;

export function forEachMember(handle: (transition: MemberTransition) => void): Sink {
  return (transitions$) =>
    transitions$.pipe(
      filter((transition) => transition.type === "member"),
      tap(handle),
    );
}

/** A sink that throws loses that one transition, and is subscribed again. A failure of the source just ends it. */
export function isolate(
  sink: Sink,
  transitions$: Observable<Transition>,
  onError: (error: unknown) => void,
): Observable<unknown> {
  return sink(transitions$.pipe(catchError(() => EMPTY))).pipe(ignoreElements(), tap({ error: onError }), retry());
}
