// A Deployment's old ReplicaSets keep few of their labels, and nothing that is said of the workload may suffer from it.
import { expect, test } from "vitest";
import { slimObject } from "../../src/resources/slim-object.js";
import { parseSelector } from "../../src/text/selector.js";
import { merge } from "../support/merge.js";
import { controller, deleting, newPod, ready } from "../support/objects.js";
import { rig } from "../support/rig.js";

const labels = { app: "web", team: "red", version: "1" };
const web = controller("Deployment", "web", { replicas: 1 }, {}, { labels });
const set = (name: string, replicas: number, current = replicas, owner: typeof web | null = web) =>
  controller("ReplicaSet", name, { replicas }, { replicas: current }, { owner: owner ?? undefined, labels });
const current = set("web-2", 1);
const CLUSTER = [web, set("web-1", 0), current, ready(newPod("web-2-a", { owner: current, labels }))];

test("only a Deployment's ReplicaSet that neither wants nor has pods goes without its labels", () => {
  const sets = [set("old", 0), set("draining", 0, 1), set("refused", 1, 0), set("bare", 0, 0, null)];
  const { records } = rig([web, ...sets]).engine.cache;
  const kept = sets.map(({ metadata }) => records.find("replicasets", "shop", metadata.name));
  const whole = { labels, templateLabels: labels };
  const none = { labels: expect.toSatisfy(isEmpty), templateLabels: expect.toSatisfy(isEmpty) };
  expect(kept).toMatchObject([none, whole, whole, whole]);
});

const isEmpty = (map: object) => Object.keys(map).length === 0;

test("one that a rollback takes up again has them back, for its missing pods", () => {
  const world = rig(CLUSTER)
    .put(set("web-1", 1, 0))
    .at(60);
  expect(world.members({ selector: parseSelector("team=red"), state: ["Missing"] })).toMatchObject([
    { name: "web-1-*" },
  ]);
});

test("its lack of labels does not bring a workload past --selector", () => {
  const shown = (text: string) => rig(CLUSTER, { selector: parseSelector(text) }).model.workloads({}).total;
  expect(["team!=red", "!team", "team=red"].map(shown)).toEqual([0, 0, 1]);
});

test("where Deployments cannot be read, it is still grouped by its labels", () => {
  const { model } = rig(CLUSTER.slice(1), { groupings: [{ kind: "Team", nameFrom: ["team"] }] });
  expect(model.workloads({}).workloads).toMatchObject([{ kind: "Team", name: "red" }]);
});

test("the cache gives every field of one as it came, and takes a repeat for no change", () => {
  const condition = { type: "ReplicaFailure", status: "True", reason: "FailedDelete" };
  const odd = [deleting(set("going", 0), 5), merge(set("failing", 0), { status: { conditions: [condition] } })];
  const { cache } = rig([web]).engine;
  for (const each of [set("old", 0), merge(set("unobserved", 0), { metadata: { generation: 2 } }), ...odd]) {
    const slim = () => slimObject(each, { customResources: [], annotations: new Set() })!;
    const { resource, record } = slim();
    expect(cache.apply({ type: "put", resource, record })).toHaveLength(1);
    const kept = cache.records.find(resource, "shop", record.name)!;
    for (const [name, value] of Object.entries(record)) expect(Reflect.get(kept, name), name).toEqual(value);
    expect(cache.apply({ type: "put", ...slim() })).toEqual([]);
  }
});
