/** What a recording's lines must be. Text is cleaned as slimming cleans it, since anyone may have edited the file. */
import { z } from "zod";
import type { Change, TimedChange } from "../../resources/changes.js";
import type * as Records from "../../resources/records.js";
import type { Json } from "../../model/values.js";
import { cleanImage, cleanMessage } from "../../text/redact.js";
import { share, shareText } from "../../resources/slim/share.js";
import { text as cleanName } from "../../resources/slim/values.js";

/** Names every field of `T`, optional ones too: a field added to a record does not compile until it is added here. */
type Shape<T> = { [Key in keyof Required<T>]: z.ZodType<T[Key]> };

function fields<T>(shape: Shape<T>): z.ZodType<T> {
  return z.object(shape as z.ZodRawShape) as unknown as z.ZodType<T>;
}

const END_OF_9999 = 253_402_300_799;

const name = z.string().transform((value) => cleanName(value) ?? "");
const message = z.string().transform((value) => shareText(cleanMessage(value)));
const seconds = z.number().min(0).max(END_OF_9999);
const count = z.int().min(0);
const flag = z.boolean();
const names = z.array(name);
const labels = z.record(name, name).transform(share);
const annotations = z.record(name, message).transform(share);

const identity = { namespace: name, name, uid: name };
const meta = { ...identity, createdAt: seconds, deletedAt: seconds.optional() };
const owner = fields<Records.OwnerRef>({ group: name, kind: name, name, uid: name }).transform(share);
const ownedMeta = { ...meta, owner: owner.optional(), labels, annotations };

const condition = fields<Records.Condition>({
  type: name,
  status: name,
  reason: name.optional(),
  message: message.optional(),
  since: seconds.optional(),
});

const container = fields<Records.ContainerSpec>({
  name,
  image: z.string().transform((value) => shareText(cleanImage(value))),
  role: z.enum(["init", "sidecar", "main"]),
  requests: labels,
  memoryLimit: name.optional(),
  startupBudget: z.number().min(0).optional(),
  startupDelay: count.optional(),
  readinessDelay: count.optional(),
  readinessRound: z.number().min(0).optional(),
  restartPolicy: name.optional(),
  hasPostStart: flag,
});

const podSpec = fields<Records.PodSpec>({
  containers: z.array(container),
  claims: z.array(z.object({ volume: name, claim: name })),
  restartPolicy: name,
  schedulerName: name,
  runtimeClass: name.optional(),
  nodeSelector: labels,
  nodeAffinity: z.array(z.array(fields<Records.Requirement>({ key: name, operator: name, values: names }))),
  tolerations: z.array(z.object({ key: name, operator: name, value: name, effect: name }).partial()),
  schedulingGates: names,
  readinessGates: names,
  pullSecrets: names,
  deviceClaims: names.optional(),
});

const termination = fields<Records.Termination>({
  exitCode: z.int(),
  reason: name.optional(),
  message: message.optional(),
  startedAt: seconds.optional(),
  finishedAt: seconds.optional(),
});

const containerStatus = fields<Records.ContainerStatus>({
  name,
  ready: flag,
  started: flag,
  restarts: count,
  runningSince: seconds.optional(),
  waiting: z.object({ reason: name, message }).partial().optional(),
  terminated: termination.optional(),
  last: termination.optional(),
});

const pod = fields<Records.PodRecord>({
  type: z.literal("pod"),
  ...ownedMeta,
  deletingSince: seconds.optional(),
  finalizers: names,
  node: name.optional(),
  nominatedNode: name.optional(),
  spec: podSpec.transform(share),
  phase: name,
  reason: name.optional(),
  message: message.optional(),
  scheduledAt: seconds.optional(),
  sandboxAt: seconds.optional(),
  initializedAt: seconds.optional(),
  readyAt: seconds.optional(),
  conditions: z.array(condition),
  statuses: z.array(containerStatus),
});

const event = fields<Records.EventRecord>({
  type: z.literal("event"),
  ...identity,
  about: z.object({ kind: name, namespace: name, name, uid: name.optional(), container: name.optional() }),
  warning: flag,
  reason: name,
  message,
  firstAt: seconds,
  lastAt: seconds,
  count,
});

const node = fields<Records.NodeRecord>({
  type: z.literal("node"),
  ...meta,
  labels,
  cordoned: flag,
  taints: z.array(z.object({ key: name, value: name.optional(), effect: name })),
  allocatable: labels,
  ready: condition.optional(),
});

const claim = fields<Records.ClaimRecord>({
  type: z.literal("claim"),
  ...meta,
  phase: name,
  accessModes: names,
  storageClass: name.optional(),
  volume: name.optional(),
  provisioner: name.optional(),
  selectedNode: name.optional(),
});

const attachment = fields<Records.AttachmentRecord>({
  type: z.literal("attachment"),
  ...meta,
  volume: name.optional(),
  node: name,
  driver: name,
  attached: flag,
  attachError: message.optional(),
  detachError: message.optional(),
});

const namespace = fields<Records.NamespaceRecord>({ type: z.literal("namespace"), ...meta, labels });

const controller = fields<Records.ControllerRecord>({
  type: z.literal("controller"),
  ...ownedMeta,
  group: name,
  kind: z.enum(["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job"]),
  templateLabels: labels,
  templateAnnotations: annotations,
  observed: flag,
  edited: flag.optional(),
  wanted: count,
  current: count,
  ready: count,
  updated: count,
  suspended: flag,
  conditions: z.array(condition),
  overdue: condition.optional(),
  pausedAt: seconds.optional(),
  updatesOnDelete: flag.optional(),
  statefulSet: fields<NonNullable<Records.ControllerRecord["statefulSet"]>>({
    ordered: flag,
    firstOrdinal: count,
    partition: count,
    minReadySeconds: count,
    updateRevision: name.optional(),
  }).optional(),
  job: fields<NonNullable<Records.ControllerRecord["job"]>>({
    completions: count.optional(),
    succeeded: count,
    failed: count,
    failedIndexes: count,
    startedAt: seconds.optional(),
    managedBy: name.optional(),
    containers: names.optional(),
  }).optional(),
});

const cronJob = fields<Records.CronJobRecord>({
  type: z.literal("cronJob"),
  kind: z.literal("CronJob"),
  ...meta,
  suspended: flag,
  removesFailedJobs: flag,
  lastSuccessAt: seconds.optional(),
});

/** Bounded in depth, as slimming bounds it, so that nothing that walks it can overflow the stack. */
function json(depth: number): z.ZodType<Json> {
  const leaves = [message, z.number(), flag, z.null()] as const;
  if (depth === 0) return z.union(leaves);
  const child = json(depth - 1);
  return z.union([...leaves, z.array(child), z.record(name, child)]);
}

const custom = fields<Records.CustomRecord>({
  type: z.literal("custom"),
  ...ownedMeta,
  group: name,
  kind: name,
  data: json(32),
});

const records: Record<Records.ClusterRecord["type"], z.ZodType> = {
  pod,
  event,
  node,
  claim,
  attachment,
  namespace,
  controller,
  cronJob,
  custom,
};
const record = z.discriminatedUnion(
  "type",
  Object.values(records) as [z.ZodObject],
) as unknown as z.ZodType<Records.ClusterRecord>;

const scope = { resource: name, namespace: name };
const change: z.ZodType<Change> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("put"), resource: name, record }),
  z.object({ type: z.literal("delete"), resource: name, ...identity }),
  z.object({ type: z.literal("listing"), ...scope }),
  z.object({ type: z.literal("listed"), ...scope }),
  z.object({
    type: z.literal("source"),
    ...scope,
    status: z.enum(["up", "down", "forbidden", "absent"]),
    message: message.optional(),
  }),
  z.object({ type: z.literal("synced") }),
]);

export const timedChange: z.ZodType<TimedChange> = z.object({ at: seconds, change });
