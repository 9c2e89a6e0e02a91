/** One member, and the clock rules that move it. */
import type { Absence, Diagnosis, Finding, OperatorReport, Past } from "../../model/diagnosis.js";
import type { Memory } from "../../model/memory.js";
import type { PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { clamp } from "../../text/time.js";
import { isFinished, type State } from "../../model/vocabulary.js";
import { Timeline } from "./timeline.js";
import { Rank, type Ranked } from "../ranking.js";
import { LONG_OUTAGE } from "../../cache/source-health.js";
import { GAP } from "../workloads/spell.js";
import type { WorkloadEntry } from "../workloads/workload.js";

/** An unbroken time of being blocked. */
export interface MemberSpell {
  readonly since: Seconds;
  readonly estimated: boolean;
  readonly finding: Finding;
  /** In seconds; Infinity for never. */
  readonly stuckAfter: number;
  readonly stuck: boolean;
}

/** What only members in some trouble have. */
export interface Notes {
  /** Why a finished member failed. */
  readonly finalFinding?: Finding;
  /** For a member that is being deleted: how it had failed before that. */
  readonly lastFailure?: Finding;
  readonly memory?: Memory;
  readonly operator?: OperatorReport;
  readonly schedulingError?: string;
  /** How it stood when deletion or failure cut its spell short, for the list of departed members. */
  readonly parting?: { readonly state: State; readonly spell: MemberSpell };
  /** The spell that a state file held, until the first diagnosis says whether it goes on. */
  readonly resumed?: Pick<MemberSpell, "since" | "estimated">;
}

/** When a diagnosis is made, and how well the time before it was watched. */
export interface Moment {
  readonly now: Seconds;
  /** Set when changes since then may have been missed; 0 for a member that is new to holdup. */
  readonly unseenSince?: Seconds;
  readonly past: () => Past;
}

export class MemberEntry implements Ranked {
  /** Set by the roster, while the member is out of its ranking. */
  rank: number = Rank.Fine;
  since = 0;
  name: string;

  spell: MemberSpell | undefined = undefined;
  notes: Notes | undefined = undefined;
  /** The history rests on a guess. */
  estimated = false;
  wasReady = false;
  /** The history holds something that the cluster's timestamps could not give back. */
  witnessed = false;
  hidden = false;

  constructor(
    /** The pod's UID; for absent pods, their controller's and the role. */
    readonly id: string,
    public subject: PodRecord | Absence,
    public workload: WorkloadEntry,
    public history: Timeline,
    readonly firstSeenAt: Seconds,
  ) {
    this.name = subject.name;
  }

  get namespace(): string {
    return this.workload.namespace;
  }

  get pod(): PodRecord | undefined {
    return "uid" in this.subject ? this.subject : undefined;
  }

  get count(): number {
    return "count" in this.subject ? this.subject.count : 1;
  }

  get finding(): Finding | undefined {
    return this.spell?.finding ?? this.notes?.finalFinding;
  }

  /** Neither blocked, nor on its way anywhere. */
  get settled(): boolean {
    return !this.spell && (this.history.state === "Ready" || isFinished(this.history.state));
  }
}

/** An absent member's `id` begins with it. */
export function controllerUidOf({ pod, id }: MemberEntry): string | undefined {
  return pod ? pod.owner?.uid : id.slice(0, id.lastIndexOf("/"));
}

export function absenceId(controllerUid: string, role = ""): string {
  return `${controllerUid}/${role}`;
}

/** Until when holdup saw nothing wrong with it. Nothing is known of a member that is new to holdup. */
export function fineUntil({ history }: MemberEntry, now: Seconds, unseenSince?: Seconds): Seconds | undefined {
  return unseenSince === 0 ? undefined : history.fineUntil(Math.min(unseenSince ?? now, now));
}

export function historyOf({ steps }: Past, now: Seconds): Timeline {
  const history = new Timeline(steps[0] ?? { state: "Scheduling", at: now });
  for (const step of steps) history.add(step);
  return history;
}

export function showsReady(state: State): boolean {
  return state === "Ready" || state === "NotReady";
}

function spellStart(
  member: MemberEntry,
  finding: Finding,
  { now, unseenSince }: Moment,
): Pick<MemberSpell, "since" | "estimated"> {
  const { history } = member;
  // The wait at a gate has a threshold of its own, and must not count towards the next blocker's.
  const leavesGate = history.state === "Gated" && finding.blocker.type !== "Gated";
  const spell = leavesGate ? undefined : (member.spell ?? member.notes?.resumed);
  if (finding.inherited) return { since: Math.min(finding.since, spell?.since ?? now, now), estimated: false };
  const forgotten = unseenSince !== undefined && now - unseenSince > LONG_OUTAGE && finding.since > unseenSince + GAP;
  if (spell && !forgotten) return { since: Math.min(spell.since, now), estimated: spell.estimated };
  // A guess is not needed for what began under holdup's eyes.
  if (finding.estimated && unseenSince === undefined) return { since: now, estimated: false };
  // No timestamp can date a spell from before holdup last saw the member well.
  const floor = Math.max(
    history.lastClearedAt() ?? history.entries()[0]?.at ?? 0,
    fineUntil(member, now, unseenSince) ?? 0,
    leavesGate ? (unseenSince ?? now) : 0,
  );
  const since = clamp(Math.floor(finding.since), Math.max(floor, finding.estimated ? (unseenSince ?? 0) : 0), now);
  return { since, estimated: finding.estimated };
}

type Timing = Pick<MemberSpell, "since" | "stuckAfter" | "finding">;

/** The member is not stuck before this time, however long it has been blocked. */
export function patientUntil({ since, stuckAfter, finding }: Timing): Seconds {
  return (finding.provenUntil ?? Infinity) < since + stuckAfter ? Infinity : (finding.patientUntil ?? 0);
}

export function stuckAt(spell: Timing): Seconds {
  return Math.max(spell.since + spell.stuckAfter, patientUntil(spell));
}

function spellOf(member: MemberEntry, finding: Finding, stuckAfter: number, moment: Moment): MemberSpell {
  const { since, estimated } = spellStart(member, finding, moment);
  return { since, estimated, finding, stuckAfter, stuck: moment.now >= stuckAt({ since, stuckAfter, finding }) };
}

/** Moves a member's history and spell on to a new diagnosis. */
export function advance(member: MemberEntry, { state, finding }: Diagnosis, stuckAfter: number, moment: Moment): void {
  const { now, unseenSince } = moment;
  const { history } = member;
  history.rewind(now);
  const spell = finding && !isFinished(state) ? spellOf(member, finding, stuckAfter, moment) : undefined;

  let at = now;
  if (unseenSince !== undefined) {
    const missed =
      state === history.state
        ? []
        : moment.past().steps.filter((step) => step.at >= Math.max(unseenSince, history.stateSince));
    for (const step of missed) {
      history.add(step);
      member.wasReady ||= showsReady(step.state);
    }
    if (state === history.state && (missed.length > 0 || (finding && !member.finding) || unseenSince === 0))
      at = Math.max(history.stateSince, spell?.since ?? 0);
  }
  if (history.add({ state, at, blocker: finding?.blocker }) && unseenSince !== 0) member.witnessed = true;
  member.wasReady ||= showsReady(state);
  member.spell = spell;
}
