import { describe, expect, test, vi } from "vitest";
import { parseSelector } from "../../src/text/selector.js";
import { merge } from "../support/merge.js";
import {
  controller,
  deleting,
  ended,
  initializing,
  newPod,
  object,
  pullFails,
  ready,
  started,
  time,
  UNREACHABLE,
  unschedulable,
  waiting,
} from "../support/objects.js";
import { rig } from "../support/rig.js";
import { flagsSet } from "./systems.js";

const set = controller("ReplicaSet", "web", { replicas: 1 });
const born = (at: number, annotations?: Record<string, string>) =>
  newPod(`web-${at}`, { owner: set, born: at, annotations });

describe("a workload's own spell", () => {
  test("catches pods that fail and are replaced before any is stuck", () => {
    const world = rig([set]);
    for (let at = 0; at < 400; at += 100)
      world
        .at(at)
        .put(unschedulable(born(at), at))
        .at(at + 70)
        .delete(born(at));
    expect(world.members({ departed: true, stuck: true })).toEqual([]);
    expect(world.workload("web")).toMatchObject({
      stuck: true,
      blockedSince: time(0),
      blockers: [{ cause: "InsufficientCPU" }],
    });
  });

  test("catches pods that are replaced while merely slow", () => {
    const world = rig([set]);
    for (const at of [0, 200])
      world
        .at(at)
        .put(waiting(born(at), undefined, undefined, at))
        .at(at + 190)
        .delete(born(at));
    expect(world.workload("web")).toMatchObject({ stuck: true, blockedSince: time(0) });
  });

  test("ends after a minute's break, and the next starts afresh", () => {
    const world = rig([set, unschedulable(born(0))])
      .at(400)
      .put(ready(born(0), 400, 400));
    expect([world.at(459).workload("web").stuck, world.at(460).workload("web").stuck]).toEqual([true, false]);
    expect(world.measures.workloads()).toEqual([]);
    expect(
      world
        .at(470)
        .put(unschedulable(born(470), 470))
        .workload("web"),
    ).toMatchObject({ stuck: false, blockedSince: time(470) });
  });

  test("does not become stuck after it was fixed", () => {
    const world = rig([set, unschedulable(born(0))])
      .at(270)
      .put(ready(born(0), 270, 270));
    for (const at of [299, 300, 329, 330]) expect(world.at(at).workload("web").stuck).toBe(false);
  });

  test("does not become stuck because it was fixed while pods could not be watched", () => {
    const world = rig([set, unschedulable(born(0))])
      .at(200)
      .source("pods", "down")
      .at(500)
      .list("pods", [ready(born(0), 220, 220)]);
    expect(world.workload("web")).toMatchObject({ blocked: false, stuck: false });
  });

  test.each(["never", "2h"])(
    "a member that may be blocked for %s does not make another's first second a page",
    (limit) => {
      const world = rig([set, unschedulable(born(0, { "holdup/stuck-after": limit }))])
        .at(3000)
        .put(unschedulable(born(3000), 3000));
      expect([world.at(3299).workload("web").stuck, world.at(3300).workload("web").stuck]).toEqual([false, true]);
    },
  );
});

describe("roll-up flags", () => {
  const pod = born(0);
  const crashing = merge(ready(pod), {
    status: {
      conditions: [],
      containerStatuses: [
        {
          name: "app",
          restartCount: 3,
          state: { waiting: { reason: "CrashLoopBackOff" } },
          lastState: { terminated: { exitCode: 1, finishedAt: time(0) } },
        },
      ],
    },
  });
  test.each([
    ["ready", [ready(pod)], [], "running"],
    ["finished", [ready(born(1)), ended(pod, "Failed", 0)], [], "terminated"],
    ["unschedulable", [unschedulable(pod)], ["membershipChanging", "membersWaiting", "membersNotScheduled"], "absent"],
    ["initializing", [initializing(pod)], ["membershipChanging", "membersInitializing"], "initializing"],
    [
      "misconfigured",
      [waiting(pod, "CreateContainerConfigError", 'secret "a" not found')],
      ["membershipChanging", "membersWaiting", "configErrors"],
      "waiting",
    ],
    ["terminating", [deleting(ready(pod), 0)], ["membershipChanging", "membersWaiting", "membersAbsent"], "running"],
  ])("%s", (_, pods, expected, containerState) => {
    const world = rig([set, ...pods]);
    expect(flagsSet(world.workload("web"))).toEqual(expected);
    expect(world.member("web-0").lastKnownContainerState).toBe(containerState);
  });

  test("a crash loop is down and restarting, and in time stuck", () => {
    expect(
      flagsSet(
        rig([set, ready(pod)])
          .put(crashing)
          .at(300)
          .workload("web"),
      ),
    ).toEqual(["membersRestarting", "membersDown", "membersWaiting", "membersStuck"]);
  });
});

describe("who owns a pod", () => {
  test("the top owner, in whatever order the chain arrives", () => {
    const cron = object("batch/v1", "CronJob", "nightly");
    const job = controller("Job", "nightly-1", {}, {}, { owner: cron });
    const world = rig()
      .put(unschedulable(newPod("run", { owner: job })))
      .at(100)
      .put(job);
    expect(world.members()).toMatchObject([
      { workload: { kind: "CronJob", name: "nightly" }, owner: { kind: "Job" }, blockedSince: time(0) },
    ]);
    expect(world.model.workload("shop", "jobs", "nightly-1")).toMatchObject({ kind: "Job", desired: 1, blocked: true });
    expect(world.model.workloads({}).workloads.map(({ kind }) => kind)).toEqual(["CronJob"]);
  });

  test("a pod that outlives its Job stays with the CronJob, whose spell goes on through replaced Jobs", () => {
    const cron = object("batch/v1", "CronJob", "nightly");
    const world = rig();
    for (let at = 0; at < 400; at += 100) {
      const job = controller("Job", `nightly-${at}`, {}, {}, { owner: cron, born: at });
      const pod = unschedulable(newPod(`run-${at}`, { owner: job, born: at }), at);
      world
        .at(at)
        .put(job, pod)
        .at(at + 90)
        .delete(job)
        .at(at + 91)
        .delete(pod);
    }
    expect(world.model.workloads({}).workloads).toMatchObject([
      { kind: "CronJob", stuck: true, blockedSince: time(0) },
    ]);
    expect(world.members({ departed: true, kind: ["CronJob"] })).toHaveLength(4);
  });

  test("a pod that another pod owns follows it", () => {
    const job = controller("Job", "submit", {}, {}, { owner: object("batch/v1", "CronJob", "nightly") });
    const driver = newPod("driver", { owner: job });
    const world = rig([driver, newPod("executor", { owner: driver })]);
    expect(world.member("executor").workload.kind).toBe("Job");
    expect(world.put(job).member("executor").workload.kind).toBe("CronJob");
  });

  test("a Deployment, though its ReplicaSet is not in view", () => {
    const pod = newPod("a", {
      owner: controller("ReplicaSet", "web-5d4f", {}),
      labels: { "pod-template-hash": "5d4f" },
    });
    expect(rig([pod]).member("a").workload).toEqual({ group: "apps", kind: "Deployment", name: "web" });
  });

  test("a static pod is its own workload", () => {
    expect(rig([newPod("etcd", { owner: object("v1", "Node", "node-1") })]).member("etcd").workload.kind).toBe("Pod");
  });

  test("a cycle of owners affects only itself", () => {
    const b = controller("ReplicaSet", "b", { replicas: 0 }, {}, { owner: controller("ReplicaSet", "a", {}) });
    const a = controller("ReplicaSet", "a", { replicas: 1 }, {}, { owner: b });
    const pods = [
      newPod("x", { owner: newPod("y") }),
      newPod("y", { owner: newPod("x") }),
      newPod("z", { owner: newPod("z") }),
      newPod("in", { owner: a }),
    ];
    const world = rig([a, b, ...pods.map((each) => ready(each)), unschedulable(newPod("other"))])
      .delete(b)
      .put(b);
    expect(world.picture()).toEqual({
      x: "Ready",
      y: "Ready",
      z: "Ready",
      in: "Ready",
      other: "Unschedulable/InsufficientCPU",
    });
  });
});

describe("a rollout", () => {
  const revision = (n: number) => ({ annotations: { "deployment.kubernetes.io/revision": String(n) } });
  const top = (status: object) => controller("Deployment", "app", { replicas: 1 }, status, revision(2));
  const [old, next] = [1, 2].map((n) =>
    controller("ReplicaSet", `app-${n}`, { replicas: 1 }, {}, { owner: top({}), ...revision(n) }),
  );

  test("is not ready on the strength of its old pods", () => {
    const pods = [ready(newPod("old", { owner: old })), pullFails(newPod("new", { owner: next }))];
    const world = rig([top({ replicas: 2, updatedReplicas: 1, readyReplicas: 1 }), old!, next!, ...pods]);
    expect(world.workload("app")).toMatchObject({ phase: "Progressing", desired: 1, ready: 1 });
    expect([world.member("old").outdated, world.member("new").outdated]).toEqual([true, false]);
    const done = top({ replicas: 1, updatedReplicas: 1, readyReplicas: 1 });
    expect(world.put(done, merge(old!, { spec: { replicas: 0 } })).workload("app").phase).toBe("Progressing");
    expect(world.put(ready(newPod("new", { owner: next }))).workload("app").phase).toBe("Ready");
  });
});

test.each(["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"])(
  "a %s whose status says ready is not, while its pod is unseen, has crashed or is going",
  (kind) => {
    const status = { replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
    const daemons = { desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1 };
    const apiVersion = kind === "ReplicationController" ? "v1" : "apps/v1";
    const top = { ...controller(kind, "app", { replicas: 1 }, { ...status, ...daemons }), apiVersion };
    const owner =
      kind === "Deployment" ? controller("ReplicaSet", "app-1", { replicas: 1 }, status, { owner: top }) : top;
    const pod = newPod("app-0", { owner });
    const world = rig([top, owner]);
    const phases = [ready(pod), started(pod), ready(pod), deleting(ready(pod), 0)];
    expect([world.workload("app").phase, ...phases.map((each) => world.put(each).workload("app").phase)]).toEqual([
      "Progressing",
      "Ready",
      "Progressing",
      "Ready",
      "Progressing",
    ]);
  },
);

test("culprits turn many blocked pods into the one thing that they share", () => {
  const pods = Array.from({ length: 500 }, (_, n) =>
    pullFails(
      newPod(`p${n}`, { namespace: `team-${n % 5}`, owner: object("a/v1", "App", `app-${n % 10}`) }),
      UNREACHABLE,
    ),
  );
  const { model } = rig(pods);
  expect(model.culprits({}).culprits).toMatchObject([
    { kind: "registry", name: "registry.example.com", members: 500, workloads: 10 },
  ]);
  expect(model.culprits({ visible: new Set(["team-1"]) }).culprits).toMatchObject([{ members: 100, workloads: 2 }]);
});

test("a carried label comes from the pod, else its namespace, and follows a change", () => {
  const namespace = (team: string) => object("v1", "Namespace", "shop", { namespace: "", labels: { team } });
  const world = rig([namespace("red"), newPod("plain"), newPod("marked", { labels: { team: "blue", other: "x" } })], {
    labels: ["team"],
  });
  expect(world.members().map(({ labels }) => labels)).toEqual([{ team: "blue" }, { team: "red" }]);
  expect(world.put(namespace("green")).workload("plain").labels).toEqual({ team: "green" });
});

test("a selector hides members without making them missing", () => {
  const both = controller("ReplicaSet", "web", { replicas: 2 }, {}, { labels: { tier: "a" } });
  const pods = ["a", "b"].map((tier) => ready(newPod(tier, { owner: both, labels: { tier } })));
  const world = rig([both, ...pods, unschedulable(newPod("other"))], { selector: parseSelector("tier=a") });
  expect(world.picture()).toEqual({ a: "Ready" });
  expect(world.model.workloads({}).workloads.map(({ name }) => name)).toEqual(["web"]);
  expect(world.measures.workloads()).toEqual([]);
});

test("a selector that hides the old pods of a rollout leaves the new ones desired", () => {
  const app = controller("StatefulSet", "app", { replicas: 2 });
  const pod = (n: number, version: string) => newPod(`app-${n}`, { owner: app, labels: { version } });
  const world = rig([app, ready(pod(0, "old")), ready(pod(1, "old")), waiting(pod(2, "new"))], {
    selector: parseSelector("version=new"),
  });
  expect(world.workload("app")).toMatchObject({ desired: 1, ready: 0 });
});

test("a large workload is added up once a second, however many of its pods change, and misses no change", () => {
  const big = controller("ReplicaSet", "big", { replicas: 2000 });
  const pods = Array.from({ length: 2000 }, (_, n) => newPod(`p${n}`, { owner: big }));
  const world = rig([big, ...pods.map((pod) => ready(pod))]).at(10);
  const additions = vi.spyOn(world.engine.desiredStates, "of");
  expect(world.workload("big").ready).toBe(2000);
  for (const pod of pods.slice(0, 50)) world.put(pullFails(pod));
  expect(world.members({ blocked: true })).toHaveLength(50);
  expect(world.at(11).workload("big")).toMatchObject({ ready: 1950, blockers: [{ members: 50 }] });
  world.at(200).measures.workloads();
  expect(additions).toHaveBeenCalledTimes(2);
});
