import { mkdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fixture, freshPath, read, readPath, save } from "./support.js";

const MIB = 1024 * 1024;
const json = fixture("get.json");
const logs = fixture("cluster-info.txt");

test.each<[string, string | Buffer, string]>([
  ["truncated JSON", json.slice(0, 9000), "is truncated: it ends at line"],
  ["truncated YAML", fixture("get.yaml").slice(0, 9000), "is truncated: the YAML list that begins at line 1"],
  ["truncated gzip", gzipSync(json).subarray(0, 900), "is truncated: its gzip data ends early"],
  [
    "a dump cut inside a log",
    logs.slice(0, logs.lastIndexOf("from-a-log")),
    "is truncated: it ends inside a container's log",
  ],
  ["a table", fixture("table.txt"), "is a table from kubectl get"],
  ["a table with no headers", fixture("table.txt").replace(/.*\n/, ""), "is a table from kubectl get"],
  ["an empty file", "", "is empty"],
  ["a blank file", "\ufeff \r\n", "is empty"],
  ["kubectl's error", "error: You must be logged in to the server (Unauthorized)\n", "holds a message from kubectl"],
  ["the API's error", '{"kind":"Status","apiVersion":"v1","metadata":{},"code":403}', "holds an error from the API"],
  ["holdup's own JSON", '{"asOf":"2026-03-09T00:35:00Z","members":[]}', "is holdup's own output"],
  [
    "other kinds",
    '{"apiVersion":"v1","kind":"Service","metadata":{"name":"a"}}',
    "no usable pods or workloads, only Service",
  ],
  ["a manifest", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n", "is a manifest, with no status; holdup check"],
  ["a list of nothing readable", '{"kind":"List","items":[{"a":b}]}', "no usable pods or workloads (line 1: skipped"],
  ["prose", "Hello there.\n[]\n", "no usable pods or workloads"],
  ["a binary file", Buffer.from([137, 80, 78, 71, 0, 0, 0, 0]), "is not text"],
])("%s is refused, with the command to run instead", async (_, content, problem) => {
  const path = save(content);
  const message = await readPath(path).then(String, (error: Error) => error.message);
  expect(message).toContain(problem);
  expect(message.startsWith(`${path} `)).toBe(true);
  expect(message).toMatch(/kubectl get pods,events.* -o json > dump.json$/);
});

const laughs = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join(", ")}]`);

test.each<[string, () => string | Buffer, string]>([
  [
    "a huge JSON object",
    () => `{"items":[\n{"a":"${"x".repeat(33 * MIB)}"}]}`,
    "at line 2 that is larger than the limit of 32 MiB",
  ],
  ["a huge YAML object", () => `a:\n${"  - xxxxxxxxxxxxxxx\n".repeat(MIB / 4)}`, "larger than the limit of 4 MiB"],
  ["an endless line", () => "x".repeat(5 * MIB), "larger than the limit of 4 MiB"],
  ["a gzip bomb", () => gzipSync(Buffer.alloc(40 * MIB, "\n")), "expands more than the limit of 500 times"],
  ["deep YAML", () => `a: ${"[".repeat(50_000)}`, "nested past the limit of 100 levels"],
  ["YAML aliases that multiply", () => `a0: &a0 [x]\n${laughs.join("\n")}`, "aliases expand past the limit of 1000"],
  ["a recording in a code fence", () => `\`\`\`\n${fixture("version-1.jsonl")}`, "something before its header"],
  ["damaged gzip", () => gzipSync(json).fill(255, 10, 20), "is damaged gzip"],
  [
    "a tar archive",
    () => gzipSync(`${"dump/".padEnd(257, "\0")}${"ustar".padEnd(255, "\0")}\n${json}`),
    "is a zip or tar archive. Unpack it",
  ],
])("%s is refused", async (_, content, problem) => {
  await expect(read(content())).rejects.toThrow(problem);
});

test.each(["pod", "Pod.", "Ｐｏｄ"])("a pod whose kind is written %s is not lost in silence", async (kind) => {
  const { pods, warnings } = await read(fixture("get.yaml").replace("kind: Pod", `kind: ${kind}`));
  expect([pods.length, warnings]).toEqual([1, [`line 3: skipped an object of kind "${kind}", which should be "Pod"`]]);
});

test("a file past the size limit is refused unread", async () => {
  const path = save("");
  truncateSync(path, 4097 * MIB);
  await expect(readPath(path)).rejects.toThrow("past the limit of 4 GiB");
});

test("a path that does not exist is named", async () => {
  const path = freshPath();
  await expect(readPath(path)).rejects.toThrow(`${path} cannot be read: no such file or directory.`);
});

test("a folder is refused when it is empty, or when one of its files is truncated", async () => {
  const folder = freshPath();
  mkdirSync(folder);
  await expect(readPath(folder)).rejects.toThrow("is a folder with no usable objects");
  save(json, join(folder, "a.json"));
  await expect(readPath(save(json.slice(0, 500), join(folder, "b.json")) && folder)).rejects.toThrow(
    `${join(folder, "b.json")} is truncated`,
  );
});
