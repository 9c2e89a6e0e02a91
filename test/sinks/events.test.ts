// What the Events say, and on which object.
import { describe, expect, test } from "vitest";
import { eventName, messageOf } from "../../src/sinks/events/text.js";
import { holdup } from "../support/daemon.js";
import { attempt, cronJob, exits, job, jobFails, jobSucceeds } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import { controller, deleting, event, newPod, object, pullFails, QUOTA, ready, time } from "../support/objects.js";
import { type ApiObject, unschedulable } from "../support/objects.js";
import { db, pod, World } from "./events-rig.js";

async function warnedOf(objects: ApiObject[], options = {}) {
  const world = new World();
  const replica = world.start(objects, options);
  await world.until(310);
  return { world, replica };
}

test("a workload gets a Warning when it becomes stuck, and a Normal Event once it has stayed whole", async () => {
  const world = new World();
  const { workload, member } = world.start([db, pullFails(pod)], { externalUrl: "https://holdup.example.com/prod" });
  await world.until(299);
  expect(world.writes).toEqual([]);
  await world.until(301);
  const link = "https://holdup.example.com/prod/?namespace=shop&kind=StatefulSet&workload=db&show=all";
  expect(world.events).toMatchObject([
    {
      metadata: { namespace: "shop", name: expect.stringMatching(/^db\.holdup-[0-9a-f]{16}$/) },
      involvedObject: {
        apiVersion: "apps/v1",
        kind: "StatefulSet",
        namespace: "shop",
        name: "db",
        uid: db.metadata.uid,
      },
      type: "Warning",
      reason: "HoldupStuck",
      message: `${workload("db").summary} ${member("db-0").blocker!.hint} More: ${link}`,
      source: { component: "holdup" },
      lastTimestamp: time(300),
    },
  ]);
  world.put(ready(pod, 301));
  await world.until(355);
  expect(world.told).toEqual(["HoldupStuck"]);
  await world.until(365);
  expect(world.events[1]).toMatchObject({ type: "Normal", message: `It has recovered. 1 of 1 ready. More: ${link}` });
  await world.until(8000);
  expect(world.writes).toHaveLength(2);
});

test("the hint is that of the commonest blocker, like the summary", async () => {
  const pods = ["db-1", "db-2"].map((name) => unschedulable(newPod(name, { owner: db })));
  const { world, replica } = await warnedOf([merge(db, { spec: { replicas: 3 } }), pullFails(pod), ...pods]);
  const { summary, blocker } = replica.member("db-1");
  expect(world.events).toMatchObject([{ message: `0 of 3 ready. ${summary} ${blocker!.hint}` }]);
});

test("another cause is another Event, and the same cause in other words is the same one", async () => {
  const { world } = await warnedOf([db, unschedulable(pod)]);
  world.put(pullFails(pod));
  await world.until(330);
  expect(world.told).toEqual(["HoldupStuck", "HoldupStuck"]);
  world.put(JSON.parse(JSON.stringify(pullFails(pod)).replaceAll("app:1", "app:2")));
  await world.until(440);
  expect(world.told).toEqual(["HoldupStuck", "HoldupStuck x2"]);
  expect(world.events[1]!.message).toContain("app:2");
});

test("another namespace's objects are left out, as for a reader who sees only this one", async () => {
  const message =
    'Error creating: Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: Post "https://guard.secret-team.svc:443/?timeout=10s": service "guard" not found';
  const world = new World();
  const empty = merge(db, { status: { replicas: 0, readyReplicas: 0 } });
  const replica = world.start([empty, event(db, "FailedCreate", message, 0)]);
  replica.list("services", []);
  await world.until(310);
  const [{ summary, blocker }] = replica.members() as [ReturnType<typeof replica.member>];
  expect(`${summary} ${blocker!.hint}`).toContain("secret-team/guard");
  expect(world.events[0]!.message).toContain("in another namespace");
  expect(world.events[0]!.message).not.toContain("secret-team");
});

describe("the object", () => {
  const web = controller("Deployment", "web", { replicas: 1 });
  const set = controller("ReplicaSet", "web-1", { replicas: 1 }, {}, { owner: web });
  const nightly = cronJob("nightly");
  const run = job("nightly-1", { owner: nightly });
  const rollout = object("argoproj.io/v1alpha1", "Rollout", "canary");
  const canary = controller("ReplicaSet", "canary-1", { replicas: 1 }, {}, { owner: rollout });
  const ray = object("ray.io/v1", "RayCluster", "train", {}, { spec: { headGroupSpec: {} } });
  const thing = object("example.com/v2", "Thing", "thing");
  const stuckUnder = (owner?: ApiObject, labels = {}) => pullFails(newPod("pod", { owner, labels }));

  test.each<[string, ApiObject, ApiObject[]]>([
    ["a Deployment, not its ReplicaSet", web, [web, set, stuckUnder(set)]],
    ["a CronJob, not its Job", nightly, [nightly, run, stuckUnder(run)]],
    ["a bare pod", stuckUnder(), [stuckUnder()]],
    ["an operator's resource", ray, [ray, event(ray, "FailedToCreateHeadPod", QUOTA, 0)]],
    ["an owner that is not watched, by its child", rollout, [canary, stuckUnder(canary)]],
    ["an owner that is not watched, by its own Warning", thing, [event(thing, "FailedCreate", QUOTA, 0, 300)]],
  ])("is %s", async (_, { apiVersion, kind, metadata: { namespace, name, uid } }, objects) => {
    const { world } = await warnedOf(objects);
    expect(world.events.map(({ involvedObject }) => involvedObject)).toEqual([
      { apiVersion, kind, namespace, name, uid },
    ]);
  });

  test.each<[string, ApiObject[]]>([
    ["only labels name", [stuckUnder(undefined, { "cnpg.io/cluster": "pg" })]],
    ["has been deleted", [stuckUnder(db)]],
  ])("is none for a workload that %s", async (_, objects) => {
    const { world, replica } = await warnedOf(objects);
    expect(replica.model.workloads({ stuck: true }).total).toBe(1);
    expect(world.writes).toEqual([]);
    expect(replica.sink.backlog.size).toBe(0);
  });
});

describe("there is no all-clear", () => {
  const anew = merge(db, { metadata: { uid: "second" } });
  test.each<[string, (world: World) => void]>([
    ["is deleted", (world) => world.delete(db, pod)],
    ["is being deleted", (world) => world.put(deleting(db, 310), ready(pod, 310))],
    ["is scaled to zero", (world) => (world.put(merge(db, { spec: { replicas: 0 } })), world.delete(pod))],
    ["is made anew", (world) => (world.delete(db, pod), world.put(anew, ready(newPod("db-0", { owner: anew }), 310)))],
  ])("for a workload that %s", async (_, end) => {
    const { world, replica } = await warnedOf([db, pullFails(pod)]);
    end(world);
    await world.until(420);
    expect(replica.model.workloads({ blocked: true }).total).toBe(0);
    await world.until(4000);
    expect(world.told).toEqual(["HoldupStuck"]);
    expect(replica.sink.backlog.size).toBe(0);
  });

  test("for one that was blocked and never stuck", async () => {
    const { world } = await warnedOf([db, pullFails(pod)], { stuckAfter: 600 });
    world.put(ready(pod, 310));
    await world.until(1000);
    expect(world.writes).toEqual([]);
  });

  test("for a CronJob whose stuck run is deleted, which leaves an older success", async () => {
    const nightly = cronJob("nightly");
    const run = job("nightly-2", { owner: nightly });
    const stuck = pullFails(newPod("pod", { owner: run }));
    const older = jobSucceeds(job("nightly-1", { owner: nightly, born: -900 }), -800);
    const { world, replica } = await warnedOf([nightly, older, run, stuck]);
    world.delete(run, stuck);
    await world.until(600);
    expect(replica.workload("nightly")).toMatchObject({ phase: "Succeeded", blocked: false });
    expect(world.told).toEqual(["HoldupStuck"]);
  });
});

describe("a failure", () => {
  const nightly = cronJob("nightly");
  const run = job("nightly-1", { owner: nightly });
  const failed = [jobFails(run, 20), exits(attempt(run, 0), 20, 3)];

  test("is a Warning, which only a run that succeeds takes back", async () => {
    const world = new World();
    const { workload } = world.start([nightly, run, attempt(run, 0)]);
    await world.until(20);
    world.put(...failed);
    await world.until(30);
    const { summary, failure } = workload("nightly");
    expect(world.events).toMatchObject([
      { type: "Warning", reason: "HoldupFailed", message: `${summary} ${failure!.blockers[0]!.hint}` },
    ]);
    const next = job("nightly-2", { owner: nightly, born: 30 });
    world.put(next, attempt(next, 30));
    world.delete(...failed);
    await world.until(300);
    expect(world.told).toEqual(["HoldupFailed"]);
    world.put(jobSucceeds(next, 300), exits(attempt(next, 30), 300, 0));
    await world.until(400);
    expect(world.told).toEqual(["HoldupFailed", "HoldupRecovered"]);
  });

  test("ends a stuck Job's Warning with another", async () => {
    const once = job("once");
    const stuck = pullFails(newPod("pod", { owner: once }));
    const { world } = await warnedOf([once, stuck]);
    world.put(jobFails(once, 310, "DeadlineExceeded"));
    world.delete(stuck);
    await world.until(600);
    expect(world.told).toEqual(["HoldupStuck", "HoldupFailed"]);
  });

  test("from before the start is history", async () => {
    const world = new World();
    await world.until(100);
    expect(world.start([nightly, ...failed]).workload("nightly").failure).not.toBeNull();
    await world.until(600);
    expect(world.writes).toEqual([]);
  });

  test("never has a program's own words, though its operator quotes them", async () => {
    const rayJob = object("ray.io/v1", "RayJob", "train", {}, { spec: {} });
    const status = {
      jobDeploymentStatus: "Failed",
      reason: "AppFailed",
      message: "no user hunter2",
      endTime: time(20),
    };
    const crashed = exits(attempt(run, 0), 20, 3, {
      containerStatuses: [{ name: "app", state: { terminated: { exitCode: 3, message: "FATAL: no user hunter2" } } }],
    });
    const world = new World();
    const { workload } = world.start([nightly, run]);
    await world.until(20);
    world.put(merge(rayJob, { status }), jobFails(run, 20), crashed);
    await world.until(30);
    for (const name of ["train", "nightly"]) expect(JSON.stringify(workload(name))).toContain("hunter2");
    expect(world.told).toEqual(["HoldupFailed", "HoldupFailed"]);
    expect(JSON.stringify(world.events)).not.toContain("hunter2");
  });
});

describe("limits", () => {
  test.each(["a".repeat(253), "Odd_name:/%..", "___", `${"a".repeat(199)}.b`])("%s gives a valid name", (name) => {
    const made = eventName({ apiVersion: "v1", kind: "Pod", namespace: "shop", name, uid: "1" }, "Reason", "");
    expect(made).toMatch(/^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?\.[a-z0-9][-a-z0-9]*[a-z0-9]$/);
  });

  test.each(["x", "é", "語", "😀"])("a long message of %s fits in 1,024 bytes, with its link whole", (letter) => {
    const message = messageOf([`Start\n\u001b[31m${letter.repeat(5000)}`, "End."], "https://holdup.example.com/?a=b");
    expect(message).toMatch(/^Start \P{Cs}+ End\. More: https:\/\/holdup\.example\.com\/\?a=b$/u);
    expect(Buffer.byteLength(message)).toBeLessThanOrEqual(1024);
    expect(Buffer.byteLength(message)).toBeGreaterThan(1000);
  });
});

test("a file has no cluster to write to", async () => {
  const { code, stderr } = await holdup(["serve", "--from", "examples/zoo.jsonl.gz", "--emit-events"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--emit-events needs a cluster")]);
});
