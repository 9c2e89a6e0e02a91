/** One workload, and the clock rules that move it. */
import type { WorkloadRef } from "../../model/answers.js";
import type { Streak } from "../../model/diagnosis.js";
import type { PodEnding, Run, RunFailure } from "../../model/endings.js";
import type { Labels, Seconds } from "../../model/values.js";
import type { Controller } from "../../workloads/demand.js";
import type { Marked } from "../../workloads/grouping.js";
import { type MemberEntry, patientUntil } from "../members/member.js";
import { Rank, type Ranked } from "../ranking.js";
import type { Rollup } from "./rollup.js";
import { advanceLanes, advanceSpell, GAP, holds, isStuck, type Lane, type Spell } from "./spell.js";

export const NO_LABELS: Labels = {};
const NO_LEADERS: readonly MemberEntry[] = [];

/** What a workload remembers of its trouble. State files store it. */
export interface Troubles {
  readonly spell?: Spell;
  readonly lanes: readonly Lane[];
  /** What last blocked its members. */
  readonly last?: Pick<Rollup, "blockers" | "culprits" | "summary">;
  /** In a break: from when the workload counts as having recovered, if it stays as it is. */
  readonly recoversAt?: Seconds;
  /** When `ReplicaFailure` became true. */
  readonly failingSince?: Seconds;
}

/** What a workload remembers of pods and runs that have ended. State files store it. */
export interface Outcomes {
  readonly deletedPods: readonly PodEnding[];
  readonly deletedRuns: readonly Run[];
  readonly streaks: Readonly<Record<string, Streak | undefined>>;
  readonly failure?: RunFailure;
  /** For a failed CronJob, which may have no Job left to say what its pods are marked with. */
  readonly template?: Marked;
}

export class WorkloadEntry implements Ranked {
  rank: number = Rank.Fine;
  since = 0;
  readonly members = new Set<MemberEntry>();
  readonly controllers = new Map<string, Controller>();
  /** The few members that others wait for, such as a Ray head. */
  leaders = NO_LEADERS;
  labels = NO_LABELS;
  /** The last to leave it went to another workload, and took its trouble along. */
  vacated = false;
  /** A large workload is not added up again before this time. */
  restsUntil: Seconds = 0;
  /** False until it has been looked at, and where a selector hides all of it. */
  shown = false;
  /** That of a small, healthy workload is not kept, but worked out when asked for. */
  rollup: Rollup | undefined = undefined;
  troubles: Troubles | undefined = undefined;
  outcomes: Outcomes | undefined = undefined;
  /** Whether it is meant to keep running. Worked out only while it is in trouble. */
  service: boolean | undefined = undefined;
  /** Since it was last looked at, a member that had been blocked has become ready for the first time. */
  progressed = false;

  constructor(
    readonly id: string,
    readonly namespace: string,
    readonly ref: WorkloadRef,
  ) {}

  get name(): string {
    return this.ref.name;
  }
}

export function workloadId(namespace: string, { group, kind, name }: WorkloadRef): string {
  return [namespace, group, kind, name].join("/");
}

/** For each `stuckAfter`, the earliest spell. A member that is excused for now, or for good, presses on nobody. */
function pressure(members: readonly MemberEntry[], now: Seconds): ReadonlyMap<number, Seconds> {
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
  const lanes = advanceLanes(old?.lanes ?? [], pressure(members, now), now, lastSeenAt).filter(
    (lane) => now < forgetAt(lane),
  );
  const failingSince = rollup.failure && (old?.failingSince ?? Math.min(rollup.failure.since, now));
  if (!spell && failingSince === undefined) return { dueAt: Infinity };

  const { blockers, culprits, summary } = rollup;
  const last = blockers.length > 0 ? { blockers, culprits, summary } : old?.last;
  const deadlines = [
    ...[spell ?? [], lanes].flat().flatMap((each) => [(each.endedAt ?? Infinity) + GAP, forgetAt(each)]),
    ...lanes.map((lane) => lane.since + lane.stuckAfter),
  ];
  return {
    troubles: { spell, lanes, last, failingSince, recoversAt: recoveryOf(rollup, old, now) },
    dueAt: Math.min(...deadlines.filter((at) => at > now)),
  };
}

export function rankOf(
  { troubles, outcomes }: WorkloadEntry,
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
