// A scripted Kubernetes API server on loopback: it holds objects, serves list, watch and discovery, and injects faults.
//
//   const api = await ApiServer.start();      api.put(pod);      holdup(["status", "--kubeconfig", api.kubeconfig]);
//   api.inject({ verb: "watch", resource: "pods" }, { status: 429, retryAfter: 7 });      await api.close();
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { PROTOBUF, STATUS } from "../../src/kube/codec/protobuf/envelope.js";
import type { Message } from "../../src/kube/codec/protobuf/message.js";
import { answerForEvents } from "./api-events.js";
import { type ApiObject, apiVersionOf, type Revision, type Served, Store } from "./api-store.js";
import { encode, encodeEvent, encodeList, WANTED_FIELDS, wrap } from "./protobuf.js";

export type { ApiObject };

export interface Request {
  verb: "list" | "watch" | "discover" | "probe" | "other";
  /** The plural, without its group. */
  resource: string;
  namespace: string;
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
}

export type Fault =
  /** `inStream` answers a watch with 200 and then an ERROR event. `plain` is a body that is not a Status. */
  | { status: number; message?: string; retryAfter?: number; inStream?: boolean; plain?: boolean }
  /** Sends this fraction of a list, or of a watch's backlog, and then drops the connection. */
  | { cut: number }
  /** Answers 200 with these bytes. */
  | { body: string | Buffer }
  /** Never answers. */
  | { hang: true };

export interface Options {
  /** Whether to answer in protobuf when asked, as a real server does. The default is JSON. */
  protobuf?: boolean;
  /** The most items on a page, for lists that have a limit and are not served from the cache. */
  pageSize?: number;
  tls?: https.ServerOptions & { cert: string };
}

interface Call {
  request: Request;
  response: ServerResponse;
  /** Set where the answer is protobuf. */
  fields?: Message;
}

const RESOURCE_PATH = /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+))?$/;

const OBJECT_PATH = /\/namespaces\/([^/]+)\/(pods|replicasets|jobs)\/([^/]+)(\/log)?$/;

export class ApiServer {
  readonly store = new Store();
  readonly requests: Request[] = [];
  readonly folder = mkdtempSync(join(tmpdir(), "holdup-api-"));
  readonly kubeconfig = join(this.folder, "kubeconfig");
  /** Plurals that get a 403. As on a real server, watches that are already open carry on. */
  readonly denied = new Set<string>();
  /** Other paths, as `POST /apis/...`. A handler gives the JSON body (whose `code` is the status), or passes. */
  readonly routes = new Map<string, (request: Request) => object | undefined | Promise<object>>();
  /** By `POD/CONTAINER`, with `/previous` after it for the run before. */
  readonly logs = new Map<string, string>();
  /** The bearer token that is required, if any. */
  token: string | undefined;
  /** Responses that have not ended: open watches, and requests that hang. */
  readonly unfinished = new Set<ServerResponse>();
  private port = 0;
  private readonly server: http.Server;
  private readonly watches = new Set<Call>();
  private readonly snapshots: { version: number; items: ApiObject[] }[] = [];
  private faults: { match: Partial<Request>; fault: Fault; times: number }[] = [];
  private frozen: (() => void)[] | undefined;

  private constructor(private readonly options: Options) {
    const handle = (incoming: IncomingMessage, response: ServerResponse) =>
      void text(incoming).then(
        (body) => this.receive(incoming, body, response),
        () => undefined,
      );
    this.server = options.tls ? https.createServer(options.tls, handle) : http.createServer(handle);
    this.store.onRevision = (revision) => {
      for (const watch of this.watches) if (concerns(watch, revision)) this.send(watch, revision.type, revision.object);
    };
  }

  static async start(options: Options = {}): Promise<ApiServer> {
    const api = new ApiServer(options);
    await api.resume();
    api.writeKubeconfig();
    return api;
  }

  get url(): string {
    return `${this.options.tls ? "https" : "http"}://127.0.0.1:${this.port}`;
  }

  writeKubeconfig(user: object = {}, cluster: object = {}): void {
    const ca = this.options.tls && { "certificate-authority-data": btoa(this.options.tls.cert) };
    const config = {
      "current-context": "scripted",
      contexts: [{ name: "scripted", context: { cluster: "scripted", user: "tester" } }],
      clusters: [{ name: "scripted", cluster: { server: this.url, ...ca, ...cluster } }],
      users: [{ name: "tester", user }],
    };
    writeFileSync(this.kubeconfig, JSON.stringify(config));
  }

  put = (object: ApiObject) => this.store.put(object);
  remove = (object: ApiObject) => this.store.remove(object);
  install = (custom: Served) => void this.store.served.push(custom);

  uninstall(plural: string): void {
    for (const object of this.store.list(plural)) this.remove(object);
    this.store.served = this.store.served.filter((served) => served.plural !== plural);
    this.closeWatches(plural);
  }

  /** The next `times` requests that match get the fault. */
  inject(match: Partial<Pick<Request, "verb" | "resource" | "namespace">>, fault: Fault, times = 1): void {
    this.faults.push({ match, fault, times });
  }

  clearFaults = () => void (this.faults = []);
  /** Every version handed out so far becomes too old. */
  compact = () => void (this.store.compactedAt = ++this.store.version);
  watching = (plural?: string) => [...this.watches].filter(({ request }) => !plural || request.resource === plural);

  /** Sends an event, such as a BOOKMARK or an ERROR, that is not in the store. */
  emit(plural: string, type: string, object: object): void {
    for (const watch of this.watching(plural)) this.send(watch, type, object);
  }

  /** As at `timeoutSeconds`. */
  closeWatches(plural?: string): void {
    for (const watch of this.watching(plural)) {
      this.watches.delete(watch);
      this.act(() => watch.response.end());
    }
  }

  /** Connections stay open and are accepted, but nothing is answered. */
  freeze = () => void (this.frozen ??= []);

  thaw(): void {
    const held = this.frozen ?? [];
    this.frozen = undefined;
    for (const action of held) action();
  }

  /** Resets every connection and refuses new ones until `resume`. */
  async stop(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    this.watches.clear();
    await closed;
  }

  async resume(): Promise<void> {
    if (this.server.listening) return;
    await once(this.server.listen(this.port, "127.0.0.1"), "listening");
    this.port = (this.server.address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private act(action: () => void): void {
    if (this.frozen) this.frozen.push(action);
    else action();
  }

  private receive({ url = "", method = "", headers }: IncomingMessage, body: string, response: ServerResponse): void {
    const { pathname: path, searchParams } = new URL(url, this.url);
    const query = Object.fromEntries(searchParams);
    const [matched, , , namespace = "", resource = ""] = (method === "GET" && RESOURCE_PATH.exec(path)) || [];
    const reading = !resource ? "discover" : query.watch ? "watch" : "list";
    const verb = path === "/livez" ? "probe" : matched ? reading : "other";
    const request: Request = { verb, resource, namespace, method, path, query, headers, body };
    const fields =
      this.options.protobuf && headers.accept?.includes(PROTOBUF) ? WANTED_FIELDS.get(resource) : undefined;
    this.requests.push(request);
    this.unfinished.add(response.on("close", () => this.unfinished.delete(response)));
    this.act(() => void (response.destroyed || this.answer({ request, response, fields })));
  }

  private async answer(call: Call): Promise<void> {
    const { verb, resource, path, method, headers } = call.request;
    const fault = this.faultFor(call.request);
    if (fault && "hang" in fault) return;
    if (fault && "status" in fault) return this.refuse(call, fault);
    if (fault && "body" in fault) return void begin(call).end(fault.body);
    if (this.token && headers.authorization !== `Bearer ${this.token}`) return this.refuse(call, { status: 401 });
    const routed = await this.routes.get(`${method} ${path}`)?.(call.request);
    if (routed) return void begin(call, "code" in routed ? Number(routed.code) : 200).end(JSON.stringify(routed));
    const written = answerForEvents(this.store, call.request);
    if (written) return void begin({ ...call, fields: undefined }, written.status).end(JSON.stringify(written.body));
    const [, namespace, plural, name, log] = OBJECT_PATH.exec(path) ?? [];
    if (name) return log ? this.log(call, name) : this.get(call, plural!, namespace!, name);
    if (verb === "probe") return void call.response.end("ok");
    if (this.denied.has(resource)) return this.refuse(call, { status: 403, message: `${resource} is forbidden` });
    const inGroup = this.store.served.filter((served) => new RegExp(`^/apis?/${apiVersionOf(served)}(/|$)`).test(path));
    const resources = inGroup.map(({ plural }) => ({ name: plural }));
    if (verb === "discover" && resources.length > 0) return void begin(call).end(JSON.stringify({ resources }));
    if (!resources.some(({ name }) => name === resource)) return this.refuse(call, { status: 404, plain: true });
    return verb === "list" ? this.list(call, fault?.cut) : this.watch(call, fault?.cut);
  }

  private get(call: Call, plural: string, namespace: string, name: string): void {
    const object = this.store.list(plural, namespace).find(({ metadata }) => metadata.name === name);
    if (object) begin(call).end(JSON.stringify(object));
    else this.refuse(call, { status: 404 });
  }

  private log(call: Call, pod: string): void {
    const { container, previous, tailLines, limitBytes } = call.request.query;
    const log = this.logs.get(`${pod}/${container}${previous === "true" ? "/previous" : ""}`);
    if (this.denied.has("pods/log")) return this.refuse(call, { status: 403 });
    if (log === undefined) return this.refuse(call, { status: 400 });
    const tail = log.split(/(?<=\n)/).slice(-Number(tailLines));
    call.response.end(tail.join("").slice(0, Number(limitBytes)));
  }

  private faultFor(request: Request): Fault | undefined {
    const found = this.faults.find(
      ({ match, times }) =>
        times > 0 && Object.entries(match).every(([key, value]) => request[key as keyof Request] === value),
    );
    if (found) found.times--;
    return found?.fault;
  }

  private refuse(call: Call, fault: Extract<Fault, { status: number }>): void {
    const { status: code, message = http.STATUS_CODES[code], retryAfter } = fault;
    const status = { kind: "Status", code, message, details: { retryAfterSeconds: retryAfter } };
    if (fault.inStream && call.request.verb === "watch") return void begin(call).end(frame(call, "ERROR", status));
    if (retryAfter) call.response.setHeader("Retry-After", retryAfter);
    if (fault.plain) call.response.writeHead(code, { "Content-Type": "text/plain" }).end(message);
    else begin(call, code).end(call.fields ? wrap(encode(STATUS, status)) : JSON.stringify(status));
  }

  private list(call: Call, cut?: number): void {
    const { resource, namespace, query } = call.request;
    const take = () =>
      this.snapshots.push({ version: this.store.version, items: this.store.list(resource, namespace) });
    const [id = 0, from = 0] = query.continue?.split("/").map(Number) ?? [take() - 1];
    const { version, items } = this.snapshots[id]!;
    if (version < this.store.compactedAt) return this.refuse(call, { status: 410 });
    const cached = query.resourceVersion === "0" && resource !== "events";
    const to = query.limit && !cached ? from + Math.min(Number(query.limit), this.options.pageSize ?? 1e9) : Infinity;
    const metadata = { resourceVersion: String(version), continue: to < items.length ? `${id}/${to}` : undefined };
    const list = { items: items.slice(from, to), metadata };
    const body = call.fields ? encodeList(call.fields, list) : Buffer.from(JSON.stringify(list));
    if (cut === undefined) begin(call).end(body);
    else sendCut(call, body, cut);
  }

  private watch(call: Call, cut?: number): void {
    const from = Number(call.request.query.resourceVersion);
    if (from < this.store.compactedAt) return this.refuse(call, { status: 410, inStream: true });
    const missed = this.store.history.filter((revision) => revision.version > from && concerns(call, revision));
    const backlog = Buffer.concat(missed.map(({ type, object }) => frame(call, type, object)));
    if (cut !== undefined) return sendCut(call, backlog, cut);
    begin(call).flushHeaders();
    call.response.on("close", () => this.watches.delete(call)).write(backlog);
    this.watches.add(call);
  }

  private send(watch: Call, type: string, object: object): void {
    this.act(() => watch.response.write(frame(watch, type, object)));
  }
}

function concerns({ request }: Call, { plural, object }: Revision): boolean {
  return request.resource === plural && (!request.namespace || request.namespace === object.metadata.namespace);
}

function begin({ response, fields }: Call, status = 200): ServerResponse {
  return response.writeHead(status, { "Content-Type": fields ? PROTOBUF : "application/json" });
}

function frame({ fields }: Call, type: string, object: object): Buffer {
  return fields ? encodeEvent(fields, type, object) : Buffer.from(`${JSON.stringify({ type, object })}\n`);
}

function sendCut(call: Call, body: Buffer, fraction: number): void {
  begin(call).flushHeaders();
  call.response.write(body.subarray(0, Math.floor(body.length * fraction)));
  setImmediate(() => call.response.socket?.end());
}
