import { LONG_OUTAGE } from "../../cache/source-health.js";
import { equal } from "../../model/equal.js";
import type { Seconds } from "../../model/values.js";
import { isFinished } from "../../model/vocabulary.js";
import { deployments, findResource, replicaSets } from "../../resources/index.js";
import type { Controller } from "../../workloads/demand.js";
import type { DesiredState } from "../../workloads/desired-state.js";
import { selectsPodsOf } from "../../workloads/grouping.js";
import { rolloutsOf } from "../../workloads/rollouts.js";
import { isCronJob, isService } from "../../workloads/runs.js";
import type { Context } from "../context.js";
import { absenceId, type MemberEntry, type WorkloadEntry } from "../entries.js";
import { EvidenceLister } from "../evidence-lister.js";
import { investigated, readsOf } from "../investigate.js";
import type { Lister } from "../lister.js";
import { Rank } from "../ranking.js";
import type { Result } from "../transition.js";
import { reconcileAbsences, type WantedAbsence } from "./absences.js";
import type { DesiredStates } from "./desired.js";
import type { Inbox, News } from "./inbox.js";
import { commonLabelsOf, labelsOf } from "./labels.js";
import { OutcomeReview, withDeletions } from "./outcomes.js";
import { rollUp } from "./rollup.js";
import type { Outcomes, Rollup } from "./status.js";
import { streakOfAbsence } from "./streaks.js";
import { advanceTroubles, afterProgress, afterQueue, rankOf } from "./troubles.js";
import { queuedAbsences, unseenAbsence } from "./uncounted.js";
import { snapshotOf, type WorkloadStore } from "./workload-store.js";

/** Reconciling takes time in proportion to the members, so from this many on, changes are gathered for a second or more. */
const LARGE = 2000;
/** Each second of rest is for this many members: six seconds for 150,000. */
const MEMBERS_PER_SECOND = 25_000;

function rolloutsIfHeldUp(
  workload: WorkloadEntry,
  controllers: readonly Controller[],
  lacksPods: boolean,
): WorkloadEntry["rollouts"] {
  const members = [...workload.members];
  if (!lacksPods && !members.some(({ spell }) => spell)) return undefined;
  const pods = members.flatMap(({ pod, settled, timeline }) =>
    pod && !isFinished(timeline.state) && timeline.state !== "Terminating" ? { pod, isReady: settled } : [],
  );
  const rollouts = rolloutsOf(controllers, pods, new Set(members.map(({ controllerUid }) => controllerUid)));
  return equal(rollouts, workload.rollouts) ? workload.rollouts : rollouts;
}

function spareOf({ demands }: DesiredState): WorkloadEntry["spare"] {
  const spare = [...demands.values()].flatMap((demand) => demand.spare ?? []);
  return spare.length > 0 ? spare : undefined;
}

/** Brings one workload up to date: its failure, its absent members, its roll-up and its spell. */
export class WorkloadReconciler {
  private startedAt = Infinity;

  constructor(
    private readonly context: Context,
    private readonly workloads: WorkloadStore,
    private readonly desiredStates: DesiredStates,
    private readonly inbox: Inbox,
  ) {}

  reconcile(workload: WorkloadEntry): Result {
    const { clock, settings } = this.context;
    const now = clock.now();
    const lister = new EvidenceLister(this.context, workload.namespace);
    const news = this.inbox.take(workload);
    const before = snapshotOf(workload);
    const controllers = [...workload.controllers.values()];
    const size = Math.max(workload.members.size, controllers.length);

    const known = withDeletions(workload.outcomes, news);
    const desiredState = this.desiredStates.of(controllers, [...workload.members], lister, known);
    const review = new OutcomeReview(workload, desiredState, lister, now, known);
    const outcomes = review.outcomes(this.watchedSince(workload, now));

    const wanted = this.wantedAbsences(desiredState, outcomes, lister);
    const next = review.nextRun(outcomes);
    if (next) wanted.set(absenceId(next.uid), { absence: next.absence, witnessed: true });
    const unseen = unseenAbsence(workload, this.context.cache.resources, lister, now);
    for (const { id, absence } of [...queuedAbsences(desiredState, lister), ...(unseen ? [unseen] : [])])
      wanted.set(id, { absence, witnessed: false });
    const wantsPods = (uid: string): boolean =>
      [...desiredState.demands].some(([each, { desired }]) => each.uid === uid && desired > 0);
    const rollouts = rolloutsIfHeldUp(workload, controllers, wanted.size > 0);
    const absences = reconcileAbsences(this.context, workload, wanted, wantsPods, (symptom, member, subject) => {
      const about = { subject, workload, controllerUid: member.controllerUid, wasReady: false, rollouts };
      return investigated(symptom, this.context, lister, about);
    });

    const members = [...workload.members].filter(({ hidden }) => !hidden);
    // A CronJob may have no Job left to show that its last run failed.
    const hasOnlyFailure = controllers.length === 0 && outcomes?.failure && isCronJob(workload.ref);
    const rollup = rollUp(hasOnlyFailure ? { ...desiredState, phase: "Failed" } : desiredState, members);
    const { troubles, dueAt } = this.advanceSpell(workload, rollup, members, news, lister);
    const { rank, since } = rankOf(troubles, outcomes, rollup, now);
    const isEmpty = workload.members.size + controllers.length === 0;
    this.workloads.update(workload, {
      rank,
      since,
      labels: labelsOf(workload, members, settings.labels, lister),
      memberLabels: members.length === workload.members.size ? commonLabelsOf(members) : undefined,
      shown: members.length > 0 || rank <= Rank.Blocked || this.isSelected(controllers, outcomes),
      phase: rollup.phase,
      rollup: rank === Rank.Fine && size < LARGE ? undefined : rollup,
      troubles,
      outcomes,
      rollouts,
      spare: spareOf(desiredState),
      service: troubles && !isEmpty ? isService(workload.ref, controllers, workload.pods()) : workload.service,
      restsUntil: size < LARGE ? 0 : now + Math.ceil(size / MEMBERS_PER_SECOND),
    });

    const isGone = isEmpty && !troubles && !outcomes?.failure;
    if (isGone) this.workloads.remove(workload);
    const after = isGone ? undefined : snapshotOf(workload);
    const initial = now < clock.watchedSince(workload.namespace);
    const hasChanged = news.controllersChanged || !equal(before, after);
    return {
      transitions: hasChanged
        ? [...absences.transitions, { type: "workload", workload, before, after, initial }]
        : absences.transitions,
      requeueAt: Math.ceil(Math.min(dueAt, absences.requeueAt, unseen?.until ?? Infinity)),
      // A source that comes back can prove an absence only in a workload that is not whole.
      topics: isGone ? undefined : rank === Rank.Fine ? lister.topics : lister.allTopics(),
      wants: lister.wants,
      reads: readsOf(lister, rank === Rank.Stuck),
    };
  }

  /** Since when a failure counts as seen: from this start, or from when the saved state was last current. */
  private watchedSince({ namespace }: WorkloadEntry, now: Seconds): Seconds {
    const { clock, restored } = this.context;
    this.startedAt = Math.min(this.startedAt, clock.readyAt ?? now, now);
    return Math.min(restored.lastSeenAt(namespace) || Infinity, this.startedAt);
  }

  /** By member ID. */
  private wantedAbsences(
    { demands }: DesiredState,
    outcomes: Outcomes | undefined,
    lister: Lister,
  ): Map<string, WantedAbsence> {
    const wanted = new Map<string, WantedAbsence>();
    for (const [controller, { absences }] of demands) {
      for (const absence of absences) {
        const id = absenceId(controller.uid, absence.role);
        // A source that is behind may keep an absence, but never proves a new one.
        if (wanted.has(id) || (!this.context.members.get(id) && !this.isCurrent(controller, lister))) continue;
        const streak = streakOfAbsence(outcomes, controller);
        const witnessed = this.desiredStates.isWatching(controller, lister);
        wanted.set(id, { absence: streak ? { ...absence, streak } : absence, witnessed });
      }
      if (this.inbox.wasFoundLate(controller.uid) && this.isCurrent(controller, lister))
        this.inbox.markSeen(controller.uid);
    }
    return wanted;
  }

  /** A Deployment is judged by its ReplicaSets too. */
  private isCurrent(controller: Controller, lister: Lister): boolean {
    const resource = findResource(controller, this.context.cache.resources)?.resource ?? "";
    return lister.isCurrent(resource) && (resource !== deployments.resource || lister.isCurrent(replicaSets.resource));
  }

  private advanceSpell(
    workload: WorkloadEntry,
    rollup: Rollup,
    members: readonly MemberEntry[],
    news: News,
    lister: Lister,
  ): ReturnType<typeof advanceTroubles> {
    const { clock, restored, settings } = this.context;
    const now = clock.now();
    const outageSince = lister.outageSince(now);
    const lastSeenAt = Math.min(
      now,
      (clock.readyAt === undefined ? restored.lastSeenAt(workload.namespace) : outageSince) ?? now,
    );
    const hasMoved = news.movedOut && workload.members.size + workload.controllers.size === 0;
    const old = hasMoved || now - lastSeenAt > LONG_OUTAGE ? undefined : afterQueue(workload.troubles, rollup);
    const standing = news.progressed || now >= (old?.recoversAt ?? Infinity) ? afterProgress(old, now) : old;
    return advanceTroubles(standing, rollup, members, { now, lastSeenAt, slowAfter: settings.slowAfter });
  }

  /** Whether `--selector` would show the pods that it would make. */
  private isSelected(controllers: readonly Controller[], outcomes: Outcomes | undefined): boolean {
    const { selector } = this.context.settings;
    if (!selector) return controllers.length > 0 || outcomes?.template !== undefined;
    return selectsPodsOf(selector, controllers, outcomes?.template);
  }
}
