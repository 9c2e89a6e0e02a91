// Access rules, evidence on demand and the state file, with a real API server deciding.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { firstValueFrom } from "rxjs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/kube/connect.js";
import { clusterSource } from "../../src/sources/cluster/source.js";
import { pipelineOn } from "../sources/harness.js";
import { selfSigned } from "../support/certificate.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, kubectl, LAB_STATE } from "../support/lab.js";

const folder = mkdtempSync(join(tmpdir(), "holdup-daemon-"));
const tokens: Record<string, string> = {};

/** The registry is the culprit that both teams share. */
const brokenPod = (namespace: string, name: string, image = "127.0.0.1:5000/broken:1") => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { namespace, name },
  spec: { containers: [{ name: "app", image }], terminationGracePeriodSeconds: 0 },
});

async function start(...args: string[]) {
  const daemon = await startDaemon(["serve", ...args]);
  onTestFinished(async () => void (await daemon.stop("SIGKILL")));
  return daemon;
}

beforeAll(async () => {
  await Promise.all(["red", "blue"].map((team) => createNamespace(team)));
  await apply(brokenPod("red", "red-1"), brokenPod("blue", "blue-1"), brokenPod("blue", "blue-2"));
  await kubectl("create", "clusterrole", "scraper", "--verb=get", "--non-resource-url=/metrics");
  await apply({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "members" },
    rules: [{ apiGroups: ["holdup.dev"], resources: ["members"], verbs: ["get"] }],
  });
  for (const name of ["red", "blue", "nobody", "scraper", "everywhere"]) {
    await kubectl("create", "serviceaccount", name);
    tokens[name] = (await kubectl("create", "token", name)).trim();
  }
  const bind = (account: string, role: string, ...kind: string[]) =>
    kubectl("create", ...kind, account, `--clusterrole=${role}`, `--serviceaccount=default:${account}`);
  for (const team of ["red", "blue"]) await bind(team, "members", "-n", team, "rolebinding");
  await bind("scraper", "scraper", "clusterrolebinding");
  await bind("everywhere", "members", "clusterrolebinding");
});
afterAll(() => rmSync(folder, { recursive: true }));

describe("--auth kubernetes", () => {
  const GUARDED = ["serve", "-n", "red,blue", "--auth", "kubernetes"];
  let daemon: Daemon;
  const as = (who: string) => ({ headers: { Authorization: `Bearer ${tokens[who] ?? who}` } });
  const statusOf = async (who: string, path: string) => (await daemon.get(path, as(who))).status;

  beforeAll(async () => {
    daemon = await startDaemon(GUARDED);
    await eventually(async () =>
      expect((await daemon.json("/culprits", as("everywhere"))).culprits).toMatchObject([
        { kind: "registry", members: 3 },
      ]),
    );
  });
  afterAll(() => daemon.stop());

  test.each([
    ["red", "blue", 1],
    ["blue", "red", 2],
  ])("%s sees its own members, totals and culprits, and nothing of %s", async (team, other, members) => {
    for (const path of ["/members", "/workloads"]) expect((await daemon.json(path, as(team))).total).toBe(members);
    expect((await daemon.json("/culprits", as(team))).culprits).toMatchObject([{ kind: "registry", members }]);
    for (const path of ["/members", "/members?format=wide", "/workloads", "/"]) {
      const text = await daemon.text(path, as(team));
      expect([path, text.includes(`${team}-1`), text.includes(`${other}-1`)]).toEqual([path, true, false]);
    }
    for (const path of [`/members/${other}/${other}-1`, `/members?namespace=${other}`, "/members/none/x", "/metrics"])
      expect([path, await statusOf(team, path)]).toEqual([path, 403]);
  });

  test("those who may see members need not be able to read pods", async () => {
    await expect(kubectl("-n", "red", "get", "pods", "--token", tokens.red!)).rejects.toThrow(/forbidden/i);
  });

  test("an account with no grant sees nothing, a scraper only metrics, and probes are open", async () => {
    for (const who of ["nobody", "scraper"]) expect((await daemon.json("/members", as(who))).total).toBe(0);
    expect([await statusOf("scraper", "/metrics"), await statusOf("made-up", "/members")]).toEqual([200, 401]);
    const anonymous = await Promise.all(
      ["/healthz", "/readyz", "/members", "/metrics"].map((path) => daemon.get(path)),
    );
    expect(anonymous.map(({ status }) => status)).toEqual([200, 200, 401, 401]);
  });

  test("status --url sends its token over TLS", async () => {
    const [cert, key] = [join(folder, "tls.crt"), join(folder, "tls.key")];
    const pair = selfSigned("127.0.0.1");
    writeFileSync(cert, pair.cert);
    writeFileSync(key, pair.key);
    const secure = await startDaemon([...GUARDED, "--tls-cert", cert, "--tls-key", key], { ready: false });
    onTestFinished(async () => void (await secure.stop()));
    const ask = ["status", "--url", secure.url, "--certificate-authority", cert, "-o", "json"];
    await eventually(async () => {
      const { stdout } = await holdup(ask, { env: { HOLDUP_TOKEN: tokens.red } });
      expect(JSON.parse(stdout).members).toMatchObject([{ name: "red-1" }]);
    });
    expect(await holdup(ask)).toMatchObject({ code: 2, stderr: expect.stringContaining("token") });
  });

  test("a daemon that may not ask for reviews shows nothing, and logs what it needs", async () => {
    const account = ["--serviceaccount=default:default"];
    await kubectl("create", "clusterrolebinding", "viewer", "--clusterrole=view", ...account);
    const config = JSON.parse(await kubectl("config", "view", "--raw", "-o", "json"));
    config.users[0].user = { token: (await kubectl("create", "token", "default")).trim() };
    writeFileSync(join(folder, "kubeconfig"), JSON.stringify(config));
    const unable = await start(...GUARDED.slice(1), "--kubeconfig", join(folder, "kubeconfig"));
    expect((await unable.get("/members", as("everywhere"))).status).toBe(503);
    await eventually(() => expect(unable.log()).toContain("needs create on tokenreviews"));
  });

  test("a grant that is withdrawn stops working", async () => {
    await kubectl("-n", "red", "delete", "rolebinding", "red");
    await eventually(async () => expect((await daemon.json("/members", as("red"))).total).toBe(0), 45);
  });
});

test("evidence is read once it is wanted, and what a Role cannot grant is done without", async () => {
  await createNamespace("tenant");
  await kubectl("-n", "tenant", "create", "quota", "disks", "--hard=requests.storage=1Gi");
  await kubectl("-n", "tenant", "create", "rolebinding", "tenant", "--clusterrole=view", "--user=tenant");
  const config = JSON.parse(await kubectl("config", "view", "--minify", "--flatten", "-o", "json"));
  config.users[0].user.as = "tenant";
  const kubeconfig = join(folder, "tenant.json");
  writeFileSync(kubeconfig, JSON.stringify(config));
  const client = await connect({ kubeconfig });
  const interests = { customResources: [], annotations: new Set<string>() };
  const source = clusterSource(client, { namespaces: ["tenant"], namespaceLabels: false, interests });
  const { engine, model, settled$, running } = pipelineOn(source.changes$, client.clock, source.fetchEvidence);
  onTestFinished(() => running.unsubscribe());
  const quota = () => engine.cache.records.find("resourcequotas", "tenant", "disks");
  await eventually(() => expect(model.waitingFor()).toBeUndefined());
  expect(quota()).toBeUndefined();

  const volumes = { resource: "persistentvolumes", namespace: "" };
  engine.wants.set("a pod", [volumes, { resource: "resourcequotas", namespace: "tenant" }]);
  await firstValueFrom(settled$);
  await eventually(() => {
    expect(quota()).toMatchObject({ hard: { "requests.storage": "1Gi" } });
    expect(engine.cache.health.isAwaited(volumes)).toBe(false);
  });
  expect(engine.cache.health.wasListed("persistentvolumes", "")).toBe(false);
  expect(model.freshness()).toMatchObject({ stale: false, unavailableSources: ["nodes", "volumeattachments"] });
});

test("after kill -9, clocks, causes and departed members are as before, though the events are gone", async () => {
  await createNamespace("memory");
  await apply(...["stays", "goes"].map((name) => brokenPod("memory", name, "127.0.0.1:5000/app:nope")));
  const file = join(folder, "state.jsonl");
  const before = await start("-n", "memory", "--state-file", file);
  await eventually(async () => expect((await before.json("/members?cause=NotFound")).total).toBe(2));
  await kubectl("-n", "memory", "delete", "pod", "goes");
  await eventually(() => expect(readFileSync(file, "utf8")).toContain('{"departed"'), 45);
  const picture = async (daemon: Daemon) => {
    const { blockedSince, blocker, timeline } = await daemon.json("/members/memory/stays");
    return {
      blockedSince,
      cause: blocker?.cause,
      timeline,
      gone: (await daemon.json("/members?departed=true")).members,
    };
  };
  const known = await picture(before);
  await before.stop("SIGKILL");

  // With the kubelet held still, nothing says again why the pull failed.
  const kubelet = Number(readFileSync(join(LAB_STATE, "kubelet.pid"), "utf8"));
  process.kill(kubelet, "SIGSTOP");
  onTestFinished(() => void process.kill(kubelet, "SIGCONT"));
  const waiting = { reason: "ImagePullBackOff", message: 'Back-off pulling image "127.0.0.1:5000/app:nope"' };
  const patch = JSON.stringify([{ op: "replace", path: "/status/containerStatuses/0/state", value: { waiting } }]);
  await kubectl("-n", "memory", "patch", "pod", "stays", "--subresource=status", "--type=json", "-p", patch);
  await kubectl("-n", "memory", "delete", "events", "--all");

  const [restored, fresh] = await Promise.all([start("-n", "memory", "--state-file", file), start("-n", "memory")]);
  expect(await picture(restored)).toEqual({
    ...known,
    cause: "NotFound",
    gone: [expect.objectContaining(known.gone[0])],
  });
  expect(await picture(fresh)).toMatchObject({ cause: "Unknown", gone: [] });
});

test("two replicas write one Event, which kubectl describe finds", async () => {
  await createNamespace("twins");
  const args = ["-n", "twins", "--emit-events", "--stuck-after", "1s"];
  await Promise.all([start(...args), start(...args)]);
  const pod = brokenPod("twins", "picky");
  await apply({ ...pod, spec: { ...pod.spec, nodeSelector: { pool: "none" } } });
  // The second replica has had its turn once its Event is refused as a duplicate.
  const duplicate = /^apiserver_request_total\{code="409".*resource="events".*verb="POST"/m;
  await eventually(async () => expect(duplicate.test(await kubectl("get", "--raw", "/metrics"))).toBe(true));
  const described = await kubectl("-n", "twins", "describe", "pod", "picky");
  expect(described.split("\n").filter((line) => line.includes(" holdup "))).toEqual([
    expect.stringMatching(/Warning +HoldupStuck +\d+s +holdup +0 of 1 ready\. .*pool/),
  ]);
});
