/** Whether capacity is coming for a pending pod: from preemption, the cluster autoscaler or Karpenter. */
import type { Facts } from "../../model/blocker.js";
import type { PodFacts } from "../facts.js";
import { latest } from "../support/pods.js";
import { KARPENTER } from "../wordings/scheduler.js";

const OUTLOOKS: ReadonlyMap<string, { coming: boolean; says: string }> = new Map([
  ["TriggeredScaleUp", { coming: true, says: "the autoscaler is adding a node" }],
  ["Nominated", { coming: true, says: "Karpenter has a node on its way" }],
  ["NotTriggerScaleUp", { coming: false, says: "the autoscaler will not add a node" }],
  ["FailedScaleUp", { coming: false, says: "the autoscaler failed to add a node" }],
  ["FailedScheduling", { coming: false, says: "Karpenter cannot add a node that fits" }],
]);

export function outlookOf({ pod, events }: PodFacts): { says: string; hint?: string; facts: Facts } | undefined {
  if (pod.nominatedNode) {
    const hint = "Wait for those pods to end. If they do not, see what holds up their termination.";
    return {
      says: `pods of lower priority are being stopped to make room on ${pod.nominatedNode}`,
      hint,
      facts: { nominatedNode: pod.nominatedNode },
    };
  }
  const event = latest(events, ({ reason, message }) =>
    reason === "FailedScheduling" ? KARPENTER.test(message) : OUTLOOKS.has(reason),
  );
  const outlook = event && OUTLOOKS.get(event.reason);
  if (!outlook) return undefined;
  return {
    says: outlook.says,
    hint: outlook.coming
      ? "A new node usually takes a few minutes. If none joins, read the autoscaler's log and check the cloud's quota."
      : undefined,
    facts: { autoscaler: event.message, nodeOnItsWay: outlook.coming },
  };
}
