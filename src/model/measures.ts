/** What the engine offers to the metrics. Its size follows the trouble in a cluster, not the cluster. */
import type { ByState, Workload, WorkloadRef } from "./answers.js";
import type { CulpritRef } from "./blocker.js";
import type { Labels } from "./values.js";
import type { BlockerType, Cause, RollupFlag, State } from "./vocabulary.js";

export interface WorkloadName {
  readonly namespace: string;
  readonly ref: WorkloadRef;
  /** Those named by `--label`. */
  readonly labels: Labels;
}

/** Short, and free of what changes while the trouble stays the same. */
export interface Explanation {
  readonly summary: string;
  readonly hint?: string;
}

export interface WorkloadMeasure extends WorkloadName {
  readonly desired: number;
  readonly ready: number;
  readonly stuck: boolean;
  /** Absent outside a spell. */
  readonly blockedSeconds?: number;
  /** These two keep their last values through a spell's gaps, so that an alert keeps its annotations. */
  readonly blockers: Workload["blockers"];
  readonly culprits: readonly CulpritCount[];
  readonly rootCauses: Workload["rootCauses"];
  readonly flags: readonly (RollupFlag | "replicaFailure")[];
  /** In a spell: whether it is meant to keep running. */
  readonly service?: boolean;
  /** In a spell's last minute, when no member is blocked. */
  readonly recovering: boolean;
  /** In a spell that came with a rollout: the pods of earlier revisions that are still ready. */
  readonly oldReady?: number;
  /** Of one that is stuck or has failed. `dropped` is for those past the cap. */
  readonly explanation?: Explanation | "dropped";
  readonly failure?: {
    readonly reason: string;
    readonly seconds: number;
    readonly witnessed: boolean;
    readonly blockers: Workload["blockers"];
  };
}

export interface CulpritCount {
  readonly culprit: CulpritRef;
  readonly members: number;
}

export interface MemberMeasure {
  readonly workload: WorkloadName;
  readonly name: string;
  readonly isPod: boolean;
  readonly node?: string;
  readonly role?: string;
  readonly state: State;
  readonly secondsInState: ByState;
  readonly spell?: {
    readonly type: BlockerType;
    readonly cause: Cause;
    readonly seconds: number;
    readonly stuck: boolean;
  };
}

/** A value with its metric labels. */
export interface Sample {
  readonly labels: Labels;
  readonly value: number;
}

export interface CounterSample extends Sample {
  /** In milliseconds. A scrape that is the first to see a series must show it at zero. */
  readonly bornAt: number;
}

export type Total = "members" | "blocked" | "stuck";

/** `state` is absent for a time to ready. */
export interface Duration {
  readonly workload: WorkloadRef;
  readonly state?: State;
  readonly seconds: number;
}

export interface SourceMeasure {
  readonly resource: string;
  readonly up: boolean;
  readonly errors: number;
}

export interface Measures {
  /** The engine's clock, in milliseconds. */
  now(): number;
  totals(which: Total): readonly Sample[];
  blockersBegun(): readonly CounterSample[];
  secondsLost(): readonly CounterSample[];
  /** Those that are not whole, or are in a spell. */
  workloads(): readonly WorkloadMeasure[];
  /** Those that are blocked or not ready, the longest blocked first. */
  members(limit: number): { readonly shown: readonly MemberMeasure[]; readonly dropped: number };
  sources(): readonly SourceMeasure[];
  /** Those that are watched by name. */
  namespaces(): readonly { readonly namespace: string; readonly stale: boolean }[];
  /** As `kindName` writes them. */
  workloadKinds(): readonly string[];
  onDuration(listener: (duration: Duration) => void): void;
}
