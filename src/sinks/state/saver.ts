import { mkdir, rename } from "node:fs/promises";
import { dirname } from "node:path";
import {
  defer,
  exhaustMap,
  filter,
  first,
  interval,
  type Observable,
  repeat,
  switchMap,
  takeWhile,
  throttle,
  timer,
} from "rxjs";
import type { SavedState } from "../../engine/saved.js";
import { messageOf } from "../../model/errors.js";
import type { Sink } from "../sink.js";
import { readState, UnusableState, writeState } from "./file.js";
import { savedItems, type Stateful } from "./items.js";

/** With the time that writing takes, a change is on disk within 30 s. */
const PAUSE_MS = 15_000;
/** While anything is in trouble the file's time matters too: it says how long the daemon was away. */
const REFRESH_MS = 120_000;

/** Loads the state file, and decides when to write it. No fault of the disk stops the daemon once it runs. */
export class StateSaver {
  /** Writes that failed, and files set aside. */
  errors = 0;
  /** Writes take turns, since they share one draft file. */
  lastWrite = Promise.resolve(true);
  private mayWrite = true;

  constructor(
    private readonly path: string,
    private readonly cluster: string,
    private readonly warn: (message: string) => void,
  ) {}

  async load(): Promise<SavedState | undefined> {
    try {
      return await readState(this.path, this.cluster);
    } catch (error) {
      if (!(error instanceof UnusableState)) {
        throw new Error(
          `--state-file ${this.path} cannot be read: ${messageOf(error)}. Name a file that holdup may read and write.`,
          { cause: error },
        );
      }
      await this.setAside(error);
      return undefined;
    }
  }

  /** Saves after the first picture and after each change, with a pause between two writes. */
  sink(state: Stateful): Sink {
    const { clock, workloads } = state.engine;
    const { scheduler } = clock;
    const saveAndPause = (): Observable<unknown> =>
      defer(() => this.save(state)).pipe(
        repeat({ delay: () => timer(PAUSE_MS, scheduler) }),
        // A write that fails is tried again after each pause.
        first((saved) => saved),
        switchMap(() => timer(PAUSE_MS, scheduler)),
      );
    return (transitions$) =>
      transitions$.pipe(
        filter((each) => each.type === "ready" || (each.type !== "source" && !each.initial)),
        throttle(saveAndPause, { leading: true, trailing: true }),
        switchMap(() => interval(REFRESH_MS, scheduler).pipe(takeWhile(() => workloads.troubled.size > 0))),
        exhaustMap(() => this.save(state)),
      );
  }

  /** Gives false if the write failed. Before the first full picture there is nothing to save, and the old file is worth more. */
  save(state: Stateful): Promise<boolean> {
    if (state.engine.clock.readyAt === undefined || !this.mayWrite) return Promise.resolve(true);
    this.lastWrite = this.lastWrite.then(() => this.write(state));
    return this.lastWrite;
  }

  private async write(state: Stateful): Promise<boolean> {
    const { cache, clock } = state.engine;
    try {
      await mkdir(dirname(this.path), { recursive: true });
      await writeState(this.path, this.cluster, cache.health.staleSince() ?? clock.now(), savedItems(state));
      return true;
    } catch (error) {
      this.errors++;
      this.warn(`The state file ${this.path} could not be written, and the last one stays: ${messageOf(error)}`);
      return false;
    }
  }

  private async setAside({ label, message }: UnusableState): Promise<void> {
    const aside = `${this.path}.${label}-${Date.now()}`;
    this.errors++;
    try {
      await rename(this.path, aside);
      this.warn(`The state file ${this.path} is not used, because ${message}. It is kept as ${aside}.`);
    } catch (error) {
      this.mayWrite = false;
      this.warn(
        `The state file ${this.path} is not used, because ${message}. No state is saved until it is moved: ${messageOf(error)}`,
      );
    }
  }
}
