/** Every kind that holdup watches. */
import type { CustomResource } from "./changes.js";
import type * as R from "./records.js";
import { BUILT_IN_KINDS, customKind, type Kind } from "./slim/kinds.js";

export interface Resource<Of extends R.ClusterRecord = R.ClusterRecord, Index extends string = string> extends Kind {
  /** The `type` of its records. */
  readonly type: Of["type"];
  /** By name: the keys under which the cache also finds a record. */
  readonly indexes?: { readonly [Name in Index]: { keysOf(record: Of): readonly string[] }["keysOf"] };
  /** Which events about its objects the cache keeps. None by default. */
  readonly keepsEvent?: (event: R.EventRecord) => boolean;
}

const of = (name: string): Kind => BUILT_IN_KINDS.find(({ resource }) => resource === name) as Kind;
const keepsEvent = (): boolean => true;
const controller = (name: string): Resource<R.ControllerRecord, never> => ({
  ...of(name),
  type: "controller",
  keepsEvent,
});

export const pods: Resource<R.PodRecord, "claim"> = {
  ...of("pods"),
  type: "pod",
  keepsEvent,
  indexes: { claim: ({ namespace, spec }) => spec.claims.map(({ claim }) => `${namespace}/${claim}`) },
};
export const events: Resource<R.EventRecord, never> = { ...of("events"), type: "event" };
export const nodes: Resource<R.NodeRecord, never> = { ...of("nodes"), type: "node" };
export const claims: Resource<R.ClaimRecord, never> = { ...of("persistentvolumeclaims"), type: "claim", keepsEvent };
export const volumeAttachments: Resource<R.AttachmentRecord, "volume"> = {
  ...of("volumeattachments"),
  type: "attachment",
  indexes: { volume: ({ volume }) => [volume ?? ""] },
};
export const namespaces: Resource<R.NamespaceRecord, never> = { ...of("namespaces"), type: "namespace" };
export const cronJobs: Resource<R.CronJobRecord, never> = {
  ...of("cronjobs"),
  type: "cronJob",
  keepsEvent: ({ reason }) => reason === "JobAlreadyActive",
};
export const deployments = controller("deployments");
export const replicaSets = controller("replicasets");

export const BUILT_IN_RESOURCES: readonly Resource[] = [
  pods,
  events,
  nodes,
  claims,
  volumeAttachments,
  deployments,
  replicaSets,
  ...["statefulsets", "daemonsets", "jobs", "replicationcontrollers"].map(controller),
  cronJobs,
  namespaces,
];

export function customResource(custom: CustomResource): Resource<R.CustomRecord, never> {
  return { ...customKind(custom), type: "custom", keepsEvent };
}

export function findResource(ref: { group?: string; kind: string }, among: readonly Resource[]): Resource | undefined {
  return among.find(({ group, kind }) => kind === ref.kind && (!ref.group || group === ref.group));
}
