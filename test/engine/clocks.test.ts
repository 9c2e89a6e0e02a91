import { describe, expect, test } from "vitest";
import type { Duration } from "../../src/model/measures.js";
import {
  backsOff,
  deleting,
  ended,
  newPod,
  pullFails,
  pullFailure,
  ready,
  time,
  UNREACHABLE,
  unschedulable,
  waiting,
} from "../support/objects.js";
import { rig } from "../support/rig.js";

const pod = newPod("web");

describe("a member's clocks", () => {
  test("time in states and the timeline follow a pod from birth", () => {
    const world = rig()
      .put(pod)
      .at(2)
      .put(waiting(pod, undefined, undefined, 2))
      .at(9)
      .put(ready(pod, 9, 2))
      .at(100);
    expect(world.member("web")).toMatchObject({
      state: "Ready",
      stateSince: time(9),
      secondsInState: { Scheduling: 2, Creating: 7, Ready: 91 },
      estimated: false,
      timeline: [
        { at: time(0), state: "Scheduling" },
        { at: time(2), state: "Creating" },
        { at: time(9), state: "Ready" },
      ],
    });
  });

  test("a pod older than the daemon is stuck at once, since the cluster's own time", () => {
    expect(rig([unschedulable(pod, 1)], { start: 3600 }).member("web")).toMatchObject({
      stuck: true,
      blockedSince: time(1),
      secondsInState: { Scheduling: 3600 },
      schedulingErrorMessage: "0/3 nodes are available: 3 Insufficient cpu.",
    });
  });

  test("a wait becomes a blocker, and then stuck, with no new input", () => {
    const world = rig().put(waiting(pod));
    expect(world.at(119).member("web").blocked).toBe(false);
    expect(world.at(120).member("web")).toMatchObject({ blocked: true, stuck: false, blockedSince: time(0) });
    expect(world.at(299).member("web").stuck).toBe(false);
    expect(world.at(300).member("web").stuck).toBe(true);
  });

  test("pull retries and a change of cause do not reset the spell; a fix clears it", () => {
    const world = rig().put(waiting(pod)).at(3).put(pullFails(pod));
    const { blockedSince } = world.member("web");
    world.at(20).put(backsOff(pod)).at(60).put(pullFails(pod, UNREACHABLE)).at(90).put(backsOff(pod));
    expect(world.member("web")).toMatchObject({ blockedSince, blocker: { cause: "RegistryUnreachable" } });
    expect(world.at(100).put(ready(pod, 100)).at(1000).member("web")).toMatchObject({
      blocker: null,
      blockedSince: null,
      stuck: false,
    });
  });

  test("a cause outlives its event", () => {
    const failure = pullFailure(pod, 1);
    const world = rig([backsOff(pod), failure], { start: 10 })
      .at(3700)
      .delete(failure)
      .list("events", [])
      .put(backsOff(pod, 1));
    expect(world.picture()).toEqual({ web: "ImagePullBackOff/NotFound" });
  });

  test("a new pod of the same name inherits neither events nor clocks", () => {
    const second = newPod("web", { uid: "second", born: 400 });
    const world = rig([backsOff(pod), pullFailure(pod, 1)])
      .at(400)
      .put(backsOff(second, 400), pullFailure(pod, 400));
    expect(world.members()).toMatchObject([{ uid: "second", stuck: false, blocker: { cause: "Unknown" } }]);
  });

  test("a finished pod's clock stops", () => {
    const { secondsInState } = rig()
      .put(ready(pod))
      .at(50)
      .put(ended(pod, "Succeeded", 50))
      .at(900)
      .member("web");
    expect(Object.values(secondsInState).reduce((a, b) => a + b)).toBe(50);
  });

  test("the timeline keeps the last 50 changes and the sums keep all", () => {
    const world = rig().put(ready(pod));
    for (let step = 1; step <= 200; step++) world.at(step).put(step % 2 ? waiting(pod) : ready(pod, step));
    const { timeline, secondsInState } = world.member("web");
    expect(timeline).toHaveLength(50);
    expect(Object.values(secondsInState).reduce((a, b) => a + b)).toBe(200);
    expect(secondsInState.Ready).toBe(100);
  });

  test("timestamps from the future make no negative time", () => {
    const member = rig([ready(newPod("web", { born: 500 }), 9000, 700)])
      .at(10)
      .member("web");
    expect(Math.min(...Object.values(member.secondsInState))).toBeGreaterThanOrEqual(0);
    expect(member.stateSince <= time(10)).toBe(true);
  });
});

describe("stuck-after", () => {
  const stuckAfterBy = new Map([
    ["Unschedulable", 100],
    ["Unschedulable/InsufficientCPU", 50],
  ]);
  test.each([
    ["the cause", {}, "3 Insufficient cpu.", 50],
    ["the type", {}, "3 Insufficient memory.", 100],
    ["the annotation", { "holdup/stuck-after": "10s" }, "3 Insufficient cpu.", 10],
    ["the cause, when the annotation cannot be read", { "holdup/stuck-after": "soon" }, "3 Insufficient cpu.", 50],
  ])("is set by %s", (_, annotations, reason, after) => {
    const world = rig([unschedulable(newPod("web", { annotations }), 0, `0/3 nodes are available: ${reason}`)], {
      stuckAfterBy,
    });
    expect([world.at(after - 1).member("web").stuck, world.at(after).member("web").stuck]).toEqual([false, true]);
  });

  test("never is never", () => {
    const world = rig([unschedulable(newPod("web", { annotations: { "holdup/stuck-after": "never" } }))]).at(1e6);
    expect([world.member("web"), world.workload("web")]).toMatchObject([
      { blocked: true, stuck: false },
      { blocked: true, stuck: false },
    ]);
  });
});

describe("while pods cannot be watched", () => {
  test("answers are stale, time stands still and no deadline fires, until the watch is back", () => {
    const world = rig([unschedulable(pod)])
      .at(200)
      .source("pods", "down")
      .at(500);
    expect(world.model.members({})).toMatchObject({
      stale: true,
      asOf: time(200),
      unavailableSources: ["pods"],
      members: [{ stuck: false, secondsInState: { Scheduling: 200 } }],
    });
    expect(world.source("pods", "up").model.members({})).toMatchObject({
      stale: false,
      members: [{ stuck: true, blockedSince: time(0) }],
    });
  });

  test("what happened meanwhile is placed at the cluster's times", () => {
    const world = rig([unschedulable(pod)])
      .at(100)
      .source("pods", "down")
      .at(400)
      .list("pods", [ready(pod, 160, 150)]);
    expect(world.member("web")).toMatchObject({
      stuck: false,
      stateSince: time(160),
      secondsInState: { Scheduling: 150, Ready: 240 },
    });
  });

  test("only a whole list proves a pod gone", () => {
    const world = rig([ready(pod), ready(newPod("other"))]);
    world.send({ type: "listing", resource: "pods", namespace: "" });
    expect(world.put(ready(pod)).members()).toHaveLength(2);
    expect(world.list("pods", [ready(pod)]).picture()).toEqual({ web: "Ready" });
  });

  test("one namespace that is blind does not stop the clocks of another", () => {
    const far = unschedulable(newPod("far", { namespace: "far" }));
    const world = rig([], { dump: true })
      .list("pods", [unschedulable(pod)], "shop")
      .list("pods", [far], "far");
    const members = world.source("pods", "forbidden", "far").at(400).members();
    expect(members.map(({ name, stuck }) => [name, stuck])).toEqual([
      ["web", true],
      ["far", false],
    ]);
  });
});

describe("counters and histograms", () => {
  test("the first list feeds neither, and a relist counts nothing again", () => {
    const late = pullFails(newPod("late", { born: 5 }), undefined, 5);
    const world = rig([unschedulable(pod)])
      .at(5)
      .put(late)
      .at(9)
      .list("pods", [unschedulable(pod), late]);
    expect(world.measures.blockersBegun()).toMatchObject([
      { labels: { namespace: "shop", blocker: "ImagePullBackOff", cause: "NotFound" }, value: 1 },
    ]);
  });

  test("time lost adds up over members, and stops with the spell", () => {
    const world = rig()
      .put(unschedulable(pod), unschedulable(newPod("two")))
      .at(10)
      .put(ready(pod, 10, 10))
      .at(25);
    expect(world.measures.secondsLost()).toMatchObject([{ labels: { blocker: "Unschedulable" }, value: 35 }]);
  });

  test("durations are reported for states that began under the daemon's eyes", () => {
    const old = newPod("old", { born: -50 });
    const world = rig([old]);
    const seen: Duration[] = [];
    world.measures.onDuration((each) => seen.push(each));
    world
      .put(pod)
      .at(2)
      .put(waiting(pod, undefined, undefined, 2), ready(old, 2, 2))
      .at(9)
      .put(ready(pod, 9, 2));
    expect(seen.map(({ state, seconds }) => [state, seconds])).toEqual([
      ["Scheduling", 2],
      ["Creating", 7],
      [undefined, 9],
    ]);
  });
});

describe("departed members", () => {
  test("one that is deleted gracefully keeps the blocker it had; a healthy one is not listed", () => {
    const fine = ready(newPod("fine"));
    const world = rig([pullFails(pod), fine])
      .at(30)
      .put(deleting(pullFails(pod), 30))
      .at(32)
      .delete(pod, fine);
    expect(world.members()).toEqual([]);
    expect(world.members({ departed: true })).toMatchObject([
      { name: "web", state: "PullingImage", blocked: true, departedAt: time(32), blocker: { cause: "NotFound" } },
    ]);
  });

  test("the last 1,000 are kept, latest first", () => {
    const world = rig();
    for (let n = 0; n < 1010; n++)
      world
        .at(n)
        .put(unschedulable(newPod(`p${n}`, { born: n }), n))
        .delete(newPod(`p${n}`));
    const { total, members } = world.model.members({ departed: true, limit: 2 });
    expect([total, members.map(({ name }) => name)]).toEqual([1000, ["p1009", "p1008"]]);
  });
});
