/** Whether an autoscaler's events show that it cannot add a node which the pod could use, and why. */
import type { RootCause } from "../../model/blocker.js";
import type { Cause } from "../../model/vocabulary.js";
import type { EventRecord } from "../../resources/records.js";
import { fitOf, requestOf } from "../support/fit.js";
import { conditionOf, isNewer, latest } from "../support/pods.js";
import { reasonsIn } from "../support/reasons.js";
import { rootCause } from "../support/root-cause.js";
import { reached, type Visit } from "../support/visit.js";
import {
  BACK_OFF,
  CLOUD_REFUSALS,
  GROUP_LIMITS,
  GROWING_GROUP,
  type Obstacle,
  TAINTED_GROUP,
  TOO_SMALL,
  UNEXPLAINED,
} from "../wordings/autoscalers.js";

export interface ScaleUpFailure {
  readonly summary: string;
  readonly hint: string;
  readonly rootCause: RootCause;
}

interface Reading {
  readonly event: EventRecord;
  readonly obstacles: readonly Obstacle[];
}

/** The cluster autoscaler pauses a failed group for 30 minutes at most, and gives the next attempt 15. */
const RETRY_CYCLE = 45 * 60;
/** A retry that has not failed in the time that an attempt is given is really under way. */
const ATTEMPT = 15 * 60;
/** The cluster autoscaler itself forgets a group's failures after this long. */
const FORGOTTEN_AFTER = 3 * 3600;
/** Both autoscalers repeat a refusal every few minutes, so after this much silence it no longer holds. */
const SILENCE = 3600;
const LONGEST_EVIDENCE = 300;

/** The scheduler gets to these only on a node whose taints and labels suit the pod. With no nodes, none is unsuitable. */
const LACK_OF_ROOM: ReadonlySet<Cause> = new Set<Cause>([
  "InsufficientCPU",
  "InsufficientMemory",
  "InsufficientGPU",
  "InsufficientResource",
  "TooManyPods",
  "HostPort",
  "VolumeLimit",
  "PodAffinity",
  "TopologySpread",
  "NoNodes",
]);

const isKarpenter = ({ reason }: EventRecord): boolean => reason === "FailedScheduling" || reason === "Nominated";
const isAttempt = ({ reason }: EventRecord): boolean => reason === "TriggeredScaleUp" || reason === "Nominated";
const isRefusedAttempt = ({ reason }: EventRecord): boolean => reason === "FailedScaleUp";
const showsFailedAttempt = (event: EventRecord): boolean =>
  isRefusedAttempt(event) || BACK_OFF.pattern.test(event.message);

/** `events` are the autoscalers' own, and `last` is the newest. Gives the failure with the event that shows it. */
export function scaleUpFailure(
  visit: Visit,
  events: readonly EventRecord[],
  last: EventRecord,
): { readonly event: EventRecord; readonly failure: ScaleUpFailure } | undefined {
  // A cluster can run both autoscalers, and one refuses the pods that the other is there for.
  const own = events.filter((event) => isKarpenter(event) === isKarpenter(last));
  const othersAttempt = latest(events, (event) => isAttempt(event) && !own.includes(event));
  if (othersAttempt && !reached(visit, othersAttempt.lastAt + ATTEMPT)) return undefined;
  const reading = isAttempt(last) ? failedBefore(own, last) : refusal(visit, own, last);
  if (!reading || reached(visit, last.lastAt + (isAttempt(last) ? ATTEMPT : SILENCE))) return undefined;
  return { event: reading.event, failure: describe(reading) };
}

/** An attempt is no news if it only retries groups that have just failed. */
function failedBefore(events: readonly EventRecord[], attempt: EventRecord): Reading | undefined {
  const failed = latest(events, showsFailedAttempt);
  if (!failed || attempt.lastAt - failed.lastAt > RETRY_CYCLE) return undefined;
  const tried = events.filter((event) => isAttempt(event) && event.firstAt <= failed.lastAt).flatMap(groupsOf);
  const groups = groupsOf(attempt);
  return groups.length > 0 && groups.every((group) => tried.includes(group)) ? whyItFailed(events, failed) : undefined;
}

function groupsOf({ message }: EventRecord): readonly string[] {
  return message.match(GROWING_GROUP) ?? [];
}

function refusal(visit: Visit, events: readonly EventRecord[], last: EventRecord): Reading | undefined {
  const attempt = latest(events, isAttempt);
  if (isRefusedAttempt(last) || (attempt && showsFailedAttempt(last))) return whyItFailed(events, last);
  // A group that was made for the pod may be removed when it fails, and the others are then said not to match.
  const refused = latest(events, isRefusedAttempt);
  if (refused && last.lastAt - refused.lastAt <= RETRY_CYCLE && !(attempt && isNewer(attempt, refused))) {
    return whyItFailed(events, refused);
  }
  const limits = matching(GROUP_LIMITS, last);
  if (limits.length > 0) return attempt || onlyLacksRoom(visit) ? { event: last, obstacles: limits } : undefined;
  const tooSmall = matching(TOO_SMALL, last);
  return tooSmall.length > 0 && !mayFitBehindTaint(visit, last) ? { event: last, obstacles: tooSmall } : undefined;
}

/** The cloud's own reason, if it gave one lately, since a back-off or an "internal error" says less. */
function whyItFailed(events: readonly EventRecord[], failed: EventRecord): Reading {
  const explains = (event: EventRecord): boolean =>
    isRefusedAttempt(event) &&
    failed.lastAt - event.lastAt <= FORGOTTEN_AFTER &&
    matching(CLOUD_REFUSALS, event).length > 0;
  const event = latest(events, explains);
  if (event) return { event, obstacles: matching(CLOUD_REFUSALS, event) };
  return { event: failed, obstacles: [isRefusedAttempt(failed) ? UNEXPLAINED : BACK_OFF] };
}

function matching(table: readonly Obstacle[], { message }: EventRecord): Obstacle[] {
  return table.filter(({ pattern }) => pattern.test(message));
}

/** One more node like those that exist would take the pod, so it is no misspelt selector that a full group hides. */
function onlyLacksRoom(visit: Visit): boolean {
  const reasons = reasonsIn(conditionOf(visit.pod, "PodScheduled")?.message ?? "");
  const seesNodes = visit.cluster.snapshot().nodes.length > 0;
  return reasons.some(({ cause }) => LACK_OF_ROOM.has(cause)) && (!seesNodes || fitsEmptyNode(visit));
}

/** Large nodes and those with devices are often tainted. What the pod then lacks is a toleration, not a larger group. */
function mayFitBehindTaint(visit: Visit, { message }: EventRecord): boolean {
  return TAINTED_GROUP.test(message) && (requested(visit).some((name) => name.includes("/")) || fitsEmptyNode(visit));
}

function fitsEmptyNode(visit: Visit): boolean {
  const { spec } = visit.pod;
  const fit = fitOf(spec, visit.cluster.snapshot().nodes);
  return fit.matching.length > 0 && requested(visit).every((name) => requestOf(spec, name) <= fit.mostOf(name));
}

function requested({ pod }: Visit): string[] {
  return pod.spec.containers.flatMap(({ requests }) => Object.keys(requests));
}

function describe({ event, obstacles }: Reading): ScaleUpFailure {
  const { message } = event;
  const who = isKarpenter(event) ? "Karpenter" : "The autoscaler";
  // Karpenter lists every requirement of every NodePool, and the reason can be anywhere among them.
  const phrases = obstacles.flatMap(({ pattern }) => pattern.exec(message)?.[0] ?? []);
  const at = message.length > LONGEST_EVIDENCE ? message.indexOf(phrases[0] ?? "") : 0;
  const end = at + LONGEST_EVIDENCE;
  const text = `${at > 0 ? "..." : ""}${message.slice(at, end)}${end < message.length ? "..." : ""}`;
  return {
    summary: `${who} cannot add a node for the pod: ${obstacles.map(({ says }) => says).join(", and ")}.`,
    hint: obstacles.map(({ hint }) => hint).join(" "),
    rootCause: rootCause("ScaleUpFailed", undefined, { source: "event", text }),
  };
}
