/** A workload as the answers show it. */
import type { Workload, WorkloadCondition, WorkloadFailure } from "../model/answers.js";
import type { Finding } from "../model/diagnosis.js";
import type { RunFailure } from "../model/endings.js";
import type { WorkloadName } from "../model/measures.js";
import { own } from "../model/objects.js";
import type { Filter } from "../model/queries.js";
import type { Seconds } from "../model/values.js";
import { namedBy } from "../text/mentions.js";
import { formatTime } from "../text/time.js";
import { ROLLUP_FLAGS, type RollupFlag, type WorkloadPhase } from "../model/vocabulary.js";
import type { Rollup, Troubles } from "../engine/workloads/status.js";
import { censorWorkload } from "./censor.js";
import { failureRootCauses } from "./root-causes.js";

export interface Standing extends WorkloadName {
  readonly rollup: Rollup;
  readonly troubles?: Troubles;
  readonly failure?: RunFailure;
  /** Where the workload keeps no `failure`: what ended or held up the last pod of its newest run. */
  readonly lastFinding?: Finding;
  readonly blockedSince?: Seconds;
  readonly stuck: boolean;
}

const ENDINGS: Readonly<Partial<Record<WorkloadPhase, string>>> = {
  Suspended: "It is suspended.",
  Succeeded: "It has finished.",
  Failed: "It has failed.",
};

/** By the reasons of the Job and Deployment controllers, KubeRay and JobSet. */
const REASONS: Readonly<Record<string, string>> = {
  BackoffLimitExceeded: "It has used up its retries.",
  DeadlineExceeded: "It was stopped at its deadline.",
  PodFailurePolicy: "Its pod failure policy allows no retry.",
  FailedIndexes: "Some of its indexes have used up their retries.",
  MaxFailedIndexesExceeded: "Too many of its indexes have failed.",
  PreRunningDeadlineExceeded: "It was stopped at its deadline for starting.",
  ReachedMaxRestarts: "It has used up its restarts.",
  DeploymentPaused: "Its rollout is paused.",
  ProgressDeadlineExceeded: "Its rollout is past its progress deadline.",
};

function failed({ run }: RunFailure, { ref }: Standing): string {
  return run.kind === "Job" && ref.kind !== "Job" ? `Its Job ${run.name} has failed.` : "It has failed.";
}

/** In holdup's own words, for the reasons that it knows. */
export function inWords(reason = ""): string | undefined {
  return own(REASONS, reason);
}

function failureSummary(failure: RunFailure, standing: Standing): string {
  const { run, blockers } = failure;
  const why =
    inWords(run.error?.reason) ?? (blockers.length > 0 ? undefined : run.error?.message.replace(/(?<=\w)$/, "."));
  const cause = blockers[0]?.summary ?? (run.kind === "Job" && "Nothing is known to have held up its pods.");
  return [failed(failure, standing), why, cause].filter(Boolean).join(" ");
}

function readiness({ ready, desired }: Rollup): string {
  return `${Math.min(ready, desired)} of ${desired} ready${ready > desired ? `, and ${ready - desired} more than it wants` : ""}.`;
}

function summaryOf(standing: Standing): string {
  const { rollup, troubles, blockedSince, failure, lastFinding } = standing;
  if (failure && rollup.summary === undefined) return failureSummary(failure, standing);
  if (failure && rollup.phase === "Failed" && rollup.summary !== undefined)
    return `${failed(failure, standing)} ${rollup.summary}`;
  // That Kueue keeps it suspended is a means, and no news.
  if (rollup.phase === "Suspended" && rollup.blockers[0]?.type === "Gated") return rollup.summary ?? "";
  const progress = ENDINGS[rollup.phase] ?? readiness(rollup);
  const count = rollup.halt ? `${progress} ${inWords(rollup.halt.reason) ?? ""}` : progress;
  if (rollup.summary !== undefined) return `${count} ${rollup.summary}`;
  const lately = blockedSince === undefined ? undefined : troubles?.last?.summary;
  if (lately !== undefined) return `${count} Within the last minute: ${lately}`;
  return lastFinding ? `${count} ${lastFinding.summary}` : count;
}

/** Like a ReplicaSet's, the condition is there while it holds and gone after. */
function conditionsOf({ rollup: { failure, halt }, troubles }: Standing): WorkloadCondition[] {
  const conditions: WorkloadCondition[] = [];
  if (failure) {
    const { reason, message } = failure;
    const lastTransitionTime = formatTime(troubles?.failingSince ?? failure.since);
    conditions.push({ type: "ReplicaFailure", status: "True", reason, message, lastTransitionTime });
  }
  if (halt) {
    const { reason, message, since } = halt;
    conditions.push({ type: "Progressing", status: "False", reason, message, lastTransitionTime: formatTime(since) });
  }
  return conditions;
}

function describeFailure({ run: { kind, name, at, error }, blockers }: RunFailure): WorkloadFailure {
  const { reason = "Failed", message = "" } = error ?? {};
  return { reason, message, at: formatTime(at), object: { kind, name }, blockers };
}

export function describeWorkload(standing: Standing, visible: Filter["visible"]): Workload {
  const { namespace, ref, labels, rollup, troubles, failure, blockedSince, stuck } = standing;
  const spell = blockedSince === undefined ? undefined : (troubles?.last ?? rollup);
  const flags = Object.fromEntries(ROLLUP_FLAGS.map((flag) => [flag, rollup.flags.includes(flag)]));
  const workload: Workload = {
    namespace,
    ...ref,
    labels,
    phase: rollup.phase,
    summary: summaryOf(standing),
    desired: rollup.desired,
    ready: rollup.ready,
    states: rollup.states,
    blocked: blockedSince !== undefined,
    stuck,
    blockedSince: blockedSince === undefined ? null : formatTime(blockedSince),
    blockers: spell?.blockers ?? [],
    rootCauses: spell ? (spell.rootCauses ?? []) : failureRootCauses(failure),
    rollup: flags as Record<RollupFlag, boolean>,
    conditions: conditionsOf(standing),
    failure: failure ? describeFailure(failure) : null,
  };
  return censorWorkload(workload, rollup.named ?? spell?.named ?? namedBy(standing.lastFinding?.blocker), visible);
}
