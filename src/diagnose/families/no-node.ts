/** A pod that the scheduler has refused for want of a node: by the nearest node if it can be, else by the message. */
import type { Seconds } from "../../model/values.js";
import type { Explanation } from "../placement/explain.js";
import { judge } from "../placement/index.js";
import { lingeringVictim, preempted } from "../placement/preemption.js";
import { sentence } from "../support/prose.js";
import { decisive, type Reason } from "../support/reasons.js";
import type { Draft, Visit } from "../support/visit.js";
import { outlookOf } from "./autoscaler.js";
import { accountFor } from "./unschedulable.js";

export function noNodeFits(visit: Visit, message: string, reasons: readonly Reason[], since: Seconds): Draft {
  const judgement = judge(visit, message, reasons);
  const outlook = outlookOf(visit);
  const facts = { ...outlook?.facts, verdictsAgree: judgement?.agrees };
  const found = judgement?.explanation;
  // Where room is on its way, the nodes that exist now are not what the pod waits for.
  const isServed = outlook?.facts.nodeOnItsWay === true || visit.pod.nominatedNode !== undefined;
  const explanation = found && (isServed ? lingeringVictim(visit, found) : (preempted(visit, found) ?? found));
  if (explanation) {
    const draft = fromExplanation(visit, explanation, since);
    const summary = isServed || !outlook ? draft.summary : `${explanation.says}; ${outlook.says}.`;
    return { ...draft, summary, facts: { ...draft.facts, ...facts } };
  }

  const reason = decisive(reasons);
  const { says, ...account } = accountFor(
    visit,
    reason?.type === "Unschedulable" ? reason.cause : "Unknown",
    reason,
    reasons,
  );
  return {
    type: "Unschedulable",
    ...account,
    summary: `${says}${outlook ? `; ${outlook.says}` : ""}.`,
    hint: outlook?.hint ?? account.hint,
    facts: { ...account.facts, ...facts },
    since,
  };
}

function fromExplanation({ pod, cluster }: Visit, explanation: Explanation, since: Seconds): Draft {
  const { cause, says, hint, remedy, fixFor, rootCause, facts, blockedBy, culprits, command } = explanation;
  const fix = { summary: sentence(remedy), command: fixFor?.({ pod, deployment: cluster.deploymentOf(pod) }) ?? null };
  return {
    type: "Unschedulable",
    cause,
    summary: `${says}.`,
    hint,
    rootCause,
    fix,
    facts,
    blockedBy,
    culprits,
    command,
    since,
  };
}
