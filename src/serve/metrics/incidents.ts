/** The incidents that became stuck, while they last and for a while afterwards. Prometheus keeps them from there. */
import type { History, Incident } from "../../model/history.js";
import type { WorkloadName } from "../../model/measures.js";
import type { Seconds } from "../../model/values.js";
import type { Family } from "./families.js";
import { labelText } from "./labels.js";

/** After its end. That is many scrapes, and outlasts a restart of Prometheus. */
export const SHOWN_FOR: Seconds = 15 * 60;
/** So many that last have series, and as many that have ended: the latest to start. */
export const MOST_SHOWN = 500;

interface Shown {
  /** W and `incident`. */
  readonly labels: string;
  readonly incident: Incident;
  /** For one that lasts, the time of the scrape. */
  readonly until: Seconds;
}

export interface IncidentSnapshot {
  readonly incidents: readonly Shown[];
  readonly incidentsDropped: number;
}

interface IncidentFamily extends Omit<Family, "series"> {
  readonly series: (snapshot: IncidentSnapshot) => ReturnType<Family["series"]>;
}

const secondsOf = (time: string): Seconds => Date.parse(time) / 1000;

export function snapshotIncidents(history: History, label: (workload: WorkloadName) => string): IncidentSnapshot {
  const lasting = history.incidents({ stuck: true, blocked: true, limit: MOST_SHOWN });
  const ended = history.incidents({ stuck: true, blocked: false, since: { ago: SHOWN_FOR }, limit: MOST_SHOWN });
  // Where holdup cannot see pods, it does not know that an incident still lasts.
  const stale = new Set(lasting.staleNamespaces.map(({ namespace }) => namespace));
  const isSeen = ({ namespace }: Incident): boolean => (stale.size > 0 ? !stale.has(namespace) : !lasting.stale);
  const incidents = [...lasting.incidents.filter(isSeen), ...ended.incidents].map((incident) => {
    const { id, namespace, workload: ref, labels, endedAt } = incident;
    return {
      labels: `${label({ namespace, ref, labels })},${labelText({ incident: id })}`,
      incident,
      until: secondsOf(endedAt ?? lasting.asOf),
    };
  });
  const incidentsDropped = lasting.total - lasting.incidents.length + ended.total - ended.incidents.length;
  return { incidents, incidentsDropped };
}

/** The blocker that cost the most, and the root cause that stood for longest before another was found. */
function outcomeText({ incident: { blockers, rootCauses, ending }, until }: Shown): string {
  const [costliest] = blockers.toSorted((a, b) => b.memberSecondsLost - a.memberSecondsLost);
  const found = rootCauses.map(({ since }) => secondsOf(since));
  const stood = found.map((since) => Math.min(until, ...found.filter((next) => next > since)) - since);
  const reason = rootCauses[stood.indexOf(Math.max(...stood))]?.reason;
  return labelText({ blocker: costliest?.type, cause: costliest?.cause, reason, ending: ending ?? "ongoing" });
}

export const INCIDENT_FAMILIES: readonly IncidentFamily[] = [
  {
    name: "holdup_incident_start_time_seconds",
    help: "When a stuck incident began, in seconds since 1970.",
    series: ({ incidents }) => incidents.map(({ labels, incident }) => [labels, secondsOf(incident.startedAt)]),
  },
  {
    name: "holdup_incident_end_time_seconds",
    help: "When it ended, or the present time while it lasts, with its main blocker, root cause and ending.",
    series: ({ incidents }) => incidents.map((shown) => [`${shown.labels},${outcomeText(shown)}`, shown.until]),
  },
  {
    name: "holdup_incident_lost_member_seconds",
    help: "Time that members have spent blocked in it.",
    series: ({ incidents }) => incidents.map(({ labels, incident }) => [labels, incident.memberSecondsLost]),
  },
  {
    name: "holdup_incident_series_dropped",
    help: "Stuck incidents, lasting or just ended, that the cap leaves out.",
    series: ({ incidentsDropped }) => [["", incidentsDropped]],
  },
];
