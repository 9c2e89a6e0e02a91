/** Answers questions about incidents, from a running daemon's records or from a state file's. */
import type { Ranked, Ranking } from "../engine/ranking.js";
import type { Freshness } from "../model/answers.js";
import type { Incident, IncidentQuery, IncidentsAnswer, TimeBound } from "../model/history.js";
import type { Coverage, Gap, IncidentRecord } from "../model/incident.js";
import { type Filter, QueryError } from "../model/queries.js";
import type { Seconds } from "../model/values.js";
import { blockerName } from "../model/vocabulary.js";
import { withoutMentions } from "../text/mentions.js";
import { formatTime } from "../text/time.js";
import { filterOf, type Reader } from "./filters.js";
import { lostTimeOf } from "./lost-time.js";

export interface RankedIncident extends Ranked {
  readonly record: IncidentRecord;
}

export interface IncidentSource {
  readonly ranking: Pick<Ranking<RankedIncident>, "page" | "walk">;
  /** A record with its costs counted up to now. */
  current(entry: RankedIncident): IncidentRecord;
  readonly coverage: Coverage;
}

const READER: Reader<IncidentRecord> = {
  namespace: ({ namespace }) => namespace,
  workload: ({ ref }) => ref,
  blockers: ({ blockers }) => blockers,
  reasons: ({ rootCauses }) => rootCauses,
  culprits: ({ culprits }) => culprits,
  stuck: ({ stuckAt }) => stuckAt !== undefined,
  blocked: ({ course }) => course !== undefined,
};

export function describeIncident(record: IncidentRecord, visible?: Filter["visible"]): Incident {
  const { id, namespace, ref, labels, startedAt, stuckAt, blockedUntil, course, ending, leading } = record;
  const blockers = record.blockers.map(({ type, cause, since, memberSeconds, summary, named = [] }) => ({
    type,
    cause,
    since: formatTime(since),
    memberSecondsLost: memberSeconds,
    summary: (summary && visible ? withoutMentions(summary, named, visible) : summary) ?? null,
  }));
  const summarized = blockers.filter(({ summary }) => summary !== null);
  const [costliest] = summarized.toSorted((a, b) => b.memberSecondsLost - a.memberSecondsLost);
  const present = ending ? undefined : summarized.find((each) => blockerName(each) === leading);
  return {
    id,
    namespace,
    workload: ref,
    labels,
    startedAt: formatTime(startedAt),
    stuckAt: stuckAt === undefined ? null : formatTime(stuckAt),
    endedAt: course ? null : formatTime(blockedUntil),
    ending: course ? null : (ending ?? "unseen"),
    summary: (present ?? costliest)?.summary ?? "",
    blockers,
    rootCauses: record.rootCauses.map(({ reason, since }) => ({ reason, since: formatTime(since) })),
    memberSecondsLost: blockers.reduce((sum, each) => sum + each.memberSecondsLost, 0),
  };
}

function timeOf(bound: TimeBound | undefined, now: Seconds): Seconds | undefined {
  return bound && ("at" in bound ? bound.at : now - bound.ago);
}

/** Nothing is known of a namespace that is asked about and not watched. A dump has no watches at all. */
function unwatched({ namespaces = [] }: Coverage, asked: Filter["namespace"], from: Seconds, until: Seconds): Gap[] {
  const isAll = namespaces.length === 0 || namespaces.includes("");
  const namespace = isAll ? undefined : asked?.find((each) => !namespaces.includes(each));
  return namespace === undefined ? [] : [{ namespace, from, until }];
}

export function answerIncidents(
  source: IncidentSource,
  query: IncidentQuery,
  freshness: Freshness,
  now: Seconds,
): IncidentsAnswer {
  const { namespace, visible, limit, ending } = query;
  const [since, until] = [timeOf(query.since, now) ?? 0, timeOf(query.until, now) ?? Infinity];
  if (since > until) throw new QueryError("since is later than until. Swap them.");
  const passes = filterOf(query, READER);
  const matching: RankedIncident[] = [];
  const { items, ...page } = source.ranking.page({ limit, continue: query.continue }, (entry) => {
    const { record } = entry;
    if (record.startedAt > until || (!record.course && record.blockedUntil < since)) return false;
    if (ending && (record.course || !ending.some((each) => each === record.ending))) return false;
    return passes?.(record) !== false && matching.push(entry) > 0;
  });
  const { coverage } = source;
  const completeSince = query.stuck ? coverage.stuckSince : coverage.since;
  const concerns = (each: string): boolean =>
    each === "" || (namespace?.includes(each) !== false && visible?.has(each) !== false);
  return {
    ...freshness,
    ...page,
    incidents: items.map((entry) => describeIncident(source.current(entry), visible)),
    // This takes most of the time, and a scrape does not read it.
    get lost() {
      return lostTimeOf(
        matching.map((entry) => source.current(entry)),
        since,
        until,
      );
    },
    completeSince: formatTime(completeSince),
    gaps: [...coverage.gaps, ...unwatched(coverage, namespace, completeSince, now)]
      .filter((gap) => concerns(gap.namespace) && gap.until > Math.max(since, completeSince) && gap.from < until)
      .map((gap) => ({ from: formatTime(gap.from), until: formatTime(gap.until) })),
  };
}
