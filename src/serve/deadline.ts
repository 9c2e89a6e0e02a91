/** Settles as `work` does, or rejects with `late()` after `ms`. The work is not stopped. */
export function within<T>(ms: number, work: Promise<T>, late: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => {
        reject(late());
      },
      Math.max(ms, 1),
    ).unref();
    void work.then(resolve, reject).then(() => {
      clearTimeout(timer);
    });
  });
}

/** Whether `work` resolves or rejects in time. */
export function settlesWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
  const yes = (): boolean => true;
  return within(ms, work.then(yes, yes), () => new Error("late")).catch(() => false);
}
