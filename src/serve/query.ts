/** Query parameters, declared once for the routes and for `/openapi.json`. */
import type { Request } from "express";
import { advise, choose, quoted } from "../text/choices.js";
import { messageOf } from "../model/errors.js";
import { type CulpritName, QueryError } from "../model/queries.js";
import { own } from "../model/objects.js";
import { parseCulprit } from "../text/culprit.js";
import { parseSelector } from "../text/selector.js";
import { parseTarget } from "../text/target.js";
import { parseTimeBound } from "../text/time-bound.js";
import { ALL_CAUSES, ALL_REASONS, BLOCKER_TYPES, INCIDENT_ENDINGS, STATES } from "../model/vocabulary.js";

export const DEFAULT_LIMIT = 500;
const MAX_LIMIT = 5000;
const MAX_VALUES = 100;
/** Room for a namespace and the longest name. */
const MAX_SEARCH = 320;

export interface Parameter<T> {
  readonly description: string;
  readonly schema: object;
  /** Gets every value given, none of them empty. */
  readonly parse: (values: readonly string[]) => T;
}

export function single<T>(description: string, schema: object, parse: (value: string) => T): Parameter<T> {
  return {
    description,
    schema,
    parse([value = "", ...more]) {
      if (more.length > 0) throw new Error("give it once");
      return parse(value);
    },
  };
}

function several<T>(description: string, items: object, parse: (value: string) => T): Parameter<readonly T[]> {
  return {
    description: `${description} Repeat it, or use commas, for any of several.`,
    schema: { type: "array", items },
    parse(values) {
      const all = values.flatMap((value) => value.split(",")).map((value) => value.trim());
      if (all.length > MAX_VALUES) throw new Error(`give at most ${MAX_VALUES} values`);
      return all.map(parse);
    },
  };
}

const TEXT = { type: "string" };
const names = (description: string): Parameter<readonly string[]> => several(description, TEXT, (value) => value);
const words = <T extends string>(description: string, choices: readonly T[]): Parameter<readonly T[]> =>
  several(description, { enum: choices }, (value) => choose(value, choices));
const flag = (description: string): Parameter<boolean> =>
  single(description, { type: "boolean" }, (value) => choose(value, ["true", "false"]) === "true");

function parseLimit(value: string): number {
  const limit = /^\d+$/.test(value) ? Number(value) : 0;
  if (limit < 1 || limit > MAX_LIMIT) throw new Error(`${quoted(value)} is not a whole number from 1 to ${MAX_LIMIT}`);
  return limit;
}

function parseSearchText(value: string): string {
  if (value.length > MAX_SEARCH) throw new Error(`give at most ${MAX_SEARCH} characters`);
  return value.trim();
}

/** Commas do not divide it, since a taint or an image that is mistyped may have one. */
const culprit: Parameter<readonly CulpritName[]> = {
  description:
    "`KIND/NAME` of a culprit, or `KIND/NAMESPACE/NAME` of one that has a namespace. Repeat it for any of several.",
  schema: { type: "array", items: TEXT },
  parse(values) {
    if (values.length > MAX_VALUES) throw new Error(`give at most ${MAX_VALUES} values`);
    return values.map(parseCulprit);
  },
};

export const CULPRIT_PARAMETERS = {
  namespace: names("A namespace."),
  limit: single(
    "The most rows to give.",
    { type: "integer", minimum: 1, maximum: MAX_LIMIT, default: DEFAULT_LIMIT },
    parseLimit,
  ),
};

const SHARED_PARAMETERS = {
  ...CULPRIT_PARAMETERS,
  q: single("Any part of the name of a member, its workload or its namespace, in any case.", TEXT, parseSearchText),
  workload: names("A workload's name."),
  kind: names("A workload's kind, as typed for kubectl."),
  blocker: words("A blocker's type.", BLOCKER_TYPES),
  cause: words("A blocker's cause.", ALL_CAUSES),
  reason: words("A root cause's reason.", ALL_REASONS),
  stuck: flag("Only those that are stuck, or are not."),
  blocked: flag("Only those that are blocked, or are not."),
  continue: single("The `continue` of the page before.", TEXT, (value) => value),
};

export const WORKLOAD_PARAMETERS = {
  ...SHARED_PARAMETERS,
  culprit,
  failed: flag("Only those that have a `failure`, or have none."),
};

export const MEMBER_PARAMETERS = {
  ...SHARED_PARAMETERS,
  culprit,
  state: words("A state.", STATES),
  node: names("A node's name."),
  selector: single("A label selector, as for `kubectl -l`.", TEXT, parseSelector),
  target: single("`KIND/NAME` of a pod, its controller or its workload.", TEXT, parseTarget),
  attention: flag("Only those that are blocked, or are neither ready nor succeeded."),
  departed: flag("The last 1,000 members that were deleted while blocked, latest first."),
  format: single("`table` and `wide` are text for people.", { enum: ["json", "table", "wide"] }, (value) =>
    choose(value, ["json", "table", "wide"]),
  ),
};

export const INCIDENT_PARAMETERS = {
  ...SHARED_PARAMETERS,
  culprit,
  q: single(
    "Any part of the name of its workload or namespace, in any case, or a pod's whole name.",
    TEXT,
    parseSearchText,
  ),
  stuck: flag("Only those that became stuck, or never did."),
  blocked: flag("Only those that still last, or have ended."),
  since: single("Only those that lasted until this time or later: RFC 3339, or a duration ago.", TEXT, parseTimeBound),
  until: single("Only those that had started by this time, written as for `since`.", TEXT, parseTimeBound),
  ending: words("What ended it.", INCIDENT_ENDINGS),
};

type Parameters = Readonly<Record<string, Parameter<unknown>>>;
export type Parsed<Set extends Parameters> = { readonly [Name in keyof Set]?: ReturnType<Set[Name]["parse"]> };

export function searchOf({ url }: Request): URLSearchParams {
  const start = url.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : url.slice(start));
}

/** An empty value counts as unset, since forms send them. A name that is not known is refused: it is a typing error. */
export function parseQuery<Set extends Parameters>(request: Request, parameters: Set): Parsed<Set> {
  return parseSearch(searchOf(request), parameters);
}

export function parseSearch<Set extends Parameters>(given: URLSearchParams, parameters: Set): Parsed<Set> {
  const parsed: Record<string, unknown> = {};
  for (const name of new Set(given.keys())) {
    const parameter = own(parameters, name);
    if (!parameter) {
      const known = Object.keys(parameters);
      throw new QueryError(
        `There is no parameter ${quoted(name)}. ${known.length > 0 ? advise(name, known) : "This route takes none."}`,
      );
    }
    const values = given.getAll(name).filter((value) => value.trim() !== "");
    try {
      if (values.length > 0) parsed[name] = parameter.parse(values);
    } catch (error) {
      throw new QueryError(`${name}: ${messageOf(error)}`);
    }
  }
  return parsed as Parsed<Set>;
}
