/** Reads and writes holdup's own Events. It needs `create` and `patch` beside the `get` and `list` that every role has. */
import type { Seconds } from "../../model/values.js";
import { OWN_COMPONENT } from "../../resources/events.js";
import { groupOf } from "../../resources/shared/meta.js";
import { count, object, text, time } from "../../resources/shared/values.js";
import { formatTime } from "../../text/time.js";
import { isWarning, type LastEvent, type Notice } from "./notice.js";
import { digestOf } from "./text.js";

const PAGE = "500";

interface Request {
  readonly method: "GET" | "POST" | "PATCH";
  readonly path: string;
  readonly body?: object;
  readonly contentType?: string;
}

export interface EventClient {
  /** Where the server refuses, it rejects with an error that has the `status` and the `details`. */
  json(request: Request & { readonly signal: AbortSignal }): Promise<unknown>;
}

/** What is kept of an Event that the API server holds. */
export interface StoredEvent extends LastEvent {
  readonly name: string;
  readonly resourceVersion?: string;
  readonly count: number;
  /** A digest of its message. */
  readonly wording: string;
}

export interface ListedEvent {
  readonly about: { readonly namespace: string; readonly group: string; readonly kind: string; readonly name: string };
  readonly event: StoredEvent;
}

function pathOf(namespace: string, name?: string): string {
  const scope = namespace === "" ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
  return `/api/v1${scope}/events${name === undefined ? "" : `/${encodeURIComponent(name)}`}`;
}

export class EventApi {
  /** How many it has sent, for the rate limit. */
  requests = 0;

  constructor(
    private readonly client: EventClient,
    private readonly now: () => Seconds,
    private readonly signal: AbortSignal,
  ) {}

  /**
   * Makes sure that the notice's Event exists, and dates from `notBefore` or later. One that does is left alone, and a
   * change names the version that it replaces. So of several replicas or tries only one counts, with its message.
   * Gives undefined if the Event changed under every request.
   */
  async ensure(notice: Notice, notBefore: Seconds, known?: StoredEvent): Promise<StoredEvent | undefined> {
    const written = await (known ? this.repeat(notice, known) : this.create(notice));
    if (written) return written;
    const found = await this.get(notice.about.namespace, notice.name);
    if (found && found.at >= notBefore) return found;
    const rewritten = await (found ? this.repeat(notice, found) : this.create(notice));
    return rewritten ?? this.get(notice.about.namespace, notice.name);
  }

  get(namespace: string, name: string): Promise<StoredEvent | undefined> {
    return this.event({ method: "GET", path: pathOf(namespace, name) }, 404);
  }

  /** One page. An empty namespace stands for all. */
  async list(namespace: string, from?: string): Promise<{ readonly items: ListedEvent[]; readonly next?: string }> {
    const query = new URLSearchParams({ fieldSelector: `source=${OWN_COMPONENT}`, limit: PAGE });
    if (from !== undefined) query.set("continue", from);
    const page = object(await this.send({ method: "GET", path: `${pathOf(namespace)}?${query.toString()}` }));
    const items = (Array.isArray(page.items) ? page.items.map(object) : []).map((item) => {
      const { apiVersion, kind, name } = object(item.involvedObject);
      const namespace = text(object(item.metadata).namespace) ?? "";
      const about = { namespace, group: groupOf(apiVersion), kind: text(kind) ?? "", name: text(name) ?? "" };
      return { about, event: this.slim(item) };
    });
    const next = object(page.metadata).continue;
    return { items, next: typeof next === "string" && next !== "" ? next : undefined };
  }

  private create(notice: Notice): Promise<StoredEvent | undefined> {
    const { about, name, reason, message } = notice;
    const now = formatTime(this.now());
    const body = {
      apiVersion: "v1",
      kind: "Event",
      metadata: { namespace: about.namespace, name },
      involvedObject: about,
      type: isWarning(notice) ? "Warning" : "Normal",
      reason,
      message,
      source: { component: OWN_COMPONENT },
      reportingComponent: OWN_COMPONENT,
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    return this.event({ method: "POST", path: pathOf(about.namespace), body }, 409);
  }

  /** Every change starts the Event's time to live anew. */
  private repeat(
    { about, name, message }: Notice,
    { resourceVersion, count }: StoredEvent,
  ): Promise<StoredEvent | undefined> {
    const body = { metadata: { resourceVersion }, message, count: count + 1, lastTimestamp: formatTime(this.now()) };
    const contentType = "application/merge-patch+json";
    return this.event({ method: "PATCH", path: pathOf(about.namespace, name), body, contentType }, 404, 409);
  }

  /** Gives undefined for the `expected` refusals. */
  private async event(request: Request, ...expected: readonly unknown[]): Promise<StoredEvent | undefined> {
    try {
      return this.slim(await this.send(request));
    } catch (error) {
      if (expected.includes(object(error).status)) return undefined;
      throw error;
    }
  }

  private send(request: Request): Promise<unknown> {
    this.requests++;
    return this.client.json({ ...request, signal: this.signal });
  }

  private slim(raw: unknown): StoredEvent {
    const event = object(raw);
    const metadata = object(event.metadata);
    return {
      name: text(metadata.name) ?? "",
      resourceVersion: text(metadata.resourceVersion),
      uid: text(object(event.involvedObject).uid) ?? "",
      reason: text(event.reason) ?? "",
      // A time in the future would put the next refresh after the Event has expired.
      at: Math.min(time(event.lastTimestamp) ?? 0, this.now()),
      count: count(event.count) ?? 1,
      wording: digestOf(String(event.message)),
    };
  }
}
