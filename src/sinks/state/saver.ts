import { mkdir, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "../../model/errors.js";
import type { Seconds } from "../../model/values.js";
import { savedItems, type SavedState } from "../../engine/checkpoint.js";
import { readState, UnusableState, writeState } from "./file.js";
import type { Tracker } from "../../engine/engine.js";

/** With the time that writing takes, a change is on disk within 30 s. */
const INTERVAL = 15;
/** While anything is in trouble the file's time matters too: it says how long the daemon was away. */
const REFRESH = 120;

/** Loads the state file, and decides when to write it. No fault of the disk stops the daemon once it runs. */
export class StateKeeper {
  /** Writes that failed, and files set aside. */
  errors = 0;
  private saved = { revision: -1, at: 0 };
  private triedAt: Seconds = -Infinity;
  private writing?: Promise<void>;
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

  /** Call every second or so. */
  async tick(tracker: Tracker): Promise<void> {
    const { world, workloads } = tracker;
    const now = world.now();
    // The clock may have been corrected backwards since.
    const isPast = (at: Seconds, seconds: number): boolean => Math.abs(now - at) >= seconds;
    const changed =
      world.revision !== this.saved.revision || (workloads.troubled.size > 0 && isPast(this.saved.at, REFRESH));
    if (changed && !this.writing && isPast(this.triedAt, INTERVAL)) await this.save(tracker);
  }

  /** Before the first full picture there is nothing to save, and the old file is worth more. */
  async save(tracker: Tracker): Promise<void> {
    while (this.writing) await this.writing;
    if (tracker.world.readyAt === undefined || !this.mayWrite) return;
    this.writing = this.write(tracker).finally(() => (this.writing = undefined));
    await this.writing;
  }

  private async write({ world, homes, roster, restored }: Tracker): Promise<void> {
    const attempt = { revision: world.revision, at: world.now() };
    this.triedAt = attempt.at;
    try {
      await mkdir(dirname(this.path), { recursive: true });
      await writeState(
        this.path,
        this.cluster,
        world.sight.staleSince() ?? attempt.at,
        savedItems(world, homes, roster, restored),
      );
      this.saved = attempt;
    } catch (error) {
      this.errors++;
      this.warn(`The state file ${this.path} could not be written, and the last one stays: ${messageOf(error)}`);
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
