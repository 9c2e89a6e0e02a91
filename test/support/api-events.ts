// What an API server does with requests that write Events, read one, or list those of one source.
import type { ApiObject, Store } from "./api-store.js";

interface EventRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  body: string;
}

const EVENT_PATH = /^\/api\/v1(?:\/namespaces\/([^/]+))?\/events(?:\/([^/]+))?$/;

/** A server may give fewer than the limit. */
const LONGEST_PAGE = 50;

const refusal = (code: number, reason: string) => ({ status: code, body: { kind: "Status", code, reason } });

/** Undefined for any other request. */
export function answerForEvents(store: Store, { method, path, query, body }: EventRequest) {
  const [matched, namespace = "", name] = EVENT_PATH.exec(path) ?? [];
  if (!matched) return undefined;
  const all = store.list("events", namespace);
  const named = (wanted?: string) => all.find(({ metadata }) => metadata.name === wanted);
  if (method === "POST") {
    const event: ApiObject = JSON.parse(body);
    return named(event.metadata.name) ? refusal(409, "AlreadyExists") : { status: 201, body: store.put(event) };
  }
  if (name === undefined) {
    if (!query.fieldSelector?.startsWith("source=")) return undefined;
    const items = all.filter(({ source }) => query.fieldSelector === `source=${Object(source).component}`);
    const from = Number(query.continue ?? 0);
    const to = from + Math.min(Number(query.limit), LONGEST_PAGE);
    return {
      status: 200,
      body: { items: items.slice(from, to), metadata: { continue: to < items.length ? `${to}` : "" } },
    };
  }
  const found = named(name);
  if (!found) return refusal(404, "NotFound");
  if (method === "GET") return { status: 200, body: found };
  const { metadata, ...patch } = JSON.parse(body);
  const isStale = metadata?.resourceVersion && metadata.resourceVersion !== found.metadata.resourceVersion;
  return isStale ? refusal(409, "Conflict") : { status: 200, body: store.put({ ...found, ...patch }) };
}
