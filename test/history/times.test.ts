// Times, costs and coverage where holdup's view or its clock is disturbed.
import { describe, expect, test } from "vitest";
import { controller, newPod, object, pullFails, ready, time, unschedulable } from "../support/objects.js";
import { restarted } from "../support/restart.js";
import { type Rig, rig } from "../support/rig.js";

const all = ({ history }: Rig) => history.incidents({}).incidents;
const web = controller("ReplicaSet", "web", { replicas: 1 });
const a = newPod("a", { owner: web });
const blocked = () => rig([web, unschedulable(a)]);

describe("an incident that another follows at once keeps its own end and cost", () => {
  test("after a queue", () => {
    const job = (suspend: boolean) =>
      controller("Job", "j", { suspend }, {}, { labels: { "kueue.x-k8s.io/queue-name": "team" } });
    const place = (type: string, status: string, at: number) => {
      const conditions = [{ type, status, reason: "Pending", lastTransitionTime: time(at) }];
      const spec = { queueName: "team", podSets: [{ count: 1 }] };
      return object("kueue.x-k8s.io/v1beta1", "Workload", "w", { owner: job(true) }, { spec, status: { conditions } });
    };
    const world = rig([job(true)])
      .list("workloads.kueue.x-k8s.io", [place("QuotaReserved", "False", 0)])
      .at(1000);
    const pod = unschedulable(newPod("p", { owner: job(false), born: 1000 }), 1000);
    world.put(place("Admitted", "True", 1000), job(false), pod).at(1100);
    expect(all(world)).toMatchObject([
      { startedAt: time(1000), blockers: [{ type: "Unschedulable", memberSecondsLost: 100 }] },
      { endedAt: time(1000), blockers: [{ type: "Gated", memberSecondsLost: 1000 }] },
    ]);
  });

  test.each([
    ["another pod", unschedulable(newPod("b", { owner: web, born: 4000 }), 4000)],
    ["the same pod", unschedulable(a, 4000)],
  ])("after a long outage, with %s", (_, pod) => {
    const world = blocked().at(1045).source("pods", "down").at(5000);
    if (pod.metadata.name !== "a") world.delete(a);
    expect(all(world.list("pods", [pod]))).toMatchObject([
      { startedAt: time(4000), memberSecondsLost: 1000, blockers: [{ since: time(4000) }] },
      { ending: "unseen", endedAt: time(1000), memberSecondsLost: 1000 },
    ]);
  });
});

test("an incident that became stuck just before an outage did not end before that", () => {
  const world = blocked().at(310).source("pods", "down").at(700);
  expect(all(world.list("pods", [ready(a, 500, 500)]).at(800))).toMatchObject([
    { stuckAt: time(300), endedAt: time(300), ending: "unseen" },
  ]);
});

describe("when the clock is set back", () => {
  test("a lasting incident has no time in the future", () => {
    const world = blocked()
      .at(200)
      .put(pullFails(a))
      .at(400)
      .setClock(-3600)
      .put(ready(newPod("other", { born: -3600 }), -3600, -3600))
      .at(-3500);
    expect(all(world.put(ready(a, -3500)).at(-3400))).toMatchObject([
      {
        ...{ startedAt: time(-3600), stuckAt: time(-3600), endedAt: time(-3500) },
        blockers: [{ since: time(-3600) }, { since: time(-3600) }],
        memberSecondsLost: 400,
      },
    ]);
  });

  test("new trouble does not take up an incident that has ended", () => {
    const world = blocked().at(400).put(ready(a, 400)).at(1000).setClock(-3600);
    expect(all(world.put(pullFails(a)).at(-3500))).toMatchObject([
      { startedAt: time(0), ending: "recovered", memberSecondsLost: 400 },
      { startedAt: time(-3600), ending: null, memberSecondsLost: 100 },
    ]);
  });
});

describe("across a restart with other namespaces", () => {
  const both = { namespaces: ["shop", "data"] };
  const gaps = ({ history }: Rig, namespace: string) => history.incidents({ namespace: [namespace] }).gaps;

  test("one that could not be seen before the stop has a gap from then", async () => {
    const before = rig([], both).at(100).source("pods", "forbidden", "data").at(5000);
    const world = await restarted(before, [], 5010, both);
    expect([gaps(world, "shop"), gaps(world, "data")]).toEqual([[], [{ from: time(100), until: time(5010) }]]);
  });

  test.each([[["shop", "data"]], [[""]]])("one that was not watched has a gap until %j are", async (namespaces) => {
    const before = rig([], { namespaces: ["shop"] }).at(5000);
    const world = await restarted(before, [], 5010, { namespaces });
    expect(gaps(world, "data")).toEqual([{ from: time(0), until: time(5010) }]);
  });

  test("one that is not watched now is all gap", () => {
    const world = rig([], { namespaces: ["shop"] }).at(5000);
    expect([gaps(world, "shop"), gaps(world, "data")]).toEqual([[], [{ from: time(0), until: time(5000) }]]);
  });

  test("one that is watched again does not have its cost counted twice", async () => {
    const without = await restarted(blocked().at(400), [], 410, { namespaces: ["data"] });
    const world = await restarted(without.at(500), [web, unschedulable(a)], 510);
    expect(all(world)).toMatchObject([{ ending: null, memberSecondsLost: 510 }]);
  });

  test("an incident ends whose workload is gone from one that is listed late, though nothing else happens", async () => {
    const world = await restarted(blocked().at(400), [], 5000, { ...both, unlisted: ["shop"] });
    expect(all(world.at(5100))).toMatchObject([{ ending: null }]);
    expect(all(world.list("pods", [], "shop").at(5200))).toMatchObject([{ ending: "unseen", endedAt: time(400) }]);
  });
});
