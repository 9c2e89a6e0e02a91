import type { Diagnosis } from "../../model/diagnosis.js";
import { equal } from "../../model/equal.js";
import { UidMap } from "../../model/uid-map.js";
import type { Seconds } from "../../model/values.js";
import { isFinished } from "../../model/vocabulary.js";
import { leads } from "../../workloads/adapters/index.js";
import type { Clock } from "../clock.js";
import type { MemberEntry, WorkloadEntry } from "../entries.js";
import { Rank } from "../ranking.js";
import { type Settings, stuckAfter } from "../settings.js";
import type { MemberSnapshot, MemberTransition } from "../transition.js";
import { MemberIndex } from "./member-index.js";
import { advance, type Moment, stuckAt } from "./spell.js";
import type { Notes } from "./status.js";

/** What a reconciler has found out about a member. */
export interface Update extends Moment, Pick<Notes, "operator" | "schedulingError"> {
  readonly subject: MemberEntry["subject"];
  readonly workload: WorkloadEntry;
  readonly diagnosis: Diagnosis;
}

/** Every member. Each write keeps the index and the workload's own list in step, and gives a transition. */
export class MemberStore {
  readonly index = new MemberIndex();
  private readonly byId = new UidMap<MemberEntry>();

  constructor(
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  get size(): number {
    return this.byId.size;
  }

  get(id: string): MemberEntry | undefined {
    return this.byId.get(id);
  }

  all(): Iterable<MemberEntry> {
    return this.byId.values();
  }

  /** Adds the member, in place of any other of its ID. */
  update(member: MemberEntry, update: Update): MemberTransition {
    const { settings } = this;
    const { subject, workload, diagnosis } = update;
    const known = this.byId.get(member.id);
    const before = known && snapshotOf(known);
    if (known) this.unindex(known);
    if (known && (known !== member || known.workload !== workload)) leave(known);

    const lastBlocked = member.spell && { state: member.timeline.state, spell: member.spell };
    const blocker = diagnosis.finding?.blocker;
    member.subject = subject;
    advance(member, diagnosis, blocker ? stuckAfter(settings, blocker, subject.annotations) : Infinity, update);
    member.notes = notesOf(member, update, lastBlocked);
    member.hidden = settings.selector?.(subject.labels) === false;
    this.byId.set(member.id, member);
    join(member, workload);
    this.reindex(member);
    return this.transition(member, before, snapshotOf(member));
  }

  move(member: MemberEntry, to: WorkloadEntry): MemberTransition {
    const before = snapshotOf(member);
    leave(member);
    join(member, to);
    return this.transition(member, before, snapshotOf(member));
  }

  remove(member: MemberEntry, departed: boolean): MemberTransition {
    const before = snapshotOf(member);
    this.unindex(member);
    this.byId.delete(member.id);
    leave(member);
    return { ...this.transition(member, before, undefined), departed };
  }

  private transition(member: MemberEntry, before?: MemberSnapshot, after?: MemberSnapshot): MemberTransition {
    const initial = this.clock.now() < this.clock.watchedSince(member.namespace);
    return { type: "member", member, before, after, initial };
  }

  private reindex(member: MemberEntry): void {
    const { spell } = member;
    member.rank = spell ? (spell.stuck ? Rank.Stuck : Rank.Blocked) : Rank.Fine;
    member.since = spell?.since ?? 0;
    member.name = member.subject.name;
    if (!member.hidden) this.index.update("add", member);
  }

  private unindex(member: MemberEntry): void {
    if (!member.hidden) this.index.update("delete", member);
  }
}

/** When a member that has just been updated must be looked at again: when its diagnosis may change, or it is stuck. */
export function recheckAt({ spell }: MemberEntry, { diagnosis, now }: Update): Seconds {
  const dueAt = Math.min(diagnosis.recheckAt ?? Infinity, spell && !spell.stuck ? stuckAt(spell) : Infinity);
  return Math.max(Math.ceil(dueAt), now + 1);
}

/** A member is often diagnosed again with the same outcome. */
export function isChange({ before, after }: MemberTransition): boolean {
  if (!before || !after || before.workload !== after.workload) return true;
  return before.state !== after.state || !equal(before, after);
}

function snapshotOf(member: MemberEntry): MemberSnapshot {
  const { workload, subject, count, hidden, timeline, wasReady, spell, finding, notes } = member;
  const { state, stateSince } = timeline;
  const leads = workload.leaders.includes(member);
  return { workload, count, hidden, leads, state, stateSince, wasReady, spell, finding, notes, subject };
}

function join(member: MemberEntry, workload: WorkloadEntry): void {
  member.workload = workload;
  workload.members.add(member);
  if (workload.memberLabels !== member.subject.labels) workload.memberLabels = undefined;
  setLeading(member, member.pod !== undefined && leads(member.pod));
}

function leave(member: MemberEntry): void {
  member.workload.members.delete(member);
  setLeading(member, false);
}

function setLeading(member: MemberEntry, leading: boolean): void {
  const { workload } = member;
  if (leading === workload.leaders.includes(member)) return;
  workload.leaders = leading ? [...workload.leaders, member] : workload.leaders.filter((each) => each !== member);
}

function notesOf({ notes }: MemberEntry, update: Update, blocked: Notes["lastBlocked"]): Notes | undefined {
  const { diagnosis, operator, schedulingError } = update;
  const { state, finding, memory } = diagnosis;
  const finalFinding = isFinished(state) ? finding : undefined;
  const isCutShort = state === "Terminating" || state === "Failed";
  const lastBlocked = isCutShort
    ? (notes?.lastBlocked ?? (blocked?.state === "Terminating" ? undefined : blocked))
    : undefined;
  const lastFailure =
    state === "Terminating" ? (notes?.lastFailure ?? notes?.finalFinding ?? diagnosis.lastCrash) : undefined;
  const any = finalFinding ?? lastFailure ?? memory ?? operator ?? schedulingError ?? lastBlocked;
  return any === undefined ? undefined : { finalFinding, lastFailure, memory, operator, schedulingError, lastBlocked };
}
