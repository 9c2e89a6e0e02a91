import { own } from "../../model/objects.js";
import { diagnoseAbsence } from "../../diagnose/index.js";
import type { Absence } from "../../model/diagnosis.js";
import { equal } from "../../model/equal.js";
import type { Labels, Seconds } from "../../model/values.js";
import { isFinished } from "../../model/vocabulary.js";
import type { Controller } from "../../workloads/demand.js";
import { marksOf } from "../../workloads/grouping.js";
import { isCronJob, isService } from "../../workloads/runs.js";
import { narrowed, survey, type DesiredState } from "../../workloads/desired-state.js";
import { Timeline } from "../members/timeline.js";
import type { Homes } from "../owner-index.js";
import { absenceId, controllerUidOf, MemberEntry } from "../members/member.js";
import { lostPodsOf, Review, streakOfAbsence } from "./outcomes.js";
import { Rank, Ranking } from "../ranking.js";
import { rollUp } from "./rollup.js";
import type { Roster } from "../members/member-store.js";
import type { Restored } from "../checkpoint.js";
import { LONG_OUTAGE } from "../../cache/source-health.js";
import { advanceTroubles, afterProgress, NO_LABELS, rankOf, type WorkloadEntry } from "./workload.js";
import { resourceOf, type World } from "../clock.js";

/** Adding up takes time in proportion to the members, so from this many on, changes are gathered for a second or more. */
const LARGE = 2000;
/** Each second of rest is for this many members: six seconds for 150,000. */
const MEMBERS_PER_SECOND = 25_000;

/** Brings one workload up to date: its absent members, its roll-up and its spell. */
export class Workloads {
  readonly ranking = new Ranking<WorkloadEntry>();
  /** Those that are not whole, or are in a spell. */
  readonly troubled = new Set<WorkloadEntry>();
  private startedAt?: Seconds;

  constructor(
    private readonly world: World,
    private readonly homes: Homes,
    private readonly roster: Roster,
    private readonly restored: Restored,
  ) {}

  survey(controllers: readonly Controller[], members: readonly MemberEntry[]): DesiredState {
    const { world } = this;
    const pods = members.map(({ pod }) => pod).filter((pod) => pod !== undefined);
    const surveyed = survey(controllers, pods, (controller) => ({
      events: world.events.about(controller.kind, controller),
      inView: (resource) => world.sight.wasListed(resource, controller.namespace),
      absentSince: (role) =>
        this.homes.members.get(absenceId(controller.uid, role))?.history.stateSince ??
        (this.hasWatched(controller) ? world.now() : undefined),
      lostPods: lostPodsOf(this.homes.workloadOf(controller.uid), controller.uid),
    }));
    const { selector } = world.settings;
    return selector ? narrowed(surveyed, pods, selector) : surveyed;
  }

  refresh(workload: WorkloadEntry): void {
    const { world } = this;
    if (this.homes.workloads.get(workload.id) !== workload) return;
    const now = world.now();
    if (now < workload.restsUntil) {
      world.workloadAgenda.schedule(workload, workload.restsUntil);
      return;
    }
    const size = Math.max(workload.members.size, workload.controllers.size);
    const large = size >= LARGE;
    if (large) workload.restsUntil = now + Math.ceil(size / MEMBERS_PER_SECOND);
    const controllers = [...workload.controllers.values()];
    const surveyed = this.survey(controllers, [...workload.members]);
    const review = new Review(world, workload, surveyed);
    this.refreshOutcomes(workload, review, now);
    const absencesDueAt = this.refreshAbsences(workload, surveyed, review);
    const members = [...workload.members].filter(({ hidden }) => !hidden);
    // A CronJob may have no Job left to show that its last run failed.
    const hasOnlyFailure = controllers.length === 0 && workload.outcomes?.failure && isCronJob(workload.ref);
    const rollup = rollUp(hasOnlyFailure ? { ...surveyed, phase: "Failed" } : surveyed, members);

    const { slowAfter, selector = () => true } = world.settings;
    const empty = workload.members.size + controllers.length === 0;
    const lastSeenAt = this.lastSeenAt(workload.namespace, now);
    const old = now - lastSeenAt > LONG_OUTAGE || (empty && workload.vacated) ? undefined : workload.troubles;
    const standing = workload.progressed || now >= (old?.recoversAt ?? Infinity) ? afterProgress(old, now) : old;
    const { troubles, dueAt } = advanceTroubles(standing, rollup, members, { now, lastSeenAt, slowAfter });
    const template = workload.outcomes?.template;
    const selected =
      members.length > 0 ||
      [...controllers.flatMap(marksOf), ...(template ? [template] : [])].some(({ labels }) => selector(labels));

    this.ranking.delete(workload);
    this.troubled.delete(workload);
    workload.troubles = troubles;
    workload.progressed = false;
    Object.assign(workload, rankOf(workload, rollup, now));
    workload.shown = selected || workload.rank <= Rank.Blocked;
    if (troubles && !empty)
      workload.service = isService(
        workload.ref,
        controllers,
        members.flatMap(({ pod }) => pod ?? []),
      );
    workload.rollup = workload.rank === Rank.Fine && !large ? undefined : rollup;
    workload.labels = this.labelsOf(workload, controllers, members);
    if (workload.shown) this.ranking.add(workload);
    if (workload.shown && workload.rank !== Rank.Fine) this.troubled.add(workload);
    if (!troubles && !workload.outcomes?.failure && empty) this.homes.close(workload);
    world.workloadAgenda.schedule(workload, Math.ceil(Math.min(dueAt, absencesDueAt)));
    // Its own absent members have just queued it again, for nothing.
    world.workloadAgenda.drop(workload);
  }

  private refreshOutcomes(workload: WorkloadEntry, review: Review, now: Seconds): void {
    const before = workload.outcomes;
    this.startedAt = Math.min(this.startedAt ?? this.world.readyAt ?? now, now);
    workload.outcomes = review.outcomes(
      Math.min(this.restored.savedAt(workload.namespace) || Infinity, this.startedAt),
    );
    if (workload.outcomes === before) return;
    this.world.revision++;
    if (equal(workload.outcomes?.streaks ?? {}, before?.streaks ?? {})) return;
    for (const member of workload.members) {
      if (member.pod && !isFinished(member.history.state)) this.world.podAgenda.push(member);
    }
  }

  private lastSeenAt(namespace: string, now: Seconds): Seconds {
    const { readyAt, sight } = this.world;
    const unseenSince = readyAt === undefined ? this.restored.savedAt(namespace) : sight.outageSince(namespace, now);
    return Math.min(unseenSince ?? now, now);
  }

  /** Whether pods that go missing now are seen to. */
  private hasWatched({ namespace, uid }: Controller): boolean {
    const { world } = this;
    if (this.homes.latecomers.has(uid)) return false;
    return world.readyAt !== undefined && world.sight.outageSince(namespace, world.now()) === undefined;
  }

  private refreshAbsences(workload: WorkloadEntry, { demands }: DesiredState, review: Review): Seconds {
    const wanted = new Set<string>();
    const open = new Set<string>();
    let dueAt = Infinity;
    for (const [controller, { absences, desired }] of demands) {
      if (desired > 0) open.add(controller.uid);
      for (const absence of absences) {
        const id = absenceId(controller.uid, absence.role);
        // A source that is behind may keep an absence, but never proves a new one.
        if (wanted.has(id) || (!this.homes.members.has(id) && !this.isCurrent(controller))) continue;
        wanted.add(id);
        const streak = streakOfAbsence(workload, controller);
        const subject = streak ? { ...absence, streak } : absence;
        dueAt = Math.min(dueAt, this.refreshAbsence(id, subject, this.hasWatched(controller), workload));
      }
      if (this.isCurrent(controller)) this.homes.latecomers.delete(controller.uid);
    }
    const next = review.nextRun();
    if (next) {
      const id = absenceId(next.uid);
      wanted.add(id);
      dueAt = Math.min(dueAt, this.refreshNextRun(id, next.absence, workload));
    }
    for (const member of workload.members) {
      if (member.pod || wanted.has(member.id)) continue;
      const uid = controllerUidOf(member) ?? "";
      const isNextRun = "controller" in member.subject && member.subject.controller.kind === "CronJob";
      const home = this.homes.workloadOf(uid) ?? workload;
      // One whose controller has moved keeps its clocks, and is taken along when that workload is looked at.
      if (home === workload) this.roster.remove(member, !open.has(uid) && !isNextRun);
      else this.roster.move(member, home);
    }
    return dueAt;
  }

  private isCurrent({ kind, namespace }: Controller): boolean {
    const resources = kind === "Deployment" ? ["deployments", "replicasets"] : [resourceOf(kind) ?? ""];
    return resources.every((resource) => this.world.sight.isCurrent(resource, namespace));
  }

  private refreshNextRun(id: string, absence: Absence, workload: WorkloadEntry): Seconds {
    const { behind } = absence;
    const known = this.homes.members.get(id)?.subject;
    const earlier = known && "behind" in known && known.behind?.job === behind?.job ? known.behind : undefined;
    // The event says only when the latest run was skipped.
    const since = Math.min(behind?.since ?? Infinity, earlier?.since ?? Infinity);
    const subject = behind ? { ...absence, behind: { ...behind, since } } : absence;
    return this.refreshAbsence(id, subject, true, workload);
  }

  /** An absence that holdup saw begin is dated from then, whatever the cluster's timestamps seem to prove. */
  private refreshAbsence(id: string, absence: Absence, watched: boolean, workload: WorkloadEntry): Seconds {
    const now = this.world.now();
    let member = this.homes.members.get(id) ?? this.restored.member(id, absence, workload, now);
    const isNew = !member;
    if (!member) {
      const proven = Math.min(absence.since ?? Infinity, absence.refusal?.since ?? Infinity);
      const at = watched ? now : Math.min(proven, now);
      member = new MemberEntry(id, absence, workload, new Timeline({ state: "Missing", at }), now);
      member.estimated = !watched && absence.since === undefined;
      member.witnessed = true;
    }
    const diagnosis = diagnoseAbsence(absence, member.history.stateSince, now, this.world.settings.slowAfter);
    const past = { steps: [], estimated: false };
    return this.roster.update(member, {
      subject: absence,
      workload,
      diagnosis,
      now,
      unseenSince: isNew ? 0 : undefined,
      past: () => past,
    });
  }

  /** From the controllers first, so that an alert's labels do not change as pods come and go. */
  private labelsOf(
    workload: WorkloadEntry,
    controllers: readonly Controller[],
    members: readonly MemberEntry[],
  ): Labels {
    const keys = this.world.settings.labels;
    if (keys.length === 0) return NO_LABELS;
    if (controllers.length + members.length === 0) return workload.labels;
    const isTop = ({ owner }: Controller): number => Number(!workload.controllers.has(owner?.uid ?? ""));
    const sources = [
      ...controllers.toSorted((a, b) => isTop(b) - isTop(a) || b.createdAt - a.createdAt).flatMap(marksOf),
      ...members.map(({ subject }) => subject),
      this.world.store.get("namespace", "namespaces", "", workload.namespace),
    ];
    const valueOf = (key: string): string | undefined =>
      own(sources.find((source) => own(source?.labels, key))?.labels, key);
    return Object.fromEntries(keys.flatMap((key) => [valueOf(key) ?? []].flat().map((value) => [key, value])));
  }
}
