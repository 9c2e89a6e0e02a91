/**
 * Which namespaces each reader may see. Kubernetes answers that only for one user and one namespace at a time
 * (a SelfSubjectRulesReview takes one namespace too), so verdicts are kept, and long runs of reviews take turns.
 */
import { LRUCache } from "lru-cache";
import { clamp } from "../text/time.js";
import { settlesWithin } from "./deadline.js";
import { FairQueue, QueueFullError } from "./fair-queue.js";
import {
  CACHE_MS,
  digestOf,
  type Reviews,
  REVIEWS_AT_ONCE,
  ReviewTimeoutError,
  type User,
  type Verdict,
} from "./reviews.js";

/** Up to this many namespaces are reviewed without waiting for a sweep, and their denials last no longer than grants. */
const FEW = 100;
/** Denials are kept for as long as it takes to ask all of them again at this rate: 7,500 for 30 s. */
const RENEWALS_PER_SECOND = 250;
const MAX_DENIAL_MS = 300_000;
/** Grants are renewed early, so that they seldom run out while the request waits at the gate. */
const RENEW_GRANTS_MS = 20_000;
const MAX_VERDICTS = 500_000;
const MAX_WAITERS_PER_SWEEP = 1024;
/** A request waits this long for its sweep before it settles for the namespaces found so far. */
const PATIENCE_MS = 5000;

interface Reader {
  readonly verdicts: Map<string, Verdict>;
  sweep?: { readonly done: Promise<void>; waiters: number };
}

/** What one request wants to know. */
export interface Inquiry {
  readonly user: User;
  readonly namespaces: readonly string[];
  /** When the request came. Denials are aged up to then, so that they cannot all run out while it waits. */
  readonly startedAt: number;
  readonly denialLifetimeMs: number;
}

export interface Judgement {
  readonly visible: Set<string>;
  /** Whether every namespace has a current verdict. One that has none is not visible. */
  readonly complete: boolean;
  /** When the oldest denial was asked for, if that was more than 30 s before the request. */
  readonly oldestDenial: number | undefined;
}

function isCurrent(verdict: Verdict | undefined, inquiry: Inquiry, grantedAfter: number): verdict is Verdict {
  if (!verdict) return false;
  if (verdict.allowed) return verdict.askedAt > grantedAfter;
  const lifetimeMs = inquiry.namespaces.length > FEW ? inquiry.denialLifetimeMs : CACHE_MS;
  return verdict.askedAt > inquiry.startedAt - lifetimeMs;
}

function dueFor({ verdicts }: Reader, inquiry: Inquiry): string[] {
  const grantedAfter = performance.now() - RENEW_GRANTS_MS;
  return inquiry.namespaces.filter((namespace) => !isCurrent(verdicts.get(namespace), inquiry, grantedAfter));
}

/** Those granted before, and those in the user's name or groups, as in `system:serviceaccount:shop:reader`. */
function likelyOf({ verdicts }: Reader, { username, groups = [] }: User, namespaces: readonly string[]): string[] {
  const words = new Set([username, ...groups].flatMap((name) => name.split(/[:@/]/)));
  return namespaces.filter((namespace) => words.has(namespace) || verdicts.get(namespace)?.allowed);
}

function record({ verdicts }: Reader, namespace: string, verdict: Verdict): void {
  if (verdict.askedAt >= (verdicts.get(namespace)?.askedAt ?? -Infinity)) verdicts.set(namespace, verdict);
}

export class Grants {
  /** By the whole identity, since an authorizer may look at any part of it. */
  private readonly readers = new LRUCache<string, Reader>({
    maxSize: MAX_VERDICTS,
    sizeCalculation: ({ verdicts }) => clamp(verdicts.size, FEW, MAX_VERDICTS),
    ttl: MAX_DENIAL_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  /** One at a time. Side by side they would all end as late as the last one does. */
  private readonly sweeps = new FairQueue({ atOnce: 1, waiting: 256, waitingPerOwner: 64 });

  constructor(private readonly reviews: Reviews) {}

  /** Grows with readers times namespaces, so that readers who poll do not keep the API server busy with reviews. */
  denialLifetimeMs(): number {
    return clamp((this.readers.calculatedSize / RENEWALS_PER_SECOND) * 1000, CACHE_MS, MAX_DENIAL_MS);
  }

  /** Of namespaces that were asked for by name, those that are granted. No verdict is older than 30 s. */
  async named(user: User, namespaces: readonly string[]): Promise<string[]> {
    const verdicts = await Promise.all(namespaces.map((namespace) => this.reviews.maySeeMembers(user, namespace)));
    const reader = this.readers.get(digestOf(user));
    return namespaces.filter((namespace, index) => {
      const verdict = verdicts[index];
      // Lists follow at once. A name that no list has needed is not kept, since a reader can make up any number.
      if (verdict && reader?.verdicts.has(namespace)) record(reader, namespace, verdict);
      return verdict?.allowed;
    });
  }

  judge(inquiry: Inquiry): Judgement {
    const verdicts = this.readers.get(digestOf(inquiry.user))?.verdicts;
    const grantedAfter = performance.now() - CACHE_MS;
    const visible = new Set<string>();
    let complete = true;
    let oldest = Infinity;
    for (const namespace of inquiry.namespaces) {
      const verdict = verdicts?.get(namespace);
      if (!isCurrent(verdict, inquiry, grantedAfter)) complete = false;
      else if (verdict.allowed) visible.add(namespace);
      else oldest = Math.min(oldest, verdict.askedAt);
    }
    return { visible, complete, oldestDenial: oldest <= inquiry.startedAt - CACHE_MS ? oldest : undefined };
  }

  /**
   * Like `review`, but gives false if the sweep takes long and the reader has something to see meanwhile.
   * The sweep goes on.
   */
  async reviewUnlessSlow(inquiry: Inquiry): Promise<boolean> {
    const whole = this.review(inquiry).then(() => true);
    if (await settlesWithin(inquiry.startedAt + PATIENCE_MS - performance.now(), whole)) return whole;
    const part = this.reviewLikely(inquiry).then(() => (this.judge(inquiry).visible.size > 0 ? false : whole));
    return Promise.race([whole, part]);
  }

  /** Waits for no sweep. A guess only decides what is asked first, never what is shown. */
  async reviewLikely(inquiry: Inquiry): Promise<void> {
    const reader = this.readers.get(digestOf(inquiry.user));
    if (reader)
      await this.reviewFew(reader, inquiry.user, likelyOf(reader, inquiry.user, dueFor(reader, inquiry)).slice(0, FEW));
  }

  /** Reviews the namespaces that lack a current verdict. What was learnt is kept even if it rejects. */
  async review(inquiry: Inquiry): Promise<void> {
    const { user } = inquiry;
    const key = digestOf(user);
    const reader = this.readers.get(key) ?? { verdicts: new Map<string, Verdict>() };
    this.readers.set(key, reader);
    let due = dueFor(reader, inquiry);
    if (due.length === 0) return;
    try {
      while (due.length > FEW && reader.sweep) {
        if (++reader.sweep.waiters > MAX_WAITERS_PER_SWEEP) throw new QueueFullError();
        await reader.sweep.done;
        due = dueFor(reader, inquiry);
      }
      if (due.length > FEW) {
        const done = this.sweeps.run(user.username, () => this.sweep(reader, inquiry));
        reader.sweep = { done: done.finally(() => delete reader.sweep), waiters: 0 };
        await reader.sweep.done;
      } else {
        await this.reviewFew(reader, user, due);
      }
    } finally {
      this.keep(key, reader, inquiry);
    }
  }

  private async reviewFew(reader: Reader, user: User, namespaces: readonly string[]): Promise<void> {
    await Promise.all(
      namespaces.map(async (namespace) => {
        record(reader, namespace, await this.reviews.maySeeMembers(user, namespace));
      }),
    );
  }

  /** Goes on when the client hangs up, so that one whose timeout is short gets its answer on a later try. */
  private async sweep(reader: Reader, inquiry: Inquiry): Promise<void> {
    const due = dueFor(reader, inquiry);
    const work = async (): Promise<void> => {
      for (let namespace = due.pop(); namespace !== undefined; namespace = due.pop())
        record(reader, namespace, await this.reviews.maySeeMembersUncached(inquiry.user, namespace));
    };
    try {
      await Promise.all(Array.from({ length: REVIEWS_AT_ONCE }, work));
    } catch (error) {
      due.length = 0;
      // Else each reader in turn would wait out a timeout of its own.
      if (error instanceof ReviewTimeoutError) this.sweeps.rejectWaiting(error);
      throw error;
    }
  }

  /** Forgets namespaces that are gone, and has the cache take the reader's size again. */
  private keep(key: string, reader: Reader, { startedAt }: Inquiry): void {
    for (const [namespace, { askedAt }] of reader.verdicts) {
      if (askedAt < startedAt - 2 * MAX_DENIAL_MS) reader.verdicts.delete(namespace);
    }
    this.readers.delete(key);
    this.readers.set(key, reader);
  }
}
