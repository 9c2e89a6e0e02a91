import { TableSortByFieldStateBuilder } from "@grafana/grafana-foundation-sdk/common";
import { DashboardLinkBuilder } from "@grafana/grafana-foundation-sdk/dashboard";
import { dashboard, orAll, variable, WORKLOAD_UID } from "./frame.js";
import { bars, fixedColor, graph, stacked, stat, table } from "./panels.js";
import { distinct, IN_CLUSTER, IN_NAMESPACE, orZero, orZeroInCluster, seeing, total, WORKLOAD } from "./promql.js";
import { colorByState, START_UP } from "./states.js";

const BY_CAUSE = "cluster, namespace, blocker, cause";
const CAUSE = "{{blocker}}/{{cause}}";
const REPLICA = "{{job}} {{instance}}";

const blocked = `holdup_members_blocked{${IN_NAMESPACE}}`;
const stuck = `holdup_members_stuck{${IN_NAMESPACE}}`;
const spells = distinct(WORKLOAD, `holdup_workload_blocked_seconds{${IN_NAMESPACE}}`);
const failed = `holdup_workload_failed{${IN_NAMESPACE}}`;
const toReady = `holdup_time_to_ready_seconds_bucket{${IN_CLUSTER}}`;
const startUpSteps = `holdup_state_duration_seconds_bucket{${IN_CLUSTER}, state=~"${START_UP.join("|")}"}`;
const stale = `holdup_stale{${IN_CLUSTER}}`;

/** Every process exports these metrics; holdup's are those beside a holdup_stale. */
const ofHoldup = (series: string): string => `${series} and on (cluster, job, instance) ${stale}`;

/** Histograms have no namespace, so here it is the job that tells releases apart. */
function quantile(rank: number, series: string, ...labels: string[]): string {
  const buckets = distinct("cluster, job, workload_kind, state, le", `rate(${series}[$__rate_interval])`);
  // With no observations a quantile is NaN, which `>= 0` drops.
  return orZeroInCluster(
    `histogram_quantile(${rank}, sum by (${["le", ...labels].join(", ")}) (${buckets})) >= 0`,
    ...labels,
  );
}

const toWorkload = new DashboardLinkBuilder("Open this workload").url(
  `/d/${WORKLOAD_UID}?\${__url_time_range}&\${datasource:queryparam}&` +
    // A kind or a name can hold anything, `&` and `#` included.
    Object.entries({ cluster: "cluster", namespace: "namespace", kind: "workload_kind", workload: "workload" })
      .map(([name, field]) => `var-${name}=\${__data.fields.${field}:percentencode}`)
      .join("&"),
);

const now = [
  stat(
    {
      title: "Stuck workloads",
      description: "Blocked past their threshold. Each is one alert.",
      width: 4,
      alarm: "red",
    },
    total(`holdup_workload_stuck{${IN_NAMESPACE}}`, WORKLOAD),
  ),
  stat(
    {
      title: "Failed workloads",
      description:
        "Failed, and neither deleted nor since run with success. Old failures count, though they raise no alert.",
      width: 4,
      alarm: "orange",
    },
    total(failed, WORKLOAD),
  ),
  stat(
    { title: "Stuck members", description: "Pods, existing or wanted, that are stuck.", width: 4, alarm: "red" },
    total(stuck, BY_CAUSE),
  ),
  stat(
    { title: "Blocked members", description: "Those that have a blocker, however new.", width: 4, alarm: "orange" },
    total(blocked, BY_CAUSE),
  ),
  stat(
    { title: "Longest wait", description: "The oldest blocked spell of any workload.", width: 4, unit: "s" },
    orZero(`max(${spells})`),
  ),
  stat(
    {
      title: "Blind releases",
      description:
        "Releases of holdup that reported in this time range and can see nothing now. Their numbers are missing.",
      width: 4,
      alarm: "red",
    },
    orZeroInCluster(
      `count(group by (cluster, job) (last_over_time(${stale}[$__range])) unless on (cluster, job) (${seeing(IN_CLUSTER)}))`,
    ),
  ),
  bars(
    { title: "Stuck by cause", description: "Stuck members, by blocker and cause.", width: 6 },
    CAUSE,
    total(stuck, BY_CAUSE, "blocker", "cause"),
  ),
  bars(
    { title: "Blocked by root cause", description: "Blocked members whose root cause holdup knows.", width: 6 },
    "{{reason}}",
    // A failed workload keeps its root causes for as long as it exists, though nothing is blocked.
    total(
      `holdup_workload_root_cause{${IN_NAMESPACE}} and ignoring (reason) holdup_workload_blocked_seconds`,
      `${WORKLOAD}, reason`,
      "reason",
    ),
  ),
  bars(
    { title: "Blocked by culprit", description: "The ten things that hold up the most members.", width: 6 },
    "{{culprit_kind}} {{culprit}}",
    `topk(10, ${total(
      `holdup_workload_culprit{${IN_NAMESPACE}}`,
      `${WORKLOAD}, culprit_kind, culprit`,
      "culprit_kind",
      "culprit",
    )})`,
  ),
  bars(
    {
      title: "Stale namespaces",
      description: "Namespaces named with -n that no replica of their release can see. Their numbers are missing.",
      width: 6,
    },
    "{{namespace}} {{cluster}}",
    orZeroInCluster(
      `max by (cluster, namespace) (min by (cluster, job, namespace) (holdup_namespace_stale{${IN_CLUSTER}})) == 1`,
      "namespace",
    ),
  ).colorScheme(fixedColor("red")),
  table(
    {
      title: "Longest blocked",
      description: "The 100 longest blocked workloads, each with its commonest cause. A row opens the workload.",
      width: 24,
      unit: "s",
    },
    ["cluster", "namespace", "workload_kind", "workload", "blocker", "cause"],
    "blocked for",
    orZero(
      `topk(100, ${spells}) * on (${WORKLOAD}) group_left (blocker, cause) topk by (${WORKLOAD}) (1, ` +
        `${distinct(`${WORKLOAD}, blocker, cause`, `holdup_workload_blocker{${IN_NAMESPACE}}`)}) ^ 0`,
      "workload",
    ),
  ).dataLinks([toWorkload]),
  table(
    {
      title: "Latest failures",
      description: "The 100 workloads that failed last, each with its reason. A row opens the workload.",
      width: 24,
      unit: "s",
    },
    ["cluster", "namespace", "workload_kind", "workload", "reason"],
    "failed for",
    orZero(
      `bottomk(100, ${distinct(WORKLOAD, `holdup_workload_failed_seconds{${IN_NAMESPACE}}`)}) ` +
        `* on (${WORKLOAD}) group_left (reason) topk by (${WORKLOAD}) (1, ${distinct(`${WORKLOAD}, reason`, failed)})`,
      "workload",
    ),
  )
    .sortBy([new TableSortByFieldStateBuilder().displayName("failed for").desc(false)])
    .dataLinks([toWorkload]),
];

const overTime = [
  colorByState(
    stacked(
      { title: "Members by state", description: "Click a state in the legend to see it alone.", width: 12 },
      { "{{state}}": total(`holdup_members{${IN_NAMESPACE}}`, "cluster, namespace, state", "state") },
    ),
  ),
  stacked(
    { title: "Blocked by cause", description: "Blocked members, whether stuck yet or not.", width: 12 },
    { [CAUSE]: total(blocked, BY_CAUSE, "blocker", "cause") },
  ),
  graph(
    {
      title: "Time to ready",
      description: "From a pod's creation until it is first ready, in all namespaces. Zero while none became ready.",
      width: 12,
      unit: "s",
    },
    {
      median: quantile(0.5, toReady),
      "95th percentile": quantile(0.95, toReady),
    },
  ),
  colorByState(
    graph(
      {
        title: "Where start-up time goes",
        description: "The 95th percentile of each step on the way to ready, in all namespaces.",
        width: 12,
        unit: "s",
      },
      { "{{state}}": quantile(0.95, startUpSteps, "state") },
    ),
  ),
  bars(
    {
      title: "Time lost",
      description: "Time spent blocked in this time range, summed over members.",
      width: 12,
      unit: "s",
    },
    "{{blocker}}",
    total(`increase(holdup_blocked_member_seconds_total{${IN_NAMESPACE}}[$__range])`, BY_CAUSE, "blocker"),
  ),
  bars(
    { title: "Blockers begun", description: "In this time range, those too short for a scrape included.", width: 12 },
    CAUSE,
    total(`increase(holdup_blockers_total{${IN_NAMESPACE}}[$__range])`, BY_CAUSE, "blocker", "cause"),
  ).decimals(0),
];

const health = [
  graph(
    {
      title: "Replicas",
      description: "A stale replica has lost its watch on the pods of some namespace, and is ignored there.",
      width: 8,
    },
    { seeing: `sum(1 - ${stale})`, stale: `sum(${stale})` },
  ).decimals(0),
  graph(
    {
      title: "Unreadable resources",
      description:
        "Replicas that cannot read each resource. With only a Role, nodes and attachments are expected here.",
      width: 8,
    },
    { "{{resource}}": orZeroInCluster(`count by (resource) (holdup_source_up{${IN_CLUSTER}} == 0)`, "resource") },
  ).decimals(0),
  graph(
    { title: "Errors a minute", description: "Failed lists and watches, and failed writes of the state.", width: 8 },
    {
      "{{resource}}": orZeroInCluster(
        `60 * sum by (resource) (rate(holdup_source_errors_total{${IN_CLUSTER}}[$__rate_interval])) > 0`,
        "resource",
      ),
      "state file": orZeroInCluster(`60 * sum(rate(holdup_state_file_errors_total{${IN_CLUSTER}}[$__rate_interval]))`),
    },
  ),
  graph(
    { title: "Memory", description: "Resident memory of each replica.", width: 6, unit: "bytes" },
    { [REPLICA]: ofHoldup("process_resident_memory_bytes") },
  ),
  graph(
    { title: "CPU", description: "Each replica's share of one core.", width: 6, unit: "percentunit" },
    { [REPLICA]: ofHoldup("rate(process_cpu_seconds_total[$__rate_interval])") },
  ),
  graph(
    { title: "Event-loop lag", description: "The 99th percentile: how long a request may wait.", width: 6, unit: "s" },
    { [REPLICA]: ofHoldup("nodejs_eventloop_lag_p99_seconds") },
  ),
  graph(
    {
      title: "Members without series",
      description: "Left out of the workload view by --max-member-series. Totals and alerts still count them.",
      width: 6,
    },
    { members: orZeroInCluster(`sum(${distinct("cluster, job", `holdup_member_series_dropped{${IN_CLUSTER}}`)})`) },
  ).decimals(0),
];

export const overview = dashboard({
  uid: "holdup-overview",
  title: "holdup / Overview",
  description: "What is stuck, why, and what it costs.",
  variables: [orAll(variable("namespace", "Namespace", `holdup_members{${IN_CLUSTER}}`)).multi(true)],
  rows: { Now: now, "Over time": overTime, "holdup itself": health },
});
