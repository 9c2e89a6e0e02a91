/** The questions that the engine answers. */
import type {
  CulpritsAnswer,
  Freshness,
  Halted,
  MemberDetail,
  MembersAnswer,
  Workload,
  WorkloadsAnswer,
} from "./answers.js";
import type { Labels } from "./values.js";
import type { BlockerType, Cause, RootCauseReason, State } from "./vocabulary.js";

/** `KIND/NAME`, as typed for kubectl. */
export interface Target {
  readonly kind: string;
  readonly name: string;
}

/** A list matches any of its values; the filters that are set must all match. */
export interface Filter {
  readonly namespace?: readonly string[];
  readonly workload?: readonly string[];
  readonly kind?: readonly string[];
  readonly blocker?: readonly BlockerType[];
  readonly cause?: readonly Cause[];
  readonly reason?: readonly RootCauseReason[];
  readonly stuck?: boolean;
  readonly blocked?: boolean;
  /** The namespaces that the asker may see. Absent means all, and cluster-wide facts too. */
  readonly visible?: ReadonlySet<string>;
}

export interface Page {
  /** Absent means everything. */
  readonly limit?: number;
  readonly continue?: string;
}

export interface MemberQuery extends Filter, Page {
  readonly state?: readonly State[];
  readonly node?: readonly string[];
  readonly selector?: (labels: Labels) => boolean;
  /** `KIND/NAME` as typed for kubectl: the pod itself, its direct controller or its workload. */
  readonly target?: Target;
  /** Only members that are blocked, or neither ready nor succeeded. */
  readonly attention?: boolean;
  readonly departed?: boolean;
}

export type WorkloadQuery = Filter & Page & { readonly failed?: boolean };
/** The namespaces that a question is about. */
export type Reach = Pick<Filter, "namespace" | "visible">;
export type CulpritQuery = Reach & Pick<Page, "limit">;

export interface NamespaceScope extends Pick<Filter, "namespace"> {
  /** `troubled` is the members and workloads that are blocked or not whole. `history` is the incidents. */
  readonly of: "current" | "troubled" | "departed" | "history";
}

/** A query that cannot be answered as it was asked. */
export class QueryError extends Error {}

export interface ReadModel {
  /** Why there is no first picture yet: of anything, or of any namespace in `reach`. */
  waitingFor(reach?: Reach): string | undefined;
  freshness(reach?: Reach): Freshness;
  /**
   * Those that have members or workloads, departed ones included, or are stale. With a scope, those that an answer
   * about it can mention, in `blockedBy` too, and in no order.
   */
  namespaces(scope?: NamespaceScope): readonly string[];
  members(query: MemberQuery): MembersAnswer;
  /** Of those that the query's members could belong to. */
  halted(query: MemberQuery): Halted;
  member(namespace: string, name: string, visible?: Filter["visible"]): MemberDetail | undefined;
  /** Stuck first, then by `blockedSince`, then those that are not whole. */
  workloads(query: WorkloadQuery): WorkloadsAnswer;
  /** `kind` as typed for kubectl. Also answers for a controller below a workload, such as a CronJob's Job. */
  workload(namespace: string, kind: string, name: string, visible?: Filter["visible"]): Workload | undefined;
  culprits(query: CulpritQuery): CulpritsAnswer;
}
