import { dashboard, orAll, troubled, variable } from "./frame.js";
import { incidentsTable } from "./incidents.js";
import { bars, graph, stacked, stat, timeline } from "./panels.js";
import { distinct, IN_CLUSTER, inNamespace, OF_TEAM, WORKLOAD } from "./promql.js";
import { STATE_COLORS } from "./states.js";
import { table } from "./table.js";
import { explanation } from "./workload-tables.js";

const { orZero, total } = inNamespace;

const IN_NAMESPACE = `${IN_CLUSTER}, namespace="$namespace"`;
const OF_KIND = `${IN_NAMESPACE}, workload_kind=~"$kind"`;
const THIS = `${OF_KIND}, workload="$workload"`;
const MEMBER = `${WORKLOAD}, member`;

const members = (line: "desired" | "ready"): string => `sum(${distinct(WORKLOAD, `holdup_workload_${line}{${THIS}}`)})`;
const line = (name: "desired" | "ready"): string => `label_replace(${members(name)}, "line", "${name}", "", "")`;

/** A timeline needs a number where the metric has a label. */
const stateNumber = Object.keys(STATE_COLORS)
  .map((state, index) => `${index + 1} * holdup_member_info{${THIS}, state="${state}"}`)
  .join(" or ");

const now = [
  stat(
    { title: "Stuck", description: "1 once it has been blocked past its threshold.", width: 6, alarm: "red" },
    total(`holdup_workload_stuck{${THIS}}`, WORKLOAD),
  ),
  stat(
    {
      title: "Blocked for",
      description: "The workload's own spell, which outlives its pods.",
      width: 6,
      unit: "s",
    },
    orZero(`max(${distinct(WORKLOAD, `holdup_workload_blocked_seconds{${THIS}}`)})`),
  ),
  stat(
    { title: "Short of ready", description: "Members that are desired and not ready.", width: 6, alarm: "orange" },
    orZero(`clamp_min(${members("desired")} - ${members("ready")}, 0)`),
  ),
  stat(
    { title: "Stuck members", description: "Those whose own spell is past the threshold.", width: 6, alarm: "red" },
    total(`holdup_member_stuck{${THIS}}`, MEMBER),
  ),
  explanation(THIS),
  table(
    {
      title: "Blocked members",
      description: "For the reason and a fix, run the command in its alert, or holdup status -o wide -n NAMESPACE.",
      width: 16,
      unit: "s",
    },
    ["cluster", "member", "state", "node", "blocker", "cause"],
    "blocked for",
    orZero(
      `max by (cluster, member, state, node, blocker, cause) (` +
        distinct(MEMBER, `holdup_member_blocked_seconds{${THIS}}`) +
        labelled("holdup_member_blocker", "blocker, cause") +
        labelled("holdup_member_info", "state, node") +
        ")",
      "member",
    ),
  ),
  bars(
    { title: "Culprits", description: "What its blocked members wait for, and how many do.", width: 8 },
    "{{culprit_kind}} {{culprit}}",
    total(`holdup_workload_culprit{${THIS}}`, `${WORKLOAD}, culprit_kind, culprit`, "culprit_kind", "culprit"),
  ),
  bars(
    { title: "Root causes", description: "Of its blocked members, or else of those it had when it failed.", width: 8 },
    "{{reason}}",
    total(`holdup_workload_root_cause{${THIS}}`, `${WORKLOAD}, reason`, "reason"),
  ).height(4),
  bars(
    { title: "Failure", description: "Why it has failed, if it has.", width: 8 },
    "{{reason}}",
    orZero(`max by (reason) (${distinct(`${WORKLOAD}, reason`, `holdup_workload_failed{${THIS}}`)})`, "reason"),
  ).height(4),
  bars(
    { title: "Last blockers", description: "What blocked its last members before it failed.", width: 8 },
    "{{blocker}}/{{cause}}",
    total(`holdup_workload_failure_blocker{${THIS}}`, `${WORKLOAD}, blocker, cause`, "blocker", "cause"),
  ).height(4),
];

/** Joins in a member's labels. Replicas can disagree for a scrape, which without `topk` would fail the query. */
function labelled(metric: string, labels: string): string {
  const one = `topk by (${MEMBER}) (1, ${distinct(`${MEMBER}, ${labels}`, `${metric}{${THIS}}`)})`;
  return ` * on (${MEMBER}) group_left (${labels}) ${one}`;
}

const overTime = [
  graph(
    {
      title: "Ready against desired",
      description: "A whole workload has no series: then `none` is drawn, at zero.",
      width: 12,
    },
    { "{{line}}": orZero(`${line("desired")} or ${line("ready")}`, "line") },
  ).decimals(0),
  stacked(
    { title: "Blockers", description: "Blocked members, by blocker and cause.", width: 12 },
    {
      "{{blocker}}/{{cause}}": total(
        `holdup_workload_blocker{${THIS}}`,
        `${WORKLOAD}, blocker, cause`,
        "blocker",
        "cause",
      ),
    },
  ).decimals(0),
  timeline(
    {
      title: "Member states",
      description: "Each member while it was blocked or not ready. In a gap it was healthy, finished or gone.",
      width: 24,
    },
    STATE_COLORS,
    "{{member}} {{cluster}}",
    orZero(`max by (cluster, member) (${distinct(MEMBER, stateNumber)})`, "member"),
  ),
  bars(
    {
      title: "Time in each state",
      description: "The average so far, over the members that are now blocked or not ready and have been in it.",
      width: 12,
      unit: "s",
    },
    "{{state}}",
    orZero(`avg by (state) (${distinct(`${MEMBER}, state`, `holdup_member_state_seconds{${THIS}}`)})`, "state"),
  ),
  timeline(
    { title: "Flags", description: "When each roll-up flag, and replicaFailure, was set.", width: 12 },
    { set: "orange" },
    "{{flag}}",
    orZero(`max by (flag) (${distinct(`${WORKLOAD}, flag`, `holdup_workload_flag{${THIS}}`)})`, "flag"),
  ).height(8),
];

/** The team narrows only these lists. In a panel it would make another team's workload, named in a link, look healthy. */
const offered = (scope: string): string => troubled(`${scope}, ${OF_TEAM}`);

export const workload = dashboard({
  name: "Workload",
  description: "One workload's members, and what holds each up.",
  variables: [
    variable("namespace", "Namespace", offered(IN_CLUSTER)),
    orAll(variable("kind", "Kind", offered(IN_NAMESPACE), "workload_kind")),
    variable("workload", "Workload", offered(OF_KIND)),
  ],
  rows: { Now: now, "Over time": [...overTime, incidentsTable(THIS, orZero)] },
});
