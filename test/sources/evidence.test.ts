// Evidence on demand, from a look-up to the requests and back. The diagnosis is a stand-in that makes the look-ups
// which a pod's label names, so that these tests do not depend on which real diagnosis needs what.
import { pino } from "pino";
import { tap } from "rxjs";
import { beforeAll, expect, test, vi } from "vitest";
import { sourceLogger } from "../../src/cli/log.js";
import type { Listers } from "../../src/diagnose/facts.js";
import * as diagnose from "../../src/diagnose/index.js";
import { diagnosePod } from "../../src/diagnose/pod.js";
import type { Change } from "../../src/resources/changes.js";
import { ON_DEMAND } from "../../src/resources/index.js";
import { timedChange } from "../../src/sources/recording/schema.js";
import { object } from "../support/objects.js";
import { rig } from "../support/rig.js";
import type { ApiObject } from "../support/api-server.js";
import { pipelineOn, scenario } from "./harness.js";

const MINUTE = 60_000;
/** By pod: what its last diagnosis saw. */
const saw = new Map<string, string>();

const names = (known: boolean, records: readonly { name: string }[]) =>
  `${known ? "all" : "some"}: ${records.map(({ name }) => name).join()}`.trim();
const LOOK_UPS: Record<string, (cluster: Listers, namespace: string) => string> = {
  volumes: (cluster) => names(cluster.knows("persistentvolumes"), cluster.volumes()),
  quotas: (cluster, namespace) => names(cluster.knows("resourcequotas"), cluster.quotas(namespace)),
  chain: (cluster) => (cluster.knows("storageclasses") ? names(true, cluster.volumes()) : "no classes"),
};

beforeAll(() => {
  const spy = vi.spyOn(diagnose, "diagnosePod").mockImplementation((facts, now) => {
    const { name, namespace, labels } = facts.pod;
    saw.set(name, LOOK_UPS[labels.wants ?? ""]?.(facts.cluster, namespace) ?? "nothing");
    return diagnosePod(facts, now);
  });
  return () => spy.mockRestore();
});

const pod = (name: string, wants = "", namespace = "shop") =>
  object("v1", "Pod", name, { namespace, labels: { wants } }) as ApiObject;
const volume = (name: string) => object("v1", "PersistentVolume", name, { namespace: undefined }) as ApiObject;
const quota = (name: string, namespace: string) => object("v1", "ResourceQuota", name, { namespace }) as ApiObject;

async function cluster(...objects: ApiObject[]) {
  saw.clear();
  const world = await scenario({ protobuf: true });
  objects.forEach(world.api.put);
  const { changes$, fetchEvidence } = world.open();
  const note = tap<Change>((change) => world.changes.push(change));
  const pipeline = pipelineOn(changes$.pipe(note), world.scheduler, (...args) => fetchEvidence(...args).pipe(note));
  world.subscription.add(pipeline.running);
  const requests = () =>
    world.api.requests
      .filter(({ resource }) => ON_DEMAND.has(resource))
      .map(({ verb, resource, namespace }) => `${verb} ${resource} ${namespace}`.trim());
  /** How long a single look waits. */
  async function settle() {
    const from = world.scheduler.now();
    let waited: number | undefined;
    pipeline.settled$.subscribe(() => (waited = world.scheduler.now() - from));
    while (waited === undefined) await world.advance(20);
    return waited;
  }
  return { ...world, pipeline, requests, settle };
}

test("where nothing is wanted, nothing is asked for or waited for", async () => {
  const world = await cluster(pod("a"), volume("disk"));
  await world.advance(1000);
  expect([saw.get("a"), world.requests(), await world.settle()]).toEqual(["nothing", [], 0]);
});

test("pods share one list and watch, which follows changes, and quotas are read only where wanted", async () => {
  const pods = [pod("a", "volumes"), pod("b", "volumes", "lab"), pod("c", "quotas")];
  const world = await cluster(...pods, volume("one"), quota("mine", "shop"), quota("theirs", "lab"));
  await world.advance(0);
  world.api.put(volume("two"));
  await world.advance(0);
  expect(Object.fromEntries(saw)).toEqual({ a: "all: one,two", b: "all: one,two", c: "all: mine" });
  expect(world.requests().sort()).toEqual([
    "list persistentvolumes",
    "list resourcequotas shop",
    "watch persistentvolumes",
    "watch resourcequotas shop",
  ]);
});

test("evidence outlasts its last reader by five minutes, and is then forgotten until it is wanted again", async () => {
  const world = await cluster(pod("a", "volumes"), pod("b", "volumes"), volume("disk"));
  const held = () => world.pipeline.engine.cache.records.find("persistentvolumes", "", "disk") !== undefined;
  const heldAfter = (minutes: number) => world.advance(minutes * MINUTE).then(held);
  await world.advance(0);
  world.api.remove(pod("a"));
  expect(await heldAfter(5.5)).toBe(true);
  world.api.remove(pod("b"));
  expect(await heldAfter(2)).toBe(true);
  world.api.put(pod("c", "volumes"));
  expect(await heldAfter(0)).toBe(true);
  world.api.put(pod("c"));
  expect(await heldAfter(4.9)).toBe(true);
  expect(world.requests().filter((line) => line.startsWith("list"))).toHaveLength(1);
  const open = world.api.unfinished.size;
  expect(await heldAfter(0.2)).toBe(false);
  expect(world.api.unfinished.size).toBe(open - 1);

  world.api.inject({ resource: "persistentvolumes" }, { status: 500 });
  world.api.put(pod("c", "volumes"));
  await world.advance(0);
  expect(saw.get("c")).toBe("some:");
  await world.advance(1000);
  expect(saw.get("c")).toBe("all: disk");

  const replay = rig();
  for (const change of world.changes)
    replay.send(timedChange.parse(JSON.parse(JSON.stringify({ at: 0, change }))).change);
  saw.clear();
  replay.at(1);
  expect(saw.get("c")).toBe("all: disk");
});

test("forbidden evidence is no fault, is asked for every five minutes, and is logged once", async () => {
  const world = await cluster(pod("a", "quotas"), pod("b", "quotas", "lab"), quota("mine", "shop"));
  world.api.denied.add("resourcequotas");
  await world.advance(4.9 * MINUTE);
  expect([saw.get("a"), world.requests().length, await world.settle()]).toEqual(["some:", 2, 0]);
  expect(world.pipeline.model.freshness()).toMatchObject({ stale: false, unavailableSources: [] });
  const lines: string[] = [];
  world.changes.forEach(sourceLogger(pino({}, { write: (line) => lines.push(line) })));
  expect(lines).toEqual([expect.stringMatching(/"level":30.*Grant list and watch on resourcequotas/)]);

  world.api.denied.clear();
  await world.advance(0.2 * MINUTE);
  expect(saw.get("a")).toBe("all: mine");
});

test("evidence whose watch breaks is no longer used, and is not named as unavailable", async () => {
  const world = await cluster(pod("a", "volumes"), volume("disk"));
  await world.advance(2000);
  world.api.denied.add("persistentvolumes");
  world.api.closeWatches("persistentvolumes");
  await world.advance(0);
  expect([saw.get("a"), world.pipeline.model.freshness().unavailableSources]).toEqual(["some:", []]);
});

test("evidence that hangs does not delay readiness, and a single look waits three seconds for it", async () => {
  const world = await cluster(pod("a", "volumes"));
  world.api.inject({ resource: "persistentvolumes" }, { hang: true });
  await world.advance(0);
  expect([world.pipeline.model.waitingFor(), saw.get("a"), await world.settle()]).toEqual([undefined, "some:", 3000]);
});

test("a single look waits for evidence that other evidence leads to", async () => {
  const world = await cluster(pod("a", "chain"), volume("disk"));
  world.pipeline.transitions$.subscribe(({ type }) => {
    if (type === "ready") world.pipeline.settled$.subscribe(() => saw.set("look", saw.get("a")!));
  });
  await world.advance(100);
  expect(saw.get("look")).toBe("all: disk");
});

test("twenty requests go at once, and then five a second", async () => {
  const world = await cluster(...Array.from({ length: 15 }, (_, n) => pod(`p${n}`, "quotas", `team-${n}`)));
  await world.advance(3000);
  const times = world.asked("/resourcequotas").map((line) => parseInt(line));
  expect(times).toEqual(Array.from({ length: 30 }, (_, n) => Math.max(0, n - 19) * 200));
});

test("a dump answers from what it holds, which may not be all", () => {
  rig([pod("a", "volumes"), volume("disk")] as Parameters<typeof rig>[0], { dump: true });
  expect(saw.get("a")).toBe("some: disk");
});
