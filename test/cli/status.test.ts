// The built `holdup status`, on a scripted cluster, a daemon that watches it, and files.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { MembersAnswer } from "../../src/model/answers.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { ApiServer } from "../support/api-server.js";
import { selfSigned } from "../support/certificate.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { controller, newPod, pullFails, ready, T0, time, unschedulable } from "../support/objects.js";

const DEMO = "examples/zoo.jsonl.gz";
/** More than a page of the API server's, or of the daemon's. */
const CROWD = 2100;
const SHOP = [
  pullFails(newPod("web", { labels: { tier: "front" } })),
  ready(newPod("db"), 60),
  controller("Deployment", "idle", { replicas: 0 }),
];
const NO_CLUSTER = { KUBECONFIG: "", HOME: "/nonexistent", KUBERNETES_SERVICE_HOST: "", COLUMNS: "" };

let api: ApiServer;
let daemon: Daemon;
const file = (name: string) => join(api.folder, name);

/** `@name` is a file of this suite's, and `DAEMON` the daemon's host and port. */
function status(line: string, env: NodeJS.ProcessEnv = {}, input?: Buffer) {
  const args = line.split(" ").map((word) => word.replace(/^@(.*)/, (_, name) => file(name)));
  const host = new URL(daemon.url).host;
  return holdup(["status", ...args.map((word) => word.replace("DAEMON", host))], {
    env: { ...NO_CLUSTER, ...env },
    input,
  });
}

async function json(...args: Parameters<typeof status>): Promise<MembersAnswer> {
  const { code, stdout, stderr } = await status(`${args[0]} -o json`, args[1], args[2]);
  expect([code, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

const TRUSTING = "--url https://DAEMON --certificate-authority @ca.pem";
const SOURCES = { cluster: "--kubeconfig @kubeconfig", daemon: `${TRUSTING} --token-file @token`, file: "--from @all" };

beforeAll(async () => {
  api = await ApiServer.start({ protobuf: true });
  const objects = [...SHOP, ...Array.from({ length: CROWD }, (_, n) => ready(newPod(`p${n}`, { namespace: "crowd" })))];
  for (const object of objects) api.put(object);
  api.routes.set("POST /apis/authentication.k8s.io/v1/tokenreviews", ({ body }) => ({
    status: { authenticated: JSON.parse(body).spec.token === "sesame", user: { username: "reader" } },
  }));
  api.routes.set("POST /apis/authorization.k8s.io/v1/subjectaccessreviews", () => ({ status: { allowed: true } }));
  const { cert, key } = selfSigned("127.0.0.1");
  const files = {
    "ca.pem": cert,
    "key.pem": key,
    token: Buffer.from("\ufeffsesame\r\n", "utf16le"),
    all: JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }),
    shop: JSON.stringify(SHOP),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(file(name), content);
  const secure = ["--auth", "kubernetes", "--tls-cert", file("ca.pem"), "--tls-key", file("key.pem")];
  daemon = await startDaemon(["serve", "--kubeconfig", api.kubeconfig, ...secure], { ready: false });
  await eventually(() => expect(daemon.log()).toContain('"Ready."'));
});
afterAll(async () => {
  await daemon?.stop();
  await api?.close();
});

test.each(Object.entries(SOURCES))("a %s gives every member as JSON, unpaged", async (_, source) => {
  const answer = await json(source);
  expect(answer).toMatchObject({ total: CROWD + 2, continue: null, stale: false, unavailableSources: [] });
  expect(new Set(answer.members.map(({ name }) => name)).size).toBe(CROWD + 2);
  expect(answer.members[0]).toMatchObject({ name: "web", blockedSince: time(0), blocker: { cause: "NotFound" } });
});

test.each(["cluster", "daemon"] as const)("a %s tells an idle workload from a misspelt one", async (from) => {
  expect((await json(`${SOURCES[from]} -n shop deploy/idle`)).members).toEqual([]);
  expect(await status(`${SOURCES[from]} -n shop deploy/idel --fail-if-stuck`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("There is no deploy/idel."),
  });
});

test("a daemon is asked for the namespace and the labels, with the token from a variable", async () => {
  const { code, stdout } = await status(`${TRUSTING} -n shop -l !tier --all --fail-if-stuck`, {
    HOLDUP_TOKEN: "sesame",
  });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^NAMESPACE .*\nshop +db +Ready .*\n\n1 member /)]);
});

test("a dump is judged at its newest time, and the table leaves out healthy members", async () => {
  expect(await status("--from @shop --fail-if-stuck")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(
      /^NAMESPACE .* SUMMARY\nshop +web +PullingImage +~?1m +no +ImagePullBackOff\/NotFound .*\n\n.* as of 2026-03-09T00:01:00Z.*\n1 healthy member not shown/,
    ),
  });
});

test("--now and --stuck-after decide what is stuck, and --fail-if-stuck then exits with 1", async () => {
  const at = (seconds: number) => status(`--from @shop --fail-if-stuck --stuck-after 1h --now ${time(seconds)}`);
  expect([(await at(3599)).code, (await at(3600)).code]).toEqual([0, 1]);
  expect((await at(30)).stderr).toContain("--now is before the dump's newest time, 2026-03-09T00:01:00Z");
});

test("standard input may be compressed UTF-16", async () => {
  const input = gzipSync(Buffer.from(`\ufeff${readFileSync(file("shop"), "utf8")}\r\n`, "utf16le"));
  expect((await json("--from - pod/web", {}, input)).members).toMatchObject([{ blocker: { cause: "NotFound" } }]);
});

test("--now goes back in a recording, and a stale picture gives no all-clear", async () => {
  const put = (pod: object) => ({ type: "put", ...slimObject(pod, { customResources: [], annotations: new Set() }) });
  const pods = { resource: "pods", namespace: "" };
  const first = [{ type: "listing", ...pods }, put(unschedulable(newPod("web"))), { type: "listed", ...pods }];
  const lines = [
    { format: "holdup-recording", version: 1 },
    ...[...first, { type: "synced" }].map((change) => ({ at: T0, change })),
    { at: T0 + 600, change: put(ready(newPod("web"), 600, 600)) },
    { at: T0 + 700, change: { type: "source", ...pods, status: "down" } },
  ];
  writeFileSync(file("recording"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  expect((await json(`--from @recording --now ${time(599)}`)).members).toMatchObject([{ stuck: true }]);
  expect(await status("--from @recording --fail-if-stuck")).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^Stale: [^]*1 healthy member/),
    stderr: expect.stringContaining("cannot be said that nothing is stuck"),
  });
});

test("a narrow terminal gets every word of a wide one, and only commands run past its edge", async () => {
  const [narrow, unlimited] = await Promise.all([
    status(`--from ${DEMO} -o wide`, { COLUMNS: "50" }),
    json(`--from ${DEMO}`),
  ]);
  expect(narrow.stdout.split("\n").filter((line) => line.length > 50 && !/^ +\$ /.test(line))).toEqual([]);
  const blocked = unlimited.members.filter((member) => member.blocked);
  expect(blocked.length).toBeGreaterThan(20);
  const squeezed = narrow.stdout.replace(/\s/g, "");
  const texts = blocked.flatMap(({ name, summary, blocker }) => [name, summary, blocker!.hint, blocker!.command]);
  expect(texts.filter((text) => text && !squeezed.includes(text.replace(/\s/g, "")))).toEqual([]);
});

test.each([
  ["--all", /kubeconfig/],
  ["--kubeconfig @kubeconfig --token sesame", /--token goes with --url/],
  [`--kubeconfig @kubeconfig --now ${time(0)}`, /--now goes with --from/],
  ["--from @shop --now yesterday", /--now: "yesterday" is not a time/],
  [`--from ${DEMO} --now 2020-01-01T00:00Z`, /no full picture as early as --now/],
  ["--from test/files/fixtures/describe-others.txt", /describe.*kubectl get/s],
  ["--url DAEMON", /If it serves TLS, use https:/],
  ["--url https://DAEMON", /self-signed.*--certificate-authority/],
  ["--url https://DAEMON --certificate-authority @token", /not a PEM certificate/],
  [TRUSTING, /Send a Kubernetes token.*--token-file/],
  [`${TRUSTING} --token expired`, /does not accept this token/],
  [`${TRUSTING} --token-file @ca.pem`, /The token must be one word/],
])("%s exits with 2 and says why", async (line, why) => {
  expect(await status(line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(why) });
});

test("an address that is not a daemon's says so", async () => {
  expect((await status(`--url ${api.url}`)).stderr).toContain("does not answer as holdup does (HTTP 404)");
  expect((await status(`--url ${api.url.replace("http", "https")}`)).stderr).toContain("does not speak TLS");
});

test("a view that fell back to one namespace says so in its JSON, and gives no all-clear", async () => {
  const limited = await ApiServer.start();
  onTestFinished(() => limited.close());
  limited.inject({ verb: "list", namespace: "" }, { status: 403 }, Infinity);
  const { code, stdout } = await status(`--kubeconfig ${limited.kubeconfig} -o json --fail-if-stuck`);
  expect([code, JSON.parse(stdout)]).toMatchObject([2, { total: 0, onlyNamespace: "default" }]);
  expect(await json(`--kubeconfig ${limited.kubeconfig} -n default`)).not.toHaveProperty("onlyNamespace");
});

test("a token is sent over http:// too, and under the URL's path prefix", async () => {
  await status(`--url ${api.url}/prefix --token sesame`);
  expect(api.requests.find(({ path }) => path === "/prefix/members")?.headers.authorization).toBe("Bearer sesame");
});
