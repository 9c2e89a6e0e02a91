/** What there is to say about a workload just now. It reads the engine, and changes nothing. */
import type { Engine } from "../../engine/engine.js";
import type { WorkloadEntry } from "../../engine/entries.js";
import { Rank } from "../../engine/ranking.js";
import type { Workload, WorkloadFailure } from "../../model/answers.js";
import type { Seconds } from "../../model/values.js";
import { blockerName } from "../../model/vocabulary.js";
import { OWN_REASONS } from "../../resources/events.js";
import { standaloneHint } from "../../text/hint.js";
import { withoutMentions } from "../../text/mentions.js";
import { describeWhole } from "../../views/workload-parts.js";
import { type ObjectReference, type Owner, ownerOf } from "./owner.js";
import { eventName, linkTo, messageOf } from "./text.js";

/** An Event as it should be. */
export interface Notice {
  readonly about: ObjectReference;
  readonly name: string;
  readonly reason: string;
  readonly message: string;
  /** An Event of this name from before this time tells of an earlier trouble. */
  readonly since: Seconds;
}

/** The latest Event that a workload is known to have got. */
export interface LastEvent {
  readonly uid: string;
  readonly reason: string;
  readonly at: Seconds;
}

interface Content {
  readonly reason: string;
  /** Each has an Event of its own. */
  readonly cause: string;
  readonly sentences: readonly (string | undefined)[];
  readonly since: Seconds;
}

export const isWarning = ({ reason }: Pick<Notice, "reason">): boolean => reason !== OWN_REASONS.recovered;

function stuck({ namespace, rollup, since }: WorkloadEntry, { summary, blockers }: Workload): Content | undefined {
  const [commonest] = blockers;
  const hint = withoutMentions(rollup?.hint ?? "", rollup?.named ?? [], new Set([namespace]));
  return commonest && { reason: OWN_REASONS.stuck, cause: blockerName(commonest), sentences: [summary, hint], since };
}

function failed(summary: string, { reason, message, at, blockers: [commonest] }: WorkloadFailure): Content {
  // With no blocker the summary quotes the resource's status, into which an operator may have copied a program's words.
  const quotesStatus = !commonest && message !== "" && summary.includes(message);
  return {
    reason: OWN_REASONS.failed,
    cause: commonest ? blockerName(commonest) : "",
    sentences: quotesStatus
      ? [`It has failed (${reason}). Its status says more.`]
      : [summary, commonest && standaloneHint(commonest)],
    since: Date.parse(at) / 1000,
  };
}

/**
 * A CronJob or a workflow also looks finished when its bad run is deleted, and older, good ones are left. So it takes the
 * owner's own status, or a pod that has succeeded since.
 */
function hasSucceededSince({ controllers, members }: WorkloadEntry, { uid, at }: LastEvent): boolean {
  if (controllers.has(uid)) return true;
  return [...members].some(({ timeline }) => timeline.state === "Succeeded" && timeline.stateSince >= at);
}

/** Trouble also ends by a deletion, a suspension, a scaling to zero or a failure. None of those is an all-clear. */
function hasRecovered(workload: WorkloadEntry, answer: Workload, warning: LastEvent): boolean {
  const { phase, desired, ready, blocked, failure, conditions } = answer;
  if (blocked || failure || conditions.length > 0) return false;
  // Members that `--selector` hides count too, since the Event speaks of the whole object.
  if ([...workload.members].some(({ spell }) => spell)) return false;
  if (phase === "Succeeded") return hasSucceededSince(workload, warning);
  // After a failed run, one that has only started proves nothing.
  return phase === "Ready" && desired > 0 && ready >= desired && warning.reason !== OWN_REASONS.failed;
}

function contentOf(engine: Engine, workload: WorkloadEntry, owner: Owner, warning?: LastEvent): Content | undefined {
  // Everyone in the namespace reads the Event, so it says what a reader of that namespace alone may see.
  const answer = describeWhole(engine, workload, new Set([workload.namespace]));
  const hasBlockedMember = workload.rollup?.summary !== undefined;
  if (workload.rank === Rank.Stuck && hasBlockedMember) return stuck(workload, answer);
  if (answer.failure) {
    const isNews = workload.outcomes?.failure?.witnessed === true || warning !== undefined;
    return isNews && !hasBlockedMember ? failed(answer.summary, answer.failure) : undefined;
  }
  if (!warning || !owner.isLive || !hasRecovered(workload, answer, warning)) return undefined;
  const sentences = ["It has recovered.", answer.summary];
  return { reason: OWN_REASONS.recovered, cause: "", sentences, since: workload.troubles?.spell?.endedAt ?? 0 };
}

/** Undefined where there is nothing to say, or no object to say it on. */
export function noticeOf(
  engine: Engine,
  workload: WorkloadEntry,
  last: LastEvent | undefined,
  externalUrl: string | undefined,
): Notice | undefined {
  const owner = workload.shown ? ownerOf(engine, workload) : undefined;
  if (!owner) return undefined;
  const about = owner.reference;
  // A Warning on an earlier object of the same name is not this one's.
  const content = contentOf(engine, workload, owner, last?.uid === about.uid && isWarning(last) ? last : undefined);
  if (!content) return undefined;
  const { reason, cause, sentences, since } = content;
  const message = messageOf(sentences, externalUrl && linkTo(about, externalUrl));
  return { about, name: eventName(about, reason, cause), reason, message, since };
}
