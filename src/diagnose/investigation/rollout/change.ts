/** What the rollout changed, and whether that is to blame. */
import type { ChangedField, RevisionChange } from "../../../model/blocker.js";
import type { Finding } from "../../../model/diagnosis.js";
import { formatTime } from "../../../text/time.js";
import { count } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import { type Conclusion, type Inquiry, podOf } from "../facts.js";
import type { Comparison } from "./comparison.js";
import { differences, inWords, isOnlyRestart } from "./diff.js";
import { suspectsBetween } from "./relevance.js";
import { undo } from "./undo.js";

const MOST_FIELDS = 20;
/** A crash loop is dated from its second failure, which comes two runs and a first back-off after the start. */
const LOOP_SHOWS_WITHIN = 40;

function changeOf({ baseline, newest, at, oldReady }: Comparison, fields: readonly ChangedField[]): RevisionChange {
  const [from, to] = [String(baseline.entry.number), String(newest.number)];
  return { from, to, at: formatTime(at), oldReady, fields: fields.slice(0, MOST_FIELDS) };
}

function oldPodsOf({ oldReady, rollout }: Comparison): string {
  if (oldReady > 0) return "the old pods still serve";
  return rollout.deployment?.recreates ? "the Recreate strategy took all the old pods down" : "no old pod is left";
}

/** A program that first ran well, and only later began to exit sooner than that, has met something new. */
function ranWellFirst({ blocker, since }: Finding, { oldReady, rollout }: Comparison, inquiry: Inquiry): boolean {
  const startedAt = podOf(inquiry)?.initializedAt;
  if (blocker.cause !== "Exited" || startedAt === undefined || oldReady > 0 || rollout.deployment?.rollingOut)
    return false;
  return inquiry.wasReady && since - startedAt > 2 * Number(blocker.facts.lastRunSeconds ?? 0) + LOOP_SHOWS_WITHIN;
}

/** The old pods are no proof that the old revision works: they may only have started before the trouble did. */
function innocent(
  { blocker }: Finding,
  comparison: Comparison,
  all: readonly ChangedField[],
  isVague: boolean,
): Conclusion {
  const change = changeOf(comparison, all);
  const reason = blocker.rootCause?.reason;
  if (isOnlyRestart(all) && (reason === undefined || isVague || reason === "ProgramError")) {
    return {
      change,
      says: `Revision ${change.to} is only a restart; ${oldPodsOf(comparison)}.`,
      hint: `The template is as it was, so going back will not help. Look at what a new pod reads afresh: its Secrets, its ConfigMaps and its image's tag. ${blocker.hint}`,
    };
  }
  const mayFollow =
    blocker.type === "CrashLoop" || blocker.type === "ConfigError" || blocker.type === "ImagePullBackOff";
  const warning = mayFollow && reason !== "RolloutDeadlock" ? ", but may fail alike once they restart" : "";
  return { change, says: comparison.oldReady > 0 ? `The old pods still serve${warning}.` : undefined };
}

/** `isVague` says that the finding's root cause, if it has one, only shows where to look. */
export function sinceRollout(finding: Finding, comparison: Comparison, inquiry: Inquiry, isVague: boolean): Conclusion {
  const { blocker } = finding;
  const { before, after, newest, baseline, rollout } = comparison;
  const all = differences(before, after);
  const suspects = ranWellFirst(finding, comparison, inquiry) ? [] : suspectsBetween(before, after, after, blocker);
  if (suspects.length === 0) return innocent(finding, comparison, all, isVague);

  const change = changeOf(comparison, [
    ...suspects,
    ...all.filter(({ path }) => !suspects.some((each) => each.path === path)),
  ]);
  const changed = `Revision ${change.to} ${inWords(suspects)}`;
  const told = { change, says: `${changed}; ${oldPodsOf(comparison)}.` };
  // Some of its pods are well, so the revision alone does not explain this one, unless there is no room for more.
  if (newest.ready > 0 && blocker.type !== "Unschedulable" && blocker.cause !== "QuotaExceeded") return told;
  const fix = blocker.fix?.command ? blocker.fix : undo(comparison, suspects, inquiry.namespace);
  const isOwnFault = blocker.type === "ImagePullBackOff" || blocker.type === "ConfigError";
  if ((blocker.rootCause && !isVague) || newest.ready > 0 || !(baseline.isProven || isOwnFault))
    return { ...told, fix };
  const { ready } = baseline.entry;
  return {
    ...told,
    fix,
    rootCause: rootCause(
      "BadRevision",
      { kind: rollout.kind, namespace: inquiry.namespace, name: rollout.name },
      { source: "spec", text: `${changed}.` },
      ready > 0 ? `Revision ${change.from} still has ${count(ready, "ready pod")}.` : undefined,
      ...(blocker.rootCause?.evidence ?? []),
    ),
  };
}
