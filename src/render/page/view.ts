/** All that each view of the page shows. */
import type { CulpritsAnswer, Freshness, Member, MemberDetail, Workload } from "../../model/answers.js";
import type { Incident, IncidentsAnswer, Startup } from "../../model/history.js";

export const VIEWS = ["workloads", "culprits", "incidents"] as const;
export const SHOWS = ["attention", "stuck", "all"] as const;
export type Show = (typeof SHOWS)[number];
export const DEFAULT_PERIOD = "7d";

export const FILTER_KEYS = [
  "view",
  "q",
  "namespace",
  "kind",
  "workload",
  "member",
  "blocker",
  "cause",
  "reason",
  "stuck",
  "blocked",
  "failed",
  "ending",
  "since",
  "until",
  "show",
] as const;
/** As they stand in the URL, several values joined by commas. A culprit's name may hold commas, so those stay apart. */
export type Filters = Readonly<Partial<Record<(typeof FILTER_KEYS)[number], string> & { culprit: readonly string[] }>>;

/** What every view has. */
export interface Common {
  /** Says, for one, that this is a demo, or that a parameter was ignored. */
  readonly notices: readonly string[];
  readonly freshness: Freshness;
  readonly filters: Filters;
  /** Offered in the filter. */
  readonly namespaces: readonly string[];
}

export interface Pages {
  readonly isFirstPage: boolean;
  /** The `continue` token of the next page. */
  readonly next: string | null;
}

export interface WorkloadView {
  readonly workload: Workload;
  readonly members: readonly MemberDetail[];
  /** Members that match and are not shown. */
  readonly more: number;
}

/** The latest incidents of what a view is about. */
export interface Recent extends Pick<IncidentsAnswer, "total" | "completeSince"> {
  readonly heading: string;
  readonly incidents: readonly Incident[];
  /** Those of the incidents view that has them all. */
  readonly filters: Filters;
}

/** What is offered when a search finds nothing. */
export interface Leads {
  /** Workloads that the search finds without the other filters. */
  readonly unfiltered: number;
  readonly nearest?: string;
  readonly departed: readonly Member[];
}

export interface WorkloadsView extends Pages {
  readonly show: Show;
  /** Workloads that match the filters, whatever `show` says. */
  readonly totals: { readonly stuck: number; readonly blocked: number; readonly failed: number; readonly all: number };
  /** The largest few that hold up more than one member, and how many more of those there are. */
  readonly culprits: { readonly shown: CulpritsAnswer["culprits"]; readonly more: number };
  readonly workloads: readonly WorkloadView[];
  readonly startup?: Startup | null;
  readonly recent?: Recent;
  readonly leads?: Leads;
}

export interface MemberView {
  readonly namespace: string;
  readonly name: string;
  readonly member?: MemberDetail;
  /** The last pod of this name that was deleted while blocked. */
  readonly departed?: MemberDetail;
  readonly workload?: Workload;
  readonly startup?: Startup | null;
  readonly recent?: Recent;
}

export interface IncidentsView extends Pages, IncidentsAnswer {
  readonly stuckOnly: boolean;
  /** Those that match and are left out because they never became stuck. */
  readonly brief: number;
  /** When the period begins. */
  readonly from: string;
}

/** Whether the filters ask for more than a namespace. */
export function isNarrowed(filters: Filters): boolean {
  return Object.entries(filters).some(([key, value]) => !["view", "namespace", "show"].includes(key) && !!value);
}

/** Whether they name one workload, as an alert's link does. */
export function isOneWorkload({ namespace, workload }: Filters): boolean {
  return [namespace, workload].every((name) => name?.includes(",") === false);
}
