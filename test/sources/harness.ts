// Runs watchCluster against the scripted server over real sockets, but in virtual time.
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Observable, type SchedulerLike, Subscription } from "rxjs";
import { onTestFinished } from "vitest";
import { connect, type ConnectOptions, type StreamingClient } from "../../src/kube/connect.js";
import type { Change, CustomResource, FetchEvidence } from "../../src/resources/changes.js";
import { clusterSource } from "../../src/sources/cluster/source.js";
import type { WatchOptions } from "../../src/sources/cluster/watch.js";
import { createPipeline } from "../../src/pipeline.js";
import { groupingTable } from "../../src/workloads/adapters/index.js";
import { type ApiObject, ApiServer, type Options } from "../support/api-server.js";

export const START = Date.parse("2026-03-09T00:00:00Z");

export const WIDGETS: CustomResource = {
  group: "example.com",
  version: "v1",
  plural: "widgets",
  kind: "Widget",
  slim: (object) => (object as { spec?: { size: number } }).spec?.size ?? null,
};

export function pod(name: string, namespace = "shop", rest: object = {}): ApiObject {
  return { apiVersion: "v1", kind: "Pod", metadata: { name, namespace }, ...rest };
}

export function event(name: string, reason = "Failed", type = "Warning"): ApiObject {
  const involvedObject = { kind: "Pod", namespace: "shop", name: "a" };
  return { apiVersion: "v1", kind: "Event", metadata: { name, namespace: "shop" }, involvedObject, type, reason };
}

export class ManualScheduler implements SchedulerLike {
  readonly timers = new Set<{ at: number; run: () => void }>();
  private time = START;
  now = () => this.time;

  schedule<T>(work: (this: never, state: T) => void, delay = 0, state?: T): Subscription {
    const subscription = new Subscription(() => this.timers.delete(timer));
    const action = Object.assign(subscription, {
      schedule: (next: T, wait = 0) => (subscription.add(this.schedule(work, wait, next)), subscription),
    });
    const timer = { at: this.time + Math.max(0, delay), run: () => work.call(action as never, state as T) };
    this.timers.add(timer);
    return subscription;
  }

  /** Runs the timers that are next due, up to `limit`. False if there were none. */
  step(limit: number): boolean {
    this.time = Math.min(limit, ...[...this.timers].map(({ at }) => at));
    const due = [...this.timers].filter(({ at }) => at <= this.time);
    for (const timer of due) if (this.timers.delete(timer)) timer.run();
    return due.length > 0;
  }
}

/** Counts what the client has under way, so that time moves only while the network is at rest. */
function observed(real: StreamingClient, now: () => number) {
  const traffic = { waiting: 0, reading: 0, activity: 0, calls: [] as { at: number; path: string }[] };
  const count = async <T>(path: string, call: Promise<T>) => {
    traffic.calls.push({ at: now() - START, path });
    traffic.waiting++;
    return call.finally(() => (traffic.waiting--, traffic.activity++));
  };
  async function* reading(body: AsyncIterable<Buffer>) {
    traffic.reading++;
    try {
      for await (const chunk of body) yield (traffic.activity++, chunk);
    } finally {
      traffic.reading--;
    }
  }
  const client: StreamingClient = {
    ...real,
    json: (request) => count(request.path, real.json(request)),
    ping: (signal) => count("/livez", real.ping(signal)),
    stream: async (path, accept, signal) => {
      const answer = await count(path, real.stream(path, accept, signal));
      return { ...answer, body: reading(answer.body) };
    },
  };
  return { client, traffic };
}

/** Prepares the server's kubeconfig, and gives any other options for connecting. */
type Configure = ((api: ApiServer) => ConnectOptions | Promise<ConnectOptions>) | ((api: ApiServer) => void);

/** A server, and a client of it that has not yet begun. The caller closes `api`. */
export async function rig(server: Options = {}, configure?: Configure) {
  const api = await ApiServer.start(server);
  const scheduler = new ManualScheduler();
  const options = { kubeconfig: api.kubeconfig, env: {}, ...(await configure?.(api)) };
  const { client, traffic } = observed(await connect(options), scheduler.now);

  /** Waits until both ends agree on what is open, and nothing has moved for some turns of the event loop. */
  async function rest() {
    for (let calm = 0, seen = -1; calm < 8; seen = traffic.activity, await nextTurn()) {
      const streaming = [...api.unfinished].filter((response) => response.headersSent).length;
      const agreed = traffic.reading === streaming && traffic.waiting === api.unfinished.size - streaming;
      calm = agreed && seen === traffic.activity ? calm + 1 : 0;
    }
  }

  async function advance(ms: number) {
    const limit = scheduler.now() + ms;
    do await rest();
    while (scheduler.step(limit));
  }

  const open = (options: Partial<WatchOptions> = {}) =>
    clusterSource(client, {
      namespaces: [],
      namespaceLabels: false,
      interests: { customResources: [], annotations: new Set() },
      scheduler,
      random: () => 0,
      ...options,
    });
  const watch = (options?: Partial<WatchOptions>) => open(options).changes$;
  return { api, scheduler, traffic, rest, advance, open, watch };
}

/** Runs the pipeline with the default settings on a source. */
export function pipelineOn(changes: Observable<Change>, scheduler: SchedulerLike, fetchEvidence?: FetchEvidence) {
  const settings = {
    slowAfter: 120,
    stuckAfter: 300,
    stuckAfterBy: new Map(),
    labels: [],
    groupings: groupingTable([]),
  };
  const errors: unknown[] = [];
  const onError = (error: unknown) => errors.push(error);
  const pipeline = createPipeline(changes, { settings, scheduler, fetchEvidence, onError });
  pipeline.transitions$.subscribe({ error: onError });
  return { ...pipeline, errors, running: pipeline.start() };
}

function lineOf(change: Change): string {
  if (change.type === "put") return `put ${change.record.name}`;
  if (change.type === "delete") return `delete ${change.name}`;
  return change.type === "source" ? change.status : change.type;
}

/** A rig for one test, with what it has seen in short form. */
export async function scenario(server: Options = {}, configure?: Configure) {
  const base = await rig(server, configure);
  const changes: Change[] = [];
  const warnings: string[] = [];
  const subscription = new Subscription();
  onTestFinished(() => (subscription.unsubscribe(), base.api.close()));
  const about = (resource: string) => changes.filter((change) => "resource" in change && change.resource === resource);
  return {
    ...base,
    changes,
    warnings,
    subscription,
    async start(options: Partial<WatchOptions> = {}) {
      const source = base.watch({ onWarning: (warning) => warnings.push(warning), ...options });
      subscription.add(source.subscribe((change) => changes.push(change)));
      await base.rest();
    },
    /** Forgets what has been seen and asked so far. */
    forget: () => void (changes.length = base.traffic.calls.length = 0),
    seen: (resource = "pods") => about(resource).map(lineOf),
    synced: () => changes.filter(({ type }) => type === "synced").length,
    message: (resource = "pods") =>
      about(resource).findLast((change) => change.type === "source" && change.status !== "up") as { message: string },
    /** Each request as `MILLISECONDS QUERY`, without the two parameters that every watch has. */
    asked: (ending = "/pods") =>
      base.traffic.calls
        .map(({ at, path }) => [at, ...path.split("?")] as [number, string, string?])
        .filter(([, path]) => path.endsWith(ending))
        .map(([at, , query = ""]) =>
          `${at} ${query.replace("&allowWatchBookmarks=true&timeoutSeconds=300", "")}`.trim(),
        ),
  };
}
