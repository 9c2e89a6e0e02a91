import { isObject } from "../../model/objects.js";
import type { Condition, OwnerRef } from "../records.js";
import type { Identity, Labels, Seconds } from "../../model/values.js";
import { share, sharer } from "./share.js";
import { message, NO_FIELDS, object, objects, type Raw, text, time, word } from "./values.js";

export class MalformedObjectError extends Error {
  override readonly name = "MalformedObjectError";
}

export function groupOf(apiVersion: unknown): string {
  const written = text(apiVersion) ?? "";
  return written.slice(0, Math.max(0, written.indexOf("/")));
}

/** Stands in for a missing uid, so that dependants still find the object. In a member's id, a slash ends the uid. */
export function madeUpUid(kind: string, namespace: string, name: string): string {
  return [kind, namespace, name].map((part) => part.replace(/[%/:]/g, encodeURIComponent)).join(":");
}

export function identityOf(raw: Raw, kind: string, namespaced: boolean): Identity {
  const metadata = object(raw.metadata);
  const name = text(metadata.name);
  if (name === undefined) throw new MalformedObjectError(`a ${kind} has no metadata.name`);
  const namespace = namespaced ? (word(metadata.namespace) ?? "default") : "";
  return { namespace, name, uid: text(metadata.uid) ?? madeUpUid(kind, namespace, name) };
}

/** Without a usable `creationTimestamp`, the oldest condition's time; without that, 0. */
export function createdAtOf(raw: Raw): Seconds {
  const written = time(object(raw.metadata).creationTimestamp);
  if (written !== undefined) return written;
  const status = object(raw.status);
  const times = [status.startTime, ...objects(status.conditions).map((condition) => condition.lastTransitionTime)];
  const oldest = times.reduce<number>((least, value) => Math.min(least, time(value) ?? Infinity), Infinity);
  return time(oldest) ?? 0;
}

const shareOwner = sharer<OwnerRef>();

export function ownerOf(metadata: Raw, namespace: string): OwnerRef | undefined {
  const references = objects(metadata.ownerReferences);
  const reference = references.find((candidate) => candidate.controller === true) ?? references[0];
  const kind = text(reference?.kind);
  const name = text(reference?.name);
  if (reference === undefined || kind === undefined || name === undefined) return undefined;
  const uid = text(reference.uid) ?? madeUpUid(kind, namespace, name);
  return shareOwner({ group: groupOf(reference.apiVersion), kind, name, uid });
}

export function annotationsOf(metadata: Raw, wanted: ReadonlySet<string>): Labels {
  const all = metadata.annotations;
  if (!isObject(all)) return NO_FIELDS;
  const kept = Object.keys(all).filter((key) => wanted.has(key) && typeof all[key] === "string");
  return kept.length === 0 ? NO_FIELDS : share(Object.fromEntries(kept.map((key) => [key, message(all[key]) ?? ""])));
}

/** An unquoted `status: True` in YAML is a boolean. */
export function isTrue(condition: Raw): boolean {
  return condition.status === "True" || condition.status === true;
}

export function slimCondition(raw: Raw): Condition {
  return {
    type: word(raw.type) ?? "",
    status: isTrue(raw) ? "True" : raw.status === false ? "False" : (word(raw.status) ?? "Unknown"),
    reason: word(raw.reason),
    message: message(raw.message),
    since: time(raw.lastTransitionTime),
  };
}
