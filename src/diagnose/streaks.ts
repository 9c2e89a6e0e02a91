/** Streaks: pods, or a CronJob's runs, that fail one after another, each too short-lived to become stuck itself. */
import type { Finding, Streak } from "../model/diagnosis.js";
import type { PodEnding, Run, RunFailure } from "../model/endings.js";
import type { Seconds } from "../model/values.js";
import { describe, kubectl } from "./support/commands.js";
import { toFinding } from "./support/visit.js";

/** A pod that is evicted after living this long is not part of a streak. Crash loops use the same window. */
const STREAK_WINDOW = 600;
/** Allows for clock skew: the node or holdup dates a failure, and the API server dates the replacement. */
const CLOCK_TOLERANCE = 2;
/** A controller replaces a pod within this time, and a Job within this time after its longest back-off. */
const REPLACED_WITHIN = 60;
const LONGEST_BACK_OFF = 600;
/** To end a streak, an attempt must live twice as long as the failed ones, and this much more. */
const SURVIVAL_MARGIN = 60;

type Attempt = Pick<PodEnding, "createdAt" | "at">;

function survivalTimeNeeded(attempts: readonly Attempt[]): number {
  return 2 * Math.max(0, ...attempts.slice(-3).map(({ createdAt, at }) => at - createdAt)) + SURVIVAL_MARGIN;
}

/** The second failure. Old endings expire, so a streak that overlaps the `old` one keeps that one's start. */
function streakStart(first: Attempt, second: Attempt, old: Streak | undefined): Seconds {
  return old && first.createdAt <= old.from ? Math.min(old.finding.since, second.at) : second.at;
}

function inherited(finding: Finding, lead: string, since: Seconds): Finding {
  const { blocker, summary, culprits } = finding;
  return {
    blocker,
    summary: `${lead} Last time, ${summary.replace(/^[A-Z](?!ob )/, (letter) => letter.toLowerCase())}`,
    culprits,
    since,
    estimated: false,
    inherited: true,
  };
}

/** The latest failed pods that each replaced the one before. Pods that fail together, as on a full node, count once. */
function replacementChain(endings: readonly PodEnding[]): PodEnding[] {
  let chain: PodEnding[] = [];
  for (const ending of endings.toSorted((a, b) => a.at - b.at || a.createdAt - b.createdAt)) {
    const last = chain.at(-1);
    if (ending.outcome === "succeeded") chain = [];
    if (ending.outcome !== "failed") continue;
    if (last && (ending.createdAt <= last.createdAt || ending.createdAt < last.at - CLOCK_TOLERANCE)) continue;
    const isRecent =
      last && ending.at - ending.createdAt <= STREAK_WINDOW && ending.createdAt - last.at <= STREAK_WINDOW;
    if (last?.revision !== ending.revision || !(ending.ofJob || isRecent)) chain = [];
    chain.push(ending);
  }
  return chain;
}

/** `endings` are those of one controller's pods. */
export function podStreak(endings: readonly PodEnding[], namespace: string, old?: Streak): Streak | undefined {
  const chain = replacementChain(endings);
  const [first, second] = chain;
  const last = chain.at(-1);
  if (!first || !second || !last) return undefined;
  const finding = last.finding ?? unexplained("The pod failed, and its status does not say how.", namespace);
  const lead =
    finding.blocker.type === "NodeRejected" ? "One pod after another is lost." : "One pod after another fails.";
  return {
    finding: inherited(finding, lead, streakStart(first, second, old)),
    revision: last.revision,
    from: Math.max(last.at - CLOCK_TOLERANCE, last.createdAt),
    until: last.at + REPLACED_WITHIN + (last.ofJob ? LONGEST_BACK_OFF : 0),
    trial: survivalTimeNeeded(chain),
  };
}

/** `failed` are a CronJob's runs since its last success, oldest first, and `latest` explains the last of them. */
export function runStreak(
  failed: readonly Run[],
  latest: RunFailure,
  namespace: string,
  old?: Streak,
): Streak | undefined {
  const [first, second] = failed;
  if (!first || !second) return undefined;
  return {
    finding: inherited(findingOf(latest, namespace), "One run after another fails.", streakStart(first, second, old)),
    from: latest.run.createdAt + 1,
    trial: survivalTimeNeeded(failed),
  };
}

function findingOf({ run, blockers: [mainBlocker] }: RunFailure, namespace: string): Finding {
  if (!mainBlocker) {
    const summary = `Job ${run.name} ended with ${run.error?.reason ?? "an error"}.`;
    return unexplained(summary, namespace, run);
  }
  const { type, cause, container, message, hint, command, blockedBy, facts, details } = mainBlocker;
  const { rootCause, change, fix, summary } = mainBlocker;
  const blocker = { type, cause, container, message, hint, command, blockedBy, facts, details, rootCause, change, fix };
  return { blocker, summary, since: run.at, estimated: false, culprits: [] };
}

function unexplained(summary: string, namespace: string, run?: Run): Finding {
  const hint = "Read the conditions and events of what failed, and its log.";
  const draft = { type: "CrashLoop", cause: "Unknown", summary, hint, message: run?.error?.message, since: 0 } as const;
  return toFinding(
    draft,
    run ? describe("job", { namespace, name: run.name }) : kubectl("get", "pods", "-n", namespace),
  );
}
