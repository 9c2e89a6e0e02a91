// Dumps that went through a scrubber before they were shared.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { holdup } from "../support/daemon.js";
import { controller, event as eventAbout, QUOTA } from "../support/objects.js";
import { fixture, read, save } from "./support.js";

const UID = /"uid": "[^"]*"/g;
const REAL = "3f2b8c1e-7d4a-4e9b-a6c5-0123456789ab";
const OTHER = "9a1c7e52-0b3d-4f68-8e21-ba9876543210";
const PLACEHOLDERS = ["REDACTED", "<uid>", "n/a", "", "00000000-0000-0000-0000-000000000000"];
const json = fixture("get.json");
const lines = (...values: object[]) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

const pod = (metadata: object = {}, spec: object = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "a", namespace: "shop", uid: REAL, creationTimestamp: "2024-05-01T10:00:00Z", ...metadata },
  spec: { containers: [{ name: "main", image: "app:1" }], ...spec },
  status: { phase: "Pending" },
});
const event = (about: object, lastTimestamp: string, name = "e") => ({
  metadata: { name, namespace: "shop" },
  involvedObject: { kind: "Pod", namespace: "shop", name: "a", ...about },
  type: "Warning",
  reason: "FailedMount",
  lastTimestamp,
});

/** How many UIDs there are, and which object each owner and event finds, as the engine would. */
async function links(text: string) {
  const { records, warnings } = await read(text);
  const objects = records.filter((record) => record.type !== "event");
  const found = records.map((record) => {
    if (record.type !== "event") return objects.find(({ uid }) => "owner" in record && uid === record.owner?.uid)?.name;
    const { about, lastAt } = record;
    return objects.find(
      ({ name, uid, createdAt }) => name === about.name && (about.uid ? about.uid === uid : lastAt >= createdAt),
    )?.name;
  });
  return { uids: new Set(objects.map(({ uid }) => uid)).size, found, warnings };
}

test.each(["REDACTED", REAL])("with every UID %j, the answer is that of the clean dump", async (uid) => {
  for (const text of [json, fixture("planted-secrets.json")]) {
    const answers = await Promise.all(
      [text, text.replace(UID, `"uid": "${uid}"`)].map((each) =>
        holdup(["status", "--all", "-o", "wide", "--from", save(each)]),
      ),
    );
    expect(answers[0]?.stdout).toContain("ImagePullBackOff");
    expect(answers[1]).toEqual(answers[0]);
  }
});

test("fuzz: whichever UIDs are replaced, owners and events find their objects", async () => {
  const clean = await links(json);
  expect(clean.found).toEqual(expect.arrayContaining(["web", "web-7885fb94cf", "web-7885fb94cf-zn56q"]));
  const choices = fc.array(fc.option(fc.constantFrom(...PLACEHOLDERS), { freq: 2 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(choices, async (uids) => {
      let turn = 0;
      const scrubbed = json.replace(UID, (real) => {
        const uid = uids[turn++ % uids.length];
        return uid === null ? real : `"uid": "${uid}"`;
      });
      expect(await links(scrubbed)).toEqual(clean);
    }),
  );
});

test("an earlier namesake's events stay its own: by UID where there is one, else by time", async () => {
  const found = async (...objects: object[]) => (await links(lines(...objects))).found[0];
  expect(await found(pod(), event({ uid: OTHER }, "2024-05-01T10:00:05Z"))).toBeUndefined();
  expect(await found(pod(), event({ uid: "x" }, "2024-05-01T09:00:00Z"))).toBeUndefined();
  expect(await found(pod(), event({ uid: "x" }, "2024-05-01T10:00:05Z"))).toBe("a");
});

test("events whose names were scrubbed are all read", async () => {
  const at = "2024-05-01T10:00:05Z";
  const { records } = await read(lines(pod(), event({}, at, "x"), event({ name: "b" }, at, "x")));
  expect(records.filter(({ type }) => type === "event")).toHaveLength(2);
});

test("two versions of a pod with a scrubbed UID are one pod", async () => {
  const [older, newer] = [
    pod({ uid: "x", resourceVersion: "1" }),
    pod({ uid: "x", resourceVersion: "2" }, { nodeName: "n" }),
  ];
  expect(await read(lines(newer, older, older))).toMatchObject({ pods: [{ node: "n" }], warnings: [] });
});

test("a pod that was deleted and made again is no collision", async () => {
  const again = pod({ uid: OTHER, creationTimestamp: "2024-05-01T11:00:00Z" });
  const dump = await read(lines(pod(), { type: "DELETED", object: pod() }, again));
  expect(dump).toMatchObject({ pods: [{ uid: OTHER }], warnings: [] });
});

describe("nothing vanishes without a warning", () => {
  const collision = /^2 objects are named Pod shop\/\w+, and only the newest is read/;
  const page = (more?: string) => ({ apiVersion: "v1", kind: "PodList", metadata: { continue: more }, items: [pod()] });
  test.each<[string, object[], RegExp]>([
    ["one name, two UIDs", [pod(), pod({ uid: OTHER })], collision],
    ["one name and UID, two times of creation", [pod(), pod({ creationTimestamp: "2024-05-01T09:00:00Z" })], collision],
    ["one name and UID, two nodes", [pod({}, { nodeName: "m" }), pod({}, { nodeName: "n" })], collision],
    ["a placeholder for a name", [pod({ name: "REDACTED" }), pod({ name: "REDACTED" }, { nodeName: "n" })], collision],
    ["a scrubbed kind", [pod(), { ...pod({ name: "b" }), kind: "REDACTED" }], /should be "Pod"/],
    ["a wrong group", [pod(), { ...pod({ name: "b" }), apiVersion: "core/v1" }], /should be "v1"/],
    [
      "a list that was refused",
      [pod(), { apiVersion: "v1", kind: "Status", status: "Failure", reason: "Forbidden" }],
      /answered Forbidden/,
    ],
    [
      "controllers without their pods",
      JSON.parse(json).items.filter(({ kind }: { kind: string }) => kind !== "Pod"),
      /web has pods that are not ready/,
    ],
    [
      "a refusal of a kind that was not saved",
      [pod(), eventAbout(controller("StatefulSet", "db", {}), "FailedCreate", QUOTA, 0)],
      /StatefulSet shop\/db cannot create its pods/,
    ],
    ["a first page alone", [page("abc")], /one page of a longer list/],
  ])("%s", async (_, objects, warning) => {
    expect((await read(lines(...objects))).warnings).toEqual([expect.stringMatching(warning)]);
  });

  test("but a list's pages, and a custom kind named Job, are in order", async () => {
    const job = { apiVersion: "batch.volcano.sh/v1alpha1", kind: "Job", metadata: { name: "j" } };
    expect((await read(lines(page("abc"), page(), job))).warnings).toEqual([]);
  });
});
