/** Asks the history for what the page shows of the past. */
import type { History, IncidentQuery, TimeBound } from "../../model/history.js";
import type { CulpritName, Filter, Reach } from "../../model/queries.js";
import { formatTime } from "../../text/time.js";
import type { IncidentsView, Recent, Show } from "./view.js";

const INCIDENTS = 50;
const RECENT = 5;
/** How many of the latest incidents are read for a culprit's name. */
const MOST_READ = 1000;
/** The same as `DEFAULT_PERIOD`. */
const WEEK: TimeBound = { ago: 7 * 86400 };

export function gatherIncidents(history: History, asked: IncidentQuery, show: Show = "stuck"): IncidentsView {
  const query = { since: WEEK, ...asked };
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

/** An incident keeps no culprits, but its summaries name them. `node-1` is not part of `node-12`. */
export function incidentsNaming(history: History, culprits: readonly CulpritName[], reach: Reach): Recent {
  const { incidents, completeSince } = history.incidents({ ...reach, limit: MOST_READ });
  const naming = incidents.filter(({ namespace, summary, blockers }) => {
    const words = [summary, ...blockers.map((each) => each.summary ?? "")].join(" ").split(/[.,:;)]*(?:\s\(?|$)/);
    return culprits.some(({ name }) => words.some((word) => name === word || name === `${namespace}/${word}`));
  });
  return {
    heading: "Recent incidents that name it",
    incidents: naming.slice(0, RECENT),
    total: naming.length,
    completeSince,
    filters: { namespace: reach.namespace?.join() },
  };
}
