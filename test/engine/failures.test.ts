// Workloads that have died, and trouble that no single pod holds for long.
import { describe, expect, test } from "vitest";
import { savedItems } from "../../src/sinks/state/items.js";
import { attempt, cronJob, evicted, exits, job, jobFails, jobSucceeds } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import {
  type ApiObject,
  controller,
  deleting,
  event,
  newPod,
  object,
  pullFails,
  pullFailure,
  QUOTA,
  ready,
  time,
} from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

const causes = (world: Rig, name: string) =>
  world.workload(name).failure?.blockers.map(({ type, cause, members }) => `${members} ${type}/${cause}`);
const witnessed = (world: Rig) => world.measures.workloads().map(({ failure }) => failure?.witnessed);

function restart({ pipeline, engine }: Rig, objects: ApiObject[], start: number) {
  const items = JSON.parse(JSON.stringify([...savedItems(pipeline)].filter(Boolean)));
  return rig(objects, { start, saved: { savedAt: engine.clock.now(), items } });
}

describe("a Job that dies", () => {
  const owner = job("train");
  const pod = pullFails(newPod("train-a", { owner }));
  const dead = jobFails(owner, 100, "DeadlineExceeded");

  test.each([
    ["after", (world: Rig) => world.put(dead).put(deleting(pod, 100)).delete(pod)],
    ["before", (world: Rig) => world.put(deleting(pod, 100)).delete(pod).put(dead)],
  ])("keeps what held up its pod, which is deleted %s that is said", (_, end) => {
    const world = end(rig([owner, pod]).at(100)).at(5000);
    expect(world.workload("train")).toMatchObject({
      blocked: false,
      summary: expect.stringMatching(/^It has failed. It was stopped at its deadline. Image .* cannot be pulled/),
      failure: {
        reason: "DeadlineExceeded",
        at: time(100),
        blockers: [{ cause: "NotFound", members: 1, command: "kubectl describe job train -n shop" }],
      },
    });
    expect(world.model.halted({}).haltedTotal).toBe(1);
    const after = restart(world, [dead], 5010);
    expect([causes(after, "train"), witnessed(after)]).toEqual([["1 ImagePullBackOff/NotFound"], [true]]);
    expect(world.delete(dead).measures.workloads()).toEqual([]);
  });

  test("keeps the exit code of a pod that was deleted at its first restart", () => {
    const lastState = { terminated: { exitCode: 4, startedAt: time(1), finishedAt: time(9) } };
    const restarted = merge(attempt(owner, 0), {
      spec: { restartPolicy: "OnFailure" },
      status: { containerStatuses: [{ name: "app", restartCount: 1, lastState, state: { running: {} } }] },
    });
    const world = rig([owner, attempt(owner, 0)]).at(10);
    world.put(restarted, jobFails(owner, 10), deleting(restarted, 10)).delete(restarted);
    expect(world.workload("train").failure?.blockers).toMatchObject([
      { summary: "Container app exited with code 4.", hint: expect.stringContaining("has been deleted") },
    ]);
  });

  test("does not blame an earlier attempt for a last one that simply ran out of time", () => {
    const last = attempt(owner, 30);
    const world = rig([owner, exits(attempt(owner, 0), 10, 1), last], { start: 30 }).at(100);
    expect(causes(world.put(dead).delete(last), "train")).toEqual([]);
  });

  test.each([
    [[event(owner, "FailedCreate", QUOTA, 50)], "1 CreateRejected/QuotaExceeded"],
    [[pullFailure(pod, 50), event(pod, "Failed", "Error: ImagePullBackOff", 90)], "1 ImagePullBackOff/NotFound"],
    [
      [event(pod, "FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu.", 5)],
      "1 Unschedulable/InsufficientCPU",
    ],
    [[event(pod, "Failed", 'Error: secret "db" not found', 90)], "1 ConfigError/SecretMissing"],
    [
      [
        event(pod, "BackOff", "Back-off restarting failed container app in pod x", 80),
        event(pod, "Pulled", "", 90, 90, "Normal"),
      ],
      "1 CrashLoop/Unknown",
    ],
    [[pullFailure(pod, 50), event(pod, "Pulled", "Successfully pulled", 60, 60, "Normal")], undefined],
  ])("before holdup starts is explained by the events that are left (%#)", (events, expected) => {
    const created = event(owner, "SuccessfulCreate", "Created pod: train-a", 0, 0, "Normal");
    expect(causes(rig([dead, created, ...events], { start: 200 }), "train")?.[0]).toBe(expected);
  });

  test("is news only if holdup was watching, or away for less than an hour", () => {
    expect(witnessed(rig([dead], { start: 101 }))).toEqual([false]);
    expect(witnessed(restart(rig([owner]).at(90), [dead], 120))).toEqual([true]);
    expect(witnessed(restart(rig([owner]).at(90), [dead], 9000))).toEqual([false]);
  });

  test.each([
    [
      "a Buildkite step",
      [jobFails(job("b", { annotations: { "buildkite.com/job-uuid": "1", "buildkite.com/pipeline-slug": "p" } }), 5)],
    ],
    ["a pod whose owner may try again", [exits(attempt(object("argoproj.io/v1", "Workflow", "w"), 0), 5, 1)]],
  ])("is not what %s is", (_, objects) => {
    expect(rig(objects, { start: 10 }).model.workloads({}).workloads).toMatchObject([
      { phase: "Failed", failure: null },
    ]);
  });
});

describe("a Job whose every pod fails", () => {
  /** Each pod runs for `life`, and the next comes after the controller's back-off. Gives when it was first stuck. */
  function retry(world: Rig, owner: ApiObject, failures: number, life = 2) {
    let [born, stuckAt] = [0, Infinity];
    for (let failed = 1; failed <= failures; failed++) {
      const pod = attempt(owner, born);
      world.at(born).put(pod);
      world.at(born + life).put(exits(pod, born + life, 1), merge(owner, { status: { failed } }));
      const next = born + life + 10 * 2 ** (failed - 1);
      for (let at = born + life; at <= next; at++)
        if (world.at(at).workload("retry").stuck) stuckAt = Math.min(stuckAt, at);
      born = next;
    }
    return { born, stuckAt };
  }
  const owner = job("retry");

  test("is stuck five minutes after the second, and stays so through the next attempt", () => {
    const world = rig([owner]);
    const { born, stuckAt } = retry(world, owner, 6);
    expect(stuckAt).toBe(314);
    world.put(attempt(owner, born));
    expect(world.members({ stuck: true })).toMatchObject([
      { name: `retry-${born}`, summary: "One pod after another fails. Last time, container app exited with code 1." },
    ]);
    expect(world.at(born + 125).workload("retry").blocked).toBe(false);
  });

  test.each([1, 2])("is never stuck if it fails %i times and then runs on", (failures) => {
    const world = rig([owner]);
    const { born, stuckAt } = retry(world, owner, failures, 900);
    world.put(attempt(owner, born));
    expect([stuckAt, world.at(born + 1500).workload("retry").stuck]).toEqual([Infinity, false]);
  });

  test("is not that when its policy ignores the failures", () => {
    const pods = [0, 20, 60].map((born) => exits(attempt(owner, born), born + 5, 42));
    expect(rig([owner, ...pods], { start: 70 }).workload("retry").blocked).toBe(false);
  });

  test("is not that when they were preempted", () => {
    const conditions = [{ type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" }];
    const pods = [0, 20, 60].map((born) => exits(attempt(owner, born), born + 5, 137, { conditions }));
    const counted = merge(owner, { status: { failed: 3 } });
    expect(rig([counted, ...pods], { start: 70 }).workload("retry").blocked).toBe(false);
  });
});

describe("a CronJob", () => {
  function run(world: Rig, owner: ApiObject, born: number, exitCode: number) {
    const each = job(`backup-${born}`, { owner, born });
    const pod = attempt(each, born);
    const [done, ended] = [(exitCode ? jobFails : jobSucceeds)(each, born + 5), exits(pod, born + 5, exitCode)];
    world.at(born).put(each, pod);
    world.at(born + 5).put(ended, done);
    return [done, ended];
  }
  const backup = cronJob("backup");

  test("has failed after one bad run, and is neither stuck nor failed after a good one", () => {
    const world = rig([backup]);
    run(world, backup, 10, 2);
    expect(world.at(3599).workload("backup")).toMatchObject({
      blocked: false,
      failure: { object: { kind: "Job", name: "backup-10" }, blockers: [{ facts: { exitCode: 2 } }] },
    });
    run(world, backup, 3600, 0);
    expect(world.workload("backup")).toMatchObject({ blocked: false, failure: null });
    expect(world.model.workload("shop", "job", "backup-10")?.failure?.blockers).toHaveLength(1);
  });

  test("is stuck after two, though only one is kept, until a run succeeds", () => {
    const world = rig([backup]);
    const first = run(world, backup, 10, 2);
    const second = run(world, backup, 3600, 2);
    expect(
      world
        .delete(...first)
        .at(3904)
        .workload("backup").stuck,
    ).toBe(false);
    expect(world.at(3905).members({ stuck: true })).toMatchObject([{ name: "backup-*", blocker: { cause: "Exited" } }]);
    expect(restart(world, [backup, ...second], 3920).workload("backup")).toMatchObject({
      stuck: true,
      blockedSince: time(3605),
    });
    run(world, backup, 7200, 0);
    expect(world.at(7270).workload("backup")).toMatchObject({ stuck: false, failure: null });
  });

  test.each([
    ["suspended", (world: Rig) => world.put(cronJob("backup", { suspend: true })), true],
    ["rid of its failed Job by hand", (world: Rig, last: ApiObject[]) => world.delete(...last), false],
  ])("is no longer stuck once %s", (_, mend, stillFailed) => {
    const world = rig([backup]);
    const first = run(world, backup, 10, 2);
    const last = run(world, backup, 70, 2);
    expect(
      world
        .delete(...first)
        .at(400)
        .workload("backup").stuck,
    ).toBe(true);
    const [after] = mend(world, last).at(461).model.workloads({}).workloads;
    expect([after?.stuck ?? false, Boolean(after?.failure)]).toEqual([false, stillFailed]);
  });

  test("that deletes its failed Jobs stays failed until it is deleted itself", () => {
    const tidy = cronJob("backup", { failedJobsHistoryLimit: 0 });
    const world = rig([tidy]);
    for (const born of [10, 3600]) world.delete(...run(world, tidy, born, 2));
    expect(world.at(5000).workload("backup")).toMatchObject({ stuck: true, phase: "Failed" });
    expect(causes(world, "backup")).toEqual(["1 CrashLoop/Exited"]);
    expect(world.delete(tidy).at(5300).model.workloads({}).total).toBe(0);
  });

  test("whose runs failed long before holdup started is not stuck", () => {
    const runs = [0, 60].map((born) => jobFails(job(`backup-${born}`, { owner: backup, born }), born + 5));
    const world = rig([backup, ...runs], { start: 86400 });
    expect([world.at(90000).workload("backup").blocked, witnessed(world)]).toEqual([false, [false]]);
    const mended = cronJob("backup", {}, { lastSuccessfulTime: time(130) });
    expect(world.put(mended).workload("backup").failure).toBeNull();
  });

  describe("that skips runs", () => {
    const hung = job("backup-1000", { owner: backup, born: 1000 });
    const skip = (first: number, last: number) =>
      event(backup, "JobAlreadyActive", "Not starting job", first, last, "Normal");

    test.each([
      ["in view", [backup]],
      ["not in view", []],
    ])("is stuck behind the one that hangs, with the CronJob %s", (_, cron) => {
      const world = rig([...cron, hung, attempt(hung, 1000)], { start: 1000 });
      for (let at = 1060; at < 1360; at += 60) world.at(at).put(skip(5, at));
      expect(world.at(1360).members({ stuck: true })).toMatchObject([
        { blockedSince: time(1060), blocker: { cause: "PreviousRunActive", blockedBy: [{ name: "backup-1000" }] } },
      ]);
      expect(world.put(jobSucceeds(hung, 1360)).members({ blocked: true })).toEqual([]);
    });

    test("is not blocked while the run takes no more than twice as long as usual", () => {
      const usual = jobSucceeds(job("backup-0", { owner: backup }), 900);
      const world = rig([backup, usual, hung, attempt(hung, 1000), skip(1060, 1060)], { start: 1060 });
      expect(world.at(2919).workload("backup").blocked).toBe(false);
      expect(world.at(3100).workload("backup").stuck).toBe(true);
    });
  });
});

describe("evictions", () => {
  const web = controller("ReplicaSet", "web", { replicas: 1 });
  function evict(world: Rig, times: number, life: number, { deleted = false } = {}) {
    world.put(attempt(web, 0));
    for (let at = life; at <= times * life; at += life) {
      const gone = evicted(attempt(web, at - life), at);
      world.at(at).put(gone, attempt(web, at));
      if (deleted) world.put(deleting(gone, at)).delete(gone);
    }
    return world;
  }

  test.each([
    [8, 60, false],
    [80, 5, true],
  ])("%i times, every %i s, are stuck until a pod outlives them", (times, life, deleted) => {
    const world = evict(rig([web]), times, life, { deleted });
    expect(world.workload("web")).toMatchObject({
      stuck: true,
      blockedSince: time(2 * life),
      blockers: [{ cause: "Evicted" }],
    });
    expect(world.at((times + 2) * life + 120).workload("web")).toMatchObject({ blocked: false, ready: 1 });
  });

  test.each([
    ["once", 1, 60],
    ["twice", 2, 400],
    ["every hour", 9, 3600],
  ])("%s are never stuck", (_, times, life) => {
    const world = evict(rig([web]), times, life);
    for (let at = 0; at < 2000; at += 20) expect(world.at(times * life + at).workload("web").stuck).toBe(false);
  });

  test("of many pods at once are one eviction", () => {
    const pods = [1, 2, 3].map((born) => evicted(attempt(web, born), 100 + born));
    expect(rig([web, ...pods, attempt(web, 104)], { start: 105 }).workload("web").blocked).toBe(false);
  });

  test("of last week say nothing of a new pod", () => {
    const world = evict(rig([web]), 5, 60).at(600_000);
    expect(world.put(attempt(web, 600_000)).workload("web").blocked).toBe(false);
  });
});

describe("readiness that comes and goes", () => {
  function flap(up: number, down: number, rounds: number) {
    const pod = newPod("web");
    const world = rig([ready(pod)]);
    const lost = (at: number) =>
      merge(ready(pod), {
        status: {
          conditions: [{ type: "Ready", status: "False", lastTransitionTime: time(at) }],
          containerStatuses: [{ name: "app", state: { running: { startedAt: time(0) } } }],
        },
      });
    const back = (at: number) =>
      merge(ready(pod), { status: { conditions: [{ type: "Ready", status: "True", lastTransitionTime: time(at) }] } });
    for (let at = 0; at < rounds * (up + down); at += up + down) {
      world.at(at + up).put(lost(at + up));
      world.at(at + up + down).put(back(at + up + down));
    }
    return world;
  }

  test("is stuck when it is gone most of the time, and clears when it stays", () => {
    const world = flap(8, 14, 20);
    expect(world.member("web")).toMatchObject({ stuck: true, blockedSince: time(52), blocker: { cause: "Flapping" } });
    expect(world.at(440 + 68).picture()).toEqual({ web: "Ready" });
  });

  test("is nothing when it is gone for moments", () => {
    expect(flap(60, 5, 20).workload("web").blocked).toBe(false);
  });

  test("does not become stuck after its last outage", () => {
    const world = flap(240, 125, 3);
    expect(world.at(1095 + 290).member("web")).toMatchObject({ blocked: true, stuck: false });
  });
});

describe("a rollout", () => {
  const status = { observedGeneration: 1, replicas: 1, readyReplicas: 1 };
  const overdue = {
    type: "Progressing",
    status: "False",
    reason: "ProgressDeadlineExceeded",
    lastTransitionTime: time(9),
  };

  test.each([
    [{ paused: true }, { updatedReplicas: 0 }, "DeploymentPaused"],
    [{ paused: true }, { updatedReplicas: 1 }, undefined],
    [{ paused: true, replicas: 3 }, { updatedReplicas: 1 }, undefined],
    [{}, { conditions: [overdue] }, "ProgressDeadlineExceeded"],
  ])("with %j and %j has halted for %s", (spec, more, reason) => {
    const { model } = rig([controller("Deployment", "web", spec, { ...status, ...more })], { dump: true });
    expect(model.halted({}).haltedWorkloads[0]?.conditions[0]?.reason).toBe(reason);
  });
});
