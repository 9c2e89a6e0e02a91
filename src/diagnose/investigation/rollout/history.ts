/** A controller's revisions, whichever kind of object holds them, and which of them was the last to be ready. */
import type { Rollout } from "../../../model/rollout.js";
import type { Labels, Seconds } from "../../../model/values.js";
import { type Inquiry, podOf } from "../facts.js";

export interface Entry {
  readonly id: string;
  readonly number: number;
  readonly createdAt: Seconds;
  readonly ready: number;
  readonly firstPodAt?: Seconds;
  /** It has pods, or wants some. */
  readonly isInUse: boolean;
  /** Asking for it may cost a request. */
  readonly template: () => Labels | undefined;
}

export interface Baseline {
  readonly entry: Entry;
  /** It is known to have been ready, and is not just the one before. */
  readonly isProven: boolean;
}

/** A revision that stood for this long was hardly a failed attempt. */
const SETTLED = 600;
/** `Recreate` stops the old pods before it makes the new revision. */
const STOPPING_TAKES = 120;
/** A first revision and its Deployment's conditions are written within this time of each other. */
const SAME_MOMENT = 2;

/** Newest first. Empty until a StatefulSet's or DaemonSet's have come. */
export function historyOf({ kind, name, revisions }: Rollout, { lookups }: Inquiry): Entry[] {
  const entries =
    kind === "Deployment"
      ? revisions.flatMap(({ id, ready, firstPodAt, replicaSet: set }): Entry | [] =>
          set?.number === undefined
            ? []
            : {
                id,
                number: set.number,
                createdAt: set.createdAt,
                ready,
                firstPodAt,
                isInUse: set.wanted > 0 || firstPodAt !== undefined,
                template: () => lookups.template({ kind: "ReplicaSet", name: id, uid: set.uid }),
              },
        )
      : lookups.revisions(kind, name).map(({ hash, number, createdAt, template }): Entry => {
          const { ready = 0, firstPodAt } = revisions.find(({ id }) => id === hash) ?? {};
          return {
            id: hash,
            number,
            createdAt,
            ready,
            firstPodAt,
            isInUse: firstPodAt !== undefined,
            template: () => template,
          };
        });
  return entries.sort((a, b) => b.number - a.number);
}

/** The ID of the member's own revision. Undefined for a pod that a StatefulSet or DaemonSet has yet to make. */
export function revisionIdOf(inquiry: Inquiry): string | undefined {
  const { subject } = inquiry;
  const owner = "uid" in subject ? subject.owner : subject.controller;
  return owner?.kind === "ReplicaSet" ? owner.name : podOf(inquiry)?.labels["controller-revision-hash"];
}

/** When the newest revision began. One that a rollback has taken up again keeps its old creation time. */
export function beganAt(newest: Entry, older: readonly Entry[], fallback: Seconds): Seconds {
  return older.some(({ createdAt }) => createdAt > newest.createdAt)
    ? (newest.firstPodAt ?? fallback)
    : newest.createdAt;
}

/** `older` is newest first, and `at` is when the revision after them began. Undefined where the trouble is older than that. */
export function baselineOf(
  older: readonly Entry[],
  at: Seconds,
  rollout: Rollout,
  inquiry: Inquiry,
): Baseline | undefined {
  const serving = older.find(({ ready }) => ready > 0);
  if (serving) return { entry: serving, isProven: true };
  const [previous] = older;
  // Old pods that are there and not ready have the trouble too.
  if (!previous || older.some(({ isInUse }) => isInUse)) return undefined;
  const downSince = rollout.deployment?.unavailableSince;
  if (downSince !== undefined && downSince <= at + SAME_MOMENT) {
    const index = older.findIndex(({ createdAt }) => createdAt <= downSince - SAME_MOMENT);
    const [entry, replacedAt] = [older[index], older[index - 1]?.createdAt ?? at];
    return entry && replacedAt - downSince <= STOPPING_TAKES ? { entry, isProven: true } : undefined;
  }
  const { troubleSince = at, watchedSince } = inquiry;
  if (troubleSince < at - SAME_MOMENT) return undefined;
  const entry = older.find(({ id }) => id === rollout.statefulSet?.currentRevision) ?? previous;
  return { entry, isProven: watchedSince < at || at - entry.createdAt >= SETTLED };
}
