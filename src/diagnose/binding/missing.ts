/** Why a claim that a pod needs was never made. */
import { explainRefusal } from "../families/create-rejected.js";
import { latest } from "../support/pods.js";
import type { Visit } from "../support/visit.js";
import type { Account } from "./account.js";
import { explainByQuota } from "./quota.js";

export function explainMissing(visit: Visit, claim: string): Account | undefined {
  const { pod, events } = visit;
  const isEphemeral = pod.spec.claims.some((each) => each.claim === claim && claim === `${pod.name}-${each.volume}`);
  if (!isEphemeral) return explainByQuota(visit, claim);
  // The controller makes such a claim a moment after the pod, and says so on the pod if it cannot.
  const refusal = latest(
    events,
    ({ reason, message }) => reason === "FailedBinding" && message.includes(`: create PVC ${claim}: `),
  );
  if (!refusal) return undefined;
  const { message } = refusal;
  const { cause, summary, hint, facts, command, culprits, rootCause, fix } = explainRefusal(message, pod.namespace);
  return {
    message,
    summary,
    // The other causes' usual fixes are about pods.
    hint: cause === "QuotaExceeded" ? hint : "Correct the pod's volumeClaimTemplate, or what else the message names.",
    facts,
    rootCause,
    fix,
    ...(command && { command }),
    ...(culprits && { culprits }),
  };
}
