import { isObject } from "../../model/objects.js";
import type { Interests } from "../changes.js";
import type { ContainerStatus, PodRecord, Termination } from "../records.js";
import type { Identity, Seconds } from "../../model/values.js";
import { annotationsOf, createdAtOf, isTrue, ownerOf, slimCondition } from "./meta.js";
import { slimPodSpec } from "./pod-spec.js";
import { share } from "./share.js";
import { count, integer, labels, mapAll, message, object, objects, type Raw } from "./values.js";
import { startError, texts, time, word } from "./values.js";

/** Conditions that a record holds as a time while they are true. */
const MILESTONES = new Set<unknown>(["PodScheduled", "PodReadyToStartContainers", "Initialized", "Ready"]);
/** containerd's and CRI-O's word, and Docker's. With any other reason the message is the container's own output. */
const START_ERRORS = new Set<unknown>(["StartError", "ContainerCannotRun"]);

/** Every field is always written, in one literal, so that all pods have one compact shape in V8. */
export function slimPod(raw: Raw, { namespace, name, uid }: Identity, interests: Interests): PodRecord {
  const metadata = object(raw.metadata);
  const spec = object(raw.spec);
  const status = object(raw.status);
  const createdAt = createdAtOf(raw);
  const deletedAt = time(metadata.deletionTimestamp);
  const conditions = objects(status.conditions);
  const trueSince = (type: string): Seconds | undefined => {
    const condition = conditions.find((candidate) => candidate.type === type && isTrue(candidate));
    return condition && (time(condition.lastTransitionTime) ?? createdAt);
  };
  const readyAt = trueSince("Ready");
  const isImplied = (condition: Raw): boolean =>
    isTrue(condition) &&
    (MILESTONES.has(condition.type) || (condition.type === "ContainersReady" && readyAt !== undefined));
  const statuses = objects(status.initContainerStatuses).concat(objects(status.containerStatuses));
  return {
    type: "pod",
    namespace,
    name,
    uid,
    createdAt,
    deletedAt,
    deletingSince: deletedAt && (time(deletedAt - (count(metadata.deletionGracePeriodSeconds) ?? 0)) ?? deletedAt),
    owner: ownerOf(metadata, namespace),
    labels: labels(metadata.labels),
    annotations: annotationsOf(metadata, interests.annotations),
    finalizers: share(texts(metadata.finalizers)),
    node: word(spec.nodeName),
    nominatedNode: word(status.nominatedNodeName),
    spec: slimPodSpec(spec, name),
    phase: word(status.phase) ?? "Pending",
    reason: word(status.reason),
    message: message(status.message),
    scheduledAt: trueSince("PodScheduled"),
    sandboxAt: trueSince("PodReadyToStartContainers"),
    initializedAt: trueSince("Initialized"),
    readyAt,
    conditions: mapAll(
      conditions.filter((condition) => !isImplied(condition)),
      slimCondition,
    ),
    statuses: mapAll(statuses, (container) => slimStatus(container, spec, createdAt)),
  };
}

function slimStatus(raw: Raw, spec: Raw, createdAt: Seconds): ContainerStatus {
  const { running, waiting, terminated } = object(raw.state);
  return {
    name: word(raw.name) ?? "",
    ready: raw.ready === true,
    // Kubelets that predate startup probes do not write `started`.
    started: typeof raw.started === "boolean" ? raw.started : isObject(running),
    restarts: count(raw.restartCount) ?? 0,
    // Only this field says that the container runs, so a bad time must not remove it.
    runningSince: isObject(running) ? (time(running.startedAt) ?? createdAt) : undefined,
    waiting: isObject(waiting)
      ? { reason: word(waiting.reason), message: startError(waiting.message, spec, raw.name) }
      : undefined,
    terminated: slimTermination(terminated, spec, raw.name),
    last: slimTermination(object(raw.lastState).terminated, spec, raw.name),
  };
}

function slimTermination(raw: unknown, spec: Raw, name: unknown): Termination | undefined {
  if (!isObject(raw)) return undefined;
  return {
    exitCode: integer(raw.exitCode) ?? 0,
    reason: word(raw.reason),
    message: START_ERRORS.has(raw.reason) ? startError(raw.message, spec, name) : undefined,
    startedAt: time(raw.startedAt),
    finishedAt: time(raw.finishedAt),
  };
}
