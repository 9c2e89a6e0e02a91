/** A pod that the scheduler has refused for want of a node. */
import type { Seconds } from "../../model/values.js";
import type { Reason } from "../support/reasons.js";
import type { Draft, Visit } from "../support/visit.js";
import { outlookOf } from "./autoscaler.js";
import { accountFor } from "./unschedulable.js";

export function noNodeFits(
  visit: Visit,
  reason: Reason | undefined,
  reasons: readonly Reason[],
  since: Seconds,
): Draft {
  const { says, ...account } = accountFor(
    visit,
    reason?.type === "Unschedulable" ? reason.cause : "Unknown",
    reason,
    reasons,
  );
  const outlook = outlookOf(visit);
  return {
    type: "Unschedulable",
    ...account,
    summary: `${says}${outlook ? `; ${outlook.says}` : ""}.`,
    hint: outlook?.hint ?? account.hint,
    facts: { ...account.facts, ...outlook?.facts },
    since,
    ...outlook?.failure,
  };
}
