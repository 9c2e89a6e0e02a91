/** The JSON that holdup serves. Times are RFC 3339 in UTC. */
import type { Blocker, CulpritRef } from "./blocker.js";
import type { FailureBlocker } from "./endings.js";
import type { Labels } from "./values.js";
import type {
  BlockerType,
  Cause,
  ContainerState,
  RollupFlag,
  RootCauseReason,
  State,
  WorkloadPhase,
} from "./vocabulary.js";

export interface WorkloadRef {
  readonly group: string;
  readonly kind: string;
  readonly name: string;
}

export type ByState = Readonly<Partial<Record<State, number>>>;

export interface Member {
  readonly namespace: string;
  readonly name: string;
  /** Null for a `Missing` member, whose `count` says how many pods it stands for. */
  readonly uid: string | null;
  readonly count: number;
  readonly node: string | null;
  readonly role: string | null;
  /** Those named by `--label`. */
  readonly labels: Labels;
  readonly workload: WorkloadRef;
  /** The controller directly above it, such as a ReplicaSet. */
  readonly owner: WorkloadRef | null;
  /** It belongs to a revision that a rollout is replacing. */
  readonly outdated: boolean;
  readonly summary: string;
  readonly state: State;
  readonly stateSince: string;
  readonly secondsInState: ByState;
  readonly estimated: boolean;
  readonly blocked: boolean;
  readonly stuck: boolean;
  readonly blockedSince: string | null;
  readonly blocker: Blocker | null;
  readonly lastKnownContainerState: ContainerState;
  readonly schedulingErrorMessage: string | null;
  /** A page about it in the system that launched it, such as a build. Always http or https. */
  readonly link: string | null;
  /** Set for a member that was deleted while blocked. */
  readonly departedAt: string | null;
}

export interface TimelineEntry {
  readonly at: string;
  readonly state: State;
  readonly blocker: BlockerType | null;
  readonly cause: Cause | null;
}

export interface MemberDetail extends Member {
  /** The last 50 changes, oldest first. */
  readonly timeline: readonly TimelineEntry[];
}

/** A member that was deleted while blocked. */
export interface Departed {
  readonly member: MemberDetail;
  /** All of the pod's labels, for selectors. */
  readonly labels: Labels;
}

export interface WorkloadCondition {
  readonly type: string;
  readonly status: "True" | "False";
  readonly reason: string;
  readonly message: string;
  readonly lastTransitionTime: string;
}

export interface WorkloadFailure {
  readonly reason: string;
  readonly message: string;
  readonly at: string;
  /** What failed: the workload itself, or one of its Jobs. */
  readonly object: { readonly kind: string; readonly name: string };
  /** What held up its last members, most members first. Empty where holdup knows of nothing. */
  readonly blockers: readonly FailureBlocker[];
}

export interface Workload extends WorkloadRef {
  readonly namespace: string;
  readonly labels: Labels;
  readonly phase: WorkloadPhase;
  readonly summary: string;
  readonly desired: number;
  readonly ready: number;
  readonly states: ByState;
  readonly blocked: boolean;
  readonly stuck: boolean;
  readonly blockedSince: string | null;
  /** Most members first. */
  readonly blockers: readonly { readonly type: BlockerType; readonly cause: Cause; readonly members: number }[];
  /** Of its blocked members, or else of its failure's last members. Most members first. */
  readonly rootCauses: readonly { readonly reason: RootCauseReason; readonly members: number }[];
  readonly rollup: Readonly<Record<RollupFlag, boolean>>;
  readonly conditions: readonly WorkloadCondition[];
  /** Stays until what failed is deleted, or a later run succeeds. */
  readonly failure: WorkloadFailure | null;
}

export interface Culprit extends Omit<CulpritRef, "namespace"> {
  readonly namespace: string | null;
  readonly members: number;
  readonly workloads: number;
  readonly blockedSince: string;
}

/** How far to trust an answer. */
export interface Freshness {
  readonly asOf: string;
  /** Some or all of it is out of date. */
  readonly stale: boolean;
  /** Where holdup watches named namespaces: those of the answer's that are out of date, each with its own time. */
  readonly staleNamespaces: readonly { readonly namespace: string; readonly asOf: string }[];
  /** Resources that holdup wants and cannot read. */
  readonly unavailableSources: readonly string[];
  /** Only where the asker's denials are more than 30 s old: a namespace granted since then may be missing. */
  readonly accessAsOf?: string;
  /** Only while some namespaces are left out because the asker's access to them is still being reviewed. */
  readonly accessIncomplete?: true;
}

export interface Paged extends Freshness {
  readonly total: number;
  readonly continue: string | null;
}

export interface MembersAnswer extends Paged {
  readonly members: readonly Member[];
}

/** Workloads whose trouble need not show in any member: they have failed, or their rollout has halted. */
export interface Halted {
  /** The latest few. */
  readonly haltedWorkloads: readonly Workload[];
  readonly haltedTotal: number;
}

/** What `/members` and `holdup status` give. A daemon of an earlier release leaves out what is halted. */
export type StatusAnswer = MembersAnswer & Partial<Halted>;

export interface WorkloadsAnswer extends Paged {
  readonly workloads: readonly Workload[];
}

export interface CulpritsAnswer extends Freshness {
  readonly total: number;
  readonly culprits: readonly Culprit[];
}
