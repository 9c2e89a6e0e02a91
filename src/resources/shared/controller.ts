/** What Kubernetes' own controllers have in common. They all give one type of record. */
import { type FieldsOf, type Message, message as table } from "../../kube/codec/protobuf/message.js";
import type { Identity, Labels } from "../../model/values.js";
import { builtIn, type Declaration, everyEvent, type Traits } from "./declaration.js";
import type { Interests } from "./interests.js";
import { annotationsOf, conditionSchema, createdAtOf, isTrue, ownedMetaShape, ownerOf } from "./meta.js";
import { type RawCondition, type RawMetadata, slimCondition, wantedOf } from "./meta.js";
import { type Infer, shape } from "./schema.js";
import { count, labels, mapAll, NO_ITEMS, time, withRare } from "./values.js";

export const TEMPLATE_METADATA = table({ labels: [11, "string", "map"], annotations: [12, "string", "map"] });
export const TEMPLATE = table({ metadata: [1, TEMPLATE_METADATA] });

const controllerShape = shape((kit) => ({
  type: kit.literal("controller"),
  ...ownedMetaShape(kit),
  group: kit.name,
  templateLabels: kit.labels,
  templateAnnotations: kit.annotations,
  /** False while `status.observedGeneration` is behind `metadata.generation`. Jobs report neither: true. */
  observed: kit.flag,
  /** Its spec has been changed since it was created. */
  edited: kit.flag.optional(),
  /** `spec.replicas` (default 1), `status.desiredNumberScheduled`, or `spec.parallelism` (default 1). */
  wanted: kit.count,
  /** `status.replicas`, `status.currentNumberScheduled`, or `status.active`. */
  current: kit.count,
  /** `status.readyReplicas`, `status.numberReady`, or `status.ready`. */
  ready: kit.count,
  /** `status.updatedReplicas` or `status.updatedNumberScheduled`. */
  updated: kit.count,
  /** A Job's `spec.suspend`, or a Deployment's `spec.paused`. */
  suspended: kit.flag,
  /** Those that are true, of any type but `Available` and `Progressing`. */
  conditions: kit.list(conditionSchema(kit)),
  /** A Deployment's `Progressing` condition, while it says that the progress deadline has passed. */
  overdue: conditionSchema(kit).optional(),
  /** When that condition began to say that the Deployment is paused. */
  pausedAt: kit.seconds.optional(),
  /** For StatefulSets and DaemonSets: the update strategy is `OnDelete`. */
  updatesOnDelete: kit.flag.optional(),
  deployment: kit
    .object({
      /** Its strategy is `Recreate`. */
      recreates: kit.flag,
      /** Its `Progressing` condition says that the newest revision has never been whole. */
      rollingOut: kit.flag,
      /** Since when its `Available` condition is false. */
      unavailableSince: kit.seconds.optional(),
    })
    .optional(),
  statefulSet: kit
    .object({
      ordered: kit.flag,
      /** Its update strategy is `Recreate`. */
      recreates: kit.flag.optional(),
      firstOrdinal: kit.count,
      partition: kit.count,
      minReadySeconds: kit.count,
      updateRevision: kit.name.optional(),
      /** The revision that it is leaving: its first, or the last that all of its pods were ready with. */
      currentRevision: kit.name.optional(),
    })
    .optional(),
  job: kit
    .object({
      completions: kit.count.optional(),
      succeeded: kit.count,
      failed: kit.count,
      /** `status.failedIndexes`, counted. */
      failedIndexes: kit.count,
      startedAt: kit.seconds.optional(),
      /** `spec.managedBy`: another controller runs this Job, perhaps in another cluster. */
      managedBy: kit.name.optional(),
      /** The names of its template's main containers. A pod's others were injected. */
      containers: kit.names.optional(),
    })
    .optional(),
}));
type Common = Infer<typeof controllerShape>;
export type ControllerOf<Kind extends string> = Common & { readonly kind: Kind };

/** The fields that every controller's table must have. */
interface RawController {
  readonly metadata: RawMetadata | undefined;
  readonly spec: { readonly template: FieldsOf<typeof TEMPLATE> | undefined } | undefined;
  readonly status: { readonly conditions: readonly RawCondition[] | undefined } | undefined;
}

/** The part of a record that each kind reads in its own way. The counts are raw values, and are checked here. */
export interface Specifics extends Partial<
  Pick<Common, "suspended" | "updatesOnDelete" | "deployment" | "statefulSet" | "job">
> {
  readonly observedGeneration: unknown;
  readonly wanted: unknown;
  readonly current: unknown;
  readonly ready: unknown;
  readonly updated?: unknown;
}

interface Controller<Kind, Fields> extends Pick<Traits<never, never>, "group" | "plural"> {
  readonly kind: Kind;
  readonly workload: NonNullable<Traits<never, never>["workload"]>;
  readonly fields: Message<Fields>;
  readonly specifics: (raw: NoInfer<Fields>) => Specifics;
}

const isNotable = (condition: RawCondition): boolean =>
  isTrue(condition) && condition.type !== "Available" && condition.type !== "Progressing";

/**
 * A ReplicaSet that its Deployment has scaled to nothing and keeps to go back to. A cluster has about as many of these as
 * pods. Of its labels, only those that group workloads are kept.
 */
export function isRetired(of: Pick<ControllerOf<string>, "kind" | "owner" | "wanted" | "current">): boolean {
  return of.wanted + of.current === 0 && of.kind === "ReplicaSet" && of.owner?.kind === "Deployment";
}

/** Declares a kind of controller. */
export function controller<Kind extends string, Fields extends RawController>({
  specifics,
  ...declared
}: Controller<Kind, Fields>): Declaration<ControllerOf<Kind>, never> {
  const { group, kind } = declared;

  function slim(raw: Fields, { namespace, name, uid }: Identity, interests: Interests): ControllerOf<Kind> {
    const { metadata } = raw;
    const own = specifics(raw);
    const template = raw.spec?.template?.metadata;
    const conditions = raw.status?.conditions ?? NO_ITEMS;
    const progress = conditions.find(({ type }) => type === "Progressing");
    const generation = count(metadata?.generation) ?? 0;
    const owner = ownerOf(metadata, namespace);
    const [wanted, current] = [count(own.wanted) ?? 1, count(own.current) ?? 0];
    // The labels of each revision differ, and would be most of what an old ReplicaSet costs.
    const labelsOf = isRetired({ kind, owner, wanted, current })
      ? (of: typeof template): Labels => wantedOf(of?.labels, interests.annotations)
      : (of: typeof template): Labels => labels(of?.labels);
    const always = {
      type: "controller",
      group,
      kind,
      namespace,
      name,
      uid,
      createdAt: createdAtOf(raw),
      owner,
      labels: labelsOf(metadata),
      annotations: annotationsOf(metadata, interests.annotations),
      templateLabels: labelsOf(template),
      templateAnnotations: annotationsOf(template, interests.annotations),
      observed: (count(own.observedGeneration) ?? 0) >= generation,
      edited: generation > 1 || undefined,
      wanted,
      current,
      ready: count(own.ready) ?? 0,
      updated: count(own.updated) ?? 0,
      suspended: own.suspended ?? false,
      conditions: mapAll(conditions.filter(isNotable), slimCondition),
    } as const;
    return withRare(always, {
      deletedAt: time(metadata?.deletionTimestamp),
      overdue: progress?.reason === "ProgressDeadlineExceeded" ? slimCondition(progress) : undefined,
      pausedAt: progress?.reason === "DeploymentPaused" ? time(progress.lastTransitionTime) : undefined,
      updatesOnDelete: own.updatesOnDelete,
      deployment: own.deployment,
      statefulSet: own.statefulSet,
      job: own.job,
    });
  }

  return builtIn<Fields, ControllerOf<Kind>>({
    ...declared,
    namespaced: true,
    type: "controller",
    schema: (kit) => kit.object({ ...controllerShape(kit), kind: kit.literal(kind) }),
    slim,
    keepsEvent: everyEvent,
  });
}
