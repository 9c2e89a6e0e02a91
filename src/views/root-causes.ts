/** A workload's root causes: those of its blocked spell, or else those of its failure. */
import type { WorkloadEntry } from "../engine/entries.js";
import { Rank } from "../engine/ranking.js";
import type { Workload } from "../model/answers.js";
import type { RunFailure } from "../model/endings.js";
import type { RootCauseReason } from "../model/vocabulary.js";

export function failureRootCauses(failure: RunFailure | undefined): Workload["rootCauses"] {
  if (!failure) return [];
  const counts = new Map<RootCauseReason, number>();
  for (const { rootCause, members } of failure.blockers)
    if (rootCause) counts.set(rootCause.reason, (counts.get(rootCause.reason) ?? 0) + members);
  return [...counts].map(([reason, members]) => ({ reason, members })).sort((a, b) => b.members - a.members);
}

export function rootCausesOf({ rank, troubles, outcomes }: WorkloadEntry): Workload["rootCauses"] {
  return rank <= Rank.Blocked ? (troubles?.last?.rootCauses ?? []) : failureRootCauses(outcomes?.failure);
}
