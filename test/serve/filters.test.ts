// The filters that look inside a workload: culprits, names, and the blockers of members that have ended.
import { expect, test } from "vitest";
import type { CulpritRef } from "../../src/model/blocker.js";
import { culpritText, isCulprit, parseCulprit } from "../../src/text/culprit.js";
import { filterOf } from "../../src/views/filters.js";
import { WORKLOAD_READER } from "../../src/views/readers.js";
import { merge } from "../support/merge.js";
import { controller, ended, newPod, ready, unschedulable } from "../support/objects.js";
import { rig } from "../support/rig.js";
import { scene, serve } from "./support.js";

const namesOf = (all: readonly { name: string }[]) => all.map(({ name }) => name).join(" ");

test("each culprit's filter gives just as many members and workloads as /culprits counts", async () => {
  const { json } = await serve(scene());
  const { culprits } = await json("/culprits");
  expect(culprits.length).toBeGreaterThan(1);
  for (const each of culprits) {
    const query = new URLSearchParams({ culprit: culpritText(each) });
    const totals = [(await json(`/members?${query}`)).total, (await json(`/workloads?${query}`)).total];
    expect(totals).toEqual([each.members, each.workloads]);
  }
});

test.each<CulpritRef>([
  { kind: "image", name: "registry.example.com:5000/team/a,b:1" },
  { kind: "taint", name: "example.com/gpu=a100:NoSchedule" },
  { kind: "workload", namespace: "data", name: "Job.batch.volcano.sh/train" },
])("the culprit $name is found by its own text, and by no part of it", async (culprit) => {
  const asked = parseCulprit(culpritText(culprit));
  expect([isCulprit(asked, culprit), isCulprit({ ...asked, name: asked.name.slice(0, -2) }, culprit)]).toEqual([
    true,
    false,
  ]);
  expect(
    (await (await serve(rig())).get(`/members?${new URLSearchParams({ culprit: culpritText(culprit) })}`)).status,
  ).toBe(200);
});

test("a culprit in a namespace that the reader may not see matches nothing", () => {
  const pg: CulpritRef = { kind: "workload", namespace: "data", name: "StatefulSet/pg" };
  const [workload] = rig([ready(newPod("web"))]).engine.workloads.all();
  const matches = (...visible: string[]) =>
    filterOf(
      { culprit: [parseCulprit(culpritText(pg))], visible: new Set(visible) },
      { ...WORKLOAD_READER, culprits: () => [pg] },
    )!(workload!);
  expect([matches("shop", "data"), matches("shop")]).toEqual([true, false]);
});

test("a workload has the blocker of a member that has ended, whether it is whole again or blocked by something else", () => {
  const [whole, blocked] = ["whole", "blocked"].map((name) => controller("ReplicaSet", name, { replicas: 1 }));
  const evicted = (name: string, owner = whole) =>
    merge(ended(newPod(name, { owner }), "Failed", 5), {
      status: { reason: "Evicted", message: "The node was low on resource: memory." },
    });
  const { model } = rig(
    [
      ...[whole!, evicted("whole-a"), ready(newPod("whole-b", { owner: whole, born: 6 }), 9, 6)],
      ...[blocked!, evicted("blocked-a", blocked), unschedulable(newPod("blocked-b", { owner: blocked, born: 6 }), 6)],
      ready(newPod("fine")),
    ],
    { start: 400 },
  );
  expect(namesOf(model.members({ blocker: ["NodeRejected"] }).members)).toBe("blocked-a whole-a");
  expect(namesOf(model.workloads({ blocker: ["NodeRejected"] }).workloads)).toBe("blocked whole");
  expect(namesOf(model.workloads({ cause: ["Evicted"], blocked: false }).workloads)).toBe("whole");
  expect(namesOf(model.workloads({ blocker: ["NodeRejected"], cause: ["InsufficientCPU"] }).workloads)).toBe("");
});

function named() {
  const db = controller("StatefulSet", "db", { replicas: 2 }, {}, { namespace: "data" });
  const pods = [newPod("db-0", { owner: db }), newPod("db-1", { owner: db }), newPod("image-secret"), newPod("web")];
  return rig([db, ...pods.map((pod) => ready(pod))]).model;
}

test.each([
  ["db-0", "db", "db-0"],
  ["DB", "db", "db-0 db-1"],
  ["dat", "db", "db-0 db-1"],
  ["ge-sec", "image-secret", "image-secret"],
  ["data/db-1", "db", "db-1"],
  ["pod/db-1", "db", "db-1"],
  ["statefulset.apps/db", "db", "db-0 db-1"],
  ["shop db", "", ""],
  ["db-0 db-1", "", ""],
  [".*", "", ""],
])("a search for %s finds the workloads %j and the members %j", (q, workloads, members) => {
  const model = named();
  expect([namesOf(model.workloads({ q }).workloads), namesOf(model.members({ q }).members)]).toEqual([
    workloads,
    members,
  ]);
});

test.each([
  ["wbe", "web"],
  ["db-7", "db-0"],
  ["dtaa", "data"],
  ["secert", "image-secret"],
  ["Image_Secrets", "image-secret"],
  ["web-7d9f8c6b5-x2x9k", "web"],
  ["postgres", undefined],
  ["x", undefined],
])("the nearest name to %s is %s", (q, nearest) => {
  expect(named().nearestName(q, {})).toBe(nearest);
});

test("no name is suggested from outside the reader's reach", () => {
  const model = named();
  for (const q of ["dtaa", "db-7"])
    for (const reach of [{ visible: new Set(["shop"]) }, { namespace: ["shop"] }])
      expect(model.nearestName(q, reach)).toBeUndefined();
});

test.each([
  ["db-0", true],
  ["data/DB-12", true],
  ["pod/db-7d9f8c6b5-x2x9k", true],
  ["db-29978155-x2x9k", true],
  ["db-x2x9k", true],
  ["shop/db-0", false],
  ["db-proxy", false],
  ["db-proxy-0", false],
  ["db-proxy-7d9f8c6b5-x2x9k", false],
])("where members are not kept, as in an incident, a search for %s finds data/db: %s", (q, isFound) => {
  const db = { ...WORKLOAD_READER, members: undefined };
  const [workload] = rig([ready(newPod("db", { namespace: "data" }))]).engine.workloads.all();
  expect(filterOf({ q }, db)!(workload!)).toBe(isFound);
});
