/** Excerpts: what is cut from one object or log, which is read by itself when a diagnosis asks for it. */
import type { Identity } from "../../model/values.js";
import type { PodRecord } from "../pods.js";
import type { Infer, Schema } from "../shared/schema.js";
import { logSchema } from "./logs.js";
import { detailsSchema } from "./pod-details.js";
import { templateSchema } from "./templates.js";

export type ExcerptRecord = Infer<typeof detailsSchema> | Infer<typeof templateSchema> | Infer<typeof logSchema>;

/** By the `type` of the record, which is also its resource in a change. */
export const EXCERPT_SCHEMAS: Readonly<Record<ExcerptRecord["type"], Schema<ExcerptRecord>>> = {
  details: detailsSchema,
  template: templateSchema,
  log: logSchema,
};

/** A request for one excerpt. */
export interface Read extends Pick<Identity, "namespace" | "name"> {
  readonly type: ExcerptRecord["type"];
  /** The pod, ReplicaSet or Job to read. `name` is that of the record, which several pods may share. */
  readonly from: { readonly kind: string; readonly name: string };
  /** It is read again when this changes. */
  readonly version: string;
  readonly container?: string;
  /**
   * Which log: of the run that goes on, or of the one that ended. That one is `previous` once the next has begun, and
   * `between` while the container waits for the next.
   */
  readonly run?: "running" | "ended" | "between" | "previous";
  /** A stuck member wants it. */
  readonly urgent: boolean;
}

/** The controllers whose pods of one revision are alike. An operator's pods may differ in any way. */
const STAMPING = new Set<unknown>(["ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"]);

/** The name of a pod's details, which the pods of one revision share. */
export function detailsName({ uid, owner, labels }: PodRecord): string {
  return owner && STAMPING.has(owner.kind) ? `${owner.uid} ${labels["controller-revision-hash"] ?? ""}` : uid;
}

/** Pods of one revision that end alike share a log. Those of a StatefulSet do not, since each has its own data. */
export function sharedLogName(pod: PodRecord, container: string, exitCode: number | undefined): string {
  return `${pod.owner?.kind === "StatefulSet" ? pod.uid : detailsName(pod)} ${container} ${exitCode ?? "running"}`;
}

/** A dump holds a log for each pod. */
export function ownLogName(pod: string, container: string, hasEnded: boolean): string {
  return `${pod}/${container}/${hasEnded ? "ended" : "running"}`;
}

export function templateName({ kind, name }: Read["from"]): string {
  return `${kind}/${name}`;
}
