/** A cluster as a stream of changes. */
import { setMaxListeners } from "node:events";
import { Observable, type SchedulerLike } from "rxjs";
import type { StreamingClient } from "../../kube/http/client.js";
import { STEADY_SCHEDULER } from "../../kube/clock.js";
import { describe, isForbidden } from "../../kube/errors.js";
import { HttpListWatch } from "../../kube/reflector/list-watch.js";
import { Reflector, type Sink } from "../../kube/reflector/reflector.js";
import { Watchdog } from "../../kube/reflector/watchdog.js";
import type { Change, Interests, Scope } from "../../resources/changes.js";
import { cleanMessage } from "../../text/redact.js";
import { explainFailure } from "./failures.js";
import { BUILT_IN_RESOURCES, customResource, type Resource } from "../../resources/index.js";
import { identityOf } from "../../resources/shared/meta.js";
import { object } from "../../resources/shared/values.js";

export interface WatchOptions {
  /** Empty for all. */
  readonly namespaces: readonly string[];
  readonly interests: Interests;
  /** Whether to watch namespaces too, for their labels. */
  readonly namespaceLabels: boolean;
  /** Told of skipped objects, at most once a minute for each resource. */
  readonly onWarning?: (message: string) => void;
  readonly scheduler?: SchedulerLike;
  /** For jitter. */
  readonly random?: () => number;
}

interface Feed {
  readonly kind: Resource;
  readonly namespace: string;
}

const WARNING_INTERVAL_MS = 60_000;

/**
 * Each subscription lists and watches by itself. It never completes, and a fault is a `source` change, not an error.
 * Unsubscribing aborts every request and timer.
 */
export function watchCluster(client: StreamingClient, options: WatchOptions): Observable<Change> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    // Every feed listens, and there may be a dozen for each namespace.
    setMaxListeners(0, stop.signal);
    new ClusterWatch(client, options, subscriber, stop.signal).start();
    return () => {
      stop.abort();
    };
  });
}

function feedsFor({ namespaces, interests, namespaceLabels }: WatchOptions): Feed[] {
  const builtIn = BUILT_IN_RESOURCES.filter(({ onlyForLabels }) => namespaceLabels || !onlyForLabels);
  const custom = new Map(interests.customResources.map(customResource).map((kind) => [kind.resource, kind]));
  const scopes = namespaces.length === 0 || namespaces.includes("") ? [""] : [...new Set(namespaces)];
  return [...builtIn, ...custom.values()].flatMap((kind) =>
    (kind.namespaced ? scopes : [""]).map((namespace) => ({ kind, namespace })),
  );
}

class ClusterWatch {
  private readonly scheduler: SchedulerLike;
  private readonly watchdog: Watchdog;
  /** What `synced` still waits for. */
  private readonly awaited: Set<Feed>;
  private readonly listed = new Set<Feed>();
  private synced = false;
  /** By namespace. Events wait for the pods, as the cache keeps only so many whose subject it has not seen. */
  private readonly heldBack = new Map<string, Feed>();
  private readonly warnings = new Map<string, { at: number; muted: number }>();

  constructor(
    private readonly client: StreamingClient,
    private readonly options: WatchOptions,
    private readonly out: { next(change: Change): void; error(error: unknown): void },
    private readonly signal: AbortSignal,
  ) {
    this.scheduler = options.scheduler ?? STEADY_SCHEDULER;
    this.watchdog = new Watchdog(client, this.scheduler);
    this.awaited = new Set(feedsFor(options));
  }

  start(): void {
    this.supervise(this.watchdog.run(this.signal));
    for (const feed of this.awaited) {
      if (feed.kind.resource !== "events") {
        this.reflect(feed);
        continue;
      }
      this.heldBack.set(feed.namespace, feed);
      this.awaited.delete(feed);
    }
  }

  /** Only a bug can end these tasks with an error. Better to stop than to show a picture that no longer moves. */
  private supervise(task: Promise<void>): void {
    task.catch((error: unknown) => {
      this.out.error(error);
    });
  }

  private reflect(feed: Feed): void {
    const { kind, namespace } = feed;
    const reflector = new Reflector(
      new HttpListWatch(this.client, this.watchdog, { ...kind, namespace, wanted: kind.fields }),
      this.sinkFor(feed),
      {
        scheduler: this.scheduler,
        random: this.options.random ?? Math.random,
        optional: kind.custom,
        uncached: kind.resource === "events",
      },
    );
    this.supervise(reflector.run(this.signal));
  }

  private sinkFor(feed: Feed): Sink {
    const { kind, namespace } = feed;
    const scope: Scope = { resource: kind.resource, namespace };
    return {
      listing: () => {
        this.out.next({ type: "listing", ...scope });
      },
      put: (raw) => {
        this.forward("put", kind, raw);
      },
      remove: (raw) => {
        this.forward("delete", kind, raw);
      },
      skipped: (error) => {
        this.warn(kind, error);
      },
      listed: () => {
        this.listed.add(feed);
        this.out.next({ type: "listed", ...scope });
      },
      up: () => {
        this.out.next({ type: "source", ...scope, status: "up" });
        if (kind.resource === "pods") this.startEvents(namespace);
        this.settle(feed);
      },
      absent: () => {
        this.out.next({ type: "source", ...scope, status: "absent" });
        this.settle(feed);
      },
      failed: (error) => {
        const message = explainFailure(error, this.client, kind, namespace);
        const doesWithout = kind.dispensable && !this.listed.has(feed);
        const status = doesWithout ? "absent" : isForbidden(error) ? "forbidden" : "down";
        this.out.next({ type: "source", ...scope, status, message });
        this.settle(feed);
      },
    };
  }

  private forward(type: "put" | "delete", kind: Resource, decoded: unknown): void {
    const { resource } = kind;
    const raw = object(decoded);
    try {
      const identity = identityOf(raw, kind.kind, kind.namespaced);
      // A deletion needs no more than the name, but that of an event which was never sent is of no use either.
      const needsRecord = type === "put" || resource === "events";
      const record = needsRecord ? kind.slim(raw, identity, this.options.interests) : undefined;
      if (needsRecord && !record) return;
      this.out.next(type === "put" && record ? { type, resource, record } : { type: "delete", resource, ...identity });
    } catch (error) {
      this.warn(kind, error);
    }
  }

  private startEvents(namespace: string): void {
    const events = this.heldBack.get(namespace);
    if (!events) return;
    this.heldBack.delete(namespace);
    this.awaited.add(events);
    this.reflect(events);
  }

  /** One namespace whose pods cannot be read must not keep the others from being served. */
  private settle(feed: Feed): void {
    this.awaited.delete(feed);
    if (this.synced || this.awaited.size > 0) return;
    this.synced = [...this.listed].some(({ kind }) => kind.resource === "pods");
    if (this.synced) this.out.next({ type: "synced" });
  }

  private warn({ resource }: Resource, error: unknown): void {
    const now = this.scheduler.now();
    const last = this.warnings.get(resource);
    if (last && now - last.at < WARNING_INTERVAL_MS) {
      last.muted++;
      return;
    }
    this.warnings.set(resource, { at: now, muted: 0 });
    const more = last?.muted ? ` (and ${last.muted} more since the last warning)` : "";
    this.options.onWarning?.(cleanMessage(`Skipped one of the ${resource}: ${describe(error)}${more}`));
  }
}
