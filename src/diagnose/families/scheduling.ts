/** Diagnoses an unscheduled pod: by its claims first, then the scheduler's message, then the lack of one. */
import type { EventRecord, PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { clamp } from "../../text/time.js";
import { kubectl } from "../support/commands.js";
import { conditionOf, latest } from "../support/pods.js";
import { aside, lastClauses, list } from "../support/prose.js";
import { decisive, reasonsIn } from "../support/reasons.js";
import { type Draft, type Visit, whenSlow } from "../support/visit.js";
import { KARPENTER, YUNIKORN_CONDITION, YUNIKORN_REASON } from "../wordings/scheduler.js";
import { claimByMessage, claimTrouble } from "./claims.js";
import { readWriteOncePod } from "./holders.js";
import { noNodeFits } from "./no-node.js";
import { beingBound, isBeingBound } from "./nomination.js";
import { incompleteGroup } from "./pod-group.js";

/** The scheduler's latest failure message for a pod that has no node. */
export function schedulingErrorOf(pod: PodRecord, events: readonly EventRecord[]): string | undefined {
  if (pod.node || pod.spec.schedulingGates.length > 0) return undefined;
  const condition = conditionOf(pod, "PodScheduled");
  const conditionMessage = condition?.reason === "SchedulingGated" ? undefined : condition?.message;
  if (conditionMessage && !YUNIKORN_CONDITION.test(conditionMessage)) return conditionMessage;
  return latest(events, isSchedulingFailure)?.message ?? conditionMessage;
}

function isSchedulingFailure({ reason, message }: EventRecord): boolean {
  if (reason === "Informational" || reason === "GangScheduling") return YUNIKORN_REASON.test(message);
  return reason === "FailedScheduling" && !KARPENTER.test(message) && !message.startsWith("skip schedule deleting pod");
}

export function unscheduled(visit: Visit): Draft | undefined {
  const { pod, events } = visit;
  const refusal = schedulingErrorOf(pod, events);
  const isBinding = isBeingBound(visit, refusal);
  const message = isBinding ? undefined : refusal;
  const reasons = reasonsIn(message ?? "");
  const reason = decisive(reasons);
  const refused = message !== undefined || (!isBinding && conditionOf(pod, "PodScheduled")?.reason === "Unschedulable");
  const { since: schedulableSince, estimated } = ungatedSince(visit);
  // Claims are not timed from here: the condition may be set only when provisioning times out, ten minutes on.
  const since = Math.min(visit.now, Math.max(schedulableSince, conditionOf(pod, "PodScheduled")?.since ?? 0));
  const details = reasons.map(({ cause, message, nodes }) => ({ cause, message, nodes }));
  const complete = (draft: Draft | undefined): Draft | undefined => {
    const due = draft?.cause === "WaitingForProvisioner" ? whenSlow(visit, draft) : draft;
    return due && { estimated, details, ...due, message: due.message ?? message };
  };

  const blamesClaims = reason?.type === "VolumeUnavailable";
  const trouble = claimTrouble(visit, blamesClaims || !refused, schedulableSince);
  const found = complete(trouble);
  // While a provisioner is at work, the scheduler's "unbound" is no error.
  if (found || (trouble && (blamesClaims || !refused))) return found;
  if (isBinding) {
    const draft = beingBound(visit, refusal, since);
    // A pod that was refused stays blocked until it has its node, so that retries do not break its spell.
    return complete(refusal === undefined ? whenSlow(visit, draft) : draft);
  }
  if (!refused) return complete(whenSlow(visit, unanswered(visit, since)));
  switch (reason?.type) {
    case "VolumeUnavailable":
      return complete(
        claimByMessage(visit, reason, reasons, schedulableSince) ?? whenSlow(visit, awaitingRetry(schedulableSince)),
      );
    case "PVInUse":
      if (reason.cause === "ReadWriteOncePod") return complete(readWriteOncePod(visit, message ?? "", since));
      return complete({
        type: "PVInUse",
        cause: "Unknown",
        summary: "Another pod uses the same disk on every suitable node.",
        since,
      });
    default:
      return complete(noNodeFits(visit, message ?? "", reasons, since));
  }
}

/** Since when the scheduler could have placed the pod. No timestamp says when a scheduling gate was lifted. */
function ungatedSince({ pod, events, previous, now }: Visit): { since: Seconds; estimated: boolean } {
  if (previous?.state === "Gated") return { since: now, estimated: false };
  const since = Math.min(now, Math.max(pod.createdAt, previous?.state === "Scheduling" ? previous.at : 0));
  if (since > pod.createdAt || !Object.hasOwn(pod.labels, "kueue.x-k8s.io/managed")) return { since, estimated: false };
  const first = events.reduce((at, event) => (isSchedulingFailure(event) ? Math.min(at, event.firstAt) : at), Infinity);
  return { since: first === Infinity ? since : clamp(first, since, now), estimated: true };
}

function unanswered(visit: Visit, since: Seconds): Draft {
  const { pod, events } = visit;
  const claim = missingDeviceClaim(visit, since);
  // An event about a claim is evidence, where the group and a claim without one are guesses.
  const proven = queued(events, since) ?? (claim?.message ? claim : undefined);
  if (proven) return proven;
  return pod.described
    ? unexplainedWait(since)
    : (incompleteGroup(pod, since) ?? claim ?? noSchedulerResponse(pod, since));
}

/** YuniKorn emits an event when it queues a pod, and may never say why the pod is still waiting. */
function queued(events: readonly EventRecord[], since: Seconds): Draft | undefined {
  const event = latest(
    events,
    ({ reason }) => reason === "Scheduling" || reason === "TaskRejected" || reason === "ApplicationFailed",
  );
  const summary = "The scheduler knows of the pod, and has not placed it.";
  return event && { type: "Unschedulable", cause: "Unknown", message: event.message, summary, since };
}

/** The scheduler keeps a pod out of its queue, and says nothing, until all of the pod's ResourceClaims exist. */
function missingDeviceClaim({ pod, events }: Visit, since: Seconds): Draft | undefined {
  const event = latest(events, ({ reason }) => reason === "FailedResourceClaimCreation");
  const { schedulerName } = pod.spec;
  const deviceClaims = pod.spec.deviceClaims?.filter((name) => !pod.madeDeviceClaims?.includes(name)) ?? [];
  // The event stays for an hour after the claim has been made.
  if (pod.madeDeviceClaims && deviceClaims.length === 0) return undefined;
  // With a custom schedulerName, silence is as likely to mean that no such scheduler runs.
  if (!event && (deviceClaims.length === 0 || schedulerName !== "default-scheduler")) return undefined;
  return {
    type: "Unschedulable",
    cause: "DeviceClaim",
    message: event?.message,
    summary: event
      ? `The pod's claim for devices cannot be created${aside(lastClauses(event.message))}.`
      : `The scheduler has not taken the pod up, probably because its claim for devices (${list(deviceClaims)}) does not exist.`,
    hint: "Create the ResourceClaim or ResourceClaimTemplate that the pod names. If it exists, check that the scheduler is running.",
    facts: { deviceClaims: deviceClaims.join(",") || undefined },
    command: kubectl("get", "resourceclaims,resourceclaimtemplates", "-n", pod.namespace),
    since,
  };
}

function noSchedulerResponse({ spec: { schedulerName } }: PodRecord, since: Seconds): Draft {
  return {
    type: "Unschedulable",
    cause: "NoScheduler",
    summary: `The pod's scheduler, ${schedulerName}, has neither placed it nor said why.`,
    command:
      schedulerName === "default-scheduler"
        ? kubectl("get", "lease", "kube-scheduler", "-n", "kube-system", "-o", "yaml")
        : undefined,
    facts: { scheduler: schedulerName },
    since,
  };
}

/** Describe text names no scheduler, and shows no scheduling gate. */
function unexplainedWait(since: Seconds): Draft {
  const summary = "The pod has no node, and the text does not show why.";
  const hint = "Read spec.schedulingGates, spec.schedulerName and the PodScheduled condition in the pod's YAML.";
  // The wait may be at a gate, and on purpose.
  return { type: "Unschedulable", cause: "Unknown", summary, hint, since, provenUntil: since };
}

function awaitingRetry(since: Seconds): Draft {
  return {
    type: "Unschedulable",
    cause: "Unknown",
    summary: "The pod's volume claims are in order now, and the scheduler has not tried again.",
    hint: "The scheduler retries within five minutes. If it does not, check that it is running.",
    since,
  };
}
