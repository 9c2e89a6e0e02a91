// Healthy workloads that must never be stuck. The defaults are two minutes until slow, and five until stuck.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { attempt, job } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import {
  type ApiObject,
  controller,
  event,
  newPod,
  pullFails,
  ready,
  started,
  T0,
  time,
  unschedulable,
  waiting,
} from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

const WEEK = 7 * 86400;
const isCalm = (world: Rig) => world.model.workloads({ blocked: true }).total === 0;
const edited = (object: ApiObject, spec: object) => merge(object, { metadata: { generation: 5 }, spec });

function saved(name: string, at: string) {
  const { items } = JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), "utf8"));
  return rig(items, { dump: true, start: Date.parse(at) / 1000 - T0 });
}

describe("the pods of an old owner", () => {
  const idle = controller("ReplicaSet", "web", { replicas: 0 }, { observedGeneration: 4 });
  const owners = {
    "a ReplicaSet that is scaled up from zero": [idle, edited(idle, { replicas: 2 })],
    "a Job that is resumed": [merge(job("web"), { spec: { suspend: true } }), edited(job("web"), { suspend: false })],
    "a Deployment without ReplicaSets that is resumed": [
      controller("Deployment", "web", { paused: true }),
      edited(controller("Deployment", "web", {}), { paused: false }),
    ],
  };

  test.each(Object.entries(owners))("are absent from when holdup sees %s", (_, [before, after]) => {
    const world = rig([before!], { start: WEEK }).at(WEEK + 50);
    expect(world.put(after!).member("web-*")).toMatchObject({ stateSince: time(WEEK + 50), blocked: false });
    expect(world.at(WEEK + 349).workload("web")).toMatchObject({ stuck: false, blockedSince: time(WEEK + 50) });
    expect(world.at(WEEK + 350).workload("web").stuck).toBe(true);
  });

  test.each(Object.entries(owners))("are not dated from its creation when holdup first sees %s", (_, [, after]) => {
    expect(rig([after!], { start: WEEK }).member("web-*")).toMatchObject({ blocked: false, estimated: true });
  });

  test("are excused for the back-off that lost pods earn a Job, though its status counts none", () => {
    const owner = job("train");
    const world = rig([owner], { start: WEEK });
    for (let lost = 1; lost <= 6; lost++) {
      const pod = attempt(owner, WEEK + lost);
      world.at(WEEK + lost).put(pod);
      world.delete(pod);
    }
    expect(isCalm(world.at(WEEK + 6 + 320 + 119))).toBe(true);
    expect(world.at(WEEK + 6 + 320 + 120).picture()).toEqual({ "train-*": "CreateRejected/NoPodCreated" });
  });
});

describe("a pod that holdup saw ready", () => {
  const pod = ready(newPod("web"));

  test("is not slow by a timestamp from before that", () => {
    const world = rig([pod], { start: WEEK }).at(WEEK + 10);
    expect(isCalm(world.put(started(pod)).at(WEEK + 129))).toBe(true);
    expect(world.at(WEEK + 130).member("web")).toMatchObject({ blockedSince: time(WEEK + 10), stuck: false });
  });

  test("has no error that is older than that", () => {
    const world = rig([pod], { start: WEEK }).at(WEEK + 10);
    expect(world.put(pullFails(pod)).member("web")).toMatchObject({ blockedSince: time(WEEK + 10), stuck: false });
  });
});

describe("a probe", () => {
  const probed = (probes: object) =>
    merge(started(newPod("jvm")), { spec: { containers: [{ name: "app", image: "app:1", ...probes }] } });

  test("is not failing before it is due, and is timed from then", () => {
    const pod = probed({ readinessProbe: { initialDelaySeconds: 600 } });
    const world = rig([pod]).at(599);
    expect(world.member("jvm")).toMatchObject({
      blocked: false,
      summary: expect.stringContaining("first runs after 10m"),
    });
    world.at(605).put(event(pod, "Unhealthy", "Readiness probe failed: refused", 605));
    expect(isCalm(world.at(719))).toBe(true);
    expect(world.at(899).workload("jvm")).toMatchObject({ blockedSince: time(600), stuck: false });
    expect(world.at(900).workload("jvm").stuck).toBe(true);
  });

  test("that must pass several times at a long period gets that long", () => {
    const world = rig([probed({ readinessProbe: { periodSeconds: 120, successThreshold: 3 } })]);
    expect(isCalm(world.at(359))).toBe(true);
    expect(world.at(360).picture()).toEqual({ jvm: "Unready/ReadinessProbe" });
  });

  test("for start-up has its initial delay too", () => {
    const pod = probed({ startupProbe: { initialDelaySeconds: 400, failureThreshold: 30 } });
    const statuses = [{ name: "app", started: false, state: { running: { startedAt: time(0) } } }];
    const world = rig([merge(pod, { status: { containerStatuses: statuses } })]);
    expect(isCalm(world.at(519))).toBe(true);
    expect(world.at(520).picture()).toEqual({ jvm: "Unready/StartupProbe" });
  });

  test("is delayed anew after a restart", () => {
    const pod = probed({ readinessProbe: { initialDelaySeconds: 600 } });
    const lastState = { terminated: { exitCode: 1, startedAt: time(0), finishedAt: time(WEEK) } };
    const restarted = merge(pod, {
      status: {
        conditions: [{ type: "Ready", status: "False", lastTransitionTime: time(WEEK) }],
        containerStatuses: [{ name: "app", restartCount: 1, lastState, state: { running: { startedAt: time(WEEK) } } }],
      },
    });
    expect(isCalm(rig([restarted], { start: WEEK + 599 }))).toBe(true);
  });
});

describe("a rollout whose pods each take three minutes", () => {
  const web = controller("ReplicaSet", "web", { replicas: 1 });
  function roll(ending: (world: Rig, pod: ApiObject, at: number) => void) {
    const world = rig([web]);
    let wasStuck = false;
    for (let born = 0; born < 1800; born += 180) {
      const pod = newPod(`web-${born}`, { owner: web, born });
      world.put(waiting(pod, "ContainerCreating", undefined, born));
      wasStuck ||= world.at(born + 180).workload("web").stuck;
      ending(world, pod, born + 180);
    }
    return wasStuck;
  }

  test("is not stuck while they become ready", () => {
    expect(roll((world, pod, at) => world.put(ready(pod, at, at - 180)))).toBe(false);
  });

  test("is stuck if they are deleted instead", () => {
    expect(roll((world, pod) => world.delete(pod))).toBe(true);
  });
});

test("hiccups of a workload that is scaled to zero in between do not add up", () => {
  const web = (replicas: number) => controller("ReplicaSet", "web", { replicas });
  const world = rig([web(0)]);
  for (let born = 0; born < 600; born += 30) {
    const pod = unschedulable(newPod(`web-${born}`, { owner: web(1), born }), born);
    expect(world.at(born).put(web(1), pod).workload("web")).toMatchObject({ stuck: false, blockedSince: time(born) });
    world
      .at(born + 2)
      .put(web(0))
      .delete(pod);
  }
});

describe("restart rules", () => {
  test("and finished containers block nothing", () => {
    const world = saved("restart-rules", "2026-12-25T17:47:53Z");
    expect(world.picture()).toEqual({ "restart-all": "Ready", "container-never": "NotReady" });
    expect(world.model.member("n", "container-never")).toMatchObject({
      summary: "Container once has ended with code 0, and the others run on.",
    });
  });

  test("that fire again and again are a crash loop", () => {
    const lastState = { terminated: { exitCode: 137, reason: "RestartingAllContainers" } };
    const run = (at: number) =>
      merge(ready(newPod("train"), at), {
        status: {
          containerStatuses: [
            { name: "app", ready: true, restartCount: at, lastState, state: { running: { startedAt: time(at) } } },
          ],
        },
      });
    const world = rig([run(10)], { start: 10 });
    for (let at = 40; at <= 340; at += 30) world.at(at).put(run(at));
    expect(world.member("train")).toMatchObject({ stuck: true, summary: expect.stringContaining("by a rule") });
    expect(world.at(400).picture()).toEqual({ train: "Ready" });
  });
});

test("the cluster of a RayJob that has failed is not stuck, and the job's failure is told", () => {
  const world = saved("rayjob-sidecar", "2026-12-25T18:00:00Z");
  expect(world.workload("job")).toMatchObject({ blocked: false, phase: "Failed", failure: { reason: "JobFailed" } });
  expect(world.picture()).toEqual({ "job-x-head-a": "NotReady" });
});

describe("a pod that is kept alive after its work", () => {
  test("names the proxy", () => {
    const [member] = saved("job-with-proxy", "2026-01-01T01:00:00Z").members();
    expect(member).toMatchObject({
      stuck: true,
      blockedSince: "2026-01-01T00:12:00Z",
      summary: "The pod's work is done, and container istio-proxy keeps it from ending.",
      blocker: { type: "TerminationBlocked", cause: "HelperRunning" },
    });
  });

  test("keeps that a container ran out of memory", () => {
    const [member] = saved("oom-beside-agent", "2026-01-01T01:00:00Z").members();
    expect(member).toMatchObject({ blocker: { cause: "OOMKilled", container: "container-0" } });
    expect(member?.summary).toMatch(/lack of memory, with a limit of 1Gi, and container agent keeps/);
  });

  test.each([
    [["app"], "TerminationBlocked/HelperRunning"],
    [["app", "other"], "Starting"],
  ])("knows an injected container from a later step, by the Job's template of %j", (names, expected) => {
    const containersOf = (all: string[]) => all.map((name) => ({ name, image: "app:1" }));
    const owner = merge(job("build"), { spec: { template: { spec: { containers: containersOf(names) } } } });
    const containerStatuses = [
      { name: "app", state: { terminated: { exitCode: 0, startedAt: time(0), finishedAt: time(9) } } },
      { name: "other", ready: true, state: { running: { startedAt: time(0) } } },
    ];
    const pod = merge(started(newPod("build-a", { owner })), {
      spec: { restartPolicy: "Never", containers: containersOf(["app", "other"]) },
      status: { containerStatuses },
    });
    expect(rig([owner, pod], { start: 600 }).picture()).toEqual({ "build-a": expected });
  });
});

describe("a scheduling gate", () => {
  const pod = newPod("queued");
  const gated = merge(pod, { spec: { schedulingGates: [{ name: "example.com/queue" }] } });
  const timed = { stuckAfterBy: new Map([["Gated", 3600]]) };

  test("blocks nothing unless it is given a threshold", () => {
    expect(isCalm(rig([gated]).at(WEEK))).toBe(true);
    const world = rig([gated], timed);
    expect(world.at(3599).member("queued")).toMatchObject({ stuck: false, blocker: { cause: "SchedulingGate" } });
    expect(world.at(3600).workload("queued").stuck).toBe(true);
  });

  test("does not count towards the next blocker's threshold", () => {
    const world = rig([gated], timed).at(3000).put(unschedulable(pod));
    expect([world.member("queued").stuck, world.workload("queued").stuck]).toEqual([false, false]);
    expect(world.at(3300).workload("queued").stuck).toBe(true);
  });
});

test.each([
  ["a Deployment", [controller("Deployment", "x", { replicas: 1 })], true],
  ["a static pod", [pullFails(newPod("x", { owner: merge(newPod("node-1"), { kind: "Node" }) }))], true],
  ["a bare pod", [pullFails(newPod("x"))], false],
  ["a Job that queues", [job("x"), unschedulable(newPod("x-a", { owner: job("x") }))], false],
])("%s is a service or not", (_, objects, service) => {
  expect(rig(objects).at(600).measures.workloads()).toMatchObject([{ stuck: true, service }]);
});
