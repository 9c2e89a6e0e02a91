import type { ObjectRef } from "../model/blocker.js";
import { UidMap } from "../model/uid-map.js";
import { findResource, type Resource } from "../resources/index.js";
import type { OwnerRef, PodRecord } from "../resources/records.js";
import { operatorOf } from "../workloads/adapters/index.js";
import type { Controller } from "../workloads/demand.js";
import { type Grouping, rootWorkload } from "../workloads/grouping.js";
import { Dependencies } from "./dependencies.js";
import type { WorkloadEntry } from "./entries.js";
import type { MemberStore } from "./members/member-store.js";
import type { WorkloadStore } from "./workloads/workload-store.js";

/** A controller was added (no `from`), deleted (no `to`), changed (both the same) or moved to another workload. */
export interface ControllerChange {
  readonly controller: Controller;
  readonly from?: WorkloadEntry;
  readonly to?: WorkloadEntry;
}

export interface Placement {
  readonly workload: WorkloadEntry;
  /** It must be placed again when its owner arrives or moves. */
  readonly followsOwner: boolean;
}

/**
 * Which workload each controller and pod belongs to. Each belongs where its owner does, so a controller and its pods are
 * never apart, and a cycle of owners ends up in the first workload that one of them got.
 */
export class OwnerIndex {
  /** The resources whose objects can own a pod, or be one. */
  readonly resources: readonly Resource[];
  private readonly byController = new UidMap<WorkloadEntry>();
  /** The controllers that follow an owner, with that owner's UID as the topic. */
  private readonly followers = new Dependencies();

  constructor(
    resources: readonly Resource[],
    private readonly groupings: readonly Grouping[],
    private readonly members: Pick<MemberStore, "get">,
    private readonly workloads: Pick<WorkloadStore, "getOrCreate">,
  ) {
    this.resources = resources.filter(({ type }) => type === "pod" || type === "controller" || type === "custom");
  }

  controller(uid: string | undefined): Controller | undefined {
    return uid === undefined ? undefined : this.byController.get(uid)?.controllers.get(uid);
  }

  /** Of a controller or a pod. */
  workloadOf(uid: string): WorkloadEntry | undefined {
    return this.byController.get(uid) ?? this.members.get(uid)?.workload;
  }

  /** The name of a pod's workload. Unlike `workloadFor`, it makes none. */
  workloadRefOf(pod: PodRecord): Required<ObjectRef> {
    const { kind, name } = this.byController.get(pod.owner?.uid ?? "")?.ref ?? rootWorkload(pod, this.groupings);
    return { kind, namespace: pod.namespace, name };
  }

  /** Where an object belongs now. */
  workloadFor(record: PodRecord | Controller): Placement {
    const { namespace, uid } = record;
    const isTop = record.type === "custom" && operatorOf(record).isWorkload === true;
    const owner = isTop || record.owner?.uid === uid ? undefined : record.owner;
    const owners = owner && this.workloadOf(owner.uid);
    // A controller that moves finds its children by searching its workload. Pods are too many to search for each.
    const followsOwner = owner !== undefined && (!owners || owner.kind === "Pod") && this.isWatched(owner);
    if (owners?.namespace === namespace) return { workload: owners, followsOwner };
    const kept = owner && this.isWatched(owner) ? this.workloadUnder(owner, uid) : undefined;
    return {
      workload: kept ?? this.workloads.getOrCreate(namespace, rootWorkload(record, this.groupings, isTop)),
      followsOwner,
    };
  }

  /** The controllers below it follow, so there can be several changes. */
  put(controller: Controller): ControllerChange[] {
    const { uid, owner } = controller;
    const from = this.byController.get(uid);
    const { workload: to, followsOwner } = this.workloadFor(controller);
    this.followers.set(uid, followsOwner && owner ? new Set([owner.uid]) : undefined);
    from?.controllers.delete(uid);
    to.controllers.set(uid, controller);
    this.byController.set(uid, to);
    const changes = [{ controller, from, to }];
    if (from === to) return changes;
    const followed = this.placeFollowersOf(uid);
    const children = [...(from?.controllers.values() ?? [])].filter((child) => child.owner?.uid === uid);
    return [...changes, ...followed, ...children.flatMap((child) => this.put(child))];
  }

  delete(controller: Controller): ControllerChange[] {
    const { uid } = controller;
    const from = this.byController.get(uid);
    if (!from) return [];
    from.controllers.delete(uid);
    this.byController.delete(uid);
    this.followers.set(uid);
    return [{ controller, from }];
  }

  /** Call when an owner has arrived, or has moved to another workload. */
  placeFollowersOf(ownerUid: string): ControllerChange[] {
    if (this.followers.isEmpty) return [];
    return this.followers.readersOf(ownerUid).flatMap((uid) => {
      const follower = this.controller(uid);
      return follower ? this.put(follower) : [];
    });
  }

  private isWatched(owner: OwnerRef): boolean {
    return findResource(owner, this.resources) !== undefined;
  }

  /** What outlives its owner, as the pods of a CronJob's replaced Job do for a moment, stays where it is. */
  private workloadUnder(owner: OwnerRef, uid: string): WorkloadEntry | undefined {
    const known = this.controller(uid) ?? this.members.get(uid)?.pod;
    return known?.owner?.uid === owner.uid ? this.workloadOf(uid) : undefined;
  }
}
