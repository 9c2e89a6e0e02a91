/** The rules that move a workload's blocked spell, and say when it is stuck. */
import type { Seconds } from "../../model/values.js";
import { isIntendedWait } from "../../model/vocabulary.js";
import type { MemberEntry } from "../entries.js";
import { patientUntil } from "../members/spell.js";
import { Rank, type Ranked } from "../ranking.js";
import { advanceLanes, advanceSpell, GAP, holds, isStuck, type Spell } from "./spell.js";
import type { Outcomes, Rollup, Troubles } from "./status.js";

/** For each `stuckAfter`, when its earliest spell began. A member that may not become stuck yet, or ever, is left out. */
function earliestByThreshold(members: readonly MemberEntry[], now: Seconds): ReadonlyMap<number, Seconds> {
  const earliest = new Map<number, Seconds>();
  for (const { spell } of members) {
    if (!spell || spell.stuckAfter === Infinity || now < patientUntil(spell)) continue;
    earliest.set(spell.stuckAfter, Math.min(spell.since, earliest.get(spell.stuckAfter) ?? Infinity));
  }
  return earliest;
}

/** A container without probes is ready for a moment before it crashes, so a workload must stay whole for this long. */
const RECOVERY = 10;

/** One that has been scaled to zero or suspended has nothing left to recover. */
function recoveryOf(
  { phase, desired, blockedSince }: Rollup,
  old: Troubles | undefined,
  now: Seconds,
): Seconds | undefined {
  if (blockedSince !== undefined || (phase !== "Ready" && phase !== "Suspended")) return undefined;
  return old?.recoversAt ?? now + (desired > 0 ? RECOVERY : 0);
}

/**
 * In a slow rollout one pod after another is blocked and then ready, which is no reason to page. Nor are two hiccups of
 * a workload that was whole in between. So progress and recovery begin the spell anew, unless it is stuck already.
 */
export function afterProgress(troubles: Troubles | undefined, now: Seconds): Troubles | undefined {
  if (!troubles?.spell || troubles.lanes.some((lane) => isStuck(lane, now))) return troubles;
  return { ...troubles, spell: { ...troubles.spell, closed: true }, lanes: [] };
}

/** A wait in a queue was no trouble, so it does not linger, and whatever follows it is a new spell. */
export function afterQueue(troubles: Troubles | undefined, { blockers }: Rollup): Troubles | undefined {
  const wasOnlyQueued = troubles?.lanes.length === 0 && troubles.last?.blockers.every(isIntendedWait) === true;
  return wasOnlyQueued && !blockers.some(isIntendedWait) ? undefined : troubles;
}

/**
 * `slowAfter` is how late a wait is found, and so how long an ended spell may still be taken up. A spell that is found
 * over ended at `lastSeenAt`, which is before `now` after a restart or an outage.
 */
export function advanceTroubles(
  old: Troubles | undefined,
  rollup: Rollup,
  members: readonly MemberEntry[],
  { now, lastSeenAt, slowAfter }: { readonly now: Seconds; readonly lastSeenAt: Seconds; readonly slowAfter: number },
): { readonly troubles?: Troubles; readonly dueAt: Seconds } {
  if (!old && rollup.blockedSince === undefined && !rollup.failure) return { dueAt: Infinity };
  const forgetAt = ({ endedAt }: Spell): Seconds => (endedAt ?? Infinity) + GAP + slowAfter;
  const advanced = advanceSpell(old?.spell, rollup.blockedSince, now, lastSeenAt);
  const spell = advanced && now < forgetAt(advanced) ? advanced : undefined;
  const lanes = advanceLanes(old?.lanes ?? [], earliestByThreshold(members, now), now, lastSeenAt).filter(
    (lane) => now < forgetAt(lane),
  );
  const failingSince = rollup.failure && (old?.failingSince ?? Math.min(rollup.failure.since, now));
  if (!spell && failingSince === undefined) return { dueAt: Infinity };

  const { blockers, culprits, rootCauses, summary, hint, oldReady, named } = rollup;
  const last = blockers.length > 0 ? { blockers, culprits, rootCauses, summary, hint, oldReady, named } : old?.last;
  const deadlines = lanes.map((lane) => lane.since + lane.stuckAfter);
  for (const each of spell ? [spell, ...lanes] : lanes)
    deadlines.push((each.endedAt ?? Infinity) + GAP, forgetAt(each));
  return {
    troubles: { spell, lanes, last, failingSince, recoversAt: recoveryOf(rollup, old, now) },
    dueAt: Math.min(...deadlines.filter((at) => at > now)),
  };
}

export function rankOf(
  troubles: Troubles | undefined,
  outcomes: Outcomes | undefined,
  rollup: Rollup,
  now: Seconds,
): Pick<Ranked, "rank" | "since"> {
  if (troubles?.spell && holds(troubles.spell, now)) {
    return {
      rank: troubles.lanes.some((lane) => isStuck(lane, now)) ? Rank.Stuck : Rank.Blocked,
      since: troubles.spell.since,
    };
  }
  // The latest failures come first.
  if (outcomes?.failure) return { rank: Rank.Unwell, since: -outcomes.failure.run.at };
  const whole = rollup.ready >= rollup.desired && rollup.flags.length === 0 && !rollup.failure && !rollup.halt;
  return { rank: whole ? Rank.Fine : Rank.Unwell, since: 0 };
}
