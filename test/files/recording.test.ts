import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Writable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { TimedChange } from "../../src/resources/changes.js";
import { createRecording } from "../../src/sources/recording/write.js";
import { fixture, fixturePath, freshPath, read, readPath, save } from "./support.js";

/** Written by the first release, with every type of change and record. Never regenerate it. */
const version1 = fixture("version-1.jsonl");
const [header, ...lines] = version1.trimEnd().split("\n") as [string, ...string[]];
const changes: TimedChange[] = lines.map((line) => JSON.parse(line));
const edited = (edit: (line: string) => string) => {
  const index = lines.findIndex((line) => line.includes('"waiting"'));
  return [header, ...lines.with(index, edit(lines[index]!)), ""].join("\n");
};

async function record(path: string, written: readonly TimedChange[]) {
  const recording = await createRecording(path);
  for (const change of written) recording.write(change);
  return recording;
}

test("a version 1 recording still opens, with nothing lost", async () => {
  const input = await read(version1);
  expect(input).toMatchObject({ kind: "recording", newest: changes.at(-1)!.at, warnings: [] });
  expect(input.changes).toEqual(changes);
  expect(new Set(changes.map(({ change }) => change.type)).size).toBe(6);
  expect(new Set(input.records.map(({ type }) => type)).size).toBe(8);
});

test.each([".jsonl", ".jsonl.gz"])("what is written to %s is read back", async (extension) => {
  const path = freshPath(extension);
  const dump = await readPath(fixturePath("cluster-info"));
  await (await record(path, dump.changes)).close();
  expect(await readPath(path)).toEqual({ ...dump, kind: "recording" });
  expect(readFileSync(path)[0]).toBe(extension.endsWith(".gz") ? 0x1f : 0x7b);
});

test("a recording that passed through PowerShell reads the same", async () => {
  expect((await read(Buffer.from(`\ufeff${version1.replaceAll("\n", "\r\n")}`, "utf16le"))).changes).toEqual(changes);
});

test("an existing file is never overwritten, and a missing folder is named", async () => {
  const path = save("precious");
  await expect(createRecording(path)).rejects.toThrow(`${path}: it already exists`);
  expect(readFileSync(path, "utf8")).toBe("precious");
  await expect(createRecording(join(freshPath(), "a"))).rejects.toThrow("no such file or directory");
});

test("a failed write is reported by the next write and by close", async () => {
  const full = new Writable({ write: (_chunk, _encoding, done) => done(new Error("the disk is full")) });
  const stdout = vi.spyOn(process, "stdout", "get").mockReturnValue(full as typeof process.stdout);
  const opening = createRecording("-");
  stdout.mockRestore();
  const recording = await opening;
  await vi.waitFor(
    () => expect(() => recording.write(changes[0]!)).toThrow("standard output: the disk is full"),
    20_000,
  );
  await expect(recording.close()).rejects.toThrow("the disk is full");
});

test("a compressed recording that was never closed, as after a kill, holds what was written", async () => {
  const path = freshPath(".gz");
  const recording = await record(path, changes);
  await vi.waitFor(async () => expect((await readPath(path)).changes).toEqual(changes), 20_000);
  expect((await readPath(path)).warnings).toEqual([expect.stringContaining("cut short")]);
  await recording.close();
});

test("a recording cut inside a line opens up to the line before", async () => {
  const input = await read(version1.slice(0, -20));
  expect(input.changes).toEqual(changes.slice(0, -1));
  expect(input.warnings).toEqual([`the recording was cut short, and is read up to line ${lines.length}.`]);
});

test("one cut before the cluster was read is synced where it ends, and says so", async () => {
  const input = await read(gzipSync(version1).subarray(0, 1200));
  expect(input.changes.slice(0, -1)).toEqual(changes.slice(0, input.changes.length - 1));
  expect(input.changes.at(-1)!.change).toEqual({ type: "synced" });
  expect(input.warnings.at(-1)).toContain("members may be missing");
});

test.each([
  [
    "a newer version",
    version1.replace('"version":1', '"version":2'),
    "is a version 2 recording, and this holdup reads up to version 1",
  ],
  ["no version", version1.replace('"version":1', '"version":null'), "has a damaged header"],
  ["a header alone", header, "is a recording with no readable objects"],
  ["two recordings joined", version1 + version1, `has a second recording at line ${lines.length + 2}`],
])("%s is refused", async (_, text, problem) => {
  await expect(read(text)).rejects.toThrow(problem);
});

test("a damaged line is skipped and named", async () => {
  const input = await read(edited((line) => line.replace('"statuses":[', '"statuses":[null,')));
  expect(input.changes).toHaveLength(changes.length - 1);
  expect(input.warnings).toEqual([expect.stringMatching(/^line \d+: .*\(at change.record.statuses.0\)$/)]);
});

test("messages are cleaned again, and fields from a later release are ignored", async () => {
  const planted = '"waiting":{"later":1,"message":"\\u001b[2Jget https://me:hunter2@registry.test/v2"}';
  const input = await read(edited((line) => line.replace(/"waiting":\{[^}]*\}/, planted)));
  expect(input.warnings).toEqual([]);
  expect(JSON.stringify(input)).toContain("registry.test");
  expect(JSON.stringify(input)).not.toMatch(/hunter2|u001b|later/);
});

test.each([1, 200_000_000_000])("a line dated %d does not move the clock", async (at) => {
  const input = await read(edited((line) => line.replace(/"at":\d+/, `"at":${at}`)));
  expect(input.changes).toEqual(changes);
});

test("fuzz: with any one value replaced, every other line still reads", async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(lines.length - 1), fc.nat(), fc.json(), async (index, pick, value) => {
      const values = [...lines[index]!.matchAll(/(?<=":)(?:"[^"\\]*"|\d+|true|false|\[\]|\{\})/g)].slice(1);
      const { index: at, 0: old } = values[pick % values.length]!;
      const damaged = lines[index]!.slice(0, at) + value + lines[index]!.slice(at + old.length);
      const input = await read([header, ...lines.with(index, damaged), ""].join("\n"));
      expect(input.changes).toEqual(expect.arrayContaining(changes.toSpliced(index, 1)));
    }),
  );
});
