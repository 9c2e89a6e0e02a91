import type { Blocker } from "../model/blocker.js";

/** The hint for a notification or an Event, where neither the evidence nor the way back from a rollout stands beside it. */
export function standaloneHint({ hint, change, fix }: Blocker): string {
  const evidence = /\bevidence\b/.test(hint) ? " The evidence is on the workload's page in holdup." : "";
  return `${hint}${evidence}${change && fix && !hint.includes(fix.summary) ? ` Fix: ${fix.summary}` : ""}`;
}
