// Namespaces that go out of sight one at a time, or go for good, and a clock that is corrected.
import { describe, expect, test } from "vitest";
import { savedItems } from "../../src/sinks/state/items.js";
import { serve } from "../serve/support.js";
import { newPod, pullFails, ready, time, unschedulable } from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

const [a, b] = ["a", "b"].map((namespace) => pullFails(newPod("web", { namespace })));
const both = { namespaces: ["a", "b"] };

function stateOf({ pipeline, engine }: Rig) {
  const items = [...savedItems(pipeline)].filter((item) => item !== undefined);
  return { savedAt: engine.clock.now(), items };
}

describe("with two namespaces watched by name", () => {
  test("losing one leaves the other fresh, in answers and in metrics", async () => {
    const world = rig([a!, b!], both).at(100).source("pods", "forbidden", "a").at(400);
    const { json, text } = await serve(world);
    const fresh = { stale: false, asOf: time(400), unavailableSources: [], staleNamespaces: [] };
    expect(await json("/members?namespace=b")).toMatchObject({ ...fresh, members: [{ stuck: true }] });
    expect(await json("/workloads/b/pod/web")).toMatchObject(fresh);
    expect(await json("/members/a/web")).toMatchObject({ stale: true, asOf: time(100), stuck: false });
    expect(await json("/members")).toMatchObject({
      stale: true,
      asOf: time(400),
      staleNamespaces: [{ namespace: "a", asOf: time(100) }],
    });
    expect(await text("/members?format=table")).toMatch(/namespace a since[^]*\nb .* 6m40s .*\na .* 1m40s /);
    expect(await text("/metrics")).toContain('stale{namespace="a"} 1\nholdup_namespace_stale{namespace="b"} 0\n');
    expect(world.model.freshness({ visible: new Set(["b"]) })).toEqual(fresh);
  });

  test("one that cannot be listed at the start is not answered for, until it can", async () => {
    const world = rig([b!], { ...both, unlisted: ["a"] }).at(400);
    const { get, json } = await serve(world);
    const statuses = ["/readyz", "/members?namespace=b", "/members?namespace=a", "/members/a/web"];
    expect(await Promise.all(statuses.map(async (path) => (await get(path)).status))).toEqual([200, 200, 503, 503]);
    expect(await json("/members")).toMatchObject({ stale: true, total: 1 });
    world.list("pods", [a!], "a");
    expect(await json("/members?namespace=a")).toMatchObject({ stale: false, members: [{ stuck: true }] });
    expect(world.measures.blockersBegun()).toEqual([]);
  });

  test("what was saved of that one is kept through further restarts", () => {
    const pod = newPod("web", { namespace: "a" });
    const first = rig([unschedulable(pod)], both)
      .at(50)
      .put(ready(pod, 50, 50))
      .at(60);
    const second = rig([], { ...both, unlisted: ["a"], start: 70, saved: stateOf(first) }).at(80);
    const third = rig([ready(pod, 50, 50)], { ...both, start: 90, saved: stateOf(second) });
    expect(third.model.member("a", "web")?.timeline).toEqual(first.model.member("a", "web")?.timeline);
    expect(third.model.member("a", "web")?.timeline[0]?.blocker).toBe("Unschedulable");
  });
});

test("a namespace's counters go five minutes after its last member", () => {
  const world = rig().put(a!, b!).at(100).delete(a!);
  const namespaces = () =>
    [...world.measures.blockersBegun(), ...world.measures.secondsLost()].map(({ labels }) => labels.namespace).sort();
  world.at(399);
  expect(namespaces()).toEqual(["a", "a", "b", "b"]);
  world.at(400);
  expect(namespaces()).toEqual(["b", "b"]);
});

test("when the clock is corrected backwards, time goes on from there", () => {
  const pod = newPod("web", { born: 3600 });
  const world = rig().at(3600).put(unschedulable(pod, 3600));
  world.setClock(10).put(ready(newPod("other")));
  expect(world.at(100).model.freshness().asOf).toBe(time(100));
  expect(world.member("web")).toMatchObject({ blockedSince: time(10), secondsInState: { Scheduling: 90 } });
  expect(world.at(310).workload("web").stuck).toBe(true);
});
