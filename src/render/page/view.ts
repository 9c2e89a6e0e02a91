/** All that one page shows. */
import type { CulpritsAnswer, Freshness, MemberDetail, Workload } from "../../model/answers.js";
import { terminalText } from "../text.js";

export const SHOWS = ["attention", "stuck", "all"] as const;
export type Show = (typeof SHOWS)[number];

export const FILTER_KEYS = [
  "namespace",
  "workload",
  "kind",
  "blocker",
  "cause",
  "reason",
  "stuck",
  "blocked",
  "failed",
  "show",
] as const;
/** As they stand in the URL, several values joined by commas. */
export type Filters = Readonly<Partial<Record<(typeof FILTER_KEYS)[number], string>>>;

export interface WorkloadView {
  readonly workload: Workload;
  readonly members: readonly MemberDetail[];
  /** Members that match and are not shown. */
  readonly more: number;
}

export interface PageView {
  readonly notice?: string;
  readonly freshness: Freshness;
  readonly filters: Filters;
  /** Offered in the filter. */
  readonly namespaces: readonly string[];
  /** Workloads in the chosen namespaces, whatever the other filters say. */
  readonly totals: { readonly stuck: number; readonly blocked: number; readonly failed: number; readonly all: number };
  readonly culprits: CulpritsAnswer["culprits"];
  readonly workloads: readonly WorkloadView[];
  readonly isFirstPage: boolean;
  /** The `continue` token of the next page. */
  readonly next: string | null;
}

/** Links are relative, so that they work behind a path prefix such as kubectl proxy's. */
export function href(path: string, query: Readonly<Record<string, string | undefined>> = {}): string {
  const search = new URLSearchParams();
  for (const [key, value] of Object.entries(query)) if (value) search.set(key, value);
  return `./${path}${search.size ? `?${search.toString()}` : ""}`;
}

/** Path segments, or an element's id, from names that may hold anything. */
export function segments(...names: readonly string[]): string {
  return names.map((name) => encodeURIComponent(terminalText(name))).join("/");
}
