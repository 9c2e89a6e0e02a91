import type { Seconds } from "./values.js";

export interface Outage {
  readonly from: Seconds;
  /** Absent while it lasts. */
  readonly until?: Seconds;
}

/** What one diagnosis of a pod tells the next, because the pod's status forgets it. State files store it as JSON. */
export interface Memory {
  /** By container. */
  readonly crashes?: Readonly<Record<string, { readonly failedAt: Seconds; readonly loopSince?: Seconds }>>;
  /** By container: the last waiting message that named a cause, which back-off messages do not. */
  readonly pullErrors?: Readonly<Record<string, { readonly image: string; readonly message: string }>>;
  /** A storage copy's last progress, and when that was first seen. */
  readonly copy?: { readonly progress: string; readonly at: Seconds };
  /** The latest times without readiness, oldest first, since the pod's containers had `restarts` restarts in all. */
  readonly outages?: { readonly restarts: number; readonly periods: readonly Outage[] };
  /** When an operator's config script was first seen to have failed. */
  readonly scriptFailure?: { readonly at: Seconds; readonly estimated: boolean };
}
