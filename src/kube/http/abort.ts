/**
 * Runs `work` with a controller that is also aborted with `parent`. Not `AbortSignal.any`, which on Node 20 and 22
 * leaves something on a long-lived parent for every call.
 */
export async function withChildSignal<T>(
  parent: AbortSignal | undefined,
  work: (controller: AbortController) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => {
    controller.abort(parent?.reason);
  };
  parent?.addEventListener("abort", abort);
  try {
    return await work(controller);
  } finally {
    parent?.removeEventListener("abort", abort);
  }
}
