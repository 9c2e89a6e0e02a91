/** What to do about a request for an Event that has failed, and what to tell the operator. */
import { messageOf } from "../../model/errors.js";
import { count, object } from "../../resources/shared/values.js";
import type { Seconds } from "../../model/values.js";
import { cleanMessage } from "../../text/redact.js";

/** A role is seldom mended sooner, and every refusal is a line in the audit log. */
const REFUSED_WAIT = 300;
const LONGEST_BACKOFF = 60;
const WARNING_INTERVAL = 600;

/** For how many seconds to leave each alone. */
export interface Pauses {
  readonly all: number;
  readonly namespace: number;
  readonly workload: number;
  /** No answer said that the request was refused. */
  readonly mayHaveArrived?: boolean;
}

/** The namespace is gone, or takes nothing new because it is about to be. */
function isNamespaceClosed(error: unknown): boolean {
  const { status, details } = object(error);
  const { causes, kind } = object(details);
  if (status === 404) return kind === "namespaces";
  return Array.isArray(causes) && causes.some((cause) => object(cause).reason === "NamespaceTerminating");
}

/** Asking again would get the same answer, but says nothing of other Events. */
function isRejected(status: unknown): boolean {
  return typeof status === "number" && status >= 400 && status < 500 && ![401, 408, 429].includes(status);
}

export class Faults {
  /** Requests that have failed, but for those to a namespace that is being deleted. */
  count = 0;
  private backoff = 0;
  private toldOfPermission = false;
  private warnedAt = -Infinity;

  constructor(private readonly warn: (message: string) => void) {}

  succeeded(): void {
    this.backoff = 0;
  }

  failed(error: unknown, now: Seconds): Pauses {
    if (isNamespaceClosed(error)) return { all: 0, namespace: REFUSED_WAIT, workload: 0 };
    this.count++;
    const { status, details } = object(error);
    const why = cleanMessage(messageOf(error));
    if (status === 403) {
      if (!this.toldOfPermission)
        this.warn(
          `holdup may not write Events. --emit-events needs create and patch on events in the core API group, which the chart's value emitEvents grants. Answers are not affected, and it tries again every ${REFUSED_WAIT / 60} minutes. The API server says: ${why}`,
        );
      this.toldOfPermission = true;
      // A Role may allow other namespaces, so those are still tried, but slowly.
      return { all: 1, namespace: REFUSED_WAIT, workload: 0 };
    }
    if (now >= this.warnedAt + WARNING_INTERVAL) {
      this.warnedAt = now;
      this.warn(`An Event could not be written, and will be tried again: ${why}`);
    }
    if (isRejected(status)) return { all: 1, namespace: 0, workload: REFUSED_WAIT };
    this.backoff = Math.min(Math.max(1, this.backoff * 2), LONGEST_BACKOFF);
    const asked = Math.min(count(object(details).retryAfterSeconds) ?? 0, REFUSED_WAIT);
    const all = Math.max(this.backoff, asked);
    // It waits for longer than the rest, so that one Event which always fails does not hold up the others.
    return { all, namespace: 0, workload: 2 * all, mayHaveArrived: status !== 401 && status !== 429 };
  }
}
