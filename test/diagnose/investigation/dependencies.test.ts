import { expect, test } from "vitest";
import { save } from "../../files/support.js";
import { merge } from "../../support/merge.js";
import { type ApiObject, controller, event, initializing, QUOTA, ready, time, waiting } from "../../support/objects.js";
import {
  backend,
  crashing,
  dumpOf,
  examine,
  IMAGE,
  modelOf,
  NOW,
  podWith,
  type Scene,
  service,
  unready,
} from "./scenes.js";

const lacksSecret = (pod: ApiObject) => waiting(pod, "CreateContainerConfigError", 'secret "pg-creds" not found');
const says = (line: string, container: object = {}) => crashing(podWith(container), { message: line });
const refused = (host: string, port = 5432) => `dial tcp ${host}:${port}: connect: connection refused`;
const env = (name: string, value: string) => ({ env: [{ name, value }] });
const DOWN = [service("pg"), ...backend("pg", lacksSecret)];
const UP = [service("pg"), ...backend("pg")];
const ELSEWHERE = [service("pg", {}, "data"), ...backend("pg", lacksSecret, {}, "data")];
const waits = (script: string) =>
  merge(initializing(podWith()), {
    spec: { initContainers: [{ name: "init", image: IMAGE, command: ["sh", "-c", script], ...env("DB", "pg") }] },
  });
const NO_HOST = "java.net.ConnectException: Connection refused";
const PING = { readinessProbe: { exec: { command: ["check"] } } };

function guarded(...rest: Scene): Scene {
  const set = controller("StatefulSet", "web", { replicas: 1 });
  const message =
    'Error creating: Internal error occurred: failed calling webhook "x.example.com": failed to call webhook: Post "https://pg.shop.svc:5432/mutate?timeout=10s": context deadline exceeded';
  return [set, event(set, "FailedCreate", message, 0, NOW), ...rest];
}

function refusedByQuota(): Scene {
  const set = controller("StatefulSet", "pg", { replicas: 1 }, {}, { labels: { app: "pg" } });
  return [service("pg"), set, event(set, "FailedCreate", QUOTA, 0, NOW)];
}

const lostReadiness = (at: number) => (pod: ApiObject) =>
  merge(ready(pod), {
    status: {
      conditions: [
        ...["PodScheduled", "Initialized"].map((type) => ({ type, status: "True", lastTransitionTime: time(0) })),
        { type: "Ready", status: "False", lastTransitionTime: time(at) },
      ],
      containerStatuses: [{ name: "app", ready: false, started: true, state: { running: { startedAt: time(0) } } }],
    },
  });
const unreadyAfter = (at: number): Scene => [
  lostReadiness(at)(podWith({ ...PING, ...env("DB_HOST", "pg") })),
  service("pg"),
  ...backend("pg", lostReadiness(300), PING),
];

// prettier-ignore
test.each<[string, string, Scene, string]>([
  ["a termination message", "DependencyDown", [says(refused("pg")), ...DOWN], "Service shop/pg, which has no ready pod, because StatefulSet shop/pg is held up"],
  ["a cluster IP", "DependencyDown", [says(refused("10.96.0.9")), ...DOWN], "Service shop/pg"],
  ["a name with its namespace", "DependencyDown", [says(refused("pg.data")), ...ELSEWHERE], "Service data/pg"],
  ["a pod's own DNS name", "DependencyDown", [says(refused("pg-0.pg.data.svc.cluster.local")), ...ELSEWHERE], "Service data/pg"],
  ["an init container's command", "DependencyDown", [waits("until nc -z -w 2 $DB 5432; do sleep 1; done"), ...DOWN], "It waits for Service shop/pg"],
  ["a probe's output", "DependencyDown", [...unready(PING, "nc: bad address 'pg'"), ...DOWN], "Service shop/pg"],
  ["a URL in the env, where the words name no host", "DependencyDown", [says(NO_HOST, env("DATABASE_URL", "postgres://app:SEKRET@pg:5432/x")), ...DOWN], "Service shop/pg"],
  ["the env, where the pod went unready just after it", "DependencyDown", unreadyAfter(330), "Service shop/pg"],
  ["pods that cannot be created", "DependencyDown", [says(refused("pg")), ...refusedByQuota()], "StatefulSet shop/pg is held up"],
  ["one that has only just come back", "DependencyDown", [says(refused("pg")), service("pg"), ...backend("pg", (pod) => ready(pod, NOW - 10))], "has one now"],
  ["a webhook", "DependencyDown", guarded(...DOWN), "The webhook is served by Service shop/pg"],
  ["the cluster's DNS", "DependencyDown", [says("Error: getaddrinfo EAI_AGAIN pay.example.com"), service("kube-dns", {}, "kube-system"), ...backend("kube-dns", lacksSecret, {}, "kube-system")], "cannot resolve names"],
  ["a name that no Service has", "DependencyMissing", [says("dial tcp: lookup postgres on 10.96.0.10:53: no such host"), ...UP], "Service shop/postgres, which does not exist"],
  ["a webhook that was uninstalled", "DependencyMissing", guarded(service("other")), "Service shop/pg, which does not exist"],
  ["a selector with a slip", "DependencySelectsNothing", [says(refused("pg")), service("pg", { selector: { app: "gp" } }), ...backend("pg")], "selects no pod"],
  ["a workload at zero", "DependencySelectsNothing", [says(refused("pg")), service("pg"), controller("StatefulSet", "pg", { replicas: 0 }, { replicas: 0 }, { labels: { app: "pg" } })], "StatefulSet shop/pg is scaled to zero"],
  ["a port that it lacks", "DependencyWrongPort", [says(refused("pg", 5433)), ...UP], "has no port 5433, only 5432"],
  ["a port of another protocol", "DependencyWrongPort", [says(refused("pg")), service("pg", { ports: [{ port: 5432, protocol: "UDP" }] }), ...backend("pg")], "only for UDP"],
  ["a target port that its pods lack", "DependencyWrongPort", [says(refused("pg")), service("pg"), ...backend("pg", ready, { ports: [{ containerPort: 6432 }] })], "targetPort 5432, while its pods declare 6432"],
])("%s: %s", async (_, reason, scene, words) => {
  const member = await examine(scene);
  expect([member.reason, member.summary]).toEqual([reason, expect.stringContaining(words)]);
  expect(JSON.stringify(member)).not.toContain("SEKRET");
});

// prettier-ignore
test.each<[string, string | null, Scene]>([
  ["the Service is well", "ConnectionFailed", [says(refused("pg")), ...UP]],
  ["no Services were saved", "ConnectionFailed", [says(refused("pg")), ...backend("pg", lacksSecret)]],
  ["no Services were saved, and a name does not resolve", "NameNotResolved", [says("nc: bad address 'pg'")]],
  ["the namespace's pods were not saved", "ConnectionFailed", [says(refused("pg.data.svc")), service("pg", {}, "data")]],
  ["one of its pods is ready", "ConnectionFailed", [says(refused("pg")), ...DOWN, ready(podWith({}, { labels: { app: "pg" } }, "pg-1"))]],
  ["it has no selector", "ConnectionFailed", [says(refused("pg")), service("pg", { selector: undefined })]],
  ["it is headless, and passes any port", "ConnectionFailed", [says(refused("pg", 5433)), service("pg", { clusterIP: "None" }), ...backend("pg")]],
  ["its pods declare no ports", "ConnectionFailed", [says(refused("pg")), service("pg", { ports: [{ port: 5432, targetPort: 1 }] }), ...backend("pg")]],
  ["it is the pod's own", "ConnectionFailed", [merge(says(refused("pg")), { metadata: { labels: { app: "pg" } } }), service("pg")]],
  ["the name is outside the cluster", "NameNotResolved", [says("nc: bad address 'db.example'"), ...UP]],
  ["the name may be a misplaced secret", "NameNotResolved", [says("nc: bad address 'x7f3k9q2'"), ...UP]],
  ["a name that was refused must have resolved", "ConnectionFailed", [says(refused("legacy")), ...UP]],
  ["the env only mentions it", null, [crashing(podWith(env("DB_HOST", "pg"))), ...DOWN]],
  ["the env mentions it, and the program fails at something else", "ProgramError", [says("panic: no", env("DB_HOST", "pg")), ...DOWN]],
  ["the log mentions it, and the program fails at something else", "ProgramError", [says("using database pg:5432\npanic: no"), ...DOWN]],
  ["the words are about another host", "ConnectionFailed", [says(refused("192.0.2.1"), env("DB_HOST", "pg")), ...DOWN]],
  ["two settings point at broken Services", "ConnectionFailed", [says(NO_HOST, env("HOSTS", "pg:5432,mq:5432")), ...DOWN, service("mq")]],
  ["the pod went unready long after it", null, unreadyAfter(800)],
  ["the init container's host is well", null, [waits("until nc -z pg 5432; do sleep 1; done"), ...UP]],
  ["the init container only changes an owner", null, [waits("chown -R app:1000 /data"), ...UP]],
  ["the webhook's pods are ready", null, guarded(...UP)],
])("no Service is blamed where %s", async (_, reason, scene) => {
  expect((await examine(scene)).reason).toBe(reason);
});

test("a mention is given as a lead, and makes no culprit", async () => {
  const model = await modelOf(save(dumpOf([crashing(podWith(env("DB_HOST", "pg"))), ...DOWN])));
  expect(model.member("shop", "web-0")!.summary).toContain("It may need Service shop/pg");
  expect(model.culprits({}).culprits.map(({ kind }) => kind)).toEqual(["secret"]);
});

const client = (name: string, of: string) => [
  service(name),
  ...backend(name, (pod) => crashing(pod, { message: refused(of) })),
];

test("a chain leads to one culprit, in whatever order its links are met", async () => {
  const scene = [...client("a", "b"), ...client("b", "c"), ...client("c", "pg"), ...DOWN];
  for (const objects of [scene, scene.toReversed()]) {
    const model = await modelOf(save(dumpOf(objects)));
    expect(model.culprits({}).culprits[0]).toMatchObject({
      kind: "workload",
      namespace: "shop",
      name: "StatefulSet/pg",
      workloads: 3,
    });
    expect(model.member("shop", "a-0")!.blocker!.hint).toContain("Secret pg-creds");
  }
});

test("a cycle ends, with no culprit", async () => {
  const model = await modelOf(save(dumpOf([...client("a", "b"), ...client("b", "c"), ...client("c", "b")])));
  expect(model.members({}).members.map(({ summary }) => summary)).toEqual(
    Array(3).fill(expect.stringContaining("in a circle")),
  );
  expect(model.culprits({}).total).toBe(0);
});

test("a reader learns nothing of what is wrong in a namespace that they may not see", async () => {
  const model = await modelOf(save(dumpOf([says(refused("pg.data")), ...ELSEWHERE])));
  const seen = (...namespaces: string[]) =>
    JSON.stringify([
      model.members({ namespace: ["shop"], visible: new Set(namespaces) }),
      model.workloads({ namespace: ["shop"], visible: new Set(namespaces) }),
    ]);
  expect(seen("shop", "data")).toContain("pg-creds");
  expect(seen("shop")).toContain("a Service in another namespace");
  expect(seen("shop")).not.toMatch(/pg-creds|pg-0|data\/|-n data/);
});

test("with one namespace in view, nothing is said of another's Services", async () => {
  const model = await modelOf(save(dumpOf([says("nc: bad address 'pg.data.svc'"), ...ELSEWHERE])), {
    namespace: ["shop"],
  });
  expect(model.member("shop", "web-0")!.blocker!.rootCause!.reason).toBe("NameNotResolved");
});

test.each<[string, object, string[], string]>([
  ["is not created until it is ready", {}, [], "podManagementPolicy: Parallel"],
  ["has no name until that is ready", {}, ["web-1"], "Set publishNotReadyAddresses: true on Service web"],
  ["should have a name", { publishNotReadyAddresses: true }, ["web-1"], "DNS"],
])("a pod of a StatefulSet whose peer %s", async (_, spec, peers, hint) => {
  const owner = controller("StatefulSet", "web", { replicas: 2 });
  const message = "dial tcp: lookup web-1.web on 10.96.0.10:53: no such host";
  const pods = ["web-0", ...peers].map((name) =>
    crashing(podWith({}, { owner, labels: { app: "web" } }, name), { message }),
  );
  expect((await examine([owner, service("web", { clusterIP: "None", ...spec }), ...pods])).blocker.hint).toContain(
    hint,
  );
});
