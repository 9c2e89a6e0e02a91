import { describe, expect, test } from "vitest";
import { parseFailOn } from "../../src/cli/wait/fail-on.js";
import { Referee, type Rules } from "../../src/cli/wait/referee.js";
import { sight, type Sighting } from "../../src/cli/wait/sighting.js";
import { parseWaitTarget } from "../../src/cli/wait/target.js";
import type { Member } from "../../src/model/answers.js";
import type { Blocker } from "../../src/model/blocker.js";
import type { WorkloadPhase } from "../../src/model/vocabulary.js";
import { answer, blocker, healthy, member } from "../render/answers.js";
import { rawPod, scene } from "../render/scene.js";

const seen = (phase: WorkloadPhase | undefined, ...members: Member[]): Sighting => ({
  freshness: answer([]),
  workload: phase && { phase, ready: 0, desired: 1 },
  members,
});
const blockedBy = (type: Blocker["type"], cause: Blocker["cause"], more: Partial<Member> = {}) =>
  seen("Progressing", member({ stuck: false, blocker: blocker({ type, cause }), ...more }));
const badName = blockedBy("ImagePullBackOff", "InvalidName");

/** Shows one sighting a second, the last over and over, and gives the outcome and when it came. */
function play(sightings: Sighting[], rules: Partial<Rules> = {}, failOn = "default") {
  const referee = new Referee({ timeout: 60, settle: 3, until: "ready", failOn: parseFailOn(failOn), ...rules });
  for (let second = 0; second < 1000; second++) {
    const verdict = referee.judge(sightings[second] ?? sightings.at(-1)!, second);
    if (verdict) return `${verdict.outcome} at ${second}`;
  }
  return "still waiting";
}

test.each([
  ["is missing", seen(undefined), "timeout at 60"],
  ["is hopeless", badName, "hopeless at 2"],
  ["cannot be seen", { ...seen(undefined), blind: "pods are forbidden" }, "blind at 15"],
])("with no change, looking only at the deadlines ends the wait for what %s on time", (_, sighting, outcome) => {
  const referee = new Referee({ timeout: 60, settle: 3, until: "ready", failOn: parseFailOn("default") });
  expect(referee.judge(sighting, 0)).toBeUndefined();
  const at = referee.nextDeadline(sighting, 0);
  expect([`${referee.judge(sighting, at)?.outcome} at ${at}`, play([sighting])]).toEqual([outcome, outcome]);
});

test("a workload that does not exist yet is waited for", () => {
  expect(play([seen(undefined), seen("Progressing"), seen("Ready", healthy())])).toBe("ready at 2");
  expect(play([seen(undefined)])).toBe("timeout at 60");
  expect(play([seen(undefined)], { timeout: Infinity })).toBe("still waiting");
});

test.each([
  ["DeploymentPaused", "hopeless at 2"],
  ["ProgressDeadlineExceeded", "failed at 2"],
])("a rollout that has halted with %s ends the wait, once that is confirmed", (reason, outcome) => {
  const moving = seen("Progressing", healthy());
  const conditions = [{ type: "Progressing", status: "False", reason }];
  const halted = { ...moving, workload: { ...moving.workload, conditions } } as Sighting;
  expect(play([halted])).toBe(outcome);
  expect(play([halted, moving])).toBe("timeout at 60");
  expect(play([halted], {}, "none")).toBe("timeout at 60");
});

test("a member that has only just become ready must stay so, unless time is up", () => {
  const fresh = seen("Ready", healthy(), healthy({ stateSince: "2026-03-09T00:34:58Z" }));
  expect(play([fresh, fresh, blockedBy("CrashLoop", "Exited")])).toBe("timeout at 60");
  expect(play([fresh], { settle: 2 })).toBe("ready at 0");
  expect(play([fresh], { timeout: 0 })).toBe("ready at 0");
});

test("a crash loop's ready moment is not readiness, and a pod that lingers in deletion does not spoil it", () => {
  expect(play([seen("Ready", member({ state: "Ready" }))])).toBe("timeout at 60");
  expect(play([seen("Ready", healthy(), member({ state: "Terminating" }))])).toBe("ready at 0");
});

test("a roll-up that still counts a member which is no longer ready is not believed", () => {
  const workload = { phase: "Ready", ready: 1, desired: 1 } as const;
  expect(play([{ ...seen("Ready", healthy({ state: "NotReady" })), workload }])).toBe("timeout at 60");
  expect(play([{ ...seen("Ready", healthy()), workload }])).toBe("ready at 0");
});

test("the pods of a deleted workload do not stand in for it", () => {
  expect(play([seen("Ready", healthy({ state: "Terminating" }))])).toBe("timeout at 60");
});

test.each([
  ["web", "is not KIND/NAME"],
  ["svc/web", "is not a workload"],
  ["deploymnet/web", "Did you mean deployment?"],
  ["deploy/Web", "is not a valid name"],
])("%s can never be met, so it is refused at once", (text, problem) => {
  expect(() => parseWaitTarget(text)).toThrow(problem);
});

test.each(["deployment.apps/web", "jobs/a", "rayjob/a", "job.batch.volcano.sh/a", "deployment.example.com/a"])(
  "%s is waited for",
  (text) => expect(Object.values(parseWaitTarget(text)).join("/")).toBe(text),
);

test("a Job is done when it succeeds or fails, and --for succeeded treats a bare pod so", () => {
  expect(play([seen("Progressing", healthy()), seen("Succeeded")])).toBe("succeeded at 1");
  expect(play([seen("Progressing", healthy()), seen("Failed")], {}, "CrashLoop")).toBe("failed at 1");
  expect(play([seen("Failed")], {}, "none")).toBe("timeout at 60");
  expect(play([seen("Ready", healthy()), seen("Succeeded")], { until: "succeeded" })).toBe("succeeded at 1");
});

describe("failing early", () => {
  test.each<[string, Sighting, string]>([
    ["default", badName, "hopeless at 2"],
    ["default", blockedBy("CreateRejected", "InvalidSpec"), "hopeless at 2"],
    ["default", blockedBy("ImagePullBackOff", "NotFound"), "timeout at 60"],
    ["default", blockedBy("CrashLoop", "Exited", { stuck: true }), "timeout at 60"],
    ["default", blockedBy("ImagePullBackOff", "InvalidName", { outdated: true }), "timeout at 60"],
    ["none", badName, "timeout at 60"],
    ["CrashLoop", badName, "timeout at 60"],
    ["default,CrashLoop", badName, "hopeless at 2"],
    ["crashloop", blockedBy("CrashLoop", "Unknown"), "hopeless at 2"],
    ["OOMKilled", blockedBy("CrashLoop", "OOMKilled"), "hopeless at 2"],
    ["CrashLoop/OOMKilled", blockedBy("CrashLoop", "Exited"), "timeout at 60"],
    ["Evicted", blockedBy("NodeRejected", "Evicted", { state: "Failed", blocked: false }), "timeout at 60"],
    ["stuck", blockedBy("CrashLoop", "Exited"), "timeout at 60"],
    ["stuck", blockedBy("CrashLoop", "Exited", { stuck: true }), "hopeless at 2"],
  ])("--fail-on %s, case %#", (failOn, sighting, outcome) => expect(play([sighting], {}, failOn)).toBe(outcome));

  test("a blocker that passes at once does not count", () => {
    expect(play([badName, badName, seen("Progressing"), badName, seen("Ready")])).toBe("ready at 4");
  });

  test.each(["CrashLop", "CrashLoop/NotFound", "", "constructor"])("%j is refused", (word) => {
    expect(() => parseFailOn(word)).toThrow(`"${word}" is not default`);
  });
});

describe("out of sight", () => {
  const blind = { ...seen("Ready", healthy()), blind: "the watch is down" };

  test("there is no verdict on old data, and an outage is waited out", () => {
    expect(play([seen("Progressing"), blind])).toBe("blind at 60");
    expect(play([seen("Progressing"), ...Array(30).fill(blind), seen("Ready")])).toBe("ready at 31");
  });

  test("what was never in sight is given up on early", () => expect(play([blind])).toBe("blind at 15"));

  test("only the resources that the target needs count", () => {
    const cluster = scene([rawPod("db-0", { owner: "db", minutes: 0 })]);
    const look = (kind: string, name: string) => sight(cluster.model, { namespace: "shop", kind, name });
    for (const resource of ["nodes", "statefulsets", "rayclusters.ray.io"]) cluster.lose(resource);
    expect(look("sts", "db").blind).toContain("cannot list and watch statefulsets");
    expect(look("RayCluster", "a").blind).toContain("cannot list and watch rayclusters.ray.io");
    expect(look("po", "db-0")).toMatchObject({ blind: undefined, workload: { phase: "Ready" } });
    cluster.lose("pods");
    expect(look("po", "db-0").blind).toContain("lost sight");
  });
});
