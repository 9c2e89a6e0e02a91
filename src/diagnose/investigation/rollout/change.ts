/** What the rollout changed, whether that is to blame, and how to undo it. */
import type { Blocker, ChangedField, Fix } from "../../../model/blocker.js";
import type { Finding } from "../../../model/diagnosis.js";
import type { Rollout } from "../../../model/rollout.js";
import type { Seconds } from "../../../model/values.js";
import { formatTime } from "../../../text/time.js";
import { kubectlOn } from "../../support/commands.js";
import { count } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import type { Conclusion, Inquiry } from "../facts.js";
import { bearsOn, differences, inWords, isOnlyRestart } from "./diff.js";
import { type Baseline, baselineOf, beganAt, type Entry, historyOf, revisionIdOf } from "./history.js";

const MOST_FIELDS = 20;
/** Trouble that begins this long after a rollout has ended is not the rollout's. */
const SOON_AFTER = 900;

/** Whether the revision has ever got past the trouble. */
function cameWithIt(
  newest: Entry,
  at: Seconds,
  since: Seconds,
  oldReady: number,
  { deployment, statefulSet }: Rollout,
): boolean {
  if (since - at <= SOON_AFTER) return true;
  if (newest.ready > 0) return false;
  if (oldReady > 0) return true;
  if (deployment) return deployment.rollingOut && (deployment.unavailableSince ?? at) - at <= SOON_AFTER;
  return statefulSet?.currentRevision !== undefined && statefulSet.currentRevision !== statefulSet.updateRevision;
}

/** The fields that may have led to this root cause. One that lies outside the pod is not mended by going back. */
function suspectsAmong(fields: readonly ChangedField[], blocker: Blocker): ChangedField[] {
  const reason = blocker.rootCause?.reason;
  const isOutside =
    reason === "DependencyDown" ||
    reason === "DependencySelectsNothing" ||
    reason === "RolloutDeadlock" ||
    reason === "NodeDown" ||
    reason === "NodeCordoned";
  return isOutside ? [] : fields.filter((field) => bearsOn(blocker, field));
}

/** `isVague` says that the finding's root cause, if it has one, only shows where to look. */
export function sinceRollout({ blocker, since }: Finding, inquiry: Inquiry, isVague: boolean): Conclusion | undefined {
  const { rollout, troubleSince = since } = inquiry;
  const [newest, ...older] =
    rollout && blocker.type !== "TerminationBlocked" && blocker.type !== "Gated" ? historyOf(rollout, inquiry) : [];
  if (!rollout || !newest || (revisionIdOf(inquiry) ?? newest.id) !== newest.id) return undefined;
  const at = beganAt(newest, older, since);
  const oldReady = older.reduce((sum, { ready }) => sum + ready, 0);
  const baseline = cameWithIt(newest, at, Math.min(since, troubleSince), oldReady, rollout)
    ? baselineOf(older, at, rollout, inquiry)
    : undefined;
  const [before, after] = baseline ? [baseline.entry.template(), newest.template()] : [];
  if (!baseline || !before || !after) return undefined;

  const all = differences(before, after);
  const suspects = suspectsAmong(all, blocker);
  const fields = [...new Set([...suspects, ...all])].slice(0, MOST_FIELDS);
  const change = {
    from: String(baseline.entry.number),
    to: String(newest.number),
    at: formatTime(at),
    oldReady,
    fields,
  };
  const oldPods =
    oldReady > 0
      ? "the old pods still serve"
      : rollout.deployment?.recreates
        ? "the Recreate strategy took all the old pods down"
        : "no old pod is left";
  if (isOnlyRestart(all) && (!blocker.rootCause || isVague || blocker.rootCause.reason === "ProgramError")) {
    return {
      change,
      says: `Revision ${change.to} is only a restart; ${oldPods}.`,
      hint: `The template is as it was, so going back will not help. Look at what a new pod reads afresh: its Secrets, its ConfigMaps and its image's tag. ${blocker.hint}`,
    };
  }
  if (suspects.length === 0) return { change, says: oldReady > 0 ? "The old pods still serve." : undefined };
  const changed = `Revision ${change.to} ${inWords(suspects)}`;
  const conclusion = { change, says: `${changed}; ${oldPods}.` };
  // Some of its pods are well, so the revision alone does not explain this one.
  if (newest.ready > 0 && blocker.type !== "Unschedulable" && blocker.cause !== "QuotaExceeded") return conclusion;
  const fix = blocker.fix?.command ? blocker.fix : undo(baseline, suspects, rollout, inquiry);
  const isOwnFault = blocker.type === "ImagePullBackOff" || blocker.type === "ConfigError";
  if ((blocker.rootCause && !isVague) || newest.ready > 0 || !(baseline.isProven || isOwnFault))
    return { ...conclusion, fix };
  const record =
    oldReady > 0 ? `Revision ${change.from} still has ${count(baseline.entry.ready, "ready pod")}.` : undefined;
  const object = { kind: rollout.kind, namespace: inquiry.namespace, name: rollout.name };
  const earlier = blocker.rootCause?.evidence ?? [];
  return {
    ...conclusion,
    fix,
    rootCause: rootCause("BadRevision", object, { source: "spec", text: `${changed}.` }, record, ...earlier),
  };
}

function undo(
  { entry, isProven }: Baseline,
  suspects: readonly ChangedField[],
  rollout: Rollout,
  { namespace }: Inquiry,
): Fix {
  const { kind, name, isOwned, isPaused, updatesOnDelete, statefulSet } = rollout;
  const goBack = isProven
    ? `Go back to revision ${entry.number}`
    : `If revision ${entry.number} ran well, go back to it`;
  const byHand = (summary: string): Fix => ({ summary, command: null });
  if (isOwned)
    return byHand(
      `Take the change back in the resource that owns ${kind} ${name}, whose operator would undo a rollback.`,
    );
  // Charts put a checksum of their ConfigMaps into an annotation, so that a change of those makes a new revision.
  if (suspects.every(({ path }) => path.startsWith("metadata.annotations") && /checksum|hash/i.test(path)))
    return byHand(
      "The annotation stands for a ConfigMap or Secret that changed. Take that change back: a rollback of the template would not.",
    );
  if (isPaused) return byHand(`Resume the rollout. ${goBack}.`);
  const command = kubectlOn(
    ["rollout", "undo"],
    [`${kind.toLowerCase()}/${name}`],
    "-n",
    namespace,
    "--to-revision",
    String(entry.number),
  );
  const staysBroken = updatesOnDelete || statefulSet?.ordered === true;
  return staysBroken
    ? byHand(`${goBack} with: ${command}. Then delete the pod, which the ${kind} does not replace by itself.`)
    : { summary: `${goBack}.`, command };
}
