/** What holdup remembers of the past, as it serves it. Times are RFC 3339 in UTC. */
import type { Paged, WorkloadRef } from "./answers.js";
import type { Filter, Page } from "./queries.js";
import type { Labels, Seconds } from "./values.js";
import type { BlockerType, Cause, IncidentEnding, RootCauseReason, State } from "./vocabulary.js";

export interface IncidentBlocker {
  readonly type: BlockerType;
  readonly cause: Cause;
  /** When it first held up a member in this incident. */
  readonly since: string;
  readonly memberSecondsLost: number;
  /** Null for one that was never the workload's commonest blocker. */
  readonly summary: string | null;
}

/** One blocked spell of a workload. */
export interface Incident {
  readonly id: string;
  readonly namespace: string;
  readonly workload: WorkloadRef;
  /** Those named by `--label`. */
  readonly labels: Labels;
  readonly startedAt: string;
  /** Null if it never became stuck. */
  readonly stuckAt: string | null;
  /** These two are null while it lasts. */
  readonly endedAt: string | null;
  readonly ending: IncidentEnding | null;
  /** While it lasts, that of the present blocker. Afterwards, that of the blocker which cost the most time. */
  readonly summary: string;
  /** These two are in the order in which they appeared. */
  readonly blockers: readonly IncidentBlocker[];
  readonly rootCauses: readonly { readonly reason: RootCauseReason; readonly since: string }[];
  readonly memberSecondsLost: number;
}

export interface LostShare {
  /** `Type/Cause`, a namespace or a label's value. It is empty for workloads that lack the label. */
  readonly name: string;
  readonly memberSeconds: number;
  readonly incidents: number;
}

/** Where the time between `since` and `until` went. Each list has its 20 largest shares, the largest first. */
export interface LostTime {
  readonly memberSeconds: number;
  readonly byCause: readonly LostShare[];
  readonly byNamespace: readonly LostShare[];
  /** By the key of each `--label`, such as `team`. */
  readonly byLabel: Readonly<Record<string, readonly LostShare[]>>;
}

export interface IncidentsAnswer extends Paged {
  /** The latest to start comes first. */
  readonly incidents: readonly Incident[];
  /** Of all that match, on all pages. */
  readonly lost: LostTime;
  /** Incidents that ended before this time may be missing: holdup was not running yet, or has dropped them. */
  readonly completeSince: string;
  /** Later times in which holdup was stopped or could not see pods. An incident within one is missing. */
  readonly gaps: readonly { readonly from: string; readonly until: string }[];
}

/** A time, or so many seconds before now. */
export type TimeBound = { readonly at: Seconds } | { readonly ago: Seconds };

/** `stuck` asks whether it ever became stuck, and `blocked` whether it still lasts. */
export interface IncidentQuery extends Filter, Page {
  /** An incident matches if any part of it lies between these two. */
  readonly since?: TimeBound;
  readonly until?: TimeBound;
  readonly ending?: readonly IncidentEnding[];
}

export interface StartupStep {
  readonly state: State;
  /** The median of the earlier start-ups. */
  readonly usualSeconds: number;
  /** Null if the present member has not been in this step. */
  readonly presentSeconds: number | null;
  /** It has taken more than twice the usual time, and at least ten seconds more. */
  readonly slower: boolean;
}

/** A workload's usual time in each step from a pod's creation until it is first ready, beside the present one. */
export interface Startup {
  /** How many earlier start-ups the usual times come from: 1 to 10. */
  readonly samples: number;
  /** The pod that has been starting for longest, or else the newest. Null if there is none to compare. */
  readonly member: string | null;
  /** That pod has not been ready yet, so its last step is still growing. */
  readonly starting: boolean;
  readonly steps: readonly StartupStep[];
}

export interface History {
  incidents(query: IncidentQuery): IncidentsAnswer;
  /** Null where no earlier start-up is known. */
  startup(namespace: string, workload: WorkloadRef): Startup | null;
}
