// Ordinary operations on healthy workloads that are older than the threshold never make anything stuck.
// One seeded run is scraped throughout, and the tests judge what the scrapes saw. FUZZ_SEED changes the order.
import fc from "fast-check";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { type Daemon, eventually, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, kubectl } from "../support/lab.js";
import { inCalm, Journal, now, operate, pause, plan, prepare, whole } from "./calm/operations.js";
import { conditionOf, type Pods, watchPods } from "./calm/pods.js";
import { type Sample, type Watcher, watchMetrics } from "./calm/watcher.js";
import {
  BROKEN,
  CALM,
  CONTROL,
  GRADUAL,
  GRADUAL_MANIFEST,
  LATE_PROBES,
  manifestOf,
  MINUTELY,
  SLOTS,
  slotOf,
  SLOW_AFTER,
  STUCK_AFTER,
  SUBJECTS,
  URGENT,
} from "./calm/workloads.js";

const SEED = fc.readConfigureGlobal().seed!;
/** A workload's spell outlasts its last blocked member by this many seconds. */
const AFTERGLOW = 60;
/** Kubernetes' timestamps and holdup's ages are both rounded to seconds. */
const ROUNDING = 2;
/** How many seconds holdup's watches may be behind the test's. */
const LAG = 5;
const LATE = LATE_PROBES.map(({ metadata }) => metadata.name);

const journal = new Journal();
let daemon: Daemon;
let pods: Pods;
let watcher: Watcher;
let agedAt = Infinity;
let failed = false;

/** Resolves, once they are whole, to the time of their creation. */
async function createWorkloads() {
  const slots = Object.fromEntries(SUBJECTS.map((subject) => [slotOf(subject), String(SLOTS)]));
  const status = JSON.stringify({ status: { capacity: slots, allocatable: slots } });
  await kubectl("patch", "node", "node-1", "--subresource=status", "--type=merge", "-p", status);
  const applied = apply(URGENT, GRADUAL_MANIFEST, ...SUBJECTS.map(manifestOf), ...BROKEN).then(now);
  await Promise.all([
    journal.during("creation", "broken", () =>
      applied.then(() =>
        eventually(() =>
          expect(seen(CONTROL, /_blocked_seconds$/).map(({ labels }) => labels.workload)).toContain("broken"),
        ),
      ),
    ),
    journal.during("creation", GRADUAL.name, () => applied.then(() => whole(pods, GRADUAL.name, GRADUAL.pods))),
    ...SUBJECTS.map((each) => journal.during("creation", each.name, () => applied.then(() => prepare(pods, each)))),
  ]);
  return applied;
}

/** These start while the node is quiet, since a container that is slow to be created really is blocked. */
async function startLateProbes() {
  const applied = apply(...LATE_PROBES);
  await Promise.all(
    LATE.map((name) =>
      journal.during("creation", name, () => applied.then(() => whole(pods, name, 1, [], STUCK_AFTER + 90))),
    ),
  );
}

/** Lets any spell from these workloads' crowded start run out. */
async function settle(names: string[]) {
  const limit = now() + AFTERGLOW + LAG;
  const isInSpell = () =>
    seen(CALM, /^holdup_workload_blocked_seconds$/).some(
      ({ labels, answered }) => answered > now() - ROUNDING && names.includes(labels.workload!),
    );
  while (isInSpell() && now() < limit) await pause(1);
}

async function age(createdAt: number) {
  await Promise.all([pause(createdAt + STUCK_AFTER + LAG - now()), settle(SUBJECTS.map(({ name }) => name))]);
  agedAt = now();
}

async function rollGradually() {
  await settle([GRADUAL.name]);
  const before = pods.of(GRADUAL.name);
  return journal.during("rollout", GRADUAL.name, async () => {
    await inCalm("set", "env", `deployment/${GRADUAL.name}`, `WARM_UP=${GRADUAL.warmUp}`);
    await whole(pods, GRADUAL.name, GRADUAL.pods, before, 240);
  });
}

beforeAll(async () => {
  await Promise.all([createNamespace(CALM), createNamespace(CONTROL)]);
  pods = await watchPods(CALM);
  daemon = await startDaemon(["serve", "--slow-after", `${SLOW_AFTER}s`, "--stuck-after", `${STUCK_AFTER}s`]);
  watcher = watchMetrics(daemon);
  try {
    const createdAt = await createWorkloads();
    journal.open("runs on schedule", MINUTELY.metadata.name);
    await Promise.all([
      apply(MINUTELY),
      startLateProbes(),
      rollGradually(),
      age(createdAt).then(() => operate(pods, journal, plan(SEED))),
    ]);
    await pause(LAG);
  } catch (error) {
    failed = true;
    throw error;
  } finally {
    await watcher.stop();
  }
}, 600_000);

afterEach(({ task }) => {
  failed ||= task.result?.state === "fail";
});

afterAll(async () => {
  if (failed) console.log(`FUZZ_SEED=${SEED}, from ${new Date(journal.began * 1000).toISOString()}:\n${journal}`);
  await Promise.all([pods?.stop(), daemon?.stop()]);
});

const seen = (namespace: string, metric: RegExp) =>
  watcher.samples.filter((sample) => sample.labels.namespace === namespace && metric.test(sample.metric));

/** One line for each series, with the operation before it and what /members said. */
function evidence(samples: Sample[]) {
  return watcher.firstOfEach(samples).map((sample) => {
    const last = journal.of(sample.labels.workload ?? "").findLast(({ began }) => began <= sample.answered);
    const after = last ? `, after ${last.what} at ${journal.clock(last.began)}` : "";
    return `${journal.clock(sample.answered)}${after}: ${sample.line} ${watcher.membersAt(sample) ?? ""}`;
  });
}

const expectNone = (samples: Sample[]) => expect(evidence(samples).join("\n")).toBe("");

/**
 * A member's spell must lie within one operation on its workload. A workload's must have begun during one, and outlives
 * it. Creation explains nothing once the workloads have aged.
 */
function isUnexplained({ metric, labels, value, asked, answered }: Sample) {
  return !journal.of(labels.workload!).some(({ what, began, ended = Infinity }) => {
    if (what === "creation" && ended < agedAt && asked > agedAt) return false;
    const latest = metric === "holdup_member_blocked_seconds" ? asked : asked - value;
    return answered - value >= began - ROUNDING && latest <= ended + LAG;
  });
}

describe("ordinary operations", () => {
  test("make nothing stuck", () => {
    expectNone(seen(CALM, /_stuck$/).filter(({ metric, value }) => metric !== "holdup_member_stuck" || value > 0));
  });

  test("make nothing failed", () => {
    expectNone(seen(CALM, /^holdup_workload_failed$/));
  });

  test("explain the age of every spell", () => {
    expectNone(seen(CALM, /_blocked_seconds$/).filter(isUnexplained));
  });

  test("leave every workload whole, and no member of the deleted ones", async () => {
    const kept = SUBJECTS.filter(({ kind, operations }) => kind !== "Pod" && !operations.includes("deletion"));
    const expected = [
      ...kept,
      ...[GRADUAL, ...LATE.map((name) => ({ name, pods: 1 }))].map((each) => ({ ...each, kind: "Deployment" })),
    ].map(
      ({ kind, name, pods }) => `${kind}/${name} ${kind.endsWith("Job") ? "Progressing" : "Ready"} ${pods}/${pods}`,
    );
    await eventually(async () => {
      const { workloads } = await daemon.json(`/workloads?namespace=${CALM}`);
      // One that was deleted while blocked is listed, with no members, for as long as its spell lasts.
      const found = (workloads as { states: Record<string, number>; [field: string]: unknown }[])
        .filter(({ name, states }) => name !== MINUTELY.metadata.name && Object.values(states).some(Boolean))
        .map(({ kind, name, phase, ready, desired }) => `${kind}/${name} ${phase} ${ready}/${desired}`);
      expect(found.sort()).toEqual(expected.sort());
      expect(await daemon.json(`/members?namespace=${CALM}&blocked=true`)).toMatchObject({ members: [] });
    }, 15);
  });
});

test.each(LATE)("%s is never blocked while no probe is due", async (name) => {
  expectNone(seen(CALM, /^holdup_/).filter(({ labels }) => labels.workload === name));
  const { members } = await daemon.json(`/members?namespace=${CALM}&workload=${name}`);
  expect(members).toMatchObject([{ state: "Ready", blocked: false }]);
  expect(members[0].secondsInState.Starting).toBeGreaterThan(STUCK_AFTER);
});

describe("the run", () => {
  test("had a rollout that outlasted the threshold, each pod of which was slow", () => {
    const warmUps = pods.of(GRADUAL.name).map((pod) => {
      const started = pod.status!.containerStatuses![0]!.state!.running!.startedAt!;
      return [started, conditionOf(pod, "Ready")!.lastTransitionTime!].map((time) => new Date(time).getTime() / 1000);
    });
    expect(warmUps.filter(([started, ready]) => ready! - started! > SLOW_AFTER)).toHaveLength(GRADUAL.pods);
    expect(Math.max(...warmUps.flat()) - Math.min(...warmUps.flat())).toBeGreaterThan(STUCK_AFTER);
  });

  test("had a CronJob that succeeded on its schedule", async () => {
    expect(await inCalm("get", "cronjob", "minutely", "-o", "jsonpath={.status.lastSuccessfulTime}")).not.toBe("");
  });

  test("was scraped several times a second, and holdup was never stale", () => {
    const { scrapes, errors } = watcher;
    expect(errors).toEqual([]);
    expect(scrapes.filter(({ fresh }) => !fresh).map(({ at }) => journal.clock(at))).toEqual([]);
    const ends = journal.entries.map(({ began, ended = began }) => ended);
    const times = [journal.entries[0]!.began, ...scrapes.map(({ at }) => at)];
    expect(times.at(-1)).toBeGreaterThan(Math.max(...ends));
    expect(scrapes.length / (times.at(-1)! - times[0]!)).toBeGreaterThan(3);
    const gaps = times.slice(1).flatMap((time, index) => {
      const last = times[index]!;
      return time - last < SLOW_AFTER ? [] : [`${journal.clock(last)} to ${journal.clock(time)}`];
    });
    expect(gaps, "times with no scrape").toEqual([]);
  });
});

describe("the same scrapes and checks", () => {
  test.each(["holdup_workload_stuck", "holdup_members_stuck", "holdup_workload_failed"])(
    "find %s on broken workloads",
    (metric) => expect(seen(CONTROL, new RegExp(metric))).not.toEqual([]),
  );

  test.each(["holdup_workload_blocked_seconds", "holdup_member_blocked_seconds"])(
    "find %s that has outgrown the operation on a broken workload",
    (metric) => {
      const ages = seen(CONTROL, new RegExp(metric)).filter(({ labels }) => labels.workload === "broken");
      expect([ages[0]!, ages.at(-1)!].map(isUnexplained)).toEqual([false, true]);
    },
  );
});
