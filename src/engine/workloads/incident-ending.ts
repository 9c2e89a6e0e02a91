/** Tells what ended an incident, from how its members left and what was done to the workload meanwhile. */
import type { Cache } from "../../cache/cache.js";
import type { Course, IncidentRecord, MemberExit } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import type { IncidentEnding } from "../../model/vocabulary.js";
import { cronJobs } from "../../resources/index.js";
import type { Controller } from "../../workloads/demand.js";
import { revisionMarkOf, revisionsOf } from "../../workloads/revisions.js";
import { isCronJob } from "../../workloads/runs.js";
import type { WorkloadEntry } from "../entries.js";
import type { MemberSnapshot, MemberTransition } from "../transition.js";
import type { Rollup } from "./status.js";

/** Members that cease to be blocked within this many seconds of each other were freed by one deed. */
const ONE_DEED = 120;
/** A controller's object and its pods come by separate watches, so either may be seen this much before the other. */
const WATCH_SKEW = 5;

function revisionsIn(workload: WorkloadEntry): ReturnType<typeof revisionsOf> {
  return revisionsOf([...workload.controllers.values()], () => workload.pods());
}

function rootOf({ ref, controllers }: WorkloadEntry): Controller | undefined {
  return [...controllers.values()].find(({ kind, name }) => kind === ref.kind && name === ref.name);
}

export function courseAtStart(workload: WorkloadEntry, { desired }: Rollup): Course {
  const { mark, earlier } = revisionsIn(workload);
  return { rootUid: rootOf(workload)?.uid, revision: mark, earlierRevisions: earlier, desired };
}

/** Notes a new template, and fewer replicas. `blockedUntil` is `now` while a member is blocked. */
export function advanceCourse(
  course: Course,
  workload: WorkloadEntry,
  { desired }: Rollup,
  { now, blockedUntil }: { readonly now: Seconds; readonly blockedUntil: Seconds },
): Course {
  const revision = revisionMarkOf([...workload.controllers.values()]) || course.revision;
  const hasShrunk = desired < course.desired && now <= blockedUntil + WATCH_SKEW;
  return {
    ...course,
    revision,
    revisedAt: course.revision && revision !== course.revision ? now : course.revisedAt,
    desired,
    shrunkAt: hasShrunk ? now : course.shrunkAt,
  };
}

/** Whether a blocked member itself went on. Absent pods have, if they came with no new template to explain it. */
function hasHealed(
  { member, after }: MemberTransition,
  { workload, subject }: MemberSnapshot,
  course: Course,
  at: Seconds,
): boolean {
  if ("uid" in subject) return after !== undefined && after.state !== "Terminating" && after.state !== "Failed";
  if ((course.revisedAt ?? -Infinity) >= at - ONE_DEED) return false;
  return workload
    .pods()
    .some(({ owner, createdAt }) => owner?.uid === member.controllerUid && createdAt >= at - WATCH_SKEW);
}

export function exitOf(transition: MemberTransition, before: MemberSnapshot, course: Course, at: Seconds): MemberExit {
  const { workload, subject, spell } = before;
  return {
    since: Math.min(spell?.since ?? at, at),
    at,
    healed: hasHealed(transition, before, course, at),
    run: isCronJob(workload.ref) && "uid" in subject ? subject.owner?.uid : undefined,
    hidden: transition.after?.hidden ? true : undefined,
  };
}

/** A mended revision's pod may wait a moment for room. What freed the member that had waited long says more. */
export function withExit(course: Course, exit: MemberExit): Course {
  const old = course.exit;
  const saysLess = old && exit.at - old.at <= ONE_DEED && exit.at - exit.since < old.at - old.since;
  return saysLess ? course : { ...course, exit };
}

function wasDeleted({ rootUid, exit }: Course, workload: WorkloadEntry): boolean {
  const { controllers, members } = workload;
  // Where it was created again and stayed blocked, the deletion ended nothing.
  const root = rootOf(workload);
  const outlived = root && exit && (exit.healed || exit.since >= root.createdAt);
  const isGone = (uid: string | undefined): boolean =>
    uid !== undefined && (!controllers.has(uid) || controllers.get(uid)?.deletedAt !== undefined);
  if (isGone(outlived ? root.uid : rootUid) || (!exit?.healed && isGone(exit?.run))) return true;
  return controllers.size === 0 && [...members].every(({ timeline }) => timeline.state === "Terminating");
}

/** A CronJob that owed a run was suspended or deleted. Its last failure still stands then, and ended nothing. */
function scheduleEnding(
  { exit }: Course,
  { namespace, ref }: WorkloadEntry,
  { records, health }: Cache,
): IncidentEnding | undefined {
  if (!isCronJob(ref) || !exit || exit.run !== undefined || !health.wasListed(cronJobs.resource, namespace))
    return undefined;
  const cronJob = records.get(cronJobs, namespace, ref.name);
  if (!cronJob || cronJob.deletedAt !== undefined) return "deleted";
  return cronJob.suspended ? "scaledDown" : undefined;
}

/** For a workload that has no blocked member. The answer may improve until it is whole again. */
export function endingOf(
  { startedAt, ending }: IncidentRecord,
  course: Course,
  workload: WorkloadEntry,
  cache: Cache,
): IncidentEnding {
  const { phase, outcomes } = workload;
  const { exit, revisedAt = -Infinity, shrunkAt = -Infinity } = course;
  if (exit?.hidden) return "unseen";
  const stopped = scheduleEnding(course, workload, cache);
  if (stopped) return stopped;
  // A CronJob keeps the failure of its last run, which may be from before the incident or from before its mend.
  const failedAt = outcomes?.failure?.run.at;
  if (failedAt !== undefined && failedAt >= (exit?.healed ? exit.at : startedAt)) return "failed";
  // A failed Job is often removed at once, and a pod that is deleted often ends as failed.
  if (wasDeleted(course, workload)) return ending === "failed" ? ending : "deleted";
  if (failedAt === undefined && phase === "Failed") return "failed";
  if (exit?.healed || phase === "Succeeded") return "recovered";
  const wasRevised = revisedAt >= (exit?.since ?? startedAt);
  // A pod that was created afterwards was still wanted: an autoscaler took only some of the blocked ones.
  const wasShrunk =
    shrunkAt >= (exit?.at ?? Infinity) - ONE_DEED && !workload.pods().some(({ createdAt }) => createdAt > shrunkAt);
  if (wasShrunk && (course.desired === 0 || !wasRevised || shrunkAt > revisedAt)) return "scaledDown";
  if (!wasRevised) return "recovered";
  return revisionsIn(workload).newest.some((each) => course.earlierRevisions.includes(each))
    ? "rolledBack"
    : "rolledOut";
}
