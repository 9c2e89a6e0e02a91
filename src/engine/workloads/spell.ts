/** A workload's own spell, which outlives its pods. */
import type { Seconds } from "../../model/values.js";

/** A spell survives breaks shorter than this. */
export const GAP = 60;

export interface Spell {
  readonly since: Seconds;
  /** Set in a break, and afterwards: a wait that is found later may reach back into the break and take the spell up. */
  readonly endedAt?: Seconds;
  /** No later wait takes it up. */
  readonly closed?: boolean;
}

/**
 * The spell of the members that share one `stuckAfter`. Without these, a member that may be blocked for an hour, or
 * for ever, would make another's first bad second a page.
 */
export interface Lane extends Spell {
  readonly stuckAfter: number;
}

/** `blockedSince` is the earliest among the members that are blocked now; if none is, the spell ended at `lastSeenAt`. */
export function advanceSpell(
  spell: Spell | undefined,
  blockedSince: Seconds | undefined,
  now: Seconds,
  lastSeenAt: Seconds,
): Spell | undefined {
  if (blockedSince === undefined) {
    if (!spell) return undefined;
    // Times after `now` are from before the clock was corrected.
    const since = Math.min(spell.since, now);
    return { since, endedAt: Math.min(spell.endedAt ?? Math.max(since, lastSeenAt), now), closed: spell.closed };
  }
  const unbroken = spell && !spell.closed && blockedSince < (spell.endedAt ?? now) + GAP;
  return { since: unbroken ? Math.min(spell.since, blockedSince) : blockedSince };
}

export function holds(spell: Spell | undefined, now: Seconds): boolean {
  return spell !== undefined && now < (spell.endedAt ?? now) + GAP;
}

/** A spell stays stuck through a break, but never becomes so in one: it may be over. */
export function isStuck(lane: Lane, now: Seconds): boolean {
  return holds(lane, now) && (lane.endedAt ?? now) >= lane.since + lane.stuckAfter;
}

/** `blocked` gives, for each `stuckAfter`, the earliest `blockedSince` of the members that have it. */
export function advanceLanes(
  lanes: readonly Lane[],
  blocked: ReadonlyMap<number, Seconds>,
  now: Seconds,
  lastSeenAt: Seconds,
): Lane[] {
  const advanced: Lane[] = [];
  const advance = (stuckAfter: number, old?: Lane): void => {
    const spell = advanceSpell(old, blocked.get(stuckAfter), now, lastSeenAt);
    if (spell) advanced.push({ since: spell.since, endedAt: spell.endedAt, closed: spell.closed, stuckAfter });
  };
  for (const lane of lanes) advance(lane.stuckAfter, lane);
  for (const stuckAfter of blocked.keys())
    if (!lanes.some((lane) => lane.stuckAfter === stuckAfter)) advance(stuckAfter);
  return advanced;
}
