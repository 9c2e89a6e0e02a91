import { Observable, type OperatorFunction } from "rxjs";

/**
 * Emits the items of each array, at once and in order. Errors and completion pass through. `mergeAll` gives the same
 * result, but makes an observable and a subscription for every array, which is too slow for every change.
 */
export function flatten<T>(): OperatorFunction<readonly T[], T> {
  return (arrays$) =>
    new Observable((subscriber) =>
      arrays$.subscribe({
        next(items) {
          for (const item of items) subscriber.next(item);
        },
        error: subscriber.error.bind(subscriber),
        complete: subscriber.complete.bind(subscriber),
      }),
    );
}
