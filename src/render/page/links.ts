/** The page's addresses. Every view is at `/`, so that relative links work behind a path prefix such as kubectl proxy's. */
import type { WorkloadRef } from "../../model/answers.js";
import { kindName } from "../../resources/kind-names.js";
import { type Query, queryString } from "../../text/query-string.js";
import { terminalText } from "../text.js";
import type { Filters } from "./view.js";

export function href(path: string, query: Query = {}): string {
  const search = queryString(query);
  // A slash needs no escape in a query, and an address that is sent to a colleague reads better without.
  return `./${path}${search && `?${search.replaceAll("%2F", "/")}`}`;
}

export function onlyWorkload(namespace: string, workload: WorkloadRef): Filters {
  return { namespace, kind: kindName(workload), workload: workload.name };
}

export function workloadHref(namespace: string, workload: WorkloadRef): string {
  return href("", { ...onlyWorkload(namespace, workload), show: "all" });
}

/** It names the workload too, so that it leads somewhere when nothing is left of the member. */
export function memberHref(member: { namespace: string; name: string; workload: WorkloadRef }): string {
  return href("", { ...onlyWorkload(member.namespace, member.workload), member: member.name });
}

/** Those filters that mean the same for the present and for incidents. */
export function sharedFilters({ q, namespace, workload, kind, blocker, cause, reason, culprit }: Filters): Filters {
  return { q, namespace, kind, workload, blocker, cause, reason, culprit };
}

export function incidentsHref(filters: Filters): string {
  return href("", { view: "incidents", ...filters });
}

/** Path segments, or an element's id, from names that may hold anything. */
export function segments(...names: readonly string[]): string {
  return names.map((name) => encodeURIComponent(terminalText(name))).join("/");
}
