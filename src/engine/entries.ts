/** What the engine keeps of each member and each workload. The comments say who writes which part. */
import type { WorkloadRef } from "../model/answers.js";
import type { Absence, Finding } from "../model/diagnosis.js";
import type { Rollout } from "../model/rollout.js";
import type { Labels, Seconds } from "../model/values.js";
import { isFinished, type WorkloadPhase } from "../model/vocabulary.js";
import type { PodRecord } from "../resources/records.js";
import type { Controller } from "../workloads/demand.js";
import type { MemberSpell, Notes } from "./members/status.js";
import type { Timeline } from "./members/timeline.js";
import { Rank, type Ranked } from "./ranking.js";
import type { Outcomes, Rollup, Troubles } from "./workloads/status.js";

export const NO_LABELS: Labels = {};
const NO_LEADERS: readonly MemberEntry[] = [];

/** Once it is in the `MemberStore`, only that store writes to it. */
export class MemberEntry implements Ranked {
  /** Its place in the order of answers. These change only while it is out of the index. */
  rank: number = Rank.Fine;
  since = 0;
  name: string;
  readonly namespace: string;

  spell: MemberSpell | undefined = undefined;
  notes: Notes | undefined = undefined;
  /** The timeline rests on a guess. */
  estimated = false;
  wasReady = false;
  /** The timeline holds something that the cluster's timestamps could not give back. */
  witnessed = false;
  /** `--selector` leaves it out of every answer. */
  hidden = false;

  constructor(
    /** The pod's UID; for absent pods, their controller's and the role. */
    readonly id: string,
    public subject: PodRecord | Absence,
    public workload: WorkloadEntry,
    public timeline: Timeline,
    readonly firstSeenAt: Seconds,
  ) {
    this.name = subject.name;
    this.namespace = workload.namespace;
  }

  get pod(): PodRecord | undefined {
    return "uid" in this.subject ? this.subject : undefined;
  }

  get count(): number {
    return "count" in this.subject ? this.subject.count : 1;
  }

  /** An absent member's `id` begins with it. */
  get controllerUid(): string | undefined {
    return this.pod ? this.pod.owner?.uid : this.id.slice(0, this.id.lastIndexOf("/"));
  }

  get finding(): Finding | undefined {
    return this.spell?.finding ?? this.notes?.finalFinding;
  }

  /** Neither blocked, nor on its way anywhere. */
  get settled(): boolean {
    return !this.spell && (this.timeline.state === "Ready" || isFinished(this.timeline.state));
  }
}

export function absenceId(controllerUid: string, role = ""): string {
  return `${controllerUid}/${role}`;
}

export class WorkloadEntry implements Ranked {
  // Written by the `MemberStore`.
  readonly members = new Set<MemberEntry>();
  /** The few members that others wait for, such as a Ray head. */
  leaders = NO_LEADERS;
  /** Set only while all its members are shown and have these very labels. The reconciler sets it, and this store clears it. */
  memberLabels: Labels | undefined = undefined;

  // Written by the `OwnerIndex`.
  readonly controllers = new Map<string, Controller>();

  // Written by the `WorkloadStore`.
  rank: number = Rank.Fine;
  since = 0;
  labels = NO_LABELS;
  /** False until it has been reconciled, and where `--selector` hides all of it. */
  shown = false;
  /** Absent until it has been reconciled. */
  phase: WorkloadPhase | undefined = undefined;
  /** That of a small, healthy workload is not kept, but worked out when asked for. */
  rollup: Rollup | undefined = undefined;
  troubles: Troubles | undefined = undefined;
  outcomes: Outcomes | undefined = undefined;
  /** By the UID of the controller that makes the pods. Worked out only while a member is blocked or absent. */
  rollouts: Readonly<Record<string, Rollout>> | undefined = undefined;
  /** The UIDs of the pods that it is whole without. Nothing holds them up, since nothing waits for them. */
  spare: readonly string[] | undefined = undefined;
  /** Whether it is meant to keep running. Worked out only while it is in trouble. */
  service: boolean | undefined = undefined;
  /** A large workload is not reconciled again before this time. */
  restsUntil: Seconds = 0;

  constructor(
    readonly id: string,
    readonly namespace: string,
    readonly ref: WorkloadRef,
  ) {}

  get name(): string {
    return this.ref.name;
  }

  pods(): PodRecord[] {
    const pods: PodRecord[] = [];
    for (const { pod } of this.members) if (pod) pods.push(pod);
    return pods;
  }
}
