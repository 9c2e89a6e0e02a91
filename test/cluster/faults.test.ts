// Each test puts a daemon of its own through one fault of a real API server. A veteran lives through all that reach it.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import net, { type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { Member, MembersAnswer } from "../../src/model/answers.js";
import { type Daemon, eventually, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, lab, LAB_STATE } from "../support/lab.js";

const NAMESPACE = "faults";
const RBAC = "rbac.authorization.k8s.io";
const folder = mkdtempSync(join(tmpdir(), "holdup-faults-"));
const tokenFile = join(folder, "token");
const inside = (...args: string[]) => kubectl("-n", NAMESPACE, ...args);
const signalApi = (signal: NodeJS.Signals) =>
  process.kill(Number(readFileSync(join(LAB_STATE, "apiserver.pid"), "utf8")), signal);

const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: NAMESPACE },
  ...rest,
});
const podSpec = (image = IMAGE, rest = {}) => ({ containers: [{ name: "main", image }], ...rest });
const pod = (name: string, spec = podSpec()) => object("v1", "Pod", name, { spec });
/** Blocked at once and for good, by one cause, whatever the node and its kubelet do. */
const claimless = (name: string) =>
  pod(name, podSpec(IMAGE, { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "absent" } }] }));
const CLAIMLESS = "VolumeUnavailable/ClaimMissing";

const grant = (...resources: string[]) =>
  apply(
    object(`${RBAC}/v1`, "ClusterRole", "watcher", {
      rules: [{ apiGroups: ["*"], resources, verbs: ["list", "watch"] }],
    }),
  );

/** Writes a token that lasts until the secret `name` is deleted. */
async function issueToken(name: string) {
  await apply(object("v1", "Secret", name));
  const token = await inside("create", "token", "default", "--bound-object-kind=Secret", `--bound-object-name=${name}`);
  writeFileSync(tokenFile, token);
  return token.trim();
}

/** A way to the API server that can be cut while the server runs, and a kubeconfig with the service account's token. */
async function relay() {
  const sockets = new Set<net.Socket>();
  let open = true;
  const server = net.createServer((socket) => {
    if (!open) return void socket.destroy();
    sockets.add(socket);
    pipeline(socket, net.connect(443, "127.0.0.1"), socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const cluster = {
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    "certificate-authority": join(LAB_STATE, "api.crt"),
  };
  const kubeconfig = join(folder, "kubeconfig");
  const config = {
    "current-context": "relay",
    contexts: [{ name: "relay", context: { cluster: "relay", user: "watcher" } }],
    clusters: [{ name: "relay", cluster }],
    users: [{ name: "watcher", user: { tokenFile } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  const drop = () => sockets.forEach((socket) => socket.destroy());
  return { args: ["--kubeconfig", kubeconfig], drop, cut: () => ((open = false), drop()), mend: () => (open = true) };
}

async function serve(args: string[] = [], ready = true) {
  const daemon = await startDaemon(["serve", ...args], { ready });
  onTestFinished(async () => expect((await daemon.stop()).code).toBe(0));
  return daemon;
}

const answer = (daemon: Daemon): Promise<MembersAnswer> => daemon.json("/members");
const verdict = ({ state, blocker }: Member) => (blocker ? `${blocker.type}/${blocker.cause}` : state);
const becomes = (daemon: Daemon, expected: Partial<MembersAnswer>, seconds = 90) =>
  eventually(async () => expect(await answer(daemon)).toMatchObject(expected), seconds);

async function byName<T>(daemon: Daemon, pick: (member: Member) => T) {
  return Object.fromEntries((await answer(daemon)).members.map((member) => [member.name, pick(member)]));
}

const shows = (daemon: Daemon, expected: object) =>
  eventually(async () => expect(await byName(daemon, verdict)).toMatchObject(expected));
const picture = (daemon: Daemon) =>
  byName(daemon, (each) => [
    each.uid,
    each.count,
    each.node,
    each.workload,
    each.state,
    verdict(each),
    each.blocker?.blockedBy,
  ]);
const clocks = (daemon: Daemon) => byName(daemon, ({ stateSince, blockedSince }) => ({ stateSince, blockedSince }));

/** What must count each thing once. A new series is zero in the first scrape that has it. */
async function counters(daemon: Daemon) {
  await daemon.text("/metrics");
  const lines = await daemon.text("/metrics");
  const series = /^(holdup_blockers_total|holdup_time_to_ready_seconds_count)\{(?:.*cause="(\w+)")?.*\} (\d+)$/gm;
  const totals: Record<string, number> = {};
  for (const [, name, cause, value] of lines.matchAll(series)) {
    const key = cause ?? name!;
    totals[key] = (totals[key] ?? 0) + Number(value);
  }
  return totals;
}

/** Notes a daemon's clocks and counters, and gives the check of them for after a fault. */
async function baseline(daemon: Daemon) {
  const before = { clocks: await clocks(daemon), counters: await counters(daemon) };
  return async ({ begun = 0, gone = [] as string[] } = {}) => {
    await becomes(daemon, { stale: false, unavailableSources: [] });
    const fresh = await serve();
    await eventually(async () => expect(await picture(daemon)).toEqual(await picture(fresh)));
    const kept = Object.entries(before.clocks).filter(([name]) => !gone.includes(name));
    expect(await clocks(daemon)).toMatchObject(Object.fromEntries(kept));
    expect(await counters(daemon)).toEqual({ ...before.counters, ClaimMissing: before.counters.ClaimMissing! + begun });
  };
}

/** A daemon that has itself seen one blocker begin, so that it has something to count twice. */
async function witness(name: string, args: string[] = []) {
  const daemon = await serve(args);
  await apply(claimless(name));
  await shows(daemon, { [name]: CLAIMLESS });
  expect(await counters(daemon)).toMatchObject({ ClaimMissing: 1 });
  return { daemon, recovers: await baseline(daemon) };
}

let veteran: Daemon;
let veteranAtFirst: { clocks: object; counters: Record<string, number> };

beforeAll(async () => {
  veteran = await startDaemon(["serve"]);
  await createNamespace(NAMESPACE);
  const template = { metadata: { labels: { app: "refused" } }, spec: podSpec(IMAGE, { serviceAccountName: "absent" }) };
  await apply(
    pod("fine"),
    pod("no-image", podSpec("127.0.0.1:5000/app:absent")),
    object("apps/v1", "StatefulSet", "refused", { spec: { selector: { matchLabels: { app: "refused" } }, template } }),
    object(`${RBAC}/v1`, "ClusterRoleBinding", "watcher", {
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "watcher" },
      subjects: [{ kind: "ServiceAccount", namespace: NAMESPACE, name: "default" }],
    }),
  );
  await grant("*");
  await issueToken("first");
  await shows(veteran, {
    fine: "Ready",
    "no-image": "ImagePullBackOff/NotFound",
    "refused-0": "CreateRejected/ServiceAccountMissing",
  });
  veteranAtFirst = { clocks: await clocks(veteran), counters: await counters(veteran) };
});

afterAll(async () => {
  await veteran.stop();
  rmSync(folder, { recursive: true });
});

test("a permission withdrawn and given back", async () => {
  const way = await relay();
  const { daemon, recovers } = await witness("before-denial", way.args);
  await grant("nothing");
  // The server checks permissions only when a watch opens.
  await eventually(() => (way.drop(), expect(daemon.log()).toContain("Grant list and watch on pods")));
  await becomes(daemon, { stale: true });
  await apply(claimless("during-denial"));
  await shows(veteran, { "during-denial": CLAIMLESS });
  expect(await byName(daemon, verdict)).not.toHaveProperty("during-denial");
  await grant("*");
  await recovers({ begun: 1 });
});

test("a token that is revoked, and rotated in its file", async () => {
  const way = await relay();
  const token = await issueToken("old");
  const { daemon, recovers } = await witness("before-rotation", way.args);
  await inside("delete", "secret", "old");
  await eventually(() => expect(inside("get", "pods", `--token=${token}`)).rejects.toThrow(/logged in/));
  way.drop();
  await eventually(() => expect(daemon.text("/metrics")).resolves.toMatch(/^holdup_stale 1$/m));
  await eventually(() => expect(daemon.log()).toMatch(/"resource":"pods".*refused the credentials/));
  await apply(claimless("during-rotation"));
  await shows(veteran, { "during-rotation": CLAIMLESS });
  await issueToken("new");
  await recovers({ begun: 1 });
  expect(daemon.log()).not.toContain(token);
});

test("a freeze: stale within 45 s, and time stands still", async () => {
  const { daemon, recovers } = await witness("before-freeze");
  signalApi("SIGSTOP");
  try {
    await becomes(daemon, { stale: true }, 45);
    const frozen = await answer(daemon);
    await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(frozen.asOf) + 2000));
    expect(await answer(daemon)).toMatchObject({ asOf: frozen.asOf, members: frozen.members });
    expect((await daemon.get("/readyz")).status).toBe(200);
  } finally {
    signalApi("SIGCONT");
  }
  await recovers();
});

test("a CRD removed", async () => {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await apply(
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "rayclusters.ray.io", {
      spec: {
        group: "ray.io",
        scope: "Namespaced",
        names: { kind: "RayCluster", plural: "rayclusters" },
        versions: [{ name: "v1", served: true, storage: true, schema }],
      },
    }),
  );
  await eventually(() => apply(object("ray.io/v1", "RayCluster", "ray", { spec: { headGroupSpec: {} } })));
  const { daemon, recovers } = await witness("before-removal");
  const rays = (await answer(daemon)).members.filter(({ workload }) => workload.kind === "RayCluster");
  expect(rays.map(verdict)).toEqual(["Missing"]);
  expect(await daemon.text("/metrics")).toContain('holdup_source_up{resource="rayclusters.ray.io"} 1');
  await kubectl("delete", "crd", "rayclusters.ray.io");
  await eventually(async () => expect(await daemon.text("/metrics")).not.toContain("rayclusters.ray.io"));
  await recovers({ gone: [rays[0]!.name] });
});

test("a restart, and a daemon that starts while there is no server", async () => {
  const { daemon, recovers } = await witness("before-restart");
  signalApi("SIGKILL");
  const early = await serve([], false);
  try {
    await becomes(daemon, { stale: true });
    await eventually(() => expect(early.log()).toContain("Cannot reach the API server at https://127.0.0.1"));
    const statuses = ["/healthz", "/readyz", "/members"].map(async (path) => (await early.get(path)).status);
    expect(await Promise.all(statuses)).toEqual([200, 503, 503]);
  } finally {
    await lab("restart-api");
  }
  await recovers();
  await eventually(async () => expect(await picture(early)).toEqual(await picture(daemon)));
  // What a first list finds is not counted.
  expect(await counters(early)).not.toHaveProperty("ClaimMissing");
});

test("410 after compaction, with pods added, deleted and replaced meanwhile", async () => {
  const way = await relay();
  await apply(claimless("deleted"), claimless("replaced"));
  await shows(veteran, { deleted: CLAIMLESS, replaced: CLAIMLESS });
  const { daemon, recovers } = await witness("before-compaction", way.args);
  const old = await clocks(daemon);
  way.cut();
  await becomes(daemon, { stale: true });
  const version = await inside("get", "pod", "before-compaction", "-o", "jsonpath={.metadata.resourceVersion}");
  await inside("delete", "pod", "deleted", "replaced");
  await apply(claimless("replaced"), claimless("added"));
  await shows(veteran, { added: CLAIMLESS, replaced: CLAIMLESS });
  await lab("compact");
  await lab("restart-api");
  const resume = `/api/v1/pods?watch=true&timeoutSeconds=5&resourceVersion=${version}`;
  await eventually(async () => expect(await kubectl("get", "--raw", resume)).toContain('"code":410'));
  way.mend();
  await recovers({ begun: 2, gone: ["deleted", "replaced"] });
  const { members } = await daemon.json("/members?departed=true");
  expect(Object.fromEntries(members.map((each: Member) => [each.name, each.blockedSince]))).toEqual({
    deleted: old.deleted!.blockedSince,
    replaced: old.replaced!.blockedSince,
  });
});

test("the daemon that lived through it all has kept its clocks, and counted each pod once", async () => {
  await becomes(veteran, { stale: false, unavailableSources: [] });
  const fresh = await serve();
  await eventually(async () => expect(await picture(veteran)).toEqual(await picture(fresh)));
  // After a long outage the node controller may take a pod's readiness away for a moment, so the cluster has the last word.
  const readyAt = 'jsonpath={.status.conditions[?(@.type=="Ready")].lastTransitionTime}';
  const clusters = Date.parse((await inside("get", "pod", "fine", "-o", readyAt)).trim());
  // holdup dates a change that it watches from its arrival, which can be a moment after the kubelet's own time.
  const stateSince = expect.toSatisfy((time: string) => Math.abs(Date.parse(time) - clusters) <= 10_000);
  const fine = { blockedSince: null, stateSince };
  expect(await clocks(veteran)).toMatchObject({ ...veteranAtFirst.clocks, fine });
  const present = Object.values(await byName(fresh, verdict)).filter((each) => each === CLAIMLESS).length;
  const departed = await veteran.json("/members?departed=true&cause=ClaimMissing");
  expect(await counters(veteran)).toEqual({ ...veteranAtFirst.counters, ClaimMissing: present + departed.total });
});
