import { expect, test } from "vitest";
import { MOST_WORKLOADS } from "../../src/sinks/startups.js";
import { merge } from "../support/merge.js";
import { type ApiObject, controller, event, newPod, pullFails, ready, waiting } from "../support/objects.js";
import { restarted } from "../support/restart.js";
import { type Rig, rig } from "../support/rig.js";

const web = controller("ReplicaSet", "web", { replicas: 3 });
const pod = (name: string, born: number) => newPod(name, { owner: web, born });
/** It was given a node after 2 s, and was ready `seconds` later. */
const old = (name: string, born: number, seconds: number) => ready(pod(name, born), born + 2 + seconds, born + 2);
const creating = (of: ApiObject, at: number) => waiting(of, "ContainerCreating", undefined, at);
const REF = { group: "apps", kind: "ReplicaSet", name: "web" };
const startup = ({ history }: Rig) => history.startup("shop", REF);
const OLD = [old("a", 0, 4), old("b", 10, 6), old("c", 20, 500)];

test("a starting pod is held against the median of pods that are older than holdup", () => {
  const fresh = pod("d", 1000);
  const world = rig([web, ...OLD], { start: 1000 })
    .put(fresh)
    .at(1001)
    .put(creating(fresh, 1001));
  expect(startup(world.at(1016))!.steps[1]).toEqual({
    state: "Creating",
    usualSeconds: 6,
    presentSeconds: 15,
    slower: false,
  });
  expect(startup(world.at(1017))).toMatchObject({
    ...{ samples: 3, member: "d", starting: true },
    steps: [
      { state: "Scheduling", usualSeconds: 2, presentSeconds: 1, slower: false },
      { state: "Creating", usualSeconds: 6, presentSeconds: 16, slower: true },
    ],
  });
});

test("with none starting, the newest pod is held against the others, and an only pod against nothing", () => {
  expect(startup(rig([web, ...OLD], { start: 1000 }))).toMatchObject({ samples: 2, member: "c", starting: false });
  expect(startup(rig([web, OLD[0]!], { start: 1000 }))).toBeNull();
});

test("pods that are gone still count, also after a restart", async () => {
  const fresh = creating(pod("d", 1000), 1000);
  const world = rig([web, ...OLD], { start: 1000 })
    .delete(...OLD)
    .put(fresh)
    .at(1030);
  expect(startup(world)).toMatchObject({ samples: 3, member: "d" });
  expect(startup(await restarted(world, [web, fresh], 1030))).toEqual(startup(world));
});

test("a pod that waited for a mend is not usual", () => {
  const world = rig([web, pullFails(pod("a", 0))])
    .at(900)
    .put(ready(pod("a", 0), 900), pod("b", 900));
  expect(startup(world)).toBeNull();
});

test("a pull is not called slow beside pods whose pulls were not seen", () => {
  const fresh = creating(pod("d", 1000), 1000);
  const world = rig([web, old("a", 0, 40), old("b", 0, 40)], { start: 1000 });
  world
    .put(fresh, event(fresh, "Pulling", 'Pulling image "registry.example.com/app:1"', 1000, 1000, "Normal"))
    .at(1035);
  expect(world.member("d").state).toBe("PullingImage");
  expect(startup(world)!.steps.slice(1)).toEqual([
    { state: "Creating", usualSeconds: 40, presentSeconds: 35, slower: false },
  ]);
});

test("a wait at a gate is not called slow beside pods whose gates were not seen", () => {
  const queued = (name: string) => ready(pod(name, 0), 42, 40);
  const gated = merge(pod("d", 1000), { spec: { schedulingGates: [{ name: "example.com/queue" }] } });
  const world = rig([web, queued("a"), queued("b")], { start: 1000 }).put(gated);
  expect(startup(world.at(1035))!.steps[0]).toEqual({
    state: "Scheduling",
    usualSeconds: 40,
    presentSeconds: 35,
    slower: false,
  });
});

test("only the workloads that lost a pod last are remembered", () => {
  const owners = Array.from({ length: MOST_WORKLOADS + 1 }, (_, n) => ({ ...REF, name: `w${n}` }));
  const items = owners.map((ref) => ({
    startups: { namespace: "shop", ref, samples: [{ createdAt: 0, seconds: {} }] },
  }));
  const { history } = rig([], { saved: { savedAt: 0, items } });
  expect(owners.slice(0, 2).map((ref) => history.startup("shop", ref)?.samples)).toEqual([undefined, 1]);
});
