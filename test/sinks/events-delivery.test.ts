// When Events are written: replicas, restarts, floods and faults.
import { describe, expect, test } from "vitest";
import { ConnectionError } from "../../src/kube/errors.js";
import { newPod, pullFails, ready, time, unschedulable } from "../support/objects.js";
import { db, pod, refusal, type Sent, World } from "./events-rig.js";

const STUCK = [db, pullFails(pod)];
const isWrite = ({ method }: Sent) => method !== "GET";
const barePods = (count: number, namespace = "shop") =>
  Array.from({ length: count }, (_, index) => newPod(`pod-${index}`, { namespace }));

test("a Warning is refreshed every half hour, and written again if it has expired", async () => {
  const world = new World();
  world.start(STUCK);
  await world.until(4000);
  expect(world.writes.map(({ at, method }) => `${at} ${method}`)).toEqual(["300 POST", "2100 PATCH", "3900 PATCH"]);
  expect(world.events).toMatchObject([{ count: 3, firstTimestamp: time(300), lastTimestamp: time(3900) }]);
  world.store.remove(world.events[0]!);
  await world.until(5710);
  expect(world.events).toMatchObject([{ count: 1, lastTimestamp: time(5700) }]);
});

test.each([0, 7, -7])("two replicas, %i s apart, write what one does", async (skew) => {
  const world = new World();
  world.start(STUCK);
  world.start(STUCK, { skew, externalUrl: "https://other.example.com" });
  await world.until(2000);
  expect(world.told).toEqual(["HoldupStuck"]);
  await world.until(4000);
  expect(world.told).toEqual(["HoldupStuck x3"]);
  world.put(ready(pod, 4000));
  await world.until(4100);
  expect(world.told).toEqual(["HoldupStuck x3", "HoldupRecovered"]);
  world.put(pullFails(pod, undefined, 4100));
  await world.until(4500);
  expect(world.told).toEqual(["HoldupRecovered", "HoldupStuck x4"]);
  world.put(ready(pod, 4500));
  await world.until(4600);
  expect(world.told).toEqual(["HoldupStuck x4", "HoldupRecovered x2"]);
});

describe("after a restart with no state file", () => {
  async function restarted(objects: typeof STUCK, prepare?: (world: World) => void) {
    const world = new World();
    const first = world.start(STUCK);
    await world.until(400);
    first.stop();
    await world.until(500);
    prepare?.(world);
    return { world, second: world.start(objects) };
  }

  test("the Warning is taken over, and not written again", async () => {
    const { world } = await restarted(STUCK);
    await world.until(2200);
    expect(world.writes.map(({ at, method }) => `${at} ${method}`)).toEqual(["300 POST", "2100 PATCH"]);
  });

  test("a workload that was mended meanwhile gets its all-clear, once", async () => {
    const { world, second } = await restarted([db, ready(pod, 450)]);
    await world.until(550);
    expect(world.told).toEqual(["HoldupStuck"]);
    await world.until(600);
    second.stop();
    world.start([db, ready(pod, 450)]);
    await world.until(900);
    expect(world.told).toEqual(["HoldupStuck", "HoldupRecovered"]);
    expect(world.writes).toHaveLength(2);
  });

  test("a list that fails is tried again", async () => {
    const { world } = await restarted([db, ready(pod, 450)], (world) => {
      world.fault.before = ({ at }) => at < 600 && refusal(504);
    });
    await world.until(900);
    expect(world.told).toEqual(["HoldupStuck", "HoldupRecovered"]);
  });
});

test("a cause that flaps gets a few Events, and then one in five minutes", async () => {
  const world = new World();
  world.start(STUCK);
  for (let at = 310; at < 1800; at += 20) {
    await world.until(at);
    world.put(at % 40 === 30 ? unschedulable(pod) : pullFails(pod));
  }
  expect(world.events).toHaveLength(2);
  expect(world.store.history).toHaveLength(8);
});

test("a flood goes out at ten requests a second, without what is out of date by its turn", async () => {
  const pods = barePods(120);
  const world = new World();
  const first = world.start(pods.map((each) => pullFails(each)));
  await world.until(301.95);
  expect(world.writes).toHaveLength(20);
  const warned = new Set(world.events.map(({ involvedObject }) => involvedObject.name));
  const waiting = pods.filter(({ metadata }) => !warned.has(metadata.name));
  world.put(...waiting.slice(0, 20).map((each) => ready(each, 302)));
  world.delete(...waiting.slice(20, 40));
  await world.until(400);
  expect(world.told).toEqual(Array(80).fill("HoldupStuck"));
  expect(world.writes.at(-1)!.at).toBe(307.9);
  expect(first.sink.backlog.size).toBe(80);

  first.stop();
  const second = world.start(pods.map((each) => ready(each, 400)));
  await world.until(410);
  expect(second.sink.backlog.size, "both pages of the list").toBe(80);
});

test("nothing is written while the namespace is stale", async () => {
  const world = new World();
  const { source } = world.start(STUCK, { namespaces: ["shop"] });
  await world.until(2000);
  source("pods", "down", "shop");
  await world.until(3000);
  expect(world.writes).toHaveLength(1);
  source("pods", "up", "shop");
  await world.until(3009);
  expect(world.writes).toHaveLength(1);
  await world.until(3400);
  expect(world.told).toEqual(["HoldupStuck x2"]);
});

describe("faults", () => {
  test.each([refusal(500), refusal(429), new ConnectionError("no answer")])(
    "%s is tried again, ever more slowly",
    async (error) => {
      const world = new World();
      const { sink } = world.start(STUCK);
      world.fault.before = (sent) => isWrite(sent) && sent.at < 400 && error;
      await world.until(500);
      expect(world.writes.map(({ at }) => at)).toEqual([300, 302, 306, 314, 330, 362, 426]);
      expect(world.told).toEqual(["HoldupStuck"]);
      expect(sink.errors).toBe(6);
      expect(world.warnings).toEqual([`An Event could not be written, and will be tried again: ${error.message}`]);
    },
  );

  test("Retry-After holds up all writes", async () => {
    const world = new World();
    world.start(barePods(2).map((each) => pullFails(each)));
    world.fault.before = (sent) => sent.at === 300 && refusal(429, "busy", { retryAfterSeconds: 40 });
    await world.until(400);
    expect(world.writes.map(({ at }) => at)).toEqual([300, 340, 380]);
  });

  test("a write whose answer is lost counts once", async () => {
    const world = new World();
    world.start(STUCK);
    world.fault.after = (sent) => isWrite(sent) && new ConnectionError("cut");
    await world.until(2200);
    expect(world.told).toEqual(["HoldupStuck x2"]);
  });

  test.each([
    ["after", ["HoldupStuck", "HoldupRecovered"]],
    ["before", []],
  ] as const)(
    "a Warning that is lost %s it arrives is looked for, to know whether an all-clear is owed",
    async (when, told) => {
      const world = new World();
      world.start(STUCK);
      world.fault[when] = (sent) => sent.at === 300 && new ConnectionError("cut");
      await world.until(301);
      world.put(ready(pod, 301));
      await world.until(500);
      expect(world.told).toEqual(told);
    },
  );

  test("a 403 is one warning, spares other namespaces, and is mended without a restart", async () => {
    const world = new World();
    const { sink } = world.start([...barePods(20, "closed"), ...barePods(2)].map((each) => pullFails(each)));
    world.fault.before = ({ path, at }) =>
      path.includes("/closed/") && at < 1000 && refusal(403, "events is forbidden");
    await world.until(999);
    expect(world.events).toHaveLength(2);
    expect(sink.errors).toBe(3);
    expect(world.warnings).toEqual([expect.stringMatching(/needs create and patch on events.*events is forbidden$/)]);
    await world.until(1300);
    expect(world.events).toHaveLength(22);
  });

  test.each([
    refusal(403, "it is being terminated", { causes: [{ reason: "NamespaceTerminating" }] }),
    refusal(404, "not found", { kind: "namespaces" }),
  ])("a namespace that is being deleted is no fault: %s", async (error) => {
    const world = new World();
    const { sink } = world.start(barePods(5).map((each) => pullFails(each)));
    world.fault.before = (sent) => isWrite(sent) && error;
    await world.until(500);
    expect([world.writes.length, sink.errors, world.warnings]).toEqual([1, 0, []]);
  });

  test("an Event that is rejected does not hold up the next", async () => {
    const world = new World();
    world.start(barePods(2).map((each) => pullFails(each)));
    world.fault.before = ({ at }) => at === 300 && refusal(422);
    await world.until(700);
    expect(world.writes.map(({ at }) => at)).toEqual([300, 301, 600]);
  });
});
