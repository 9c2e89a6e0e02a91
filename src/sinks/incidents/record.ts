/** How an incident's record grows while its workload is blocked. */
import type { WorkloadEntry } from "../../engine/entries.js";
import { isStuck } from "../../engine/workloads/spell.js";
import type { Rollup } from "../../engine/workloads/status.js";
import type { BlockerCost, BlockerRecord, IncidentRecord } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import { blockerName } from "../../model/vocabulary.js";
import { clamp } from "../../text/time.js";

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

/**
 * Takes the roll-up's summary and root causes. Once a root cause is mended it is no longer found, while the pod may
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
