import type { Evidence, ObjectRef, RootCause } from "../../model/blocker.js";
import type { RootCauseReason } from "../../model/vocabulary.js";

const MOST_EVIDENCE = 5;

/** Evidence comes in order of weight. A bare sentence is something seen in the cluster; gaps are left out. */
export function rootCause(
  reason: RootCauseReason,
  object: ObjectRef | undefined,
  ...evidence: readonly (Evidence | string | undefined)[]
): RootCause {
  const items = evidence.flatMap((each): Evidence | [] =>
    typeof each === "string" ? { source: "cluster", text: each } : (each ?? []),
  );
  return { reason, object: object ?? null, evidence: items.slice(0, MOST_EVIDENCE) };
}
