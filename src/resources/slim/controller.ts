import type { Interests } from "../changes.js";
import type { ControllerKind, ControllerRecord, CronJobRecord } from "../records.js";
import type { Identity } from "../../model/values.js";
import { annotationsOf, createdAtOf, isTrue, ownerOf, slimCondition } from "./meta.js";
import { share } from "./share.js";
import { count, labels, mapAll, object, objects, type Raw, text, texts, time, word } from "./values.js";

type Counts = readonly [wanted: unknown, current: unknown, ready: unknown, updated: unknown];

function countsOf(kind: ControllerKind, spec: Raw, status: Raw): Counts {
  if (kind === "Job") return [spec.parallelism, status.active, status.ready, 0];
  if (kind !== "DaemonSet") return [spec.replicas, status.replicas, status.readyReplicas, status.updatedReplicas];
  const wanted = count(status.desiredNumberScheduled) ?? 0;
  return [wanted, status.currentNumberScheduled, status.numberReady, status.updatedNumberScheduled];
}

const isNotable = (condition: Raw): boolean =>
  isTrue(condition) && condition.type !== "Available" && condition.type !== "Progressing";

export function controllerSlimmer(group: string, kind: ControllerKind) {
  return (raw: Raw, { namespace, name, uid }: Identity, interests: Interests): ControllerRecord => {
    const metadata = object(raw.metadata);
    const spec = object(raw.spec);
    const status = object(raw.status);
    const template = object(object(spec.template).metadata);
    const [wanted, current, ready, updated] = countsOf(kind, spec, status);
    const progress = objects(status.conditions).find(({ type }) => type === "Progressing");
    const hasStrategy = kind === "StatefulSet" || kind === "DaemonSet";
    return {
      type: "controller",
      group,
      kind,
      namespace,
      name,
      uid,
      createdAt: createdAtOf(raw),
      deletedAt: time(metadata.deletionTimestamp),
      owner: ownerOf(metadata, namespace),
      labels: labels(metadata.labels),
      annotations: annotationsOf(metadata, interests.annotations),
      templateLabels: labels(template.labels),
      templateAnnotations: annotationsOf(template, interests.annotations),
      observed: kind === "Job" || (count(status.observedGeneration) ?? 0) >= (count(metadata.generation) ?? 0),
      edited: (count(metadata.generation) ?? 0) > 1 || undefined,
      wanted: count(wanted) ?? 1,
      current: count(current) ?? 0,
      ready: count(ready) ?? 0,
      updated: count(updated) ?? 0,
      suspended: spec.suspend === true || spec.paused === true,
      conditions: mapAll(objects(status.conditions).filter(isNotable), slimCondition),
      overdue: progress?.reason === "ProgressDeadlineExceeded" ? slimCondition(progress) : undefined,
      pausedAt: progress?.reason === "DeploymentPaused" ? time(progress.lastTransitionTime) : undefined,
      updatesOnDelete: hasStrategy ? object(spec.updateStrategy).type === "OnDelete" : undefined,
      statefulSet: kind === "StatefulSet" ? statefulSetOf(spec, status) : undefined,
      job: kind === "Job" ? jobOf(spec, status) : undefined,
    };
  };
}

function statefulSetOf(spec: Raw, status: Raw): ControllerRecord["statefulSet"] {
  return {
    ordered: spec.podManagementPolicy !== "Parallel",
    firstOrdinal: count(object(spec.ordinals).start) ?? 0,
    partition: count(object(object(spec.updateStrategy).rollingUpdate).partition) ?? 0,
    minReadySeconds: count(spec.minReadySeconds) ?? 0,
    updateRevision: text(status.updateRevision),
  };
}

function jobOf(spec: Raw, status: Raw): ControllerRecord["job"] {
  const containers = objects(object(object(spec.template).spec).containers).map(({ name }) => name);
  return {
    completions: count(spec.completions),
    succeeded: count(status.succeeded) ?? 0,
    failed: count(status.failed) ?? 0,
    failedIndexes: countIndexes(status.failedIndexes),
    startedAt: time(status.startTime),
    managedBy: word(spec.managedBy),
    containers: containers.length > 0 ? share(texts(containers)) : undefined,
  };
}

export function slimCronJob(raw: Raw, { namespace, name, uid }: Identity): CronJobRecord {
  const spec = object(raw.spec);
  const timeToLive = count(object(object(spec.jobTemplate).spec).ttlSecondsAfterFinished);
  return {
    type: "cronJob",
    kind: "CronJob",
    namespace,
    name,
    uid,
    createdAt: createdAtOf(raw),
    deletedAt: time(object(raw.metadata).deletionTimestamp),
    suspended: spec.suspend === true,
    removesFailedJobs: timeToLive !== undefined || spec.failedJobsHistoryLimit === 0,
    lastSuccessAt: time(object(raw.status).lastSuccessfulTime),
  };
}

/** `1,3-5` is four. */
function countIndexes(ranges: unknown): number {
  if (typeof ranges !== "string") return 0;
  let total = 0;
  for (const [, first, last = first] of ranges.matchAll(/(\d{1,9})(?:-(\d{1,9}))?/g)) {
    total += Math.max(0, Number(last) - Number(first) + 1);
  }
  return total;
}
