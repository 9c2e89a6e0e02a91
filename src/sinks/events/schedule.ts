/** When a workload's Event is written: at once for news, later for upkeep, and seldom for a cause that flaps. */
import type { Seconds } from "../../model/values.js";
import type { StoredEvent } from "./api.js";
import { isWarning, type Notice } from "./notice.js";
import { digestOf } from "./text.js";

/** The API server's default `--event-ttl`. */
export const TIME_TO_LIVE = 3600;
/** Half of that, which leaves the other half for a long queue or an outage. */
const REFRESH = 1800;
/** The same cause in other words, as when another Secret is missing now, waits this long after the last write. */
const REWORD = 120;
/** Lets a change of cause settle, and puts the Events in order even if another replica's clock is behind. */
const SPACING = 15;
/** A workload gets this many Events in quick succession, and then one for each `COST` seconds. */
const BURST = 4;
const COST = 300;

/** What is remembered of one workload's Events. */
export interface EventHistory {
  /** Its `wording` is that of this replica, which so never writes only because another has put it differently. */
  readonly last: StoredEvent;
  /** When `last` was written or read. */
  readonly checkedAt: Seconds;
  /** When the workload may have a whole burst again. */
  readonly restedAt: Seconds;
}

export interface Plan {
  /** It tells something other than the last Event did. All else is upkeep. */
  readonly isNews: boolean;
  readonly at: Seconds;
}

export function planOf(notice: Notice, history: EventHistory | undefined): Plan {
  if (history?.last.uid !== notice.about.uid) return { isNews: true, at: 0 };
  const { last, checkedAt, restedAt } = history;
  if (last.name !== notice.name) {
    // An all-clear must not stand for longer than it is true.
    const allowedAt = isWarning(last) ? restedAt - (BURST - 1) * COST : 0;
    return { isNews: true, at: Math.max(last.at + SPACING, allowedAt) };
  }
  const rewordAt = last.wording === digestOf(notice.message) ? Infinity : checkedAt + REWORD;
  return { isNews: false, at: Math.min(rewordAt, last.at + REFRESH) };
}

/** An Event of the notice's name that is this recent was written for the same news, by another replica or an earlier try. */
export function notBefore(notice: Notice, history: EventHistory | undefined, now: Seconds): Seconds {
  const previous = history?.last.uid === notice.about.uid ? history.last.at : 0;
  return Math.max(previous + 1, Math.min(notice.since, now) - SPACING, now - REFRESH + 1);
}

export function afterWrite(
  history: EventHistory | undefined,
  notice: Notice,
  stored: StoredEvent,
  now: Seconds,
): EventHistory {
  const restedAt = Math.max(history?.restedAt ?? 0, now) + (history?.last.name === notice.name ? 0 : COST);
  return { last: { ...stored, wording: digestOf(notice.message) }, checkedAt: now, restedAt };
}
