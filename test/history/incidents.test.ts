// The real-cluster suite ends incidents with kubectl. These are the cases that need hours, outages or exact sums.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { IncidentQuery } from "../../src/model/history.js";
import { attempt, cronJob, exits, job, jobFails, jobSucceeds } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import {
  controller,
  deleting,
  newPod,
  pullFails,
  ready,
  started,
  T0,
  time,
  unschedulable,
  waiting,
} from "../support/objects.js";
import { because, plant } from "../support/plant.js";
import { restarted } from "../support/restart.js";
import { type Rig, rig } from "../support/rig.js";

const all = ({ history }: Rig, query: IncidentQuery = {}) => history.incidents(query).incidents;
const web = controller("ReplicaSet", "web", { replicas: 2 });
const [a, b] = [newPod("a", { owner: web }), newPod("b", { owner: web })];
const blocked = () => rig([web, unschedulable(a), unschedulable(b)]);
const mended = (at: number) => [ready(a, at, at), ready(b, at, at)];

test("an incident has its blockers in order, with what each cost", () => {
  const world = blocked()
    .at(100)
    .put(pullFails(a, undefined, 100), ready(b, 100, 100))
    .at(400);
  expect(all(world)).toMatchObject([{ endedAt: null, ending: null, memberSecondsLost: 500, stuckAt: time(300) }]);
  expect(all(world.put(...mended(400)).at(459))).toMatchObject([{ endedAt: null, memberSecondsLost: 500 }]);
  expect(all(world.at(460))).toMatchObject([
    {
      workload: { kind: "ReplicaSet", name: "web" },
      ...{ startedAt: time(0), stuckAt: time(300), endedAt: time(400), ending: "recovered" },
      summary: expect.stringContaining("registry.example.com/app:1"),
      blockers: [
        { type: "Unschedulable", since: time(0), memberSecondsLost: 200 },
        { type: "ImagePullBackOff", since: time(100), memberSecondsLost: 300 },
      ],
    },
  ]);
});

test("a workload that is found stuck is dated by the cluster's timestamps", () => {
  const world = rig([web, unschedulable(a), unschedulable(b)], { start: 1000 });
  expect(all(world)).toMatchObject([{ startedAt: time(0), stuckAt: time(300), memberSecondsLost: 2000 }]);
  expect(world.history.incidents({}).completeSince).toBe(time(1000));
});

test("a root cause stays in the summary though it is mended before the pod goes on", () => {
  const planted: Parameters<typeof plant>[0] = { a: because("NodesFull"), b: because("NodesFull") };
  plant(planted);
  const world = blocked().at(400);
  delete planted.a;
  delete planted.b;
  world.put(...[a, b].map((pod) => unschedulable(pod, 0, "0/4 nodes are available: 4 Insufficient cpu.")));
  expect(world.workload("web").rootCauses).toEqual([]);
  expect(
    all(
      world
        .at(410)
        .put(...mended(410))
        .at(500),
    ),
  ).toMatchObject([{ summary: "Because of NodesFull.", rootCauses: [{ reason: "NodesFull" }] }]);
});

describe("one spell is one incident", () => {
  const again = (world: Rig, at: number) => world.at(at).put(pullFails(a, undefined, at));

  test.each([
    [430, 1],
    [470, 2],
  ])("blocked again at %i after a mend at 400: %i", (at, incidents) => {
    const world = again(
      blocked()
        .at(400)
        .put(...mended(400)),
      at,
    ).at(1000);
    expect(all(world)).toHaveLength(incidents);
    expect(all(world)[0]!.startedAt).toBe(world.workload("web").blockedSince);
  });

  test("a wait that is found late takes an ended incident up again", () => {
    const news: string[] = [];
    const world = rig([web, unschedulable(a), ready(b)], {
      beforeStart: ({ incidents }) => incidents.news$.subscribe(({ what }) => news.push(what)),
    });
    world.at(400).put(waiting(a, "ContainerCreating", undefined, 400));
    expect(all(world.at(470))).toMatchObject([{ ending: "recovered" }]);
    expect(all(world.at(600))).toMatchObject([{ startedAt: time(0), ending: null, memberSecondsLost: 600 }]);
    expect(news).toEqual(["started", "ended", "resumed"]);
  });

  test("a slow rollout, in which some member is always blocked", () => {
    const c = newPod("c", { owner: web, born: 50 });
    const world = rig([web, unschedulable(a), ready(b)])
      .at(50)
      .delete(b)
      .put(unschedulable(c, 50));
    world
      .at(100)
      .put(ready(a, 100, 100))
      .at(150)
      .put(ready(c, 150, 150))
      .at(300);
    expect(all(world)).toMatchObject([{ startedAt: time(0), endedAt: time(150), memberSecondsLost: 200 }]);
  });
});

describe("endings", () => {
  test("a failed Job that is removed at once has failed", () => {
    const run = job("run");
    const pod = unschedulable(newPod("p", { owner: run }));
    const failed = jobFails(run, 400, "DeadlineExceeded");
    const world = rig([run, pod]).at(400).delete(pod).put(failed).at(401).delete(failed).at(500);
    expect(all(world)).toMatchObject([{ ending: "failed", endedAt: time(400) }]);
  });

  test("a CronJob whose runs failed has recovered when one succeeds", () => {
    const nightly = cronJob("nightly");
    const world = rig([nightly]);
    for (const born of [100, 200, 300]) {
      const run = job(`run-${born}`, { owner: nightly, born });
      const pod = attempt(run, born);
      world
        .at(born)
        .put(run, pod)
        .at(born + 5);
      if (born < 300) world.put(exits(pod, born + 5, 1), jobFails(run, born + 5));
      else world.put(exits(pod, born + 5, 0), jobSucceeds(run, born + 5));
    }
    expect(all(world.at(600))).toMatchObject([{ ending: "recovered", blockers: [{ type: "CrashLoop" }] }]);
  });

  test("what is done after it is whole again did not end it", () => {
    const whole = merge(web, { status: { replicas: 2, readyReplicas: 2 } });
    const world = blocked()
      .at(400)
      .put(...mended(400), whole)
      .at(420)
      .delete(web, a, b)
      .at(500);
    expect(all(world)).toMatchObject([{ ending: "recovered" }]);
  });

  test("a pod that is deleted and replaced has recovered", () => {
    const world = rig([web, unschedulable(a), ready(b)])
      .at(400)
      .put(deleting(unschedulable(a), 400))
      .delete(a);
    world.put(ready(newPod("c", { owner: web, born: 400 }), 400, 400)).at(500);
    expect(all(world)).toMatchObject([{ ending: "recovered" }]);
  });

  test("a DaemonSet has been rolled back when its newest pod has an earlier revision's hash", () => {
    const agent = (generation: number) =>
      controller(
        "DaemonSet",
        "agent",
        {},
        { desiredNumberScheduled: 2 },
        { annotations: { "deprecated.daemonset.template.generation": `${generation}` } },
      );
    const pod = (name: string, hash: string, born: number) =>
      newPod(name, { owner: agent(1), born, labels: { "controller-revision-hash": hash } });
    const bad = pullFails(pod("bad", "two", 10), undefined, 10);
    const endingWith = (hash: string) => {
      const world = rig([agent(2), ready(pod("old", "one", 0)), bad], { start: 10 }).at(400);
      return all(
        world
          .put(agent(3))
          .delete(bad)
          .at(402)
          .put(ready(pod("new", hash, 402), 402, 402))
          .at(500),
      )[0]!.ending;
    };
    expect([endingWith("one"), endingWith("three")]).toEqual(["rolledBack", "rolledOut"]);
  });
});

describe("while holdup is not looking", () => {
  const outage = (from: number, until: number, pods: (typeof a)[]) =>
    blocked().at(from).source("pods", "down").at(until).list("pods", pods);

  test("the cost stands still, and an end in that time is unseen and has a gap", () => {
    expect(all(blocked().at(400).source("pods", "down").at(700))).toMatchObject([{ memberSecondsLost: 800 }]);
    const { incidents, gaps } = outage(400, 700, mended(500)).at(800).history.incidents({});
    expect(incidents).toMatchObject([{ ending: "unseen", endedAt: time(355), memberSecondsLost: 710 }]);
    expect(gaps).toEqual([{ from: time(355), until: time(700) }]);
  });

  test.each([700, 5000])("an incident that outlasts an outage until %i stays one", (until) => {
    const world = outage(400, until, [unschedulable(a), unschedulable(b)]);
    expect(all(world)).toMatchObject([{ ending: null, memberSecondsLost: until * 2 }]);
  });

  test.each([410, 5000])("after a restart at %i it goes on, with its ID and all of its cost", async (start) => {
    const before = blocked().at(400);
    const after = await restarted(before, [web, unschedulable(a), unschedulable(b)], start);
    expect(all(after)).toMatchObject([{ id: all(before)[0]!.id, stuckAt: time(300), memberSecondsLost: start * 2 }]);
    expect(after.history.incidents({})).toMatchObject({
      completeSince: time(0),
      gaps: start > 460 ? [{ from: time(400), until: time(start) }] : [],
    });
  });

  test.each([
    ["mended", [web, ...mended(405)], 410],
    ["mended", [web, ...mended(405)], 5000],
    ["deleted", [], 410],
    ["deleted", [], 5000],
  ])("one that was %s meanwhile has ended unseen (%#)", async (_, objects, start) => {
    const world = (await restarted(blocked().at(400), objects, start)).at(start + 60);
    expect(all(world)).toMatchObject([{ ending: "unseen", endedAt: time(400), memberSecondsLost: 800 }]);
  });

  test("an end that was seen just before a restart is kept", async () => {
    const world = await restarted(
      blocked()
        .at(400)
        .put(...mended(400))
        .at(405),
      [web, ...mended(400)],
      410,
    );
    expect(all(world.at(470))).toMatchObject([{ ending: "recovered", endedAt: time(400) }]);
  });

  test("new trouble after a long time away is another incident", async () => {
    const [c, d] = ["c", "d"].map((name) => unschedulable(newPod(name, { owner: web, born: 4000 }), 4000));
    expect(all(await restarted(blocked().at(400), [web, c!, d!], 5000))).toMatchObject([
      { startedAt: time(4000), ending: null, memberSecondsLost: 2000 },
      { startedAt: time(0), ending: "unseen", memberSecondsLost: 800 },
    ]);
  });
});

test("members that --selector hides cost nothing", () => {
  const shown = merge(a, { metadata: { labels: { app: "shown" } } });
  const world = rig([web, unschedulable(shown), unschedulable(b)], { selector: ({ app }) => app === "shown" });
  expect(all(world.at(100))).toMatchObject([{ memberSecondsLost: 100 }]);
});

test("whatever pods do, a workload has a lasting incident just while it is blocked, and no second is lost or doubled", () => {
  const moves = fc.array(fc.tuple(fc.nat(200), fc.constantFrom(a, b), fc.nat(3)), { maxLength: 25 });
  fc.assert(
    fc.property(moves, (steps) => {
      const world = rig([web, ready(a), ready(b)]);
      // The oracle: each member's spells, as `/members` gives them just before each move.
      const spells = new Map<string, number>();
      const look = (now: number) => {
        for (const { name, blockedSince } of world.members({ blocked: true }))
          spells.set(`${name} ${blockedSince}`, T0 + now - Date.parse(blockedSince!) / 1000);
      };
      let now = 0;
      for (const [wait, pod, move] of steps) {
        world.at((now += wait + 1));
        look(now);
        world.put([ready(pod, now), pullFails(pod), ready(pod, now), started(pod)][move]!);
        expect(all(world, { blocked: true })).toHaveLength(Number(world.workload("web").blocked));
      }
      look(now);
      expect(world.history.incidents({}).lost.memberSeconds).toBe([...spells.values()].reduce((x, y) => x + y, 0));
      const inOrder = all(world).toReversed();
      inOrder.slice(1).forEach(({ startedAt }, index) => expect(startedAt >= inOrder[index]!.endedAt!).toBe(true));
    }),
  );
});
