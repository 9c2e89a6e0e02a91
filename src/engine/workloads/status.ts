/** What is worked out about a workload. These are immutable, so a transition can hold on to them. */
import type { ByState, Workload } from "../../model/answers.js";
import type { ObjectRef } from "../../model/blocker.js";
import type { Streak } from "../../model/diagnosis.js";
import type { PodEnding, Run, RunFailure } from "../../model/endings.js";
import type { CulpritCount } from "../../model/measures.js";
import type { Seconds } from "../../model/values.js";
import type { RollupFlag, WorkloadPhase } from "../../model/vocabulary.js";
import type { Failure } from "../../workloads/demand.js";
import type { Marked } from "../../workloads/grouping.js";
import type { Lane, Spell } from "./spell.js";

/** Its members, added up. */
export interface Rollup {
  readonly phase: WorkloadPhase;
  readonly desired: number;
  readonly ready: number;
  readonly states: ByState;
  readonly flags: readonly RollupFlag[];
  readonly failure?: Failure;
  readonly halt?: Failure;
  readonly blockers: Workload["blockers"];
  readonly culprits: readonly (CulpritCount & { readonly since: Seconds })[];
  /** Of the members that are blocked now. */
  readonly blockedSince?: Seconds;
  /** Absent while no member is blocked. */
  readonly rootCauses?: Workload["rootCauses"];
  /** That of the longest-blocked member with the commonest blocker, and among those with the commonest root cause. */
  readonly summary?: string;
  /** Of the same member as `summary`. */
  readonly hint?: string;
  /** The pods of earlier revisions that are still ready. Absent unless that member's trouble came with a rollout. */
  readonly oldReady?: number;
  /** The objects that `summary` and `hint` may mention, which not every reader may see. */
  readonly named?: readonly ObjectRef[];
}

/** What a workload remembers of its trouble. State files store it. */
export interface Troubles {
  readonly spell?: Spell;
  readonly lanes: readonly Lane[];
  /** What last blocked its members. */
  readonly last?: Pick<Rollup, "blockers" | "culprits" | "rootCauses" | "summary" | "hint" | "oldReady" | "named">;
  /** In a break: from when the workload counts as having recovered, if it stays as it is. */
  readonly recoversAt?: Seconds;
  /** When `ReplicaFailure` became true. */
  readonly failingSince?: Seconds;
}

/** What a workload remembers of pods and runs that have ended. State files store it. */
export interface Outcomes {
  readonly deletedPods: readonly PodEnding[];
  readonly deletedRuns: readonly Run[];
  /** By the UID of the controller whose pods fail. That of a CronJob's runs has the key `runs`. */
  readonly streaks: Readonly<Record<string, Streak | undefined>>;
  readonly failure?: RunFailure;
  /** For a failed CronJob, which may have no Job left to say what its pods are marked with. */
  readonly template?: Marked;
}
