import { diagnoseAbsence } from "../../diagnose/index.js";
import type { Absence, Diagnosis, Past } from "../../model/diagnosis.js";
import type { Seconds } from "../../model/values.js";
import type { Context } from "../context.js";
import { MemberEntry, type WorkloadEntry } from "../entries.js";
import { recheckAt, type Update } from "../members/member-store.js";
import { Timeline } from "../members/timeline.js";
import type { MemberTransition } from "../transition.js";

export interface WantedAbsence {
  readonly absence: Absence;
  /** holdup saw it begin, if it is new. */
  readonly witnessed: boolean;
}

/** Adds root causes to the diagnosis of an absent member. */
type Investigate = (diagnosis: Diagnosis, member: MemberEntry, subject: Absence) => Diagnosis;

const NO_PAST: Past = { steps: [], estimated: false };

/**
 * Makes a workload's `Missing` members those of `wanted`, which is by member ID. `wantsPods` says whether a controller
 * still wants any: if so, an absence that has ended was filled, and not given up.
 */
export function reconcileAbsences(
  context: Context,
  workload: WorkloadEntry,
  wanted: ReadonlyMap<string, WantedAbsence>,
  wantsPods: (controllerUid: string) => boolean,
  investigate: Investigate,
): { readonly transitions: MemberTransition[]; readonly requeueAt: Seconds } {
  const { members, owners } = context;
  const transitions: MemberTransition[] = [];
  let requeueAt = Infinity;
  for (const [id, each] of wanted) {
    const { member, update } = diagnose(context, workload, id, each, investigate);
    transitions.push(members.update(member, update));
    requeueAt = Math.min(requeueAt, recheckAt(member, update));
  }
  for (const member of workload.members) {
    const { subject, controllerUid = "" } = member;
    if (!("controller" in subject) || wanted.has(member.id)) continue;
    const home = owners.workloadOf(controllerUid) ?? workload;
    const departed = !wantsPods(controllerUid) && subject.controller.kind !== "CronJob";
    // One whose controller has moved follows it, and keeps its clocks.
    transitions.push(home === workload ? members.remove(member, departed) : members.move(member, home));
  }
  return { transitions, requeueAt };
}

function diagnose(
  { clock, members, restored, settings }: Context,
  workload: WorkloadEntry,
  id: string,
  wanted: WantedAbsence,
  investigate: Investigate,
): { member: MemberEntry; update: Update } {
  const now = clock.now();
  const known = members.get(id) ?? restored.takeMember(id, wanted.absence, workload, now);
  const subject = withFirstSkip(wanted.absence, known);
  const member = known ?? newMember(id, wanted, workload, now);
  const symptom = diagnoseAbsence(subject, member.timeline.stateSince, now, settings.slowAfter);
  const diagnosis = investigate(symptom, member, subject);
  return {
    member,
    update: { subject, workload, diagnosis, now, unseenSince: known ? undefined : 0, past: () => NO_PAST },
  };
}

/** An absence that holdup saw begin is dated from then, whatever the cluster's timestamps seem to prove. */
function newMember(
  id: string,
  { absence, witnessed }: WantedAbsence,
  workload: WorkloadEntry,
  now: Seconds,
): MemberEntry {
  const at = witnessed ? now : Math.min(absence.since ?? now, absence.refusal?.since ?? now, now);
  const member = new MemberEntry(id, absence, workload, new Timeline({ state: "Missing", at }), now);
  member.estimated = !witnessed && absence.since === undefined;
  member.witnessed = true;
  return member;
}

/** A CronJob's event says only when the latest run was skipped, so the member keeps the first time. */
function withFirstSkip(absence: Absence, known: MemberEntry | undefined): Absence {
  const { behind } = absence;
  const earlier = known && "behind" in known.subject ? known.subject.behind : undefined;
  return behind && earlier?.job === behind.job && earlier.since < behind.since
    ? { ...absence, behind: earlier }
    : absence;
}
