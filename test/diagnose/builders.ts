import { NO_NODES, NodeInfo, Snapshot } from "../../src/diagnose/placement/snapshot.js";
import { diagnosePod } from "../../src/diagnose/index.js";
import type { Diagnosis } from "../../src/model/diagnosis.js";
import type { PodFacts, Listers } from "../../src/diagnose/facts.js";
import type * as R from "../../src/resources/records.js";

/** When every pod here is created. */
export const T0 = 1_800_000_000;
export const SLOW_AFTER = 120;
export const IMAGE = "registry.example.com/team/app:v1";

const meta = (name: string, namespace = "shop") => ({ namespace, name, uid: `uid-${name}`, createdAt: T0 });

export function container(rest: Partial<R.ContainerSpec> = {}): R.ContainerSpec {
  return { name: "app", image: IMAGE, role: "main", requests: {}, hasPostStart: false, ...rest };
}

export function status(rest: Partial<R.ContainerStatus> = {}): R.ContainerStatus {
  return { name: "app", ready: false, started: rest.runningSince !== undefined, restarts: 0, ...rest };
}

export type PodParts = Partial<Omit<R.PodRecord, "spec">> & { spec?: Partial<R.PodSpec> };

export function pod({ spec, ...rest }: PodParts = {}): R.PodRecord {
  return {
    type: "pod",
    ...meta(rest.name ?? "web-0"),
    labels: {},
    annotations: {},
    finalizers: [],
    phase: "Pending",
    conditions: [],
    statuses: [],
    ...rest,
    spec: {
      containers: [container()],
      claims: [],
      restartPolicy: "Always",
      schedulerName: "default-scheduler",
      nodeSelector: {},
      nodeAffinity: [],
      tolerations: [],
      schedulingGates: [],
      readinessGates: [],
      pullSecrets: [],
      ...spec,
    },
  };
}

export const unreadySince = (since: number): R.Condition[] => [
  { type: "Ready", status: "False", reason: "ContainersNotReady", since },
];

export function unschedulable(message: string, rest: PodParts = {}) {
  return pod({
    conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message, since: T0 }],
    ...rest,
  });
}

export function onNode(rest: PodParts) {
  return pod({ node: "node-1", scheduledAt: T0, initializedAt: T0, conditions: unreadySince(T0), ...rest });
}

export function waiting(reason: string, message?: string, rest: PodParts = {}) {
  return onNode({ statuses: [status({ waiting: { reason, message } })], ...rest });
}

export const creating = (rest: PodParts = {}) => waiting("ContainerCreating", undefined, rest);

/** A started pod with one container, ready when that is. */
export function started(parts: Partial<R.ContainerStatus>, rest: PodParts = {}) {
  const ready = parts.ready ? { readyAt: parts.runningSince, conditions: [] } : {};
  return onNode({ phase: "Running", statuses: [status(parts)], ...ready, ...rest });
}

export const ran = (from: number, to: number, exitCode = 1, reason = "Error"): R.Termination => ({
  exitCode,
  reason,
  startedAt: T0 + from,
  finishedAt: T0 + to,
});

export function crashing(last: R.Termination, rest: PodParts = {}) {
  return started({ restarts: 3, waiting: { reason: "CrashLoopBackOff", message: "back-off 40s" }, last }, rest);
}

/** `from` and `to` are seconds after T0. */
export function event(reason: string, message: string, from = 1, to = from, containerName?: string): R.EventRecord {
  return {
    type: "event",
    ...meta(`${reason}-${from}`),
    about: { kind: "Pod", namespace: "shop", name: "web-0", container: containerName },
    warning: /Fail|Unhealthy|Err/.test(reason),
    reason,
    message,
    firstAt: T0 + from,
    lastAt: T0 + to,
    count: 1,
  };
}

export function node(name: string, rest: Partial<R.NodeRecord> = {}): R.NodeRecord {
  const ready = { type: "Ready", status: "True", since: T0 - 1000 };
  const allocatable = { cpu: "4", memory: "16Gi" };
  return { type: "node", ...meta(name, ""), labels: {}, cordoned: false, taints: [], allocatable, ready, ...rest };
}

export function deadNode(name: string, rest: Partial<R.NodeRecord> = {}) {
  const ready = { type: "Ready", status: "Unknown", message: "Kubelet stopped posting node status.", since: T0 + 60 };
  return node(name, { ready, taints: [{ key: "node.kubernetes.io/unreachable", effect: "NoSchedule" }], ...rest });
}

export function claim(rest: Partial<R.ClaimRecord> = {}): R.ClaimRecord {
  return { type: "claim", ...meta(rest.name ?? "data"), phase: "Pending", accessModes: ["ReadWriteOnce"], ...rest };
}

export const WITH_CLAIM = { claims: [{ volume: "storage", claim: "data" }] };

export function attachment(nodeName: string, rest: Partial<R.AttachmentRecord> = {}): R.AttachmentRecord {
  return {
    type: "attachment",
    ...meta(`to-${nodeName}`, ""),
    volume: "pv-1",
    node: nodeName,
    driver: "disk.example.com",
    attached: true,
    ...rest,
  };
}

/** The cluster around the pod. A resource that is left out counts as not listed, which differs from an empty list. */
export interface World extends Partial<Omit<PodFacts, "pod">> {
  nodes?: R.NodeRecord[];
  claims?: R.ClaimRecord[];
  claimEvents?: R.EventRecord[];
  attachments?: R.AttachmentRecord[];
  pods?: R.PodRecord[];
}

export function factsOf(
  subject: R.PodRecord,
  { nodes, claims, claimEvents, attachments, pods, ...rest }: World = {},
): PodFacts {
  const inView = { nodes, persistentvolumeclaims: claims, volumeattachments: attachments, events: [] };
  const infos = (nodes ?? []).map((node) => new NodeInfo(node, pods?.filter((each) => each.node === node.name) ?? []));
  const snapshot = new Snapshot(nodes ?? [], infos, { ...NO_NODES.source, coverage: "cluster" });
  const cluster: Listers = {
    knows: (resource) => inView[resource] !== undefined,
    node: (name) => nodes?.find((each) => each.name === name),
    snapshot: () => snapshot,
    wantAllPods: () => undefined,
    preemptionsNear: () => [],
    deploymentOf: () => undefined,
    claim: (_, name) => claims?.find((each) => each.name === name),
    claimEvents: () => claimEvents ?? [],
    claimUsers: (_, name) =>
      [subject, ...(pods ?? [])].filter(({ spec }) => spec.claims.some((each) => each.claim === name)),
    attachments: (volume) => attachments?.filter((each) => each.volume === volume) ?? [],
    volume: () => undefined,
    volumes: () => [],
    storageClasses: () => [],
    quotas: () => [],
  };
  return { pod: subject, events: [], cluster, wasReady: false, slowAfter: SLOW_AFTER, ...rest };
}

export function verdictOf({ finding }: Diagnosis): string {
  return finding ? `${finding.blocker.type}/${finding.blocker.cause}` : "none";
}

/** A diagnosis `after` seconds past T0, flattened, with its times counted from T0. */
export function look(subject: R.PodRecord, world: World = {}, after = 1200) {
  const diagnosis = diagnosePod(factsOf(subject, world), T0 + after);
  const { finding, state, memory } = diagnosis;
  const fromT0 = (at: number | undefined) => (at === undefined ? undefined : at - T0);
  return {
    ...finding,
    ...finding?.blocker,
    state,
    memory,
    verdict: verdictOf(diagnosis),
    since: fromT0(finding?.since),
    patientUntil: fromT0(finding?.patientUntil),
    recheckAt: fromT0(diagnosis.recheckAt),
  };
}

/** Diagnoses one pod repeatedly, passing state from each diagnosis to the next as the engine does. */
export function follow() {
  let kept: World = {};
  return (subject: R.PodRecord, after: number, world: World = {}) => {
    const seen = look(subject, { ...world, ...kept }, after);
    const previous = kept.previous?.state === seen.state ? kept.previous : { state: seen.state, at: T0 + after };
    kept = { previous, memory: seen.memory, wasReady: kept.wasReady || seen.state === "Ready" };
    return seen;
  };
}
