// The panels' queries under promtool, in cases that are slow to stage. deploy.test.ts runs them too.
import { describe, expect, test } from "vitest";
import { interpolate, queries, rateInterval } from "../support/dashboards.js";
import { CHOSEN, type Shown, shows, showsEach } from "../support/panels.js";
import { type Labels, promtool, type Sample, type Story } from "../support/promtool.js";
import { failure, JOB_LABELS, replica, spell, workloadLabels } from "../support/scrapes.js";

const NOT_FOUND = { blocker: "ImagePullBackOff", cause: "NotFound" };

const twice =
  (samples: Story): Story =>
  (minute) =>
    ["a", "b"].flatMap((instance) => replica(samples(minute), { target: { instance } }));
const says = (labels: Labels, summary: string, hint = "Mend it."): Sample => [
  "holdup_workload_explanation",
  { ...labels, summary, hint },
  1,
];

const trouble = (minute: number): Sample[] => [
  ...spell(minute),
  ["holdup_members_stuck", { namespace: "shop", ...NOT_FOUND }, 3],
  ["holdup_blocked_member_seconds_total", { namespace: "shop", blocker: NOT_FOUND.blocker }, minute * 180],
];

test("a stale replica's trouble is not shown", () =>
  shows(() => [...replica([]), ...replica(trouble(10), { stale: true, target: { instance: "b" } })], {
    "overview: Stuck workloads": [[{}, 0]],
    "overview: Longest blocked": [[{ workload: "none" }, 0]],
    "overview: Blind releases": [[{}, 0]],
  }));

test("a blind holdup shows no data, not a reassuring zero", () =>
  shows((minute) => replica([], { stale: minute > 15 }), {
    "overview: Stuck workloads": [],
    "workload: Stuck": [],
    "overview: Blind releases": [[{}, 1]],
  }));

test("a failed workload is shown once, with its reason and its last blockers", () => {
  const blockers = { "CrashLoop/Exited": 2 };
  const reason = "BackoffLimitExceeded";
  return shows(
    twice((minute) => failure(minute, { blockers })),
    {
      "overview: Failed workloads": [[{}, 1]],
      "overview: Latest failures": [[{ ...JOB_LABELS, reason }, 600]],
      "workload: Failure": [[{ reason }, 1]],
      "workload: Last blockers": [[{ blocker: "CrashLoop", cause: "Exited" }, 2]],
    },
    { workload: "etl" },
  );
});

test("root causes count once, and a failure's only in its own workload's view", () => {
  const samples = (minute: number): Sample[] => [
    ...spell(minute, { rootCauses: { NodesFull: 3 } }),
    ...failure(minute),
    ["holdup_workload_root_cause", { ...JOB_LABELS, reason: "TooLarge" }, 1],
  ];
  return shows(
    twice(samples),
    {
      "overview: Blocked by root cause": [[{ reason: "NodesFull" }, 3]],
      "workload: Root causes": [[{ reason: "TooLarge" }, 1]],
    },
    { workload: "etl" },
  );
});

// A ServiceMonitor puts holdup's own namespace on every series that has none.
test.each(["shop", "data"])("a stale namespace is named, and hides only itself, with holdup in %s", async (own) => {
  const labels = workloadLabels("web", { namespace: "data" });
  const story: Story = (minute) =>
    replica(
      [
        ...trouble(minute),
        ...spell(10, { labels, refused: true }),
        ["holdup_member_info", { ...labels, member: "web-1", state: "Starting" }, 1],
        ["holdup_member_series_dropped", {}, 7],
        ["holdup_explanation_series_dropped", {}, 8],
        ["holdup_incident_series_dropped", {}, 9],
      ],
      { target: { namespace: own }, namespaces: { shop: false, data: true } },
    );
  const everywhere: Shown = {
    "overview: Stale namespaces": [[{ namespace: "data" }, 1]],
    "overview: Blind releases": [[{}, 0]],
    "health: Members without series": [[{}, 7]],
    "health: Workloads without a summary": [[{}, 8]],
    "health: Incidents without series": [[{}, 9]],
    "overview: Incidents left out": [[{}, 9]],
    "overview: Time not watched": [[{}, 600]],
  };
  await showsEach(story, [
    [
      { namespace: ".*" },
      { ...everywhere, "overview: Stuck workloads": [[{}, 1]], "overview: Failed workloads": [[{}, 0]] },
    ],
    [
      { namespace: "data" },
      { ...everywhere, "overview: Stuck workloads": [], "workload: Flags": [], "workload: Member states": [] },
    ],
    // All of the team's workloads may be in the stale namespace.
    [
      { namespace: ".*", team: "etl" },
      { "overview: Stuck workloads": [], "overview: Incidents": [] },
    ],
    [{ namespace: "shop", team: "etl" }, { "overview: Stuck workloads": [[{}, 0]] }],
  ]);
});

test("clusters add up and can be picked, while replicas and overlapping releases count once", async () => {
  const targets: Labels[] = [
    { cluster: "east" },
    { cluster: "east", instance: "b" },
    { cluster: "east", job: "shop/holdup" },
    { cluster: "west" },
  ];
  const story: Story = (minute) => targets.flatMap((target) => replica(trouble(minute), { target }));
  await showsEach(story, [
    [
      {},
      {
        "overview: Stuck workloads": [[{}, 2]],
        "overview: Stuck by cause": [[NOT_FOUND, 6]],
        "overview: Time lost (all teams)": [[{ blocker: NOT_FOUND.blocker }, 3600]],
      },
    ],
    [{ cluster: "west" }, { "overview: Stuck by cause": [[NOT_FOUND, 3]] }],
  ]);
});

test("replicas that disagree on a member's cause still give one row", () => {
  const member = workloadLabels("web", { member: "web-1" });
  const view = (instance: string, cause: string, members: number) =>
    replica(
      [
        ...spell(20, { blockers: { [`CrashLoop/${cause}`]: members } }),
        ["holdup_member_blocked_seconds", member, 60],
        ["holdup_member_blocker", { ...member, blocker: "CrashLoop", cause }, 1],
        ["holdup_member_info", { ...member, state: "Starting", node: "node-1" }, 1],
      ],
      { target: { instance } },
    );
  return shows(() => [...view("a", "Exited", 1), ...view("b", "OOMKilled", 2)], {
    "workload: Blocked members": 1,
    "overview: Longest blocked": [[workloadLabels("web", { blocker: "CrashLoop", cause: "OOMKilled" }), 19 * 60]],
  });
});

test("a team sees its own numbers, and All has workloads of no team too", () => {
  const web = workloadLabels("web", { label_team: "sales", label_owner: "kim" });
  const job = { ...JOB_LABELS, label_team: "data" };
  const of = (name: string, label_team: string) => workloadLabels(name, { label_team });
  const story = twice((minute) => [
    ...spell(minute, { labels: web, rootCauses: { BadRevision: 3 }, culprit: "Image web:2" }),
    ...spell(minute, { labels: of("new", "sales"), from: 18, blockers: { "CrashLoop/Exited": 1 } }),
    ...spell(minute, { labels: of("mended", "sales"), from: 18, recovering: true }),
    ["holdup_workload_blocker", { ...of("mended", "sales"), ...NOT_FOUND }, 5],
    ...spell(minute, { labels: workloadLabels("stray"), from: 0, rootCauses: { NodesFull: 3 }, culprit: "Node n1" }),
    ...failure(minute, { labels: job }),
    ["holdup_members_stuck", { namespace: "shop", ...NOT_FOUND }, 6],
    ["holdup_members_blocked", { namespace: "shop", ...NOT_FOUND }, 7],
  ]);
  const counts = (stuck: number, failed: number, stuckMembers: number, blocked: number, wait: number): Shown => ({
    "overview: Stuck workloads": [[{}, stuck]],
    "overview: Failed workloads": [[{}, failed]],
    "overview: Stuck members": [[{}, stuckMembers]],
    "overview: Blocked members": [[{}, blocked]],
    "overview: Longest wait": [[{}, wait * 60]],
  });
  return showsEach(story, [
    [{}, counts(2, 1, 6, 7, 20)],
    [{ team: "(sales|data)" }, counts(1, 1, 3, 4, 19)],
    [
      { team: "sales" },
      {
        ...counts(1, 0, 3, 4, 19),
        "overview: Stuck by cause": [[NOT_FOUND, 3]],
        "overview: Blocked by cause": [
          [NOT_FOUND, 3],
          [{ blocker: "CrashLoop", cause: "Exited" }, 1],
        ],
        "overview: Blocked by root cause": [[{ reason: "BadRevision" }, 3]],
        "overview: Blocked by culprit": [[{ culprit_kind: "Image", culprit: "web:2" }, 3]],
        "overview: Latest failures": [[{ workload: "none" }, 0]],
      },
    ],
    [
      { team: "data" },
      {
        ...counts(0, 1, 0, 0, 0),
        "overview: Longest blocked": [[{ workload: "none" }, 0]],
        "workload: Stuck": [[{}, 1]],
      },
    ],
    [{ team_label: "owner", team: "kim" }, counts(1, 0, 3, 3, 19)],
    // With no --label, Grafana leaves the key empty.
    [{ team_label: "" }, counts(2, 1, 6, 7, 20)],
    [{ team_label: "", team: "sales" }, { "overview: Stuck workloads": [] }],
  ]);
});

test("a team reads no zero while a release is gone, whose cluster may hold all its workloads", () =>
  showsEach(
    (minute) => [...replica([]), ...(minute < 15 ? replica([], { target: { cluster: "west" } }) : [])],
    [
      [{}, { "overview: Stuck workloads": [[{}, 0]] }],
      [{ team: "sales" }, { "overview: Stuck workloads": [] }],
    ],
  ));

test("a workload is one row, with whichever summary and root cause are about that row", () => {
  const [web, bare, cron, late] = ["web", "bare", "cron", "late"].map((name) => workloadLabels(name)) as [
    Labels,
    Labels,
    Labels,
    Labels,
  ];
  const text = 'Secret <b>"$team"</b> is missing.';
  const view = (minute: number, instance: string): Sample[] =>
    replica(
      [
        ...spell(minute, { rootCauses: instance === "a" ? { NodesFull: 1, TooLarge: 3 } : { Fragmented: 2 } }),
        says(web, text, `Ask ${instance}.`),
        ...spell(minute, { labels: bare }),
        ...failure(minute),
        ["holdup_workload_root_cause", { ...JOB_LABELS, reason: "OutOfMemory" }, 1],
        says(JOB_LABELS, "It has failed."),
        // These two have failed, and are blocked again. Only the first is stuck.
        ...[cron, late].flatMap((labels) => failure(minute, { labels })),
        ...spell(minute, { labels: cron, rootCauses: { NodeDown: 3 } }),
        says(cron, "Its node is down."),
        ...spell(minute, { labels: late, from: 18, rootCauses: { NodeDown: 3 } }),
        says(late, "Its last Job has failed."),
      ],
      { target: { instance } },
    );
  const reason = "BackoffLimitExceeded";
  const why = "workload: Why it is stuck or has failed";
  const hint = "Mend it.";
  return showsEach(
    (minute) => [...view(minute, "a"), ...view(minute, "b")],
    [
      [
        {},
        {
          "overview: Longest blocked": [
            [{ ...web, ...NOT_FOUND, root_cause: "TooLarge", summary: text }, 1140],
            [{ ...bare, ...NOT_FOUND }, 1140],
            [{ ...cron, ...NOT_FOUND, root_cause: "NodeDown", summary: "Its node is down." }, 1140],
            [{ ...late, ...NOT_FOUND, root_cause: "NodeDown" }, 120],
          ],
          "overview: Latest failures": [
            [{ ...JOB_LABELS, reason, root_cause: "OutOfMemory", summary: "It has failed." }, 600],
            [{ ...cron, reason }, 600],
            [{ ...late, reason, summary: "Its last Job has failed." }, 600],
          ],
          [why]: 1,
        },
      ],
      [{ workload: "bare" }, { [why]: [[bare, 1]] }],
      [{ workload: "cron" }, { [why]: [[{ ...cron, root_cause: "NodeDown", summary: "Its node is down.", hint }, 1]] }],
      [{ workload: "late" }, { [why]: [[{ ...late, summary: "Its last Job has failed.", hint }, 1]] }],
    ],
  );
});

describe("incidents", async () => void (await import("./incident-panels.js")));

describe.each([15, 30, 60])("with a scrape every %i s", (every) => {
  const histogram = (name: string, labels: Labels, count: number): Sample[] =>
    Object.entries({ 5: 0, 10: count, "+Inf": count }).map(([le, value]) => [
      `${name}_bucket`,
      { workload_kind: "Deployment", ...labels, le },
      value,
    ]);
  const story: Story = (minute) =>
    replica([
      ...histogram("holdup_time_to_ready_seconds", {}, minute * 4),
      ...histogram("holdup_state_duration_seconds", { state: "Starting" }, minute * 4),
      ["holdup_source_errors_total", { resource: "pods" }, minute * 4],
      ["holdup_state_file_errors_total", {}, minute * 4],
      ["holdup_event_errors_total", {}, minute * 4],
      ["process_cpu_seconds_total", {}, minute * 6],
    ]);

  // Grafana's step is 15 s for the default three hours on a wide screen, and 5 minutes for two days.
  test.each([15, 300])("no rate is empty or zero between two scrapes, at a step of %i s", (step) => {
    const rates = queries.filter(({ expr }) => expr.includes("rate("));
    expect(rates).not.toEqual([]);
    const promql_expr_test = rates.flatMap((query) =>
      ["20m", "20m15s", "20m45s"].map((eval_time) => ({
        expr: `count((${interpolate(query.expr, { ...CHOSEN, __rate_interval: rateInterval(query, step) })}) > 0)`,
        eval_time,
        exp_samples: [{ value: 1 }],
      })),
    );
    return promtool([], story, { promql_expr_test }, { every });
  });
});
