/** Turns the list and watch of one resource into changes. Which to run, and when, is for the caller to say. */
import type { SchedulerLike } from "rxjs";
import type { StreamingClient } from "../../kube/http/client.js";
import { STEADY_SCHEDULER } from "../../kube/clock.js";
import { describe, isForbidden } from "../../kube/errors.js";
import { HttpListWatch } from "../../kube/reflector/list-watch.js";
import { type Rate, RateLimiter } from "../../kube/reflector/rate-limiter.js";
import { Reflector, type Sink } from "../../kube/reflector/reflector.js";
import { Watchdog } from "../../kube/reflector/watchdog.js";
import type { Change, Interests, Scope, SourceStatus } from "../../resources/changes.js";
import type { Resource } from "../../resources/index.js";
import { identityOf } from "../../resources/shared/meta.js";
import { object } from "../../resources/shared/values.js";
import { cleanMessage } from "../../text/redact.js";
import { explainFailure, notServed } from "./failures.js";

export interface FeedOptions {
  readonly interests: Interests;
  /** Told of skipped objects, at most once a minute for each resource. */
  readonly onWarning?: (message: string) => void;
  /** For all evidence together. The default suits a daemon. */
  readonly evidenceRate?: Rate;
  readonly scheduler?: SchedulerLike;
  /** For jitter. */
  readonly random?: () => number;
}

export interface Feed {
  readonly kind: Resource;
  readonly namespace: string;
}

export interface Output {
  next(change: Change): void;
  error(error: unknown): void;
}

type OnStatus = (status: SourceStatus) => void;

const WARNING_INTERVAL_MS = 60_000;
/** For all evidence together, however many namespaces have blocked pods. */
const ON_DEMAND_RATE = { perSecond: 5, burst: 20 };
/** An older role never grants an on-demand resource, and the usual back-off would fill the audit log with refusals. */
export const ON_DEMAND_FORBIDDEN_WAIT_MS = 300_000;

export class Feeds {
  readonly scheduler: SchedulerLike;
  readonly limiter: RateLimiter;
  private readonly watchdog: Watchdog;
  private readonly warnings = new Map<string, { at: number; muted: number }>();

  constructor(
    private readonly client: StreamingClient,
    private readonly options: FeedOptions,
  ) {
    this.scheduler = options.scheduler ?? STEADY_SCHEDULER;
    this.watchdog = new Watchdog(client, this.scheduler);
    this.limiter = new RateLimiter(this.scheduler, options.evidenceRate ?? ON_DEMAND_RATE);
  }

  /** Ends any feed's request that hangs. */
  runWatchdog(out: Output, signal: AbortSignal): void {
    supervise(this.watchdog.run(signal), out);
  }

  /** `onStatus` is called after each `source` change. */
  run(feed: Feed, out: Output, signal: AbortSignal, onStatus?: OnStatus): void {
    const { kind, namespace } = feed;
    const requests = new HttpListWatch(this.client, this.watchdog, { ...kind, namespace, wanted: kind.fields });
    const source = kind.onDemand ? this.limiter.limit(requests) : requests;
    const reflector = new Reflector(source, this.sinkFor(feed, out, onStatus), {
      scheduler: this.scheduler,
      random: this.options.random ?? Math.random,
      optional: kind.custom,
      uncached: kind.resource === "events",
      forbiddenWaitMs: kind.onDemand ? ON_DEMAND_FORBIDDEN_WAIT_MS : 0,
    });
    supervise(reflector.run(signal), out);
  }

  private sinkFor({ kind, namespace }: Feed, out: Output, onStatus?: OnStatus): Sink {
    const scope: Scope = { resource: kind.resource, namespace };
    const report = (state: { status: SourceStatus; message?: string }): void => {
      out.next({ type: "source", ...scope, ...state });
      onStatus?.(state.status);
    };
    let wasListed = false;
    return {
      listing: () => {
        out.next({ type: "listing", ...scope });
      },
      put: (raw) => {
        this.forward(out, "put", kind, raw);
      },
      remove: (raw) => {
        this.forward(out, "delete", kind, raw);
      },
      skipped: (error) => {
        this.warn(kind, error);
      },
      listed: () => {
        wasListed = true;
        out.next({ type: "listed", ...scope });
      },
      up: () => {
        report({ status: "up" });
      },
      absent: () => {
        report({ status: "absent" });
        if (kind.expected) this.options.onWarning?.(notServed(kind));
      },
      failed: (error) => {
        const doesWithout = kind.dispensable && !wasListed;
        const status = doesWithout ? "absent" : isForbidden(error) ? "forbidden" : "down";
        report({ status, message: explainFailure(error, this.client, kind, namespace) });
      },
    };
  }

  private forward(out: Output, type: "put" | "delete", kind: Resource, decoded: unknown): void {
    const { resource } = kind;
    const raw = object(decoded);
    try {
      const identity = identityOf(raw, kind.kind, kind.namespaced);
      // A deletion needs no more than the name, but that of an event which was never sent is of no use either.
      const needsRecord = type === "put" || resource === "events";
      const record = needsRecord ? kind.slim(raw, identity, this.options.interests) : undefined;
      if (needsRecord && !record) return;
      out.next(type === "put" && record ? { type, resource, record } : { type: "delete", resource, ...identity });
    } catch (error) {
      this.warn(kind, error);
    }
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

/** Only a bug can end these tasks with an error. Better to stop than to show a picture that no longer moves. */
function supervise(task: Promise<void>, out: Output): void {
  task.catch((error: unknown) => {
    out.error(error);
  });
}
