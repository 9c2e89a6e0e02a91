/** Why the scheduler finds no node for a pod. holdup explains what has been refused, and never predicts. */
import { equal } from "../../model/equal.js";
import type { PodSpec } from "../../resources/records.js";
import type { PodFacts } from "../facts.js";
import type { Reason } from "../support/reasons.js";
import { type Candidate, candidateOf } from "./candidate.js";
import { explain, type Explanation } from "./explain.js";
import type { Snapshot } from "./snapshot.js";
import { agrees, nodesCountedIn } from "./tally.js";
import { dependsOnOthers, Filters } from "./verdicts.js";

export interface Judgement {
  /** Whether holdup's verdicts give the counts in the scheduler's message. */
  readonly agrees: boolean;
  readonly explanation?: Explanation;
}

interface Judged {
  readonly candidate: Candidate;
  readonly message: string;
  readonly judgement?: Judgement;
}

/** A template's pods share a spec, and mostly differ only in when the scheduler last tried each. */
const judged = new WeakMap<Snapshot, WeakMap<PodSpec, Judged[]>>();
const KEPT_FOR_A_SPEC = 8;
/** A look at one namespace must not cost a large cluster a list of all its pods. These nodes have about 15,000. */
const MOST_NODES_FOR_ALL_PODS = 500;

/** Undefined if the message is no tally of nodes, holdup sees no node, or a rule about other pods cannot be judged. */
export function judge(facts: PodFacts, message: string, reasons: readonly Reason[]): Judgement | undefined {
  const counted = nodesCountedIn(message);
  const snapshot = counted === undefined ? undefined : facts.cluster.snapshot();
  if (!snapshot?.nodes.length) return undefined;
  if (snapshot.nodes.length !== counted) return { agrees: false };

  if (counted <= MOST_NODES_FOR_ALL_PODS && dependsOnOthers(facts.pod.spec)) facts.cluster.wantAllPods();
  const candidate = candidateOf(facts);
  const bySpec = judged.get(snapshot) ?? new WeakMap<PodSpec, Judged[]>();
  const earlier = bySpec.get(candidate.spec) ?? [];
  const same = earlier.find((each) => each.message === message && areAlike(each.candidate, candidate, snapshot));
  if (same) return same.judgement;

  const filters = new Filters(candidate, snapshot);
  const judgement = filters.neighbours.isKnown ? judgeWith(filters, reasons) : undefined;
  judged.set(
    snapshot,
    bySpec.set(candidate.spec, [{ candidate, message, judgement }, ...earlier].slice(0, KEPT_FOR_A_SPEC)),
  );
  return judgement;
}

function judgeWith(filters: Filters, reasons: readonly Reason[]): Judgement {
  const verdicts = filters.verdicts();
  return agrees(verdicts, filters, reasons)
    ? { agrees: true, explanation: explain(verdicts, filters) }
    : { agrees: false };
}

/** Each pod of an indexed Job has labels of its own. They matter only to rules about other pods. */
function areAlike(a: Candidate, b: Candidate, snapshot: Snapshot): boolean {
  const { spread, podAffinity } = a.spec;
  const labelsMatter = (spread ?? podAffinity) !== undefined || snapshot.withAntiAffinity().length > 0;
  return equal(labelsMatter ? a : { ...a, labels: b.labels }, b);
}
