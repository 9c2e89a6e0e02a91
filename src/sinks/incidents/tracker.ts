import { Subject } from "rxjs";
import type { Engine } from "../../engine/engine.js";
import type { MemberEntry, WorkloadEntry } from "../../engine/entries.js";
import type { MemberSpell } from "../../engine/members/status.js";
import type { MemberSnapshot, MemberTransition, Transition, WorkloadTransition } from "../../engine/transition.js";
import { GAP } from "../../engine/workloads/spell.js";
import type { Rollup } from "../../engine/workloads/status.js";
import { workloadId } from "../../engine/workloads/workload-store.js";
import type { Course, Coverage, IncidentRecord } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import { isIntendedWait } from "../../model/vocabulary.js";
import type { IncidentSource } from "../../views/incidents.js";
import { isCronJob } from "../../workloads/runs.js";
import { CoverageLog } from "./coverage.js";
import { advanceCourse, courseAtStart, endingOf, withExit } from "./ending.js";
import { Meter } from "./meter.js";
import { reachedThresholdAt, withCosts, withExplanation } from "./record.js";
import { type IncidentEntry, incidentId, IncidentStore } from "./store.js";

export interface IncidentNews {
  /** An incident is `resumed` when a wait that is found late reaches back into it. */
  readonly what: "started" | "resumed" | "ended";
  readonly record: IncidentRecord;
}

/** Keeps one incident for each blocked spell of a workload. */
export class IncidentTracker implements IncidentSource {
  private readonly store = new IncidentStore();
  private readonly coverageLog: CoverageLog;
  readonly news$ = new Subject<IncidentNews>();
  /** By the workload's ID. */
  private readonly meters = new Map<string, Meter>();
  /** Those that lasted when the state was saved, and whose workloads have not been seen since. */
  private readonly unconfirmed = new Set<IncidentEntry>();

  constructor(private readonly engine: Engine) {
    this.coverageLog = new CoverageLog(engine, this.store.dropped);
    for (const record of engine.restored.incidents) {
      const entry = this.store.add(record);
      if (record.course) this.unconfirmed.add(entry);
    }
  }

  get ranking(): IncidentStore["ranking"] {
    return this.store.ranking;
  }

  get coverage(): Coverage {
    return this.coverageLog.current();
  }

  *all(): Generator<IncidentRecord> {
    for (const entry of this.store.all()) yield this.current(entry);
  }

  /** A record with its costs counted up to now. */
  current(entry: IncidentEntry): IncidentRecord {
    const { record } = entry;
    if (!record.course || record.ending || this.unconfirmed.has(entry)) return record;
    const blockedUntil = Math.max(record.blockedUntil, this.engine.clock.timeIn(record.namespace));
    const costs = this.meters.get(workloadId(record.namespace, record.ref))?.read(blockedUntil) ?? [];
    return { ...withCosts(record, costs), blockedUntil };
  }

  observe(transition: Transition): void {
    this.coverageLog.observe(transition);
    if (transition.type === "member") this.memberChanged(transition);
    if (transition.type === "workload") this.workloadChanged(transition);
    if (transition.type === "ready" || (transition.type === "workload" && !transition.initial)) this.endVanished();
  }

  private memberChanged({ member, before, after }: MemberTransition): void {
    const [was, is] = [before, after].map((each) => (each?.hidden ? undefined : each?.spell));
    if (!was && !is) return;
    const { clock, cache } = this.engine;
    const now = clock.now();
    // What is learnt just after an outage may have happened at any time in it.
    const at = was ? Math.max(was.since, cache.health.outageSince(member.namespace, now) ?? now) : now;
    if (before && was) this.meterOf(before.workload).count(was.finding.blocker, -before.count, at);
    if (after && is)
      this.meterOf(after.workload).count(is.finding.blocker, after.count, was ? at : this.uncountedSince(member, is));
    if (before && was && !is) this.noteExit(before, after, { since: was.since, at });
  }

  /** A spell that is inherited from earlier pods, or was saved, has been counted in part. */
  private uncountedSince({ timeline, workload }: MemberEntry, { since }: MemberSpell): Seconds {
    const entry = this.store.latestOf(workload.id);
    const saved = entry && this.unconfirmed.has(entry) ? entry.record.blockedUntil : 0;
    return Math.max(since, saved, timeline.lastClearedAt() ?? timeline.entries()[0]?.at ?? 0);
  }

  private noteExit(
    { workload, subject }: MemberSnapshot,
    after: MemberSnapshot | undefined,
    spell: { readonly since: Seconds; readonly at: Seconds },
  ): void {
    const entry = this.store.latestOf(workload.id);
    if (!entry?.record.course) return;
    const pod = "uid" in subject ? subject : undefined;
    const healed =
      pod !== undefined && after !== undefined && after.state !== "Terminating" && after.state !== "Failed";
    const run = isCronJob(workload.ref) ? pod?.owner?.uid : undefined;
    this.store.update(entry, { ...entry.record, course: withExit(entry.record.course, { ...spell, healed, run }) });
  }

  private meterOf({ id }: WorkloadEntry): Meter {
    const meter = this.meters.get(id) ?? new Meter();
    this.meters.set(id, meter);
    return meter;
  }

  private workloadChanged(transition: WorkloadTransition): void {
    const { workload, after } = transition;
    const entry = this.store.latestOf(workload.id);
    const isBlocked = after?.rollup?.blockedSince !== undefined;
    if (isBlocked) this.whileBlocked(transition, after.rollup, entry);
    else if (entry?.record.course) this.whileFree(transition, entry, entry.record.course);
    if (entry) this.unconfirmed.delete(entry);
    if (!isBlocked && this.meters.get(workload.id)?.isIdle) this.meters.delete(workload.id);
  }

  private whileBlocked(transition: WorkloadTransition, rollup: Rollup, latest: IncidentEntry | undefined): void {
    const { workload, before, after, initial } = transition;
    const { id, namespace, ref, labels } = workload;
    const now = this.engine.clock.now();
    const since = after?.troubles?.spell?.since ?? now;
    const entry = latest && this.goesOn(latest, since, rollup) ? latest : undefined;
    if (!entry && latest?.record.course) this.end(latest, this.wasUnseen(latest) ? "unseen" : "recovered");

    const old = entry?.record;
    const course = old?.course ? { ...old.course, settled: undefined } : courseAtStart(workload, rollup);
    const wasWatched = !initial && before?.blocked === true;
    const stuckAt = after?.stuck ? (wasWatched ? now : reachedThresholdAt(workload, now)) : undefined;
    const counted = withCosts(
      {
        ...(old ?? { id: incidentId(id, since), leading: "", blockers: [], rootCauses: [] }),
        ...{ namespace, ref, labels, blockedUntil: now, ending: undefined },
        startedAt: Math.min(old?.startedAt ?? since, since),
        stuckAt: old?.stuckAt ?? stuckAt,
        course: advanceCourse(course, workload, rollup, { now, blockedUntil: now }),
      },
      this.meters.get(id)?.take(now) ?? [],
    );
    const record = withExplanation(counted, rollup, now);
    if (entry) this.store.update(entry, record);
    else this.store.add(record);
    if (!old?.course) this.news$.next({ what: old ? "resumed" : "started", record });
  }

  /** Whether a spell that began at `since` is still the latest incident's. */
  private goesOn(entry: IncidentEntry, since: Seconds, { blockers }: Rollup): boolean {
    const { record } = entry;
    if (since <= record.startedAt) return true;
    // A wait in a queue was no trouble, so what follows it is another incident.
    const leftQueue = record.blockers.every(isIntendedWait) && !blockers.some(isIntendedWait);
    // In a slow rollout each ready pod begins the spell anew, while some member is blocked throughout.
    const hadNoBreak = !record.ending && !this.wasUnseen(entry);
    return !leftQueue && (hadNoBreak || since < record.blockedUntil);
  }

  private whileFree({ workload, after }: WorkloadTransition, entry: IncidentEntry, old: Course): void {
    const now = this.engine.clock.now();
    let { record } = entry;
    // Only a workload whose members have moved to another, such as an owner that was found late, goes without a break.
    const hasMoved =
      !after && !record.ending && (!old.rootUid || this.engine.owners.controller(old.rootUid) !== undefined);
    const wasUnseen = hasMoved || this.wasUnseen(entry);
    if (!record.ending) {
      const endedAt = after?.troubles?.spell?.endedAt ?? this.lastSeenAt(entry);
      const costs = this.meters.get(workload.id)?.take(now) ?? [];
      record = { ...withCosts(record, costs), blockedUntil: Math.max(endedAt, record.startedAt) };
    }
    if (!old.settled) {
      const { blockedUntil } = record;
      const course = after?.rollup ? advanceCourse(old, workload, after.rollup, { now, blockedUntil }) : old;
      // After a restart the workload shows how it is now, and not how the incident ended.
      const ending = wasUnseen ? (record.ending ?? "unseen") : endingOf(record, course, workload);
      const settled = wasUnseen || after?.phase === "Ready" || after?.phase === "Succeeded";
      record = { ...record, ending, course: { ...course, settled } };
    }
    this.store.update(entry, record);
    if (!after?.blocked) this.end(entry, "unseen");
  }

  /** holdup has just come back from a restart, or from an outage longer than a spell's breaks. */
  private wasUnseen(entry: IncidentEntry): boolean {
    return this.unconfirmed.has(entry) || this.engine.clock.now() - this.lastSeenAt(entry) > GAP;
  }

  /** Now, unless holdup has just come back. */
  private lastSeenAt(entry: IncidentEntry): Seconds {
    const now = this.engine.clock.now();
    if (this.unconfirmed.has(entry)) return entry.record.blockedUntil;
    return this.engine.cache.health.outageSince(entry.namespace, now) ?? now;
  }

  /** A workload that was deleted while holdup was stopped gives no transition. */
  private endVanished(): void {
    const { cache, workloads } = this.engine;
    for (const entry of this.unconfirmed) {
      const { namespace, ref } = entry.record;
      if (cache.health.isUnlisted(namespace) || workloads.get(workloadId(namespace, ref))) continue;
      this.end(entry, "unseen");
    }
  }

  /** `otherwise` is the ending of one that has had no break, in which a closer one would have been found. */
  private end(entry: IncidentEntry, otherwise: "unseen" | "recovered"): void {
    const record = { ...entry.record, ending: entry.record.ending ?? otherwise, course: undefined };
    this.unconfirmed.delete(entry);
    this.store.update(entry, record);
    this.news$.next({ what: "ended", record });
  }
}
