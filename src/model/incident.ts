/** The past as holdup keeps it, in memory and in the state file. `history.ts` has the shapes that it serves. */
import type { ByState, WorkloadRef } from "./answers.js";
import type { CulpritRef, ObjectRef } from "./blocker.js";
import type { WorkloadName } from "./measures.js";
import type { Seconds } from "./values.js";
import type { BlockerType, Cause, IncidentEnding, RootCauseReason } from "./vocabulary.js";

/** The time that one blocker has cost. */
export interface BlockerCost {
  readonly type: BlockerType;
  readonly cause: Cause;
  readonly since: Seconds;
  /** When it last held up a member. Absent while it does. */
  readonly until?: Seconds;
  readonly memberSeconds: number;
}

export interface BlockerRecord extends BlockerCost {
  readonly summary?: string;
  /** The objects of other namespaces that `summary` may mention. */
  readonly named?: readonly ObjectRef[];
  /** `summary` states a root cause. */
  readonly explained?: boolean;
}

/** How a member ceased to be blocked. */
export interface MemberExit {
  /** Its spell. */
  readonly since: Seconds;
  readonly at: Seconds;
  /** The same pod went on, and was neither deleted nor failed. Or the pods that were absent were created. */
  readonly healed: boolean;
  /** The UID of the Job that it was part of, in a CronJob. */
  readonly run?: string;
  /** `--selector` no longer shows it. */
  readonly hidden?: boolean;
}

/** What is noted while an incident lasts, to tell afterwards what ended it. */
export interface Course {
  /** The workload's own object, where holdup watches that. */
  readonly rootUid?: string;
  /** It changes with each new pod template. */
  readonly revision: string;
  /** Those that were before the revision with which the incident began. */
  readonly earlierRevisions: readonly string[];
  readonly revisedAt?: Seconds;
  readonly desired: number;
  readonly shrunkAt?: Seconds;
  /** That of the member whose trouble the incident was last about. */
  readonly exit?: MemberExit;
  /** The workload has been whole again, so nothing later can be what ended the incident. */
  readonly settled?: boolean;
}

export interface IncidentRecord extends WorkloadName {
  readonly id: string;
  readonly startedAt: Seconds;
  readonly stuckAt?: Seconds;
  /** The costs are counted until this time. Once no member is blocked, it is when the last one ceased to be. */
  readonly blockedUntil: Seconds;
  /** Set while no member is blocked. It is final only once `course` is gone, since a spell outlasts short breaks. */
  readonly ending?: IncidentEnding;
  /** Absent once the incident has ended. */
  readonly course?: Course;
  /** The commonest blocker when a member was last blocked, as `Type/Cause`. */
  readonly leading: string;
  readonly blockers: readonly BlockerRecord[];
  /** The first few. */
  readonly culprits: readonly CulpritRef[];
  readonly rootCauses: readonly { readonly reason: RootCauseReason; readonly since: Seconds }[];
}

/** A time in which holdup did not watch a namespace. An empty namespace means all. */
export interface Gap {
  readonly namespace: string;
  readonly from: Seconds;
  readonly until: Seconds;
}

/** How much of the past the incidents cover. */
export interface Coverage {
  /** Every incident that ended after this time is kept, unless it lay within a gap. */
  readonly since: Seconds;
  /** The same for those that became stuck, which are kept for longer. */
  readonly stuckSince: Seconds;
  readonly gaps: readonly Gap[];
  /** Those that are watched. An empty name means all. */
  readonly namespaces?: readonly string[];
}

/** One pod's way from its creation until it was first ready. */
export interface StartupSample {
  readonly createdAt: Seconds;
  readonly seconds: ByState;
  /** It was rebuilt from timestamps, which count an image's pull as `Creating`. */
  readonly hidesPull?: boolean;
}

/** The last start-ups of a workload's pods that are gone. */
export interface PastStartups {
  readonly namespace: string;
  readonly ref: WorkloadRef;
  readonly samples: readonly StartupSample[];
}
