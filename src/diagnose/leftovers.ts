/** What held up a Job whose pods were deleted before holdup saw them. Their events outlive them by an hour. */
import type { Finding } from "../model/diagnosis.js";
import type { Listers } from "./facts.js";
import type { ContainerStatus, ControllerRecord, EventRecord, PodRecord } from "../resources/records.js";
import type { Seconds } from "../model/values.js";
import { diagnoseAbsence } from "./families/absence.js";
import { diagnosePod } from "./pod.js";
import { NO_NODES } from "./placement/snapshot.js";
import { latest } from "./support/pods.js";
import { imageIn } from "./support/pulls.js";
import { capture } from "./support/wording.js";

/** Nodes and claims may have changed since the pod existed, so the diagnosis uses only its events. */
const EMPTY_LISTERS: Listers = {
  knows: () => false,
  node: () => undefined,
  snapshot: () => NO_NODES,
  preemptionsNear: () => [],
  deploymentOf: () => undefined,
  claim: () => undefined,
  claimEvents: () => [],
  claimUsers: () => [],
  attachments: () => [],
  volume: () => undefined,
  volumes: () => [],
  storageClasses: () => [],
  quotas: () => [],
};

/** The kubelet forgets a container's failures after ten minutes. */
const CRASH_LOOP_WINDOW = 600;
/** A placeholder: event records do not say which node the pod ran on. */
const UNKNOWN_NODE = "unknown";

export function diagnoseLeftovers(
  job: ControllerRecord,
  failedAt: Seconds,
  eventsAbout: (kind: string, name: string) => readonly EventRecord[],
): Finding | undefined {
  const { namespace, name, uid } = job;
  const isCreateEvent = ({ reason, about }: EventRecord): boolean =>
    (reason === "SuccessfulCreate" || reason === "FailedCreate") && (about.uid ?? uid) === uid;
  const attempt = latest(eventsAbout("Job", name), isCreateEvent);
  if (attempt?.reason === "FailedCreate") {
    const refusal = { message: attempt.message, since: attempt.firstAt };
    const absence = {
      controller: { kind: "Job", namespace, name },
      name,
      count: 1,
      labels: {},
      annotations: {},
      refusal,
    };
    return diagnoseAbsence(absence, attempt.firstAt, failedAt, Infinity).finding;
  }
  const podName = capture(/^Created pod: (\S+)$/, attempt?.message ?? "");
  const events = podName === undefined ? [] : eventsAbout("Pod", podName);
  const pod = podName === undefined ? undefined : podFromEvents({ ...job, name: podName }, events, failedAt);
  const facts = pod && { pod, events, cluster: EMPTY_LISTERS, wasReady: false, slowAfter: Infinity };
  return facts && diagnosePod(facts, failedAt).finding;
}

function isCrashBackOff({ reason, message }: EventRecord): boolean {
  return reason === "BackOff" && message.includes("restarting failed container");
}

/** The status that the pod must have had at its last event, where that event shows one. */
function waitingAt(last: EventRecord, events: readonly EventRecord[]): ContainerStatus["waiting"] {
  const { reason, message } = last;
  if (isCrashBackOff(last)) return { reason: "CrashLoopBackOff" };
  const error = reason === "Failed" ? capture(/^Error: (.+)/s, message) : undefined;
  if (error !== undefined && /^(?:secret|configmap) "|^couldn't find key |runAsNonRoot/.test(error)) {
    return { reason: "CreateContainerConfigError", message: error };
  }
  if (error !== undefined && /^(?:ErrImage\w+|ImagePullBackOff|InvalidImageName)$/.test(error))
    return { reason: error };
  const pull = latest(events, (event) => event.reason === "Pulled" || event.message.startsWith("Failed to pull image"));
  return pull?.warning ? { reason: "ErrImagePull" } : { reason: "ContainerCreating" };
}

function podFromEvents(
  { namespace, name, uid, createdAt }: ControllerRecord,
  events: readonly EventRecord[],
  failedAt: Seconds,
): PodRecord | undefined {
  // A recent back-off wins over newer events, because each restart in a crash loop also emits Normal ones.
  const last =
    latest(events, (event) => isCrashBackOff(event) && event.lastAt >= failedAt - CRASH_LOOP_WINDOW) ??
    latest(events, ({ reason }) => reason !== "Killing" && reason !== "Pulling");
  if (!last?.warning) return undefined;
  const container = last.about.container ?? "";
  const image = events.flatMap((event) => (event.about.container === container ? (imageIn(event.message) ?? []) : []));
  const isScheduled = last.reason !== "FailedScheduling";
  if (!isScheduled && events.some(({ reason }) => reason === "Pulling")) return undefined;
  const waiting = waitingAt(last, events);
  const restarts = Number(waiting?.reason === "CrashLoopBackOff");
  return {
    type: "pod",
    ...{ namespace, name, uid, createdAt, labels: {}, annotations: {}, finalizers: [], conditions: [] },
    node: isScheduled ? UNKNOWN_NODE : undefined,
    phase: "Pending",
    statuses: isScheduled ? [{ name: container, ready: false, started: false, restarts, waiting }] : [],
    spec: {
      containers: [{ name: container, image: image.at(-1) ?? "", role: "main", requests: {}, hasPostStart: false }],
      ...{ claims: [], restartPolicy: "OnFailure", schedulerName: "default-scheduler", nodeSelector: {} },
      ...{ nodeAffinity: [], tolerations: [], schedulingGates: [], readinessGates: [], pullSecrets: [] },
    },
  };
}
