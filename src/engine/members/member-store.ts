import { Subject } from "rxjs";
import type { Member, MemberDetail } from "../../model/answers.js";
import type { Diagnosis } from "../../model/diagnosis.js";
import type { Duration } from "../../model/measures.js";
import type { Labels, Seconds } from "../../model/values.js";
import { isFinished } from "../../model/vocabulary.js";
import { leads } from "../../workloads/adapters/index.js";
import { topics } from "../dependencies.js";
import type { Homes } from "../owner-index.js";
import { advance, type MemberEntry, type Moment, type Notes, stuckAt } from "./member.js";
import { MemberIndex } from "./member-index.js";
import { describeDeparted } from "../../views/member.js";
import { noteDeletedPod } from "../workloads/outcomes.js";
import { Rank } from "../ranking.js";
import { stuckAfter } from "../settings.js";
import type { WorkloadEntry } from "../workloads/workload.js";
import type { World } from "../clock.js";

const MAX_DEPARTED = 1000;

export interface Departed {
  readonly member: MemberDetail;
  /** All of the pod's labels, for selectors. */
  readonly labels: Labels;
}

/** A member's new standing. */
export interface Update extends Moment, Pick<Notes, "operator" | "schedulingError"> {
  readonly subject: MemberEntry["subject"];
  readonly workload: WorkloadEntry;
  readonly diagnosis: Diagnosis;
}

/** Every change to a member goes through here, which keeps the order, the totals and the counters in step with it. */
export class Roster {
  readonly index = new MemberIndex();
  /** Oldest first. */
  readonly departed: Departed[] = [];
  readonly durations = new Subject<Duration>();

  constructor(
    private readonly world: World,
    private readonly homes: Homes,
  ) {}

  /** Adds the member if it is new. Returns when it must be looked at again. */
  update(member: MemberEntry, update: Update): Seconds {
    const { world } = this;
    const { subject, workload, diagnosis } = update;
    const known = this.homes.members.get(member.id) === member;
    const { state, stateSince } = member.history;
    const before = {
      state,
      stateSince,
      wasReady: member.wasReady,
      spell: member.spell,
      blocker: member.finding?.blocker,
    };
    if (known) this.withdraw(member);

    member.subject = subject;
    const blocker = diagnosis.finding?.blocker;
    advance(member, diagnosis, blocker ? stuckAfter(world.settings, blocker, subject.annotations) : Infinity, update);
    member.notes = notesOf(member, update, before.spell && { state, spell: before.spell });
    member.hidden = world.settings.selector?.(subject.labels) === false;
    if (!known || member.workload !== workload) this.move(member, workload);
    this.setLeading(member, member.pod !== undefined && leads(member.pod));
    this.enrol(member);
    world.workloadAgenda.push(workload);
    const hasArrived = !before.wasReady && (member.wasReady || diagnosis.state === "Succeeded") && !member.spell;
    if (known && hasArrived && state !== diagnosis.state && member.history.lastClearedAt() !== undefined) {
      workload.progressed = true;
    }

    const news = blocker?.type !== before.blocker?.type || blocker?.cause !== before.blocker?.cause;
    if (news || state !== diagnosis.state) world.revision++;
    // What the first list finds feeds neither counters nor histograms.
    const watchedSince = world.watchedSince(member.namespace);
    if (watchedSince <= update.now && !member.hidden) {
      if (news && blocker) world.tallies.countBlocker(member.namespace, blocker, member.count);
      if (!known || state !== diagnosis.state) this.measure(member, known ? before : undefined, watchedSince);
    }
    const { spell } = member;
    const dueAt = Math.min(diagnosis.recheckAt ?? Infinity, spell && !spell.stuck ? stuckAt(spell) : Infinity);
    return Math.max(Math.ceil(dueAt), update.now + 1);
  }

  /** `abandoned` is false for absent pods that have at last been created: those did not depart. */
  remove(member: MemberEntry, abandoned: boolean): void {
    const { workload, namespace } = member;
    const departed = abandoned && !member.hidden ? describeDeparted(member, this.world, this.homes) : undefined;
    if (departed) this.depart({ member: departed, labels: member.subject.labels });
    if (abandoned) noteDeletedPod(member, this.world.clock(namespace));
    this.withdraw(member);
    this.homes.members.delete(member.id);
    workload.members.delete(member);
    workload.vacated = false;
    this.setLeading(member, false);
    this.world.workloadAgenda.push(workload);
    this.world.revision++;
    const { state, stateSince } = member.history;
    if (state === "Terminating" && !member.hidden && stateSince >= this.world.watchedSince(namespace)) {
      this.durations.next({
        workload: workload.ref,
        state,
        seconds: Math.max(0, this.world.clock(namespace) - stateSince),
      });
    }
  }

  depart(departed: Departed): void {
    if (this.departed.push(departed) > MAX_DEPARTED) this.departed.shift();
  }

  move(member: MemberEntry, to: WorkloadEntry): void {
    const from = member.workload.members.delete(member) ? member.workload : undefined;
    this.setLeading(member, false);
    member.workload = to;
    to.members.add(member);
    this.homes.members.set(member.id, member);
    this.world.workloadAgenda.push(to);
    this.homes.wake(topics.arrival(member.id));
    if (!from) return;
    from.vacated = true;
    this.world.workloadAgenda.push(from);
  }

  private setLeading(member: MemberEntry, leading: boolean): void {
    const { workload } = member;
    if (leading === workload.leaders.includes(member)) return;
    workload.leaders = leading ? [...workload.leaders, member] : workload.leaders.filter((each) => each !== member);
    this.homes.wake(topics.leaders(workload.id));
  }

  private enrol(member: MemberEntry): void {
    const { spell } = member;
    member.rank = spell ? (spell.stuck ? Rank.Stuck : Rank.Blocked) : Rank.Fine;
    member.since = spell?.since ?? 0;
    member.name = member.subject.name;
    if (member.hidden) return;
    this.index.update("add", member);
    this.world.tallies.count(member, 1);
  }

  private withdraw(member: MemberEntry): void {
    if (member.hidden) return;
    this.index.update("delete", member);
    this.world.tallies.count(member, -1);
  }

  /** Reports the states that a member has left, if they began under holdup's eyes. */
  private measure(
    member: MemberEntry,
    before: (Pick<Member, "state"> & { stateSince: Seconds; wasReady: boolean }) | undefined,
    watchedSince: Seconds,
  ): void {
    const { history, pod, workload } = member;
    const steps = before
      ? [
          { state: before.state, at: before.stateSince },
          { state: history.state, at: history.stateSince },
        ]
      : history.entries();
    steps.forEach(({ state, at }, index) => {
      const next = steps[index + 1];
      if (!next || next.state === state || at < watchedSince || isFinished(state)) return;
      this.durations.next({ workload: workload.ref, state, seconds: next.at - at });
    });
    if (pod && pod.createdAt >= watchedSince && history.state === "Ready" && !before?.wasReady) {
      this.durations.next({ workload: workload.ref, seconds: Math.max(0, history.stateSince - pod.createdAt) });
    }
  }
}

function notesOf(
  member: MemberEntry,
  { diagnosis, operator, schedulingError }: Update,
  last: Notes["parting"],
): Notes | undefined {
  const { state, finding, memory } = diagnosis;
  const finalFinding = isFinished(state) ? finding : undefined;
  const cutShort = state === "Terminating" || state === "Failed";
  const parting = cutShort ? (member.notes?.parting ?? (last?.state === "Terminating" ? undefined : last)) : undefined;
  const earlier = member.notes?.lastFailure ?? member.notes?.finalFinding;
  const lastFailure = state === "Terminating" ? (earlier ?? diagnosis.lastCrash) : undefined;
  const any = finalFinding ?? lastFailure ?? memory ?? operator ?? schedulingError ?? parting;
  return any === undefined ? undefined : { finalFinding, lastFailure, memory, operator, schedulingError, parting };
}
