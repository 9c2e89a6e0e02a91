import type { PodEnding, Run } from "../../model/endings.js";
import type { Seconds } from "../../model/values.js";
import { isRetired } from "../../resources/shared/controller.js";
import { isCronJob, isJob, runOf } from "../../workloads/runs.js";
import type { Clock } from "../clock.js";
import type { MemberEntry, WorkloadEntry } from "../entries.js";
import { endingOf, hasOperator } from "../members/endings.js";
import type { ControllerChange } from "../owner-index.js";
import type { MemberTransition } from "../transition.js";

/** Of deleted pods, and of deleted Jobs. Two make a streak; the rest tell how long an attempt usually lives. */
export const MOST_ENDINGS = 16;
/** A watch brings a new object within this many seconds. */
const WATCH_DELAY = 10;

/** A JobSet deletes all its pods at each restart. One failure stands for them, or they would push out the earlier attempts. */
export function withEndings(old: readonly PodEnding[], added: readonly PodEnding[]): PodEnding[] {
  const all = [...old];
  for (const ending of added) {
    const { jobSet, outcome, finding, createdAt } = ending;
    const isSameAttempt = (other: PodEnding): boolean =>
      other.jobSet === jobSet && other.outcome === "failed" && createdAt < other.at;
    const isRedundant = jobSet !== undefined && ((outcome === "stopped" && !finding) || all.some(isSameAttempt));
    if (!isRedundant) all.push(ending);
  }
  return all.slice(-MOST_ENDINGS);
}

/** What has happened to a workload since it was last reconciled, and can no longer be read from the cache. */
export interface News {
  deletedPods: readonly PodEnding[];
  deletedRuns: readonly Run[];
  /** A member that had been blocked has become ready for the first time. */
  progressed: boolean;
  /** The last to leave it went to another workload, and took its trouble along. */
  movedOut: boolean;
  controllersChanged: boolean;
}

const NO_NEWS: Readonly<News> = {
  deletedPods: [],
  deletedRuns: [],
  progressed: false,
  movedOut: false,
  controllersChanged: false,
};

/** Gathers each workload's news. Changes come one by one, and a workload is reconciled after many of them. */
export class Inbox {
  private readonly news = new Map<WorkloadEntry, News>();
  /** Controllers that were old when they turned up, as those of a resource that was listed late are. */
  private readonly foundLate = new Set<string>();

  constructor(private readonly clock: Clock) {}

  take(workload: WorkloadEntry): Readonly<News> {
    const news = this.news.get(workload);
    this.news.delete(workload);
    return news ?? NO_NEWS;
  }

  /** Its pods may have been absent since long before holdup saw it. */
  wasFoundLate(controllerUid: string): boolean {
    return this.foundLate.has(controllerUid);
  }

  /** Call once a controller has been set against its pods, with a source that is current. */
  markSeen(controllerUid: string): void {
    this.foundLate.delete(controllerUid);
  }

  memberChanged({ member, before, after, departed }: MemberTransition): void {
    if (!before) return;
    if (before.workload !== after?.workload) this.of(before.workload).movedOut = after !== undefined;
    if (departed) this.noteEnding(member, this.clock.timeIn(member.namespace));
    if (!after || before.wasReady || after.spell || after.state === before.state) return;
    const hasArrived = after.wasReady || after.state === "Succeeded";
    if (hasArrived && member.timeline.lastClearedAt() !== undefined) this.of(after.workload).progressed = true;
  }

  controllerChanged({ controller, from, to }: ControllerChange): void {
    // A workload that has never been reconciled is new anyway.
    if (to?.phase) this.of(to).controllersChanged = true;
    if (!to) this.foundLate.delete(controller.uid);
    else if (!from && this.isLate(controller)) this.foundLate.add(controller.uid);
    if (!from || from === to) return;
    const news = Object.assign(this.of(from), { controllersChanged: true, movedOut: to !== undefined });
    const run = !to && isCronJob(from.ref) ? runOf(controller) : undefined;
    if (run) news.deletedRuns = [...news.deletedRuns, { ...run, gone: true }].slice(-MOST_ENDINGS);
  }

  /** A retired ReplicaSet wants no pods, so none of them can have been absent. */
  private isLate(controller: ControllerChange["controller"]): boolean {
    if (controller.type === "controller" && isRetired(controller)) return false;
    return controller.createdAt < this.clock.now() - WATCH_DELAY;
  }

  /** A Job's pods are kept whatever their end, an operator's if anything was wrong, and others' only if they failed. */
  private noteEnding(member: MemberEntry, now: Seconds): void {
    const { pod } = member;
    const ofOperator = pod !== undefined && hasOperator(pod);
    if (pod && !isJob(pod.owner) && pod.phase !== "Failed" && !ofOperator) return;
    const ending = { ...endingOf(member, now), gone: true };
    if (ending.ofJob ? !pod && !ending.finding : ending.outcome !== "failed" && !(ofOperator && ending.finding)) return;
    const news = this.of(member.workload);
    news.deletedPods = withEndings(news.deletedPods, [ending]);
  }

  private of(workload: WorkloadEntry): News {
    const news = this.news.get(workload) ?? { ...NO_NEWS };
    this.news.set(workload, news);
    return news;
  }
}
