/** What a workload remembers of pods and runs that have ended: its failure, and its streaks of failures. */
import { diagnoseLeftovers, lastBlockers, podStreak, runStreak } from "../../diagnose/index.js";
import type { Absence, Streak } from "../../model/diagnosis.js";
import type { FailureBlocker, PodEnding, Run, RunFailure } from "../../model/endings.js";
import { equal } from "../../model/equal.js";
import type { CronJobRecord, PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { reportsOwnFailures } from "../../workloads/adapters/index.js";
import { nextRun } from "../../workloads/controllers/cron-job.js";
import { jobEnding } from "../../workloads/controllers/job.js";
import type { Controller } from "../../workloads/demand.js";
import type { Marked } from "../../workloads/grouping.js";
import { isCronJob, isJob, isService, runOf, runOfPod, standingFailures } from "../../workloads/runs.js";
import type { DesiredState } from "../../workloads/desired-state.js";
import { endingOf, revisionOf } from "../members/endings.js";
import { controllerUidOf, type MemberEntry } from "../members/member.js";
import type { Outcomes, WorkloadEntry } from "./workload.js";
import type { World } from "../clock.js";

/** Of deleted pods, and of deleted Jobs. Two make a streak; the rest tell how long an attempt usually lives. */
const MOST_KEPT = 16;
/** A failure that is older than this when holdup first sees it is history, and pages no one. */
const NEWS_FOR = 3600;
/** The key of the streak of a CronJob's runs. The others' keys are their controllers' UIDs. */
const RUNS = "runs";
const NONE: Outcomes = { deletedPods: [], deletedRuns: [], streaks: {} };

export function noteDeletedPod(member: MemberEntry, now: Seconds): void {
  const { workload, pod, history } = member;
  if (!isJob(pod?.owner) && pod?.phase !== "Failed" && history.state !== "Missing") return;
  const ending = { ...endingOf(member, now), gone: true };
  if (ending.ofJob ? !pod && !ending.finding : ending.outcome !== "failed") return;
  const old = workload.outcomes ?? NONE;
  workload.outcomes = { ...old, deletedPods: [...old.deletedPods, ending].slice(-MOST_KEPT) };
}

export function noteDeletedRun(workload: WorkloadEntry, controller: Controller): void {
  const run = isCronJob(workload.ref) ? runOf(controller) : undefined;
  if (!run) return;
  const old = workload.outcomes ?? NONE;
  workload.outcomes = { ...old, deletedRuns: [...old.deletedRuns, { ...run, gone: true }].slice(-MOST_KEPT) };
}

export function lostPodsOf(workload: WorkloadEntry | undefined, uid: string): number {
  const pods = workload?.outcomes?.deletedPods ?? NONE.deletedPods;
  return pods.filter(({ owner, outcome }) => owner === uid && outcome !== "succeeded").length;
}

/** The streak in which this pod is the next attempt. */
export function streakOfPod({ outcomes }: WorkloadEntry, pod: PodRecord): Streak | undefined {
  if (!outcomes) return undefined;
  const isNext = (streak: Streak | undefined): boolean =>
    streak !== undefined &&
    pod.createdAt >= streak.from &&
    pod.createdAt <= (streak.until ?? Infinity) &&
    streak.revision === revisionOf(pod);
  return [outcomes.streaks[RUNS], outcomes.streaks[pod.owner?.uid ?? ""]].find(isNext);
}

export function streakOfAbsence({ outcomes }: WorkloadEntry, controller: Controller): Streak | undefined {
  const runs = outcomes?.streaks[RUNS];
  return runs && controller.createdAt >= runs.from ? runs : outcomes?.streaks[controller.uid];
}

/** One look at one workload's endings. */
export class Review {
  private readonly now: Seconds;
  private readonly cronJob?: CronJobRecord;
  private readonly old: Outcomes;
  private readonly runs: readonly Run[];

  constructor(
    private readonly world: World,
    private readonly workload: WorkloadEntry,
    private readonly survey: DesiredState,
  ) {
    const { namespace, ref } = workload;
    this.now = world.now();
    this.old = workload.outcomes ?? NONE;
    this.cronJob = isCronJob(ref) ? world.store.get("cronJob", "cronjobs", namespace, ref.name) : undefined;
    const runs = this.old.deletedRuns.filter(({ createdAt }) => createdAt >= (this.cronJob?.createdAt ?? 0));
    for (const [controller, demand] of survey.demands) runs.push(...[runOf(controller, demand) ?? []].flat());
    for (const { pod, history } of workload.members) {
      if (pod && !pod.owner) runs.push(...[runOfPod(pod, history.stateSince) ?? []].flat());
    }
    this.runs = runs;
  }

  /** `watchedSince` is when holdup, or the one whose state it took over, last knew the cluster before this start. */
  outcomes(watchedSince: Seconds): Outcomes | undefined {
    const { workload, old, now } = this;
    const failed = this.countsFailures() ? standingFailures(workload.ref, this.runs, this.cronJob) : [];
    // Deleting a failed Job by hand is how people say that they have seen it.
    const run = failed.findLast(({ gone }) => !gone || this.cronJob?.removesFailedJobs);
    const witnessed = (each: Run): boolean =>
      old.failure?.run.uid === each.uid ? old.failure.witnessed : each.at > Math.max(watchedSince, now - NEWS_FOR);
    const failure = run && { run, blockers: this.blockersOf(run), witnessed: witnessed(run) };

    const streaks = this.podStreaks();
    const isNews = failure && (failure.witnessed || failure.run.at > watchedSince - NEWS_FOR);
    const ofRuns =
      isNews && isCronJob(workload.ref) && runStreak(failed, failure, workload.namespace, old.streaks[RUNS]);
    if (ofRuns) streaks[RUNS] = ofRuns;

    const deletedPods = old.deletedPods.filter((ending) => this.stillMatters(ending, failure));
    const deletedRuns = workload.controllers.size > 0 || failure ? old.deletedRuns : NONE.deletedRuns;
    if (!failure && deletedPods.length + deletedRuns.length + Object.keys(streaks).length === 0) return undefined;
    const template = failure && isCronJob(workload.ref) ? this.template() : undefined;
    const outcomes = { deletedPods, deletedRuns, streaks, failure, template };
    return equal(outcomes, old) ? old : outcomes;
  }

  /** Call after `outcomes` has been stored. Gives the absent member's controller's UID with it. */
  nextRun(): { readonly uid: string; readonly absence: Absence } | undefined {
    const { world, workload, cronJob, runs } = this;
    const { namespace, ref, outcomes } = workload;
    if (!isCronJob(ref) || cronJob?.suspended || cronJob?.deletedAt !== undefined) return undefined;
    if (!cronJob && world.sight.wasListed("cronjobs", namespace)) return undefined;
    const jobs = [...workload.controllers.values()].filter((each) => each.type === "controller");
    const uid = cronJob?.uid ?? jobs[0]?.owner?.uid;
    if (uid === undefined) return undefined;
    const members = [...workload.members];
    // A run that is held up itself needs no second member to say so.
    const isExplained = members.some(({ pod, spell }) => pod && spell);
    const events = isExplained ? [] : world.events.about("CronJob", { namespace, name: ref.name, uid, createdAt: 0 });
    const pods = members.flatMap(({ pod }) => pod ?? []);
    const schedule = { namespace, name: ref.name, jobs, pods, runs, events, streak: outcomes?.streaks[RUNS] };
    const absence = nextRun({ ...schedule, ...this.template() });
    return absence && { uid, absence };
  }

  /** Also for a run that is not the workload's latest failure. */
  blockersOf(run: Run): readonly FailureBlocker[] {
    const { world, workload, old, now } = this;
    const members = [...workload.members].filter((member) => (controllerUidOf(member) ?? member.id) === run.uid);
    const endings = [
      ...old.deletedPods.filter(({ owner }) => owner === run.uid),
      ...members.map((member) => endingOf(member, now)).filter(({ finding }, index) => members[index]?.pod ?? finding),
    ];
    const job = workload.controllers.get(run.uid);
    if (endings.length === 0 && job?.type === "controller") {
      const finding = diagnoseLeftovers(job, run.at, (kind, name) => world.events.named(kind, job.namespace, name));
      endings.push({ ...run, owner: run.uid, ofJob: true, outcome: "stopped", count: 1, finding, gone: true });
    }
    const blockers = lastBlockers(run, workload.namespace, endings);
    // Only so many deleted pods are kept, so what was known while they were there can be more.
    const known = old.failure?.run.uid === run.uid ? old.failure.blockers : [];
    return membersOf(known) > membersOf(blockers) ? known : blockers;
  }

  /** A service with a failed Job among its parts, such as a backup, has not failed for that. */
  private countsFailures(): boolean {
    const { ref, members } = this.workload;
    if (!this.runs.some(({ error }) => error) || reportsOwnFailures(ref.group)) return false;
    const pods = [...members].flatMap(({ pod }) => pod ?? []);
    return this.survey.phase === "Failed" || !isService(ref, [...this.survey.demands.keys()], pods);
  }

  private podStreaks(): Record<string, Streak> {
    const { workload, old, now } = this;
    const ended = [...workload.members].filter(({ pod }) => pod?.phase === "Failed" || pod?.phase === "Succeeded");
    const streaks: Record<string, Streak> = {};
    const hasFailure = ended.some(({ pod }) => pod?.phase === "Failed") || old.deletedPods.length > 0;
    if (!hasFailure) return streaks;
    const byOwner = new Map<string, PodEnding[]>();
    for (const ending of [...old.deletedPods, ...ended.map((member) => endingOf(member, now))]) {
      if (!this.canRepeat(ending)) continue;
      const endings = byOwner.get(ending.owner) ?? [];
      endings.push(ending);
      byOwner.set(ending.owner, endings);
    }
    for (const [owner, endings] of byOwner) {
      const streak = podStreak(endings, workload.namespace, old.streaks[owner]);
      if (streak && now < (streak.until ?? Infinity) + streak.trial) streaks[owner] = streak;
    }
    return streaks;
  }

  /** Only a Job runs a failed program again. Any controller replaces a pod that its node has turned out. */
  private canRepeat({ owner, ofJob, outcome, at, finding }: PodEnding): boolean {
    const controller = this.workload.controllers.get(owner);
    const job = controller?.type === "controller" ? controller : undefined;
    if (job?.job && (jobEnding(job) || at < (job.job.startedAt ?? 0))) return false;
    if (outcome === "succeeded") return ofJob;
    // A failure that the Job's policy ignores is how some programs ask to be started again.
    return finding?.blocker.type === "NodeRejected" || (ofJob && (job?.job?.failed ?? 1) > 0);
  }

  private stillMatters({ owner, ofJob, at }: PodEnding, failure: RunFailure | undefined): boolean {
    if (!ofJob) return at > this.now - NEWS_FOR;
    const job = this.workload.controllers.get(owner);
    return failure?.run.uid === owner || (job?.type === "controller" && !jobEnding(job));
  }

  /** What the CronJob's next pods will be marked with, as far as its latest Job tells. */
  private template(): Marked {
    const jobs = [...this.workload.controllers.values()].filter((each) => each.type === "controller");
    const [latest] = jobs.sort((a, b) => b.createdAt - a.createdAt);
    if (!latest) return this.old.template ?? { labels: {}, annotations: {} };
    return { labels: latest.templateLabels, annotations: latest.templateAnnotations };
  }
}

function membersOf(blockers: readonly FailureBlocker[]): number {
  return blockers.reduce((sum, { members }) => sum + members, 0);
}
