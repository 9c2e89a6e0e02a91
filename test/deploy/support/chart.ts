import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { CHART, ROOT } from "../../../deploy/src/generated.js";
import { run } from "../../support/lab.js";
import { helmProgram } from "../../support/programs.js";

export const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** Runs a helm command on the chart. `release` is `NAMESPACE/NAME`. */
export function helm(command: string[], release: string, values: object, major: 3 | 4 = 4) {
  const [namespace, name] = release.split("/") as [string, string];
  const args = [...command, name, join(ROOT, CHART), "--namespace", namespace, "--values", "-"];
  return run(helmProgram(major), args, JSON.stringify(values));
}

/** The objects that `helm template` gives. */
export async function render(values: object = {}, release = "monitoring/holdup", major: 3 | 4 = 4) {
  const objects = parseAllDocuments(await helm(["template"], release, values, major)).map((document) =>
    document.toJS(),
  );
  const all = (kind: string) => objects.filter((object) => object.kind === kind);
  return { objects, all, one: (kind: string) => all(kind)[0] };
}

/** A release's PrometheusRule, as a rule file. */
export async function chartRules(release: string, options: object = {}) {
  const values = { serviceMonitor: { enabled: true }, prometheusRule: { enabled: true, ...options } };
  return JSON.stringify((await render(values, release)).one("PrometheusRule").spec);
}

/** Every option whose objects need no custom resource. */
export const EVERYTHING = {
  replicas: 2,
  externalUrl: "https://holdup.example.com",
  emitEvents: true,
  namespaces: ["default", "monitoring"],
  config: {
    label: ["team"],
    maxMemberSeries: 2_000_000,
    stuckAfterBy: { "SlowInit/ImagePull": "never", CrashLoop: "1h30m" },
    workloads: [{ kind: "Run", nameFrom: "example.com/run", roleFrom: ["example.com/rank"], roles: { 0: "leader" } }],
  },
  image: { repository: "registry.example.com/holdup", digest: `sha256:${"0".repeat(64)}` },
  imagePullSecrets: [{ name: "pull" }],
  rbac: { clusterResources: true },
  auth: { mode: "kubernetes", metricsReaders: [{ kind: "Group", name: "observers" }] },
  tls: { secretName: "certificate" },
  state: { persistent: true, storageClass: "fast" },
  networkPolicy: { enabled: true },
  dashboards: { enabled: true, annotations: { grafana_folder: "Kubernetes" } },
  env: [{ name: "NODE_OPTIONS", value: "--max-old-space-size=256" }],
  podLabels: { team: "platform", "app.kubernetes.io/name": "other" },
  tolerations: [{ operator: "Exists" }],
  priorityClassName: "system-cluster-critical",
};
