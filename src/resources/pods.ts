import { type FieldsOf, message as table } from "../kube/codec/protobuf/message.js";
import type { Identity, Seconds } from "../model/values.js";
import { CONTAINER_STATUS, containerStatusSchema, slimContainerStatus } from "./shared/container-status.js";
import { builtIn, type Declaration, everyEvent } from "./shared/declaration.js";
import type { Interests } from "./shared/interests.js";
import { annotationsOf, conditionFields, conditionSchema, createdAtOf, isTrue, METADATA } from "./shared/meta.js";
import { ownedMetaShape, ownerOf, type RawCondition, slimCondition } from "./shared/meta.js";
import { POD_SPEC, podSpecSchema, slimPodSpec } from "./shared/pod-spec.js";
import { type Infer, schema } from "./shared/schema.js";
import { share } from "./shared/share.js";
import { count, joined, labels, mapAll, message, NO_ITEMS, texts, time, withRare, word } from "./shared/values.js";

const STATUS = table({
  phase: [1, "string"],
  conditions: [2, conditionFields(4, 5), "list"],
  message: [3, "string"],
  reason: [4, "string"],
  startTime: [7, "time"],
  containerStatuses: [8, CONTAINER_STATUS, "list"],
  initContainerStatuses: [10, CONTAINER_STATUS, "list"],
  nominatedNodeName: [11, "string"],
  resourceClaimStatuses: [15, table({ name: [1, "string"] }), "list"],
});
const FIELDS = table({ metadata: [1, METADATA], spec: [2, POD_SPEC], status: [3, STATUS] });

const podSchema = schema((kit) =>
  kit.object({
    type: kit.literal("pod"),
    ...ownedMetaShape(kit),
    /** When deletion was asked for: `deletedAt` less the grace period. */
    deletingSince: kit.seconds.optional(),
    finalizers: kit.names,
    node: kit.name.optional(),
    /** Where the scheduler is making room for it by preempting other pods, or is about to bind it. */
    nominatedNode: kit.name.optional(),
    /** Those of `spec.deviceClaims` that have been made from their templates. Kept only until the pod has a node. */
    madeDeviceClaims: kit.names.optional(),
    spec: podSpecSchema(kit).transform(share),
    phase: kit.name,
    reason: kit.name.optional(),
    message: kit.message.optional(),
    /** Since when `PodScheduled`, `PodReadyToStartContainers`, `Initialized` and `Ready` are true; absent while not. */
    scheduledAt: kit.seconds.optional(),
    sandboxAt: kit.seconds.optional(),
    initializedAt: kit.seconds.optional(),
    readyAt: kit.seconds.optional(),
    /** Every condition but the true ones above, and but a true `ContainersReady` of a ready pod. So usually none. */
    conditions: kit.list(conditionSchema(kit)),
    /** Init containers and sidecars first. */
    statuses: kit.list(containerStatusSchema(kit)),
    /**
     * It was read from `kubectl describe` text. Its times are estimates, and what such text leaves out is unknown, not
     * empty: finalizers, pull secrets, scheduling gates, affinity, the scheduler's name and often the names of ports.
     */
    described: kit.flag.optional(),
  }),
);
export type PodRecord = Infer<typeof podSchema>;

export const pods = builtIn({
  group: "",
  kind: "Pod",
  plural: "pods",
  namespaced: true,
  workload: { shortName: "po", needs: [] },
  type: "pod",
  fields: FIELDS,
  schema: podSchema,
  slim: slimPod,
  indexes: { claim: ({ namespace, spec }) => spec.claims.map(({ claim }) => `${namespace}/${claim}`) },
  keepsEvent: everyEvent,
});

/** The pods of namespaces that are not watched. They are no members, and only show what is taken of the nodes. */
export const otherPods: Declaration<PodRecord, never> = {
  ...pods,
  resource: "otherpods",
  dispensable: true,
  onDemand: true,
  indexes: undefined,
};

/** Conditions that a record holds as a time while they are true. */
const MILESTONES = new Set<unknown>(["PodScheduled", "PodReadyToStartContainers", "Initialized", "Ready"]);

function slimPod(raw: FieldsOf<typeof FIELDS>, { namespace, name, uid }: Identity, interests: Interests): PodRecord {
  const { metadata, spec, status } = raw;
  const createdAt = createdAtOf(raw);
  const deletedAt = time(metadata?.deletionTimestamp);
  const conditions = status?.conditions ?? NO_ITEMS;
  const trueSince = (type: string): Seconds | undefined => {
    const condition = conditions.find((candidate) => candidate.type === type && isTrue(candidate));
    return condition && (time(condition.lastTransitionTime) ?? createdAt);
  };
  const readyAt = trueSince("Ready");
  const isImplied = (condition: RawCondition): boolean =>
    isTrue(condition) &&
    (MILESTONES.has(condition.type) || (condition.type === "ContainersReady" && readyAt !== undefined));
  const statuses = joined(status?.initContainerStatuses, status?.containerStatuses);
  const madeClaims = spec?.nodeName ? undefined : status?.resourceClaimStatuses;
  const always = {
    type: "pod",
    namespace,
    name,
    uid,
    createdAt,
    owner: ownerOf(metadata, namespace),
    labels: labels(metadata?.labels),
    annotations: annotationsOf(metadata, interests.annotations),
    finalizers: share(texts(metadata?.finalizers)),
    node: word(spec?.nodeName),
    spec: slimPodSpec(spec, name),
    phase: word(status?.phase) ?? "Pending",
    scheduledAt: trueSince("PodScheduled"),
    sandboxAt: trueSince("PodReadyToStartContainers"),
    initializedAt: trueSince("Initialized"),
    readyAt,
    conditions: mapAll(
      conditions.filter((condition) => !isImplied(condition)),
      slimCondition,
    ),
    statuses: mapAll(statuses, (container) => slimContainerStatus(container, spec, createdAt)),
  } as const;
  return withRare(always, {
    deletedAt,
    deletingSince: deletedAt && (time(deletedAt - (count(metadata?.deletionGracePeriodSeconds) ?? 0)) ?? deletedAt),
    nominatedNode: word(status?.nominatedNodeName),
    madeDeviceClaims: madeClaims && texts(madeClaims.map((claim) => claim.name)),
    reason: word(status?.reason),
    message: message(status?.message),
  });
}
