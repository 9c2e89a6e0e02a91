// The shipped rules under `promtool test rules`, and the routes under amtool. Times are in minutes.
// A spell is stuck at 6 by default, so its alert begins with the second scrape that says so, at 6.5.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../../../deploy/src/generated.js";
import { chartRules, read } from "../support/chart.js";
import { type Firing, type Labels, onlyAlerts, promtool, type Scrapes, type Story } from "../support/promtool.js";
import {
  ADDRESS,
  down,
  EXTERNAL_URL,
  during,
  type Failure,
  failure,
  JOB,
  JOB_LABELS,
  replica,
  type Spell,
  spell,
  workloadLabels,
} from "../support/scrapes.js";
import { alone, blind, failed, fires, linksOf, RULES, says, stuck } from "../support/stories.js";
import { run } from "../../support/lab.js";

const FIND_HOLDUP = "kubectl get pods -A -l app.kubernetes.io/name=holdup";
const b = { target: { instance: "b" } };

test("a story with a wrong ending fails", () =>
  expect(fires(alone({ until: 20 }), [stuck(), 6.5, 21])).rejects.toThrow(/FAILED/));

describe("HoldupWorkloadStuck", () => {
  test("is one alert for three pods, from stuck until fixed", () => fires(alone({ until: 20 }), [stuck(), 6.5, 20]));

  test("names each cause and its members once, though two replicas report and a third is stale", () =>
    says(
      (minute) => {
        const now = spell(minute, {
          desired: 5,
          ready: 1,
          blockers: { "CrashLoop/OOMKilled": 3, "Unschedulable/Taint": 1 },
        });
        return [
          ...replica(now),
          ...replica(now, b),
          ...replica(spell(minute), { stale: true, target: { instance: "c" } }),
        ];
      },
      10,
      stuck(),
      {
        summary: "Deployment shop/web is stuck",
        description: "3 members blocked by CrashLoop/OOMKilled. 1 member blocked by Unschedulable/Taint. 1 of 5 ready.",
        command: "holdup status -o wide -n shop Deployment/web",
      },
    ));

  test("names the root cause, and stays one alert when that changes", async () => {
    const story = alone((minute) => ({
      blockers: { "Unschedulable/Taint": 3 },
      rootCauses: { [minute < 12 ? "UntoleratedTaint" : "NodeCordoned"]: 3 },
    }));
    await fires(story, [stuck(), 6.5]);
    await says(story, 15, stuck(), {
      summary: "Deployment shop/web is stuck",
      description: "3 members blocked by Unschedulable/Taint. Root cause: NodeCordoned. 0 of 3 ready.",
      command: "holdup status -o wide -n shop Deployment/web",
    });
  });

  test("stays one alert when the cause changes and the pods are replaced", () =>
    fires(
      (minute) =>
        replica([
          ...spell(minute, { blockers: minute < 12 ? { "ConfigError/SecretMissing": 3 } : { "CrashLoop/Exited": 2 } }),
          ["holdup_member_stuck", workloadLabels("web", { member: `web-${Math.floor(minute / 3)}` }), 1],
        ]),
      [stuck(), 6.5],
    ));

  test("stays one alert with two replicas that disagree for a scrape", () =>
    fires(
      (minute) => [...replica(spell(minute, { until: 20 })), ...replica(spell(minute, { from: 1.5, until: 20.5 }), b)],
      [stuck(), 6.5, 20.5],
    ));

  test("stays one alert while holdup's pod is replaced, and keeps its words meanwhile", async () => {
    const target = (name: string) => ({ instance: name, pod: name, node: `node-${name}`, pod_template_hash: name });
    const story: Story = (minute) =>
      during(minute, 10, 13) ? down(target("b")) : replica(spell(minute), { target: target(minute < 10 ? "a" : "b") });
    await fires(story, [stuck(), 6.5]);
    await says(story, 12, stuck(), {
      summary: "Deployment shop/web is stuck",
      description: "3 members blocked by ImagePullBackOff/NotFound. 0 of 3 ready.",
      command: "holdup status -o wide -n shop Deployment/web",
    });
  });

  test("stays one alert when a restart loses the state and the spell is timed anew", () =>
    fires(
      (minute) => (during(minute, 10, 12) ? [] : replica(spell(minute, { from: minute < 10 ? 1 : 12 }))),
      [stuck(), 6.5],
    ));

  test("ends as soon as a restarted holdup sees that it was fixed", () =>
    fires((minute) => (during(minute, 10, 12) ? down() : replica(spell(minute, { until: 11 }))), [stuck(), 6.5, 12]));

  test("is not brought back by a restart just after it ended", () =>
    fires((minute) => (during(minute, 11, 14) ? down() : replica(spell(minute, { until: 10 }))), [stuck(), 6.5, 10]));

  test("rides out a short loss of the API server", () =>
    fires((minute) => replica(spell(minute), { stale: during(minute, 10, 12) }), [stuck(), 6.5]));

  test("is not kept alive by a stale replica once the other sees the fix", () =>
    fires(
      (minute) => [
        ...replica(spell(minute, { until: 15 })),
        ...replica(spell(Math.min(minute, 10)), { ...b, stale: minute >= 10 }),
      ],
      [stuck(), 6.5, 15],
    ));

  test("gives way to HoldupBlind when the only replica stays stale", () =>
    fires(
      (minute) => replica(spell(Math.min(minute, 10)), { stale: minute >= 10.5 }),
      [stuck(), 6.5, 15.5],
      [blind(), 14.5],
    ));

  test("ends when the user says never, though the workload stays blocked", () =>
    fires(
      alone((minute) => ({ stuckAfter: minute < 8 ? 5 : Infinity })),
      [stuck(), 6.5, 8],
    ));

  test("is a warning for one member of 200, and for half", async () => {
    await fires(alone({ desired: 200, ready: 199 }), [stuck("warning"), 6.5]);
    await fires(alone({ desired: 2, ready: 1 }), [stuck("warning"), 6.5]);
  });

  test("is a warning for a deleted workload whose pod will not go", () =>
    fires(alone({ desired: 0, blockers: { "TerminationBlocked/Finalizer": 1 } }), [stuck("warning"), 6.5]));

  test("is critical only for a service, by the daemon's word or else by its kind", () => {
    const cases: [kind: string, service: boolean | undefined, severity: string][] = [
      ["Deployment", true, "critical"],
      ["Pod", true, "critical"],
      ["Pod", false, "warning"],
      ["Job", false, "warning"],
      ["Pipeline", false, "warning"],
      ["StatefulSet", undefined, "critical"],
      ["Pod", undefined, "warning"],
      ["Job", undefined, "warning"],
      ["CronJob", undefined, "warning"],
    ];
    const of = (workload_kind: string, service?: boolean) => workloadLabels(String(service), { workload_kind });
    return fires(
      (minute) => replica(cases.flatMap(([kind, service]) => spell(minute, { labels: of(kind, service), service }))),
      ...cases.map(([kind, service, severity]): Firing => [stuck(severity, of(kind, service)), 6.5]),
    );
  });

  test("stays critical though a crashing pod is ready now and then, the first moment included", () =>
    fires(
      alone((minute) => ({ desired: 1, ready: minute % 3 === 0 ? 1 : 0 })),
      [stuck(), 6.5],
    ));

  test("stays a warning through a dip", () =>
    fires(
      alone((minute) => ({ ready: during(minute, 10, 11) ? 1 : 2 })),
      [stuck("warning"), 6.5],
    ));

  test("ends as critical, with no warning in the minute that a spell outlasts its fix", () =>
    fires(
      alone((minute) => ({ until: 21, ready: minute < 20 ? 0 : 3 })),
      [stuck(), 6.5, 21],
    ));

  test("goes from warning to critical with neither gap nor overlap", () =>
    fires(
      alone((minute) => ({ ready: minute < 10 ? 2 : 0 })),
      [stuck("warning"), 6.5, 11],
      [stuck(), 11],
    ));

  test("falls to a warning after five better minutes", () =>
    fires(
      alone((minute) => ({ ready: minute < 10.5 ? 0 : 2 })),
      [stuck(), 6.5, 15.5],
      [stuck("warning"), 15.5],
    ));

  test("keeps clusters apart, with whatever labels holdup carries along", () => {
    const labels = workloadLabels("web", { label_team: "shop", label_cost_centre: "7" });
    return fires(
      (minute) => [
        ...replica(spell(minute, { labels, until: 20 }), { target: { cluster: "east" } }),
        ...replica(spell(minute, { labels, ready: 2 }), { target: { cluster: "west" } }),
      ],
      [stuck("critical", { ...labels, cluster: "east" }), 6.5, 20],
      [stuck("warning", { ...labels, cluster: "west" }), 6.5],
    );
  });

  test("is one alert where two releases watch the same namespace", () =>
    fires(
      (minute) => [...replica(spell(minute)), ...replica(spell(minute), { target: { job: "shop/holdup" } })],
      [stuck(), 6.5],
    ));
});

describe("no one is paged for", () => {
  test("gated and finished members", () =>
    fires(() =>
      replica([
        ...["Gated", "Succeeded", "Failed"].map(
          (state) => ["holdup_members", { namespace: "shop", state }, 3] as never,
        ),
        ["holdup_workload_desired", workloadLabels(), 3],
        ["holdup_workload_ready", workloadLabels(), 0],
        ["holdup_member_info", workloadLabels("web", { member: "web-1", state: "Gated" }), 1],
      ]),
    ));

  test("members that are blocked or refused briefly, again and again", () =>
    fires(alone((minute) => ({ from: minute - (minute % 6), until: minute - (minute % 6) + 4.5, refused: true }))));

  test("workloads that may wait for ever, even behind one quota", () =>
    fires((minute) =>
      replica(
        ["a", "b", "c"].flatMap((name) =>
          spell(minute, {
            labels: workloadLabels(name),
            stuckAfter: Infinity,
            refused: true,
            culprit: "quota shop/gpus",
          }),
        ),
      ),
    ));

  test("a release that has only a Role, and so cannot read nodes", () =>
    fires(() => replica([["holdup_source_up", { resource: "nodes" }, 0]])));
});

describe.each<Scrapes & { second: number }>([
  { every: 15, first: 0, second: 10.5 },
  { every: 30, first: 0, second: 10.5 },
  { every: 30, first: 15, second: 11 },
  { every: 60, first: 0, second: 11 },
  { every: 60, first: 45, second: 12 },
])("with a scrape every $every s from $first s", ({ second, ...scrapes }) => {
  const only = (story: Story, ...firings: Firing[]) => promtool(RULES, story, onlyAlerts(firings), scrapes);
  const step = scrapes.every / 60;
  const once = (minute: number, ...times: number[]) => times.some((time) => during(minute, time, time + step));
  const three = ["a", "b", "c"].map((name) => workloadLabels(name));
  const everything = (minute: number) => [
    ...three.flatMap((labels) => spell(minute, { labels, refused: true, culprit: "node node-1" })),
    ...failure(minute, { at: minute - 0.1 }),
  ];

  test("odd scrapes raise nothing, though they recur or two replicas have them in turn", () =>
    only((minute) => [
      ...replica(once(minute, 10, 12, 20) ? everything(minute) : []),
      ...replica(once(minute, 10, 20 + step) ? everything(minute) : [], b),
    ]));

  test("an odd scrape raises nothing though holdup then goes down or stale, or has just been stale", () =>
    only((minute) => {
      if (during(minute, 10 + step, 13)) return down();
      if (during(minute, 20 + step, 23) || during(minute, 28, 30)) return replica(everything(20), { stale: true });
      return replica(once(minute, 10, 20, 30) ? everything(minute) : []);
    }));

  test("an odd scrape adds nothing to workloads that are stuck or failed long ago", () =>
    only(
      (minute) => {
        if (during(minute, 30 + step, 33)) return down();
        const odd = once(minute, 20, 30);
        const more = odd ? { refused: true, culprit: "node node-1", ready: 0 } : { ready: 2 };
        return replica([
          ...three.flatMap((labels) => spell(minute, { labels, from: 5, ...more, ...(minute >= 30 && { ready: 2 }) })),
          ...failure(minute, { at: -600, witnessed: odd }),
        ]);
      },
      ...three.map((labels): Firing => [stuck("warning", labels), second]),
    ));

  test("alerts begin at the first evaluation after the second scrape", () =>
    only(
      (minute) => replica([...spell(minute, { from: 5 }), ...failure(minute)]),
      [stuck(), second],
      [failed(), second],
    ));

  test("a Job's failure takes over from its being stuck, with no gap", () =>
    only(
      (minute) =>
        replica([...spell(minute, { labels: JOB_LABELS, from: 5, until: 20 }), ...failure(minute, { at: 20 })]),
      [stuck("warning", JOB_LABELS), second, second + 10],
      [failed(), second + 10],
    ));
});

test("two scrapes between evaluations are enough", () =>
  promtool(
    RULES,
    (minute) => replica([...spell(minute, { from: 5.25 }), ...failure(minute, { at: 10.25 })]),
    onlyAlerts([
      [stuck(), 10.5],
      [failed(), 10.5],
    ]),
    { every: 15 },
  ));

test("an odd scrape does not bring back an alert that has just ended", () =>
  fires((minute) => replica(minute === 10.5 || minute < 10 ? spell(minute) : []), [stuck(), 6.5, 10]));

describe("while a workload is only recovering", () => {
  test("no alert begins, though it has been stuck for one scrape before", async () => {
    await fires(alone((minute) => ({ until: 7, refused: true, recovering: minute >= 6 })));
    await fires(alone((minute) => ({ until: 7.5, refused: true, recovering: minute >= 6.5 })));
  });

  test("its alert waits until it is blocked again, and then carries on through each such minute", () =>
    fires(
      alone((minute) => ({ until: 21, recovering: minute % 2 < 1 })),
      [stuck(), 7, 21],
    ));

  test("its severity neither rises nor falls", async () => {
    await fires(
      alone((minute) => ({ until: 12, ready: minute < 10 ? 2 : 0, recovering: minute >= 11 })),
      [stuck("warning"), 6.5, 12],
    );
    await fires(
      alone((minute) => ({ until: 16, ready: minute < 10.5 ? 0 : 2, recovering: minute >= 15 })),
      [stuck(), 6.5, 16],
    );
  });

  test("HoldupReplicaFailure carries on, but does not begin", async () => {
    const from = (first: number) =>
      alone((minute) => ({ until: 12, refused: minute >= first, recovering: minute >= 11 }));
    await fires(from(10), [stuck(), 6.5, 12]);
    await fires(from(9), [stuck(), 6.5, 12], [{ ...stuck("warning"), alertname: "HoldupReplicaFailure" }, 10, 12]);
  });
});

describe("HoldupWorkloadFailed", () => {
  const CRON = workloadLabels("nightly", { workload_kind: "CronJob" });
  const words = { summary: "Job shop/etl has failed", command: "holdup status -o wide -n shop Job/etl" };
  /** holdup is down between two minutes, and comes back as another pod without its state. */
  const restarted =
    (from: number, until: number, options: Failure, namespaces = {}): Story =>
    (minute) =>
      during(minute, from, until)
        ? down()
        : replica(failure(minute, { ...options, witnessed: minute < from }), { namespaces, ...(minute >= until && b) });

  test("names the reason and the last blockers, if there were any", async () => {
    const blockers = { "CrashLoop/OOMKilled": 2, "Unschedulable/Taint": 1 };
    await says((minute) => [{}, b].flatMap((each) => replica(failure(minute, { blockers }), each)), 12, failed(), {
      ...words,
      description:
        "Failed: BackoffLimitExceeded. 2 members were last blocked by CrashLoop/OOMKilled. " +
        "1 member was last blocked by Unschedulable/Taint.",
    });
    await says((minute) => replica(failure(minute)), 12, failed(), {
      ...words,
      description: "Failed: BackoffLimitExceeded.",
    });
  });

  test("is one alert until it is cleared, though the reason changes and replicas differ", async () => {
    const story: Story = (minute) => [
      ...replica(failure(minute, { until: 30, reason: minute < 15 ? "BackoffLimitExceeded" : "DeadlineExceeded" })),
      ...replica(failure(minute, { until: 30, reason: "PodFailurePolicy", witnessed: false }), b),
    ];
    await fires(story, [failed(), 10.5, 30]);
    await says(story, 20, failed(), { ...words, description: "Failed: DeadlineExceeded or PodFailurePolicy." });
  });

  test("is not raised by a bare pod, whose other alert just ends", () => {
    const labels = workloadLabels("once", { workload_kind: "Pod" });
    return fires(
      (minute) => replica([...spell(minute, { labels, until: 10 }), ...failure(minute, { labels })]),
      [stuck("warning", labels), 6.5, 10],
    );
  });

  test("fires beside HoldupWorkloadStuck for a CronJob, and does not keep that alive", () =>
    fires(
      (minute) =>
        replica([...spell(minute, { labels: CRON, from: 12, until: 25 }), ...failure(minute, { labels: CRON })]),
      [failed(CRON), 10.5],
      [stuck("warning", CRON), 17.5, 25],
    ));

  test("passes over a CronJob's old failure, which keeps nothing alive, and fires for its next", () =>
    fires(
      (minute) =>
        replica([
          ...spell(minute, { labels: CRON, until: 10 }),
          ...failure(minute, { labels: CRON, at: minute < 20 ? -600 : 20, witnessed: minute >= 20 }),
        ]),
      [stuck("warning", CRON), 6.5, 10],
      [failed(CRON), 20.5],
    ));

  test("is not raised by what failed before holdup began, however shortly, through a restart and a stale spell", () =>
    fires((minute) => {
      if (minute < 2 || during(minute, 5, 7)) return down();
      const stale = during(minute, 9, 12);
      const old = [-600, 1.9].flatMap((at) =>
        failure(stale ? 9 : minute, { labels: { ...JOB_LABELS, workload: `at${at}` }, at, witnessed: false }),
      );
      return replica(old, { stale });
    }));

  test("is not raised by what failed in a namespace before holdup watched it", () =>
    fires((minute) =>
      replica(minute < 12 ? [] : failure(minute, { witnessed: false }), {
        target: { namespace: "shop" },
        namespaces: { data: false, ...(minute >= 12 && { shop: false }) },
      }),
    ));

  test("survives a restart without state", () => fires(restarted(30, 33, {}), [failed(), 10.5]));

  test("comes back after an outage that it does not survive", () =>
    promtool(RULES, restarted(15, 35, {}), {
      promql_expr_test: [25, 36].map((minute) => ({
        expr: 'count(ALERTS{alertname="HoldupWorkloadFailed"}) or vector(0)',
        eval_time: `${minute}m`,
        exp_samples: [{ value: Number(minute > 35) }],
      })),
    }));

  test.each([{}, { shop: false }])("fires for a Job that failed during a restart, with namespaces %j", (namespaces) =>
    fires(restarted(9, 12, {}, namespaces), [failed(), 12.5]),
  );

  test("takes over from HoldupWorkloadStuck though holdup restarts after one scrape of the failure", () =>
    fires(
      (minute) => [
        ...restarted(10.5, 12, {})(minute),
        ...(minute < 10 ? replica(spell(minute, { labels: JOB_LABELS })) : []),
      ],
      [stuck("warning", JOB_LABELS), 6.5, 12.5],
      [failed(), 12.5],
    ));

  test("is not raised by what failed during a long outage", () => fires(restarted(5, 25, {}), [blind(), 9, 25]));

  test("has the labels of HoldupWorkloadStuck for all that the example groups by", () => {
    const { group_by } = parse(read("deploy/alertmanager.yaml")).route;
    const labels = { ...JOB_LABELS, label_team: "shop" };
    const story: Story = (minute) => replica([...spell(minute, { labels, until: 10 }), ...failure(minute, { labels })]);
    const expr = `count(count by (${group_by}) (count_over_time(ALERTS[1h])) == 2)`;
    return promtool(RULES, story, { promql_expr_test: [{ expr, eval_time: "20m", exp_samples: [{ value: 1 }] }] });
  });
});

describe("a command", () => {
  /** What a real shell hands to holdup, in a folder that must stay empty. */
  function argumentsOf(command: string) {
    const cwd = mkdtempSync(join(tmpdir(), "holdup-paste-"));
    onTestFinished(() => rmSync(cwd, { recursive: true }));
    const printed = execFileSync("sh", ["-c", `holdup() { printf '%s\\0' "$@"; }; ${command}`], { cwd });
    expect(readdirSync(cwd)).toEqual([]);
    return printed.toString().split("\0").slice(0, -1);
  }

  test.each<[kind: string, name: string, written: string, read?: string[]]>([
    ["RayCluster", "a.b_c-1", "RayCluster/a.b_c-1"],
    ["Run", "x $(touch y); z", "'Run/x $(touch y); z'"],
    ["Run", "it's'; touch y; '", String.raw`'Run/it'\''s'\''; touch y; '\'''`],
    ["Run", "a\\'\\", String.raw`'Run/a'\\''\'''\\''`],
    ['"`touch y`"', "$1 ${0} %s {{ . }} * !! é", "'\"`touch y`\"/$1 ${0} %s {{ . }} * !! é'"],
    ["~", "x", "'~/x'"],
    ["=sh", "x", "'=sh/x'"],
    ["Run", "x\ntouch y", "'Run/x\ntouch y'"],
    ["Run", "-x", "Run/-x"],
    ["--url=x", "y", "-- --url=x/y", ["--", "--url=x/y"]],
    ["-o >y", "z", "-- '-o >y/z'", ["--", "-o >y/z"]],
    ["Run", "x\u0015touch y\r\u001b", "'Run/x?touch y??'", ["Run/x?touch y??"]],
  ])("for kind %j and name %j is safe to paste, in every alert", async (workload_kind, name, written, words) => {
    const labels = workloadLabels(name, { workload_kind });
    const command = `holdup status -o wide -n shop ${written}`;
    const expected = [
      ["HoldupWorkloadStuck", "critical", "is stuck", "3 members blocked by ImagePullBackOff/NotFound. 0 of 3 ready."],
      ["HoldupWorkloadFailed", "warning", "has failed", "Failed: BackoffLimitExceeded."],
      [
        "HoldupReplicaFailure",
        "warning",
        "cannot create its pods",
        "A pod that is refused does not show in kubectl get pods.",
      ],
    ] as const;
    const alert_rule_test = expected.map(([alertname, severity, state, description]) => {
      const exp_annotations = {
        summary: `${workload_kind} shop/${name} ${state}`,
        description,
        command,
        ...linksOf(alertname),
      };
      return { eval_time: "12m", alertname, exp_alerts: [{ exp_labels: { ...labels, severity }, exp_annotations }] };
    });
    const story: Story = (minute) =>
      replica([...spell(minute, { labels, refused: true }), ...failure(minute, { labels })]);
    await promtool(RULES, story, { alert_rule_test });
    await promtool([await chartRules(JOB)], story, { alert_rule_test });
    expect(argumentsOf(command)).toEqual([
      "status",
      "-o",
      "wide",
      "-n",
      "shop",
      ...(words ?? [`${workload_kind}/${name}`]),
    ]);
  });
});

describe("HoldupReplicaFailure", () => {
  const refused = { alertname: "HoldupReplicaFailure", severity: "warning", ...workloadLabels() };
  const blockers = { "CreateRejected/QuotaExceeded": 3 };

  test("fires with the workload's alert, and rides out a pod that gets created", () =>
    fires(
      alone((minute) => ({ blockers, until: 20, refused: !during(minute, 10, 11) })),
      [stuck(), 6.5, 20],
      [refused, 6.5, 20],
    ));

  test("says why", () =>
    says(alone({ blockers, refused: true }), 10, refused, {
      summary: "Deployment shop/web cannot create its pods",
      description: "3 members refused: QuotaExceeded. A pod that is refused does not show in kubectl get pods.",
      command: "holdup status -o wide -n shop Deployment/web",
    }));

  test("passes over a stray refusal in a workload that is stuck for another reason", () =>
    fires(
      alone((minute) => ({ refused: during(minute, 10, 11) })),
      [stuck(), 6.5],
    ));
});

describe("HoldupSharedCulprit", () => {
  const REGISTRY = { culprit_kind: "registry", culprit: "registry.example.com" };
  const of = (name: string) => workloadLabels(name, { namespace: name, label_team: name });
  const behindRegistry = (name: string, more: Spell = {}) => ({
    labels: of(name),
    culprit: "registry registry.example.com",
    ...more,
  });
  const shared = (severity: string, labels: Labels = REGISTRY) => ({
    alertname: "HoldupSharedCulprit",
    severity,
    ...labels,
  });
  const muted = (labels: Labels, culprit: Labels = { ...REGISTRY, scope: "cluster" }) => ({
    alertname: "HoldupBehindSharedCulprit",
    severity: "none",
    ...labels,
    ...culprit,
  });
  const all =
    (...spells: Spell[]): Story =>
    (minute) =>
      [{}, b].flatMap((options) =>
        replica(
          spells.flatMap((each) => spell(minute, each)),
          options,
        ),
      );

  test("needs three workloads, however many members and replicas", () =>
    fires(
      all(behindRegistry("a"), behindRegistry("b")),
      [stuck("critical", of("a")), 6.5],
      [stuck("critical", of("b")), 6.5],
    ));

  test("marks only the workloads that it alone blocks, and holds until the last has recovered", () =>
    fires(
      all(
        behindRegistry("a", { until: 15 }),
        behindRegistry("b", { until: 20, ready: 2 }),
        behindRegistry("mixed", { until: 12, behindCulprit: 1 }),
        { labels: of("other"), culprit: "node node-1" },
      ),
      [shared("critical"), 6.5, 20],
      [muted(of("a")), 6.5, 15],
      [muted(of("b")), 6.5, 20],
      [stuck("critical", of("a")), 6.5, 15],
      [stuck("warning", of("b")), 6.5, 20],
      [stuck("critical", of("mixed")), 6.5, 12],
      [stuck("critical", of("other")), 6.5],
    ));

  test("names its workloads, and is a warning while none is mostly down", () =>
    says(all(...["c", "a", "b"].map((name) => behindRegistry(name, { ready: 2 }))), 10, shared("warning"), {
      summary: "registry registry.example.com is holding up 3 workloads",
      description: "Stuck behind it: a/a b/b c/c",
    }));

  test("is a warning for Jobs that queue, though none of their members is ready", () => {
    const names = ["a", "b", "c"];
    return fires(
      all(...names.map((name) => behindRegistry(name, { service: false }))),
      [shared("warning"), 6.5],
      ...names.flatMap((name): Firing[] => [
        [muted(of(name)), 6.5],
        [stuck("warning", of(name)), 6.5],
      ]),
    );
  });

  test("counts a ClusterQueue across namespaces, and a LocalQueue within its own", async () => {
    const names = ["a", "b", "c"];
    const behind = (culprit: string) => all(...names.map((name) => ({ labels: of(name), culprit })));
    const each = names.map((name): Firing => [stuck("critical", of(name)), 6.5]);
    const queue = { culprit_kind: "clusterqueue", culprit: "gpus" };
    const mutes = names.map((name): Firing => [muted(of(name), { ...queue, scope: "cluster" }), 6.5]);
    await fires(behind("clusterqueue gpus"), [shared("critical", queue), 6.5], ...mutes, ...each);
    await fires(behind("localqueue default"), ...each);
  });

  test("counts a taint across namespaces, and mutes no team, since the fix may be its toleration", () => {
    const taint = { culprit_kind: "taint", culprit: "nvidia.com/gpu=present:NoSchedule" };
    const names = ["a", "b", "c"];
    return fires(
      all(...names.map((name) => ({ labels: of(name), culprit: `taint ${taint.culprit}` }))),
      [shared("critical", taint), 6.5],
      ...names.map((name): Firing => [stuck("critical", of(name)), 6.5]),
    );
  });

  test("mutes the workloads behind a cordoned node, but not one that has other obstacles there too", () => {
    const node = { culprit_kind: "node", culprit: "big-1" };
    const reasons = Object.entries({ a: "NodeCordoned", b: "NodeCordoned", c: "SeveralObstacles" });
    return fires(
      all(
        ...reasons.map(([name, reason]) => ({ labels: of(name), culprit: "node big-1", rootCauses: { [reason]: 3 } })),
      ),
      [shared("critical", node), 6.5],
      ...["a", "b"].map((name): Firing => [muted(of(name), { ...node, scope: "cluster" }), 6.5]),
      ...reasons.map(([name]): Firing => [stuck("critical", of(name)), 6.5]),
    );
  });

  test("goes to the team where the culprit is its own, and leaves another team's workload alone", () => {
    const image = { culprit_kind: "image", culprit: "app:2" };
    const ours = ["a", "b", "c"].map((name) => workloadLabels(name, { label_team: "shop" }));
    return fires(
      all(...[...ours, of("theirs")].map((labels) => ({ labels, culprit: "image app:2" }))),
      [shared("critical", { ...image, namespace: "shop", label_team: "shop" }), 6.5],
      ...ours.map((labels): Firing => [muted(labels, image), 6.5]),
      ...[...ours, of("theirs")].map((labels): Firing => [stuck("critical", labels), 6.5]),
    );
  });

  describe("a workload that others need", () => {
    const DATABASE = { culprit_kind: "workload", culprit: "db/Deployment/db" };
    const behind = { ...DATABASE, scope: "cluster" };
    const clients = (...names: string[]) =>
      names.map((name) => ({ labels: of(name), culprit: "workload db/Deployment/db" }));
    const theirs = (...names: string[]) => names.map((name): Firing => [stuck("critical", of(name)), 6.5]);

    test.each([[["a"]], [["a", "b", "c"]]])("is the one page for its clients %j", (names) =>
      fires(
        all({ labels: of("db") }, ...clients(...names)),
        ...theirs("db", ...names),
        ...names.map((name): Firing => [muted(of(name), behind), 6.5]),
      ),
    );

    test("says in its page how many it holds up", async () => {
      const story = all({ labels: of("db"), blockers: { "ConfigError/SecretMissing": 3 } }, ...clients("a", "b"));
      const alerts = ["a", "b", "db"].map((name) => ({
        exp_labels: { severity: "critical", ...of(name) },
        exp_annotations: {
          ...linksOf("HoldupWorkloadStuck"),
          summary: `Deployment ${name}/${name} is stuck`,
          command: `holdup status -o wide -n ${name} Deployment/${name}`,
          description:
            name === "db"
              ? "3 members blocked by ConfigError/SecretMissing. 0 of 3 ready. It holds up 2 other workloads."
              : "3 members blocked by ImagePullBackOff/NotFound. 0 of 3 ready.",
        },
      }));
      await promtool(RULES, story, {
        alert_rule_test: [{ eval_time: "10m", alertname: "HoldupWorkloadStuck", exp_alerts: alerts }],
      });
    });

    test("mutes no client while it pages less urgently than they do", () =>
      fires(all({ labels: of("db"), ready: 2 }, ...clients("a")), [stuck("warning", of("db")), 6.5], ...theirs("a")));

    test("is a shared culprit like any other while it does not page itself", () =>
      fires(
        all(...clients("a", "b", "c")),
        [shared("critical", DATABASE), 6.5],
        ...theirs("a", "b", "c"),
        ...["a", "b", "c"].map((name): Firing => [muted(of(name), behind), 6.5]),
      ));
  });

  test("counts across releases, but not across clusters", () => {
    const places = { a: "east", b: "east", c: "east", d: "west" };
    const labels = Object.entries(places).map(([name, cluster]) => ({ ...of(name), cluster }));
    return fires(
      (minute) =>
        Object.entries(places).flatMap(([name, cluster]) =>
          replica(spell(minute, behindRegistry(name)), { target: { cluster, job: `${name}/holdup` } }),
        ),
      [shared("critical", { ...REGISTRY, cluster: "east" }), 6.5],
      ...labels.slice(0, 3).map((each): Firing => [muted(each), 6.5]),
      ...labels.map((each): Firing => [stuck("critical", each), 6.5]),
    );
  });
});

describe("HoldupBlind", () => {
  const unaware = " Stuck workloads raise no alert until this is fixed.";
  const words = { summary: `holdup (${JOB}) cannot see the cluster`, command: FIND_HOLDUP };

  test("fires while every replica is stale", async () => {
    const story: Story = (minute) => [
      ...replica([EXTERNAL_URL], { stale: minute >= 5 }),
      ...replica([EXTERNAL_URL], { ...b, stale: during(minute, 10, 20) }),
    ];
    await fires(story, [blind(), 14, 20]);
    await says(story, 15, blind(), {
      ...words,
      description: `Every replica has lost its watch on pods.${unaware}`,
      hint: "Read holdup's log, which says why: the API server, a withdrawn permission or a network policy.",
      runbook_url: `${ADDRESS}/runbook#holdupblind`,
    });
  });

  test("fires for a release that never gets its first picture", () => fires(() => down(), [blind(), 4]));

  test("has the steps in its own text, and no link, once holdup is down", () =>
    says((minute) => (minute < 1 ? replica([EXTERNAL_URL]) : down()), 5, blind(), {
      ...words,
      description: `No replica answers with metrics.${unaware}`,
      hint:
        "Look at holdup's pods. One that was OOMKilled needs a higher memory limit. One that runs and is not ready " +
        "waits for its first list, and its log says why. If one is ready, see Prometheus's page of targets.",
    }));

  test("fires for a release whose target vanished, whatever its job is called, while another cluster's is well", () =>
    fires(
      (minute) =>
        (minute < 10 ? ["east", "west"] : ["east"]).flatMap((cluster) =>
          replica([], { target: { cluster, job: "pods" } }),
        ),
      [blind({ cluster: "west", job: "pods" }), 14],
    ));

  test("fires where holdup was never scraped", () => fires(() => [["up", { job: "node" }, 1]], [blind({}), 4]));

  test("takes no other job in a namespace named holdup for a release", () =>
    fires(() => [...replica([]), ...down({ job: "holdup/proxy" })]));
});

// A ServiceMonitor puts holdup's own namespace on every series that has none.
describe.each<Labels>([{}, { namespace: "a" }, { namespace: "b" }])("with -n a -n b and target labels %j", (target) => {
  const [inA, inB] = ["a", "b"].map((namespace) => workloadLabels("web", { namespace })) as [Labels, Labels];
  const blindIn = (namespace: string) => blind({ job: JOB, namespace });
  const staleWhen =
    (namespaces: (minute: number) => Record<string, boolean>): Story =>
    (minute) =>
      replica([], { target, namespaces: namespaces(minute) });

  test("a stale namespace's alerts stand for five minutes, while the other's end and begin", () => {
    const job = { ...JOB_LABELS, namespace: "b" };
    return fires(
      (minute) =>
        replica(
          [
            ...spell(Math.min(minute, 10), { labels: inA }),
            ...spell(minute, { labels: inB, until: 12 }),
            ...spell(minute, { labels: { ...inB, workload: "later" }, from: 20 }),
            ...failure(minute, { labels: job, at: 22 }),
          ],
          { target, namespaces: { a: minute >= 10.5, b: false } },
        ),
      [stuck("critical", inA), 6.5, 15.5],
      [stuck("critical", inB), 6.5, 12],
      [stuck("critical", { ...inB, workload: "later" }), 25.5],
      [failed(job), 22.5],
      [blindIn("a"), 14.5],
    );
  });

  test("a namespace that was never listed stays blind through a restart, which the other's alerts survive", () =>
    fires(
      (minute) =>
        during(minute, 20, 23)
          ? down(target)
          : replica(spell(minute, { labels: inB }), { target, namespaces: { a: true, b: false } }),
      [blindIn("a"), 4],
      [stuck("critical", inB), 6.5],
    ));

  test("two replicas that each see one namespace are not blind", () =>
    fires(
      (minute) => [
        ...replica(spell(minute, { labels: inA }), { target, namespaces: { a: true, b: false } }),
        ...replica(spell(minute, { labels: inA, until: 10 }), {
          target: { ...target, instance: "b" },
          namespaces: { a: false, b: true },
        }),
      ],
      [stuck("critical", inA), 6.5, 10],
    ));

  test("all going stale within a minute is one HoldupBlind", () =>
    fires(
      staleWhen((minute) => ({ a: minute >= 10, b: minute >= 11 })),
      [blind(), 15],
    ));

  test("HoldupBlind passes from a namespace to the release and back, with no gap", () => {
    const story = staleWhen((minute) => ({ a: minute >= 5, b: during(minute, 15, 25) }));
    return Promise.all([
      fires((minute) => story(Math.min(minute, 20)), [blindIn("a"), 9, 19], [blind(), 19]),
      fires((minute) => story(Math.max(minute, 15)), [blind(), 4, 25], [blindIn("a"), 25]),
    ]);
  });

  test("HoldupBlind names the namespace, and ends when that is no longer watched", async () => {
    const story = staleWhen((minute) => ({ ...(minute < 20 && { a: true }), b: false }));
    await fires(story, [blindIn("a"), 4, 20]);
    await says(story, 10, blindIn("a"), {
      summary: `holdup (${JOB}) cannot see namespace a`,
      description: "No replica can watch the pods of a. Stuck workloads there raise no alert until this is fixed.",
      hint: "Read holdup's log, and check that the namespace, its Role and its RoleBinding still exist.",
      command: FIND_HOLDUP,
    });
  });
});

describe("the chart's rules", () => {
  test("leave another release's failures and stale namespaces alone", async () => {
    const scrape = (minute: number, job: string, namespace: string) =>
      replica(failure(minute, { labels: { ...JOB_LABELS, namespace } }), {
        target: { job },
        namespaces: { [namespace]: false, gone: true },
      });
    await promtool(
      [await chartRules(JOB)],
      (minute) => [...scrape(minute, JOB, "shop"), ...scrape(minute, "data/holdup", "data")],
      onlyAlerts([
        [failed(), 10.5],
        [blind({ job: JOB, namespace: "gone" }), 4],
      ]),
    );
  });

  test("read only their own release, so that two share a Prometheus", async () => {
    const data = workloadLabels("etl", { namespace: "data" });
    await promtool(
      [await chartRules(JOB), await chartRules("data/holdup", { alertLabels: { owner: "data" } })],
      (minute) => [
        ...(during(minute, 10, 12) ? down() : replica(spell(minute, { until: 20 }))),
        ...(minute < 30 ? replica(spell(minute, { labels: data, until: 25 }), { target: { job: "data/holdup" } }) : []),
        ...replica(spell(minute, { labels: workloadLabels("unwatched") }), { target: { job: "third/holdup" } }),
      ],
      onlyAlerts([
        [stuck(), 6.5, 20],
        [stuck("critical", { ...data, owner: "data" }), 6.5, 25],
        [blind({ job: "data/holdup", owner: "data" }), 34],
      ]),
    );
  });
});

test.each([
  ["alertname=HoldupWorkloadStuck label_team=shop", "shop"],
  ["alertname=HoldupWorkloadStuck label_team=unknown", "platform"],
  ["alertname=HoldupSharedCulprit culprit_kind=registry", "platform"],
  ["alertname=HoldupSharedCulprit culprit_kind=secret label_team=data", "data"],
  ["alertname=HoldupBehindSharedCulprit label_team=shop", "nobody"],
  ["alertname=HoldupWorkloadFailed label_team=shop", "shop"],
  ["alertname=HoldupBlind", "platform"],
])("the example routes send %s to %s", async (labels, receiver) => {
  const config = `--config.file=${join(ROOT, "deploy/alertmanager.yaml")}`;
  expect((await run("amtool", ["config", "routes", "test", config, ...labels.split(" ")])).trim()).toBe(receiver);
});
