/** How an incident's record grows while its workload is blocked. */
import type { WorkloadEntry } from "../../engine/entries.js";
import { culpritKey } from "../../engine/workloads/rollup.js";
import { isStuck } from "../../engine/workloads/spell.js";
import type { Rollup } from "../../engine/workloads/status.js";
import type { CulpritRef } from "../../model/blocker.js";
import type { BlockerCost, BlockerRecord, IncidentRecord } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import { blockerName } from "../../model/vocabulary.js";
import { clamp } from "../../text/time.js";

/** A DaemonSet can have a node for each of thousands of members. */
const MOST_CULPRITS = 10;

export function withCosts(record: IncidentRecord, costs: readonly BlockerCost[]): IncidentRecord {
  const blockers = new Map<string, BlockerRecord>(record.blockers.map((each) => [blockerName(each), each]));
  for (const cost of costs) {
    const old = blockers.get(blockerName(cost));
    const memberSeconds = Math.max(0, (old?.memberSeconds ?? 0) + cost.memberSeconds);
    const since = Math.min(old?.since ?? Infinity, Math.max(cost.since, record.startedAt));
    blockers.set(blockerName(cost), { ...old, ...cost, since, memberSeconds });
  }
  return { ...record, blockers: [...blockers.values()].sort((a, b) => a.since - b.since) };
}

/** After the clock has been set back: what lies in the future is taken to have happened now. */
export function rewound(record: IncidentRecord, now: Seconds): IncidentRecord {
  if (record.blockedUntil <= now) return record;
  const past = <T extends Seconds | undefined>(time: T): T | Seconds => time && Math.min(time, now);
  const { startedAt, stuckAt, blockers, rootCauses, course } = record;
  return {
    ...record,
    startedAt: past(startedAt),
    stuckAt: past(stuckAt),
    blockers: blockers.map((each) => ({ ...each, since: past(each.since), until: past(each.until) })),
    rootCauses: rootCauses.map((each) => ({ ...each, since: past(each.since) })),
    course: course && {
      ...course,
      revisedAt: past(course.revisedAt),
      shrunkAt: past(course.shrunkAt),
      exit: undefined,
    },
  };
}

/** An outage is dated from before it was noticed, which may be before the incident became stuck. */
export function closedAt(record: IncidentRecord, end: Seconds, costs: readonly BlockerCost[]): IncidentRecord {
  return { ...withCosts(record, costs), blockedUntil: Math.max(end, record.stuckAt ?? record.startedAt) };
}

function withCulprits(known: readonly CulpritRef[], { culprits }: Rollup): readonly CulpritRef[] {
  const keys = new Set(known.map(culpritKey));
  const found = culprits.slice(0, MOST_CULPRITS).filter(({ culprit }) => !keys.has(culpritKey(culprit)));
  return [...known, ...found.map(({ culprit }) => culprit)].slice(0, MOST_CULPRITS);
}

/**
 * Takes the roll-up's summary, culprits and root causes. Once a root cause is mended it is no longer found, while the pod may
 * wait out its back-off. So a summary that states one is replaced only by another that does.
 */
export function withExplanation(record: IncidentRecord, rollup: Rollup, now: Seconds): IncidentRecord {
  const { summary, rootCauses = [], blockers: commonestFirst } = rollup;
  const leading = commonestFirst[0] ? blockerName(commonestFirst[0]) : record.leading;
  const explained = rootCauses.length > 0 || undefined;
  const foreign = rollup.named?.filter(({ namespace }) => namespace !== record.namespace);
  const named = foreign?.length ? foreign : undefined;
  const found = rootCauses.filter(({ reason }) => !record.rootCauses.some((each) => each.reason === reason));
  return {
    ...record,
    leading,
    culprits: withCulprits(record.culprits, rollup),
    blockers: record.blockers.map((each) =>
      blockerName(each) === leading && (explained ?? !each.explained) ? { ...each, summary, named, explained } : each,
    ),
    rootCauses: [...record.rootCauses, ...found.map(({ reason }) => ({ reason, since: now }))],
  };
}

/** For a workload that is found stuck already: when it reached its threshold. */
export function reachedThresholdAt({ troubles, since }: WorkloadEntry, now: Seconds): Seconds {
  const lanes = troubles?.lanes.filter((lane) => isStuck(lane, now)) ?? [];
  return clamp(Math.min(...lanes.map((lane) => lane.since + lane.stuckAfter)), since, now);
}
