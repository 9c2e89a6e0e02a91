import type { SchedulerLike } from "rxjs";
import type { Change, Scope } from "../resources/changes.js";
import type { EventRecord, PodRecord } from "../resources/records.js";
import type { Identity, Seconds } from "../model/values.js";
import type { Task } from "./work-queue.js";
import { topics } from "./dependencies.js";
import { hasMovedPast } from "../cache/event-store.js";
import { Homes } from "./owner-index.js";
import { Pods } from "./members/pod-reconciler.js";
import { Roster } from "./members/member-store.js";
import { Restored, type SavedState } from "./checkpoint.js";
import type { Settings } from "./settings.js";
import type { StoredRecord } from "../cache/record-store.js";
import { workloadId } from "./workloads/workload.js";
import { Workloads } from "./workloads/workload-reconciler.js";
import { resourceOf, World } from "./clock.js";

/** One turn of work, in pods diagnosed: about 10 ms. Counting a member into its workload costs a tenth of one. */
const TURN = 400;

export interface TrackerOptions {
  readonly settings: Settings;
  readonly scheduler: SchedulerLike;
  readonly saved?: SavedState;
  /** Told when one object could not be handled. All others go on. */
  readonly onError: (error: unknown, object: string) => void;
}

/** Takes changes in, and routes each to the members and workloads that it concerns. */
export class Tracker {
  readonly world: World;
  readonly homes: Homes;
  readonly roster: Roster;
  readonly workloads: Workloads;
  private readonly pods: Pods;
  readonly restored: Restored;
  /** Until then nothing is diagnosed, so that the first picture does not depend on the order of the lists. */
  private synced = false;

  constructor(private readonly options: TrackerOptions) {
    this.world = new World(options.settings, options.scheduler, (resource, before, after) => {
      this.recordChanged(resource, before, after);
    });
    this.restored = new Restored(options.saved);
    this.homes = new Homes(this.world);
    this.roster = new Roster(this.world, this.homes);
    this.pods = new Pods(this.world, this.homes, this.roster, this.restored);
    this.workloads = new Workloads(this.world, this.homes, this.roster, this.restored);
  }

  apply(change: Change): void {
    const { store } = this.world;
    switch (change.type) {
      case "put":
        if (change.record.type === "event") this.addEvent(change.record);
        else store.put(change.resource, change.record);
        return;
      case "delete":
        store.delete(change.resource, change);
        return;
      case "synced":
        this.sync();
        return;
      default:
        if (change.type === "listed") store.endList(change);
        else if (change.type === "listing" || change.status === "absent") store.beginList(change);
        if (change.type === "source" && change.status === "absent") store.endList(change);
        if (this.world.sight.apply(change, this.world.now()) && this.synced) this.sightChanged(change);
    }
  }

  /** When there is work to do: 0 for now, Infinity for never. */
  dueAt(): Seconds {
    const { podAgenda, workloadAgenda, readyAt } = this.world;
    if (!this.synced) return Infinity;
    return readyAt === undefined || this.world.wasSetBack ? 0 : Math.min(podAgenda.dueAt(), workloadAgenda.dueAt());
  }

  /** Does one turn of the work that is due. Pods come first, so that a workload never misses one that is there. */
  work(): void {
    const { world } = this;
    const now = world.now();
    if (world.wasSetBack) this.rewind(now);
    for (let cost = 0; cost < TURN; cost++) {
      const pod = world.podAgenda.take(now);
      if (pod) {
        if (this.isBlind(pod)) world.podAgenda.park(pod);
        else
          this.guarded(pod, () => {
            this.pods.refresh(pod);
          });
        continue;
      }
      const workload = world.workloadAgenda.take(now);
      if (!workload) {
        world.readyAt ??= now;
        if (!world.sight.namespaces().some(({ namespace }) => world.sight.isUnlisted(namespace)))
          this.restored.discard();
        return;
      }
      if (this.isBlind(workload)) world.workloadAgenda.park(workload);
      else
        this.guarded(workload, () => {
          this.workloads.refresh(workload);
        });
      cost += workload.members.size / 10;
    }
  }

  private isBlind({ namespace }: Task): boolean {
    const { readyAt, sight } = this.world;
    return readyAt === undefined ? sight.isUnlisted(namespace) : sight.blindSince(namespace) !== undefined;
  }

  /** Each member and workload moves its own times out of the future when it is looked at. */
  private rewind(now: Seconds): void {
    const { world, homes } = this;
    world.wasSetBack = false;
    world.readyAt &&= Math.min(world.readyAt, now);
    world.revision++;
    for (const member of homes.members.values()) if (member.pod) world.podAgenda.push(member);
    for (const workload of homes.workloads.values()) {
      workload.restsUntil = 0;
      world.workloadAgenda.push(workload);
    }
  }

  private guarded(task: Task & { readonly name: string }, action: () => void): void {
    try {
      action();
    } catch (error) {
      this.options.onError(error, `${task.namespace}/${task.name}`);
    }
  }

  private sync(): void {
    if (this.synced) return;
    this.synced = true;
    this.world.sight.leaveOutUnlisted(this.world.now(), (namespace) => this.restored.savedAt(namespace));
    for (const event of this.restored.events) this.addEvent(event);
    this.restored.reopen(this.world, this.homes, this.roster);
  }

  /** A pod's own change is handled at once, so that a blocker is counted however short it is. */
  private podChanged({ uid, namespace, name }: PodRecord): void {
    const task = { id: uid, namespace, name };
    if (this.world.readyAt === undefined) this.world.podAgenda.push(task);
    else if (this.isBlind(task)) this.world.podAgenda.park(task);
    else
      this.guarded(task, () => {
        this.pods.refresh(task);
      });
  }

  private recordChanged(resource: string, before: StoredRecord | undefined, after: StoredRecord | undefined): void {
    const { homes } = this;
    const record = after ?? before;
    if (!record) return;
    this.tidyEvents(record, after === undefined);
    switch (record.type) {
      case "pod":
        this.podChanged(record);
        for (const { claim } of record.spec.claims) homes.wake(topics.claimUsers(record.namespace, claim));
        return;
      case "controller":
      case "custom":
        if (after) homes.putController(record);
        else homes.deleteController(record);
        break;
      case "cronJob":
        this.refreshCronJob(record);
        return;
      case "node":
        homes.wake(topics.any(resource));
        break;
      case "attachment":
        homes.wake(topics.attachments(record.volume ?? ""));
        break;
      case "namespace":
        if (before && this.synced) this.refreshWorkloads(record.name);
        break;
      case "claim":
    }
    homes.wake(topics.object(resource, record.namespace, record.name));
  }

  private tidyEvents(record: StoredRecord, gone: boolean): void {
    const kind = "kind" in record ? record.kind : record.type === "pod" ? "Pod" : "PersistentVolumeClaim";
    if (record.namespace === "") return;
    if (gone) this.world.events.forget(kind, record);
    else this.world.events.settle(kind, record, (event) => record.type === "pod" && hasMovedPast(record, event));
  }

  private addEvent(event: EventRecord): void {
    const { world, homes } = this;
    const { kind, namespace, name } = event.about;
    if (kind === "CronJob" && event.reason === "JobAlreadyActive") {
      const isKnown = world.store.find("cronjobs", namespace, name) !== undefined;
      if (world.events.add(event, isKnown)) this.refreshCronJob(event.about);
    }
    const resource = resourceOf(kind);
    if (resource === undefined) return;
    const object = world.store.find(resource, namespace, name);
    if (object?.type === "pod" && hasMovedPast(object, event)) return;
    if (!world.events.add(event, object !== undefined) || !object) return;
    world.revision++;
    if (object.type === "pod") this.podChanged(object);
    else if (object.type === "claim") homes.wake(topics.object(resource, namespace, name));
    else for (const workload of [homes.workloadOf(object.uid) ?? []].flat()) world.workloadAgenda.push(workload);
  }

  private refreshCronJob({ namespace, name }: Pick<Identity, "namespace" | "name">): void {
    const workload = this.homes.workloads.get(workloadId(namespace, { group: "batch", kind: "CronJob", name }));
    if (workload) this.world.workloadAgenda.push(workload);
  }

  private sightChanged({ resource, namespace }: Scope): void {
    const { world } = this;
    this.homes.wake(topics.sight(resource));
    if (!world.sight.isCurrent(resource, namespace)) return;
    if (resource === "pods") {
      world.podAgenda.unpark();
      world.workloadAgenda.unpark();
    }
    // Absences that this source could not prove until now are in workloads that are not whole.
    for (const workload of this.workloads.troubled) world.workloadAgenda.push(workload);
  }

  private refreshWorkloads(namespace: string): void {
    for (const workload of this.homes.workloads.values()) {
      if (workload.namespace === namespace) this.world.workloadAgenda.push(workload);
    }
  }
}
