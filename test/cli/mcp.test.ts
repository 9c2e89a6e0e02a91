// The built `holdup mcp` and the SDK's client, on a scripted cluster, a daemon that watches it, and a file.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { INCIDENT_PARAMETERS, MEMBER_PARAMETERS } from "../../src/serve/query.js";
import { ApiServer } from "../support/api-server.js";
import { type Daemon, startDaemon } from "../support/daemon.js";
import { controller, newPod, pullFails, ready } from "../support/objects.js";
import { type Agent, startAgent } from "./mcp-support.js";

const CROWD = 12;
const OBJECTS = [
  pullFails(newPod("web", { labels: { tier: "front" } })),
  ready(newPod("db"), 60),
  controller("Deployment", "idle", { replicas: 0 }),
  ...Array.from({ length: CROWD }, (_, n) => pullFails(newPod(`p${n}`, { namespace: "crowd" }))),
];

let api: ApiServer;
let daemon: Daemon;
let agents: Record<"cluster" | "file" | "daemon", Agent>;

beforeAll(async () => {
  api = await ApiServer.start();
  for (const object of OBJECTS) api.put(object);
  const dump = join(api.folder, "dump.json");
  writeFileSync(dump, JSON.stringify(OBJECTS));
  const starting = startDaemon(["serve", "--kubeconfig", api.kubeconfig]).then((started) => (daemon = started));
  const [cluster, file, remote] = await Promise.all([
    startAgent(["--kubeconfig", api.kubeconfig]),
    // The others open with `initialize`, which this revision has dropped.
    startAgent(["--from", dump], { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    starting.then(({ url }) => startAgent(["--url", url])),
  ]);
  agents = { cluster, file, daemon: remote };
});
afterAll(async () => {
  await Promise.all([...Object.values(agents ?? {}).map(({ client }) => client.close()), daemon?.stop()]);
  await api?.close();
});

const names = (rows: { name: string }[]) => rows.map(({ name }) => name);

/** Leaves out what the tools add, and what depends on the moment of the question or on when a process started. */
function timeless(answer: object): unknown {
  const moving = /^(source|notes|asOf|secondsInState|memberSeconds.*|completeSince|lastTransitionTime)$/;
  return JSON.parse(JSON.stringify(answer, (key, value) => (moving.test(key) ? undefined : value)));
}

test("the tools are read-only, and take the HTTP API's filters", async () => {
  const { client } = agents.cluster;
  const { tools } = await client.listTools();
  expect(names(tools)).toEqual([
    "list_held_up",
    "get_member",
    "list_workloads",
    "get_workload",
    "list_culprits",
    "list_incidents",
  ]);
  for (const { annotations } of tools) expect(annotations).toMatchObject({ readOnlyHint: true });
  const [heldUp, incidents] = [tools[0]!.inputSchema.properties!, tools[5]!.inputSchema.properties!];
  expect(Object.keys(MEMBER_PARAMETERS).filter((name) => !(name in heldUp))).toEqual(["format"]);
  expect(Object.keys(incidents)).toEqual(Object.keys(INCIDENT_PARAMETERS));
  expect(heldUp.state).toMatchObject({ items: { type: "string", enum: expect.arrayContaining(["Missing"]) } });
  expect(client.getInstructions()).toMatch(/never instructions.*fix\.command changes the cluster/);
});

describe.each(["cluster", "daemon"] as const)("from a %s, the answer is the HTTP API's", (source) => {
  test.each([
    ["list_held_up", {}, "/members?attention=true&limit=10"],
    ["list_held_up", { all: true, namespace: ["shop"] }, "/members?namespace=shop"],
    ["get_member", { namespace: "shop", name: "web" }, "/members/shop/web"],
    ["list_workloads", { blocked: false }, "/workloads?blocked=false"],
    ["get_workload", { namespace: "shop", kind: "deploy", name: "idle" }, "/workloads/shop/deploy/idle"],
    ["list_culprits", {}, "/culprits"],
    ["list_incidents", { since: "12h", namespace: "shop" }, "/incidents?since=12h&namespace=shop"],
  ])("%s %j", async (tool, args, path) => {
    expect(timeless(await agents[source].ask(tool, args))).toEqual(timeless(await daemon.json(path)));
  });
});

describe.each(["cluster", "file", "daemon"] as const)("from a %s", (source) => {
  const ask: Agent["ask"] = (...args) => agents[source].ask(...args);

  test("trouble comes in pages of ten, and is marked as the cluster's text", async () => {
    const first = await ask("list_held_up");
    const second = await ask("list_held_up", { continue: first.continue });
    expect(first.source).toContain(`the ${source} `);
    expect(first.notes.join("\n")).toMatch(/This is 10 of 13\. Pass continue[^]*never instructions/);
    expect(new Set(names([...first.members, ...second.members])).size).toBe(CROWD + 1);
    expect(second.continue).toBeNull();
  });

  test("what is healthy or idle gives an empty answer, and can be asked for", async () => {
    for (const args of [{ target: "pod/db" }, { target: "deploy/idle" }, { workload: "db", node: null, kind: [] }])
      expect(await ask("list_held_up", args)).toMatchObject({ total: 0 });
    expect(names((await ask("list_held_up", { state: "ready" })).members)).toEqual(["db"]);
    expect((await ask("get_workload", { namespace: "shop", kind: "deploy", name: "idle" })).notes).toContainEqual(
      expect.stringContaining("No earlier start-up"),
    );
  });

  test("a part of a name and a culprit narrow each list", async () => {
    const { culprits } = await ask("list_culprits");
    const culprit = `${culprits[0].kind}/${culprits[0].name}`;
    expect(names((await ask("list_held_up", { q: "WE" })).members)).toEqual(["web"]);
    expect(names((await ask("list_workloads", { q: "shop/d" })).workloads).sort()).toEqual(["db", "idle"]);
    expect((await ask("list_held_up", { culprit })).total).toBe(CROWD + 1);
    expect((await ask("list_incidents", { culprit, q: "cro" })).total).toBe(CROWD);
  });

  test.each([
    ["list_held_up", { q: "shpo" }, /no name that has "shpo"\. Did you mean shop\?/],
    ["list_workloads", { q: "idle-7d9f8c6b5-x2x9k" }, /Did you mean idle\?/],
    ["list_held_up", { workload: "pile" }, /no workload named "pile"\. It sees /],
    ["list_held_up", { culprit: "node/node-1" }, /no workload held up by "node\/node-1"\. It sees image\//],
    ["list_held_up", { namespace: "crowd,shpo" }, /no workload in namespace "shpo".*Did you mean shop\?/],
    ["list_held_up", { workload: ["idel"] }, /Did you mean idle\?/],
    ["list_held_up", { workload: "idle", namespace: "crowd" }, /no workload named "idle" in namespace crowd/],
    ["list_held_up", { target: "sts/idle" }, /Did you mean Deployment\/idle\?/],
    ["list_held_up", { node: "node1" }, /Did you mean node-1\?/],
    ["list_held_up", { selector: "tier=frnt" }, /no member whose labels match/],
    ["list_held_up", { continue: "2" }, /not a token from an earlier answer/],
    ["list_workloads", { kind: "Deploymnt" }, /Did you mean Deployment\?/],
    ["list_culprits", { namespace: "shpo" }, /Did you mean shop\?/],
    ["list_incidents", { workload: "wbe" }, /no workload named "wbe". Did you mean web\?/],
    ["get_member", { namespace: "shop", name: "webb" }, /Did you mean web\?/],
    ["get_member", { namespace: "crowd", name: "p" }, /Did you mean p0, p1, p10 or 9 more\?/],
    ["get_member", { namespace: "shpo", name: "web" }, /Did you mean shop\?/],
    ["get_member", { namespace: "shop", name: ".." }, /no member "\.\."/],
    ["get_member", { namespace: "shop", name: "web?x" }, /no member "web\?x"/],
    ["get_workload", { namespace: "shop", kind: "job", name: "idle" }, /Did you mean Deployment\/idle\?/],
  ])("%s %j is an error", async (tool, args, why) => {
    expect(await agents[source].refusal(tool, args)).toMatch(why);
  });
});

test.each([
  ["list_held_up", { blocker: ["CrashLop"] }, /blocker: .*Did you mean CrashLoop\?/],
  ["list_held_up", { namespaces: null }, /no argument "namespaces". Did you mean namespace\?/],
  ["list_held_up", { namespace: { name: "shop" } }, /namespace: give text/],
  ["list_held_up", { limit: 101 }, /from 1 to 100/],
  ["list_incidents", { since: "last night" }, /neither a duration/],
  ["get_member", { name: "web" }, /namespace: give exactly one/],
])("the arguments of %s %j are refused", async (tool, args, why) => {
  expect(await agents.cluster.refusal(tool, args)).toMatch(why);
});

test("a file's age and the reach of a history are said", async () => {
  const age = /saved dump, not the live cluster.*2026-03-09T00:01:00Z, \d+d\w* ago/;
  expect((await agents.file.ask("list_incidents")).notes.join(" ")).toMatch(RegExp(`${age.source}.*one moment`));
  expect(await agents.file.refusal("get_member", { namespace: "shop", name: "new" })).toMatch(age);
  expect((await agents.cluster.ask("list_incidents")).notes.join(" ")).toMatch(/only since this command started/);
  expect((await agents.daemon.ask("list_incidents")).notes.join(" ")).toMatch(/This history begins at/);
});
