/** What a kind's file declares. Watches, decoders, the recording's schema, indexes and RBAC all follow from it. */
import type { Message } from "../../kube/codec/protobuf/message.js";
import type { Identity } from "../../model/values.js";
import type { Interests } from "./interests.js";
import { project } from "./project.js";
import type { Schema } from "./schema.js";
import type { Raw } from "./values.js";

interface AnyRecord extends Identity {
  readonly type: string;
}

/** What a kind's file says, apart from how its objects are read. */
export interface Traits<Of, Index extends string> {
  /** Empty for the core group. */
  readonly group: string;
  /** A second API group that serves the same objects. */
  readonly alsoIn?: string;
  /** Asked for where the cluster does not serve `version`. */
  readonly olderVersion?: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** It only refines answers, and older roles do not grant it. Being unable to read it is no fault. */
  readonly dispensable?: boolean;
  /** The user has named it, and should hear if the cluster does not serve it. */
  readonly expected?: boolean;
  /** It is watched only while a diagnosis looks it up, one namespace at a time, and is never named as unavailable. */
  readonly onDemand?: boolean;
  /** Its table declares no protobuf numbers, so it is asked for as JSON. */
  readonly jsonOnly?: boolean;
  /** It is watched, and granted by the chart, only where labels are carried into answers. */
  readonly onlyForLabels?: boolean;
  /** Set for a kind that runs pods or is one, which people can name as a workload. */
  readonly workload?: {
    /** As kubectl has it. */
    readonly shortName?: string;
    /** Without these resources, old pods, or the first few of many, would pass for the whole workload. */
    readonly needs: readonly string[];
  };
  /** By name: the keys under which the cache also finds a record. */
  readonly indexes?: { readonly [Name in Index]: { keysOf(record: Of): readonly string[] }["keysOf"] };
  /** Which events about its objects the cache keeps. None by default. */
  readonly keepsEvent?: (event: { readonly warning: boolean; readonly reason: string }) => boolean;
}

export interface Declaration<Of extends AnyRecord, Index extends string> extends Traits<Of, Index> {
  /** As `Scope.resource` has it. */
  readonly resource: string;
  readonly version: string;
  /** It is an operator's, and may not be installed. */
  readonly custom: boolean;
  /** What the chart grants on it. */
  readonly verbs: readonly string[];
  /** The `type` of its records. */
  readonly type: Of["type"];
  /** The protobuf fields to decode. Custom resources and those that are `jsonOnly` have none. */
  readonly fields?: Message;
  readonly schema: Schema<Of>;
  /** Takes an object in either encoding. Gives undefined for one that is of no use. */
  readonly slim: (raw: Raw, identity: Identity, interests: Interests) => Of | undefined;
}

interface BuiltIn<Fields, Of extends AnyRecord, Index extends string> extends Traits<NoInfer<Of>, Index> {
  /** `v1` by default. */
  readonly version?: string;
  /** `READ_VERBS` by default. */
  readonly verbs?: readonly string[];
  readonly type: NoInfer<Of>["type"];
  /**
   * The fields that `slim` reads, by their JSON names; the numbers are from k8s.io/api's generated.proto files.
   * All else (env, managed fields, a controller's pod spec) is stepped over without being decoded.
   */
  readonly fields: Message<Fields>;
  /** Recordings store records, so a new field must be optional, and no field may change its meaning. */
  readonly schema: Schema<Of>;
  /** Writes every field in one literal, or in `withRare`, so that the records of a kind are compact in V8. */
  readonly slim: (raw: NoInfer<Fields>, identity: Identity, interests: Interests) => NoInfer<Of> | undefined;
}

export const READ_VERBS: readonly string[] = ["get", "list", "watch"];

export const everyEvent = (): boolean => true;

/** Declares one of Kubernetes' own kinds. */
export function builtIn<Fields, Of extends AnyRecord, Index extends string = never>(
  declared: BuiltIn<Fields, Of, Index>,
): Declaration<Of, Index> {
  const { plural, fields, slim } = declared;
  return {
    version: "v1",
    verbs: READ_VERBS,
    ...declared,
    fields: declared.jsonOnly ? undefined : fields,
    resource: plural,
    custom: false,
    slim: (raw, identity, interests) => slim(project(fields, raw), identity, interests),
  };
}
