// Something else was done to the workload before the deed that ended its incident.
import { expect, test } from "vitest";
import { attempt, cronJob, exits, job, jobFails } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import { type ApiObject, controller, event, newPod, QUOTA, ready, unschedulable } from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

const endings = ({ history }: Rig) => history.incidents({}).incidents.map(({ ending }) => ending);
const web = (replicas: number, common = {}) => controller("ReplicaSet", "web", { replicas }, {}, common);
const up = (name: string, owner: ApiObject, born: number) => ready(newPod(name, { owner, born }), born, born);
const held = (name: string, owner: ApiObject, born = 0) => unschedulable(newPod(name, { owner, born }), born);

test("a quota that is raised soon after an autoscaler took one replica of several", () => {
  const world = rig([web(3), event(web(3), "FailedCreate", QUOTA, 0)]);
  world.at(400).put(web(2)).at(450);
  expect(endings(world.put(up("a", web(2), 450), up("b", web(2), 450)).at(600))).toEqual(["recovered"]);
});

test("pods that are replaced soon after an autoscaler took one of them", () => {
  const [a, b] = [held("a", web(2)), held("b", web(2))];
  const world = rig([web(2), a, b]);
  world.at(400).put(web(1)).delete(b).at(450).delete(a);
  expect(endings(world.put(up("c", web(1), 450)).at(600))).toEqual(["recovered"]);
});

test.each([
  [402, "rolledOut"],
  [4000, "recovered"],
])("a StatefulSet that is revised at 400 and can create its pod at %i: %s", (at, ending) => {
  const db = (updateRevision: string) =>
    controller("StatefulSet", "db", { replicas: 1 }, { currentRevision: "db-1", updateRevision });
  const refusal = 'create Pod db-0 in StatefulSet db failed error: pods "db-0" is forbidden: exceeded quota: small';
  const world = rig([db("db-1"), event(db("db-1"), "FailedCreate", refusal, 0)]);
  world.at(400).put(db("db-2")).at(at);
  expect(endings(world.put(up("db-0", db("db-2"), at)).at(at + 100))).toEqual([ending]);
});

test.each([
  ["is blocked as before, and mended later", 4000, "recovered"],
  ["works", 405, "deleted"],
])("a workload that is deleted, created again and %s", (_, mendedAt, ending) => {
  const [a, second] = [held("a", web(1)), web(1, { uid: "second", born: 405 })];
  const world = rig([web(1), a]);
  world.at(400).delete(web(1), a).at(405).put(second);
  if (mendedAt > 405) world.put(held("b", second, 405)).at(mendedAt);
  const b = ready(newPod("b", { owner: second, born: 405 }), mendedAt, mendedAt);
  expect(endings(world.put(b).at(mendedAt + 100))).toEqual([ending]);
});

test.each([
  ["suspended", "scaledDown"],
  ["deleted", "deleted"],
])("a CronJob whose runs fail is %s", (deed, ending) => {
  const nightly = cronJob("nightly");
  const world = rig().list("cronjobs", [nightly]);
  const runs = [100, 200].flatMap((born) => {
    const run = job(`run-${born}`, { owner: nightly, born });
    const pod = attempt(run, born);
    world
      .at(born)
      .put(run, pod)
      .at(born + 5)
      .put(exits(pod, born + 5, 1), jobFails(run, born + 5));
    return [run, pod];
  });
  if (deed === "suspended") world.at(900).put(cronJob("nightly", { suspend: true }));
  else
    world
      .at(900)
      .delete(nightly)
      .at(901)
      .delete(...runs);
  expect(endings(world.at(1000))).toEqual([ending]);
});

test("a pod that --selector no longer shows has not recovered", () => {
  const pod = unschedulable(newPod("a", { labels: { app: "shown" } }));
  const world = rig([pod], { selector: ({ app }) => app === "shown" }).at(400);
  expect(endings(world.put(merge(pod, { metadata: { labels: { app: "other" } } })).at(500))).toEqual(["unseen"]);
});
