import type { WorkloadRef } from "../model/answers.js";
import type { PodRecord } from "../resources/records.js";
import type { Controller } from "../workloads/demand.js";
import { rootWorkload } from "../workloads/grouping.js";
import { topics } from "./dependencies.js";
import type { MemberEntry } from "./members/member.js";
import { noteDeletedRun } from "./workloads/outcomes.js";
import { WorkloadEntry, workloadId } from "./workloads/workload.js";
import { resourceOf, type World } from "./clock.js";

/** A watch brings a new object within this many seconds. */
const NEWBORN = 10;

/**
 * Which workload each object belongs to. An object lives where its owner does, so a controller and its pods are never
 * apart, and a cycle of owners settles in the first home that one of them got.
 */
export class Homes {
  readonly workloads = new Map<string, WorkloadEntry>();
  /** Every member, by `id`. */
  readonly members = new Map<string, MemberEntry>();
  /** The kinds that have workloads, by `KIND.GROUP`. */
  readonly kinds = new Map<string, { readonly group: string; readonly kind: string; workloads: number }>();
  /** Controllers that were old at first sight, as those of a resource that was found late are, until they are surveyed. */
  readonly latecomers = new Set<string>();
  private readonly ofController = new Map<string, WorkloadEntry>();

  constructor(private readonly world: World) {}

  controller(uid: string | undefined): Controller | undefined {
    return uid === undefined ? undefined : this.ofController.get(uid)?.controllers.get(uid);
  }

  workloadOf(uid: string): WorkloadEntry | undefined {
    return this.ofController.get(uid) ?? this.members.get(uid)?.workload;
  }

  open(namespace: string, ref: WorkloadRef): WorkloadEntry {
    const id = workloadId(namespace, ref);
    let workload = this.workloads.get(id);
    if (!workload) {
      workload = new WorkloadEntry(id, namespace, ref);
      this.workloads.set(id, workload);
      this.countKind(ref, 1);
    }
    return workload;
  }

  close(workload: WorkloadEntry): void {
    if (this.workloads.delete(workload.id)) this.countKind(workload.ref, -1);
  }

  /** Of any kind. */
  named(namespace: string, name: string): WorkloadEntry[] {
    return [...this.kinds.values()].flatMap(
      (kind) => this.workloads.get(workloadId(namespace, { ...kind, name })) ?? [],
    );
  }

  /** `awaits` is told the topic of an owner that may yet arrive. */
  homeOf(record: PodRecord | Controller, awaits: (topic: string) => void): WorkloadEntry {
    const { owner, namespace } = record;
    if (owner && owner.uid !== record.uid) {
      const home = this.workloadOf(owner.uid);
      const watched = resourceOf(owner.kind) !== undefined;
      // Few pods own anything, so theirs say so, and a pod that moves need not search its workload for them.
      if (watched && (!home || owner.kind === "Pod")) awaits(topics.arrival(owner.uid));
      if (home?.namespace === namespace) return home;
      const kept = watched ? this.homeUnder(owner.uid, record.uid) : undefined;
      if (kept) return kept;
    }
    return this.open(namespace, rootWorkload(record, this.world.settings.groupings));
  }

  /** What outlives its owner, as the pods of a CronJob's replaced Job do for a moment, stays where it is. */
  private homeUnder(ownerUid: string, uid: string): WorkloadEntry | undefined {
    const known = this.controller(uid) ?? this.members.get(uid)?.pod;
    return known?.owner?.uid === ownerUid ? this.workloadOf(uid) : undefined;
  }

  putController(controller: Controller): void {
    const { uid } = controller;
    const awaited = new Set<string>();
    const [before, after] = [this.ofController.get(uid), this.homeOf(controller, (topic) => awaited.add(topic))];
    this.world.dependencies.set(uid, awaited);
    before?.controllers.delete(uid);
    after.controllers.set(uid, controller);
    this.ofController.set(uid, after);
    this.world.workloadAgenda.push(after);
    if (before === after) return;
    if (before) before.vacated = true;
    else if (controller.createdAt < this.world.now() - NEWBORN) this.latecomers.add(uid);
    this.moved(uid, before);
  }

  deleteController(controller: Controller): void {
    const { uid } = controller;
    const home = this.ofController.get(uid);
    if (!home) return;
    noteDeletedRun(home, controller);
    home.controllers.delete(uid);
    home.vacated = false;
    this.ofController.delete(uid);
    this.latecomers.delete(uid);
    this.world.dependencies.set(uid);
    this.world.workloadAgenda.push(home);
  }

  /** A controller has come or changed its workload: what it owns must follow. */
  private moved(uid: string, from: WorkloadEntry | undefined): void {
    this.wake(topics.arrival(uid));
    if (!from) return;
    this.world.workloadAgenda.push(from);
    for (const member of from.members) if (member.pod?.owner?.uid === uid) this.world.podAgenda.push(member);
    for (const child of [...from.controllers.values()]) if (child.owner?.uid === uid) this.putController(child);
  }

  /** Has all that depends on a topic looked at again. */
  wake(topic: string): void {
    for (const uid of this.world.dependencies.readersOf(topic)) {
      const [member, controller] = [this.members.get(uid), this.controller(uid)];
      if (member) this.world.podAgenda.push(member);
      else if (controller) this.putController(controller);
    }
  }

  private countKind({ group, kind }: WorkloadRef, by: 1 | -1): void {
    const key = `${kind}.${group}`;
    const entry = this.kinds.get(key) ?? { group, kind, workloads: 0 };
    if ((entry.workloads += by) > 0) this.kinds.set(key, entry);
    else this.kinds.delete(key);
  }
}
