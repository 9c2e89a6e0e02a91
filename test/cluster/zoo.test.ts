import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Member } from "../../src/model/answers.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { IMAGE, kubectl, LAB, LAB_STATE, run } from "../support/lab.js";
import { expectationsIn, verdictOf, verdictsOn } from "./expectations.js";

const SERVE = ["serve", "--slow-after", "20s"];
const expected = expectationsIn("zoo.yaml", "zoo-waiters.yaml");
const daemons: Daemon[] = [];
let early: Daemon;

async function start() {
  const daemon = await startDaemon(SERVE);
  daemons.push(daemon);
  return daemon;
}

beforeAll(async () => {
  early = await start();
  await run(join(LAB, "zoo"), []);
});
afterAll(() => Promise.all(daemons.map((daemon) => daemon.stop())));

test("a daemon that watched the zoo arrive explains all 43 workloads", async () => {
  expect(Object.keys(expected)).toHaveLength(43);
  await eventually(async () => expect(await verdictsOn(early, expected)).toEqual(expected), 120);
});

test("so does a daemon that starts afterwards", async () => {
  const late = await start();
  await eventually(async () => expect(await verdictsOn(late, expected)).toEqual(expected));
});

test("kubectl describe text gives each pod the blocker that JSON does, where it has the facts", async () => {
  const verdictsFrom = async (...command: string[]) => {
    const args = ["status", "--from", "-", "-o", "json", "--slow-after", "20s"];
    const { stdout } = await holdup(args, { input: await kubectl(...command, "-A") });
    const pods = (JSON.parse(stdout).members as Member[]).filter(({ uid }) => uid !== null);
    return Object.fromEntries(pods.map((pod) => [pod.name, verdictOf(pod)]));
  };
  // The two are read at different moments, and a container may restart in between.
  await eventually(async () => {
    const [text, json] = await Promise.all([
      verdictsFrom("describe", "pods"),
      verdictsFrom("get", "pods,events", "-o", "json"),
    ]);
    expect(Object.keys(json)).toHaveLength(40);
    expect(text).toEqual({
      ...json,
      // With no node and no event, the text has no time for these.
      "no-scheduler": "none",
      "claim-late": "none",
      // It shows no finalizers.
      finalizer: "TerminationBlocked/Unknown",
    });
  }, 30);
});

test("blockedSince holds still, and the spell is unbroken, across pull retries and restarts", async () => {
  // A new pod, whose retries are still close together. The runtime's log counts them: a kubelet drops repeated events.
  await kubectl("-n", "zoo", "run", "retried", "--image", "127.0.0.1:5000/app:retried");
  const attempts = () =>
    readFileSync(join(LAB_STATE, "containerd.log"), "utf8").match(/PullImage \S+:retried\S+ failed/g)?.length ?? 0;
  const spells = () =>
    Promise.all(
      ["retried", "image-auth", "crash", "no-exec"].map(
        async (name) => (await early.json(`/members/zoo/${name}`)).blockedSince,
      ),
    );
  await eventually(async () => expect(await spells()).toEqual(Array(4).fill(expect.any(String))));
  const [since, before] = [await spells(), attempts()];
  await eventually(() => expect(attempts()).toBeGreaterThan(before), 120);
  expect(await spells()).toEqual(since);
  for (const name of ["retried", "image-auth", "crash", "no-exec", "oom", "init-crash"]) {
    const { timeline } = await early.json(`/members/zoo/${name}`);
    const blockers: (string | null)[] = timeline.map(({ blocker }: { blocker: string | null }) => blocker);
    // On a busy machine a slow start can come first, and rightly ends when the container runs.
    const first = blockers.findIndex((type) => type === "CrashLoop" || type === "ImagePullBackOff");
    expect(first, name).toBeGreaterThanOrEqual(0);
    expect(blockers.slice(first), `${name}: ${JSON.stringify(timeline)}`).not.toContain(null);
  }
});

test("Multi-Attach names the pod and node to a daemon that never saw its event", async () => {
  await kubectl("-n", "zoo", "delete", "events", "--field-selector", "involvedObject.name=disk-waiter");
  for (const daemon of [early, await start()]) {
    const member = await daemon.json("/members/zoo/disk-waiter");
    expect(verdictOf(member)).toBe("PVInUse/MultiAttach");
    expect(member.blocker.blockedBy).toEqual([
      { kind: "Pod", namespace: "zoo", name: "disk-holder" },
      { kind: "Node", name: "node-2" },
    ]);
  }
});

test("promtool has nothing to say about the metrics", async () => {
  const metrics = await early.text("/metrics");
  expect(metrics).toContain('cause="InsufficientGPU"');
  expect(await run("sh", ["-c", "promtool check metrics 2>&1"], metrics)).toBe("");
});

test("fixing an image clears its blocker", async () => {
  await kubectl("-n", "zoo", "set", "image", "pod/image-tag", `main=${IMAGE}`);
  await eventually(async () =>
    expect(await early.json("/members/zoo/image-tag")).toMatchObject({
      state: "Ready",
      blocker: null,
      blockedSince: null,
    }),
  );
});
