/** A tool's arguments are the HTTP API's query parameters, written as JSON. */
import { isObject, own } from "../../model/objects.js";
import {
  CULPRIT_PARAMETERS,
  INCIDENT_PARAMETERS,
  MEMBER_PARAMETERS,
  type Parameter,
  type Parsed,
  parseSearch,
  WORKLOAD_PARAMETERS,
} from "../../serve/query.js";
import { advise, quoted } from "../../text/choices.js";
import { type Query, queryString } from "../../text/query-string.js";
import type { Answers } from "../daemon-client.js";

/** A blocked member takes about 1.5 kB, so these keep an answer to about 15 kB and 150 kB. */
export const DEFAULT_ROWS = 10;
const MOST_ROWS = 100;

export type Route = keyof Answers;
export type Declared = Readonly<Record<string, Pick<Parameter<unknown>, "description" | "schema">>>;
export type Arguments = Readonly<Record<string, readonly string[]>>;

export const FILTERS = {
  members: MEMBER_PARAMETERS,
  workloads: WORKLOAD_PARAMETERS,
  culprits: CULPRIT_PARAMETERS,
  incidents: INCIDENT_PARAMETERS,
};

export function parseFilters<Of extends Route>(route: Of, query: Query): Parsed<(typeof FILTERS)[Of]> {
  return parseSearch(new URLSearchParams(queryString(query)), FILTERS[route]);
}

/** Those of a route, with fewer rows, and with no format but JSON. */
export function filtersOf(route: Route): Declared {
  const schema = { type: "integer", minimum: 1, maximum: MOST_ROWS, default: DEFAULT_ROWS };
  return {
    ...Object.fromEntries(Object.entries(FILTERS[route]).filter(([name]) => name !== "format")),
    limit: { description: "The most rows to give.", schema },
  };
}

export function checkLimit({ limit = [] }: Arguments): void {
  const wrong = limit.find((text) => !/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MOST_ROWS);
  if (wrong !== undefined) throw new Error(`limit: ${quoted(wrong)} is not a whole number from 1 to ${MOST_ROWS}`);
}

/** Some models' interfaces refuse an `enum` that has no type. */
function typed(schema: object): object {
  if ("items" in schema && isObject(schema.items)) return { ...schema, items: typed(schema.items) };
  return { type: "string", ...schema };
}

export function jsonSchemaOf(declared: Declared, required: readonly string[]): Record<string, unknown> {
  const properties = Object.entries(declared).map(([name, { description, schema }]): [string, object] => [
    name,
    // A list cannot be repeated in JSON, and its type says that it takes several.
    { ...typed(schema), description: description.replace(/ Repeat it.*/, "") },
  ]);
  return { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false };
}

/** One value passes for a list of one. Null and empty values count as unset, since models fill in every field so. */
export function readArguments(given: object, declared: Declared, required: readonly string[]): Arguments {
  const read: Record<string, readonly string[]> = {};
  for (const [name, value] of Object.entries(given)) {
    if (!own(declared, name))
      throw new Error(`There is no argument ${quoted(name)}. ${advise(name, Object.keys(declared))}`);
    const values: unknown[] = [value].flat().filter((each) => each !== null);
    if (values.some((each) => typeof each === "object")) throw new Error(`${name}: give text, or a list of texts`);
    const texts = values.map((each) => String(each).trim()).filter(Boolean);
    if (texts.length > 0) read[name] = texts;
  }
  const lacking = required.find((name) => read[name]?.length !== 1);
  if (lacking !== undefined) throw new Error(`${lacking}: give exactly one. This tool needs ${required.join(", ")}.`);
  return read;
}
