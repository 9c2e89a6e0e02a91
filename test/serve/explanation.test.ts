import { expect, test } from "vitest";
import { openFile } from "../../src/cli/from-file.js";
import type { Options } from "../../src/cli/options.js";
import { list } from "../../src/diagnose/support/prose.js";
import { describeOverage } from "../../src/diagnose/support/overages.js";
import { steady } from "../../src/text/steady.js";
import { LONGEST_LABEL_BYTES, MOST_EXPLANATIONS } from "../../src/views/explanation.js";
import { crashing, deployment, dumpOf, NOW, type Scene } from "../diagnose/investigation/scenes.js";
import { save } from "../files/support.js";
import { attempt, cronJob, exits, job, jobFails } from "../support/jobs.js";
import { merge } from "../support/merge.js";
import { restarted } from "../support/restart.js";
import { newPod, pullFails, ready, T0, time, unschedulable } from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";
import { serve } from "./support.js";

const explanations = ({ measures }: Pick<Rig, "measures">) =>
  new Map(measures.workloads().map(({ namespace, ref, explanation }) => [`${namespace}/${ref.name}`, explanation]));

const OPTIONS = { slowAfter: 20, stuckAfter: 20, stuckAfterBy: new Map(), label: [], namespace: [], workloads: [] };

async function open(path: string, now?: number) {
  const file = await openFile(path, OPTIONS as unknown as Options, (warning) => expect.fail(warning), now);
  file.start();
  return file;
}

async function playDump(scene: Scene) {
  const file = await open(save(dumpOf(scene)), T0 + NOW);
  file.replay.advanceTo(T0 + NOW);
  return file;
}

const overage = (requested: string, used: string) =>
  describeOverage({ resource: "cpu", requested, used, limited: "8" });

// prettier-ignore
test.each([
  [`it would exceed quota q (${overage("2", "7")}; ${overage("500m", "7900m")}).`, "it would exceed quota q (cpu: the limit is 8; cpu: the limit is 8)."],
  ["quota q has no room for another (persistentvolumeclaims: 3 of 3 in use).", "quota q has no room for another (persistentvolumeclaims: the limit is 3)."],
  ["quota q has room for only 2Gi, while volume v has 5Gi.", "quota q has too little room, while volume v has 5Gi."],
  ["Raise quota q: this claim alone takes requests.storage to 12Gi. Or remove claims.", "Raise quota q. Or remove claims."],
  ["The pod's storage is still being filled from its image (40% done).", "The pod's storage is still being filled from its image."],
  ["DaskCluster d lacks 1 pod, and nothing says why.", "DaskCluster d lacks pods, and nothing says why."],
  ["It waits in queue q, for 2 more cpu in flavor spot and 1Gi more memory in flavor spot.", "It waits in queue q, for more cpu in flavor spot and more memory in flavor spot."],
  ["Free 1.5 CPU and 2Gi memory on node n1, and uncordon node n1.", "Free some room on node n1, and uncordon node n1."],
  ["cannot yet (it needs 4, and the scheduler gave up after placing 2).", "cannot yet (it needs 4)."],
  [`The nodes (${list(["a", "b", "c", "d", "e"])}) are cordoned.`, "The nodes (a, b, c and more) are cordoned."],
  ["none has that much free; on node n1.example.com, Deployment ml/hog holds the most.", "none has that much free; on the nearest node, Deployment ml/hog holds the most."],
  ["Last time, the pod was evicted from node n7: it was short of memory.", "Last time, the pod was evicted from its node: it was short of memory."],
  ["Volume claim web-5d9c7b8f64-x7k2p-scratch has no volume.", "Volume claim web-*-scratch has no volume."],
  [`It is in use by pod ${list(["agent-x7k2p", "agent-b2c4d", "agent-zzzzz", "agent-bbbbb"])} on n1.`, "It is in use by pod agent-* on n1."],
  ["Stop Pod ci/nightly-29384756-x7k2p and Pod ci/nightly-29384757-b2c4d.", "Stop Pod ci/nightly-*."],
  ["Last time, Job nightly-29384756 ended with DeadlineExceeded.", "Last time, Job nightly-* ended with DeadlineExceeded."],
  ["Revision 4 changed the image from a:1 to a:2; the old pods still serve.", "Revision 4 changed the image from a:1 to a:2."],
])("what passes is left out of: %s", (text, expected) => {
  expect(steady(text)).toBe(expected);
});

test.each([
  "Container main needs Secret db-https, which does not exist.",
  "Container main keeps restarting: it exited with code 137.",
  "It was killed for lack of memory, with a limit of 24Mi.",
  "The pod requests 640 CPU, and the largest suitable node has only 2.",
  "Port 8080 is already in use on node n1, whose network the pod uses.",
  "Only one pod may use claim data, and pod db-0 on node-1 has it.",
  "CronJob nightly skips its runs, because its Job nightly-29384756 has not ended.",
  "The old pods still serve, but may fail alike once they restart.",
])("what one acts on stays: %s", (text) => {
  expect(steady(text)).toBe(text);
});

test.each([
  ["examples/zoo.jsonl.gz", 30],
  ["test/workloads/fixtures/lives.jsonl.gz", 5],
  ["test/workloads/fixtures/jobs.jsonl.gz", 3],
  ["test/workloads/fixtures/buildkite.jsonl.gz", 3],
])("in %s, an explanation changes only with more than its numbers and generated names", async (path, atLeast) => {
  const file = await open(path);
  const lives = new Map<string, string[]>();
  for (let now = file.replay.scheduler.now() / 1000; now <= file.newest; now += 2) {
    file.replay.advanceTo(now);
    for (const [name, explanation] of explanations(file)) {
      const [texts, text] = [lives.get(name) ?? [], JSON.stringify(explanation)];
      if (explanation && texts.at(-1) !== text) lives.set(name, [...texts, text]);
    }
  }
  expect(lives.size).toBeGreaterThanOrEqual(atLeast);
  const series = [...lives.values()].flat();
  // A wait, what the kubelet reports, and what lies behind that.
  expect([...lives].filter(([, texts]) => texts.length > 3)).toEqual([]);
  for (const texts of lives.values())
    expect(new Set(texts.map((text) => text.replace(/\S*\d\S*/g, ""))).size, texts.join("\n")).toBe(texts.length);
  expect(series.filter((text) => /\d of \d|\d%|\d\d:\d\d:\d\d|lacks \d|[Pp]od \S+-[^aeiou\W]{5}\b/.test(text))).toEqual(
    [],
  );
});

test("it begins when the workload is stuck, and stays the same through the spell's last minute and a restart", async () => {
  const pod = newPod("web");
  const world = rig([pullFails(pod)]).at(200);
  expect(explanations(world)).toEqual(new Map([["shop/web", undefined]]));
  const stuck = explanations(world.at(400));
  const { summary, blocker } = world.member("web");
  expect(stuck.get("shop/web")).toEqual({ summary, hint: blocker!.hint });
  expect(explanations(world.put(ready(pod, 400)).at(450))).toEqual(stuck);
  expect(explanations(await restarted(world, [ready(pod, 400)], 455))).toEqual(stuck);
  expect(explanations(world.at(470)).size).toBe(0);
});

test("a CronJob whose runs fail alike has the same few texts, without their names or anyone else's words", () => {
  const owner = cronJob("nightly");
  const world = rig([owner]);
  const texts = new Set<string>();
  for (let born = 0; born < 5 * 3600; born += 3600) {
    const run = job(`nightly-${29_000_000 + born / 60}`, { owner, born });
    const pod = attempt(run, born);
    const terminated = { exitCode: 4, message: "OWN WORDS", finishedAt: time(born + 5) };
    const died = merge(exits(pod, born + 5, 4), {
      status: { containerStatuses: [{ name: "app", state: { terminated } }] },
    });
    const failed = JSON.parse(
      JSON.stringify(jobFails(run, born + 5, "Other")).replace('"reason"', '"message":"OWN WORDS","reason"'),
    );
    world
      .at(born)
      .put(run, pod)
      .at(born + 5)
      .put(died, failed)
      .at(born + 1000);
    texts.add((explanations(world).get("shop/nightly") as { summary: string }).summary);
  }
  expect([...texts]).toEqual([
    expect.stringMatching(/^Its last Job has failed\. Container app exited with code 4\./),
    expect.stringMatching(/^One run after another fails\. Last time, container app exited with code 4\./),
  ]);
  expect([...texts].join()).not.toMatch(/OWN WORDS|nightly-/);
});

test.each([
  [2, [{ born: 0, pods: [ready, ready] }]],
  [0, [{ born: 0, pods: [] }]],
  [undefined, []],
])("the old pods that are ready are %s", async (expected, older) => {
  const bad = { born: 800, container: { image: "registry.example.com/app:2" }, pods: [crashing] };
  const { measures } = await playDump(deployment([...older, bad]));
  expect(measures.workloads()).toMatchObject([{ blockedSeconds: expect.any(Number), oldReady: expected }]);
});

test("the cap keeps the longest stuck, and counts the rest", async () => {
  const pods = Array.from({ length: MOST_EXPLANATIONS + 2 }, (_, index) => {
    const born = index < 2 ? 10 : 0;
    return unschedulable(newPod(`p${index}`, { born }), born);
  });
  const scrape = await (await serve(rig(pods, { start: 400 }))).text("/metrics");
  expect(scrape.match(/^holdup_workload_explanation/gm)).toHaveLength(MOST_EXPLANATIONS);
  expect(scrape).not.toMatch(/^holdup_workload_explanation.*workload="p[01]"/m);
  expect(scrape).toContain("holdup_explanation_series_dropped 2\n");
});

test("a long sentence is cut between characters", () => {
  const gates = ["a", "b", "c"].map((letter) => ({ conditionType: letter + "𝒳".repeat(100) }));
  const pod = ready(newPod("web"), 5);
  const gated = JSON.parse(JSON.stringify(pod));
  gated.spec.readinessGates = gates;
  gated.status.conditions.find(({ type }: { type: string }) => type === "Ready").status = "False";
  const { summary } = explanations(rig([gated], { start: 1000 })).get("shop/web") as { summary: string };
  expect(summary).toMatch(/^The containers are ready.*𝒳\.\.\.$/u);
  expect(Buffer.byteLength(summary)).toBeLessThanOrEqual(LONGEST_LABEL_BYTES);
});
