// From `helm install` to a page and its resolution, with holdup as pods. The tests are one story, in order.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT } from "../../deploy/src/generated.js";
import { BUILT_IN_RESOURCES } from "../../src/resources/index.js";
import { OPERATORS } from "../../src/workloads/adapters/index.js";
import { EVERYTHING, helm, read, render } from "../deploy/support/chart.js";
import { dashboards, interpolate, queries } from "../deploy/support/dashboards.js";
import { loadImage } from "../deploy/support/image.js";
import { instant, prometheusApi, startMonitoring } from "../deploy/support/monitoring.js";
import { selfSigned } from "../support/certificate.js";
import { eventually, holdup } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, lab, LAB_STATE, run } from "../support/lab.js";

const RESTRICTED = { "pod-security.kubernetes.io/enforce": "restricted" };
const MISSING_IMAGE = "127.0.0.1:5000/app:typo";
const EXTERNAL_URL = "https://holdup.example.com";
const NOT_INSTALLED = [
  ...BUILT_IN_RESOURCES.filter(({ custom }) => custom),
  ...OPERATORS.map(({ resource }) => resource),
].map(({ plural }) => plural);
/** What the manual tells a namespace's admin to leave out. */
const OMITTED = /rbac\.omit=\{(.*?)\}/.exec(read("docs/deploy.md"))![1]!.split(",");
const CHOSEN = { namespace: "shop", workload: "web", __range: "10m", __rate_interval: "5m", __interval: "2s" };
/** These have real series only when holdup itself is in trouble. */
const FAULT_PANELS = ["overview: Blind releases", "health: Unreadable resources", "health: Errors a minute"];
/** In this story nothing fails or has a root cause, and no namespace is named. The offline suite covers these. */
const UNUSED_PANELS = [
  "overview: Blocked by root cause",
  "workload: Root causes",
  "overview: Failed workloads",
  "overview: Latest failures",
  "overview: Stale namespaces",
  "workload: Failure",
  "workload: Last blockers",
];

let monitoring: Awaited<ReturnType<typeof startMonitoring>>;

const install = (release: string, values: object, ...flags: string[]) =>
  helm(["upgrade", "--install", "--wait", "--timeout=150s", ...flags], release, values);

function deployment(namespace: string, name: string, image: string, replicas = 1) {
  const labels = { app: name };
  const spec = { terminationGracePeriodSeconds: 0, containers: [{ name: "main", image }] };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace, name },
    spec: {
      replicas,
      strategy: { type: "Recreate" },
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec },
    },
  };
}

/** Its rollouts keep the old pods until the new ones are ready. */
function payments(envFrom: object[] = []) {
  const object = deployment("shop", "pay", IMAGE, 2);
  object.spec.strategy.type = "RollingUpdate";
  Object.assign(object.spec.template.spec.containers[0]!, { envFrom });
  return object;
}

const ofPods = (namespace: string, path: string) =>
  kubectl("-n", namespace, "get", "pods", "-l", "app.kubernetes.io/name=holdup", "-o", `jsonpath={.items${path}}`);
const podAddress = (namespace: string) => ofPods(namespace, "[0].status.podIP");

const eventsOfPay = async () =>
  (await kubectl("-n", "shop", "describe", "deployment/pay")).split("\n").filter((line) => line.includes("Holdup"));

function namespacesIn(answer: string) {
  return [...new Set(JSON.parse(answer).members.map(({ namespace }: { namespace: string }) => namespace))];
}

const received = () =>
  monitoring.notifications.map(({ receiver, status, alerts }) => [
    receiver,
    status,
    ...alerts.map(({ annotations }) => annotations.summary),
  ]);

const seeing = (replicas: number) =>
  eventually(async () => expect(await instant("holdup_stale == 0")).toHaveLength(replicas));

/** What a panel shows: the values of each series, by its legend, or by its labels in a table. */
async function shown(panel: string) {
  const values: Record<string, number> = {};
  for (const { expr, legendFormat } of queries.filter((query) => query.panel === panel)) {
    for (const { metric, value } of await instant(interpolate(expr, CHOSEN))) {
      const legend = legendFormat.replace(/{{(\w+)}}/g, (_, label) => metric[label] ?? "");
      values[legend === "__auto" ? Object.values(metric).join(" ") : legend] = Number(value[1]);
    }
  }
  return values;
}

/** Panels with a query that gives nothing, asked as Grafana would, at an instant or over a range. */
async function emptyPanels(rewrite = (expression: string) => expression) {
  const end = Date.now() / 1000;
  const range = { start: `${end - 300}`, end: `${end}`, step: "2" };
  const empty = [];
  for (const { panel, expr, instant } of queries) {
    const query = interpolate(rewrite(expr), CHOSEN);
    const { result } = await (instant
      ? prometheusApi("query", { query })
      : prometheusApi("query_range", { query, ...range }));
    if (result.length === 0) empty.push(panel);
  }
  return empty;
}

const withoutFallback = (expression: string) =>
  expression.replace(/max\(holdup_stale\{[^)]*== 0\)/g, "(vector(0) > 0)");

beforeAll(async () => {
  await Promise.all([
    loadImage(`holdup:${JSON.parse(read("package.json")).version}`),
    createNamespace("monitoring", RESTRICTED),
    createNamespace("shop", { team: "shop" }),
    createNamespace("data", { team: "data" }),
  ]);
  await apply(deployment("shop", "web", IMAGE, 3));
  await install("monitoring/holdup", {
    replicas: 2,
    externalUrl: EXTERNAL_URL,
    emitEvents: true,
    config: { stuckAfter: "10s", label: ["team"] },
  });
  monitoring = await startMonitoring({ namespace: "monitoring" });
  await seeing(2);
});

afterAll(() => monitoring?.stop());

test("it runs in a restricted namespace under its own account, which may read just what it watches", async () => {
  expect(await ofPods("monitoring", "[*].spec.serviceAccountName")).toBe("holdup holdup");
  const { rules } = JSON.parse(await kubectl("get", "clusterrole", "holdup:monitoring", "-o", "json"));
  const granted: string[] = rules.flatMap(({ resources }: { resources: string[] }) => resources);
  const sources = await instant('min by (resource) (holdup_source_up{job="monitoring/holdup"})');
  const unwatched = [
    ...NOT_INSTALLED,
    "persistentvolumes",
    "storageclasses",
    "resourcequotas",
    "services",
    "controllerrevisions",
  ]; // read on demand
  expect(Object.fromEntries(sources.map(({ metric, value }) => [metric.resource, value[1]]))).toEqual(
    Object.fromEntries(granted.filter((name) => !unwatched.includes(name)).map((name) => [name, "1"])),
  );
});

test("on a healthy cluster every panel has data, and trouble reads zero", () =>
  eventually(async () => {
    expect(await emptyPanels()).toEqual([]);
    expect(await shown("overview: Stuck workloads")).toEqual({ "": 0 });
    expect(await shown("overview: Stuck by cause")).toEqual({ "none/none": 0 });
    expect(await shown("overview: Members by state (all teams)")).toEqual({ Ready: 3 });
  }));

test("a broken workload sends its team one notification, which names it and its cause", async () => {
  await apply(deployment("shop", "web", MISSING_IMAGE, 3));
  await eventually(() => expect(received()).toEqual([["shop", "firing", "Deployment shop/web is stuck"]]), 120);
  const { labels, annotations } = monitoring.notifications[0]!.alerts[0]!;
  expect(annotations.description!.split("\n")).toEqual([
    expect.stringContaining(`Image ${MISSING_IMAGE} cannot be pulled`),
    expect.stringContaining("Correct the image's name or tag"),
    expect.stringMatching(
      /^Blocked for \d\w+\. No old pod serves\. 3 members blocked by ImagePullBackOff\/NotFound\. Root cause: BadRevision\. 0 of 3 ready\.$/,
    ),
  ]);
  expect(labels).toEqual({
    alertname: "HoldupWorkloadStuck",
    severity: "critical",
    namespace: "shop",
    workload_kind: "Deployment",
    workload: "web",
    label_team: "shop",
  });

  // It is stuck only by the daemon's threshold, so the command has read the daemon's settings.
  const inPod = ["-n", "monitoring", "exec", "deployment/holdup", "--", ...annotations.command!.split(" ")];
  expect(await kubectl(...inPod)).toMatch(/yes +node-1 +ImagePullBackOff\/NotFound .*\n +Root cause: BadRevision/);
});

test("the panels count it once, though two replicas report it", async () => {
  expect(await shown("overview: Stuck workloads")).toEqual({ "": 1 });
  expect(await shown("overview: Stuck by cause")).toEqual({ "ImagePullBackOff/NotFound": 3 });
  expect(await shown("overview: Members by state (all teams)")).toEqual({ PullingImage: 3 });
  expect((await shown("overview: Blockers begun (all teams)"))["ImagePullBackOff/NotFound"]).toBeCloseTo(3, 0);
  expect(Object.keys(await shown("overview: Longest blocked"))).toEqual([
    expect.stringMatching(/^ImagePullBackOff NotFound shop BadRevision Image .* web Deployment$/),
  ]);
  expect(Object.keys(await shown("overview: Incidents"))).toEqual([
    expect.stringMatching(/^ImagePullBackOff NotFound ongoing \d+ shop BadRevision \d+ .*web Deployment$/),
  ]);
  expect(await shown("workload: Ready against desired")).toEqual({ desired: 3, ready: 0 });
  expect(Object.keys(await shown("workload: Blocked members"))).toHaveLength(3);
  expect(Object.keys(await shown("workload: Member states"))).toHaveLength(3);
});

test("the variables offer the workload", async () => {
  const offered: Record<string, string[]> = {};
  for (const { name, query } of dashboards
    .flatMap(({ variables }) => variables)
    .filter(({ query }) => query.startsWith("label_values"))) {
    const [, series, label] = /^label_values\((.*), (\w+)\)$/.exec(interpolate(query, CHOSEN))!;
    offered[name] = await prometheusApi(`label/${label}/values`, { "match[]": series! });
  }
  expect(offered).toEqual({
    cluster: [],
    team: ["shop"],
    namespace: expect.arrayContaining(["shop"]),
    kind: ["Deployment"],
    workload: ["web"],
  });
});

test("every query finds real series, not only its fallback of zero", async () => {
  await apply(deployment("data", "healthy", IMAGE));
  await eventually(async () =>
    expect([...FAULT_PANELS, ...UNUSED_PANELS]).toEqual(expect.arrayContaining(await emptyPanels(withoutFallback))),
  );
  expect(await emptyPanels()).toEqual([]);
});

// They stay to the end of the story, which checks that no one was told of them.
test("gated and finished members are counted, and are not stuck", async () => {
  const gated = deployment("data", "queued", IMAGE);
  Object.assign(gated.spec.template.spec, { schedulingGates: [{ name: "example.com/queue" }] });
  const finished = [0, 1].map((code) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: "data", name: `exit-${code}` },
    spec: {
      restartPolicy: "Never",
      containers: [{ name: "main", image: IMAGE, command: ["sh", "-c", `exit ${code}`] }],
    },
  }));
  await apply(gated, ...finished);
  await eventually(async () =>
    expect(await instant('holdup_members{namespace="data", state=~"Gated|Succeeded|Failed"}')).toHaveLength(2 * 3),
  );
  expect(await instant('holdup_workload_stuck{namespace="data"}')).toEqual([]);
});

test("replacing the workload's pods and all of holdup's sends nothing more", async () => {
  await kubectl("-n", "shop", "delete", "pods", "--all");
  await kubectl("-n", "monitoring", "delete", "pods", "--all");
  await seeing(0);
  await kubectl("-n", "monitoring", "wait", "pods", "--all", "--for=condition=Ready", "--timeout=90s");
  await monitoring.discover();
  await seeing(2);
  await eventually(async () => expect(await instant("holdup_workload_stuck")).toHaveLength(2));
  expect(received()).toHaveLength(1);
});

// The fix takes a minute to count, which the next tests put to use.
test("with only a Role, a team's own release explains its namespace and sees no other", async () => {
  await apply(deployment("shop", "web", IMAGE, 3), payments());
  await createNamespace("tenant", { "pod-security.kubernetes.io/enforce": "baseline" });
  await kubectl("-n", "tenant", "create", "rolebinding", "owner", "--clusterrole=admin", "--user=owner");
  await install("tenant/holdup", { namespaces: ["tenant"], rbac: { omit: OMITTED } }, "--kube-as-user=owner");
  const patient = deployment("tenant", "api", MISSING_IMAGE);
  Object.assign(patient.spec.template.metadata, { annotations: { "holdup/stuck-after": "never" } });
  await apply(patient);

  const url = `http://${await podAddress("tenant")}:9464/members`;
  await eventually(async () => {
    const text = await (await fetch(url)).text();
    const answer = JSON.parse(text);
    expect(answer).toMatchObject({ stale: false, unavailableSources: ["nodes", "volumeattachments"] });
    expect(answer.members[0]).toMatchObject({ workload: { name: "api" }, blocker: { cause: "NotFound" } });
    expect(namespacesIn(text)).toEqual(["tenant"]);
  });
});

describe("with three workloads behind one registry, one over its quota and one without its Secret", () => {
  const sentTo = (name: string) =>
    eventually(() => {
      const sent = monitoring.notifications.find(({ receiver }) => receiver === name);
      if (!sent) throw new Error(`nothing for ${name} in ${JSON.stringify(received())}`);
      return Object.fromEntries(
        sent.alerts.map(({ labels, annotations }) => [labels.alertname, annotations.description]),
      );
    }, 120);

  beforeAll(async () => {
    await createNamespace("batch", { team: "data" });
    await kubectl("-n", "batch", "create", "quota", "full", "--hard=pods=0");
    await kubectl("-n", "batch", "wait", "quota/full", "--for=jsonpath={.status.used.pods}=0");
    const limited = ["a", "b", "c"].map((name) => deployment("data", name, `127.0.0.1:5000/limited:${name}`));
    await kubectl("-n", "shop", "rollout", "status", "deployment/pay", "--timeout=60s");
    await apply(...limited, deployment("batch", "etl", IMAGE, 2), payments([{ secretRef: { name: "card-keys" } }]));
  });

  test("the platform hears of the registry", async () => {
    expect(await sentTo("platform")).toEqual({
      HoldupSharedCulprit: expect.stringMatching(
        /^Stuck behind it: data\/a data\/b data\/c\ndata\/a: .* limiting the rate of pulls\.\n.+\nBlocked for up to \d/,
      ),
    });
  });

  test("their team hears only of the quota", async () => {
    expect(await sentTo("data")).toEqual({
      HoldupWorkloadStuck: expect.stringMatching(
        /exceed quota full .*2 members blocked by CreateRejected\/QuotaExceeded\. 0 of 2 ready\.$/s,
      ),
      HoldupReplicaFailure: expect.stringMatching(/exceed quota full .*2 members refused: QuotaExceeded\./s),
    });
  });

  test("the message in Slack names the Secret, and its links open", async () => {
    const message = await eventually(() => {
      const found = monitoring.slack.find(({ title }) => title === "Deployment shop/pay is stuck");
      if (!found) throw new Error(`nothing of shop/pay in ${JSON.stringify(monitoring.slack)}`);
      return found;
    }, 120);
    const page = `${EXTERNAL_URL}/?namespace=shop&kind=Deployment&workload=pay&show=all`;
    const runbook = `${EXTERNAL_URL}/runbook#holdupworkloadstuck`;
    expect(message.title_link).toBe(page);
    expect(message.text.split("\n")).toEqual([
      expect.stringContaining("Container main needs Secret card-keys, which does not exist."),
      expect.stringMatching(/^Create the Secret in this namespace.* Fix: Go back to revision 1\.$/),
      expect.stringMatching(/^Blocked for \d\w+\. 2 old pods still serve\. /),
      "Run: holdup status -o wide -n shop Deployment/pay",
      `<${page.replaceAll("&", "&amp;")}|Open in holdup> · <${runbook}|Runbook>`,
    ]);

    // The lab has no Ingress to lead that address to a pod.
    const pod = `http://${await podAddress("monitoring")}:9464`;
    const open = async (link: string) => (await fetch(link.replace(EXTERNAL_URL, pod))).text();
    expect(await open(page)).toContain("card-keys");
    expect(await open(runbook)).toContain('<h2 id="holdupworkloadstuck">');
  });

  test("the Deployment has one Event that names the Secret, though two replicas write it", () =>
    eventually(async () =>
      expect(await eventsOfPay()).toEqual([
        expect.stringMatching(/Warning +HoldupStuck +\w+ +holdup .*Secret card-keys/),
      ]),
    ));
});

test("the plain manifests give a pod that gets ready, and whose account cannot read secrets", async () => {
  await kubectl("apply", "-k", join(ROOT, "deploy/kustomize"));
  await kubectl("-n", "holdup", "rollout", "status", "deployment/holdup", "--timeout=150s");
  const answer = await (
    await fetch(`http://${await podAddress("holdup")}:9464/members?namespace=tenant&blocked=true`)
  ).json();
  expect(answer).toMatchObject({ unavailableSources: [], members: [{ workload: { name: "api" } }] });
  const as = "--as=system:serviceaccount:holdup:holdup";
  await expect(kubectl("get", "secrets", "-n", "holdup", as)).rejects.toThrow(/Forbidden/);
});

describe("with auth, TLS and a claim for its state", () => {
  const HOST = "holdup.secure.svc";
  const [authority, disk] = [join(LAB_STATE, "holdup.crt"), join(LAB_STATE, "disk")];
  const tokenOf = async (namespace: string) => (await kubectl("-n", namespace, "create", "token", "default")).trim();

  function issue(name: string) {
    const { cert, key } = selfSigned(name);
    writeFileSync(authority, cert);
    const data = { "tls.crt": btoa(cert), "tls.key": btoa(key) };
    const metadata = { namespace: "secure", name: "certificate" };
    return apply({ apiVersion: "v1", kind: "Secret", type: "kubernetes.io/tls", metadata, data });
  }

  async function get(path: string, accountOf?: string) {
    const token = accountOf ? ["--oauth2-bearer", await tokenOf(accountOf)] : [];
    const route = ["--noproxy", "*", "--resolve", `${HOST}:9464:${await podAddress("secure")}`];
    return run("curl", ["-sSf", "--cacert", authority, ...route, ...token, `https://${HOST}:9464${path}`]);
  }

  beforeAll(async () => {
    await createNamespace("secure", RESTRICTED);
    await issue(HOST);
    await run("install", ["-d", "-o", "65532", disk]);
    await apply({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "state" },
      spec: { accessModes: ["ReadWriteOnce"], capacity: { storage: "1Gi" }, hostPath: { path: disk } },
    });
    for (const [team, role] of Object.entries({ shop: "view", tenant: "holdup:secure:view" })) {
      const binding = [`--clusterrole=${role}`, `--serviceaccount=${team}:default`];
      await kubectl("-n", team, "create", "rolebinding", "see", ...binding);
    }
    await install("secure/holdup", {
      auth: {
        mode: "kubernetes",
        metricsReaders: [{ kind: "ServiceAccount", namespace: "monitoring", name: "default" }],
      },
      tls: { secretName: "certificate" },
      state: { persistent: true },
      config: { stuckAfter: "10s" },
    });
    // This release has now seen shop/pay stuck. The mend takes a minute to count, which the next tests put to use.
    await kubectl("-n", "shop", "create", "secret", "generic", "card-keys");
  });

  test("`view`, or the chart's role alone, shows a team its own namespace", async () => {
    for (const team of ["shop", "tenant"]) expect(namespacesIn(await get("/members", team))).toEqual([team]);
    await expect(get("/members")).rejects.toThrow(/error: 401/);
  });

  test("only the named readers get metrics", async () => {
    await expect(get("/metrics", "shop")).rejects.toThrow(/error: 403/);
    expect(await get("/metrics", "monitoring")).toContain("holdup_stale 0");
  });

  test("a renewed Secret is served by the same pod, to `status --url` with a token", async () => {
    const address = await podAddress("secure");
    await issue(address);
    const remote = ["--url", `https://${address}:9464`, "--certificate-authority", authority];
    const token = await tokenOf("shop");
    await eventually(async () => {
      // The kubelet refreshes a pod's volumes when the pod changes, and otherwise only every minute or so.
      await kubectl("-n", "secure", "annotate", "pod/holdup-0", "--overwrite", `touched=${Date.now()}`);
      const { stdout, stderr } = await holdup(["status", ...remote, "--token", token, "-o", "json"]);
      expect(stderr).toBe("");
      expect(namespacesIn(stdout)).toEqual(["shop"]);
    }, 120);
  });

  test("a new pod finds the state in the claim, and tells what was stuck and what ended it", async () => {
    await kubectl("-n", "shop", "rollout", "status", "deployment/pay", "--timeout=120s");
    const restartedAt = Date.now();
    await kubectl("-n", "secure", "delete", "pod/holdup-0");
    expect(readFileSync(join(disk, "state.jsonl"), "utf8")).toContain("tenant");
    await eventually(() => kubectl("-n", "secure", "wait", "pod/holdup-0", "--for=condition=Ready"), 120);
    const address = await podAddress("secure");
    await issue(address);
    await eventually(async () => {
      await kubectl("-n", "secure", "annotate", "pod/holdup-0", "--overwrite", `touched=${Date.now()}`);
      const remote = ["--url", `https://${address}:9464`, "--certificate-authority", authority];
      const env = { HOLDUP_TOKEN: await tokenOf("shop") };
      const { stdout, stderr } = await holdup(["history", "deployment/pay", "--stuck", "-o", "json", ...remote], {
        env,
      });
      expect(stderr).toBe("");
      const { incidents } = JSON.parse(stdout);
      expect(incidents).toMatchObject([{ ending: "recovered", summary: expect.stringContaining("Secret card-keys") }]);
      expect(Date.parse(incidents[0].endedAt)).toBeLessThanOrEqual(restartedAt);
    }, 150);
  });
});

test("the API server takes every option at once, without a PodSecurity warning", async () => {
  const dryRun = async (values: object) => {
    const items = (await render(values, "monitoring/all")).objects;
    const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    return run("kubectl", ["apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"], list);
  };
  expect(await dryRun(EVERYTHING)).toMatch(/statefulset.*created/);
  await expect(dryRun({ securityContext: { allowPrivilegeEscalation: true } })).rejects.toThrow(/PodSecurity/);
});

test("a release with the longest name that helm allows gets its pod", async () => {
  await createNamespace("long");
  await apply(
    ...(await render({ state: { persistent: true, storageClass: "none" } }, `long/${"r".repeat(53)}`)).objects,
  );
  await eventually(async () => expect(await kubectl("-n", "long", "get", "pods", "-o", "name")).toMatch(/r-0/));
});

test("each fix sends its resolution, and nothing else was sent", async () => {
  for (const name of ["web", "pay"]) {
    const title = `Deployment shop/${name} is stuck`;
    await eventually(() => expect(received()).toContainEqual(["shop", "resolved", title]), 120);
    await eventually(() =>
      expect(monitoring.slack).toContainEqual(expect.objectContaining({ title: `Ended: ${title}`, color: "good" })),
    );
  }
  await eventually(async () => expect((await eventsOfPay()).at(-1)).toMatch(/Normal +HoldupRecovered/));
  expect(
    received()
      .map(([receiver, status]) => `${receiver} ${status}`)
      .sort(),
  ).toEqual(["data firing", "platform firing", "shop firing", "shop firing", "shop resolved", "shop resolved"]);
  const [{ rules }] = (await prometheusApi("rules")).groups;
  expect(rules.filter(({ health }: { health: string }) => health !== "ok")).toEqual([]);
});

test("once its permission is withdrawn, HoldupBlind is on its way and the panels say so", async () => {
  await kubectl("delete", "clusterrolebinding", "holdup:monitoring");
  await lab("restart-api"); // A watch is authorized only as it opens.
  await eventually(async () => {
    expect((await prometheusApi("alerts")).alerts).toContainEqual(
      expect.objectContaining({
        state: "pending",
        labels: { alertname: "HoldupBlind", job: "monitoring/holdup", severity: "critical" },
        annotations: expect.objectContaining({ description: expect.stringContaining("lost its watch on pods") }),
      }),
    );
    expect(await shown("overview: Blind releases")).toEqual({ "": 1 });
    expect(await shown("overview: Stuck workloads")).toEqual({});
    expect((await emptyPanels(withoutFallback)).filter((panel) => FAULT_PANELS.includes(panel))).toEqual([]);
  });
});
