/** How long all streams together may work before timers and requests get their turn. */
const SLICE_MS = 8;

let slice: { readonly endsAt: number; readonly over: Promise<void> } | undefined;

/**
 * Call between pieces of work, and await the result if there is one. The budget is shared, because a dozen lists that
 * each took their own would add up to a stall. It goes by real time, whatever scheduler the caller has.
 */
export function pause(): Promise<void> | undefined {
  slice ??= {
    endsAt: performance.now() + SLICE_MS,
    over: new Promise((resolve) => {
      setImmediate(() => {
        slice = undefined;
        resolve();
      });
    }),
  };
  return performance.now() > slice.endsAt ? slice.over : undefined;
}
