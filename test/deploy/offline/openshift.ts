// The chart's options for OpenShift. alerts.ts and panels.ts tell their stories under its monitoring too.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { CHART, ROOT } from "../../../deploy/src/generated.js";
import { run } from "../../support/lab.js";
import { helmProgram } from "../../support/programs.js";
import { EVERYTHING, read, render } from "../support/chart.js";
import { asScraped, exported, forOpenShift, ON_OPENSHIFT, OWN } from "../support/openshift.js";
import { onlyAlerts, promtool } from "../support/promtool.js";
import { JOB, replica, spell, workloadLabels } from "../support/scrapes.js";

const WITHOUT_IDS = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } };
const SCOPE = "openshift.io/prometheus-rule-evaluation-scope";
const SECURED = { ...ON_OPENSHIFT, auth: { mode: "kubernetes" }, tls: { secretName: "certificate" } };

describe.each([3, 4] as const)("with Helm %i", (major) => {
  const podContext = async (values: object) =>
    (await render(values, JOB, major)).one("Deployment").spec.template.spec.securityContext;

  test("that is the release of helm that runs", async () => {
    expect(await run(helmProgram(major), ["version", "--short"])).toMatch(new RegExp(`^v${major}\\.`));
  });

  test("the pod leaves its ids to OpenShift, but for one that was chosen", async () => {
    expect(await podContext(ON_OPENSHIFT)).toEqual(WITHOUT_IDS);
    const chosen = { fsGroup: 1000680000 };
    expect(await podContext({ ...ON_OPENSHIFT, podSecurityContext: chosen })).toEqual({ ...WITHOUT_IDS, ...chosen });
  });

  // Helm 4 ignores a parent chart's nulls, so those cannot take the ids away.
  test("also as a dependency of another chart", async () => {
    const parent = mkdtempSync(join(tmpdir(), "holdup-parent-"));
    onTestFinished(() => rmSync(parent, { recursive: true }));
    cpSync(join(ROOT, CHART), join(parent, "charts/holdup"), { recursive: true });
    writeFileSync(join(parent, "Chart.yaml"), JSON.stringify({ apiVersion: "v2", name: "parent", version: "1.0.0" }));
    writeFileSync(join(parent, "values.yaml"), JSON.stringify({ holdup: ON_OPENSHIFT }));
    const objects = parseAllDocuments(await run(helmProgram(major), ["template", "parent", parent]));
    const { spec } = objects.map((each) => each.toJS()).find(({ kind }) => kind === "Deployment");
    expect(spec.template.spec.securityContext).toEqual(WITHOUT_IDS);
  });

  // `helm upgrade --reuse-values` keeps the older chart's defaults in place of this one's.
  test("a release whose values lack these options renders as it did", async () => {
    const values = { serviceMonitor: { enabled: true }, prometheusRule: { enabled: true } };
    const older = {
      ...values,
      externalUrl: null,
      emitEvents: null,
      openshift: null,
      serviceMonitor: { enabled: true, honorLabels: null },
    };
    expect((await render(older, JOB, major)).objects).toEqual((await render(values, JOB, major)).objects);
  });
});

test.each([
  ["every option", EVERYTHING],
  ["OpenShift", SECURED],
])("Helm 3 and 4 give the same objects for %s", async (_, values) => {
  expect((await render(values, JOB, 3)).objects).toEqual((await render(values, JOB, 4)).objects);
});

test("the rules go to Prometheus, where each can read the one before it, and not to Thanos Ruler", async () => {
  expect((await forOpenShift()).one("PrometheusRule").metadata.labels[SCOPE]).toBe("leaf-prometheus");
});

test("with a Prometheus of one's own, monitoring is as it is elsewhere", async () => {
  const monitoring = async (openshift: object) =>
    (await render({ ...SECURED, openshift })).objects.filter(({ kind }) => kind !== "Deployment");
  expect(await monitoring({ enabled: true, userMonitoring: false })).toEqual(await monitoring({}));
});

test("serviceMonitor.honorLabels=false gives the same rules and dashboards without OpenShift", async () => {
  const chart = await render({ ...ON_OPENSHIFT, openshift: {}, serviceMonitor: { enabled: true, honorLabels: false } });
  const expected = await forOpenShift();
  expect(chart.one("ServiceMonitor").spec.endpoints[0].honorLabels).toBe(false);
  expect(chart.one("PrometheusRule").spec).toEqual(expected.one("PrometheusRule").spec);
  expect(chart.all("ConfigMap")).toEqual(expected.all("ConfigMap"));
});

test("where the rules are exempt from enforcement, an alert has its workload's namespace, or else holdup's", async () => {
  const [shop, data] = [workloadLabels(), workloadLabels("web", { namespace: "data" })];
  const stuck = { alertname: "HoldupWorkloadStuck", severity: "critical" };
  await promtool(
    [JSON.stringify((await forOpenShift()).one("PrometheusRule").spec)],
    asScraped((minute) =>
      replica(
        [shop, data].flatMap((labels) => spell(minute, { labels, until: 20 })),
        { stale: minute >= 30 },
      ),
    ),
    onlyAlerts([
      [{ ...stuck, ...shop, ...exported(shop) }, 6.5, 20],
      [{ ...stuck, ...data, ...exported(data) }, 6.5, 20],
      [{ alertname: "HoldupBlind", severity: "critical", job: JOB, namespace: OWN }, 34],
    ]),
  );
});

test("the example for Alertmanager keeps workloads of one name in two namespaces apart", () => {
  const { route, inhibit_rules } = parse(read("deploy/alertmanager.yaml"));
  expect(route.group_by).toContain("exported_namespace");
  expect(inhibit_rules[0].equal).toContain("exported_namespace");
});

test("the dashboards' words are unchanged, and their variables and link still fit together", async () => {
  const files = Object.assign({}, ...(await forOpenShift()).all("ConfigMap").map(({ data }) => data));
  const words = (text: string) => text.match(/"(title|description|label)": .*/g);
  for (const name of ["overview", "workload", "health"]) {
    const text: string = files[`holdup-${name}.json`];
    expect(words(text)).toEqual(words(read(`dashboards/${name}.json`)));
    expect(text.replace(/"(title|description)": .*/g, "")).not.toMatch(/\bnamespace\b/);
  }
});

describe("with auth", () => {
  test("the ServiceMonitor names no file, for which it would be ignored, but the token of an account that may scrape", async () => {
    const { one, all } = await render(SECURED);
    const [endpoint] = one("ServiceMonitor").spec.endpoints;
    expect(JSON.stringify(endpoint)).not.toMatch(/File"/);
    expect(endpoint.authorization.credentials).toEqual({ name: one("Secret").metadata.name, key: "token" });
    const name = one("Secret").metadata.annotations["kubernetes.io/service-account.name"];
    const held = all("ClusterRoleBinding").filter(({ subjects }) => JSON.stringify(subjects).includes(`"${name}"`));
    expect(held.map(({ roleRef }) => roleRef.name)).toEqual(["holdup:monitoring:metrics"]);
  });

  test("no token is made where one is named, or nothing scrapes", async () => {
    const endpoint = { authorization: { credentials: { name: "mine", key: "token" } } };
    for (const serviceMonitor of [{ enabled: true, endpoint }, { enabled: false }]) {
      expect((await render({ ...SECURED, serviceMonitor, prometheusRule: {} })).all("Secret")).toEqual([]);
    }
  });

  test("a certificate that OpenShift issues, whose Secret has no ca.crt, is checked against its service CA", async () => {
    const authority = async (issued: string) => {
      const service = { annotations: { "service.beta.openshift.io/serving-cert-secret-name": issued } };
      return (await render({ ...SECURED, service })).one("ServiceMonitor").spec.endpoints[0].tlsConfig.ca;
    };
    expect(await authority("certificate")).toEqual({
      configMap: { name: "openshift-service-ca.crt", key: "service-ca.crt" },
    });
    expect(await authority("another")).toEqual({ secret: { name: "certificate", key: "ca.crt" } });
  });
});
