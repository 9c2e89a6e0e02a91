// What the tools say when their source is out of reach, partial or old.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ClusterWatcher } from "../../src/cli/mcp/cluster.js";
import { daemonSource } from "../../src/cli/mcp/daemon.js";
import { fileSource } from "../../src/cli/mcp/file.js";
import { ReadQueue } from "../../src/engine/read-queue.js";
import { ApiServer } from "../support/api-server.js";
import { newPod, pullFails, ready, T0, time } from "../support/objects.js";
import { agentWith, optionsOf } from "./mcp-support.js";

const WEB = pullFails(newPod("web"));
const FRESH = { asOf: time(0), stale: false, unavailableSources: [] };

let api: ApiServer;
beforeEach(async () => {
  api = await ApiServer.start();
  vi.spyOn(console, "error").mockImplementation(() => undefined);
});
afterEach(async () => {
  await api.close();
  vi.restoreAllMocks();
});

async function onCluster(args: string[] = [], { seconds = 30, mayNarrow = true } = {}) {
  return agentWith(new ClusterWatcher(await optionsOf("--kubeconfig", api.kubeconfig, ...args), mayNarrow, seconds));
}
const onDaemon = (flags = {}, namespaces: string[] = [], seconds = 30) =>
  agentWith(daemonSource({ url: api.url, ...flags }, namespaces, seconds));
const onFile = async (path: string, args: string[] = [], now?: number) =>
  agentWith(fileSource(path, await optionsOf(...args), now, 30));
const soon = <T>(check: () => Promise<T>) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

test("a missing kubeconfig is each call's error, until it is there", async () => {
  renameSync(api.kubeconfig, `${api.kubeconfig}.away`);
  const { ask, refusal } = await onCluster();
  expect(await refusal("list_held_up")).toContain(api.kubeconfig);
  api.writeKubeconfig();
  expect(await ask("list_held_up")).toMatchObject({ total: 0 });
});

test("a cluster that refuses connections is an error with the cause", async () => {
  await api.stop();
  expect(await (await onCluster()).refusal("list_culprits")).toMatch(/no picture.*Check that it is running/);
});

test("a cluster that does not answer is waited for only so long, and is answered from once it does", async () => {
  api.put(WEB);
  api.freeze();
  const { ask, refusal } = await onCluster([], { seconds: 0.05 });
  expect(await refusal("list_held_up")).toMatch(/no picture.*still being read/);
  api.thaw();
  await soon(async () => expect(await ask("list_held_up")).toMatchObject({ total: 1 }));
});

test("one pipeline follows the cluster, and remembers what was deleted", async () => {
  for (const pod of [WEB, ready(newPod("db"))]) api.put(pod);
  const { ask, refusal } = await onCluster();
  expect(await ask("list_held_up")).toMatchObject({ total: 1 });
  api.remove(WEB);
  await soon(async () => expect(await ask("list_held_up")).toMatchObject({ total: 0 }));
  expect(await refusal("get_member", { namespace: "shop", name: "web" })).toContain("deleted while blocked");
  expect(await ask("list_held_up", { departed: true, target: "pod/web" })).toMatchObject({ total: 1 });
  expect(await ask("list_incidents", { workload: "web" })).toMatchObject({ total: 1 });
  expect(api.requests.filter(({ verb, resource }) => verb === "list" && resource === "pods")).toHaveLength(1);
});

test("a stale picture says so, and gives no empty answer", async () => {
  api.put(WEB);
  const { ask, refusal } = await onCluster();
  await ask("list_held_up");
  await api.stop();
  await soon(async () => expect((await ask("list_held_up")).notes[0]).toMatch(/^Stale: /));
  expect(await refusal("list_held_up", { blocker: "CrashLoop" })).toMatch(/no all-clear\.\nStale: /);
  expect(await refusal("get_member", { namespace: "new", name: "db" })).toMatch(/Stale: /);
});

test("a source that is forbidden and a selector are said", async () => {
  api.denied.add("nodes");
  const { notes } = await (await onCluster(["-l", "tier=front"])).ask("list_held_up");
  expect(notes.join(" ")).toMatch(/Cannot read nodes.*labels match tier=front/);
});

test("an account that may not list all pods gets its context's namespace, and is told", async () => {
  api.inject({ verb: "list", namespace: "" }, { status: 403 }, Infinity);
  const { ask, refusal } = await onCluster();
  const { onlyNamespace, notes } = await ask("list_held_up");
  expect([onlyNamespace, notes.join(" ")]).toEqual(["default", expect.stringContaining("only in namespace default")]);
  expect(await refusal("list_held_up", { namespace: "shop" })).toMatch(/"shop" is outside.*may not list all pods/s);
  expect(await (await onCluster([], { mayNarrow: false })).refusal("list_held_up")).toContain("Grant list and watch");
});

test("one forbidden namespace is an error for itself, and a note for the others", async () => {
  api.put(WEB);
  api.inject({ verb: "list", namespace: "data" }, { status: 403 }, Infinity);
  const { ask, refusal } = await onCluster(["-n", "data,shop"]);
  expect((await ask("list_held_up")).notes[0]).toContain("no sight of the pods in namespace data");
  expect(await refusal("list_held_up", { namespace: "data" })).toMatch(/no picture of this namespace.*Grant/);
});

test("evidence that does not come is said to be missing", async () => {
  api.put(WEB);
  vi.spyOn(ReadQueue.prototype, "isBusy", "get").mockReturnValue(true);
  const { ask } = await onCluster([], { seconds: 0.1 });
  expect((await soon(() => ask("list_held_up"))).notes.join(" ")).toContain("some root causes may be missing");
});

test("a file is read when it is there, and again when it changes", async () => {
  const path = join(api.folder, "dump.json");
  const { ask, refusal } = await onFile(path, ["-n", "shop"], T0 + 3600);
  expect(await refusal("list_held_up")).toContain("cannot be read");
  writeFileSync(path, JSON.stringify([WEB]));
  expect(await ask("list_held_up")).toMatchObject({ asOf: time(3600), members: [{ stuck: true }] });
  expect(await refusal("list_held_up", { namespace: "shpo" })).toMatch(/outside.*Did you mean shop/);
  writeFileSync(path, JSON.stringify([ready(newPod("web"))]));
  expect(await ask("list_held_up")).toMatchObject({ total: 0 });
});

test("a daemon of an earlier release is said to have no incidents and no start-up times", async () => {
  const detail = "There is no such route. Try /members, /workloads, /culprits or /metrics.";
  api.routes.set("GET /incidents", () => ({ code: 404, detail }));
  api.routes.set("GET /workloads/shop/deploy/web", () => ({ ...FRESH, name: "web" }));
  const { ask, refusal } = await onDaemon();
  expect(await refusal("list_incidents")).toContain("earlier release, which keeps no incidents");
  const { notes } = await ask("get_workload", { namespace: "shop", kind: "deploy", name: "web" });
  expect(notes.join(" ")).toContain("earlier release, which keeps no start-up times");
});

test("a daemon is asked within -n, with the token as it is now", async () => {
  const tokenFile = join(api.folder, "token");
  const members = [{ blocker: { fix: { command: "kubectl uncordon big-1" } } }];
  api.routes.set("GET /members", () => ({ ...FRESH, total: 1, members }));
  const { ask } = await onDaemon({ tokenFile }, ["shop"]);
  for (const token of ["old", "new"]) {
    writeFileSync(tokenFile, token);
    expect((await ask("list_held_up")).notes.join(" ")).toContain("fix.command changes the cluster");
    const headers = { authorization: `Bearer ${token}` };
    expect(api.requests.at(-1)).toMatchObject({ query: { namespace: "shop" }, headers });
  }
});

test("no members is no all-clear beside a blocked workload, or while access is being checked", async () => {
  api.routes.set("GET /members", () => ({ ...FRESH, total: 0, members: [] }));
  api.routes.set("GET /workloads", ({ query }) => ({ ...FRESH, total: query.blocked ? 2 : 9, workloads: [] }));
  api.routes.set("GET /culprits", () => ({ ...FRESH, accessIncomplete: true, total: 0, culprits: [] }));
  const { ask, refusal } = await onDaemon();
  expect((await ask("list_held_up")).notes.join(" ")).toContain("list_workloads has 2 blocked workloads");
  expect(await refusal("list_culprits")).toMatch(/no all-clear.*still being checked/s);
});

test("a daemon that is not ready, silent or gone is an error with the cause", async () => {
  api.routes.set("GET /members", () => ({ code: 503, detail: "holdup has no full picture yet." }));
  const { refusal } = await onDaemon();
  expect(await refusal("list_held_up")).toContain("says: holdup has no full picture yet.");
  api.freeze();
  expect(await (await onDaemon({}, [], 0.05)).refusal("list_held_up")).toContain("no answer came in 0.05 seconds");
  await api.stop();
  expect(await refusal("list_held_up")).toContain("cannot be reached");
});
