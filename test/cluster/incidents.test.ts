// Each way in which people end an incident, done with kubectl to real controllers, and what holdup then says ended it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Incident } from "../../src/model/history.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl } from "../support/lab.js";

const scratch = mkdtempSync(join(tmpdir(), "holdup-incidents-"));
const STATE = join(scratch, "state");
const SERVE = ["serve", "--stuck-after", "3s", "--state-file", STATE, "--label", "team"];
const NO_IMAGE = "127.0.0.1:5000/app:none";
let daemon: Daemon;

const k = (line: string) => kubectl("-n", "shop", ...line.split(" "));
const needs = (secret: string) => ({ envFrom: [{ secretRef: { name: secret } }] });
const HOST_PORT = { ports: [{ containerPort: 8080, hostPort: 8080 }] };

function template(name: string, container: object, pod: object = {}) {
  const containers = [{ name: "app", image: IMAGE, ...container }];
  return { metadata: { labels: { app: name } }, spec: { terminationGracePeriodSeconds: 1, containers, ...pod } };
}
const object = (apiVersion: string, kind: string, name: string, spec: object) => ({
  ...{ apiVersion, kind, spec },
  metadata: { namespace: "shop", name },
});
const service = (kind: string, name: string, container: object = {}, spec: object = {}, pod: object = {}) =>
  object("apps/v1", kind, name, {
    ...{ selector: { matchLabels: { app: name } }, template: template(name, container, pod) },
    ...spec,
  });
const run = (name: string, container: object, spec: object = {}) => ({
  template: template(name, { command: ["true"], ...container }, { restartPolicy: "Never" }),
  ...spec,
});
const job = (name: string, container: object, spec?: object) =>
  object("batch/v1", "Job", name, run(name, container, spec));
const breaks = (target: string) => [`rollout status ${target}`, `set image ${target} app=${NO_IMAGE}`];

/** `breaks` and `ends` are kubectl's arguments, run before and after the workload is stuck. */
const CASES: { workload: ReturnType<typeof object>; breaks?: string[]; ends: string[]; ending: string }[] = [
  { workload: service("Deployment", "secret", needs("a")), ends: ["create secret generic a"], ending: "recovered" },
  {
    workload: service("Deployment", "account", {}, {}, { serviceAccountName: "app" }),
    ends: ["create serviceaccount app"],
    ending: "recovered",
  },
  {
    workload: job("late", needs("b"), { ttlSecondsAfterFinished: 0 }),
    ends: ["create secret generic b"],
    ending: "recovered",
  },
  {
    workload: service("Deployment", "undo"),
    breaks: breaks("deploy/undo"),
    ends: ["rollout undo deploy/undo"],
    ending: "rolledBack",
  },
  {
    workload: service("StatefulSet", "db"),
    breaks: breaks("sts/db"),
    ends: ["rollout undo sts/db", "delete pod db-0"],
    ending: "rolledBack",
  },
  {
    workload: service("Deployment", "forward"),
    breaks: breaks("deploy/forward"),
    ends: ["set image deploy/forward app=127.0.0.1:5000/other:1"],
    ending: "rolledOut",
  },
  {
    workload: service("Deployment", "recreate", { image: NO_IMAGE }, { strategy: { type: "Recreate" } }),
    ends: [`set image deploy/recreate app=${IMAGE}`],
    ending: "rolledOut",
  },
  {
    workload: service("DaemonSet", "agent", { image: NO_IMAGE }),
    ends: [`set image ds/agent app=${IMAGE}`],
    ending: "rolledOut",
  },
  {
    workload: service("Deployment", "fewer", HOST_PORT, { replicas: 3 }),
    breaks: ["wait deploy/fewer --for jsonpath={.status.readyReplicas}=1 --timeout 2m"],
    ends: ["scale deploy/fewer --replicas 1"],
    ending: "scaledDown",
  },
  {
    workload: service("StatefulSet", "none", needs("never")),
    ends: ["scale sts/none --replicas 0"],
    ending: "scaledDown",
  },
  {
    workload: job("deadline", needs("never")),
    ends: ['patch job/deadline -p {"spec":{"activeDeadlineSeconds":1}}'],
    ending: "failed",
  },
  {
    workload: service("Deployment", "gone"),
    breaks: breaks("deploy/gone"),
    ends: ["delete deploy/gone"],
    ending: "deleted",
  },
  {
    workload: object("v1", "Pod", "bare", template("bare", needs("never")).spec),
    ends: ["delete pod bare"],
    ending: "deleted",
  },
  {
    workload: object("batch/v1", "CronJob", "nightly", {
      schedule: "0 0 29 2 *",
      jobTemplate: { spec: run("nightly", needs("never")) },
    }),
    breaks: ["create job nightly-1 --from cronjob/nightly"],
    ends: ["delete job nightly-1"],
    ending: "deleted",
  },
];

const stuckIncidents = async (name: string): Promise<Incident[]> =>
  (await daemon.json(`/incidents?stuck=true&workload=${name}`)).incidents;
const untilStuck = (name: string) => eventually(async () => expect(await stuckIncidents(name)).toHaveLength(1), 120);

beforeAll(async () => {
  await createNamespace("shop", { team: "checkout" });
  daemon = await startDaemon(SERVE);
  await apply(...CASES.map(({ workload }) => workload), service("Deployment", "away", needs("c")));
});

afterAll(async () => {
  await daemon.stop();
  rmSync(scratch, { recursive: true });
});

test.concurrent.each(CASES)("$ending: $ends", async ({ workload, breaks = [], ends, ending }) => {
  const { name } = workload.metadata;
  for (const line of breaks) await k(line);
  await untilStuck(name);
  const mendedAt = Date.now();
  for (const line of ends) await k(line);
  await eventually(
    async () => expect(await stuckIncidents(name)).toMatchObject([{ endedAt: expect.any(String) }]),
    200,
  );
  const [incident] = await stuckIncidents(name);
  expect(incident).toMatchObject({ ending, labels: { team: "checkout" } });
  expect(Date.parse(incident!.endedAt!)).toBeGreaterThanOrEqual(mendedAt - 1000);
  const lines = daemon.log().split("\n");
  const logged = lines.filter((line) => line.includes(incident!.id)).map((line) => JSON.parse(line).msg);
  expect(logged).toEqual(["Incident started.", "Incident ended."]);
});

test("a workload's usual start-up is known from the pods that it has lost", async () => {
  const { startup } = await daemon.json("/workloads/shop/deployment/forward");
  expect(startup).toMatchObject({ samples: 1, starting: false, member: expect.stringMatching(/^forward-/) });
});

test("after kill -9 every ended incident is as it was, and one that ended meanwhile is not explained", async () => {
  await untilStuck("away");
  const ended = async (...source: string[]) =>
    JSON.parse((await holdup(["history", "-o", "json", ...source])).stdout).incidents.filter(
      ({ workload }: Incident) => workload.name !== "away",
    );
  const before = await ended("--url", daemon.url);
  expect(before.length).toBeGreaterThanOrEqual(CASES.length);
  await eventually(async () => expect(await ended("--state-file", STATE)).toEqual(before));
  await daemon.stop("SIGKILL");
  await k("delete deploy/away --cascade=foreground");
  daemon = await startDaemon(SERVE);
  expect(await ended("--url", daemon.url)).toEqual(before);
  await eventually(async () => expect(await stuckIncidents("away")).toMatchObject([{ ending: "unseen" }]), 90);
});
