// The workloads of the calm suite, and which operations each of them undergoes.
import { IMAGE } from "../../support/lab.js";
import type { Operation } from "./operations.js";

/** Longer than a lab that shares its cores takes to start or stop a pod. */
export const SLOW_AFTER = 20;
/**
 * A preemption and a drain each really block a workload for some seconds, and its spell bridges a minute between them.
 * Like the default, this is longer than the three together.
 */
export const STUCK_AFTER = 90;
export const CALM = "calm";
export const CONTROL = "control";

export type Kind =
  "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob" | "Pod";

export interface Subject {
  readonly kind: Kind;
  readonly name: string;
  /** How many pods it has while it runs. */
  readonly pods: number;
  readonly operations: readonly Operation[];
  /** It is created with no replicas, or suspended. */
  readonly idle?: boolean;
  readonly spec?: object;
}

/** Every pod of a subject takes one of that subject's slots, so a pod that wants all of them preempts no others. */
export const slotOf = ({ name }: Subject) => `example.com/${name}`;
export const SLOTS = 8;
export const DRAINED = "drained";

const SCALED: Operation[] = ["scale to zero and back"];
const ROLLED: Operation[] = ["rollout", "undo", "restart"];
const DISRUPTED: Operation[] = ["preemption", "eviction", "drain", "pod deletion"];

function replicated(kind: Kind, name: string, pods: number, more: Operation[] = []): Subject[] {
  return [
    { kind, name, pods, operations: [...SCALED, ...DISRUPTED, ...more] },
    { kind, name: `${name}-idle`, pods: 1, idle: true, operations: ["scale from zero", "deletion"] },
  ];
}

/** The Job controller waits 10 s after a lost pod and doubles that each time, so no Job loses more than two. */
function jobs(name: string, spec: object = {}): Subject[] {
  const job = { kind: "Job", pods: 1, spec } as const;
  return [
    { ...job, name: `${name}-a`, operations: ["drain", "pod deletion", "suspend and resume"] },
    { ...job, name: `${name}-b`, operations: ["preemption", "eviction", ...SCALED] },
    { ...job, name: `${name}-c`, operations: ["forced pod deletion", "deletion"] },
    { ...job, name: `${name}-idle`, idle: true, operations: ["resume", "deletion"] },
  ];
}

const IGNORE_DISRUPTIONS = {
  podFailurePolicy: { rules: [{ action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] }] },
};

/** A subject that ends in `deletion` undergoes its operations in the order given. */
export const SUBJECTS: readonly Subject[] = [
  ...replicated("Deployment", "deploy", 2, [...ROLLED, "suspend and resume"]),
  ...replicated("ReplicaSet", "rs", 2, ["forced pod deletion"]),
  ...replicated("ReplicationController", "rc", 1),
  ...replicated("StatefulSet", "sts", 1, ROLLED),
  { kind: "StatefulSet", name: "sts-pair", pods: 2, operations: [...SCALED, "restart", "drain"] },
  { kind: "DaemonSet", name: "ds", pods: 1, operations: [...SCALED, ...ROLLED, ...DISRUPTED] },
  { kind: "DaemonSet", name: "ds-idle", pods: 1, idle: true, operations: ["scale from zero", "deletion"] },
  ...jobs("job"),
  ...jobs("job-ignore", IGNORE_DISRUPTIONS),
  { kind: "CronJob", name: "cron-a", pods: 1, operations: ["drain", "pod deletion", "suspend and resume"] },
  { kind: "CronJob", name: "cron-b", pods: 1, operations: ["preemption", "eviction", "deletion"] },
  // Nothing replaces a bare pod, so each operation has its own.
  ...(["preemption", "eviction", "drain", "deletion"] as const).map((operation): Subject => ({
    kind: "Pod",
    name: `pod-${operation}`,
    pods: 1,
    operations: [operation],
  })),
];

export const NOWHERE = { "example.com/pool": "none" };
const PASS_CORDON = { tolerations: [{ key: "node.kubernetes.io/unschedulable", operator: "Exists" }] };

/** Runs until it is told to stop, and then ends as a program does that does not handle the signal. */
function template(app: string, container: object = {}, spec: object = {}, labels: object = {}) {
  const command = ["sh", "-c", "trap 'exit 143' TERM; sleep 1000000 & wait"];
  return {
    metadata: { labels: { app, ...labels } },
    spec: {
      terminationGracePeriodSeconds: 1,
      // A pod with no volume and no network of its own costs the node far less.
      automountServiceAccountToken: false,
      hostNetwork: !("readinessProbe" in container),
      containers: [{ name: "app", image: IMAGE, command, ...container }],
      ...spec,
    },
  };
}

function object(kind: Kind, name: string, spec: object, namespace = CALM) {
  const apiVersion = kind.endsWith("Job") ? "batch/v1" : /^(Pod|ReplicationController)$/.test(kind) ? "v1" : "apps/v1";
  return { apiVersion, kind, metadata: { namespace, name, labels: { app: name } }, spec };
}

export function manifestOf(subject: Subject): object {
  const { kind, name, pods, idle = false, operations, spec } = subject;
  const slot = { resources: { limits: { [slotOf(subject)]: 1 } } };
  const labels = { [DRAINED]: String(operations.includes("drain")) };
  const pod = (ofPod?: object) => template(name, slot, ofPod, labels);
  const selector = { matchLabels: { app: name } };
  const replicas = idle ? 0 : pods;
  const job = { suspend: idle, template: pod({ restartPolicy: "Never" }), ...spec };
  switch (kind) {
    case "Pod":
      return { ...object(kind, name, pod().spec), metadata: { namespace: CALM, name, ...pod().metadata } };
    case "Job":
      return object(kind, name, job);
    case "CronJob":
      // Its one run is started by hand, and lasts.
      return object(kind, name, { schedule: "0 0 29 2 *", jobTemplate: { spec: job } });
    case "DaemonSet":
      return object(kind, name, { selector, template: pod(idle ? { nodeSelector: NOWHERE } : {}) });
    case "ReplicationController":
      return object(kind, name, { replicas, selector: selector.matchLabels, template: pod() });
    default:
      return object(kind, name, { replicas, selector, template: pod() });
  }
}

export const URGENT = {
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name: "urgent" },
  value: 1000,
};

export function preemptorOf(subject: Subject) {
  const name = `urgent-${subject.name}`;
  const everySlot = { resources: { limits: { [slotOf(subject)]: SLOTS } } };
  return object(
    "Pod",
    name,
    template(name, everySlot, { priorityClassName: "urgent", terminationGracePeriodSeconds: 0, ...PASS_CORDON }).spec,
  );
}

/** The drain leaves these alone. */
function deployment(name: string, container: object, spec: object = {}, namespace = CALM) {
  const selector = { matchLabels: { app: name } };
  return object("Deployment", name, { selector, template: template(name, container, PASS_CORDON), ...spec }, namespace);
}

const listensAfter = (seconds: number | string) => ["sh", "-c", `sleep ${seconds}; httpd -f -p 8080`];
const probe = (initialDelaySeconds: number) => ({ tcpSocket: { port: 8080 }, initialDelaySeconds, periodSeconds: 1 });

/** No probe is due until after the stuck threshold. One listens at once, and the other only just in time. */
export const LATE_PROBES = [
  deployment("init-delay", { command: listensAfter(0), readinessProbe: probe(STUCK_AFTER + 10) }),
  deployment("slow-start", { command: listensAfter(STUCK_AFTER + 5), readinessProbe: probe(STUCK_AFTER + 10) }),
];

/** Replaces one pod at a time. A pod fails its probe for `WARM_UP` seconds, which the rollout sets. */
export const GRADUAL = { name: "gradual", pods: 5, warmUp: SLOW_AFTER + 3 };
export const GRADUAL_MANIFEST = deployment(
  GRADUAL.name,
  { command: listensAfter("${WARM_UP:-0}"), readinessProbe: probe(0) },
  { replicas: GRADUAL.pods, strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } },
);

const runs = (name: string, command: string) =>
  template(name, { command: [command] }, { restartPolicy: "Never", ...PASS_CORDON });

/** Really runs on its schedule, and succeeds. */
export const MINUTELY = object("CronJob", "minutely", {
  schedule: "* * * * *",
  jobTemplate: { spec: { template: runs("minutely", "true") } },
});

export const BROKEN = [
  deployment("broken", { image: IMAGE.replace(/:1$/, ":absent") }, {}, CONTROL),
  object("Job", "failing", { backoffLimit: 0, template: runs("failing", "false") }, CONTROL),
];
