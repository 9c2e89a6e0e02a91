/** Reads the page's address. Links pass through mail and chat, which add parameters, so those are no reason to refuse. */
import { distance } from "fastest-levenshtein";
import type { Request } from "express";
import { own } from "../model/objects.js";
import { FILTER_KEYS, type Filters, type Show, SHOWS, VIEWS } from "../render/page/view.js";
import { choose, quoted } from "../text/choices.js";
import { culpritText } from "../text/culprit.js";
import { clamp } from "../text/time.js";
import {
  INCIDENT_PARAMETERS,
  MEMBER_PARAMETERS,
  type Parameter,
  type Parsed,
  parseSearch,
  searchOf,
  single,
  WORKLOAD_PARAMETERS,
} from "./query.js";

const MOST_NOTES = 3;

const oneOf = <T extends string>(description: string, choices: readonly T[]): Parameter<T> =>
  single(description, { enum: choices }, (value) => choose(value, choices));

const OWN_PARAMETERS = {
  view: oneOf("What the page lists.", VIEWS),
  show: oneOf<Show>("`attention` is workloads that are blocked, failed or not whole.", SHOWS),
  member: single("With one `namespace`: the name of the one member to show.", { type: "string" }, String),
};

type Known = typeof WORKLOAD_PARAMETERS & typeof INCIDENT_PARAMETERS & typeof OWN_PARAMETERS;
const ALL: Known = { ...INCIDENT_PARAMETERS, ...WORKLOAD_PARAMETERS, ...OWN_PARAMETERS };

const SHARED = [
  "view",
  "show",
  "continue",
  "q",
  "namespace",
  "kind",
  "workload",
  "blocker",
  "cause",
  "reason",
  "stuck",
  "blocked",
] as const;
/** The parameters that each view takes. */
const TAKEN: Readonly<Record<(typeof VIEWS)[number] | "member", readonly (keyof Known)[]>> = {
  workloads: [...SHARED, "failed", "culprit", "member"],
  incidents: [...SHARED, "culprit", "since", "until", "ending"],
  culprits: ["view", "namespace"],
  member: ["view", "namespace", "kind", "workload", "member"],
};

export const PAGE_PARAMETERS = Object.fromEntries(
  Object.values(TAKEN).flatMap((names) => names.map((name) => [name, ALL[name]])),
);

export interface PageQuery {
  readonly view: keyof typeof TAKEN;
  readonly query: Parsed<Known>;
  readonly filters: Filters;
  /** About parameters that were ignored, and that the reader may have meant. */
  readonly notes: readonly string[];
}

/** The form's one choice of blocker is `TYPE/CAUSE/REASON`, with any part empty or left off. */
function splitBlocker(search: URLSearchParams): void {
  const [given = "", ...more] = search.getAll("blocker");
  if (!given.includes("/") || more.length > 0) return;
  const [blocker = "", cause = "", ...reason] = given.split("/");
  search.set("blocker", blocker);
  search.append("cause", cause);
  search.append("reason", reason.join("/"));
}

function noteOn(name: string, taken: readonly string[]): string | undefined {
  if (own<unknown>(ALL, name) ?? own(MEMBER_PARAMETERS, name))
    return `This view does not take ${name}, so it was ignored.`;
  const typed = name.toLowerCase();
  const meant =
    typed === "ns"
      ? "namespace"
      : taken.find((each) => distance(typed, each) <= clamp(Math.min(typed.length, each.length) - 2, 0, 2));
  return meant && `There is no parameter ${quoted(name)}, so it was ignored. Did you mean ${meant}?`;
}

export function parsePageQuery(request: Request): PageQuery {
  const given = searchOf(request);
  splitBlocker(given);
  const only = (names: readonly string[]): URLSearchParams =>
    new URLSearchParams([...given].filter(([name, value]) => names.includes(name) && value.trim() !== ""));
  const { view: listed = "workloads", member } = parseSearch(only(["view", "member"]), OWN_PARAMETERS);
  const view = listed === "workloads" && member !== undefined ? "member" : listed;
  const taken: readonly string[] = TAKEN[view];
  const search = only(taken);
  const query = parseSearch(search, ALL);
  // A time stays as it was typed. All else is written as holdup spells it.
  const textOf = (key: (typeof FILTER_KEYS)[number]): string | undefined =>
    key === "since" || key === "until" ? (search.get(key) ?? undefined) : query[key]?.toString();
  const ignored = new Set([...given].flatMap(([name, value]) => (taken.includes(name) || value === "" ? [] : [name])));
  return {
    view,
    query,
    filters: {
      ...Object.fromEntries(FILTER_KEYS.map((key) => [key, textOf(key)])),
      culprit: query.culprit?.map(culpritText),
    },
    notes: [...ignored].flatMap((name) => noteOn(name, taken) ?? []).slice(0, MOST_NOTES),
  };
}
