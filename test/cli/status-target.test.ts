// What the built `holdup status KIND/NAME` asks of a scripted cluster.
import { expect, onTestFinished, test } from "vitest";
import { crashing } from "../diagnose/investigation/scenes.js";
import { ApiServer } from "../support/api-server.js";
import { holdup } from "../support/daemon.js";
import { type ApiObject, controller, newPod, object, pullFails, ready, unschedulable } from "../support/objects.js";

const set = (namespace: string, name = "db") => controller("StatefulSet", name, { replicas: 1 }, {}, { namespace });
const podOf = (owner: ApiObject) => newPod(`${owner.metadata.name}-0`, { owner, labels: { app: owner.metadata.name } });

async function cluster(...objects: ApiObject[]) {
  const api = await ApiServer.start({ protobuf: true });
  onTestFinished(() => api.close());
  for (const each of [...objects, ready(newPod("other", { namespace: "crowd" }))]) api.put(each);
  async function status(...args: string[]) {
    const { code, stdout, stderr } = await holdup(["status", "--kubeconfig", api.kubeconfig, "--all", ...args]);
    const lists = api.requests.filter(({ verb, resource }) => verb === "list" && resource === "pods");
    return { code, stdout, stderr, listed: lists.map(({ namespace }) => namespace || "all").sort() };
  }
  return { api, status };
}

test("it lists only the pods of the namespaces that have the target", async () => {
  const [red, blue] = [set("red"), set("blue")];
  const { status } = await cluster(red, blue, pullFails(podOf(red)), ready(podOf(blue)), set("green", "cache"));
  expect(await status("sts/db")).toMatchObject({
    stderr: expect.stringMatching(/Looked only where sts\/db is: in (red, blue|blue, red)\. -A also/),
    listed: ["blue", "red"],
    stdout: expect.stringMatching(/^red +db-0 .*NotFound[^]*^blue +db-0 +Ready/m),
  });
});

test("a root cause in another namespace is still found", async () => {
  const [web, db] = [set("shop", "web"), set("data")];
  const spec = { selector: { app: "db" }, clusterIP: "10.96.0.9", ports: [{ port: 5432 }] };
  const service = object("v1", "Service", "db", { namespace: "data" }, { spec });
  const client = crashing(podOf(web), { message: "FATAL: dial tcp db.data:5432: connect: connection refused" });
  const { status } = await cluster(web, db, service, client, pullFails(podOf(db)));
  expect(await status("sts/web")).toMatchObject({
    listed: ["all", "shop"],
    stderr: "",
    stdout: expect.stringContaining("Root cause: DependencyDown"),
  });
});

test("a pod that has no node is held against the pods of all namespaces", async () => {
  const db = set("data");
  const { status } = await cluster(db, unschedulable(podOf(db)));
  expect((await status("sts/db")).listed).toContain("all");
});

test("a workload that only its pods tell of is found by a look at everything", async () => {
  const { status } = await cluster(pullFails(podOf(set("data"))));
  expect(await status("sts/db")).toMatchObject({ listed: ["all"], stdout: expect.stringContaining("db-0") });
});

test("so is one whose kind may not be listed", async () => {
  const db = set("data");
  const { api, status } = await cluster(db, pullFails(podOf(db)));
  api.denied.add("statefulsets");
  expect(await status("sts/db")).toMatchObject({ listed: ["all"], stdout: expect.stringContaining("db-0") });
});

test("so is one whose list is cut short", async () => {
  const db = set("data");
  const { api, status } = await cluster(db, pullFails(podOf(db)));
  api.inject({ verb: "list", resource: "statefulsets" }, { cut: 0.5 });
  expect(await status("sts/db")).toMatchObject({ code: 0, listed: ["all"], stdout: expect.stringContaining("db-0") });
});

test("a server that is down gets the same advice with a target as without", async () => {
  const { api, status } = await cluster();
  await api.stop();
  const advised = { code: 2, stderr: expect.stringContaining("Check that it is running") };
  expect([await status("sts/db"), await status()]).toMatchObject([advised, advised]);
});

test.each([
  ["-A", 0],
  ["-o json", 0],
  ["--fail-if-stuck", 1],
])("with %s it also sees pods that have outlived a namesake", async (flags, code) => {
  const db = set("staging");
  const { status } = await cluster(db, ready(podOf(db)), pullFails(podOf(set("prod"))));
  const stdout = expect.stringContaining("prod");
  expect(await status("sts/db", ...flags.split(" "))).toMatchObject({ code, stdout, listed: ["all"] });
});

test("a StatefulSet's pod is also found where it was never created", async () => {
  const db = set("staging");
  const { status } = await cluster(db, ready(podOf(db)), set("prod"));
  expect((await status("pod/db-0")).stdout).toMatch(/^prod +db-0 +Missing/m);
});

test("a look has time for the evidence of 200 crashes", async () => {
  const { api, status } = await cluster(...Array.from({ length: 200 }, (_, n) => crashing(newPod(`p${n}`))));
  expect(await status()).toMatchObject({ code: 0, stderr: "" });
  expect(api.requests.filter(({ path }) => path.includes("/pods/"))).toHaveLength(200);
});
