/** `--auth kubernetes`: shows each reader the namespaces that the cluster's RBAC gives them. */
import type { Request, RequestHandler, Response } from "express";
import { LRUCache } from "lru-cache";
import { messageOf } from "../model/errors.js";
import type { NamespaceScope, ReadModel } from "../model/queries.js";
import { formatTime } from "../text/time.js";
import { within } from "./deadline.js";
import { QueueFullError } from "./fair-queue.js";
import { Grants, type Inquiry, type Judgement } from "./grants.js";
import { guardOwnWords } from "./own-words.js";
import { Problem, tooBusy } from "./problem.js";
import type { Reviews, User } from "./reviews.js";
import { scopeOf } from "./scope.js";
import { type AccessCaveats, restrict } from "./visibility.js";

/** For a reader who has nothing to see until a sweep behind many others' ends. A server that does not answer is noticed much sooner. */
const MAX_WAIT_MS = 120_000;
/** Clients that have hung up count too, since their requests stay in memory until the verdict is in. */
const MAX_CHECKING = 2048;
/** Listing namespaces walks every workload, which outside the gate must not happen for each request. */
const RECENT_MS = 1000;
const CHALLENGE = { "WWW-Authenticate": 'Bearer realm="holdup"' };
const RETRY = { "Retry-After": "5" };

/** Both verdicts and namespaces change while a request waits at the gate, so access is checked on each side of it. */
export interface Guard {
  /** Does the slow part, while the request holds no place. */
  readonly prepare: RequestHandler;
  /** Decides. It asks the API server only about what has changed since. */
  readonly confirm: RequestHandler;
}

export interface Access {
  readonly metrics: Guard;
  readonly members: Guard;
}

type Check = (request: Request, response: Response) => Promise<void>;
type Timing = Pick<Inquiry, "startedAt" | "denialLifetimeMs">;

const pass: RequestHandler = (_request, _response, next) => {
  next();
};
const OPEN: Guard = { prepare: pass, confirm: pass };

export const OPEN_ACCESS: Access = { metrics: OPEN, members: OPEN };

function timestampOf(askedAt: number): string {
  return formatTime((Date.now() - (performance.now() - askedAt)) / 1000);
}

function caveatsOf({ complete, oldestDenial }: Judgement): AccessCaveats {
  return {
    ...(!complete && { accessIncomplete: true }),
    ...(oldestDenial !== undefined && { accessAsOf: timestampOf(oldestDenial) }),
  };
}

function stillChecking(): Problem {
  return new Problem(503, "Your access is still being checked. Try again shortly, or name a namespace.", RETRY);
}

export function kubernetesAccess(reviews: Reviews, model: ReadModel, warn: (message: string) => void): Access {
  const grants = new Grants(reviews);
  const timings = new WeakMap<Request, Timing>();
  const settledForPart = new WeakSet<Request>();
  const recentNamespaces = new LRUCache<NamespaceScope["of"], readonly string[]>({
    max: 4,
    ttl: RECENT_MS,
    memoMethod: (of) => model.namespaces({ of }),
  });

  function timingOf(request: Request): Timing {
    const timing = timings.get(request) ?? {
      startedAt: performance.now(),
      denialLifetimeMs: grants.denialLifetimeMs(),
    };
    timings.set(request, timing);
    return timing;
  }

  function handler(check: Check): RequestHandler {
    let checking = 0;
    return async (request, response, next) => {
      if (checking >= MAX_CHECKING) throw tooBusy();
      checking++;
      const leftMs = timingOf(request).startedAt + MAX_WAIT_MS - performance.now();
      const checked = check(request, response).finally(() => checking--);
      await within(leftMs, checked, stillChecking);
      next();
    };
  }

  /** Fails closed. The reader is not told why, as that is about holdup's own account. */
  async function verdict<T>(review: Promise<T>): Promise<T> {
    try {
      return await review;
    } catch (error) {
      if (error instanceof QueueFullError) throw tooBusy();
      warn(
        `Access could not be checked. holdup's account needs create on tokenreviews and subjectaccessreviews. ${messageOf(error)}`,
      );
      throw new Problem(503, "The API server could not confirm your access. Try again shortly.", RETRY);
    }
  }

  async function authenticate(request: Request): Promise<User> {
    const [, token] = /^Bearer +(\S+)$/i.exec(request.get("Authorization") ?? "") ?? [];
    if (!token) throw new Problem(401, "Send a Kubernetes token as Authorization: Bearer TOKEN.", CHALLENGE);
    const user = await verdict(reviews.whoIs(token));
    if (!user) throw new Problem(401, "The API server does not accept this token. It may have expired.", CHALLENGE);
    return user;
  }

  async function seesAll(user: User): Promise<boolean> {
    return (await verdict(reviews.maySeeMembers(user, ""))).allowed;
  }

  const mayScrape: Check = async (request) => {
    const user = await authenticate(request);
    if ((await verdict(reviews.mayGet(user, "/metrics"))).allowed) return;
    throw new Problem(
      403,
      `${user.username} may not get the non-resource URL /metrics. Bind a ClusterRole that grants it.`,
    );
  };

  const prepare: Check = async (request) => {
    const user = await authenticate(request);
    if ((await seesAll(user)) || model.waitingFor() !== undefined) return;
    const { of, namespace } = scopeOf(request);
    if (namespace) {
      await verdict(grants.named(user, namespace));
      return;
    }
    const inquiry = { user, namespaces: recentNamespaces.memo(of), ...timingOf(request) };
    if (!(await verdict(grants.reviewUnlessSlow(inquiry)))) settledForPart.add(request);
  };

  /** The namespaces are listed after the last wait, so that none can appear unjudged between here and the answer. */
  const confirm: Check = async (request, response) => {
    const inPart = settledForPart.has(request);
    while (!response.headersSent && !request.socket.destroyed) {
      const user = await authenticate(request);
      guardOwnWords(response, async (each) => (await reviews.mayReadLogs(user, each)).allowed);
      if (await seesAll(user)) return;
      const { of, namespace } = scopeOf(request);
      const named = namespace && (await verdict(grants.named(user, namespace)));
      if (inPart)
        await verdict(grants.reviewLikely({ user, namespaces: recentNamespaces.memo(of), ...timingOf(request) }));
      const namespaces = model.namespaces({ of, namespace: named }).filter((each) => !namespace?.includes(each));
      const inquiry = { user, namespaces, ...timingOf(request) };
      const judgement = grants.judge(inquiry);
      if (judgement.complete || inPart) {
        restrict(response, new Set([...judgement.visible, ...(named ?? [])]), caveatsOf(judgement));
        return;
      }
      await verdict(grants.review(inquiry));
    }
    throw stillChecking();
  };

  return {
    metrics: { prepare: handler(mayScrape), confirm: handler(mayScrape) },
    members: { prepare: handler(prepare), confirm: handler(confirm) },
  };
}
