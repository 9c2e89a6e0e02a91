import { Subject } from "rxjs";
import type { Engine } from "../../engine/engine.js";
import type { MemberTransition, Transition, WorkloadTransition } from "../../engine/transition.js";
import { advanceCourse, courseAtStart, endingOf, exitOf, withExit } from "../../engine/workloads/incident-ending.js";
import { GAP } from "../../engine/workloads/spell.js";
import type { Rollup } from "../../engine/workloads/status.js";
import { workloadId } from "../../engine/workloads/workload-store.js";
import type { Course, Coverage, IncidentRecord } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import { isIntendedWait } from "../../model/vocabulary.js";
import type { IncidentSource } from "../../views/incidents.js";
import { CoverageLog } from "./coverage.js";
import { Meters } from "./meters.js";
import { closedAt, reachedThresholdAt, rewound, withCosts, withExplanation } from "./record.js";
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
  private readonly meters: Meters;
  /** Those that lasted when the state was saved, and whose workloads have not been seen since. */
  private readonly unconfirmed = new Set<IncidentEntry>();

  constructor(private readonly engine: Engine) {
    this.meters = new Meters(engine);
    this.coverageLog = new CoverageLog(engine, this.store.dropped);
    for (const record of engine.restored.incidents) {
      const entry = this.store.add(record);
      if (record.course) this.unconfirmed.add(entry);
    }
  }

  get ranking(): IncidentStore["ranking"] {
    // In a calm cluster no transition follows the late list of a namespace.
    const { engine } = this;
    if (this.unconfirmed.size > 0 && engine.clock.readyAt !== undefined && engine.dueAt() > engine.clock.now())
      this.endVanished();
    return this.store.ranking;
  }

  get size(): number {
    return this.store.size;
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

  private memberChanged(transition: MemberTransition): void {
    if (!transition.before?.spell && !transition.after?.spell) return;
    const { workload } = transition.before ?? transition.member;
    const entry = this.store.latestOf(workload.id);
    const wasAway = entry && (this.unconfirmed.has(entry) || entry.record.ending === "unseen");
    const leftAt = this.meters.follow(transition, wasAway ? entry.record.blockedUntil : 0);
    const course = entry?.record.course;
    if (leftAt === undefined || !course || !transition.before) return;
    const exit = exitOf(transition, transition.before, course, leftAt);
    this.store.update(entry, { ...entry.record, course: withExit(course, exit) });
  }

  private workloadChanged(transition: WorkloadTransition): void {
    const { workload, after } = transition;
    const entry = this.store.latestOf(workload.id);
    const isBlocked = after?.rollup?.blockedSince !== undefined;
    if (isBlocked) this.whileBlocked(transition, after.rollup, entry);
    else if (entry?.record.course) this.whileFree(transition, entry, entry.record.course);
    if (entry) this.unconfirmed.delete(entry);
    if (!isBlocked) this.meters.dropIfIdle(workload.id);
  }

  private whileBlocked(transition: WorkloadTransition, rollup: Rollup, latest: IncidentEntry | undefined): void {
    const { workload, before, after, initial } = transition;
    const { id, namespace, ref, labels } = workload;
    const now = this.engine.clock.now();
    const since = after?.troubles?.spell?.since ?? now;
    const entry = latest && this.goesOn(latest, since, rollup) ? latest : undefined;
    if (!entry && latest?.record.course) this.endForNext(latest, since);

    const old = entry && rewound(entry.record, now);
    const course = old?.course ? { ...old.course, settled: undefined } : courseAtStart(workload, rollup);
    const wasWatched = !initial && before?.blocked === true;
    const stuckAt = after?.stuck ? (wasWatched ? now : reachedThresholdAt(workload, now)) : undefined;
    const counted = withCosts(
      {
        ...(old ?? { id: incidentId(id, since), leading: "", blockers: [], culprits: [], rootCauses: [] }),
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
    // It lies in the future once the clock has been set back.
    if (!record.course && record.blockedUntil > this.engine.clock.now()) return false;
    if (since <= record.startedAt) return true;
    // A wait in a queue was no trouble, so what follows it is another incident.
    const leftQueue = record.blockers.every(isIntendedWait) && !blockers.some(isIntendedWait);
    // In a slow rollout each ready pod begins the spell anew, while some member is blocked throughout.
    const hadNoBreak = !record.ending && !this.wasUnseen(entry);
    return !leftQueue && (hadNoBreak || since < record.blockedUntil);
  }

  /** The next incident began at `since`. The meter may hold the costs of both. */
  private endForNext(entry: IncidentEntry, since: Seconds): void {
    const { record } = entry;
    const ending = this.wasUnseen(entry) ? "unseen" : "recovered";
    if (!record.ending) {
      const end = Math.min(since, this.lastSeenAt(entry));
      const costs = this.meters.get(workloadId(record.namespace, record.ref))?.takeUntil(end) ?? [];
      this.store.update(entry, closedAt(record, end, costs));
    }
    this.end(entry, ending);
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
      record = closedAt(rewound(record, now), endedAt, this.meters.get(workload.id)?.take(now) ?? []);
    }
    if (!old.settled) {
      const { blockedUntil } = record;
      const course = after?.rollup ? advanceCourse(old, workload, after.rollup, { now, blockedUntil }) : old;
      // After a restart the workload shows how it is now, and not how the incident ended.
      const ending = wasUnseen ? (record.ending ?? "unseen") : endingOf(record, course, workload, this.engine.cache);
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
