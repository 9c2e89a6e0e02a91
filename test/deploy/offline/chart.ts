// The chart's options, rendered by helm. deploy.test.ts installs it.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { describe, expect, onTestFinished, test } from "vitest";
import { CHART, manifestFiles, ROOT } from "../../../deploy/src/generated.js";
import { FLAG_NAMES, withFlags } from "../../../src/cli/flags.js";
import { resolveOptions } from "../../../src/cli/options.js";
import { BUILT_IN_RESOURCES, customResource } from "../../../src/resources/index.js";
import { OPERATORS } from "../../../src/workloads/adapters/index.js";
import { chartRules, EVERYTHING, helm, read, render } from "../support/chart.js";
import { run } from "../../support/lab.js";

interface Rule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}
const granted = ({ rules }: { rules: Rule[] }) =>
  rules.flatMap(({ apiGroups, resources, verbs }) => resources.map((name) => `${verbs} ${name}.${apiGroups}`)).sort();
const WATCHED = [...BUILT_IN_RESOURCES, ...OPERATORS.map(({ resource }) => customResource(resource))];
const toWatch = (kinds: typeof WATCHED) => kinds.map(({ plural, group }) => `get,list,watch ${plural}.${group}`).sort();
const WIDGETS = { group: "example.com", version: "v1", kind: "Widget", plural: "widgets" };
const argsOf = ({ one }: Awaited<ReturnType<typeof render>>): string[] =>
  one("Deployment").spec.template.spec.containers[0].args;
const kinds = (objects: { kind: string }[]) => objects.map(({ kind }) => kind).sort();

test("helm finds nothing to warn of", async () => {
  expect(await run("helm", ["lint", "--strict", join(ROOT, CHART)])).toContain("0 chart(s) failed");
});

test("the plain manifests are in step with the chart", () => {
  for (const [path, text] of Object.entries(manifestFiles())) expect(read(path), "npm run generate").toBe(text);
});

describe("RBAC", () => {
  test("only reads, and only what the daemon watches: namespaces too, once labels are carried along", async () => {
    expect(granted((await render()).one("ClusterRole"))).toEqual(
      toWatch(WATCHED.filter(({ kind }) => kind !== "Namespace")),
    );
    expect(granted((await render({ config: { label: ["team"] } })).one("ClusterRole"))).toEqual(toWatch(WATCHED));
  });

  test("grants logs only with config.logs, which also turns them on", async () => {
    const logs = { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] };
    const chart = await render({ config: { logs: true } });
    expect(chart.one("ClusterRole").rules).toContainEqual(logs);
    expect(JSON.stringify(chart.one("ConfigMap").data)).toContain("logs: true");
    expect((await render({ config: { logs: true }, namespaces: ["a"] })).one("Role").rules).toContainEqual(logs);
  });

  test.each([
    ["ClusterRole", []],
    ["Role", ["a"]],
  ])("lets the %s write events only with emitEvents, which also turns them on", async (kind, namespaces) => {
    const [off, on] = await Promise.all([render({ namespaces }), render({ namespaces, emitEvents: true })]);
    expect(granted(on.one(kind))).toEqual([...granted(off.one(kind)), "create,patch events."].sort());
    expect(argsOf(on)).toEqual([...argsOf(off), "--emit-events"]);
  });

  test("is a Role in each watched namespace, and nothing of the cluster's", async () => {
    const { objects, all } = await render({ namespaces: ["a", "123"] });
    expect(all("RoleBinding").map(({ metadata }) => metadata.namespace)).toEqual(["a", "123"]);
    expect(granted(all("Role")[0])).toEqual(toWatch(WATCHED.filter(({ namespaced }) => namespaced)));
    expect(objects.filter(({ metadata }) => !metadata.namespace)).toEqual([]);
  });

  describe("custom resources", () => {
    const FIRST = ["kubedirectorclusters", "rayclusters", "daskclusters"];
    const LATER = [
      "daskclusters.kubernetes.dask.org",
      "daskjobs.kubernetes.dask.org",
      "daskworkergroups.kubernetes.dask.org",
      "jobsets.jobset.x-k8s.io",
      "rayjobs.ray.io",
      "rayservices.ray.io",
      "workloads.kueue.x-k8s.io",
    ];
    const namespaced = WATCHED.filter(({ namespaced }) => namespaced);
    const leftOut = async (rbac: object) => {
      const rules = granted((await render({ namespaces: ["a"], rbac })).one("Role"));
      return toWatch(namespaced)
        .filter((rule) => !rules.includes(rule))
        .map((rule) => rule.split(" ")[1]);
    };
    const fullName = (plural: string) =>
      namespaced.find((each) => each.plural === plural && !LATER.includes(each.resource))!.resource;

    test.each(FIRST)("omitting %s leaves out it and all the later ones", async (plural) => {
      expect(await leftOut({ omit: [plural] })).toEqual([fullName(plural), ...LATER].sort());
    });

    test("omitting the first three leaves none", async () => {
      const custom = namespaced.filter(({ custom }) => custom).map(({ resource }) => resource);
      expect(await leftOut({ omit: FIRST })).toEqual(custom.sort());
    });

    test.each(LATER)("omitting %s leaves out it alone", async (name) => {
      expect(await leftOut({ omit: [name] })).toEqual([name]);
    });

    test("rbac.add grants a later one all the same, though it shares its plural with one that is omitted", async () => {
      const [added, ...rest] = LATER;
      expect(await leftOut({ omit: ["daskclusters"], add: [added] })).toEqual(
        [fullName("daskclusters"), ...rest].sort(),
      );
    });

    test.each([
      ["ClusterRole", []],
      ["Role", ["a"]],
    ])("a row of config.workloads gets its rule in the %s, if it names a plural", async (kind, namespaces) => {
      const rules = async (workloads: object[]) =>
        granted((await render({ namespaces, rbac: { omit: FIRST }, config: { workloads } })).one(kind));
      const grouping = { group: "example.com", kind: "Run", nameFrom: "example.com/run" };
      expect(await rules([grouping, WIDGETS])).toEqual(
        [...(await rules([])), "get,list,watch widgets.example.com"].sort(),
      );
    });
  });

  test("lets releases of one name in two namespaces stand side by side", async () => {
    const values = { auth: { mode: "kubernetes" }, namespaces: ["shared"], rbac: { clusterResources: true } };
    const objects = [...(await render(values, "a/holdup")).objects, ...(await render(values, "b/holdup")).objects];
    const names = objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`);
    expect(new Set(names).size).toBe(names.length);
  });

  test("joins `view` only with auth, and only if wanted", async () => {
    const aggregated = async (auth: object) =>
      (await render({ auth })).objects.filter(
        ({ metadata }) => metadata.labels["rbac.authorization.k8s.io/aggregate-to-view"],
      );
    expect((await aggregated({ mode: "kubernetes" })).map(({ rules }) => rules)).toEqual([
      [{ apiGroups: ["holdup.dev"], resources: ["members"], verbs: ["get"] }],
    ]);
    expect(await aggregated({ mode: "kubernetes", aggregateToView: false })).toEqual([]);
    expect(await aggregated({})).toEqual([]);
  });
});

describe("the pod", () => {
  test("is told the external URL", async () => {
    const externalUrl = "https://ops.example.com/holdup";
    expect(argsOf(await render({ externalUrl })).slice(-2)).toEqual(["--external-url", externalUrl]);
  });

  test("has a read-only root and no service links, and no probe restarts it during a long first list", async () => {
    const { spec } = (await render()).one("Deployment").spec.template;
    expect(spec).toMatchObject({ enableServiceLinks: false, serviceAccountName: "holdup" });
    expect(spec.containers[0]).toMatchObject({
      securityContext: { readOnlyRootFilesystem: true },
      startupProbe: { httpGet: { path: "/healthz" } },
      livenessProbe: { httpGet: { path: "/healthz" } },
      readinessProbe: { httpGet: { path: "/readyz" } },
    });
  });

  test("gets settings that the daemon reads as they were meant", async () => {
    const folder = mkdtempSync(join(tmpdir(), "holdup-chart-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const HOLDUP_CONFIG = join(folder, "config.yaml");
    writeFileSync(HOLDUP_CONFIG, (await render(EVERYTHING)).one("ConfigMap").data["config.yaml"]);
    expect(await resolveOptions(withFlags(new Command(), FLAG_NAMES), { HOLDUP_CONFIG })).toMatchObject({
      namespace: ["default", "monitoring"],
      auth: "kubernetes",
      tlsKey: "/etc/holdup-tls/tls.key",
      label: ["team"],
      maxMemberSeries: 2_000_000,
      stuckAfterBy: new Map(Object.entries({ CrashLoop: 5400, "SlowInit/ImagePull": Infinity })),
      workloads: [{ kind: "Run", nameFrom: ["example.com/run"], roles: { 0: "leader" } }],
    });
  });

  test("is replaced when its settings change", async () => {
    const template = async (config: object) => (await render({ config })).one("Deployment").spec.template;
    expect(await template({ stuckAfter: "1m" })).not.toEqual(await template({}));
  });

  test("has a disruption budget only with a second replica, since one alone would block drains", async () => {
    expect(kinds((await render()).objects)).not.toContain("PodDisruptionBudget");
    expect((await render({ replicas: 2 })).one("PodDisruptionBudget").spec.maxUnavailable).toBe(1);
  });

  test("can leave its ids to OpenShift", async () => {
    const podSecurityContext = { runAsUser: null, runAsGroup: null, fsGroup: null };
    const { spec } = (await render({ podSecurityContext })).one("Deployment").spec.template;
    expect(Object.keys(spec.securityContext)).toEqual(["runAsNonRoot", "seccompProfile"]);
  });

  test("admits no one, rather than everyone, when the network policy names no peer", async () => {
    const { spec } = (await render({ networkPolicy: { enabled: true, from: [] } })).one("NetworkPolicy");
    expect([spec.policyTypes, spec.ingress]).toEqual([["Ingress", "Egress"], undefined]);
  });
});

describe("monitoring", () => {
  const endpoint = async (values: object, serviceMonitor = {}) => {
    const { one } = await render({ ...values, serviceMonitor: { enabled: true, ...serviceMonitor } });
    expect(one("Service").metadata.labels).toMatchObject(one("ServiceMonitor").spec.selector.matchLabels);
    expect(one("ServiceMonitor").spec.endpoints[0].port).toBe(one("Service").spec.ports[0].name);
    return one("ServiceMonitor").spec.endpoints[0];
  };

  test("the ServiceMonitor honours labels, and names the job that the rules read", async () => {
    const own = { action: "labeldrop", regex: "extra" };
    const { honorLabels, relabelings } = await endpoint({}, { cluster: "east", endpoint: { relabelings: [own] } });
    expect(honorLabels).toBe(true);
    expect(relabelings).toContainEqual({ action: "replace", targetLabel: "job", replacement: "monitoring/holdup" });
    expect(relabelings).toContainEqual({ action: "replace", targetLabel: "cluster", replacement: "east" });
    expect(relabelings.at(-1)).toEqual(own);
  });

  test("with auth and TLS it sends a token, and verifies the Service's name", async () => {
    expect(await endpoint(EVERYTHING)).toMatchObject({
      scheme: "https",
      bearerTokenFile: "/var/run/secrets/kubernetes.io/serviceaccount/token",
      tlsConfig: { serverName: "holdup.monitoring.svc", ca: { secret: { name: "certificate", key: "ca.crt" } } },
    });
    const authorization = { credentials: { name: "scraper", key: "token" } };
    expect(await endpoint(EVERYTHING, { endpoint: { authorization } })).not.toHaveProperty("bearerTokenFile");
  });

  test("leaving out the culprit's alert leaves out the one that mutes for it", async () => {
    const text = await chartRules("monitoring/holdup", {
      disabled: ["HoldupSharedCulprit"],
      runbookUrl: "https://wiki.example.com/holdup",
    });
    const alerts = JSON.parse(text).groups[0].rules.filter(({ alert }: { alert?: string }) => alert);
    expect(alerts.map(({ annotations }: { annotations: { runbook_url: string } }) => annotations.runbook_url)).toEqual(
      ["workloadfailed", "workloadstuck", "workloadstuck", "replicafailure", "blind", "blind"].map(
        (name) => `https://wiki.example.com/holdup#holdup${name}`,
      ),
    );
  });

  test.each(["HoldupWorkloadFailed", "HoldupBlind"])("%s can be left out", async (name) => {
    expect(await chartRules("monitoring/holdup")).toContain(name);
    expect(await chartRules("monitoring/holdup", { disabled: [name] })).not.toContain(name);
  });

  test("the dashboards reach the sidecar unchanged", async () => {
    const maps = (await render(EVERYTHING))
      .all("ConfigMap")
      .filter(({ metadata }) => metadata.labels.grafana_dashboard === "1");
    expect(Object.assign({}, ...maps.map(({ data }) => data))).toEqual({
      "holdup-health.json": read("dashboards/health.json"),
      "holdup-overview.json": read("dashboards/overview.json"),
      "holdup-workload.json": read("dashboards/workload.json"),
    });
  });
});

test.each([
  [{ replicaCount: 2 }, /replicaCount/],
  [{ config: { stuckAfter: 300 } }, /stuckAfter/],
  [{ config: { slowAfter: "5 minutes" } }, /slowAfter/],
  [{ config: { stuckAfterBy: { "CrashLoop/NotFound": "1h" } } }, /CrashLoop\/NotFound/],
  [{ config: { workloads: [{ kind: "Run", namefrom: "run" }] } }, /namefrom/],
  [{ config: { workloads: [{ ...WIDGETS, plural: "*" }] } }, /plural/],
  [{ config: { workloads: [{ ...WIDGETS, group: "", plural: "secrets" }] } }, /group/],
  [{ config: { workloads: [{ ...WIDGETS, group: undefined }] } }, /group/],
  [{ rbac: { omit: ["rayjobs"] } }, /omit/],
  [{ rbac: { add: ["rayclusters"] } }, /add/],
  [{ config: { logLevel: "trace" } }, /logLevel/],
  [{ auth: { metricsReaders: [{ kind: "ServiceAccount", name: "prometheus" }] } }, /namespace/],
  [{ namespaces: ["a", "a"] }, /namespaces/],
  [{ auth: { mode: "basic" } }, /mode/],
  [{ prometheusRule: { enabled: true } }, /serviceMonitor.enabled=true/],
])("%j is refused by name", (values, message) => expect(render(values)).rejects.toThrow(message));

test("the notes of a dry run hold no shell syntax from the values", async () => {
  const output = await helm(["install", "--dry-run=client"], "shop/holdup", { fullnameOverride: "x $(touch y); z" });
  expect(output).toMatch(/^ +kubectl -n shop port-forward service\/\w+ 9464:9464$/m);
});

test.each(Object.entries({ "30s": false, "60s": false, "1m": false, "90s": true, "1m30s": true, "5m": true }))(
  "a scrape every %s is too slow, say the notes: %s",
  async (interval, warned) => {
    const notes = await helm(["install", "--dry-run=client"], "shop/holdup", {
      serviceMonitor: { enabled: true, interval },
    });
    expect(notes.includes("Lower serviceMonitor.interval")).toBe(warned);
  },
);
