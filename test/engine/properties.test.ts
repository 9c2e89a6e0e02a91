import fc from "fast-check";
import { expect, test } from "vitest";
import { EventStore } from "../../src/cache/event-store.js";
import type { Member } from "../../src/model/answers.js";
import type { MemberQuery } from "../../src/model/queries.js";
import type { EventRecord } from "../../src/resources/records.js";
import {
  backsOff,
  controller,
  deleting,
  ended,
  event,
  newPod,
  pullFails,
  pullFailure,
  QUOTA,
  ready,
  UNREACHABLE,
  unschedulable,
  waiting,
  type ApiObject,
} from "../support/objects.js";
import { rig } from "../support/rig.js";

const MOVES: ((pod: ApiObject, at: number) => ApiObject)[] = [
  (pod) => pod,
  (pod, at) => unschedulable(pod, at),
  (pod) => waiting(pod),
  (pod) => pullFails(pod),
  (pod) => backsOff(pod),
  (pod, at) => ready(pod, at),
  (pod, at) => deleting(ready(pod), at),
];
const move = fc.constantFrom(...MOVES);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

test("time in states sums to age, whatever happens and whenever the daemon starts", () => {
  const step = fc.record({ wait: fc.nat(400), move, outage: fc.boolean(), skew: fc.integer({ min: -900, max: 900 }) });
  fc.assert(
    fc.property(fc.nat(5000), move, fc.array(step, { maxLength: 70 }), (start, first, steps) => {
      const pod = newPod("web");
      const world = rig([first(pod, start)], { start });
      let now = start;
      for (const { wait, move, outage, skew } of steps) {
        if (outage) world.source("pods", "down");
        world.at((now += wait)).list("pods", [move(pod, now + skew)]);
        const seconds = Object.values(world.member("web").secondsInState);
        expect(sum(seconds)).toBe(now);
        expect(Math.min(...seconds)).toBeGreaterThanOrEqual(0);
      }
    }),
  );
});

test("the order in which pods, their owners and their events arrive does not change the answer", () => {
  const top = controller("Deployment", "web", { replicas: 3 });
  const set = controller("ReplicaSet", "web-abc", { replicas: 3 }, {}, { owner: top });
  const [one, two] = [newPod("one", { owner: set }), newPod("two", { owner: set })];
  const objects = [
    top,
    set,
    backsOff(one),
    waiting(two),
    pullFailure(one, 5, UNREACHABLE),
    pullFailure(one, 60),
    event(two, "Pulling", 'Pulling image "registry.example.com/app:1"', 30, 30, "Normal"),
    event(set, "FailedCreate", QUOTA, 0, 590),
  ];
  const pods = (world: ReturnType<typeof rig>) => ["one", "two"].map(world.member);
  const expected = rig(objects, { start: 600 });
  expect(expected.picture()).toEqual({
    one: "ImagePullBackOff/NotFound",
    two: "SlowInit/ImagePull",
    "web-abc-*": "CreateRejected/QuotaExceeded",
  });
  fc.assert(
    fc.property(fc.shuffledSubarray(objects, { minLength: objects.length }), (shuffled) => {
      expect(rig(shuffled, { start: 600 }).members()).toEqual(expected.members());
      const live = rig([], { start: 600 });
      for (const each of shuffled) live.put(each);
      expect(pods(live)).toEqual(pods(expected));
      expect(live.picture()).toEqual(expected.picture());
    }),
  );
});

const QUESTIONS: [MemberQuery, (member: Member) => boolean][] = [
  [{}, () => true],
  [{ blocked: true }, ({ blocked }) => blocked],
  [{ stuck: false }, ({ stuck }) => !stuck],
  [{ attention: true }, ({ blocked, state }) => blocked || state !== "Ready"],
  [{ attention: false }, ({ blocked, state }) => !blocked && state === "Ready"],
  [{ state: ["Failed", "Creating"] }, ({ state }) => state === "Failed" || state === "Creating"],
  [{ state: ["Failed", "Ready"] }, ({ state }) => state === "Failed" || state === "Ready"],
  [{ blocker: ["CrashLoop", "Unschedulable"] }, ({ blocker }) => /CrashLoop|Unschedulable/.test(blocker?.type ?? "")],
  [{ node: ["node-1", "node-1", "other"] }, ({ node }) => node === "node-1"],
  [{ node: [""] }, ({ node }) => node === null],
  [{ namespace: ["shop", "zoo", "n0", "a", "n0"] }, ({ namespace }) => ["shop", "n0"].includes(namespace)],
  [{ visible: new Set(["n4", "n2"]) }, ({ namespace }) => ["n2", "n4"].includes(namespace)],
  [{ visible: new Set(["n2"]), namespace: ["n2", "n4"] }, ({ namespace }) => namespace === "n2"],
];

test("totals, pages and filters agree with the members, and nothing is left when all is deleted", () => {
  const set = controller("ReplicaSet", "set", { replicas: 4 });
  const pods = ["a", "b", "c", "d", "e", "f"].map((name, n) =>
    newPod(name, n % 2 ? { owner: set } : { namespace: `n${n}` }),
  );
  const step = fc.record({
    pod: fc.constantFrom(...pods),
    move: fc.option(fc.constantFrom(...MOVES, (pod: ApiObject, at: number) => ended(pod, "Failed", at))),
    wait: fc.nat(150),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), fc.integer({ min: 1, max: 4 }), (steps, limit) => {
      const world = rig([set]);
      let now = 0;
      for (const { pod, move, wait } of steps) (move ? world.put(move(pod, now)) : world.delete(pod)).at((now += wait));
      const all = world.members();
      for (const which of ["members", "blocked", "stuck"] as const) {
        const counted = all.filter((member) => which === "members" || member[which]);
        expect(sum(world.measures.totals(which).map(({ value }) => value))).toBe(
          sum(counted.map(({ count }) => count)),
        );
      }
      for (const [query, matches] of QUESTIONS) {
        const paged = [];
        let token: string | undefined;
        do {
          const page = world.model.members({ ...query, limit, continue: token });
          paged.push(...page.members);
          token = page.continue ?? undefined;
        } while (token);
        expect(paged).toEqual(all.filter(matches));
        expect(world.model.members({ ...query, limit }).total).toBe(paged.length);
      }
      const unsettled = all.filter(({ blocked, state }) => blocked || !["Ready", "Failed"].includes(state));
      expect(world.measures.members(2)).toMatchObject({
        shown: unsettled.slice(0, 2).map(({ name }) => ({ name })),
        dropped: Math.max(0, unsettled.length - 2),
      });
      const { engine } = world.delete(set, ...pods).at(now + 1000);
      expect([
        engine.members.size,
        [...engine.workloads.all()].length,
        [...engine.workloads.kinds()].length,
        engine.dueAt(),
      ]).toEqual([0, 0, 0, Infinity]);
    }),
  );
});

test("a flood of events keeps the rare one, and events about unseen objects are bounded", () => {
  const log = new EventStore();
  const make = (name: string, reason: string, n: number): EventRecord => ({
    type: "event",
    namespace: "shop",
    name: `e${n}`,
    uid: `e${n}`,
    about: { kind: "Pod", namespace: "shop", name, uid: name },
    warning: true,
    reason,
    message: `message ${n}`,
    firstAt: n,
    lastAt: n,
    count: 1,
  });
  const about = (name: string) => log.about("Pod", { namespace: "shop", name, uid: name, createdAt: 0 });
  log.add(make("web", "FailedMount", 0), true);
  for (let n = 1; n < 500; n++) log.add(make("web", "Unhealthy", n), true);
  for (let n = 0; n < 25_000; n++) log.add(make(`gone-${n}`, "Failed", n), false);
  expect(about("web").map(({ reason }) => reason)).toEqual(["FailedMount", ...Array(15).fill("Unhealthy")]);
  expect([about("gone-0").length, about("gone-24999").length]).toEqual([0, 1]);
});
