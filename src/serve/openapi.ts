import {
  CULPRIT_PARAMETERS,
  INCIDENT_PARAMETERS,
  MEMBER_PARAMETERS,
  type Parameter,
  WORKLOAD_PARAMETERS,
} from "./query.js";
import { SCHEMAS } from "./schemas.js";

interface Route {
  readonly summary: string;
  /** By media type: a schema's name, or null for text. */
  readonly content: Readonly<Record<string, keyof typeof SCHEMAS | null>>;
  readonly query?: Readonly<Record<string, Parameter<unknown>>>;
  /** It never needs a token. */
  readonly open?: boolean;
}

const JSON_TYPE = "application/json";
const TEXT = { "text/plain": null };

const ROUTES: Readonly<Record<string, Route>> = {
  "/members": {
    summary: "Members: stuck first, then by blockedSince, namespace and name",
    content: { [JSON_TYPE]: "MembersAnswer", ...TEXT },
    query: MEMBER_PARAMETERS,
  },
  "/members/{namespace}/{name}": { summary: "One member, with its timeline", content: { [JSON_TYPE]: "MemberAnswer" } },
  "/workloads": {
    summary: "Workloads, worst first",
    content: { [JSON_TYPE]: "WorkloadsAnswer" },
    query: WORKLOAD_PARAMETERS,
  },
  "/workloads/{namespace}/{kind}/{name}": { summary: "One workload", content: { [JSON_TYPE]: "WorkloadAnswer" } },
  "/culprits": {
    summary: "What blocked members share, largest first",
    content: { [JSON_TYPE]: "CulpritsAnswer" },
    query: CULPRIT_PARAMETERS,
  },
  "/incidents": {
    summary: "The blocked spells of workloads, the latest to start first",
    content: { [JSON_TYPE]: "IncidentsAnswer" },
    query: INCIDENT_PARAMETERS,
  },
  "/metrics": { summary: "Metrics for Prometheus", content: TEXT },
  "/healthz": { summary: "The process answers", content: TEXT, open: true },
  "/readyz": { summary: "The first full picture is in", content: TEXT, open: true },
  "/openapi.json": { summary: "This description", content: { [JSON_TYPE]: null }, open: true },
  "/runbook": { summary: "What to do about each alert", content: { "text/html": null }, open: true },
  "/": { summary: "A page for people", content: { "text/html": null } },
  "/page.css": { summary: "The page's style", content: { "text/css": null } },
  "/page.js": { summary: "The page's script", content: { "text/javascript": null } },
  "/icon.svg": { summary: "The page's icon", content: { "image/svg+xml": null } },
};

function describe(content: Route["content"]): object {
  const schemaOf = (name: string | null): object => (name ? { schema: { $ref: `#/components/schemas/${name}` } } : {});
  return Object.fromEntries(Object.entries(content).map(([type, name]) => [type, schemaOf(name)]));
}

function operation(path: string, { summary, content, query = {}, open }: Route): object {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries(query).map(([name, { description, schema }]) => ({
    name,
    in: "query",
    description,
    schema,
  }));
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    security: open ? [] : [{}, { kubernetes: [] }],
    responses: {
      200: { description: summary, content: describe(content) },
      default: {
        description:
          "400 for a bad parameter, 401 or 403 for want of access, 404, 429 when busy, 503 before the first full picture",
        content: describe({ "application/problem+json": "Problem" }),
      },
    },
  };
}

export function openApi(version: string): object {
  return {
    openapi: "3.1.0",
    info: {
      title: "holdup",
      version,
      description: "What is holding up each member of a workload. Expect new fields and new words.",
    },
    paths: Object.fromEntries(Object.entries(ROUTES).map(([path, route]) => [path, { get: operation(path, route) }])),
    components: {
      schemas: SCHEMAS,
      securitySchemes: {
        kubernetes: { type: "http", scheme: "bearer", description: "Needed with --auth kubernetes." },
      },
    },
  };
}
