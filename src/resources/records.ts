/**
 * Slim records: all that holdup keeps of the cluster's objects. They are immutable, so equal parts may be shared,
 * and plain JSON, because recordings store them: a new field must be optional, and no field may change its meaning.
 */
import type { Identity, Json, Labels, Seconds } from "../model/values.js";

export interface OwnerRef {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface Meta extends Identity {
  readonly createdAt: Seconds;
  /** `deletionTimestamp`, which includes the grace period. */
  readonly deletedAt?: Seconds;
}

export interface OwnedMeta extends Meta {
  /** The controller reference, else the first owner. */
  readonly owner?: OwnerRef;
  readonly labels: Labels;
  /** Only those that `Interests.annotations` names. */
  readonly annotations: Labels;
}

export interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
  readonly since?: Seconds;
}

export interface ContainerSpec {
  readonly name: string;
  readonly image: string;
  /** A sidecar is an init container with `restartPolicy: Always`. */
  readonly role: "init" | "sidecar" | "main";
  /** Quantities as written. A limit stands in for a request that is not set. */
  readonly requests: Labels;
  readonly memoryLimit?: string;
  /** With a startup probe: `initialDelaySeconds + failureThreshold * periodSeconds`. */
  readonly startupBudget?: number;
  /** The startup probe's `initialDelaySeconds`, unless that is 0. */
  readonly startupDelay?: number;
  /** With a readiness probe: its `initialDelaySeconds`. */
  readonly readinessDelay?: number;
  /** With a readiness probe: `periodSeconds * successThreshold`, the longest that a healthy container needs to pass. */
  readonly readinessRound?: number;
  /** Its own policy, which overrides the pod's. A sidecar's is told by `role`. */
  readonly restartPolicy?: string;
  readonly hasPostStart: boolean;
}

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

export interface Toleration {
  readonly key?: string;
  readonly operator?: string;
  readonly value?: string;
  readonly effect?: string;
}

export interface PodSpec {
  /** Init containers and sidecars first, in their order. */
  readonly containers: readonly ContainerSpec[];
  /** Volumes that use a claim, generic ephemeral ones (`POD-VOLUME`) included. */
  readonly claims: readonly { readonly volume: string; readonly claim: string }[];
  readonly restartPolicy: string;
  readonly schedulerName: string;
  readonly runtimeClass?: string;
  readonly nodeSelector: Labels;
  /** Required node affinity: any one term, all of its requirements. A `matchFields` key stays `metadata.name`. */
  readonly nodeAffinity: readonly (readonly Requirement[])[];
  readonly tolerations: readonly Toleration[];
  readonly schedulingGates: readonly string[];
  readonly readinessGates: readonly string[];
  readonly pullSecrets: readonly string[];
  /** Its ResourceClaims' names; for one made from a template, the pod's own name for it. Absent when there are none. */
  readonly deviceClaims?: readonly string[];
}

export interface Termination {
  readonly exitCode: number;
  readonly reason?: string;
  /** Kept only for a start error: otherwise it is the container's own output. */
  readonly message?: string;
  /** Absent where the runtime wrote 1970. */
  readonly startedAt?: Seconds;
  readonly finishedAt?: Seconds;
}

export interface ContainerStatus {
  readonly name: string;
  readonly ready: boolean;
  readonly started: boolean;
  readonly restarts: number;
  readonly runningSince?: Seconds;
  readonly waiting?: { readonly reason?: string; readonly message?: string };
  readonly terminated?: Termination;
  readonly last?: Termination;
}

export interface PodRecord extends OwnedMeta {
  readonly type: "pod";
  /** When deletion was asked for: `deletedAt` less the grace period. */
  readonly deletingSince?: Seconds;
  readonly finalizers: readonly string[];
  readonly node?: string;
  /** Where the scheduler is making room for it by preempting other pods. */
  readonly nominatedNode?: string;
  readonly spec: PodSpec;
  readonly phase: string;
  readonly reason?: string;
  readonly message?: string;
  /** Since when `PodScheduled`, `PodReadyToStartContainers`, `Initialized` and `Ready` are true; absent while not. */
  readonly scheduledAt?: Seconds;
  readonly sandboxAt?: Seconds;
  readonly initializedAt?: Seconds;
  readonly readyAt?: Seconds;
  /** Every condition but the true ones above, and but a true `ContainersReady` of a ready pod. So usually none. */
  readonly conditions: readonly Condition[];
  /** Init containers and sidecars first. */
  readonly statuses: readonly ContainerStatus[];
}

export interface EventRecord extends Identity {
  readonly type: "event";
  /** The involved object. `container` comes from its `fieldPath`. */
  readonly about: {
    readonly kind: string;
    readonly namespace: string;
    readonly name: string;
    readonly uid?: string;
    readonly container?: string;
  };
  readonly warning: boolean;
  readonly reason: string;
  /** Without the `(combined from similar events): ` prefix. */
  readonly message: string;
  readonly firstAt: Seconds;
  readonly lastAt: Seconds;
  readonly count: number;
}

export interface NodeRecord extends Meta {
  readonly type: "node";
  readonly labels: Labels;
  readonly cordoned: boolean;
  readonly taints: readonly { readonly key: string; readonly value?: string; readonly effect: string }[];
  readonly allocatable: Labels;
  /** The `Ready` condition. Absent while the node has not reported. */
  readonly ready?: Condition;
}

export interface ClaimRecord extends Meta {
  readonly type: "claim";
  readonly phase: string;
  readonly accessModes: readonly string[];
  readonly storageClass?: string;
  readonly volume?: string;
  /** From the annotations that the volume controller and the scheduler write. */
  readonly provisioner?: string;
  readonly selectedNode?: string;
}

export interface AttachmentRecord extends Meta {
  readonly type: "attachment";
  readonly volume?: string;
  readonly node: string;
  readonly driver: string;
  readonly attached: boolean;
  readonly attachError?: string;
  readonly detachError?: string;
}

export interface NamespaceRecord extends Meta {
  readonly type: "namespace";
  readonly labels: Labels;
}

export type ControllerKind =
  "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet" | "Job";

export interface ControllerRecord extends OwnedMeta {
  readonly type: "controller";
  readonly group: string;
  readonly kind: ControllerKind;
  readonly templateLabels: Labels;
  readonly templateAnnotations: Labels;
  /** False while `status.observedGeneration` is behind `metadata.generation`. Jobs report neither: true. */
  readonly observed: boolean;
  /** Its spec has been changed since it was created. */
  readonly edited?: boolean;
  /** `spec.replicas` (default 1), `status.desiredNumberScheduled`, or `spec.parallelism` (default 1). */
  readonly wanted: number;
  /** `status.replicas`, `status.currentNumberScheduled`, or `status.active`. */
  readonly current: number;
  /** `status.readyReplicas`, `status.numberReady`, or `status.ready`. */
  readonly ready: number;
  /** `status.updatedReplicas` or `status.updatedNumberScheduled`. */
  readonly updated: number;
  /** A Job's `spec.suspend`, or a Deployment's `spec.paused`. */
  readonly suspended: boolean;
  /** Those that are true, of any type but `Available` and `Progressing`. */
  readonly conditions: readonly Condition[];
  /** A Deployment's `Progressing` condition, while it says that the progress deadline has passed. */
  readonly overdue?: Condition;
  /** When that condition began to say that the Deployment is paused. */
  readonly pausedAt?: Seconds;
  /** For StatefulSets and DaemonSets: the update strategy is `OnDelete`. */
  readonly updatesOnDelete?: boolean;
  readonly statefulSet?: {
    readonly ordered: boolean;
    readonly firstOrdinal: number;
    readonly partition: number;
    readonly minReadySeconds: number;
    readonly updateRevision?: string;
  };
  readonly job?: {
    readonly completions?: number;
    readonly succeeded: number;
    readonly failed: number;
    /** `status.failedIndexes`, counted. */
    readonly failedIndexes: number;
    readonly startedAt?: Seconds;
    /** `spec.managedBy`: another controller runs this Job, perhaps in another cluster. */
    readonly managedBy?: string;
    /** The names of its template's main containers. A pod's others were injected. */
    readonly containers?: readonly string[];
  };
}

/** A CronJob wants no pods itself, so it is no controller here: its Jobs are. */
export interface CronJobRecord extends Meta {
  readonly type: "cronJob";
  readonly kind: "CronJob";
  readonly suspended: boolean;
  /** Its failed Jobs are deleted by a time to live, or by a history limit of 0. */
  readonly removesFailedJobs: boolean;
  readonly lastSuccessAt?: Seconds;
}

export interface CustomRecord extends OwnedMeta {
  readonly type: "custom";
  readonly group: string;
  readonly kind: string;
  /** What the adapter's `slim` kept. */
  readonly data: Json;
}

export type ClusterRecord =
  | PodRecord
  | EventRecord
  | NodeRecord
  | ClaimRecord
  | AttachmentRecord
  | NamespaceRecord
  | ControllerRecord
  | CronJobRecord
  | CustomRecord;
