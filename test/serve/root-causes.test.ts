// Root causes on workloads, in the metrics, and as a filter.
import { expect, test } from "vitest";
import { openRemote } from "../../src/cli/remote.js";
import { job, jobFails } from "../support/jobs.js";
import { controller, newPod, pullFails, ready, unschedulable } from "../support/objects.js";
import { because, plant } from "../support/plant.js";
import { restarted } from "../support/restart.js";
import { rig } from "../support/rig.js";
import { serve } from "./support.js";

const web = controller("ReplicaSet", "web", { replicas: 4 });
const pods = ["a", "b", "c", "d"].map((name, born) => unschedulable(newPod(name, { owner: web, born }), born));
const train = job("train");
const trainer = unschedulable(newPod("trainer", { owner: train }));
const failed = jobFails(train, 100, "DeadlineExceeded");
const OF_WEB = [
  { reason: "NodesFull", members: 2 },
  { reason: "Fragmented", members: 1 },
];

/** `a` has waited longest, and has no root cause. `train` has failed, and its pod has gone. */
function cluster() {
  plant({ b: because("Fragmented"), c: because("NodesFull"), d: because("NodesFull"), trainer: because("TooLarge") });
  return rig([web, ...pods, train, trainer, pullFails(newPod("other"))], { start: 10 })
    .at(100)
    .put(failed)
    .delete(trainer)
    .at(200);
}

test("a workload counts its members' root causes, and is summed up by the commonest", () => {
  const world = cluster();
  expect(world.workload("web")).toMatchObject({
    summary: "0 of 4 ready. Because of NodesFull.",
    blockers: [{ type: "Unschedulable", cause: "InsufficientCPU", members: 4 }],
    rootCauses: OF_WEB,
  });
  expect(world.workload("train").rootCauses).toEqual([{ reason: "TooLarge", members: 1 }]);
  expect(world.workload("other").rootCauses).toEqual([]);
});

test("a rarer blocker does not give the summary for having a root cause", () => {
  plant({ a: because("TooLarge") });
  const pulling = ["x", "y", "z"].map((name) => pullFails(newPod(name, { owner: web })));
  expect(rig([web, pods[0]!, ...pulling]).workload("web").summary).toContain("cannot be pulled");
});

test("root causes last through a break and a restart, and go with the spell", async () => {
  const running = pods.map((pod) => ready(pod, 400, 400));
  const before = cluster()
    .at(400)
    .put(...running);
  const after = await restarted(before, [web, ...running, failed], 403);
  for (const world of [before, after]) {
    expect(world.workload("web")).toMatchObject({
      rootCauses: OF_WEB,
      summary: expect.stringContaining("Within the last minute: Because of NodesFull."),
    });
    expect(world.at(500).workload("web").rootCauses).toEqual([]);
    expect(world.workload("train").rootCauses).toEqual([{ reason: "TooLarge", members: 1 }]);
  }
});

test("a taint that looks like a secret comes back from the state file as it was, and a quoted secret does not", async () => {
  const taint = "password=gold:NoSchedule";
  const evidence = [
    { source: "cluster", text: `Node db-1 has taint ${taint}.` },
    { source: "event", text: "mount -o password=hunter2" },
  ] as const;
  const fix = { summary: `Tolerate ${taint}.`, command: `kubectl taint node db-1 ${taint}-` };
  plant({
    a: {
      rootCause: { reason: "UntoleratedTaint", object: null, evidence },
      fix,
      culprits: [{ kind: "taint", name: taint }],
    },
  });
  const before = rig([web, pods[0]!]).at(100).delete(pods[0]!);
  const after = await restarted(before, [web], 101);
  expect(after.members({ departed: true })[0]!.blocker).toMatchObject({
    rootCause: { evidence: [evidence[0], { text: "mount -o password=[redacted]" }] },
    fix,
  });
  expect(after.measures.workloads()[0]!.culprits).toMatchObject([{ culprit: { name: taint } }]);
});

test("the metric counts members", async () => {
  const { text } = await serve(cluster());
  expect((await text("/metrics")).match(/^holdup_workload_root_cause.*/gm)!.sort()).toEqual([
    'holdup_workload_root_cause{namespace="shop",workload_kind="Job",workload="train",reason="TooLarge"} 1',
    'holdup_workload_root_cause{namespace="shop",workload_kind="ReplicaSet",workload="web",reason="Fragmented"} 1',
    'holdup_workload_root_cause{namespace="shop",workload_kind="ReplicaSet",workload="web",reason="NodesFull"} 2',
  ]);
});

test("reason filters members, workloads, the page and a remote status", async () => {
  const { url, get, json, names, text } = await serve(cluster());
  expect(await names("/members?reason=NodesFull,TooLarge")).toEqual(["c", "d"]);
  expect(await names("/members?reason=TooLarge&departed=true")).toEqual(["trainer"]);
  expect(await names("/members?reason=NodesFull&departed=true")).toEqual([]);
  expect((await json("/members?reason=TooLarge")).haltedTotal).toBe(1);
  expect((await json("/members?reason=NodesFull")).haltedTotal).toBe(0);
  expect(await names("/workloads?reason=Fragmented")).toEqual(["web"]);
  expect(await names("/workloads?reason=TooLarge")).toEqual(["train"]);
  expect((await get("/workloads?reason=NodeFull")).status).toBe(400);
  const page = await text("/?reason=Fragmented");
  expect(page.match(/\w+(?=<\/a><\/h4>)/g)).toEqual(["b"]);
  expect(page).toContain('value="//Fragmented" selected');
  const remote = await openRemote({ url }, { namespace: [] });
  expect((await remote.members({ reason: ["Fragmented"] })).members).toMatchObject([{ name: "b" }]);
});
