import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnosePod, pastOf } from "../../src/diagnose/index.js";
import type { PodRecord } from "../../src/resources/records.js";
import {
  container,
  creating,
  event,
  factsOf,
  IMAGE,
  onNode,
  pod,
  ran,
  started,
  status,
  T0,
  unreadySince,
  waiting,
  type World,
} from "./builders.js";

function past(subject: PodRecord, world?: World) {
  const { steps, estimated } = pastOf(factsOf(subject, world), T0 + 1000);
  return `${steps.map(({ state, at }) => `${state}@${at - T0}`).join(" ")}${estimated ? " (estimated)" : ""}`;
}

const containers = [container({ name: "init", role: "init" }), container()];
const pulling = event("Pulling", `Pulling image "${IMAGE}"`, 7);

test.each([
  ["Gated@0", pod({ spec: { schedulingGates: ["queue"] } })],
  ["Scheduling@0 Creating@2", creating({ scheduledAt: T0 + 2 })],
  ["Scheduling@0 Creating@0 PullingImage@4", waiting("ErrImagePull", "", { sandboxAt: T0 + 4 })],
  [
    "Scheduling@0 Creating@2 Initializing@5 Creating@20 Starting@22 Ready@30",
    onNode({
      spec: { containers },
      phase: "Running",
      scheduledAt: T0 + 2,
      initializedAt: T0 + 20,
      readyAt: T0 + 30,
      statuses: [status({ name: "init", terminated: ran(5, 19, 0) }), status({ runningSince: T0 + 22, ready: true })],
    }),
  ],
  [
    "Scheduling@0 Creating@0 Starting@5 Ready@5 NotReady@600 (estimated)",
    started({ runningSince: T0 + 5 }, { conditions: unreadySince(T0 + 600) }),
  ],
  ["Scheduling@0 Creating@0 Starting@5 Succeeded@50", started({ terminated: ran(5, 50, 0) }, { phase: "Succeeded" })],
  ["Scheduling@0 Creating@0 Terminating@70", creating({ deletingSince: T0 + 70, deletedAt: T0 + 100 })],
])("%s", (expected, subject) => {
  expect(past(subject)).toBe(expected);
});

test("a crash loop's time is not counted as ready, nor a long run's as starting", () => {
  const looping = started(
    { restarts: 7, last: ran(900, 903), waiting: { reason: "CrashLoopBackOff" } },
    { conditions: unreadySince(T0 + 904) },
  );
  expect(past(looping)).toBe(
    "Scheduling@0 Creating@0 Starting@0 Ready@0 NotReady@275 Ready@900 NotReady@904 (estimated)",
  );
  const recovered = started({ restarts: 1, last: ran(5, 900), runningSince: T0 + 901, ready: true });
  expect(past(recovered)).toBe("Scheduling@0 Creating@0 Starting@5 Ready@5 NotReady@900 Ready@901 (estimated)");
});

test("events date a pull", () => {
  expect(past(creating(), { events: [pulling] })).toBe("Scheduling@0 Creating@0 PullingImage@7");
  const events = [pulling, event("Pulled", `Successfully pulled image "${IMAGE}"`, 40)];
  expect(past(started({ runningSince: T0 + 41 }), { events })).toBe(
    "Scheduling@0 Creating@0 PullingImage@7 Creating@40 Starting@41",
  );
});

test("fuzz: whatever a pod's status says, its past is in order and its times are sound", () => {
  const maybe = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 2 });
  const time = maybe(fc.integer({ min: T0 - 500, max: T0 + 1500 }));
  const run = maybe(fc.record({ exitCode: fc.constantFrom(0, 1, 137), startedAt: time, finishedAt: time }));
  const reason = fc.constantFrom("ContainerCreating", "ErrImagePull", "CrashLoopBackOff", "CreateContainerConfigError");
  const statusOf = (name: string) =>
    fc.record({
      name: fc.constant(name),
      ready: fc.boolean(),
      started: fc.boolean(),
      restarts: fc.nat(3),
      runningSince: time,
      waiting: maybe(fc.record({ reason })),
      terminated: run,
      last: run,
    });
  const parts = fc.record({
    node: maybe(fc.constant("node-1")),
    phase: fc.constantFrom("Pending", "Running", "Running", "Failed", "Succeeded"),
    deletedAt: fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: time }),
    scheduledAt: time,
    initializedAt: time,
    readyAt: time,
    statuses: fc.tuple(statusOf("init"), statusOf("app")),
  });
  fc.assert(
    fc.property(parts, (each) => {
      const now = T0 + 1000;
      const facts = factsOf(pod({ ...each, spec: { containers } }), { events: [pulling] });
      const { steps } = pastOf(facts, now);
      const { state, finding, recheckAt, memory } = diagnosePod(facts, now);
      const times = [T0, ...steps.map(({ at }) => at), now];
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      expect([steps[0]!.at, steps.at(-1)!.state]).toEqual([T0, state]);
      expect(finding?.since ?? now).toBeLessThanOrEqual(now);
      expect(recheckAt ?? Infinity).toBeGreaterThan(now);
      expect(finding?.summary ?? "A.").toMatch(/^[A-Z](?!.*undefined).*\.$/);
      expect(JSON.parse(JSON.stringify({ memory }))).toEqual({ memory });
    }),
  );
});
