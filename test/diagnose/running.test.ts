import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { diagnosePod } from "../../src/diagnose/index.js";
import {
  container,
  crashing,
  creating,
  deadNode,
  event,
  factsOf,
  follow,
  look,
  node,
  onNode,
  ran,
  started,
  status,
  T0,
  unreadySince,
  waiting,
} from "./builders.js";

test("a plainly ready pod costs no look-up and no new object", () => {
  const facts = { ...factsOf(started({ runningSince: T0, ready: true })), cluster: undefined as never };
  expect(diagnosePod(facts, T0 + 1)).toEqual({ state: "Ready" });
  expect(diagnosePod(facts, T0 + 1)).toBe(diagnosePod(facts, T0 + 2));
});

describe("a crash loop", () => {
  test("begins at the second failure, holds through moments of readiness, and ends after a good run", () => {
    const next = follow();
    expect(next(started({ runningSince: T0, ready: true }), 1).verdict).toBe("none");
    expect(next(started({ restarts: 1, last: ran(0, 30), runningSince: T0 + 31, ready: true }), 31).verdict).toBe(
      "none",
    );
    expect(next(started({ restarts: 1, last: ran(0, 30), terminated: ran(31, 61) }), 61)).toMatchObject({
      cause: "Exited",
      since: 61,
      estimated: false,
    });
    const again = started({ restarts: 2, last: ran(31, 61), runningSince: T0 + 71, ready: true });
    expect(next(again, 71)).toMatchObject({ state: "Ready", cause: "Exited", since: 61, recheckAt: 161 });
    expect(next(again, 161).verdict).toBe("none");
    expect(next(again, 700).memory).toBeUndefined();
  });

  test("is not one failure a day", () => {
    const subject = started({ restarts: 30, last: ran(0, 86_400), runningSince: T0 + 86_401, ready: true });
    expect(look(subject, {}, 86_402).verdict).toBe("none");
  });

  test("gives way to the readiness probe after ten minutes, with no gap", () => {
    const subject = started({ restarts: 4, last: ran(100, 110), runningSince: T0 + 200 });
    expect(look(subject, {}, 799)).toMatchObject({ type: "CrashLoop", recheckAt: 800 });
    expect(look(subject, {}, 800).verdict).toBe("Unready/ReadinessProbe");
  });

  test("that began before holdup saw the pod is dated by its back-off, not by a year's restarts", () => {
    const status = {
      restarts: 90,
      last: ran(90_000, 90_005),
      waiting: { reason: "CrashLoopBackOff", message: "back-off 20s restarting" },
    };
    const seen = look(started(status, { conditions: unreadySince(T0 + 90_005) }), {}, 90_010);
    expect(seen.estimated).toBe(true);
    expect(seen.since).toBeGreaterThan(89_900);
  });

  const killing = event("Killing", "Container app failed liveness probe, will be restarted", 1100);
  test.each([
    ["OOMKilled", ran(1000, 1110, 0, "OOMKilled"), [killing]],
    ["ProbeFailed", ran(1000, 1110, 0, "Completed"), [killing]],
    ["Exited", ran(1150, 1160, 1), [killing]],
    // The kubelet has dropped this run's Killing event.
    ["ProbeFailed", ran(1150, 1160, 0, "Completed"), [killing]],
    ["ProbeFailed", ran(1150, 1160, 2), [killing, event("Unhealthy", "Liveness probe failed: refused", 1159)]],
    ["Exited", ran(1150, 1160, 2), [event("Unhealthy", "Liveness probe failed: refused", 1159)]],
    ["Exited", ran(1000, 1110, 137), [{ ...killing, about: { ...killing.about, container: "other" } }]],
    ["StartError", ran(1000, 1110, 137), [event("FailedPostStartHook", "PostStartHook failed", 1001)]],
    // The kubelet soon drops a looping pod's Warnings, and later its other events too.
    ["StartError", ran(1000, 1110, 0), [event("Killing", "FailedPostStartHook", 1001)]],
    ["StartError", ran(1100, 1110, 137), [event("FailedPostStartHook", "PostStartHook failed", 900)]],
    ["Exited", ran(1100, 1110, 1), [event("FailedPostStartHook", "PostStartHook failed", 900)]],
    ["Exited", ran(1000, 1110, 137), [event("FailedPostStartHook", "PostStartHook failed", 900)]],
  ])("is followed to %s", (cause, last, events) => {
    expect(look(crashing(last), { events }).cause).toBe(cause);
  });

  test("is not put down to a probe that killed it hours ago, or whose budget was far from spent", () => {
    expect(look(crashing(ran(9000, 9001, 0, "Completed")), { events: [killing] }, 9002).cause).toBe("Exited");
    const spec = { containers: [container({ startupBudget: 1000 })] };
    const events = [event("Unhealthy", "Startup probe failed: refused", 1030)];
    expect(look(crashing(ran(1000, 1040, 137), { spec }), { events }).cause).toBe("Exited");
    expect(look(crashing(ran(10, 1040, 137), { spec }), { events }).cause).toBe("ProbeFailed");
  });

  test("gives the exit code, restarts and memory limit", () => {
    const spec = { containers: [container({ memoryLimit: "64Mi" })] };
    expect(look(crashing(ran(5, 9, 137, "OOMKilled"), { spec }))).toMatchObject({
      facts: { exitCode: 137, restarts: 3, memoryLimit: "64Mi" },
      command: "kubectl logs web-0 -n shop -c app --previous",
    });
  });

  test("a container that cannot be created is blocked at once", () => {
    expect(look(waiting("CreateContainerError", "no command specified"), {}, 2).verdict).toBe("CrashLoop/StartError");
  });

  test("a container may be called constructor", () => {
    const spec = { containers: [container({ name: "constructor" })] };
    const subject = started({ name: "constructor", runningSince: T0 }, { spec });
    expect(look(subject, { memory: { crashes: {}, pullErrors: {} } }, 5)).toMatchObject({
      verdict: "none",
      memory: undefined,
    });
  });

  test("a failed pod keeps its reason, unless it was stopped from outside", () => {
    const failed = { phase: "Failed", spec: { restartPolicy: "Never" } };
    expect(look(started({ terminated: ran(0, 5, 137, "OOMKilled") }, failed))).toMatchObject({
      state: "Failed",
      cause: "OOMKilled",
    });
    expect(look(started({ terminated: ran(0, 5, 137) }, { ...failed, reason: "DeadlineExceeded" })).verdict).toBe(
      "none",
    );
  });
});

describe("an unready pod", () => {
  test("that was once ready is timed from when it ceased to be", () => {
    const subject = started({ runningSince: T0 + 5 }, { conditions: unreadySince(T0 + 1000) });
    expect(look(subject, {}, 1001)).toMatchObject({ state: "NotReady", verdict: "none", recheckAt: 1120 });
    expect(look(subject)).toMatchObject({ cause: "ReadinessProbe", since: 1000 });
  });

  const slowStarter = { spec: { containers: [container({ startupBudget: 1800 })] } };
  test("is given its startup probe's budget, but only once", () => {
    expect(look(started({ runningSince: T0, started: false }, slowStarter))).toMatchObject({
      state: "Starting",
      cause: "StartupProbe",
      patientUntil: 1800,
    });
    const second = started(
      { runningSince: T0 + 1801, started: false, restarts: 1, last: ran(0, 1800, 137) },
      slowStarter,
    );
    expect(look(second, {}, 1802)).toMatchObject({ cause: "StartupProbe", since: 0, patientUntil: undefined });
  });

  test("keeps that budget beside an unready proxy, whichever is listed first", () => {
    const containers = [container({ name: "proxy" }), ...slowStarter.spec.containers];
    const statuses = [
      status({ name: "proxy", runningSince: T0, started: true }),
      status({ runningSince: T0, started: false }),
    ];
    for (const order of [containers, containers.toReversed()]) {
      const subject = started({}, { spec: { containers: order }, statuses });
      expect(look(subject)).toMatchObject({ cause: "StartupProbe", patientUntil: 1800 });
    }
  });

  test("is not stuck at the first failure of its readiness probe after a long start", () => {
    const events = [event("Unhealthy", "Readiness probe failed: refused", 1198)];
    const seen = look(started({ runningSince: T0, started: true }, slowStarter), { events });
    expect(seen).toMatchObject({ cause: "ReadinessProbe", patientUntil: 1198 + 120 });
  });

  test("is not blocked where that is its idle state", () => {
    expect(look(started({ runningSince: T0 }), { operator: { idlesUnready: true } }).verdict).toBe("none");
  });

  test.each([
    [0, "none"],
    [1, "Unready/Unknown"],
  ])("whose first step ended with code %i is %s", (exitCode, verdict) => {
    const spec = { restartPolicy: "Never", containers: [container({ name: "checkout" }), container()] };
    const statuses = [
      status({ name: "checkout", terminated: ran(0, 5, exitCode) }),
      status({ runningSince: T0, ready: true }),
    ];
    expect(look(onNode({ phase: "Running", spec, statuses })).verdict).toBe(verdict);
  });

  test("names its closed readiness gate", () => {
    const subject = onNode({
      spec: { readinessGates: ["example.com/lb"] },
      statuses: [status({ runningSince: T0, ready: true })],
    });
    expect(look(subject)).toMatchObject({ cause: "ReadinessGate", facts: { gate: "example.com/lb" } });
  });
});

describe("a dead node", () => {
  const nodes = [deadNode("node-1")];

  test("comes before the pod's own trouble, and at once", () => {
    expect(look(crashing(ran(1, 2)), { nodes }, 61)).toMatchObject({
      verdict: "Unready/NodeNotReady",
      since: 60,
      culprits: [{ kind: "node", name: "node-1" }],
    });
  });

  test("does not hide the failing network plugin that it waits for", () => {
    const ready = {
      type: "Ready",
      status: "False",
      message: "container runtime network not ready: NetworkReady=false",
    };
    expect(look(waiting("ErrImagePull", "manifest unknown"), { nodes: [node("node-1", { ready })] }).cause).toBe(
      "NotFound",
    );
  });

  test("is known by its event when nodes were not listed", () => {
    const conditions = [{ type: "Ready", status: "False", since: T0 + 500 }];
    const subject = onNode({ conditions, statuses: [status({ runningSince: T0, ready: true })] });
    expect(look(subject, { events: [event("NodeNotReady", "Node is not ready", 500)] }, 501).cause).toBe(
      "NodeNotReady",
    );
  });

  test("is not assumed for a new node that has yet to reach the cache", () => {
    expect(look(onNode({}), { nodes: [] }, 5).verdict).toBe("none");
    expect(look(onNode({}), { nodes: [] }).summary).toBe("The pod's node, node-1, does not exist.");
  });
});

describe("a terminating pod", () => {
  const deleted = { deletingSince: T0 + 100, deletedAt: T0 + 130 };
  const finalizers = ["example.com/cleanup"];

  test("has no blocker until its grace period and the wait are over", () => {
    expect(look(crashing(ran(1, 2), { ...deleted, finalizers }), {}, 249)).toMatchObject({
      state: "Terminating",
      verdict: "none",
      recheckAt: 250,
    });
  });

  test.each([
    ["NodeNotReady", started({ runningSince: T0 }, { ...deleted, finalizers }), { nodes: [deadNode("node-1")] }],
    [
      "Finalizer",
      started({ terminated: ran(0, 101) }, { deletedAt: T0 + 130, deletingSince: T0 + 130, finalizers }),
      { nodes: [deadNode("node-1")] },
    ],
    [
      "KillFailed",
      started({ runningSince: T0 }, deleted),
      { events: [event("FailedKillPod", "error killing pod", 140)] },
    ],
    ["Unknown", started({ runningSince: T0 }, deleted), { events: [event("FailedKillPod", "error killing pod", 10)] }],
  ])("is held by %s", (cause, subject, world) => {
    expect(look(subject, world)).toMatchObject({ verdict: `TerminationBlocked/${cause}`, since: 130 });
  });
});

test("a command keeps a hostile name as one word", () => {
  const name = "a'; echo $(id) `id` \"b";
  const words = execFileSync("sh", ["-c", `kubectl() { printf '%s\\n' "$@"; }; ${look(creating({ name })).command}`], {
    encoding: "utf8",
  });
  expect(words.split("\n")).toEqual(["describe", "pod", name, "-n", "shop", ""]);
});
