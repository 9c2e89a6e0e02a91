/** Asks the API server who a token is, and what they may do. */
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { within } from "./deadline.js";
import { FairQueue } from "./fair-queue.js";
import { MEMBERS_GROUP } from "./visibility.js";

/** A withdrawn token or permission stops working within this time. */
export const CACHE_MS = 30_000;
/** Each takes a connection to the API server. */
export const REVIEWS_AT_ONCE = 32;
const MAX_CACHED = 20_000;
/** Counts the wait in the queue too, so that a frozen server fails all readers together and not 32 at a time. */
const TIMEOUT_MS = 10_000;
/** Tokens whose user is not known yet share one turn, so a flood of made-up ones delays nobody who is known. */
const STRANGERS = "";

export interface ReviewClient {
  json(request: { method: "POST"; path: string; body: object; timeoutMs: number }): Promise<unknown>;
}

export interface User {
  readonly username: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: object;
}

export interface Verdict {
  readonly allowed: boolean;
  /** By `performance.now()`. The verdict is no older than this. */
  readonly askedAt: number;
}

export class ReviewTimeoutError extends Error {
  constructor() {
    super(`The API server gave no verdict in ${TIMEOUT_MS / 1000} s.`);
  }
}

interface Question {
  readonly owner: string;
  readonly group: string;
  readonly kind: string;
  readonly spec: object;
}

interface Status {
  readonly authenticated?: boolean;
  readonly user?: User;
  readonly allowed?: boolean;
}

interface Review {
  readonly askedAt: number;
  readonly status: Promise<Status>;
}

export function digestOf(value: object): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64");
}

function accessQuestion({ username, uid, groups, extra }: User, attributes: object): Question {
  const spec = { user: username, uid, groups, extra, ...attributes };
  return { owner: username, group: "authorization.k8s.io", kind: "SubjectAccessReview", spec };
}

function membersQuestion(user: User, namespace: string): Question {
  return accessQuestion(user, {
    resourceAttributes: { verb: "get", group: MEMBERS_GROUP, resource: "members", namespace },
  });
}

async function verdictOf({ askedAt, status }: Review): Promise<Verdict> {
  return { allowed: (await status).allowed === true, askedAt };
}

/** Every method rejects when the API server gives no verdict, and no failure is cached. */
export class Reviews {
  private readonly cache = new LRUCache<string, Review>({ max: MAX_CACHED });
  private readonly queue = new FairQueue({ atOnce: REVIEWS_AT_ONCE, waiting: 20_000, waitingPerOwner: 1024 });

  constructor(private readonly client: ReviewClient) {}

  async whoIs(token: string): Promise<User | undefined> {
    const question = { owner: STRANGERS, group: "authentication.k8s.io", kind: "TokenReview", spec: { token } };
    const { authenticated, user } = await this.cached(question).status;
    return authenticated === true ? user : undefined;
  }

  /** An empty namespace asks about all. */
  maySeeMembers(user: User, namespace: string): Promise<Verdict> {
    return verdictOf(this.cached(membersQuestion(user, namespace)));
  }

  /** For questions by the thousand, which would push everyone's tokens out of the cache. */
  maySeeMembersUncached(user: User, namespace: string): Promise<Verdict> {
    return verdictOf(this.ask(membersQuestion(user, namespace)));
  }

  /** An empty namespace asks about all. */
  mayReadLogs(user: User, namespace: string): Promise<Verdict> {
    const resourceAttributes = { verb: "get", group: "", resource: "pods", subresource: "log", namespace };
    return verdictOf(this.cached(accessQuestion(user, { resourceAttributes })));
  }

  mayGet(user: User, path: string): Promise<Verdict> {
    return verdictOf(this.cached(accessQuestion(user, { nonResourceAttributes: { verb: "get", path } })));
  }

  private cached(question: Question): Review {
    const key = digestOf(question);
    const known = this.cache.get(key);
    if (known && performance.now() - known.askedAt < CACHE_MS) return known;
    const review = this.ask(question);
    this.cache.set(key, review);
    review.status.catch(() => this.cache.delete(key));
    return review;
  }

  private ask({ owner, group, kind, spec }: Question): Review {
    const askedAt = performance.now();
    const send = async (): Promise<Status> => {
      if (performance.now() - askedAt >= TIMEOUT_MS) throw new ReviewTimeoutError();
      const answer = await this.client.json({
        method: "POST",
        path: `/apis/${group}/v1/${kind.toLowerCase()}s`,
        body: { apiVersion: `${group}/v1`, kind, spec },
        // Only frees the connection. It comes later than the deadline below, so that callers always get that error.
        timeoutMs: TIMEOUT_MS + 1000,
      });
      return (answer as { status?: Status }).status ?? {};
    };
    return { askedAt, status: within(TIMEOUT_MS, this.queue.run(owner, send), () => new ReviewTimeoutError()) };
  }
}
