// Workloads that really fail, followed from the daemon through Prometheus to Alertmanager, and then mended.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { instant, startMonitoring } from "../deploy/support/monitoring.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, LAB } from "../support/lab.js";
import { merge } from "../support/merge.js";

const STUCK_AFTER = 20;
const THRESHOLDS = ["--slow-after", "16s", "--stuck-after", `${STUCK_AFTER}s`];
/** The kubelet measures an emptyDir once a minute, and a loop takes three evictions. */
const PATIENCE = 420;
const TIMEOUT = (2 * PATIENCE + 60) * 1000;

const story = (name: string) => parse(readFileSync(`${LAB}stories/${name}.yaml`, "utf8"));
const patch = (object: Story, change: object[] | object) =>
  kubectl(
    ...["patch", "-n", object.metadata.namespace, `${object.kind}/${object.metadata.name}`],
    ...["--type", Array.isArray(change) ? "json" : "merge", "-p", JSON.stringify(change)],
  );
const setContainer = (object: Story, field: string, value: unknown) => {
  const template = object.kind === "CronJob" ? "/spec/jobTemplate/spec/template" : "/spec/template";
  return patch(object, [{ op: "add", path: `${template}/spec/containers/0/${field}`, value }]);
};
const runs = (script: string) => (object: Story) => setContainer(object, "command", ["sh", "-c", script]);
const remove = ({ kind, metadata }: Story) => kubectl("delete", "-n", metadata.namespace, `${kind}/${metadata.name}`);

interface Story {
  kind: string;
  metadata: { namespace: string; name: string };
}

const PROXIED = merge(story("job-retrying"), {
  metadata: { name: "proxied" },
  spec: {
    template: {
      spec: {
        containers: [
          { name: "app", image: IMAGE, command: ["true"] },
          { name: "istio-proxy", image: IMAGE },
        ],
      },
    },
  },
});

const [STUCK, FAILED] = ["HoldupWorkloadStuck", "HoldupWorkloadFailed"];
const STORIES: [
  name: string,
  alert: string,
  severity: string,
  says: RegExp,
  mend: (object: Story) => Promise<unknown>,
][] = [
  ["job-deadline", FAILED, "warning", /DeadlineExceeded.*ImagePullBackOff\/NotFound/s, remove],
  ["job-onfailure", FAILED, "warning", /BackoffLimitExceeded.*CrashLoop\/Exited/s, remove],
  ["job-retrying", STUCK, "warning", /CrashLoop\/Exited/, remove],
  ["cronjob-failing", STUCK, "warning", /CrashLoop\/Exited/, runs("true")],
  [
    "cronjob-forbid-hung",
    STUCK,
    "warning",
    /CreateRejected\/PreviousRunActive/,
    async (object) => {
      await runs("true")(object);
      const { members } = await daemon.json("/members?cause=PreviousRunActive");
      await kubectl("delete", "-n", "data", "job", members[0].blocker.facts.job);
    },
  ],
  ["evict-loop", STUCK, "critical", /NodeRejected\/Evicted/, runs("sleep 100000")],
  ["flapping", STUCK, "critical", /Unready\/Flapping/, runs("touch /ok; sleep 100000")],
  [
    "progress-deadline",
    STUCK,
    "critical",
    /ImagePullBackOff\/NotFound/,
    (object) => setContainer(object, "image", IMAGE),
  ],
  ["debug-pod", STUCK, "warning", /ImagePullBackOff\/NotFound/, remove],
  ["proxied", STUCK, "warning", /TerminationBlocked\/HelperRunning/, remove],
];
const objectOf = (name: string): Story => (name === "proxied" ? PROXIED : story(name));

let daemon: Daemon;
let monitoring: Awaited<ReturnType<typeof startMonitoring>>;

/** Workloads are created idle, so that they are older than the threshold when their trouble begins. */
function idle(object: Story, on: boolean) {
  if (object.kind !== "Deployment") return { spec: { suspend: on } };
  // Only a rollout has a progress deadline, and scaling up is none.
  return { spec: { replicas: on ? 0 : 1, template: { metadata: { annotations: { idle: String(on) } } } } };
}

beforeAll(async () => {
  await Promise.all(["shop", "data", "ml", "staging"].map((name) => createNamespace(name)));
  const old = merge(story("job-retrying"), { metadata: { name: "old" }, spec: { backoffLimit: 0 } });
  const workloads = STORIES.map(([name]) => objectOf(name)).filter(({ kind }) => kind !== "Pod");
  await apply(old, story("paused"), ...workloads.map((object) => merge(object, idle(object, true))));
  await kubectl("wait", "-n", "ml", "job/old", "--for", "condition=Failed", "--timeout", "2m");
  await sleep(STUCK_AFTER * 1000);
  daemon = await startDaemon(["serve", ...THRESHOLDS]);
  monitoring = await startMonitoring({ address: new URL(daemon.url).host });
  await eventually(async () => expect(await instant('holdup_workload_failed{workload="old"}')).toHaveLength(1));
  await Promise.all([apply(story("debug-pod")), ...workloads.map((object) => patch(object, idle(object, false)))]);
});

afterAll(() => Promise.all([daemon?.stop(), monitoring?.stop()]));

const firing = (workload: string) => instant(`ALERTS{alertstate="firing", workload="${workload}"}`);

describe.concurrent("each story", { timeout: TIMEOUT }, () => {
  test.for(STORIES)("%s raises %s as a %s, and clears when mended", async ([name, alertname, severity, says, mend]) => {
    const object = objectOf(name);
    const workload = object.metadata.name;
    await eventually(() => {
      const alerts = monitoring.notifications.flatMap((notification) => notification.alerts);
      const ours = alerts.filter(({ labels }) => labels.workload === workload && labels.alertname === alertname);
      expect(ours.map(({ labels, annotations }) => `${labels.severity} ${annotations.description}`)).toContainEqual(
        expect.stringMatching(new RegExp(`^${severity} .*${says.source}`, "s")),
      );
    }, PATIENCE);

    const target = [`${object.kind}/${workload}`, "-n", object.metadata.namespace];
    expect((await holdup(["status", "--url", daemon.url, ...target])).stdout).toMatch(says);
    if (alertname === FAILED) {
      const waited = await holdup(["wait", ...target]);
      expect([waited.code, waited.stdout]).toEqual([
        1,
        expect.stringMatching(/after \w+\/\w+.*has failed: \w+Exceeded/s),
      ]);
    }
    if (name === "progress-deadline") {
      const waited = await holdup(["wait", ...target]);
      expect([waited.code, waited.stdout]).toEqual([1, expect.stringContaining("has passed its progress deadline")]);
    }

    await mend(object);
    await eventually(async () => expect(await firing(workload)).toEqual([]), PATIENCE);
  });

  test("a paused rollout ends a wait, and pages no one", async () => {
    const k = (...args: string[]) => kubectl("-n", "shop", ...args);
    const wait = () => holdup(["wait", "-n", "shop", "deploy/paused"]);
    await k("rollout", "pause", "deploy/paused");
    expect((await wait()).code).toBe(0);
    await k("set", "env", "deploy/paused", "A=1");
    expect(await wait()).toMatchObject({ code: 1, stdout: expect.stringContaining("deploy/paused is paused") });
    await k("rollout", "resume", "deploy/paused");
    expect((await wait()).code).toBe(0);
  });
});

test("only the stories paged, only services were critical, and the page of a Job that died never lapsed", async () => {
  const ever = async (matchers: string) =>
    (await instant(`count by (workload) (count_over_time(ALERTS{alertstate="firing"${matchers}}[1h]))`))
      .map(({ metric }) => metric.workload)
      .sort();
  expect(await ever("")).toEqual(STORIES.map(([name]) => objectOf(name).metadata.name).sort());
  expect(await ever(', severity="critical"')).toEqual(["flap", "pd", "spool"]);
  const statuses = monitoring.notifications
    .filter(({ alerts }) => alerts.some(({ labels }) => labels.workload === "deadline"))
    .map(({ status }) => status);
  expect(statuses.join(" ")).toMatch(/^(?:firing ){2,}resolved$/);
});
