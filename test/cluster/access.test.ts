// 50 teams that read at once on 2,000 namespaces, with a real API server deciding.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { connect } from "../../src/kube/connect.js";
import { type Daemon, eventually, startDaemon } from "../support/daemon.js";
import { IMAGE, kubectl, LAB_STATE } from "../support/lab.js";

const NAMESPACES = 2000;
const TEAMS = Array.from({ length: 50 }, (_, n) => n);
/** Waits for all 100,000 reviews, which takes minutes on a small or busy machine. */
const TO_THE_END = Boolean(process.env.ACCESS_TO_THE_END);
if (TO_THE_END) vi.setConfig({ testTimeout: 900_000 });
const RBAC = "/apis/rbac.authorization.k8s.io/v1";

const folder = mkdtempSync(join(tmpdir(), "holdup-access-"));
const admin = await connect({});
const post = (path: string, body: object) => admin.json({ method: "POST", path, body });
const signal = (program: string, name: NodeJS.Signals) =>
  process.kill(Number(readFileSync(join(LAB_STATE, `${program}.pid`), "utf8")), name);
const report = (text: string) => process.stdout.write(`${text}\n`);
const secondsSince = (start: number) => Number(((performance.now() - start) / 1000).toFixed(2));

let daemon: Daemon;
let tokens: string[];

async function tokenOf(namespace: string): Promise<string> {
  const answer = await post(`/api/v1/namespaces/${namespace}/serviceaccounts/reader/token`, { spec: {} });
  return (answer as { status: { token: string } }).status.token;
}

async function account(namespace: string): Promise<string> {
  await post(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name: "reader" } });
  return tokenOf(namespace);
}

/** A team's account lives in the first. Nothing but a review says that it may see the second. */
const grantedTo = (team: number) => [`ns-${team}`, `ns-${1000 + team}`];

const binding = (role: string, namespace: string) => ({
  metadata: { name: `${role}-reader` },
  roleRef: { kind: "ClusterRole", name: role },
  subjects: [{ kind: "ServiceAccount", namespace, name: "reader" }],
});

/** With no controller to make its pod, the ReplicaSet is a workload with one absent member. */
async function fillNamespace(n: number) {
  await post("/api/v1/namespaces", { metadata: { name: `ns-${n}` } });
  const labels = { app: "app" };
  await post(`/apis/apps/v1/namespaces/ns-${n}/replicasets`, {
    metadata: { name: `app-${n}` },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "app", image: IMAGE }] } },
    },
  });
}

/** As the API server counts them. */
async function accessReviews(): Promise<number> {
  const metrics = await kubectl("get", "--raw", "/metrics");
  const series = metrics.matchAll(/^apiserver_request_total\{.*resource="subjectaccessreviews".* (\S+)$/gm);
  return [...series].reduce((sum, [, value]) => sum + Number(value), 0);
}

async function read(team: number, path: string) {
  const start = performance.now();
  const answer = await daemon.get(path, { headers: { Authorization: `Bearer ${tokens[team]}` } });
  const text = await answer.text();
  const shown = [...new Set(text.match(/\bns-\d+/g))].sort();
  const incomplete = /accessIncomplete|still being checked/.test(text);
  return { team, path, status: answer.status, shown, incomplete, text, seconds: secondsSince(start) };
}

async function everyoneReads(label: string) {
  const before = await accessReviews();
  const answers = await Promise.all(
    TEAMS.flatMap((team) => ["/members", "/workloads", "/"].map((path) => read(team, path))),
  );
  const reviews = (await accessReviews()) - before;
  const seconds = answers.map((answer) => answer.seconds).sort((a, b) => a - b);
  report(
    `${label}: ${reviews} reviews; first ${seconds[0]} s, median ${seconds[75]} s, last ${seconds.at(-1)} s; ${answers.filter(({ incomplete }) => !incomplete).length} of 150 complete`,
  );
  return { answers, reviews };
}

/** An answer has the team's own namespace and no other team's, and lacks the second only if it says so. */
function expectGranted(answers: Awaited<ReturnType<typeof read>>[]) {
  for (const { team, path, status, shown, incomplete } of answers) {
    const expected = incomplete && shown.length < 2 ? [`ns-${team}`] : grantedTo(team).sort();
    expect({ team, path, status, shown }).toEqual({ team, path, status: 200, shown: expected });
  }
}

beforeAll(async () => {
  // It would spend minutes on service accounts, ConfigMaps and pods for all these namespaces.
  signal("controllers", "SIGSTOP");
  let next = 0;
  await Promise.all(
    Array.from({ length: 32 }, async () => {
      while (next < NAMESPACES) await fillNamespace(next++);
    }),
  );
  await post(`${RBAC}/clusterroles`, {
    metadata: { name: "members" },
    rules: [{ apiGroups: ["holdup.dev"], resources: ["members"], verbs: ["get"] }],
  });
  tokens = await Promise.all(TEAMS.map((team) => account(`ns-${team}`)));
  await Promise.all(
    TEAMS.flatMap((team) =>
      grantedTo(team).map((namespace) =>
        post(`${RBAC}/namespaces/${namespace}/rolebindings`, binding("members", `ns-${team}`)),
      ),
    ),
  );

  // holdup runs as a service account that may read no RBAC object, and that the API server may throttle.
  const config = JSON.parse(await kubectl("config", "view", "--raw", "-o", "json"));
  config.users[0].user = { token: await account("default") };
  writeFileSync(join(folder, "kubeconfig"), JSON.stringify(config));
  await post(`${RBAC}/clusterroles`, {
    metadata: { name: "watcher" },
    rules: [{ apiGroups: ["", "apps", "batch"], resources: ["*"], verbs: ["get", "list", "watch"] }],
  });
  for (const role of ["watcher", "system:auth-delegator"])
    await post(`${RBAC}/clusterrolebindings`, binding(role, "default"));
  daemon = await startDaemon([
    "serve",
    "--auth",
    "kubernetes",
    "--kubeconfig",
    join(folder, "kubeconfig"),
    "--slow-after",
    "1s",
  ]);
});

afterAll(async () => {
  await daemon.stop();
  signal("controllers", "SIGCONT");
  rmSync(folder, { recursive: true });
});

test("from cold, all teams are served before their 100,000 reviews are done", async () => {
  const start = performance.now();
  const { answers, reviews } = await everyoneReads("cold");
  expectGranted(answers);
  expect(reviews).toBeLessThan(TEAMS.length * NAMESPACES);

  const named = await read(49, "/members?namespace=ns-1049");
  report(`meanwhile: a named namespace ${named.seconds} s`);
  expect(named).toMatchObject({ status: 200, shown: ["ns-1049"], incomplete: false });

  for (const team of TO_THE_END ? TEAMS : [0]) {
    await eventually(async () => {
      const answer = await read(team, "/workloads");
      expect(answer).toMatchObject({ status: 200, shown: grantedTo(team).sort(), incomplete: false });
    }, 240);
  }
  const total = await accessReviews();
  report(`${total} reviews after ${secondsSince(start)} s`);
  expect(total).toBeLessThan(TEAMS.length * (NAMESPACES + 50));
});

test.runIf(TO_THE_END)("after that a round costs a fraction of that", async () => {
  const { answers, reviews } = await everyoneReads("warm");
  expectGranted(answers);
  // A few for each team, and the first teams' denials where the sweeps took longer than those last.
  expect(reviews).toBeLessThan((TEAMS.length * NAMESPACES) / 10);
});

test("a withdrawal shows within 30 s, and a new grant by name", async () => {
  expect((await read(0, "/workloads")).shown).toContain("ns-1000");
  await admin.json({ method: "DELETE", path: `${RBAC}/namespaces/ns-1000/rolebindings/members-reader` });
  await post(`${RBAC}/namespaces/ns-1999/rolebindings`, binding("members", "ns-0"));
  await new Promise((resolve) => setTimeout(resolve, 30_500));
  const { shown, text } = await read(0, "/workloads");
  expect(shown).not.toContain("ns-1000");
  expect(text).toMatch(/ns-1999|accessAsOf|accessIncomplete/);
  expect((await read(0, "/workloads?namespace=ns-1000")).status).toBe(403);
  expect((await read(0, "/workloads?namespace=ns-1999")).shown).toEqual(["ns-1999"]);
  expect((await read(0, "/workloads")).shown).toEqual(["ns-0", "ns-1999"]);
});

test("with the API server frozen, every reader who needs a verdict gets 503", async () => {
  signal("apiserver", "SIGSTOP");
  try {
    const answers = await Promise.all(TEAMS.map((team) => read(team, "/members?namespace=never-asked")));
    report(`frozen: last answer ${Math.max(...answers.map(({ seconds }) => seconds))} s`);
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 503));
  } finally {
    signal("apiserver", "SIGCONT");
  }
  await eventually(async () => expectGranted([await read(1, "/members")]));
});
