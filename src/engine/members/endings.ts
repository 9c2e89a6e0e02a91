/** Reads from a member how it ended. */
import type { Finding } from "../../model/diagnosis.js";
import type { PodEnding } from "../../model/endings.js";
import type { PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { isFinished } from "../../model/vocabulary.js";
import { isJob } from "../../workloads/runs.js";
import { controllerUidOf, type MemberEntry } from "./member.js";

/** What the kubelet writes when it stops a pod for a shutdown, or for a more important pod. */
const NOT_ITS_FAULT = /^(?:Terminated|Shutdown|NodeShutdown|NodeLost|Preempting)$/;

/** An eviction by the kubelet is the pod's own failure: its replacement is likely to meet the same. */
function wasDisrupted({ reason = "", conditions }: PodRecord): boolean {
  const isTarget = conditions.some(({ type, status }) => type === "DisruptionTarget" && status === "True");
  return reason !== "Evicted" && (isTarget || NOT_ITS_FAULT.test(reason));
}

function own(finding: Finding | undefined): Finding | undefined {
  return finding?.inherited ? undefined : finding;
}

export function revisionOf({ labels }: Pick<PodRecord, "labels">): string | undefined {
  return labels["controller-revision-hash"];
}

/** A member that has not finished counts as stopped `now`. */
export function endingOf(member: MemberEntry, now: Seconds): PodEnding {
  const { pod, history, notes, spell } = member;
  const finish = isFinished(history.state)
    ? { state: history.state, at: history.stateSince }
    : history.entries().findLast(({ state }) => isFinished(state));
  const failed = finish?.state === "Failed" && pod !== undefined && !wasDisrupted(pod);
  const blocked = history.state === "Terminating" ? notes?.parting?.spell : (notes?.parting?.spell ?? spell);
  return {
    owner: controllerUidOf(member) ?? member.id,
    revision: revisionOf(member.subject),
    ofJob: pod ? isJob(pod.owner) : "controller" in member.subject && member.subject.controller.kind === "Job",
    outcome: finish?.state === "Succeeded" ? "succeeded" : failed ? "failed" : "stopped",
    createdAt: pod?.createdAt ?? history.stateSince,
    at: finish?.at ?? (history.state === "Terminating" ? history.stateSince : now),
    count: member.count,
    finding: notes?.finalFinding ?? (finish && notes?.lastFailure) ?? own(blocked?.finding) ?? notes?.lastFailure,
    gone: !isFinished(history.state),
  };
}
