/** The chart's values. Helm checks them against the JSON Schema made from this, so a typo fails the install. */
import { z } from "zod";
import { CAUSES } from "../../src/model/vocabulary.js";
import type { Grouping } from "../../src/workloads/grouping.js";
import { customNames, watchRules } from "./rbac.js";

const DURATION = String.raw`0|(\d+(\.\d+)?(ms|[smhd]))+`;
const ALERTS = [
  "HoldupWorkloadStuck",
  "HoldupWorkloadFailed",
  "HoldupReplicaFailure",
  "HoldupSharedCulprit",
  "HoldupBlind",
];

const matching = (pattern: string): z.ZodString => z.string().regex(new RegExp(`^(${pattern})$`));
const namespace = matching("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");
const threshold = matching(`never|${DURATION}`);
const labelKey = matching(String.raw`([a-z0-9][a-z0-9.-]{0,252}/)?[A-Za-z0-9][\w.-]{0,62}`);
const strings = z.record(z.string(), z.string());
/** Handed to Kubernetes as it is, and checked there. */
const opaque = z.record(z.string(), z.unknown());
const section = (shape: z.ZodRawShape): z.ZodObject => z.strictObject(shape).partial();
const unique = (item: z.ZodType): z.ZodType => z.array(item).meta({ uniqueItems: true });

const blockerKeys = Object.entries(CAUSES).map(([type, causes]) => `${type}(/(${causes.join("|")}|Unknown))?`);

const keys = z.union([z.string(), z.array(z.string())]);
const count = z.union([z.string(), z.int().min(0)]);
const counts = z.union([count, z.array(count)]);
const grouping = section({
  match: keys,
  group: z.string(),
  kind: z.string(),
  kindFrom: keys,
  nameFrom: keys,
  roleFrom: keys,
  roles: strings,
  linkFrom: keys,
  version: z.string(),
  plural: matching("[a-z][a-z0-9-]*"),
  desired: counts,
  ready: counts,
  suspended: z.string(),
  conditions: z.string(),
} satisfies Record<keyof Grouping, z.ZodType>).meta({
  // A row with a plural becomes a rule of the role, so it must name a custom resource: never Secrets, or a wildcard.
  dependencies: {
    plural: {
      required: ["group", "version", "kind"],
      properties: { group: { type: "string", pattern: String.raw`^[a-z0-9-]+(\.[a-z0-9-]+)+$` } },
    },
  },
});

/** The keys that the chart does not set itself. */
const config = section({
  selector: z.string(),
  slowAfter: matching(DURATION),
  stuckAfter: threshold,
  stuckAfterBy: z.record(matching(blockerKeys.join("|")), threshold),
  label: unique(labelKey),
  logs: z.boolean(),
  maxMemberSeries: z.int().min(0).max(999_999_999),
  logLevel: z.enum(["debug", "info", "warn", "error", "silent"]),
  workloads: z.array(grouping),
});

const named = { name: z.string().min(1), apiGroup: z.string().optional() };
const subject = z.union([
  z.strictObject({ kind: z.enum(["ServiceAccount"]), namespace, ...named }),
  z.strictObject({ kind: z.enum(["User", "Group"]), ...named }),
]);

const values = section({
  // A parent chart passes these two down.
  global: opaque,
  enabled: z.boolean(),
  image: section({
    repository: z.string().min(1),
    tag: z.string(),
    digest: matching("|sha256:[0-9a-f]{64}"),
    pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]),
  }),
  imagePullSecrets: z.array(z.strictObject({ name: z.string() })),
  fullnameOverride: z.string(),
  replicas: z.int().min(0),
  namespaces: unique(namespace),
  externalUrl: matching(String.raw`|https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:\d{1,5})?(/[^\s?#]*)?`),
  emitEvents: z.boolean(),
  config,
  rbac: section({
    create: z.boolean(),
    clusterResources: z.boolean(),
    omit: z.array(z.enum(customNames)),
    add: z.array(z.enum(watchRules.later)),
  }),
  openshift: section({ enabled: z.boolean(), userMonitoring: z.boolean() }),
  serviceAccount: section({ create: z.boolean(), name: z.string(), annotations: strings }),
  auth: section({
    mode: z.enum(["none", "kubernetes"]),
    aggregateToView: z.boolean(),
    metricsReaders: z.array(subject),
  }),
  tls: section({ secretName: z.string() }),
  state: section({
    persistent: z.boolean(),
    size: matching(String.raw`\d+(\.\d+)?[MGT]i?`),
    storageClass: z.string(),
  }),
  service: section({
    type: z.enum(["ClusterIP", "NodePort", "LoadBalancer"]),
    port: z.int().min(1).max(65535),
    annotations: strings,
  }),
  networkPolicy: section({ enabled: z.boolean(), from: z.array(opaque), egress: z.array(opaque) }),
  serviceMonitor: section({
    enabled: z.boolean(),
    labels: strings,
    interval: matching(String.raw`(\d+[sm])+`),
    honorLabels: z.boolean(),
    cluster: z.string(),
    endpoint: opaque,
  }),
  prometheusRule: section({
    enabled: z.boolean(),
    labels: strings,
    job: z.string(),
    alertLabels: strings,
    disabled: z.array(z.enum(ALERTS)),
    runbookUrl: z.string(),
  }),
  dashboards: section({ enabled: z.boolean(), namespace: z.string(), labels: strings, annotations: strings }),
  resources: opaque,
  podSecurityContext: opaque,
  securityContext: opaque,
  env: z.array(opaque),
  podLabels: strings,
  podAnnotations: strings,
  priorityClassName: z.string(),
  nodeSelector: strings,
  tolerations: z.array(opaque),
  affinity: opaque,
  topologySpreadConstraints: z.array(opaque),
});

/** Draft 7 is the newest that Helm 3 reads. */
export const valuesSchema: object = z.toJSONSchema(values, { target: "draft-7" });
