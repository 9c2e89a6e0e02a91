import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { formatTime } from "../../src/text/time.js";
import { Splitter } from "../../src/sources/dump/split.js";
import { fixture, fixturePath, freshPath, read, readPath, save } from "./support.js";

const json = fixture("get.json");
const yaml = fixture("get.yaml");
const items: { kind: string; apiVersion: string }[] = JSON.parse(json).items;
const reference = await read(json);
const lines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const list = (values: unknown[]) => ({ apiVersion: "v1", items: values, kind: "List" });
const typedLists = [...new Set(items.map((item) => item.kind))].map((kind) => {
  const own = items.filter((item) => item.kind === kind);
  const bare = own.map((item) => ({ ...item, kind: undefined, apiVersion: undefined }));
  return { apiVersion: own[0]!.apiVersion, items: bare, kind: `${kind}List` };
});

const pod = (name: string, metadata: object = {}, status: object = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: "shop", uid: name, creationTimestamp: "2024-05-01T10:00:00Z", ...metadata },
  spec: { containers: [{ name: "main", image: "app:1" }] },
  status: { phase: "Pending", ...status },
});
const names = ({ pods }: { pods: { name: string }[] }) => pods.map(({ name }) => name);

test("a dump is its objects, slimmed, all at its newest time, and then synced", () => {
  expect(names(reference)).toEqual(["oven", "web-7885fb94cf-zn56q"]);
  expect(reference.kind).toBe("dump");
  const latest = json
    .match(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g)!
    .sort()
    .at(-1);
  expect(new Set(reference.changes.map(({ at }) => formatTime(at)))).toEqual(new Set([latest]));
  expect(reference.changes.map(({ change }) => change.type).join(" ")).toMatch(/^(put )+synced$/);
  expect(json).toContain("hunter2");
  expect(JSON.stringify(reference)).not.toContain("hunter2");
});

test.each<[string, string | Buffer]>([
  ["-o yaml", yaml],
  ["JSON on one line", JSON.stringify(list(items))],
  ["JSON Lines", lines(items)],
  ["objects with nothing between them", items.map((item) => JSON.stringify(item)).join("")],
  ["an array", JSON.stringify(items, null, 2)],
  ["an array of lists", JSON.stringify(typedLists, null, 2)],
  ["objects in reverse order", lines(items.toReversed())],
  ["the same list twice", json + json],
  ["typed JSON lists that give their kind last", lines(typedLists)],
  ["typed YAML lists with no --- between them", typedLists.map((one) => stringify(one, { indentSeq: false })).join("")],
  ["YAML documents", items.map((item) => `--- # one\n${stringify(item)}...\n`).join("")],
  ["YAML objects with no --- between them", items.map((item) => stringify(item)).join("")],
  ["a YAML sequence", stringify(items)],
  ["YAML that is indented as a whole", yaml.replace(/^/gm, "    ")],
  ["YAML and then JSON", stringify(list(items.slice(0, 3))) + JSON.stringify(list(items.slice(3)), null, 2)],
  ["JSON in a Markdown fence", `\`\`\`json\n${json}\`\`\`\n`],
  ["watch events", lines(items.map((object) => ({ type: "ADDED", object })))],
  ["CRLF", yaml.replaceAll("\n", "\r\n")],
  ["no final newline", yaml.trimEnd()],
  ["two files with byte order marks, joined", `\ufeff${json}\ufeff${yaml}`],
  ["PowerShell's UTF-16", Buffer.from(`\ufeff${json.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["big-endian UTF-16 with no mark", Buffer.from(yaml, "utf16le").swap16()],
  ["gzip", gzipSync(json)],
  [
    "gzip of UTF-16, in two parts",
    Buffer.concat([json.slice(0, 99), json.slice(99)].map((part) => gzipSync(Buffer.from(part, "utf16le")))),
  ],
  ["gzip with padding after it", Buffer.concat([gzipSync(json), Buffer.alloc(100_000)])],
])("%s reads like -o json", async (_, content) => {
  const { records, newest, warnings } = await read(content);
  expect({ records, newest, warnings }).toEqual({ records: reference.records, newest: reference.newest, warnings: [] });
});

test.each(["cluster-info.txt", "cluster-info-yaml.txt", "cluster-info"])(
  "cluster-info dump (%s) is read, but not the pod that a container printed to its log",
  async (name) => {
    const dump = await readPath(fixturePath(name));
    expect(dump.warnings).toEqual([]);
    expect(dump.records.filter(({ type }) => type !== "node")).toEqual(reference.records);
    expect(dump.records.filter(({ type }) => type === "node")).toHaveLength(2);
  },
);

test("a log may end without a newline, inside a string", async () => {
  const marker = "logs for container a of pod b/c ====";
  const dump = await read(`==== START ${marker}\n{"unclosed==== END ${marker}\n${json}`);
  expect([dump.records, dump.warnings]).toEqual([reference.records, []]);
});

test("-o kyaml and events.k8s.io events read like the others, and an event in both APIs counts once", async () => {
  const events = reference.records.filter(({ type }) => type === "event");
  const dump = await read(fixture("pods.kyaml") + fixture("events-v1.json"));
  expect(dump.records).toEqual([...events, ...reference.pods]);
  expect((await read(json + fixture("events-v1.json"))).records).toEqual(reference.records);
});

test("a character whose code ends like that of a quote or a backslash is only a character", async () => {
  const dump = await read(lines([list([pod("a", { annotations: { note: "\u0122]\u010a\u015c" } }), pod("b")])]));
  expect([names(dump), dump.warnings]).toEqual([["a", "b"], []]);
});

test("an alias may refer to an anchor in an earlier item", async () => {
  const { spec } = pod("a");
  const text = stringify(list([pod("a"), { ...pod("b"), spec }, pod("c"), { ...pod("d"), spec }]));
  expect(text).toContain("spec: *");
  expect((await read(text)).pods.map((one) => one.spec.containers[0]?.image)).toEqual(Array(4).fill("app:1"));
});

test("prompts and kubectl's warnings around the objects are passed over, with a warning", async () => {
  const dump = await read(`[me@host ~]$ kubectl get pods -o json\nWarning: deprecated\n${json}error: forbidden\n`);
  expect(dump.records).toEqual(reference.records);
  expect(dump.warnings).toHaveLength(2);
  expect(dump.warnings[0]).toBe("line 1: skipped text that is neither JSON nor YAML");
});

test.each([JSON.stringify(list([])), stringify(list([])), '{"kind":"PodList","items":null}', "[]"])(
  "an empty list has no members: %j",
  async (text) => expect(await read(text)).toMatchObject({ changes: [{ change: { type: "synced" } }], warnings: [] }),
);

test("events alone come with a warning that there are no pods", async () => {
  expect((await read(fixture("events-v1.json"))).warnings).toEqual([expect.stringContaining("no pods or workloads")]);
});

describe("a malformed object spoils only itself", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => pod(name));
  const pretty = JSON.stringify(list([a, b, c]), null, 2);
  test.each([
    ["bad JSON in a list", pretty.replace('"name": "b"', '"name": b'), /^line 25: .* not valid JSON/],
    ["a lost quote", pretty.replace('"name": "b"', '"name": "b'), /not valid JSON/],
    ["bad YAML in a list", stringify(list([a, b, c])).replace("name: b", "name: [b"), /^line 16: .* not valid YAML/],
    ["a cut line of JSON Lines", `${lines([a])}${JSON.stringify(b).slice(0, 170)}\n${lines([c])}`, /^line 2: /],
    ["null", lines([list([a, null, c])]), /not a Kubernetes object/],
    ["no name", lines([a, { ...b, metadata: {} }, c]), /has no metadata.name/],
    ["a status that is text", lines([a, { ...b, status: "Running" }, c]), /status of Pod shop\/b is not an object/],
    ["no status", lines([a, { ...b, status: undefined }, c]), /shop\/b has no status/],
  ])("%s", async (_, text, warning) => {
    const dump = await read(text);
    expect(names(dump)).toEqual(["a", "c"]);
    expect(dump.warnings).toEqual([expect.stringMatching(warning)]);
  });

  test("and many of them do not flood the terminal", async () => {
    const { warnings } = await read(lines([list([a, ...Array(5000).fill(1)])]));
    expect(warnings.slice(20)).toEqual(["4980 more warnings are not shown."]);
  });
});

describe("of two versions of an object, in either order, the newer wins", () => {
  const later = "2024-05-01T11:00:00Z";
  const running = { phase: "Running" };
  test.each([
    ["by resourceVersion", pod("a", { resourceVersion: "99" }), pod("a", { resourceVersion: "100" }, running)],
    ["by its times", pod("a"), pod("a", {}, { ...running, startTime: later })],
    [
      "by creation, when it was replaced",
      pod("a", {}, { startTime: "2024-05-01T12:00:00Z" }),
      pod("a", { uid: "new", creationTimestamp: later }, running),
    ],
  ])("%s", async (_, older, newer) => {
    for (const order of [
      [older, newer],
      [newer, older],
    ]) {
      expect((await read(lines(order))).pods.map(({ phase }) => phase)).toEqual(["Running"]);
    }
  });

  test("and a watch's DELETED removes it", async () => {
    expect(names(await read(lines([pod("a"), pod("b"), { type: "DELETED", object: pod("a") }])))).toEqual(["b"]);
  });
});

describe("the time of a dump", () => {
  const newest = async (...objects: object[]) => formatTime((await read(lines(objects))).newest);

  test("is when a deletion was asked for, not when its grace ends", async () => {
    const deleted = pod("a", { deletionTimestamp: "2024-05-01T12:00:00Z", deletionGracePeriodSeconds: 3600 });
    expect(await newest(deleted)).toBe("2024-05-01T11:00:00Z");
  });

  test("follows node heartbeats, which go on while stuck pods say nothing", async () => {
    const status = { conditions: [{ type: "Ready", status: "True", lastHeartbeatTime: "2024-08-01T00:00:00Z" }] };
    const node = { apiVersion: "v1", kind: "Node", metadata: { name: "n" }, status };
    expect(await newest(pod("a"), node)).toBe("2024-08-01T00:00:00Z");
  });

  test("ignores an absurd time, and times in annotations", async () => {
    const odd = pod("b", { annotations: { time: "2024-09-01T00:00:00Z" } }, { startTime: "2099-01-01T00:00:00Z" });
    const dump = await read(lines([pod("a"), odd, pod("c", { creationTimestamp: "9999-01-01T00:00:00Z" })]));
    expect(formatTime(dump.newest)).toBe("2024-05-01T10:00:00Z");
    expect(dump.warnings).toEqual([expect.stringContaining("2099-01-01T00:00:00Z lies in the future")]);
    expect(dump.pods[2]!.createdAt).toBe(dump.newest);
  });

  test("may be in this machine's future when the whole dump is", async () => {
    const ahead = pod("a", { creationTimestamp: "2090-01-01T00:00:00Z" }, { startTime: "2090-01-01T00:05:00Z" });
    expect(await newest(ahead)).toBe("2090-01-01T00:05:00Z");
  });
});

test("in a folder, a file of another sort is passed over and a looping link is not followed", async () => {
  const folder = freshPath();
  cpSync(fixturePath("cluster-info"), folder, { recursive: true });
  save(fixture("describe.txt"), join(folder, "notes.txt"));
  save(gzipSync(lines([pod("extra")])), join(folder, "deep", "more.json.gz"));
  symlinkSync(folder, join(folder, "loop"));
  const dump = await readPath(folder);
  expect(names(dump)).toEqual(["extra", ...names(reference)]);
  expect(dump.warnings).toEqual([
    expect.stringMatching(/^passed over .*notes.txt, which is the text of kubectl describe/),
  ]);
});

test("fuzz: where the chunks of a file end makes no difference", () => {
  const tricky = pod('a\\"}]', { annotations: { items: '"items": [\\' } });
  const marker = "logs for container a of pod b/c ====";
  const text = `${lines([list([tricky, tricky]), [tricky]])}==== START ${marker}\n{\n==== END ${marker}\n${stringify(list([pod("b")]))}oops\n${lines([tricky])}`;
  const split = (sizes: number[]) => {
    const found: unknown[][] = [];
    const note = (...call: unknown[]) => void found.push(call);
    const splitter = new Splitter({ item: note, document: note, unreadable: note, problem: note, log: note });
    for (let at = 0, turn = 0; at < text.length; turn++)
      splitter.write(text.slice(at, (at += sizes[turn % sizes.length]!)));
    splitter.end();
    return found;
  };
  const whole = split([text.length]);
  expect(whole.filter(([value]) => (value as { kind?: string }).kind === "Pod")).toHaveLength(5);
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 }), (sizes) => {
      expect(split(sizes)).toEqual(whole);
    }),
  );
});

test("fuzz: a damaged dump is read or refused with advice, and never crashes the reader", async () => {
  const damage = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\n -&*!#|x'), maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(json, yaml), fc.nat(), fc.nat(200), damage, async (text, place, cut, insert) => {
      const at = place % text.length;
      const outcome = await read(text.slice(0, at) + insert + text.slice(at + cut)).then(
        ({ changes }) => changes.at(-1)?.change.type,
        (error: Error) => error.message,
      );
      expect(outcome).toMatch(/^synced$|with: kubectl get /);
    }),
  );
});
