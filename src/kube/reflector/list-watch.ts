/** One resource's list and watch requests, decoded as they arrive. When to make them is the reflector's business. */
import type { StreamingClient } from "../http/client.js";
import { type Codec, jsonCodec, protobufCodec } from "../codec/codecs.js";
import { ApiError, ConnectionCutError, DecodeError, fields, isForbidden, isNotFound } from "../errors.js";
import { pause } from "./pace.js";
import { MAX_OBJECT_BYTES, type Piece, type Splitter } from "../codec/pieces.js";
import { PROTOBUF } from "../codec/protobuf/envelope.js";
import type { Message } from "../codec/protobuf/message.js";
import type { ListPage, ListWatch, Query, Receiver, WatchEnd } from "./reflector.js";
import type { Guard, Watchdog } from "./watchdog.js";

export interface Resource {
  readonly group: string;
  readonly version: string;
  /** Used where discovery does not find the resource in `version`. */
  readonly olderVersion?: string;
  readonly plural: string;
  /** Empty for all. */
  readonly namespace: string;
  /** The protobuf fields to decode, which must include `metadata.resourceVersion`. Without them, JSON is asked for. */
  readonly wanted?: Message;
}

/** The server itself gives up on a request after 60 s. */
const PATIENCE_MS = 75_000;
/** How long a watch may outlast its `timeoutSeconds` before the connection counts as lost. */
const WATCH_GRACE_MS = 30_000;
const EVENT_TYPES = ["ADDED", "MODIFIED", "DELETED", "BOOKMARK"] as const;

export function baseOf(group: string, version: string): string {
  return group ? `/apis/${group}/${version}` : `/api/${version}`;
}

export class HttpListWatch implements ListWatch {
  private base: string;

  constructor(
    private readonly client: StreamingClient,
    private readonly watchdog: Watchdog,
    private readonly resource: Resource,
  ) {
    this.base = baseOf(resource.group, resource.version);
  }

  list(query: Query, receiver: Receiver, signal: AbortSignal): Promise<ListPage> {
    return this.watchdog.guard(signal, PATIENCE_MS, async (guard) => {
      const { codec, body } = await this.open(query, guard);
      receiver.opened();
      let metadata: unknown;
      await read(body, codec.listSplitter(), guard, (piece) => {
        guard.allow(PATIENCE_MS);
        if (piece.type === "document") metadata = codec.listMeta(piece.bytes);
        else if (piece.type === "item") deliver(receiver, "ADDED", () => codec.item(piece.bytes));
        else receiver.skipped(tooLarge(piece.size));
      });
      const { resourceVersion, continue: next } = fields(metadata);
      if (typeof resourceVersion !== "string" || !resourceVersion) throw new DecodeError("the list has no version");
      return { resourceVersion, continue: typeof next === "string" && next ? next : undefined };
    });
  }

  watch(query: Query, receiver: Receiver, signal: AbortSignal): Promise<WatchEnd> {
    return this.watchdog.guard(signal, PATIENCE_MS, async (guard) => {
      const { codec, body } = await this.open({ watch: "true", ...query }, guard);
      guard.allow(Number(query.timeoutSeconds) * 1000 + WATCH_GRACE_MS);
      receiver.opened();
      const splitter = codec.watchSplitter();
      try {
        await read(body, splitter, guard, (piece) => {
          if (piece.type === "oversize") receiver.skipped(tooLarge(piece.size));
          else dispatch(codec.event(piece.bytes), receiver);
        });
        return "closed";
      } catch (error) {
        // Load balancers cut idle connections, which says nothing of the server. If it is gone, the next watch fails.
        if (error instanceof ConnectionCutError && isBetweenFrames(splitter)) return "cut";
        throw error;
      }
    });
  }

  /** To an account without a grant, listing a resource that is not installed gives 403, so only discovery can tell. */
  discover(signal: AbortSignal): Promise<void> {
    return this.watchdog.guard(signal, PATIENCE_MS, async (guard) => {
      const { group, version, olderVersion, plural } = this.resource;
      for (const each of olderVersion ? [version, olderVersion] : [version]) {
        this.base = baseOf(group, each);
        if (await this.mayBeServed(guard)) return;
      }
      throw new ApiError(404, "NotFound", `${baseOf(group, version)} does not serve ${plural}`);
    });
  }

  private async mayBeServed({ signal }: Guard): Promise<boolean> {
    try {
      const { resources } = fields(await this.client.json({ method: "GET", path: this.base, signal }));
      return Array.isArray(resources) && resources.some((served) => fields(served).name === this.resource.plural);
    } catch (error) {
      if (isNotFound(error)) return false;
      // Some clusters deny discovery itself. The list will say what it can.
      if (isForbidden(error)) return true;
      throw error;
    }
  }

  private async open(query: Query, guard: Guard): Promise<{ codec: Codec; body: AsyncIterable<Buffer> }> {
    const { namespace, plural, wanted } = this.resource;
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) parameters.set(name, String(value));
    const path = `${this.base}${namespace && `/namespaces/${encodeURIComponent(namespace)}`}/${plural}`;
    const accept = wanted ? `${PROTOBUF}, application/json` : "application/json";
    const { protobuf, body } = await this.client.stream(`${path}?${parameters.toString()}`, accept, guard.signal);
    guard.heard();
    return { codec: protobuf && wanted ? protobufCodec(wanted) : jsonCodec, body };
  }
}

function isBetweenFrames(splitter: Splitter): boolean {
  try {
    splitter.end();
    return true;
  } catch {
    return false;
  }
}

/** While this pauses, nothing reads the socket, so the server waits and memory does not grow. */
async function read(
  body: AsyncIterable<Buffer>,
  splitter: Splitter,
  guard: Guard,
  use: (piece: Piece) => void,
): Promise<void> {
  for await (const chunk of body) {
    guard.heard();
    for (const piece of splitter.push(chunk)) {
      const turn = pause();
      if (turn) await turn;
      guard.signal.throwIfAborted();
      use(piece);
    }
  }
  splitter.end();
}

function dispatch({ type, object }: ReturnType<Codec["event"]>, receiver: Receiver): void {
  if (type === "ERROR") throw ApiError.fromStatus(object(), { status: 500, message: "an error ended the watch" });
  const known = EVENT_TYPES.find((candidate) => candidate === type);
  if (known === undefined) throw new DecodeError("a watch event is of no known type");
  deliver(receiver, known, object);
}

function deliver(receiver: Receiver, type: (typeof EVENT_TYPES)[number], decodeObject: () => unknown): void {
  let object: unknown;
  try {
    object = decodeObject();
  } catch (error) {
    receiver.skipped(error);
    return;
  }
  receiver.received(type, object);
}

function tooLarge(size: number): DecodeError {
  return new DecodeError(`it has ${size} bytes, and the limit is ${MAX_OBJECT_BYTES >> 20} MiB`);
}
