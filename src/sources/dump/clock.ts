/** Works out when a dump was taken: at the latest time that its objects say has passed. */
import type { Seconds } from "../../model/values.js";
import { count, object, type Raw, time } from "../../resources/shared/values.js";

/** Fields that say when something happened. Deadlines and expiry times are not among them. */
const PAST_FIELDS = new Set([
  "creationTimestamp",
  "time",
  "lastTransitionTime",
  "lastHeartbeatTime",
  "lastUpdateTime",
  "lastProbeTime",
  "startTime",
  "completionTime",
  "startedAt",
  "finishedAt",
  "firstTimestamp",
  "lastTimestamp",
  "deprecatedFirstTimestamp",
  "deprecatedLastTimestamp",
  "eventTime",
  "lastObservedTime",
]);
const FREE_FIELDS = new Set(["spec", "labels", "annotations", "fieldsV1", "data"]);
/** As deep as `status.containerStatuses[].state.running`. */
const DEPTH = 5;
/** How far a cluster's clock may run ahead of this machine's. */
const SKEW = 3600;
const YEAR = 365 * 86400;

/** Every past time in a raw object. */
function timesOf(raw: Raw): Seconds[] {
  const times: Seconds[] = [];
  const add = (text: unknown, less = 0): void => {
    const at = time(text);
    if (at !== undefined) times.push(at - less);
  };
  const walk = (value: unknown, depth: number): void => {
    if (typeof value !== "object" || value === null || depth > DEPTH) return;
    for (const [key, child] of Object.entries(value)) {
      if (PAST_FIELDS.has(key)) add(child);
      else if (!FREE_FIELDS.has(key)) walk(child, depth + 1);
    }
  };
  walk(raw, 0);
  const { deletionTimestamp, deletionGracePeriodSeconds: grace } = object(raw.metadata);
  add(deletionTimestamp, count(grace));
  return times;
}

/**
 * The latest time that can be believed. A file cannot be newer than the present, unless most of it is: then it is
 * this machine's clock that is wrong.
 */
export function horizonOf(times: readonly Seconds[], now: Seconds): Seconds {
  const median = Float64Array.from(times).sort()[(times.length - 1) >> 1] ?? now;
  return median <= now + SKEW ? now + SKEW : median + YEAR;
}

/** Gathers the times of a dump's objects. */
export class DumpClock {
  readonly #now: Seconds;
  /** Each object's latest time that is not in doubt, or its earliest where all are. */
  readonly #typical: Seconds[] = [];
  readonly #doubtful: Seconds[] = [];

  constructor(now: Seconds) {
    this.#now = now;
  }

  /** Gives the object's latest time, or 0. */
  note(raw: Raw): Seconds {
    const times = timesOf(raw).sort((a, b) => a - b);
    const typical = times.findLast((at) => at <= this.#now + SKEW) ?? times[0];
    if (typical !== undefined) this.#typical.push(typical);
    for (const at of times) if (at > this.#now + SKEW) this.#doubtful.push(at);
    return times.at(-1) ?? 0;
  }

  /** A dump with no times at all is taken to be of the present. `ignored` is the first time not to be believed. */
  read(): { newest: Seconds; ignored?: Seconds } {
    const horizon = horizonOf(this.#typical, this.#now);
    const newest = this.#typical
      .concat(this.#doubtful)
      .reduce((most, at) => (at > most && at <= horizon ? at : most), 0);
    return { newest: newest || this.#now, ignored: this.#doubtful.find((at) => at > horizon) };
  }
}
