/** A pod that stays broken although its template has been mended, because its controller will not replace it. */
import type { Finding } from "../../../model/diagnosis.js";
import type { Rollout } from "../../../model/rollout.js";
import type { PodRecord } from "../../../resources/records.js";
import { kubectlOn } from "../../support/commands.js";
import { rootCause } from "../../support/root-cause.js";
import { type Conclusion, type Inquiry, podOf } from "../facts.js";
import { inWords } from "./diff.js";
import { historyOf, revisionIdOf } from "./history.js";
import { suspectsBetween } from "./relevance.js";

/** An ordered StatefulSet updates nothing while a pod is not ready. A pod below the partition would come back as it is. */
function waitsForDeletion({ statefulSet, updatesOnDelete }: Rollout, { name }: PodRecord): boolean {
  if (updatesOnDelete || !statefulSet) return updatesOnDelete;
  return statefulSet.ordered && Number(/\d+$/.exec(name)?.[0]) - statefulSet.firstOrdinal >= statefulSet.partition;
}

export function oldRevision({ blocker, since }: Finding, inquiry: Inquiry): Conclusion | undefined {
  const { rollout, namespace } = inquiry;
  const pod = podOf(inquiry);
  const id = revisionIdOf(inquiry);
  if (!rollout || !pod || pod.deletedAt !== undefined || !waitsForDeletion(rollout, pod)) return undefined;
  if (rollout.revisions.find((each) => each.id === id)?.isNewest !== false) return undefined;
  if (blocker.rootCause?.reason === "DependencyDown" || blocker.cause === "NodeNotReady") return undefined;

  const history = historyOf(rollout, inquiry);
  const [newest] = history;
  const [before, after] = [history.find((each) => each.id === id)?.template(), newest?.template()];
  const mended = before && after && suspectsBetween(before, after, before, blocker);
  const { currentRevision, updateRevision } = rollout.statefulSet ?? {};
  const wasRolledBack = currentRevision !== undefined && currentRevision === updateRevision;
  const hasGoodPod = rollout.revisions.some(({ isNewest, ready }) => isNewest && ready > 0);
  // A pod that broke by itself while a rollout had yet to reach it is not mended by that rollout.
  const isAnswer =
    wasRolledBack ||
    (newest !== undefined && (newest.createdAt >= since || (newest.createdAt >= pod.createdAt && !hasGoodPod)));
  if (!isAnswer || mended?.length === 0 || (!mended && !wasRolledBack)) return undefined;

  const { kind, name } = rollout;
  const why = rollout.updatesOnDelete
    ? "updates a pod only when it is deleted"
    : "does not replace a pod that is not ready";
  const summary = `Delete the pod, and ${kind} ${name} makes it again from the present template.`;
  return {
    says: `The template has been changed since, and ${kind} ${name} ${why}.`,
    hint: summary,
    rootCause: rootCause(
      "OldRevision",
      { kind: "Pod", namespace, name: pod.name },
      mended && { source: "spec", text: `The present template has ${inWords(mended)}.` },
      `The pod is of revision ${id ?? ""}, and the newest is ${newest?.id ?? updateRevision ?? ""}.`,
    ),
    fix: { summary, command: kubectlOn(["delete", "pod"], [pod.name], "-n", namespace) },
  };
}
