import { dashboard } from "./frame.js";
import { graph, type Panel } from "./panels.js";
import { distinct, IN_CLUSTER, inCluster, STALE } from "./promql.js";

const { orZero } = inCluster;

const REPLICA = "{{job}} {{instance}}";

/** Every process exports these metrics; holdup's are those beside a holdup_stale. */
const ofHoldup = (series: string): string => `${series} and on (cluster, job, instance) ${STALE}`;

const sight = [
  graph(
    {
      title: "Replicas",
      description: "A stale replica has lost its watch on the pods of some namespace, and is ignored there.",
      width: 8,
    },
    { seeing: `sum(1 - ${STALE})`, stale: `sum(${STALE})` },
  ).decimals(0),
  graph(
    {
      title: "Unreadable resources",
      description:
        "Replicas that cannot read each resource. With only a Role, nodes and attachments are expected here.",
      width: 8,
    },
    { "{{resource}}": orZero(`count by (resource) (holdup_source_up{${IN_CLUSTER}} == 0)`, "resource") },
  ).decimals(0),
  graph(
    {
      title: "Errors a minute",
      description: "Failed lists and watches, and failed writes of the state or of Events.",
      width: 8,
    },
    {
      "{{resource}}": orZero(
        `60 * sum by (resource) (rate(holdup_source_errors_total{${IN_CLUSTER}}[$__rate_interval])) > 0`,
        "resource",
      ),
      "state file": orZero(`60 * sum(rate(holdup_state_file_errors_total{${IN_CLUSTER}}[$__rate_interval]))`),
      "writing Events": orZero(`60 * sum(rate(holdup_event_errors_total{${IN_CLUSTER}}[$__rate_interval]))`),
    },
  ),
];

const load = [
  graph(
    { title: "Memory", description: "Resident memory of each replica.", width: 8, unit: "bytes" },
    { [REPLICA]: ofHoldup("process_resident_memory_bytes") },
  ),
  graph(
    { title: "CPU", description: "Each replica's share of one core.", width: 8, unit: "percentunit" },
    { [REPLICA]: ofHoldup("rate(process_cpu_seconds_total[$__rate_interval])") },
  ),
  graph(
    { title: "Event-loop lag", description: "The 99th percentile: how long a request may wait.", width: 8, unit: "s" },
    { [REPLICA]: ofHoldup("nodejs_eventloop_lag_p99_seconds") },
  ),
];

function leftOut(title: string, description: string, what: string, metric: string): Panel {
  const dropped = distinct("cluster, job", `${metric}{${IN_CLUSTER}}`);
  return graph({ title, description, width: 8 }, { [what]: orZero(`sum(${dropped})`) }).decimals(0);
}

const caps = [
  leftOut(
    "Members without series",
    "Left out of the workload view by --max-member-series. Totals and alerts still count them.",
    "members",
    "holdup_member_series_dropped",
  ),
  leftOut(
    "Workloads without a summary",
    "Stuck or failed, and past the cap on explanations. They keep their rows and alerts.",
    "workloads",
    "holdup_explanation_series_dropped",
  ),
  leftOut(
    "Incidents without series",
    "Left out of the tables of incidents by their cap. holdup history still has them.",
    "incidents",
    "holdup_incident_series_dropped",
  ),
];

export const health = dashboard({
  name: "Health",
  description: "What holdup itself can see, uses and leaves out.",
  hidesTeam: true,
  variables: [],
  rows: { "What it sees": sight, "What it uses": load, "What it leaves out": caps },
});
