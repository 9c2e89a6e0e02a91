import type { Change, Scope, SourceStatus } from "../resources/changes.js";
import { ON_DEMAND } from "../resources/index.js";
import type { SourceMeasure } from "../model/measures.js";
import type { Seconds } from "../model/values.js";
import { equal } from "../model/equal.js";
import type { Health, HealthDelta } from "./delta.js";

/** A frozen server is noticed this late at worst, so changes may have been missed from this much earlier. */
const DETECTION_LAG = 45;
/** For this long after the pod watch is back, what arrives is taken for backlog. */
const CATCH_UP = 10;
/** A source that fails this often while pods can be watched is broken, not restarting. */
const FAILURES_TO_DISTRUST = 3;
/** After an outage this long, nobody knows that a member which is blocked at both ends was blocked throughout. */
export const LONG_OUTAGE = 600;

interface Watch {
  status: SourceStatus;
  message?: string;
  listed: boolean;
  listing: boolean;
  failures: number;
  blindSince?: Seconds;
  /** For pods that were not listed with the others: since when nothing is known of them, and when that ended. */
  late?: { readonly since: Seconds; listedAt?: Seconds };
  outage?: { readonly since: Seconds; readonly over: Seconds };
}

type SourceChange = Extract<Change, { type: "listing" | "listed" | "source" | "dropped" }>;

/** How a resource looks that has no watch, as in a dump: whatever records there are can be used. */
const UNWATCHED: Health = { status: "absent", current: true, trusted: true };

function isLive(watch: Watch): boolean {
  return watch.status === "up" && watch.listed && !watch.listing;
}

function isTrusted(watch: Watch): boolean {
  return watch.listed && watch.status !== "forbidden" && watch.failures < FAILURES_TO_DISTRUST;
}

function healthOf(watch: Watch): Health {
  return { status: watch.status, current: isLive(watch), trusted: isTrusted(watch) };
}

/** How each list and watch is doing. A dump has none: it is never stale, and never known to hold everything. */
export class SourceHealth {
  private readonly watches = new Map<string, Map<string, Watch>>();
  private readonly errors = new Map<string, number>();

  apply(change: SourceChange, now: Seconds): HealthDelta | undefined {
    const { resource, namespace } = change;
    if (change.type === "dropped") return this.drop(change);
    // Diagnoses have already looked at a resource whose watch opens on demand, and must hear that it has.
    const opensOnDemand = ON_DEMAND.has(resource) && !this.find(resource, namespace);
    const watch = this.open(change);
    const before = opensOnDemand ? UNWATCHED : healthOf(watch);
    if (change.type === "listing") watch.listing = true;
    else if (change.type === "listed") Object.assign(watch, { status: "up", listed: true, listing: false });
    else Object.assign(watch, { status: change.status, message: change.message });

    if (change.type === "source" && (change.status === "down" || change.status === "forbidden")) {
      this.errors.set(resource, (this.errors.get(resource) ?? 0) + 1);
      if (this.blindSince(namespace) === undefined) watch.failures++;
    }
    if (isLive(watch)) {
      if (watch.blindSince !== undefined) watch.outage = { since: watch.blindSince - DETECTION_LAG, over: now };
      if (watch.late && watch.late.listedAt === undefined) {
        watch.late.listedAt = now;
        watch.outage = { since: watch.late.since, over: now };
      }
      watch.blindSince = undefined;
      watch.failures = 0;
    } else if (before.current && !opensOnDemand) {
      watch.blindSince = now;
    }
    const after = healthOf(watch);
    return equal(before, after) ? undefined : { type: "health", resource, namespace, before, after };
  }

  /** The first picture is taken without the namespaces whose pods could not be listed. */
  leaveOutUnlisted(now: Seconds, lastSeenAt: (namespace: string) => Seconds): void {
    for (const [namespace, watch] of this.podWatches()) {
      if (namespace === "" || watch.listed) continue;
      Object.assign(watch, { blindSince: now, late: { since: lastSeenAt(namespace) } });
    }
  }

  /** It was left out of the first picture, and its pods have still not been listed. */
  isUnlisted(namespace: string): boolean {
    return this.joinedAt(namespace) === Infinity;
  }

  /** 0 for a namespace that was in the first picture. */
  joinedAt(namespace: string): Seconds {
    const late = this.find("pods", namespace)?.late;
    return late ? (late.listedAt ?? Infinity) + 1 : 0;
  }

  /** Listed whole at some time. */
  wasListed(resource: string, namespace: string): boolean {
    return this.find(resource, namespace)?.listed ?? false;
  }

  /** Its first list has neither come nor failed. */
  isAwaited({ resource, namespace }: Scope): boolean {
    const watch = this.find(resource, namespace);
    return !watch || (!watch.listed && watch.status === "up");
  }

  isCurrent(resource: string, namespace: string): boolean {
    const watch = this.find(resource, namespace);
    return !watch || isLive(watch);
  }

  isTrusted(resource: string, namespace: string): boolean {
    const watch = this.find(resource, namespace);
    return !watch || isTrusted(watch);
  }

  /** Since when the pods of a namespace cannot be watched. */
  blindSince(namespace: string): Seconds | undefined {
    return this.find("pods", namespace)?.blindSince;
  }

  /** Each watch on pods, with since when it is blind. That of the whole cluster has no namespace. */
  namespaces(): { readonly namespace: string; readonly blindSince?: Seconds }[] {
    return [...this.podWatches()].map(([namespace, { blindSince }]) => ({ namespace, blindSince }));
  }

  /** False for a dump. */
  get isWatched(): boolean {
    return this.podWatches().size > 0;
  }

  /** Since when no pods at all can be watched. */
  staleSince(): Seconds | undefined {
    const times = this.namespaces().map(({ blindSince = Infinity }) => blindSince);
    return times.length > 0 && Math.max(...times) < Infinity ? Math.max(...times) : undefined;
  }

  /** While catching up after an outage: when it began. */
  outageSince(namespace: string, now: Seconds): Seconds | undefined {
    const outage = this.find("pods", namespace)?.outage;
    return outage && now >= outage.over && now <= outage.over + CATCH_UP ? outage.since : undefined;
  }

  /** Why pods cannot be read, if a source has said. */
  podTrouble(namespace?: string): string | undefined {
    const watches = [...this.podWatches()].filter(([each]) => each === (namespace ?? each));
    return watches.find(([, { status, message }]) => status !== "up" && message)?.[1].message;
  }

  /** On-demand resources are left out, as are custom ones that are not installed. A list under way is no failure. */
  sources(matters: (namespace: string) => boolean = () => true): SourceMeasure[] {
    return [...this.watches].flatMap(([resource, scopes]) => {
      if (ON_DEMAND.has(resource)) return [];
      const present = [...scopes].flatMap(([namespace, watch]) =>
        watch.status !== "absent" && (namespace === "" || matters(namespace)) ? [watch] : [],
      );
      const up = present.every(({ status }) => status === "up");
      return present.length > 0 ? [{ resource, up, errors: this.errors.get(resource) ?? 0 }] : [];
    });
  }

  private podWatches(): ReadonlyMap<string, Watch> {
    return this.watches.get("pods") ?? new Map();
  }

  private find(resource: string, namespace: string): Watch | undefined {
    const scopes = this.watches.get(resource);
    return scopes?.get(namespace) ?? scopes?.get("");
  }

  private drop({ resource, namespace }: Scope): HealthDelta | undefined {
    const scopes = this.watches.get(resource);
    const watch = scopes?.get(namespace);
    scopes?.delete(namespace);
    return watch && { type: "health", resource, namespace, before: healthOf(watch), after: UNWATCHED };
  }

  private open({ resource, namespace }: Scope): Watch {
    const scopes = this.watches.get(resource) ?? new Map<string, Watch>();
    const watch = scopes.get(namespace) ?? { status: "up", listed: false, listing: false, failures: 0 };
    this.watches.set(resource, scopes.set(namespace, watch));
    return watch;
  }
}
