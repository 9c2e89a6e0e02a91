/** A cluster as a stream of changes. */
import { setMaxListeners } from "node:events";
import { Observable } from "rxjs";
import type { Change } from "../../resources/changes.js";
import { BUILT_IN_RESOURCES, customResource } from "../../resources/index.js";
import type { Feed, FeedOptions, Feeds, Output } from "./feeds.js";

export interface WatchOptions extends FeedOptions {
  /** Empty for all. */
  readonly namespaces: readonly string[];
  /** Whether to watch namespaces too, for their labels. */
  readonly namespaceLabels: boolean;
}

/**
 * Each subscription lists and watches by itself. It never completes, and a fault is a `source` change, not an error.
 * Unsubscribing aborts every request and timer.
 */
export function watchCluster(feeds: Feeds, options: WatchOptions): Observable<Change> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    // Every feed listens, and there may be a dozen for each namespace.
    setMaxListeners(0, stop.signal);
    new ClusterWatch(feeds, options, subscriber, stop.signal).start();
    return () => {
      stop.abort();
    };
  });
}

function feedsFor({ namespaces, interests, namespaceLabels }: WatchOptions): Feed[] {
  const builtIn = BUILT_IN_RESOURCES.filter(
    ({ onDemand, onlyForLabels }) => !onDemand && (namespaceLabels || !onlyForLabels),
  );
  const custom = new Map(interests.customResources.map(customResource).map((kind) => [kind.resource, kind]));
  const scopes = namespaces.length === 0 || namespaces.includes("") ? [""] : [...new Set(namespaces)];
  return [...builtIn, ...custom.values()].flatMap((kind) =>
    (kind.namespaced ? scopes : [""]).map((namespace) => ({ kind, namespace })),
  );
}

class ClusterWatch {
  /** What `synced` still waits for. */
  private readonly awaited: Set<Feed>;
  private hasPods = false;
  private synced = false;
  /** By namespace. Events wait for the pods, as the cache keeps only so many whose subject it has not seen. */
  private readonly heldBack = new Map<string, Feed>();

  constructor(
    private readonly feeds: Feeds,
    options: WatchOptions,
    private readonly out: Output,
    private readonly signal: AbortSignal,
  ) {
    this.awaited = new Set(feedsFor(options));
  }

  start(): void {
    this.feeds.runWatchdog(this.out, this.signal);
    for (const feed of this.awaited) {
      if (feed.kind.resource !== "events") {
        this.reflect(feed);
        continue;
      }
      this.heldBack.set(feed.namespace, feed);
      this.awaited.delete(feed);
    }
  }

  private reflect(feed: Feed): void {
    this.feeds.run(feed, this.out, this.signal, (status) => {
      if (status === "up" && feed.kind.resource === "pods") {
        this.hasPods = true;
        this.startEvents(feed.namespace);
      }
      this.settle(feed);
    });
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
    this.synced = this.hasPods;
    if (this.synced) this.out.next({ type: "synced" });
  }
}
