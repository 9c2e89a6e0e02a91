import { createHash } from "node:crypto";
import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { StateSaver } from "../../src/sinks/state/saver.js";
import {
  backsOff,
  controller,
  newPod,
  pullFailure,
  ready,
  T0,
  time,
  unschedulable,
  waiting,
} from "../support/objects.js";
import { rig } from "../support/rig.js";

function disk(cluster = "lab") {
  const folder = mkdtempSync(join(tmpdir(), "holdup-state-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "state.jsonl");
  const warnings: string[] = [];
  return { folder, path, warnings, saver: new StateSaver(path, cluster, (message) => warnings.push(message)) };
}

const web = controller("ReplicaSet", "web", { replicas: 1 });
const first = newPod("web-a", { owner: web });
const second = newPod("web-b", { owner: web, born: 100 });
const slow = newPod("slow");
/** What the cluster still has at the restart. The event that gave the cause has expired. */
const NOW = [web, backsOff(second, 100), ready(slow, 90, 30)];

function history() {
  const world = rig([web, unschedulable(first), unschedulable(slow)]);
  world.at(30).put(waiting(slow, "ContainerCreating", undefined, 30));
  world.at(90).put(ready(slow, 90, 30));
  world
    .at(100)
    .delete(first)
    .put(waiting(second, "ContainerCreating", undefined, 100));
  return world.at(110).put(pullFailure(second, 110), backsOff(second, 100)).at(200);
}

function everything({ model }: ReturnType<typeof rig>) {
  const details = ["web-b", "slow"].map((name) => model.member("shop", name));
  return [details, model.members({ departed: true }), model.workloads({})];
}

/** A file of these lines, as any release could have written it. */
function writeLines(path: string, ...items: object[]) {
  const header = { format: "holdup-state", version: 1, cluster: "lab", savedAt: T0 };
  const text = [header, ...items].map((line) => `${JSON.stringify(line)}\n`).join("");
  writeFileSync(path, `${text}${JSON.stringify({ sha256: createHash("sha256").update(text).digest("hex") })}\n`);
}

test("secrets that an earlier release stored are not served", async () => {
  const { saver, path } = disk();
  const stored = readFileSync(new URL("fixtures/state-version-1.jsonl", import.meta.url), "utf8")
    .replaceAll("registry.example.com/app:1", "bob:SEKRET@registry.example.com/app:1")
    .replace(
      "0/3 nodes are available",
      String.raw`environment variable value can't contain null(\\x00): \"PW=SEKRET\"`,
    );
  writeLines(
    path,
    ...stored
      .trim()
      .split("\n")
      .slice(1, -1)
      .map((line) => JSON.parse(line)),
  );
  const saved = JSON.stringify(await saver.load());
  expect(saved).toContain("bob:[redacted]@registry.example.com/app:1");
  expect(saved).not.toContain("SEKRET");
});

test("words and lines of a later release are read as far as they can be", async () => {
  const { saver, path } = disk();
  const timeline = [{ at: T0, state: "Creating", blocker: { type: "SlowInit", cause: "Newer" } }];
  const member = { id: "a", timeline, stateSince: T0, estimated: false, wasReady: false, newer: 1 };
  writeLines(path, { forecast: {} }, { member });
  expect((await saver.load())?.items).toMatchObject([{ member: { timeline: [{ blocker: { cause: "Unknown" } }] } }]);
});

test("a restart forgets nothing", async () => {
  const { saver, path } = disk();
  const before = history();
  await saver.save(before.pipeline);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const after = rig(NOW, { start: 230, saved: await saver.load() });
  expect(everything(after.at(320))).toEqual(everything(before.at(320)));
  expect(everything(rig(NOW, { start: 320 }))).not.toEqual(everything(before));
});

test.each([
  ["as written", (text: string) => Buffer.from(text)],
  ["with a BOM and CRLF", (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
  ["in UTF-16", (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le")],
])("a file of format version 1 opens whole, %s", async (_, encode) => {
  const { saver, path, warnings } = disk();
  writeFileSync(path, encode(readFileSync(new URL("fixtures/state-version-1.jsonl", import.meta.url), "utf8")));
  const world = rig(NOW, { start: 230, saved: await saver.load() }).at(320);
  expect(warnings).toEqual([]);
  expect(world.member("web-b")).toMatchObject({ blockedSince: time(100), blocker: { cause: "NotFound" } });
  expect(world.member("slow").timeline[0]).toMatchObject({ at: time(0), cause: "InsufficientCPU" });
  expect(world.workload("web")).toMatchObject({ blockedSince: time(0), stuck: true });
  expect(world.members({ departed: true })).toMatchObject([{ name: "web-a", departedAt: time(100) }]);
});

test("a member that recovered while holdup was away is not blocked by its saved spell", async () => {
  const { saver } = disk();
  await saver.save(history().pipeline);
  const world = rig([web, ready(second, 210, 100)], { start: 500, saved: await saver.load() });
  expect(world.member("web-b")).toMatchObject({ state: "Ready", stateSince: time(210), blocked: false });
  expect(world.workload("web").stuck).toBe(false);
});

test.each([
  ["cut short", "damaged", /ends early/, (text: string) => text.slice(0, text.lastIndexOf("{"))],
  ["cut in a line", "damaged", /not a JSON object/, (text: string) => text.slice(0, 200)],
  ["changed", "damaged", /checksum/, (text: string) => text.replace("web-a", "web-z")],
  ["something else", "damaged", /not a holdup state file/, () => '{"kind":"List"}\n'],
  ["newer", "newer", /version 2/, (text: string) => text.replace('"version":1', '"version":2')],
  ["another cluster's", "other-cluster", /another cluster/, (text: string) => text.replace('"lab"', '"prod"')],
])("a file that is %s is set aside, not overwritten", async (_, label, why, spoil) => {
  const { saver, folder, path, warnings } = disk();
  await saver.save(history().pipeline);
  const spoilt = spoil(readFileSync(path, "utf8"));
  writeFileSync(path, spoilt);
  expect(await saver.load()).toBeUndefined();
  await saver.save(history().pipeline);
  const aside = readdirSync(folder).find((name) => name.includes(`.${label}-`))!;
  expect(readFileSync(join(folder, aside), "utf8")).toBe(spoilt);
  expect([warnings, saver.errors]).toEqual([[expect.stringMatching(why)], 1]);
  expect(await saver.load()).toBeDefined();
});

test.skipIf(process.platform !== "linux")("a full disk is logged and counted, and the last file stays", async () => {
  const { saver, path, warnings } = disk();
  const world = history();
  await saver.save(world.pipeline);
  copyFileSync(path, `${path}.before`);
  symlinkSync("/dev/full", `${path}.tmp`);
  await saver.save(world.at(250).pipeline);
  expect([warnings, saver.errors]).toEqual([[expect.stringContaining("ENOSPC")], 1]);
  expect(readFileSync(path)).toEqual(readFileSync(`${path}.before`));
  await saver.save(world.pipeline);
  expect(readFileSync(path)).not.toEqual(readFileSync(`${path}.before`));
});

test("a change is on disk within 30 s, and a calm cluster is not written again", async () => {
  const { saver } = disk();
  const world = rig([ready(slow)], { saver });
  const savedAfter = async (from: number, to: number) => {
    for (let second = from; second <= to; second++) {
      world.at(second);
      await saver.lastWrite;
      await nextTurn();
    }
    return (await saver.load())!;
  };
  const { savedAt } = await savedAfter(0, 0);
  expect((await savedAfter(1, 600)).savedAt).toBe(savedAt);
  world.put(unschedulable(newPod("a", { born: 600 }), 600));
  await savedAfter(600, 601);
  world.put(unschedulable(newPod("b", { born: 601 }), 601));
  expect(JSON.stringify(await savedAfter(602, 630))).toContain("Pod-shop-b");
});

test("a folder in place of the file stops the start, with advice", async () => {
  const saver = new StateSaver(disk().folder, "lab", () => undefined);
  await expect(saver.load()).rejects.toThrow(/--state-file .* not a regular file/);
});
