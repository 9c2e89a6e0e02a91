/** What flows from a source to the cache. */
import type { Observable } from "rxjs";
import type { ExcerptRecord, Read } from "./excerpts/index.js";
import type { ClusterRecord } from "./records.js";
import type { Identity, Seconds } from "../model/values.js";

export type { CustomResource, Interests } from "./shared/interests.js";

/** One list and watch. */
export interface Scope {
  /** The plural of a built-in resource (`pods`, `replicasets`), or `PLURAL.GROUP` for a custom one. */
  readonly resource: string;
  /** Empty for the whole cluster. */
  readonly namespace: string;
}

/** `absent`: a custom resource that is not installed, or a dispensable one that cannot be listed. Its objects are gone. */
export type SourceStatus = "up" | "down" | "forbidden" | "absent";

export type Change =
  | { readonly type: "put"; readonly resource: string; readonly record: ClusterRecord }
  | ({ readonly type: "delete"; readonly resource: string } & Identity)
  /** A snapshot begins. One that is cut short is followed by another `listing`, never by `listed`. */
  | ({ readonly type: "listing" } & Scope)
  /** The snapshot is whole: whatever in its scope was not put since `listing` is gone. Dumps never say this. */
  | ({ readonly type: "listed" } & Scope)
  /** Sent on becoming `up` or `absent`, and on every failed attempt. `message` says what to change. */
  | ({ readonly type: "source"; readonly status: SourceStatus; readonly message?: string } & Scope)
  /** An on-demand watch has ended. Its objects are forgotten, and nothing is known of them any more. */
  | ({ readonly type: "dropped" } & Scope)
  /** Sent once: pods are listed, in one namespace at least, and every other source is listed or has failed. */
  | { readonly type: "synced" };

/** Evidence that a diagnosis has asked for: the objects of an on-demand resource. */
export type Want = Scope;

/**
 * Keeps one want answered until `released$` emits. It then takes back what it gave, and completes. A fault is a change,
 * not an error.
 */
export type FetchEvidence = (want: Want, released$: Observable<unknown>) => Observable<Change>;

/** Emits the excerpt and completes. It completes with none where it cannot be read just now, and never fails. */
export type ReadExcerpt = (read: Read) => Observable<ExcerptRecord>;

export interface TimedChange {
  readonly at: Seconds;
  readonly change: Change;
}
