import type { ByState } from "../../model/answers.js";
import type { Blocker } from "../../model/blocker.js";
import type { Step } from "../../model/diagnosis.js";
import type { Seconds } from "../../model/values.js";
import { ALL_CAUSES, BLOCKER_TYPES, isFinished, type State, STATES } from "../../model/vocabulary.js";

const MAX_ENTRIES = 50;

export type BlockerName = Pick<Blocker, "type" | "cause">;

export interface Entry extends Step {
  readonly blocker?: BlockerName;
}

// An entry is one number, since 150,000 members each have several. It is the time, the state, the blocker's type and
// its cause, as digits whose bases follow the vocabulary. It is never stored: a state file has the words.
const CAUSE_CODES = ALL_CAUSES.length;
const BLOCKER_CODES = (BLOCKER_TYPES.length + 1) * CAUSE_CODES;
const CODES = STATES.length * BLOCKER_CODES;
/** The last second that a recording may hold, in the year 9999, must stay an exact number. */
const LATEST_TIME = 2 ** 38;
if (CODES * LATEST_TIME > Number.MAX_SAFE_INTEGER) throw new Error("The vocabulary has outgrown a timeline's entries.");

function codeOf(state: State, blocker: BlockerName | undefined): number {
  const named = blocker
    ? (BLOCKER_TYPES.indexOf(blocker.type) + 1) * CAUSE_CODES + ALL_CAUSES.indexOf(blocker.cause)
    : 0;
  return STATES.indexOf(state) * BLOCKER_CODES + named;
}

function hasBlocker(packed: number): boolean {
  return packed % BLOCKER_CODES >= CAUSE_CODES;
}

function unpack(packed: number): Entry {
  const code = packed % CODES;
  const type = BLOCKER_TYPES[Math.floor((code % BLOCKER_CODES) / CAUSE_CODES) - 1];
  return {
    at: (packed - code) / CODES,
    state: STATES[Math.floor(code / BLOCKER_CODES)] ?? "Missing",
    blocker: type && { type, cause: ALL_CAUSES[code % CAUSE_CODES] ?? "Unknown" },
  };
}

/** A member's last changes of state or blocker, and the time spent in each state over all its life. */
export class Timeline {
  state: State;
  stateSince: Seconds;
  /** Time in the entries that no longer fit. Few timelines have any, so the others have no room for it. */
  declare older?: ByState;
  private packed: readonly number[];

  constructor({ state, at, blocker }: Entry) {
    this.state = state;
    this.stateSince = Math.floor(at);
    this.packed = [this.stateSince * CODES + codeOf(state, blocker)];
  }

  /** Returns whether it was a change. A time before the last entry's counts as that one's. */
  add({ state, at, blocker }: Entry): boolean {
    const last = this.packed.at(-1) ?? 0;
    const code = codeOf(state, blocker);
    if (code === last % CODES) return false;
    const lastAt = Math.floor(last / CODES);
    const time = Math.max(Math.floor(at), lastAt);
    // A state and its blocker that begin in the same second are one change.
    const amends = time === lastAt && last % CODES === codeOf(state, undefined);
    this.packed = (amends ? this.packed.slice(0, -1) : this.packed).concat(time * CODES + code);
    if (state !== this.state) [this.state, this.stateSince] = [state, time];
    if (this.packed.length > MAX_ENTRIES) this.foldOldest();
    return true;
  }

  entries(): Entry[] {
    return this.packed.map(unpack);
  }

  /** Sums to the member's age, or to its end once it has finished. */
  secondsInState(now: Seconds): ByState {
    const seconds = { ...this.older };
    this.entries().forEach(({ state, at }, index, entries) => {
      const until = entries[index + 1]?.at;
      if (until === undefined && isFinished(state)) return;
      seconds[state] = (seconds[state] ?? 0) + Math.max(0, (until ?? now) - at);
    });
    return seconds;
  }

  /** When a blocker last cleared. No later spell began before then. */
  lastClearedAt(): Seconds | undefined {
    const cleared = this.packed.findLast((each, index, all) => !hasBlocker(each) && hasBlocker(all[index - 1] ?? 0));
    return cleared === undefined ? undefined : unpack(cleared).at;
  }

  /** When it last ceased to be ready with nothing wrong. `now` if it still is. */
  fineUntil(now: Seconds): Seconds | undefined {
    const fine = codeOf("Ready", undefined);
    const index = this.packed.findLastIndex((packed) => packed % CODES === fine);
    const next = this.packed[index + 1];
    return index < 0 ? undefined : next === undefined ? now : Math.floor(next / CODES);
  }

  /** After the clock has been corrected backwards: what lies in the future is taken to have happened now. */
  rewind(now: Seconds): void {
    if ((this.packed.at(-1) ?? 0) < (now + 1) * CODES) return;
    this.packed = this.packed.map((packed) => Math.min(packed, now * CODES + (packed % CODES)));
    this.stateSince = Math.min(this.stateSince, now);
  }

  private foldOldest(): void {
    const [oldest, next] = this.packed.slice(0, 2).map(unpack);
    if (!oldest || !next) return;
    this.older = { ...this.older, [oldest.state]: (this.older?.[oldest.state] ?? 0) + next.at - oldest.at };
    this.packed = this.packed.slice(1);
  }
}
