/** Asks the history for what the page shows of the past. */
import type { History, IncidentQuery } from "../../model/history.js";
import type { CulpritName, Filter, Reach } from "../../model/queries.js";
import { formatTime } from "../../text/time.js";
import { culpritText } from "../../text/culprit.js";
import { parseTimeBound } from "../../text/time-bound.js";
import { DEFAULT_PERIOD, type IncidentsView, type Recent, type Show } from "./view.js";

const INCIDENTS = 50;
const RECENT = 5;

export function gatherIncidents(history: History, asked: IncidentQuery, show: Show = "stuck"): IncidentsView {
  const query = { since: parseTimeBound(DEFAULT_PERIOD), ...asked };
  const stuckOnly = query.stuck ?? show !== "all";
  const answer = history.incidents({ ...query, stuck: stuckOnly || query.stuck, limit: INCIDENTS });
  return {
    ...answer,
    stuckOnly,
    brief: stuckOnly ? history.incidents({ ...query, stuck: false, limit: 1 }).total : 0,
    from: formatTime("at" in query.since ? query.since.at : Date.parse(answer.asOf) / 1000 - query.since.ago),
    isFirstPage: query.continue === undefined,
    next: answer.continue,
  };
}

export function incidentsOfWorkload(history: History, { namespace, kind, workload, visible }: Filter): Recent {
  const { incidents, total, completeSince } = history.incidents({ namespace, kind, workload, visible, limit: RECENT });
  const filters = { namespace: namespace?.join(), kind: kind?.join(), workload: workload?.join() };
  return { heading: "Recent incidents", incidents, total, completeSince, filters };
}

export function incidentsOfCulprits(history: History, culprit: readonly CulpritName[], reach: Reach): Recent {
  const { incidents, total, completeSince } = history.incidents({ ...reach, culprit, limit: RECENT });
  const filters = { namespace: reach.namespace?.join(), culprit: culprit.map(culpritText) };
  return { heading: "Recent incidents behind it", incidents, total, completeSince, filters };
}
