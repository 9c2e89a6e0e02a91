/** The mappers of the lines in `history-schema.ts`. Like those in `mappers.ts`, each names every field that is stored. */
import type { Course, Coverage, IncidentRecord, PastStartups } from "../../model/incident.js";
import type { StoredCoverage, StoredIncident, StoredStartups } from "./history-schema.js";

function course({ rootUid, revision, earlierRevisions, revisedAt, desired, shrunkAt, exit, settled }: Course): Course {
  return {
    ...{ rootUid, revision, earlierRevisions, revisedAt, desired, shrunkAt, settled },
    exit: exit && { since: exit.since, at: exit.at, healed: exit.healed, run: exit.run, hidden: exit.hidden },
  };
}

/** Nothing is spread: V8 would give each copy a shape of its own, and a walk over thousands would take far longer. */
export function incident(value: IncidentRecord | StoredIncident): IncidentRecord & StoredIncident {
  const { id, namespace, ref, labels, startedAt, stuckAt, blockedUntil, ending, leading } = value;
  return {
    id,
    namespace,
    ref,
    labels,
    startedAt,
    stuckAt,
    blockedUntil,
    ending,
    leading,
    course: value.course && course(value.course),
    blockers: value.blockers.map(({ type, cause, since, until, memberSeconds, summary, named, explained }) => ({
      type,
      cause,
      since,
      until,
      memberSeconds,
      summary,
      explained,
      named: named?.map(({ kind, namespace, name }) => ({ kind, namespace, name })),
    })),
    culprits: value.culprits.map(({ kind, namespace, name }) => ({ kind, namespace, name })),
    rootCauses: value.rootCauses.map(({ reason, since }) => ({ reason, since })),
  };
}

export function coverage({
  since,
  stuckSince,
  gaps,
  namespaces,
}: Coverage | StoredCoverage): Coverage & StoredCoverage {
  return {
    since,
    stuckSince,
    namespaces,
    gaps: gaps.map(({ namespace, from, until }) => ({ namespace, from, until })),
  };
}

export function startups({ namespace, ref, samples }: PastStartups | StoredStartups): PastStartups & StoredStartups {
  return {
    namespace,
    ref,
    samples: samples.map(({ createdAt, seconds, hidesPull }) => ({ createdAt, seconds, hidesPull })),
  };
}
