import type { Blocker } from "../model/blocker.js";

/** Not one that the hint calls useless, or whose place it names. */
const KUBERNETES_MESSAGE = /\b[Tt]he (?:\w+'s )?message\b(?! gives no reason| in the )/;

/**
 * The hint for a notification or an Event, where neither the evidence, Kubernetes' message nor the way back from a
 * rollout stands beside it.
 */
export function standaloneHint({ hint, message, change, fix }: Blocker): string {
  const absent = /\bevidence\b/.test(hint) ? "evidence" : message && KUBERNETES_MESSAGE.test(hint) && "message";
  const where = absent ? ` The ${absent} is on the workload's page in holdup.` : "";
  return `${hint}${where}${change && fix && !hint.includes(fix.summary) ? ` Fix: ${fix.summary}` : ""}`;
}
