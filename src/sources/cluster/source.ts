/** A live cluster: the watches that always run, and those that run on demand. */
import { endWith, Observable, takeUntil } from "rxjs";
import type { StreamingClient } from "../../kube/http/client.js";
import type { Change, FetchEvidence, Want } from "../../resources/changes.js";
import { ON_DEMAND } from "../../resources/index.js";
import { Feeds } from "./feeds.js";
import { watchCluster, type WatchOptions } from "./watch.js";

export interface ClusterSource {
  readonly changes$: Observable<Change>;
  /** For use while `changes$` is subscribed to, whose probes also guard these requests. */
  readonly fetchEvidence: FetchEvidence;
}

export function clusterSource(client: StreamingClient, options: WatchOptions): ClusterSource {
  const feeds = new Feeds(client, options);
  return {
    changes$: watchCluster(feeds, options),
    fetchEvidence: (want, released$) =>
      watchWanted(feeds, want).pipe(takeUntil(released$), endWith<Change>({ type: "dropped", ...want })),
  };
}

function watchWanted(feeds: Feeds, { resource, namespace }: Want): Observable<Change> {
  return new Observable((subscriber) => {
    const kind = ON_DEMAND.get(resource);
    if (!kind) throw new Error(`${resource} is not declared as on demand`);
    const stop = new AbortController();
    feeds.run({ kind, namespace }, subscriber, stop.signal);
    return () => {
      stop.abort();
    };
  });
}
