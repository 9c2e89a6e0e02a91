export class QueueFullError extends Error {}

export interface QueueLimits {
  readonly atOnce: number;
  readonly waiting: number;
  readonly waitingPerOwner: number;
}

interface Job {
  start(): void;
  reject(error: unknown): void;
}

/** Runs a few jobs at once. Owners take turns, so one with many jobs delays another's by one job at most. */
export class FairQueue {
  /** In the order of their turns. No list is empty. */
  private readonly owners = new Map<string, Job[]>();
  private running = 0;
  private waiting = 0;

  constructor(private readonly limits: QueueLimits) {}

  /** Rejects with QueueFullError past a limit. */
  run<T>(owner: string, work: () => Promise<T>): Promise<T> {
    const jobs = this.owners.get(owner) ?? [];
    if (this.waiting >= this.limits.waiting || jobs.length >= this.limits.waitingPerOwner)
      return Promise.reject(new QueueFullError());
    return new Promise((resolve, reject) => {
      const start = (): void => {
        void work()
          .then(resolve, reject)
          .then(() => {
            this.running--;
            this.startNext();
          });
      };
      jobs.push({ start, reject });
      this.owners.set(owner, jobs);
      this.waiting++;
      this.startNext();
    });
  }

  /** Fails the jobs that have not started. */
  rejectWaiting(error: unknown): void {
    for (const jobs of this.owners.values()) for (const job of jobs) job.reject(error);
    this.owners.clear();
    this.waiting = 0;
  }

  private startNext(): void {
    const [first] = this.owners;
    if (!first || this.running >= this.limits.atOnce) return;
    const [owner, jobs] = first;
    const job = jobs.shift();
    this.owners.delete(owner);
    if (jobs.length > 0) this.owners.set(owner, jobs);
    this.waiting--;
    this.running++;
    job?.start();
  }
}
