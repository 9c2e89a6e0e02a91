/** From a symptom to its root cause, with evidence on demand. It changes neither a blocker's type and cause nor a clock. */
import type { Finding } from "../../model/diagnosis.js";
import { distinctCulprits, withoutGaps } from "../support/visit.js";
import { inContainer } from "./container/index.js";
import { behindWebhook } from "./dependencies/webhook.js";
import type { Conclusion, Inquiry } from "./facts.js";
import { behindQuota } from "./quota.js";
import { alteredAtAdmission } from "./rollout/admission.js";
import { sinceRollout } from "./rollout/change.js";
import { comparisonOf } from "./rollout/comparison.js";
import { rolloutDeadlock } from "./rollout/deadlock.js";
import { oldRevision } from "./rollout/old-revision.js";

export function investigate(symptom: Finding, inquiry: Inquiry): Finding {
  const closest = inContainer(symptom, inquiry) ?? behindWebhook(symptom, inquiry) ?? behindQuota(symptom, inquiry);
  const close = concluded(symptom, closest);
  const comparison = comparisonOf(close, inquiry);
  const deadlock = rolloutDeadlock(close, comparison, inquiry);
  const finding = concluded(close, deadlock);
  const isVague = !deadlock && closest?.isVague === true;
  const rollout = comparison ? sinceRollout(finding, comparison, inquiry, isVague) : oldRevision(finding, inquiry);
  // A revision that is to blame explains more than what admission did to all revisions alike.
  const admission = rollout?.fix ? undefined : alteredAtAdmission(finding, inquiry);
  return concluded(concluded(finding, admission), rollout);
}

function concluded(finding: Finding, conclusion: Conclusion | undefined): Finding {
  if (!conclusion) return finding;
  const { blocker, summary, culprits } = finding;
  const { hint = blocker.hint, command = blocker.command, says } = conclusion;
  const { rootCause = blocker.rootCause, change = blocker.change, fix = blocker.fix } = conclusion;
  const blockedBy = conclusion.blockedBy ? [...blocker.blockedBy, ...conclusion.blockedBy] : blocker.blockedBy;
  const facts = conclusion.facts ? withoutGaps({ ...blocker.facts, ...conclusion.facts }) : blocker.facts;
  return {
    ...finding,
    blocker: { ...blocker, hint, command, blockedBy, facts, rootCause, change, fix },
    summary: says ? `${summary} ${says}` : summary,
    needs: conclusion.needs ?? finding.needs,
    culprits: conclusion.culprits ? distinctCulprits(conclusion.culprits.concat(culprits)) : culprits,
  };
}
