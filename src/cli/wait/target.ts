/** The thing being waited for. */
import { distance } from "fastest-levenshtein";
import { quoted } from "../../text/choices.js";
import { WORKLOAD_RESOURCES } from "../../resources/index.js";
import { kindMatcher } from "../../resources/kind-names.js";
import { parseTarget } from "../../text/target.js";
import { type Target as Named } from "../../model/queries.js";

export interface Target extends Named {
  readonly namespace: string;
}

const BUILT_IN = WORKLOAD_RESOURCES.map(({ group, kind, workload }) => ({ group, kind, needs: workload?.needs ?? [] }));
type BuiltIn = (typeof BUILT_IN)[number];

const NO_PODS =
  /^(?:svc|service|cm|configmap|secret|pvc?|persistentvolume(?:claim)?|no|node|ns|namespace|ing|ingress|crd)(?:e?s)?$/i;
/** Among shorter words, one that is a letter or two away is as likely to be an operator's kind. */
const TYPO_LENGTH = 9;

export function builtInOf({ kind }: Named): BuiltIn | undefined {
  return BUILT_IN.find(kindMatcher(kind));
}

export function labelOf({ kind, name }: Named): string {
  return `${kind}/${name}`;
}

/** Any kind may own pods one day, so only what can never be met is refused: it would wait out the whole timeout. */
export function parseWaitTarget(text: string): Named {
  const target = parseTarget(text);
  const { kind, name } = target;
  if (!/^[A-Za-z0-9][\w.:-]{0,252}$/.test(name)) throw new Error(`${quoted(name)} is not a valid name.`);
  if (builtInOf(target)) {
    if (/[^a-z0-9.-]/.test(name)) throw new Error(`${quoted(name)} is not a valid name: use a-z, 0-9, - and dots.`);
    return target;
  }
  if (NO_PODS.test(kind))
    throw new Error(`${quoted(kind)} is not a workload. Name what runs the pods, such as deployment/${name}.`);
  const meant = BUILT_IN.map((each) => each.kind.toLowerCase()).find(
    (known) => known.length >= TYPO_LENGTH && distance(known, kind.toLowerCase()) <= 2,
  );
  if (meant)
    throw new Error(`There is no kind ${quoted(kind)}. Did you mean ${meant}? For another kind, write KIND.GROUP.`);
  return target;
}
