/** The member's revision beside the last one that was ready, where the trouble came with the rollout. */
import type { Finding } from "../../../model/diagnosis.js";
import type { Rollout } from "../../../model/rollout.js";
import type { Labels, Seconds } from "../../../model/values.js";
import type { Inquiry } from "../facts.js";
import { type Baseline, baselineOf, beganAt, type Entry, historyOf, revisionIdOf } from "./history.js";

export interface Comparison {
  readonly rollout: Rollout;
  readonly newest: Entry;
  readonly baseline: Baseline;
  readonly at: Seconds;
  readonly oldReady: number;
  readonly before: Labels;
  readonly after: Labels;
}

/** Trouble that begins this long after a rollout has ended is not the rollout's. */
const SOON_AFTER = 900;

/** Whether the revision has never got past the trouble. */
function hasNeverWorked({ deployment, statefulSet }: Rollout, newest: Entry, at: Seconds, oldReady: number): boolean {
  if (newest.ready > 0) return false;
  if (oldReady > 0) return true;
  if (deployment) return deployment.rollingOut && (deployment.unavailableSince ?? at) - at <= SOON_AFTER;
  return statefulSet?.currentRevision !== undefined && statefulSet.currentRevision !== statefulSet.updateRevision;
}

export function comparisonOf({ blocker, since }: Finding, inquiry: Inquiry): Comparison | undefined {
  const { rollout, troubleSince = since } = inquiry;
  if (!rollout || blocker.type === "TerminationBlocked" || blocker.type === "Gated") return undefined;
  const [newest, ...older] = historyOf(rollout, inquiry);
  if (!newest || (revisionIdOf(inquiry) ?? newest.id) !== newest.id) return undefined;
  const at = beganAt(newest, older, since);
  const oldReady = older.reduce((sum, { ready }) => sum + ready, 0);
  if (Math.min(since, troubleSince) - at > SOON_AFTER && !hasNeverWorked(rollout, newest, at, oldReady))
    return undefined;
  const baseline = baselineOf(older, at, rollout, inquiry);
  const [before, after] = baseline ? [baseline.entry.template(), newest.template()] : [];
  return baseline && before && after && { rollout, newest, baseline, at, oldReady, before, after };
}
