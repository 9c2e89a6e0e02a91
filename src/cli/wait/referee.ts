/** Decides when a wait is over. */
import { blockerName } from "../../model/vocabulary.js";
import { formatDuration } from "../../text/time.js";
import { haltOf, secondsBetween } from "../../render/words.js";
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

/** `elapsed` is always the seconds since the wait began. */
export class Referee {
  private hopelessSince?: number;
  private haltedSince?: number;
  private hasSeen = false;

  constructor(private readonly rules: Rules) {}

  judge(sighting: Sighting, elapsed: number): Verdict | undefined {
    const { rules } = this;
    const { blind, workload, members } = sighting;
    const isOver = elapsed >= rules.timeout;
    const culprit = blind ? undefined : members.find((member) => endsTheWait(member, rules.failOn));
    this.hopelessSince = culprit && (this.hopelessSince ?? elapsed);
    const halt = blind || !workload ? undefined : haltOf(workload);
    this.haltedSince = halt && (this.haltedSince ?? elapsed);
    if (blind) {
      const givesUp = isOver || (!this.hasSeen && elapsed >= FIRST_SIGHT_SECONDS);
      return givesUp ? { outcome: "blind", reason: `cannot be judged: ${blind}.` } : undefined;
    }
    this.hasSeen = true;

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
    if (culprit?.blocker && (isOver || elapsed - (this.hopelessSince ?? elapsed) >= CONFIRM_SECONDS)) {
      const name = blockerName(culprit.blocker);
      const how = rules.failOn.blockers.has(name) ? "blocked by" : "stuck on";
      return { outcome: "hopeless", reason: `is ${how} ${name}, which ends the wait (see --fail-on).` };
    }
    if (halt && rules.failOn.failed && (isOver || elapsed - (this.haltedSince ?? elapsed) >= CONFIRM_SECONDS)) {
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
  }

  /** After `judge` gave no verdict: the next `elapsed` at which it could, though nothing changes. */
  nextDeadline(sighting: Sighting, elapsed: number): number {
    const { timeout, settle } = this.rules;
    const ready = readyFor(sighting);
    const deadlines = [
      timeout,
      this.hasSeen ? Infinity : FIRST_SIGHT_SECONDS,
      (this.hopelessSince ?? Infinity) + CONFIRM_SECONDS,
      (this.haltedSince ?? Infinity) + CONFIRM_SECONDS,
      ready < 0 ? Infinity : elapsed + settle - ready,
    ];
    return Math.min(...deadlines.filter((deadline) => deadline > elapsed));
  }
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
