// Single objects and logs that are read on demand, from a blocked pod to the requests and back.
import { expect, test } from "vitest";
import { createPipeline } from "../../src/pipeline.js";
import { groupingTable } from "../../src/workloads/adapters/index.js";
import type { ApiObject } from "../support/api-server.js";
import { merge } from "../support/merge.js";
import { controller, initializing, newPod, ready, started, time } from "../support/objects.js";
import { scenario } from "./harness.js";

const MINUTE = 60_000;

function crashing(name: string, owner?: ReturnType<typeof controller>, finishedAt = -5, unreadySince = finishedAt) {
  const terminated = { exitCode: 1, startedAt: time(finishedAt - 1), finishedAt: time(finishedAt) };
  const status = {
    name: "app",
    restartCount: 2,
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated },
  };
  const conditions = [{ type: "Ready", status: "False", lastTransitionTime: time(unreadySince) }];
  return merge(started(newPod(name, { owner, born: unreadySince - 10 })), {
    status: { containerStatuses: [status], conditions },
  });
}

async function cluster(objects: object[], settings: object = { readsLogs: true }) {
  const world = await scenario();
  for (const each of objects) world.api.put(each as ApiObject);
  const { changes$, ...evidence } = world.open({ onWarning: (warning) => world.warnings.push(warning) });
  const defaults = {
    slowAfter: 120,
    stuckAfter: 300,
    stuckAfterBy: new Map(),
    labels: [],
    groupings: groupingTable([]),
  };
  const onError = (error: unknown) => expect.unreachable(String(error));
  const pipeline = createPipeline(changes$, {
    settings: { ...defaults, ...settings },
    scheduler: world.scheduler,
    ...evidence,
    onError,
  });
  world.subscription.add(pipeline.start());
  const reads = () =>
    world.traffic.calls
      .filter(({ path }) => path.includes("/pods/"))
      .map(({ at, path }) => ({ at, path: path.replace(/^.*\/pods\/|&tailLines.*/g, "") }));
  const line = (name: string) => pipeline.model.member("shop", name)!.blocker?.rootCause?.evidence[0]?.text;
  return { ...world, pipeline, reads, paths: () => reads().map(({ path }) => path), line };
}

test("a healthy cluster costs no request, and no log is read without --logs", async () => {
  const world = await cluster([ready(newPod("well")), crashing("a")], {});
  await world.advance(10 * MINUTE);
  expect(world.paths()).toEqual(["a"]);
});

test("the pods of one revision share one investigation, which goes on when the pod that was read is deleted", async () => {
  const set = controller("ReplicaSet", "web", { replicas: 3 });
  const pods = ["a", "b", "c"].map((name) => crashing(name, set));
  const world = await cluster([set, ...pods]);
  world.api.logs.set("a/app/previous", "panic: first\n").set("b/app/previous", "panic: second\n");
  await world.advance(2 * MINUTE);
  expect([world.paths(), world.line("c")]).toEqual([["a", "a/log?container=app&previous=true"], "panic: first"]);
  world.api.remove(pods[0] as ApiObject);
  world.api.put(crashing("b", set, 100) as ApiObject);
  await world.advance(1000);
  expect(world.line("c")).toBe("panic: second");
});

test("a log is read again after the next crash, and forgotten five minutes after the pod is well", async () => {
  const world = await cluster([crashing("a")]);
  world.api.logs.set("a/app/previous", "panic: first\n");
  await world.advance(MINUTE);
  world.api.logs.set("a/app/previous", "panic: second\n");
  world.api.put(crashing("a", undefined, 55) as ApiObject);
  await world.advance(1000);
  expect(world.line("a")).toBe("panic: second");
  world.api.remove(crashing("a") as ApiObject);
  const isKept = () => world.pipeline.engine.cache.records.hasAny("log", "shop");
  await world.advance(4 * MINUTE);
  expect(isKept()).toBe(true);
  await world.advance(2 * MINUTE);
  expect(isKept()).toBe(false);
});

test("the log of a container that runs on is refreshed at intervals that double", async () => {
  const world = await cluster([initializing(newPod("a", { born: -200 }))]);
  world.api.logs.set("a/init", "waiting\n");
  await world.advance(10 * MINUTE);
  const times = world.reads().flatMap(({ at, path }) => (path.includes("/log") ? at / 1000 : []));
  expect(times.slice(1).map((at, index) => at - times[index]!)).toEqual([15, 30, 60, 120, 240]);
});

test.each([
  ["is refused", undefined],
  ["is lost", "unable to retrieve container logs for containerd://0123"],
])("where the previous log %s, the current one has the run that ended", async (_, previous) => {
  const world = await cluster([crashing("a")]);
  world.api.logs.set("a/app", "panic: here\n");
  if (previous) world.api.logs.set("a/app/previous", previous);
  await world.advance(1000);
  expect(world.line("a")).toBe("panic: here");
});

test("a log of very long lines is read again with fewer, so that its end is not lost", async () => {
  const world = await cluster([crashing("a")]);
  world.api.logs.set("a/app/previous", `${`${"x ".repeat(2500)}\n`.repeat(1000)}panic: the end\n`);
  await world.advance(1000);
  expect(world.line("a")).toBe("panic: the end");
});

test("forbidden logs are said so once, are not asked for again at once, and change no clock", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `pod-${index}`);
  const world = await cluster(names.map((name) => crashing(name)));
  world.api.denied.add("pods/log");
  await world.advance(1000);
  const [asked, { blockedSince }] = [world.paths().length, world.pipeline.model.member("shop", "pod-0")!];
  await world.advance(4 * MINUTE);
  expect([world.paths().length, world.warnings]).toEqual([asked, [expect.stringContaining("Grant get on pods/log")]]);
  expect(world.pipeline.model.member("shop", "pod-0")).toMatchObject({ blockedSince, blocker: { rootCause: null } });
});

test("many crashes cost 5 requests a second after a burst of 20, and the stuck are read first", async () => {
  const world = await cluster([
    ...Array.from({ length: 80 }, (_, index) => crashing(`new-${index}`)),
    crashing("stuck", undefined, -5, -3600),
  ]);
  await world.advance(4000);
  expect(world.reads().length).toBeLessThanOrEqual(20 + 4 * 5);
  expect(world.reads().length).toBeGreaterThanOrEqual(38);
  expect(world.paths().slice(0, 20)).toContain("stuck");
});

test("a look at one workload reads nothing of the others", async () => {
  const world = await cluster([crashing("a"), crashing("b")], { focus: "b" });
  await world.advance(1000);
  expect(world.paths()).toEqual(["b"]);
});
