/** What the objects of every kind have: metadata, owners and conditions. */
import { type FieldsOf, type Message, message as table } from "../../kube/codec/protobuf/message.js";
import type { Identity, Labels, Seconds } from "../../model/values.js";
import { type Infer, schema, shape } from "./schema.js";
import { share, sharer } from "./share.js";
import { message, NO_FIELDS, NO_ITEMS, object, type Raw, text, time, word } from "./values.js";

const OWNER = table({
  kind: [1, "string"],
  name: [3, "string"],
  uid: [4, "string"],
  apiVersion: [5, "string"],
  controller: [6, "bool"],
});

export const METADATA = table({
  name: [1, "string"],
  namespace: [3, "string"],
  uid: [5, "string"],
  resourceVersion: [6, "string"],
  generation: [7, "int"],
  creationTimestamp: [8, "time"],
  deletionTimestamp: [9, "time"],
  deletionGracePeriodSeconds: [10, "int"],
  labels: [11, "string", "map"],
  annotations: [12, "string", "map"],
  ownerReferences: [13, OWNER, "list"],
  finalizers: [14, "string", "list"],
});
export type RawMetadata = FieldsOf<typeof METADATA>;

export type RawCondition = Readonly<Record<"type" | "status" | "lastTransitionTime" | "reason" | "message", unknown>>;

/** Each kind numbers these differently. The message always follows the reason. */
export function conditionFields(lastTransitionTime: number, reason: number): Message<RawCondition> {
  return table({
    type: [1, "string"],
    status: [2, "string"],
    lastTransitionTime: [lastTransitionTime, "time"],
    reason: [reason, "string"],
    message: [reason + 1, "string"],
  });
}

/** A row for conditions that serve only to date an object whose `creationTimestamp` a dump has lost. */
export const CONDITION_TIMES = ["json", table({ lastTransitionTime: ["json", "time"] }), "list"] as const;

export const identityShape = shape(({ name }) => ({
  /** Empty for cluster-scoped objects. */
  namespace: name,
  name,
  uid: name,
}));

export const metaShape = shape((kit) => ({
  ...identityShape(kit),
  createdAt: kit.seconds,
  /** `deletionTimestamp`, which includes the grace period. */
  deletedAt: kit.seconds.optional(),
}));
export type Meta = Infer<typeof metaShape>;

export const ownerSchema = schema(({ object, name }) =>
  object({
    /** Empty for the core group. */
    group: name,
    /** Absent for `v1`. */
    version: name.optional(),
    kind: name,
    name,
    uid: name,
  }),
);
export type OwnerRef = Infer<typeof ownerSchema>;

export const ownedMetaShape = shape((kit) => ({
  ...metaShape(kit),
  /** The controller reference, else the first owner. */
  owner: ownerSchema(kit).transform(share).optional(),
  labels: kit.labels,
  /** Only those that `Interests.annotations` names. */
  annotations: kit.annotations,
}));
export type OwnedMeta = Infer<typeof ownedMetaShape>;

export const conditionSchema = schema(({ object, name, message, seconds }) =>
  object({ type: name, status: name, reason: name.optional(), message: message.optional(), since: seconds.optional() }),
);
export type Condition = Infer<typeof conditionSchema>;

export class MalformedObjectError extends Error {
  override readonly name = "MalformedObjectError";
}

export function groupOf(apiVersion: unknown): string {
  const written = text(apiVersion) ?? "";
  return written.slice(0, Math.max(0, written.indexOf("/")));
}

/** Nearly every reference is to a `v1`, and gets no field for it, so that it takes no more memory. */
export function withVersion<T extends object>(reference: T, apiVersion: unknown): T & { readonly version?: string } {
  const written = text(apiVersion);
  if (written === undefined || written === "v1" || written.endsWith("/v1")) return reference;
  return { ...reference, version: word(written.slice(written.indexOf("/") + 1)) };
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

interface Dated {
  readonly metadata: RawMetadata | undefined;
  readonly status?: object & {
    readonly startTime?: unknown;
    readonly conditions?: readonly Pick<RawCondition, "lastTransitionTime">[];
  };
}

/** Without a usable `creationTimestamp`, the oldest condition's time; without that, 0. */
export function createdAtOf({ metadata, status }: Dated): Seconds {
  const written = time(metadata?.creationTimestamp);
  if (written !== undefined) return written;
  const times = [status?.startTime, ...(status?.conditions ?? []).map((condition) => condition.lastTransitionTime)];
  const oldest = times.reduce<number>((least, value) => Math.min(least, time(value) ?? Infinity), Infinity);
  return time(oldest) ?? 0;
}

const shareOwner = sharer<OwnerRef>();

export function ownerOf(metadata: RawMetadata | undefined, namespace: string): OwnerRef | undefined {
  const references = metadata?.ownerReferences ?? NO_ITEMS;
  const reference = references.find((candidate) => candidate.controller === true) ?? references[0];
  const kind = text(reference?.kind);
  const name = text(reference?.name);
  if (reference === undefined || kind === undefined || name === undefined) return undefined;
  const uid = text(reference.uid) ?? madeUpUid(kind, namespace, name);
  return shareOwner(withVersion({ group: groupOf(reference.apiVersion), kind, name, uid }, reference.apiVersion));
}

export function annotationsOf(
  metadata: Pick<RawMetadata, "annotations"> | undefined,
  wanted: ReadonlySet<string>,
): Labels {
  return wantedOf(metadata?.annotations, wanted);
}

/** Those of these labels or annotations that have one of the keys. */
export function wantedOf(all: Raw | undefined, wanted: ReadonlySet<string>): Labels {
  if (all === undefined) return NO_FIELDS;
  const kept = Object.keys(all).filter((key) => wanted.has(key) && typeof all[key] === "string");
  return kept.length === 0 ? NO_FIELDS : share(Object.fromEntries(kept.map((key) => [key, message(all[key]) ?? ""])));
}

/** An unquoted `status: True` in YAML is a boolean. */
export function isTrue(condition: RawCondition): boolean {
  return condition.status === "True" || condition.status === true;
}

export function slimCondition(raw: RawCondition): Condition {
  return {
    type: word(raw.type) ?? "",
    status: isTrue(raw) ? "True" : raw.status === false ? "False" : (word(raw.status) ?? "Unknown"),
    reason: word(raw.reason),
    message: message(raw.message),
    since: time(raw.lastTransitionTime),
  };
}
