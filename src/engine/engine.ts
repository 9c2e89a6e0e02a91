import type { SchedulerLike } from "rxjs";
import type { Cache } from "../cache/cache.js";
import type { Delta, EventDelta, HealthDelta, ObjectDelta } from "../cache/delta.js";
import type { WorkloadRef } from "../model/answers.js";
import { equal } from "../model/equal.js";
import type { Identity, Seconds } from "../model/values.js";
import { isFinished } from "../model/vocabulary.js";
import { nodes, ON_DEMAND, otherPods, pods } from "../resources/index.js";
import type { PodRecord } from "../resources/records.js";
import { BackendIndex } from "./backends.js";
import { Clock } from "./clock.js";
import { Dependencies } from "./dependencies.js";
import type { WorkloadEntry } from "./entries.js";
import { isChange, MemberStore } from "./members/member-store.js";
import { Occupancy } from "./members/occupancy.js";
import { PodReconciler } from "./members/pod-reconciler.js";
import { type ControllerChange, OwnerIndex } from "./owner-index.js";
import { ReadQueue } from "./read-queue.js";
import type { Restored } from "./restored.js";
import type { Settings } from "./settings.js";
import { topics, topicsOf } from "./topics.js";
import type { MemberTransition, Result, Transition, WorkloadTransition } from "./transition.js";
import { Wants } from "./wants.js";
import { type Task, WorkQueue } from "./work-queue.js";
import { DesiredStates } from "./workloads/desired.js";
import { Inbox } from "./workloads/inbox.js";
import { WorkloadReconciler } from "./workloads/workload-reconciler.js";
import { WorkloadStore } from "./workloads/workload-store.js";

/** One turn of work, in pods diagnosed: about 10 ms. */
const TURN = 400;
/** What a blocked pod and a workload cost more than a healthy pod. Each member adds a tenth to its workload. */
const BLOCKED_COST = 4;
const WORKLOAD_COST = 4;
const NOTHING: readonly Transition[] = [];

function* tasksOf(records: Iterable<Identity>): Generator<Task, undefined> {
  for (const { uid, namespace, name } of records) yield { id: uid, namespace, name };
}

export interface EngineOptions {
  readonly settings: Settings;
  readonly scheduler: SchedulerLike;
  readonly cache: Cache;
  readonly restored: Restored;
  /** False for a file, which already holds all the excerpts that it has. */
  readonly readsExcerpts?: boolean;
  /** Told when one object could not be reconciled. All others go on. */
  readonly onError: (error: unknown, failure: string) => void;
}

/**
 * Turns the cache's deltas into work for the reconcilers, and their results into transitions and more work. It alone
 * writes to the work queues, the dependencies and the wants.
 */
export class Engine {
  readonly settings: Settings;
  readonly cache: Cache;
  readonly clock: Clock;
  readonly restored: Restored;
  readonly members: MemberStore;
  readonly workloads = new WorkloadStore();
  readonly wants = new Wants();
  readonly reads = new ReadQueue();
  readonly owners: OwnerIndex;
  readonly desiredStates: DesiredStates;
  private readonly backends: BackendIndex;
  private readonly inbox: Inbox;
  private readonly occupancy: Occupancy;
  private readonly podReconciler: PodReconciler;
  private readonly workloadReconciler: WorkloadReconciler;
  private readonly podQueue = new WorkQueue<Task>();
  private readonly workloadQueue = new WorkQueue<WorkloadEntry>();
  private readonly podDependencies = new Dependencies();
  private readonly workloadDependencies = new Dependencies();
  private outbox: Transition[] = [];
  /** Until then nothing is reconciled, so that the first picture does not depend on the order of the lists. */
  private synced = false;

  constructor(private readonly options: EngineOptions) {
    const { settings, cache, restored } = options;
    this.settings = settings;
    this.cache = cache;
    this.restored = restored;
    this.clock = new Clock(options.scheduler, cache.health);
    this.members = new MemberStore(settings, this.clock);
    this.owners = new OwnerIndex(cache.resources, settings.groupings, this.members, this.workloads);
    this.inbox = new Inbox(this.clock);
    this.occupancy = new Occupancy(cache, (pod) => this.owners.workloadRefOf(pod));
    this.backends = new BackendIndex(cache, this.members);
    const { clock, members, owners, occupancy, backends } = this;
    const context = { settings, cache, restored, clock, members, owners, occupancy, backends };
    this.desiredStates = new DesiredStates(context, this.inbox);
    this.podReconciler = new PodReconciler(context);
    this.workloadReconciler = new WorkloadReconciler(context, this.workloads, this.desiredStates, this.inbox);
  }

  /** Whether some diagnosis depends on the pods of another namespace than its member's. */
  get looksAcrossNamespaces(): boolean {
    return [this.podDependencies, this.workloadDependencies].some((dependencies) =>
      [topics.otherNamespace, topics.occupancy].some((topic) => dependencies.readersOf(topic).length > 0),
    );
  }

  /** Gives the transitions that follow at once. Most of the work waits for `work`. */
  apply(delta: Delta): readonly Transition[] {
    if (delta.type === "object") this.objectChanged(delta);
    else if (delta.type === "event") this.eventAdded(delta);
    else if (delta.type === "health") this.healthChanged(delta);
    else this.start();
    return this.flush();
  }

  /** When there is work to do: 0 for now, Infinity for never. */
  dueAt(): Seconds {
    if (!this.synced) return Infinity;
    if (this.clock.readyAt === undefined || this.clock.wasSetBack || this.backends.hasNews) return 0;
    return Math.min(this.podQueue.dueAt(), this.workloadQueue.dueAt(), this.occupancy.dueAt());
  }

  /** Does one turn of the work that is due. Pods come first, so that a workload never misses one that is there. */
  work(): readonly Transition[] {
    const now = this.clock.now();
    if (this.occupancy.prepare(now)) return NOTHING;
    if (this.occupancy.dueAt() <= now || this.clock.wasSetBack) this.wakeRefusedPods(now);
    if (this.clock.wasSetBack) this.queueEverything();
    for (let cost = 0; cost < TURN; cost++) {
      const pod = this.podQueue.take(now);
      const workload = pod ? undefined : this.workloadQueue.take(now);
      if (pod) {
        this.reconcilePod(pod);
        cost += this.occupancy.takeWork() + (this.members.get(pod.id)?.spell ? BLOCKED_COST : 0);
      } else if (workload) {
        this.reconcileWorkload(workload, now);
        cost += WORKLOAD_COST + workload.members.size / 10;
      } else if (this.backends.hasNews) {
        for (const topic of this.backends.refresh()) this.wake(topic);
      } else {
        this.becomeIdle();
        break;
      }
    }
    return this.flush();
  }

  // From deltas to work.

  private start(): void {
    this.synced = true;
    this.podQueue.pushLazily(tasksOf(this.cache.records.all({ resource: pods.resource, namespace: "" })));
    for (const { namespace, ref, status } of this.restored.workloads(this.clock.now())) {
      const workload = this.workloads.getOrCreate(namespace, ref);
      this.workloads.update(workload, status);
      this.workloadQueue.push(workload);
    }
  }

  private objectChanged(delta: ObjectDelta): void {
    const record = delta.after ?? delta.before;
    this.occupancy.follow(delta);
    if (record?.type === "pod" && delta.resource !== otherPods.resource) this.podChanged(record);
    if (record?.type === "service") this.backends.forget(record);
    if (record?.type === "admission" && record.owner) this.ownerChanged(record.namespace, record.owner);
    if (record?.type === "controller" || record?.type === "custom") {
      this.followControllers(delta.after ? this.owners.put(record) : this.owners.delete(record));
    }
    if (this.synced) for (const topic of topicsOf(delta, this.cache)) this.wake(topic);
  }

  private eventAdded({ resource, namespace, name, object, unseenOwner }: EventDelta): void {
    if (unseenOwner) this.ownerChanged(namespace, unseenOwner);
    const workload = object && this.owners.workloadOf(object.uid);
    if (object?.type === "pod") this.podChanged(object);
    else if (workload) this.workloadQueue.push(workload);
    this.wake(topics.events(resource, namespace, name));
  }

  /** Something speaks of an owner that may have no pod, and no record in the cache, to give it a workload. */
  private ownerChanged(
    namespace: string,
    { group, kind, name, uid = "" }: WorkloadRef & { readonly uid?: string },
  ): void {
    const known = this.owners.workloadOf(uid);
    const workload =
      known ?? (group.includes(".") ? this.workloads.getOrCreate(namespace, { group, kind, name }) : undefined);
    if (workload) this.workloadQueue.push(workload);
  }

  private healthChanged(delta: HealthDelta): void {
    const { resource, namespace, before, after } = delta;
    this.outbox.push({ ...delta, type: "source", initial: this.clock.readyAt === undefined });
    if (before.current !== after.current || before.trusted !== after.trusted)
      this.wake(ON_DEMAND.has(resource) ? topics.scope(resource, namespace) : topics.health(resource));
    const isOccupancy = resource === nodes.resource || resource === otherPods.resource;
    if (isOccupancy && before.trusted !== after.trusted) this.wakeRefusedPods(this.clock.now());
    if (resource !== "pods" || !after.current) return;
    this.podQueue.unpark();
    this.workloadQueue.unpark();
  }

  /** A pod's own change is reconciled at once, so that a blocker is counted however short it is. */
  private podChanged({ uid, namespace, name, node }: PodRecord): void {
    // `start` queues all that are there by then.
    if (!this.synced) return;
    const task = { id: uid, namespace, name };
    const mustWait = this.clock.readyAt === undefined || (node === undefined && this.occupancy.isPreparing());
    if (mustWait) this.podQueue.push(task);
    else this.reconcilePod(task);
  }

  private wake(topic: string): void {
    for (const id of this.podDependencies.readersOf(topic)) {
      const member = this.members.get(id);
      if (member) this.podQueue.push(member);
    }
    for (const id of this.workloadDependencies.readersOf(topic)) {
      const workload = this.workloads.get(id);
      if (workload) this.workloadQueue.push(workload);
    }
  }

  private wakeRefusedPods(now: Seconds): void {
    this.occupancy.markWoken(now, this.podDependencies.readersOf(topics.occupancy).length > 0);
    this.wake(topics.occupancy);
  }

  /** After the clock was set back, each member and workload moves its own times out of the future. */
  private queueEverything(): void {
    this.clock.acceptSetBack();
    for (const member of this.members.all()) if (member.pod) this.podQueue.push(member);
    for (const workload of this.workloads.all()) {
      if (workload.restsUntil > 0) this.workloads.update(workload, { restsUntil: 0 });
      this.workloadQueue.push(workload);
    }
  }

  // From work to results.

  private reconcilePod(task: Task): void {
    if (this.isBlind(task)) {
      this.podQueue.park(task);
      return;
    }
    const result = this.attempt(task, this.podReconciler);
    if (!result) return;
    this.podDependencies.set(task.id, result.topics);
    this.podQueue.schedule(task, result.requeueAt);
  }

  private reconcileWorkload(workload: WorkloadEntry, now: Seconds): void {
    if (this.workloads.get(workload.id) !== workload) return;
    if (this.isBlind(workload)) {
      this.workloadQueue.park(workload);
    } else if (now < workload.restsUntil) {
      this.workloadQueue.schedule(workload, workload.restsUntil);
    } else {
      const result = this.attempt(workload, this.workloadReconciler);
      if (!result) return;
      this.workloadDependencies.set(workload.id, result.topics);
      this.workloadQueue.schedule(workload, result.requeueAt);
      // Its own absent members have just queued it again, for nothing.
      this.workloadQueue.drop(workload);
      if (!this.workloads.get(workload.id)) this.inbox.take(workload);
    }
  }

  /** Nothing may change, or become stuck, in a namespace whose pods cannot be watched. */
  private isBlind({ namespace }: Task): boolean {
    const { health } = this.cache;
    return this.clock.readyAt === undefined ? health.isUnlisted(namespace) : health.blindSince(namespace) !== undefined;
  }

  private attempt<T extends Task>(task: T, reconciler: { reconcile(task: T): Result }): Result | undefined {
    try {
      const result = reconciler.reconcile(task);
      this.wants.set(task.id, result.wants);
      if (this.options.readsExcerpts) this.reads.set(task.id, result.reads, this.clock.now());
      for (const transition of result.transitions) {
        if (transition.type === "member") this.followMember(transition);
        else this.followWorkload(transition);
      }
      return result;
    } catch (error) {
      this.options.onError(error, `${task.namespace}/${task.name} could not be diagnosed`);
      return undefined;
    }
  }

  private becomeIdle(): void {
    const { health } = this.cache;
    if (!health.namespaces().some(({ namespace }) => health.isUnlisted(namespace))) this.restored.discard();
    if (this.clock.readyAt !== undefined) return;
    this.clock.markReady();
    this.outbox.push({ type: "ready" });
  }

  // From results to transitions, and to more work.

  private followMember(transition: MemberTransition): void {
    const { member, before, after } = transition;
    const hasMoved = before?.workload !== after?.workload;
    this.inbox.memberChanged(transition);
    this.backends.follow(transition);
    if (after) this.workloadQueue.push(after.workload);
    if (before && hasMoved) this.workloadQueue.push(before.workload);
    if (after && hasMoved) {
      this.wake(topics.owner(member.id));
      this.followControllers(this.owners.placeFollowersOf(member.id));
    }
    if (hasMoved || before?.leads !== after?.leads) {
      if (before?.leads) this.wake(topics.leaders(before.workload.id));
      if (after?.leads) this.wake(topics.leaders(after.workload.id));
    }
    if (isChange(transition)) this.outbox.push(transition);
  }

  private followControllers(changes: readonly ControllerChange[]): void {
    for (const change of changes) {
      const { controller, from, to } = change;
      this.inbox.controllerChanged(change);
      if (to) this.workloadQueue.push(to);
      if (from) this.workloadQueue.push(from);
      if (!to || from === to) continue;
      this.wake(topics.owner(controller.uid));
      for (const member of from?.members ?? [])
        if (member.pod?.owner?.uid === controller.uid) this.podQueue.push(member);
    }
  }

  /** Any of a workload's live pods may be the next attempt in a new streak of failures, or be blocked by its rollout. */
  private followWorkload(transition: WorkloadTransition): void {
    const { workload, before, after } = transition;
    this.outbox.push(transition);
    if (!equal(before?.rollouts, after?.rollouts))
      for (const member of workload.members) if (member.pod && member.spell) this.podQueue.push(member);
    const sameStreaks = equal(before?.outcomes?.streaks ?? {}, after?.outcomes?.streaks ?? {});
    if (sameStreaks && equal(before?.spare, after?.spare)) return;
    for (const member of workload.members)
      if (member.pod && !isFinished(member.timeline.state)) this.podQueue.push(member);
  }

  private flush(): readonly Transition[] {
    const transitions = this.outbox;
    if (transitions.length === 0) return NOTHING;
    this.outbox = [];
    return transitions;
  }
}
