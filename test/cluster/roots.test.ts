// Crashes, probes, dependencies and rollouts on a real kubelet, with an expert's answers. Fixes are run as given.
// The lab has no DNS, so a program's lookups all fail there.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Member } from "../../src/model/answers.js";
import { type Daemon, eventually, holdup, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, run } from "../support/lab.js";
import { merge } from "../support/merge.js";
import { membersOf, readLab } from "./expectations.js";

const scratch = mkdtempSync(join(tmpdir(), "holdup-roots-"));
const STATE = join(scratch, "state");
const SLOW = ["--slow-after", "5s"];
const SECRET = "SEKRET7f3a9c";
let daemon: Daemon;

function deployment(name: string, script: string, container: object = {}, pod: object = {}, spec: object = {}) {
  const labels = { app: name };
  const app = { name: "app", image: IMAGE, command: ["sh", "-c", script], ...container };
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 1, containers: [app], ...pod } };
  const metadata = { namespace: "shop", name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata,
    spec: { selector: { matchLabels: labels }, template, ...spec },
  };
}
const service = (name: string, app: string, port: number, targetPort = port) => ({
  ...{ apiVersion: "v1", kind: "Service", metadata: { namespace: "shop", name } },
  spec: { selector: { app }, ports: [{ port, targetPort }] },
});
const SERVER = "httpd -f -p 8080";
const PORTS = { ports: [{ containerPort: 8080 }] };
const probed = (type: string, handler: object) => ({ ...PORTS, [`${type}Probe`]: { periodSeconds: 2, ...handler } });
const fails = (line: string) => `echo '${line}'; exit 1`;
const sidecar = (script: string) => ({
  name: "first",
  image: IMAGE,
  restartPolicy: "Always",
  command: ["sh", "-c", script],
  ...PORTS,
});

/** Each with its reason, and words that its summary must have. */
const CASES: [workload: ReturnType<typeof deployment>, reason: string, says: string][] = [
  [
    deployment("path", SERVER, probed("readiness", { httpGet: { port: 8080, path: "/healthz" } })),
    "ProbeWrongPath",
    "/healthz on port 8080, which answers 404",
  ],
  [
    deployment("tls", SERVER, probed("readiness", { httpGet: { port: 8080, scheme: "HTTPS" } })),
    "ProbeWrongProtocol",
    "speaks HTTPS to port 8080",
  ],
  [
    deployment("named", SERVER, probed("readiness", { tcpSocket: { port: "http" } })),
    "ProbeWrongPort",
    "a port named http",
  ],
  [
    deployment(
      "mute",
      "httpd -p 8080; killall -STOP httpd; sleep 100000",
      probed("readiness", { httpGet: { port: 8080 } }),
    ),
    "ProbeTimeout",
    "timeout of 1 s",
  ],
  [
    deployment("slow-exec", SERVER, probed("readiness", { exec: { command: ["sleep", "3"] } })),
    "ProbeTimeout",
    "timeout of 1 s",
  ],
  [
    deployment("no-curl", SERVER, probed("readiness", { exec: { command: ["curl", "localhost"] } })),
    "CommandNotFound",
    "runs curl",
  ],
  [
    deployment("early", `sleep 60; ${SERVER}`, probed("liveness", { tcpSocket: { port: 8080 } })),
    "ProbeTooEarly",
    "about 6 s to start",
  ],
  [
    deployment(
      "local",
      "echo Listening on 127.0.0.1:8080; httpd -f -p 127.0.0.1:8080",
      probed("readiness", { tcpSocket: { port: 8080 } }),
    ),
    "ListensOnLoopback",
    "localhost only",
  ],
  [deployment("no-program", "", { command: ["server"] }), "CommandNotFound", "The command is server"],
  [deployment("no-tool", "migrate up"), "CommandNotFound", "not in the image"],
  [deployment("unset", ": ${DATABASE_URL:?}"), "SettingMissing", "lacks a setting"],
  [
    deployment("read-only", "touch /data", { securityContext: { readOnlyRootFilesystem: true } }),
    "PermissionDenied",
    "read-only",
  ],
  [deployment("full", "cat /bin/busybox >/dev/full"), "DiskFull", "no room"],
  [
    deployment("twice", `sleep 2; ${SERVER}`, PORTS, { initContainers: [sidecar(SERVER)] }),
    "PortInUse",
    "Port 8080 is already in use, and sidecar first",
  ],
  [deployment("gone", "nc ledger 7000"), "DependencyMissing", "Service shop/ledger, which does not exist"],
  [
    deployment("typo-client", fails("dial tcp search:9200: connect: connection refused")),
    "DependencySelectsNothing",
    "Service shop/search, which selects no pod",
  ],
  [
    deployment("port-client", fails("dial tcp stock:8080: i/o timeout")),
    "DependencyWrongPort",
    "has no port 8080, only 80",
  ],
  [
    deployment("target-client", fails("dial tcp prices:80: connect: connection refused")),
    "DependencyWrongPort",
    "targetPort 9090, while its pods declare 8080",
  ],
  [
    deployment("far", fails("dial tcp api:80: connect: connection refused")),
    "DependencyDown",
    "because StatefulSet data/pg is held up",
  ],
  [
    deployment(
      "hen",
      fails("dial tcp egg:80: connect: connection refused"),
      probed("readiness", { tcpSocket: { port: 8080 } }),
    ),
    "DependencyDown",
    "in a circle",
  ],
  [
    deployment(
      "egg",
      fails("dial tcp hen:80: connect: connection refused"),
      probed("readiness", { tcpSocket: { port: 8080 } }),
    ),
    "DependencyDown",
    "in a circle",
  ],
  [
    deployment(
      "leaky",
      `echo "FATAL: password authentication failed for user app, using postgres://app:$PW@db.example.com/x password=${SECRET}"; exit 1`,
      {
        env: [
          { name: "PW", value: SECRET },
          { name: "DATABASE_URL", value: `postgres://app:${SECRET}@db.example.com/x` },
        ],
        args: [`--token=${SECRET}`],
        terminationMessagePolicy: "FallbackToLogsOnError",
      },
    ),
    "LoginRefused",
    "refuses its login",
  ],
];

const SERVICES = [
  ...[service("search", "serach", 9200), service("stock", "stock", 80, 8080), service("prices", "stock", 80, 9090)],
  ...["api", "hen", "egg"].map((name) => service(name, name, 80)),
];
const TCP_READY = probed("readiness", { tcpSocket: { port: 8080 } });
const ROLLING = [
  deployment("stock", SERVER, TCP_READY),
  deployment("recreated", `sleep 3; [ -z "$BREAK" ] && ${SERVER}`, TCP_READY, {}, { strategy: { type: "Recreate" } }),
  deployment("host-port", SERVER, { ports: [{ containerPort: 8080, hostPort: 18_080 }] }),
  deployment("account", SERVER),
  { ...deployment("agent", SERVER, TCP_READY), kind: "DaemonSet" },
  merge(deployment("tight", SERVER), { metadata: { namespace: "limited" } }),
];
const TWO_PODS = {
  ...{ apiVersion: "v1", kind: "ResourceQuota", metadata: { namespace: "limited", name: "pods" } },
  spec: { hard: { pods: "2" } },
};

const explained = (workload: string, reason: string, check: (member: Member) => void = () => undefined) =>
  eventually(async () => {
    const members = await membersOf(daemon, `workload=${workload}`);
    const member = members.find(({ blocker }) => blocker?.rootCause?.reason === reason);
    if (!member) throw new Error(`No member of ${workload} is ${reason}: ${JSON.stringify(members, null, 2)}`);
    check(member);
    return member;
  }, 120);

// A ReplicaSet that was refused doubles its wait at each try, so it can sit out minutes after the fix.
const rolledOut = (target: string, namespace = "shop") =>
  kubectl("rollout", "status", target, "-n", namespace, "--timeout=240s");

/** Runs the fix as it is given, and waits until the workload is whole. */
async function fix({ namespace, workload, blocker }: Member) {
  await run("sh", ["-c", blocker!.fix!.command!]);
  await rolledOut(`${workload.kind}/${workload.name}`, namespace);
  await eventually(async () => expect(await membersOf(daemon, `workload=${workload.name}&blocked=true`)).toEqual([]));
}

async function statusOf(...args: string[]): Promise<Member[]> {
  const { stdout, code } = await holdup(["status", "-o", "json", ...SLOW, ...args]);
  expect(code).toBe(0);
  return JSON.parse(stdout).members;
}
const reasonsOf = (members: Member[], names: string[]) =>
  Object.fromEntries(
    names.map((name) => [
      name,
      members.find(({ workload, blocker }) => workload.name === name && blocker)?.blocker?.rootCause?.reason,
    ]),
  );

beforeAll(async () => {
  daemon = await startDaemon(["serve", "--logs", ...SLOW, "--state-file", STATE]);
  await Promise.all(["shop", "data", "staging", "limited", "hooked"].map((name) => createNamespace(name, { name })));
  const stories = ["bad-rollout", "oom", "sts-bad-revision", "rwop-rollout", "probe-port", "db-dependency"];
  await apply(...stories.map((name) => readLab(`stories/${name}.yaml`)), ...ROLLING, ...SERVICES);
  await Promise.all([
    ...["web", "cache", "stock", "recreated", "host-port", "account"].map((name) => rolledOut(`deployment/${name}`)),
    ...[rolledOut("daemonset/agent"), rolledOut("statefulset/redis", "data"), rolledOut("deployment/minio", "data")],
  ]);
  await rolledOut("deployment/tight", "limited");
  await apply(...CASES.map(([workload]) => workload));
}, 180_000);

afterAll(async () => {
  await daemon?.stop();
  rmSync(scratch, { recursive: true });
});

describe.concurrent("the daemon", () => {
  test.for(CASES.map(([{ metadata }, reason, says]) => ({ name: metadata.name, reason, says })))(
    "$name: $reason",
    async ({ name, reason, says }) => {
      await explained(name, reason, ({ summary }) => expect(summary).toContain(says));
    },
  );

  test("probe-port: the probe asks port 80, and the container declares 8080", async () => {
    expect((await explained("probe", "ProbeWrongPort")).summary).toContain(
      "asks port 80, and the container declares 8080",
    );
  });

  test("db-dependency: all wait for data/pg, which lacks its Secret", async () => {
    for (const name of ["api", "etl", "far"]) {
      await explained(name, "DependencyDown", ({ blocker }) => {
        expect(blocker?.rootCause?.object).toEqual({ kind: "StatefulSet", namespace: "data", name: "pg" });
        expect(JSON.stringify(blocker?.rootCause?.evidence)).toContain("Secret pg-creds");
      });
    }
    const culprit = { kind: "workload", namespace: "data", name: "StatefulSet/pg", workloads: 3 };
    await eventually(async () =>
      expect((await daemon.json("/culprits")).culprits).toContainEqual(expect.objectContaining(culprit)),
    );
  });

  test("a failed Job keeps its pod's decisive line", async () => {
    const { template } = deployment(
      "report",
      `echo starting; ${fails("ERROR: the ledger does not balance")}`,
      {},
      { restartPolicy: "Never" },
    ).spec;
    await apply({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { namespace: "shop", name: "report" },
      spec: { backoffLimit: 0, template },
    });
    await eventually(async () => {
      const { failure } = await daemon.json("/workloads/shop/job/report");
      expect(failure.blockers[0].rootCause.evidence[0]).toEqual({
        source: "log",
        text: "ERROR: the ledger does not balance",
      });
    });
  });

  test("so does one whose pod is deleted for its restarts", async () => {
    const { template } = deployment(
      "retried",
      `sleep 2; ${fails("ERROR: no ledger")}`,
      {},
      { restartPolicy: "OnFailure" },
    ).spec;
    await apply({
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { namespace: "shop", name: "retried" },
      spec: { backoffLimit: 2, template },
    });
    await eventually(async () => {
      const { failure, states } = await daemon.json("/workloads/shop/job/retried");
      expect([states, failure.blockers[0].rootCause.evidence[0].text]).toEqual([{}, "ERROR: no ledger"]);
    }, 120);
  });

  test("a LimitRange's default is found to be the limit that kills", async () => {
    const limits = [{ type: "Container", default: { memory: "20Mi" } }];
    await apply({
      apiVersion: "v1",
      kind: "LimitRange",
      metadata: { namespace: "limited", name: "small" },
      spec: { limits },
    });
    const hungry = deployment("hungry", 'x=$(head -c 30000000 /dev/zero | tr "\\0" a); sleep 100000');
    await apply(merge(hungry, { metadata: { namespace: "limited" } }));
    expect((await explained("hungry", "AlteredAtAdmission")).summary).toContain(
      "its memory limit is 20Mi, and the template sets none",
    );
  });

  test("a webhook is followed to its pods", async () => {
    const webhook = {
      ...{ name: "policy.example.com", sideEffects: "None", admissionReviewVersions: ["v1"], timeoutSeconds: 1 },
      clientConfig: { service: { namespace: "data", name: "pg", port: 5432 } },
      namespaceSelector: { matchLabels: { name: "hooked" } },
      rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
    };
    const configuration = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
    await apply({ ...configuration, metadata: { name: "policy" }, webhooks: [webhook] });
    await eventually(() =>
      expect(kubectl("run", "try", "-n", "hooked", "--image", IMAGE, "--dry-run=server")).rejects.toThrow("webhook"),
    );
    await apply(merge(deployment("guarded", SERVER), { metadata: { namespace: "hooked" } }));
    await explained("guarded", "DependencyDown", ({ summary }) =>
      expect(summary).toContain("because StatefulSet data/pg is held up"),
    );
  });
});

describe("after a change of each template", () => {
  const BROKEN = {
    web: "ProgramError",
    cache: "OutOfMemory",
    redis: "OldRevision",
    minio: "RolloutDeadlock",
    recreated: "BadRevision",
    "host-port": "RolloutDeadlock",
    account: "BadRevision",
    agent: "BadRevision",
    tight: "RolloutDeadlock",
  };
  const answers: Record<string, Member> = {};

  beforeAll(async () => {
    const set = (...args: string[]) => kubectl("set", ...args);
    await apply(TWO_PODS);
    await eventually(async () => expect(await kubectl("get", "quota", "-n", "limited")).toContain("2/2"));
    await Promise.all([
      set("env", "-n", "limited", "deployment/tight", "V=2"),
      set("env", "-n", "shop", "deployment/web", "MODE=production", `KEY=${SECRET}`),
      set("resources", "-n", "shop", "deployment/cache", "--limits=memory=20Mi"),
      set("image", "-n", "data", "statefulset/redis", "app=127.0.0.1:5000/app:2"),
      set("env", "-n", "data", "deployment/minio", "V=2"),
      set("env", "-n", "shop", "deployment/recreated", "BREAK=1"),
      set("env", "-n", "shop", "deployment/host-port", "V=2"),
      set("serviceaccount", "-n", "shop", "deployment/account", "nobody"),
      set("image", "-n", "shop", "daemonset/agent", "app=127.0.0.1:5000/app:2"),
    ]);
    // While the template is still broken, undoing it would not be the whole fix.
    expect((await explained("redis", "BadRevision")).blocker?.fix).toMatchObject({ command: null });
    await set("image", "-n", "data", "statefulset/redis", `app=${IMAGE}`);
    for (const [name, reason] of Object.entries(BROKEN))
      answers[name] = await explained(name, reason, ({ blocker }) =>
        expect(blocker?.fix?.command).toBeTypeOf("string"),
      );
  }, 240_000);

  test("each summary says what changed, and what became of the old pods", () => {
    expect(answers.web!.summary).toContain("Revision 2 added env KEY and changed env MODE; the old pods still serve.");
    expect(answers.web!.blocker).toMatchObject({
      change: { from: "1", to: "2", oldReady: 2 },
      rootCause: { evidence: [{ text: "FATAL: unknown MODE=production" }] },
    });
    expect(answers.cache!.summary).toContain("changed the memory limit from 256Mi to 20Mi");
    expect(answers.recreated!.summary).toContain("the Recreate strategy took all the old pods down");
    expect(answers.redis!.blocker?.fix?.command).toBe("kubectl delete pod redis-1 -n data");
    expect(answers.minio!.blocker?.fix?.summary).toContain("Recreate");
  });

  const ALL: Record<string, string> = {
    ...BROKEN,
    ...Object.fromEntries(CASES.map(([{ metadata }, reason]) => [metadata.name, reason])),
  };

  test("a single look at one workload finds the same at first sight", async () => {
    for (const name of ["web", "recreated", "far"]) {
      await eventually(
        async () =>
          expect(reasonsOf(await statusOf(`deployment/${name}`, "--logs"), [name])).toEqual({ [name]: ALL[name] }),
        120,
      );
    }
  });

  test("so does a dump with logs", async () => {
    await eventually(async () => {
      const folder = mkdtempSync(join(scratch, "dump-"));
      await kubectl("cluster-info", "dump", "--namespaces=shop,data,limited", `--output-directory=${folder}`);
      writeFileSync(join(folder, "more.json"), await kubectl("get", "sts,controllerrevisions,pvc", "-A", "-o", "json"));
      expect(reasonsOf(await statusOf("--from", folder, "--now", new Date().toISOString()), Object.keys(ALL))).toEqual(
        ALL,
      );
    }, 90);
  });

  test("and a recording, which holds no secret", async () => {
    const file = join(scratch, "recording.jsonl");
    expect((await holdup(["record", file, "--logs", "--duration", "15s"])).code).toBe(0);
    const names = ["web", "leaky", "far", "redis", "no-tool"];
    expect(reasonsOf(await statusOf("--from", file), names)).toEqual(
      Object.fromEntries(names.map((name) => [name, ALL[name]])),
    );
    expect(readFileSync(file, "utf8")).not.toMatch(/SEKRET/i);
  });

  test("no answer holds the planted secret, and no metric or log a program's words", async () => {
    const [members, page, metrics] = await Promise.all(["/members", "/", "/metrics"].map((path) => daemon.text(path)));
    expect(members).toContain("password authentication failed");
    for (const text of [members, page, metrics, daemon.log(), readFileSync(STATE, "utf8")])
      expect(text).not.toMatch(/SEKRET/i);
    for (const text of [metrics, daemon.log()]) expect(text).not.toMatch(/authentication failed|unknown MODE/);
  });

  test("only a reader who may read logs is shown a program's words", async () => {
    const guarded = await startDaemon(["serve", "--logs", "--auth", "kubernetes", "-n", "shop", ...SLOW]);
    const members = { apiGroups: ["holdup.dev"], resources: ["members"], verbs: ["get"] };
    const asReader = async (name: string, ...rules: object[]) => {
      await kubectl("create", "serviceaccount", name, "-n", "shop");
      await apply({
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "Role",
        metadata: { namespace: "shop", name },
        rules,
      });
      await kubectl("create", "rolebinding", name, "-n", "shop", "--role", name, "--serviceaccount", `shop:${name}`);
      const headers = { Authorization: `Bearer ${(await kubectl("create", "token", name, "-n", "shop")).trim()}` };
      return () => guarded.text("/members?workload=leaky", { headers });
    };
    try {
      const developer = await asReader("developer", members, {
        apiGroups: [""],
        resources: ["pods/log"],
        verbs: ["get"],
      });
      const viewer = await asReader("viewer", members);
      await eventually(async () => expect(await developer()).toContain("password authentication failed"));
      expect(await viewer()).toContain("LoginRefused");
      expect(await viewer()).not.toContain("authentication failed");
    } finally {
      await guarded.stop();
    }
  });

  test("with the permissions of an earlier release, every member keeps its blocker", async () => {
    await kubectl("create", "serviceaccount", "earlier", "-n", "shop");
    const resources =
      "pods,events,nodes,persistentvolumeclaims,volumeattachments,deployments,replicasets,statefulsets,daemonsets,jobs,cronjobs,replicationcontrollers";
    await kubectl("create", "clusterrole", "earlier", "--verb=get,list,watch", `--resource=${resources}`);
    await kubectl("create", "clusterrolebinding", "earlier", "--clusterrole=earlier", "--serviceaccount=shop:earlier");
    const config = JSON.parse(await kubectl("config", "view", "--raw", "-o", "json"));
    config.users[0].user = { token: (await kubectl("create", "token", "earlier", "-n", "shop")).trim() };
    writeFileSync(join(scratch, "earlier"), JSON.stringify(config));
    const blocked = (members: Member[]) =>
      members.flatMap(({ name, blocker }) => (blocker ? `${name} ${blocker.type}` : [])).sort();
    const { stdout, stderr } = await holdup([
      "status",
      "-o",
      "json",
      "-n",
      "data",
      "--logs",
      ...SLOW,
      "--kubeconfig",
      join(scratch, "earlier"),
    ]);
    const { members, unavailableSources } = JSON.parse(stdout);
    expect([blocked(members), unavailableSources]).toEqual([blocked(await membersOf(daemon, "namespace=data")), []]);
    expect(stderr).toContain("Grant get on pods/log");
  });

  test.concurrent.for(Object.keys(BROKEN))("the fix for %s mends it", (name) => fix(answers[name]!));
});
