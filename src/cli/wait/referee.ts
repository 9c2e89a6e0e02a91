/** Decides when a wait is over. */
import { formatDuration } from "../../text/time.js";
import { blockerName, haltOf, secondsBetween } from "../../render/words.js";
import { endsTheWait, type FailOn } from "./fail-on.js";
import type { Sighting } from "./sighting.js";

export const EXIT_CODES = { ready: 0, succeeded: 0, failed: 1, hopeless: 1, timeout: 1, blind: 2 } as const;

export interface Verdict {
  readonly outcome: keyof typeof EXIT_CODES;
  /** Follows the target's name. */
  readonly reason: string;
}

export interface Rules {
  /** In seconds, as is `settle`. Zero means one look. */
  readonly timeout: number;
  readonly settle: number;
  readonly until: "ready" | "succeeded";
  readonly failOn: FailOn;
}

/** Each resource has a watch of its own, so for a moment an old pod can seem to belong to the new revision. */
const CONFIRM_SECONDS = 2;
/** A resource that could not be read even once by then is more likely forbidden than briefly down. */
const FIRST_SIGHT_SECONDS = 15;

/** Gives a function to call with each sighting and the seconds since the wait began. */
export function referee(rules: Rules): (sighting: Sighting, elapsed: number) => Verdict | undefined {
  let hopelessSince: number | undefined;
  let haltedSince: number | undefined;
  let hasSeen = false;

  return (sighting, elapsed) => {
    const { blind, workload, members } = sighting;
    const isOver = elapsed >= rules.timeout;
    const culprit = blind ? undefined : members.find((member) => endsTheWait(member, rules.failOn));
    hopelessSince = culprit && (hopelessSince ?? elapsed);
    const halt = blind || !workload ? undefined : haltOf(workload);
    haltedSince = halt && (haltedSince ?? elapsed);
    if (blind) {
      const givesUp = isOver || (!hasSeen && elapsed >= FIRST_SIGHT_SECONDS);
      return givesUp ? { outcome: "blind", reason: `cannot be judged: ${blind}.` } : undefined;
    }
    hasSeen = true;

    if (workload?.phase === "Succeeded") return { outcome: "succeeded", reason: "has succeeded." };
    if (workload?.phase === "Failed" && rules.failOn.failed) {
      return {
        outcome: "failed",
        reason: workload.failure ? `has failed: ${workload.failure.reason}.` : "has failed.",
      };
    }
    if (rules.until === "ready" && readyFor(sighting) >= (isOver ? 0 : rules.settle)) {
      return { outcome: "ready", reason: "is ready." };
    }
    if (culprit?.blocker && (isOver || elapsed - (hopelessSince ?? elapsed) >= CONFIRM_SECONDS)) {
      const name = blockerName(culprit.blocker);
      const how = rules.failOn.blockers.has(name) ? "blocked by" : "stuck on";
      return { outcome: "hopeless", reason: `is ${how} ${name}, which ends the wait (see --fail-on).` };
    }
    if (halt && rules.failOn.failed && (isOver || elapsed - (haltedSince ?? elapsed) >= CONFIRM_SECONDS)) {
      return halt.reason === "DeploymentPaused"
        ? {
            outcome: "hopeless",
            reason: "is paused, so its rollout cannot finish. kubectl rollout resume lets it go on.",
          }
        : { outcome: "failed", reason: "has passed its progress deadline." };
    }
    if (!isOver) return undefined;
    const shortfall = workload ? (rules.until === "ready" ? "is not ready" : "has not succeeded") : "does not exist";
    return {
      outcome: "timeout",
      reason: `${shortfall}${rules.timeout ? ` after ${formatDuration(rules.timeout)}` : ""}.`,
    };
  };
}

/** For how many seconds all members have been ready; negative if they are not. A crash loop is ready now and then. */
function readyFor({ workload, members, freshness }: Sighting): number {
  const wanted = members.filter((member) => member.state !== "Terminating" && member.state !== "Missing");
  if (workload?.phase !== "Ready" || wanted.some((member) => member.blocked && !member.outdated)) return -1;
  // Pods that outlive their deleted controller are still ready for a while.
  if (members.length && !wanted.length) return -1;
  const ready = wanted.filter((member) => member.state === "Ready");
  // A roll-up follows a moment behind its members.
  if (ready.length < workload.ready) return -1;
  return ready.reduce((least, { stateSince }) => Math.min(least, secondsBetween(stateSince, freshness.asOf)), Infinity);
}
