/** Joins a source to a tracker. */
import { type Observable, type SchedulerLike, tap } from "rxjs";
import type { StreamingClient } from "../kube/connect.js";
import type { Change } from "../resources/changes.js";
import { messageOf } from "../model/errors.js";
import type { ReadModel } from "../model/queries.js";
import { formatDuration } from "../text/time.js";
import { watchCluster } from "../sources/cluster/watch.js";
import { track } from "../engine/reconcile.js";
import { TrackerReadModel } from "../views/read-model.js";
import type { SavedState } from "../engine/checkpoint.js";
import { Tracker } from "../engine/engine.js";
import { groupingTable, interestsOf } from "../workloads/adapters/index.js";
import type { Options } from "./options.js";

export type Warn = (message: string) => void;

export interface Tracking {
  readonly tracker: Tracker;
  readonly model: ReadModel;
  /** Nothing happens until it is subscribed. It emits whenever the answers may have changed. */
  readonly turns: Observable<void>;
}

function skewWarning(aheadMs: number): string {
  if (aheadMs === 0) return "This machine's clock agrees with the cluster's again.";
  const skew = `${formatDuration(Math.round(Math.abs(aheadMs) / 1000))} ${aheadMs > 0 ? "ahead of" : "behind"}`;
  return `This machine's clock is ${skew} the cluster's. holdup keeps to the cluster's time; check the time service here.`;
}

export function clusterChanges(client: StreamingClient, options: Options, onWarning: Warn): Observable<Change> {
  client.clock.onSkew = (aheadMs) => {
    onWarning(skewWarning(aheadMs));
  };
  const interests = interestsOf(groupingTable(options.workloads));
  return watchCluster(client, {
    namespaces: options.namespace,
    interests,
    namespaceLabels: options.label.length > 0,
    onWarning,
  });
}

/** For commands that look once: pods that cannot be read at the start are an error, not something to wait out. */
export function failingEarly(changes: Observable<Change>): Observable<Change> {
  let synced = false;
  return changes.pipe(
    tap((change) => {
      synced ||= change.type === "synced";
      if (!synced && change.type === "source" && change.resource === "pods" && change.status !== "up") {
        throw new Error(change.message ?? "Pods cannot be read.");
      }
    }),
  );
}

export function startTracking(
  changes: Observable<Change>,
  options: Options,
  warn: Warn,
  { scheduler, saved }: { readonly scheduler: SchedulerLike; readonly saved?: SavedState },
): Tracking {
  const { slowAfter, stuckAfter, stuckAfterBy, label: labels } = options;
  const tracker = new Tracker({
    settings: {
      slowAfter,
      stuckAfter,
      stuckAfterBy,
      labels,
      selector: options.selector?.matches,
      groupings: groupingTable(options.workloads),
    },
    scheduler,
    saved,
    onError(error, object) {
      warn(`${object} could not be diagnosed: ${messageOf(error)}`);
    },
  });
  return { tracker, model: new TrackerReadModel(tracker), turns: track(changes, tracker) };
}
