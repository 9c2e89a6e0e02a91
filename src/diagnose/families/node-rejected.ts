/** NodeRejected: a pod that its node refused or evicted. */
import { describeNode } from "../support/commands.js";
import { conditionOf, stepStart } from "../support/pods.js";
import { aside, lastClauses, named } from "../support/prose.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { REJECTIONS } from "../wordings/node-rejected.js";

export function nodeRejection({ pod, now }: Visit): Draft | undefined {
  const disruption = pod.phase === "Failed" ? conditionOf(pod, "DisruptionTarget") : undefined;
  const { reason, message = "" } = pod.reason ? pod : disruption?.status === "True" ? disruption : {};
  const row = reason ? firstRow(REJECTIONS, `${reason}: ${message}`) : undefined;
  if (!row) return undefined;
  const resource = capture(/(?:enough|low on) resource: ([^\s,]*[^\s,.])/, message);
  const condition = capture(/had condition: \[([^[\]]+)\]/, message);
  const shortage = resource ? `it was short of ${resource}` : condition && `it was under ${condition}`;
  const says = row.says ?? (row.cause === "DeviceAllocation" ? "it could not hand over a device" : shortage);
  const nodeAtFault =
    row.cause === "NodePressure" || row.cause === "DeviceAllocation" || (row.cause === "Evicted" && !row.says);
  return {
    type: "NodeRejected",
    cause: row.cause,
    message,
    summary: `The pod was ${row.cause === "Evicted" ? "evicted from" : "refused by"} ${named("node", pod.node)}${says ? `: ${says}` : aside(lastClauses(message))}.`,
    hint: row.hint,
    command: pod.node && (nodeAtFault || !row.says) ? describeNode(pod.node) : undefined,
    facts: { reason, resource, condition },
    culprits: nodeAtFault ? culprit("node", pod.node) : [],
    since: stepStart(pod, now, (disruption ?? conditionOf(pod, "Ready"))?.since),
  };
}
