/** Adds a workload's members up. */
import type { CulpritRef } from "../../model/blocker.js";
import type { Finding } from "../../model/diagnosis.js";
import type { Seconds } from "../../model/values.js";
import { isFinished, ROLLUP_FLAGS, type RollupFlag, type State } from "../../model/vocabulary.js";
import { standaloneHint } from "../../text/hint.js";
import { namedBy } from "../../text/mentions.js";
import type { DesiredState } from "../../workloads/desired-state.js";
import { flagsOf } from "../../workloads/flags.js";
import type { MemberEntry } from "../entries.js";
import type { MemberSpell } from "../members/status.js";
import type { Rollup } from "./status.js";

export function culpritKey({ kind, namespace, name }: CulpritRef): string {
  return `${kind} ${namespace ?? ""} ${name}`;
}

interface Group<T> {
  readonly key: string;
  first: T;
  since: Seconds;
  members: number;
}

/** Groups what blocked members have, the largest group first. */
function grouped<T>(
  members: readonly MemberEntry[],
  partsOf: (spell: MemberSpell) => readonly T[],
  keyOf: (part: T) => string,
): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const { spell, count } of members) {
    if (!spell) continue;
    for (const part of partsOf(spell)) {
      const key = keyOf(part);
      const group = groups.get(key) ?? { key, first: part, since: spell.since, members: 0 };
      if (spell.since < group.since) [group.first, group.since] = [part, spell.since];
      group.members += count;
      groups.set(key, group);
    }
  }
  return [...groups.values()].sort((a, b) => b.members - a.members || a.since - b.since || (a.key < b.key ? -1 : 1));
}

/** `commonest` stands for the members with the commonest blocker. */
function explanationOf(
  members: readonly MemberEntry[],
  commonest: Finding,
): Pick<Rollup, "rootCauses" | "summary" | "hint" | "oldReady" | "named"> {
  const { type, cause } = commonest.blocker;
  const reasons = grouped(
    members,
    ({ finding }) => (finding.blocker.rootCause ? [finding.blocker.rootCause.reason] : []),
    String,
  );
  const [explained] = grouped(
    reasons.length > 0 ? members : [],
    ({ finding }) =>
      finding.blocker.rootCause && finding.blocker.type === type && finding.blocker.cause === cause ? [finding] : [],
    ({ blocker }) => blocker.rootCause?.reason ?? "",
  );
  const { summary, blocker } = explained?.first ?? commonest;
  return {
    rootCauses: reasons.map(({ first, members }) => ({ reason: first, members })),
    summary,
    hint: standaloneHint(blocker),
    oldReady: blocker.change?.oldReady,
    named: namedBy(blocker).filter(({ namespace }) => namespace !== undefined),
  };
}

function memberFlags(member: MemberEntry): readonly RollupFlag[] {
  const { pod, wasReady, spell, notes } = member;
  const { state } = member.timeline;
  const standing = {
    pod,
    state,
    wasReady,
    blocker: spell?.finding.blocker.type,
    schedulingError: notes?.schedulingError,
  };
  const flags = [...(notes?.operator?.flags ?? flagsOf(standing))];
  if (state === "Missing") flags.push("membersAbsent");
  if (spell?.stuck) flags.push("membersStuck");
  return flags;
}

/** A controller's status can call a pod ready that is between two crashes, or that its operator is still configuring. */
function holdsBack(member: MemberEntry): boolean {
  const { state } = member.timeline;
  return state === "Configuring" || (member.spell !== undefined && state === "Ready");
}

export function rollUp(desiredState: DesiredState, members: readonly MemberEntry[]): Rollup {
  const states: Partial<Record<State, number>> = {};
  const flags = new Set<RollupFlag>();
  for (const demand of desiredState.demands.values()) for (const flag of demand.flags ?? []) flags.add(flag);
  const unsettled: MemberEntry[] = [];
  let ready = 0;
  for (const member of members) {
    const { state } = member.timeline;
    states[state] = (states[state] ?? 0) + member.count;
    if (!member.settled) unsettled.push(member);
    else if (!isFinished(state)) ready++;
  }
  for (const member of unsettled) for (const flag of memberFlags(member)) flags.add(flag);
  const blockers = grouped(
    unsettled,
    ({ finding }) => [finding],
    ({ blocker }) => `${blocker.type}/${blocker.cause}`,
  );
  const culprits = grouped(unsettled, ({ finding }) => finding.culprits, culpritKey);
  const rollup: Rollup = {
    phase: desiredState.phase === "Ready" && unsettled.some(holdsBack) ? "Progressing" : desiredState.phase,
    desired: desiredState.desired,
    ready,
    states,
    flags: ROLLUP_FLAGS.filter((flag) => flags.has(flag)),
    failure: desiredState.failure,
    halt: desiredState.halt,
    blockers: blockers.map(({ first: { blocker }, members }) => ({
      type: blocker.type,
      cause: blocker.cause,
      members,
    })),
    culprits: culprits.map(({ first, members, since }) => ({ culprit: first, members, since })),
    blockedSince: blockers.length > 0 ? Math.min(...blockers.map(({ since }) => since)) : undefined,
  };
  return blockers[0] ? Object.assign(rollup, explanationOf(unsettled, blockers[0].first)) : rollup;
}
