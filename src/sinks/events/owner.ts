/** Finds the object that a workload's Events are written on. */
import type { Engine } from "../../engine/engine.js";
import type { WorkloadEntry } from "../../engine/entries.js";
import { findResource } from "../../resources/index.js";
import type { OwnerRef } from "../../resources/records.js";

/** `kubectl describe` and Argo CD find an Event only if its UID, name and namespace are the object's. */
export interface ObjectReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

export interface Owner {
  readonly reference: ObjectReference;
  /** False while it is being deleted, or while its watch is behind. */
  readonly isLive: boolean;
}

function referenceTo({ namespace, ref }: WorkloadEntry, uid: string, version = "v1"): ObjectReference {
  const { group, kind, name } = ref;
  return { apiVersion: group ? `${group}/${version}` : version, kind, namespace, name, uid };
}

/** What its children and its own Events say of an owner that holdup does not read. The newest wins, as it may have been made anew. */
function lastMention({ cache }: Engine, workload: WorkloadEntry): Partial<OwnerRef> | undefined {
  const { namespace, ref } = workload;
  const children = [...workload.controllers.values(), ...workload.pods()];
  const mentions = [
    ...children.map(({ owner, createdAt }) => ({ owner, at: createdAt })),
    ...cache.events.named(ref.kind, namespace, ref.name).map(({ about, lastAt }) => ({ owner: about, at: lastAt })),
  ].filter(
    ({ owner }) =>
      owner?.uid && (owner.group ?? "") === ref.group && owner.kind === ref.kind && owner.name === ref.name,
  );
  return mentions.sort((a, b) => a.at - b.at).at(-1)?.owner;
}

/** Undefined for an owner that has been deleted, and for a workload that only labels hold together. */
export function ownerOf(engine: Engine, workload: WorkloadEntry): Owner | undefined {
  const { namespace, ref } = workload;
  const { resources, records, health } = engine.cache;
  const declared = findResource(ref, resources);
  if (declared?.group === ref.group && !declared.onDemand && health.wasListed(declared.resource, namespace)) {
    const record = records.find(declared.resource, namespace, ref.name);
    const isDeleted = record !== undefined && "deletedAt" in record && record.deletedAt !== undefined;
    const isLive = !isDeleted && health.isCurrent(declared.resource, namespace);
    return record && { reference: referenceTo(workload, record.uid, declared.version), isLive };
  }
  const { uid, version } = lastMention(engine, workload) ?? {};
  return uid === undefined ? undefined : { reference: referenceTo(workload, uid, version), isLive: true };
}
