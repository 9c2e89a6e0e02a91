/** Joins the command line's options to a source and a pipeline. */
import { firstValueFrom, type Observable, tap } from "rxjs";
import type { StreamingClient } from "../kube/connect.js";
import type { Settings } from "../engine/settings.js";
import type { Change } from "../resources/changes.js";
import { messageOf } from "../model/errors.js";
import { formatDuration } from "../text/time.js";
import { type ClusterSource, clusterSource, type SourceOptions } from "../sources/cluster/source.js";
import { createPipeline, type Pipeline, type PipelineOptions } from "../pipeline.js";
import { groupingTable, interestsOf } from "../workloads/adapters/index.js";
import type { Options } from "./options.js";

export type Warn = (message: string) => void;

function skewWarning(aheadMs: number): string {
  if (aheadMs === 0) return "This machine's clock agrees with the cluster's again.";
  const skew = `${formatDuration(Math.round(Math.abs(aheadMs) / 1000))} ${aheadMs > 0 ? "ahead of" : "behind"}`;
  return `This machine's clock is ${skew} the cluster's. holdup keeps to the cluster's time; check the time service here.`;
}

export function warnOfSkew({ clock }: StreamingClient, warn: Warn): void {
  clock.onSkew = (aheadMs) => {
    warn(skewWarning(aheadMs));
  };
}

export function openCluster(
  client: StreamingClient,
  options: Options & Pick<SourceOptions, "readsOtherPods" | "fallback" | "evidenceRate">,
  onWarning: Warn,
): ClusterSource {
  warnOfSkew(client, onWarning);
  const interests = interestsOf(groupingTable(options.workloads));
  return clusterSource(client, {
    namespaces: options.namespace,
    interests,
    namespaceLabels: options.label.length > 0,
    readsOtherPods: options.readsOtherPods,
    fallback: options.fallback,
    evidenceRate: options.evidenceRate,
    onWarning,
  });
}

/** For commands that a person runs. A daemon waits for its permission instead, and so never narrows unnoticed. */
export function contextFallback(
  client: StreamingClient,
  warn: Warn,
  onUse?: (namespace: string) => void,
): SourceOptions["fallback"] {
  const namespace = client.defaultNamespace;
  return {
    namespace,
    onUse() {
      warn(
        `This account may not list pods in all namespaces, so holdup looks only in the context's, ${namespace}. Name others with -n.`,
      );
      onUse?.(namespace);
    },
  };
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

export function pipelineOn(
  changes$: Observable<Change>,
  options: Options & Pick<Settings, "focus">,
  warn: Warn,
  rest: Omit<PipelineOptions, "settings" | "onError">,
): Pipeline {
  const { slowAfter, stuckAfter, stuckAfterBy, label: labels, logs: readsLogs, focus } = options;
  const selector = options.selector?.matches;
  const groupings = groupingTable(options.workloads);
  return createPipeline(changes$, {
    ...rest,
    settings: { slowAfter, stuckAfter, stuckAfterBy, labels, selector, readsLogs, focus, groupings },
    onError(error, failure) {
      warn(`${failure}: ${messageOf(error)}`);
    },
  });
}

/** Runs the pipeline until `result$` gives its first value. */
export async function runUntil<T>(pipeline: Pipeline, result$: Observable<T>): Promise<T> {
  const result = firstValueFrom(result$);
  const running = pipeline.start();
  try {
    return await result;
  } finally {
    running.unsubscribe();
  }
}
