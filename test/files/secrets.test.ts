// What runtimes really wrote about pods with a SEKRET in their spec.
import { expect, test } from "vitest";
import { startError } from "../../src/resources/shared/container-status.js";
import { holdup, startDaemon } from "../support/daemon.js";
import { fixture, fixturePath, read } from "./support.js";

const PLANTED = fixturePath("planted-secrets.json");

test("no record holds a secret, so no recording or state file can", async () => {
  expect(fixture("planted-secrets.json")).toContain("SEKRET");
  expect(JSON.stringify(await read(fixture("planted-secrets.json")))).not.toContain("SEKRET");
});

test("no route or command shows one, and the causes stay", async () => {
  const daemon = await startDaemon(["serve", "--from", PLANTED]);
  try {
    const routes = ["/members", "/members?format=table", "/workloads", "/culprits", "/metrics", "/"];
    const served = await Promise.all(routes.map((route) => daemon.text(route)));
    const { stdout } = await holdup(["status", "--from", PLANTED, "-o", "wide"]);
    const checked = await holdup(["check", PLANTED]);
    expect([...served, stdout, checked.stdout, daemon.log()].join()).not.toContain("SEKRET");
    for (const text of ["StartError", "InvalidName", "its command is not in the image"])
      expect(served[0]).toContain(text);
    expect(checked.stdout).toContain("bob:[redacted]@127.0.0.1:5000/x:1");
  } finally {
    await daemon.stop();
  }
});

const MISSING = 'exec: "/app/swordfish": stat /app/swordfish: no such file or directory';
const metadata = { name: "a", namespace: "shop", creationTimestamp: "2024-05-01T10:00:00Z" };
const pod = (container: object, state: object) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata,
  spec: {
    containers: [
      { name: "other", command: ["$(A)"] },
      { name: "main", ...container },
    ],
  },
  status: { phase: "Running", containerStatuses: [{ name: "main", state }] },
});
const kept = async (object: object) => JSON.stringify((await read(JSON.stringify(object))).records);

test.each([
  [{ command: ["/app/swordfish", "$(PW)"] }, true],
  [{ command: ["/app/swordfish"], args: ["$(PW)"] }, true],
  [{}, true],
  [{ command: ["/app/$(PW)"] }, false],
  [{ args: ["/app/$(PW)"] }, false],
])("the program of %j is named: %s", async (container, isNamed) => {
  for (const state of [
    { terminated: { reason: "StartError", exitCode: 128, message: MISSING } },
    { waiting: { reason: "RunContainerError", message: MISSING } },
  ]) {
    expect((await kept(pod(container, state))).includes("swordfish")).toBe(isNamed);
  }
});

test("protobuf gives a command as bytes, which count the same", () => {
  const spec = { containers: [{ name: "main", command: [Buffer.from("/app/$(PW)")] }] };
  expect(startError(MISSING, spec, "main")).not.toContain("swordfish");
});

test("an event does not name a container's program", async () => {
  const involvedObject = { kind: "Pod", namespace: "shop", name: "a" };
  const event = { metadata, involvedObject, type: "Warning", reason: "Failed", message: `Error: ${MISSING}` };
  expect(await kept(event)).toContain("stat [redacted]: no such file");
});

test("a reason that holds a whole error is cleaned, and so is an image whose password has a space", async () => {
  const waiting = { reason: "PostStartHookError: command 'cli -a SEKRET' exited with 1: " };
  expect(await kept(pod({ image: "bob:a SEKRET@nginx" }, { waiting }))).not.toContain("SEKRET");
});
