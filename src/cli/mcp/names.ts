/** A mistyped name matches nothing, which would pass for an all-clear. So it is an error, with the nearest name. */
import { list } from "../../diagnose/support/prose.js";
import type { Member, Workload } from "../../model/answers.js";
import { own } from "../../model/objects.js";
import { kindName } from "../../resources/kind-names.js";
import { quoted } from "../../text/choices.js";
import { typoCounter } from "../../text/nearest.js";
import { parseTarget } from "../../text/target.js";
import { nearestNameIn } from "../../views/search.js";
import { culpritText } from "../../text/culprit.js";
import type { Query } from "../../text/query-string.js";
import { type Arguments, parseFilters, type Route } from "./arguments.js";
import type { View } from "./view.js";

/** The most that one request gives. Trouble comes first, so in a larger cluster only healthy names go unsuggested. */
const MOST_ROWS = "5000";
const MOST_LISTED = 10;

type Known = (view: View, scope: Query) => Promise<readonly string[]>;

interface NameFilter {
  /** What is lacking, to be followed by the name. */
  readonly lack: string;
  /** The list in which a right name matches something. */
  readonly route: Route;
  readonly known?: Known;
}

const workloads = async (view: View, scope: Query): Promise<readonly Workload[]> =>
  (await view.list("workloads", { ...scope, limit: MOST_ROWS })).workloads;
const members = async (view: View, scope: Query): Promise<readonly Member[]> =>
  (await view.list("members", { ...scope, limit: MOST_ROWS })).members;

export const memberNames: Known = async (view, scope) => (await members(view, scope)).map(({ name }) => name);
export const workloadNames: Known = async (view, scope) =>
  (await workloads(view, scope)).map((each) => `${kindName(each)}/${each.name}`);

/** The namespace comes first, since the others are looked for within it. */
const NAME_FILTERS: Readonly<Record<string, NameFilter>> = {
  namespace: {
    lack: "workload in namespace",
    route: "workloads",
    known: async (view, scope) => (await workloads(view, scope)).map(({ namespace }) => namespace),
  },
  kind: {
    lack: "workload of kind",
    route: "workloads",
    known: async (view, scope) => (await workloads(view, scope)).map(kindName),
  },
  workload: {
    lack: "workload named",
    route: "workloads",
    known: async (view, scope) => (await workloads(view, scope)).map(({ name }) => name),
  },
  target: {
    lack: "workload, controller or pod",
    route: "members",
    known: async (view, scope) => [
      ...(await workloadNames(view, scope)),
      ...(await memberNames(view, scope)).map((name) => `Pod/${name}`),
    ],
  },
  node: {
    lack: "member on node",
    route: "members",
    known: async (view, scope) => (await members(view, scope)).flatMap(({ node }) => node ?? []),
  },
  selector: { lack: "member whose labels match", route: "members" },
  q: { lack: "name that has", route: "workloads", known: workloadNames },
  culprit: {
    lack: "workload held up by",
    route: "workloads",
    known: async (view, scope) =>
      (await view.list("culprits", { ...scope, limit: MOST_ROWS })).culprits.map(culpritText),
  },
};

const bare = (name: string): string => name.slice(name.lastIndexOf("/") + 1);

/** Kinds are written in many ways, so of `KIND/NAME` only the name is compared. */
export function suggest(word: string, known: readonly string[]): string {
  const names = [...new Set(known)];
  const typed = bare(word).toLowerCase();
  const typosIn = typoCounter(typed);
  const typos = names.map((name) => typosIn(bare(name).toLowerCase(), false));
  const least = Math.min(...typos);
  const likely = names.filter((_, at) => typos[at] === least && least < Infinity);
  // A pod's name goes on from its workload's.
  if (least > 0) likely.push(...names.filter((name) => bare(name).includes(typed) && !likely.includes(name)));
  if (likely.length > 0) return ` Did you mean ${list(likely, "or")}?`;
  return names.length > 0 ? ` It sees ${list(names, "and", MOST_LISTED)}.` : "";
}

/** The name that the page would offer. */
async function suggestForSearch(view: View, scope: Query, q: string): Promise<string | undefined> {
  const all = [
    ...(await workloads(view, scope)).map(({ namespace, name }) => ({ namespace, name, members: [] })),
    ...(await members(view, scope)).map((each) => ({ ...each, name: each.workload.name, members: [each] })),
  ];
  const name = nearestNameIn(all, q);
  return name && ` Did you mean ${name}?`;
}

function placeOf({ namespace = [] }: Query): string {
  const names = [namespace].flat();
  return names.length > 0 ? ` in namespace ${list(names, "or")}` : "";
}

/** Tells of the first name in `filters` that nothing has, whether well or not. */
export async function unknownName(view: View, route: Route, filters: Arguments): Promise<string | undefined> {
  const parsed: Readonly<Record<string, unknown>> = parseFilters(route, filters);
  const finds = async (of: Route, query: Query): Promise<boolean> =>
    (await view.list(of, { ...query, limit: "1" })).total > 0;

  async function exists(filter: string, value: string, query: Query, home: Route): Promise<boolean> {
    if (await finds(home, query)) return true;
    // What has been deleted is still a right name to ask the past about.
    if (route === "incidents") return finds(route, query);
    if (parsed.departed === true && (await finds(route, { ...query, departed: "true" }))) return true;
    if (filter !== "target") return false;
    // A workload can exist and have no members.
    const { kind, name } = parseTarget(value);
    return finds("workloads", { namespace: query.namespace, kind, workload: name });
  }

  for (const [filter, { lack, route: home, known }] of Object.entries(NAME_FILTERS)) {
    const scope = { namespace: filter === "namespace" ? view.namespaces : (filters.namespace ?? view.namespaces) };
    for (const value of new Set(valuesOf(parsed[filter], own(filters, filter)))) {
      if (await exists(filter, value, { ...scope, [filter]: value }, home)) continue;
      const rest = filter === "namespace" ? ": it is empty, does not exist or is not watched" : placeOf(scope);
      const nearest = filter === "q" ? await suggestForSearch(view, scope, value) : undefined;
      const advice = nearest ?? suggest(value, (await known?.(view, scope)) ?? []);
      return `holdup sees no ${lack} ${quoted(value)}${rest}.${advice}`;
    }
  }
  return undefined;
}

/** A list of plain names is taken as it was parsed, with its commas undone. */
function valuesOf(parsed: unknown, given: readonly string[] = []): readonly string[] {
  return Array.isArray(parsed) && parsed.every((each) => typeof each === "string") ? parsed : given;
}
