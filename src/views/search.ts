/** Finds members and workloads by any part of a name, and the nearest name to one that is mistyped. */
import type { Engine } from "../engine/engine.js";
import { QueryError, type Reach } from "../model/queries.js";
import { WORKLOAD_RESOURCES } from "../resources/index.js";
import { kindMatcher } from "../resources/kind-names.js";
import { anyOf, typoCounter } from "../text/nearest.js";
import { POD_NAME_END } from "../text/steady.js";

/** Each word costs a look at every name. */
const MOST_WORDS = 5;

export interface Named {
  readonly name: string;
  /** `--selector` leaves it out. */
  readonly hidden?: boolean;
}

/** The words of `shop/db-0` or `shop db-0`. The kind in `pod/db-0`, as kubectl prints it, is not one. */
function wordsOf(q: string): string[] {
  const [, kind = "", rest = ""] = /^([\w.]+)\/(.+)$/.exec(q.trim()) ?? [];
  const names = WORKLOAD_RESOURCES.some(kindMatcher(kind)) ? rest : q;
  const words = names.toLowerCase().match(/[^\s/]+/g) ?? [];
  if (words.length > MOST_WORDS) throw new QueryError(`q: give a part of a name, in at most ${MOST_WORDS} words.`);
  return words;
}

/**
 * Each word must be part of the namespace, the workload's name, or the name of one and the same member. Where members
 * are not kept, as in an incident, a name that Kubernetes would give to one of the workload's pods counts as a member's.
 */
export function searchTest(q: string): (namespace: string, workload: string, members?: Iterable<Named>) => boolean {
  const typed = wordsOf(q);
  const words = typed.map((word) => anyOf([word]));
  const asPodsOf = (workload: string): Named[] =>
    typed
      .filter((word) => word.startsWith(workload) && POD_NAME_END.test(word.slice(workload.length)))
      .map((name) => ({ name }));
  // A workload's members come one after another.
  let last = { namespace: "", workload: "", left: words };
  return (namespace, workload, members) => {
    if (last.workload !== workload || last.namespace !== namespace)
      last = { namespace, workload, left: words.filter((word) => !word.test(workload) && !word.test(namespace)) };
    const { left } = last;
    const [first] = left;
    if (!first) return true;
    for (const { name, hidden } of members ?? asPodsOf(workload))
      if (first.test(name) && !hidden && left.every((word) => word.test(name))) return true;
    return false;
  };
}

interface Searched {
  readonly namespace: string;
  readonly name: string;
  readonly members: Iterable<Named>;
}

/**
 * Of these workloads, their namespaces and their members. Of two that are as near, the shorter wins. Where none is near,
 * the word may be the name of a pod that has been replaced, which begins with its workload's.
 */
export function nearestNameIn(workloads: Iterable<Searched>, q: string): string | undefined {
  const word = wordsOf(q).at(-1) ?? "";
  const typosIn = typoCounter(word);
  let best: { readonly name: string; readonly typos: number } | undefined;
  const consider = (name: string, inPart: boolean): void => {
    const typos = typosIn(name, inPart);
    if (typos < (best?.typos ?? Infinity) || (typos === best?.typos && name.length < best.name.length))
      best = { name, typos };
  };
  const namespaces = new Set<string>();
  let owner = "";
  for (const { namespace, name, members } of workloads) {
    namespaces.add(namespace);
    consider(name, true);
    if (name.length > owner.length && word[name.length] === "-" && word.startsWith(name)) owner = name;
    // A pod's name begins with its workload's, whose parts have been tried.
    for (const member of members) if (!member.hidden && member.name !== name) consider(member.name, false);
  }
  for (const namespace of namespaces) consider(namespace, true);
  return best?.name ?? (owner || undefined);
}

export function nearestName(engine: Engine, q: string, { namespace: named, visible }: Reach): string | undefined {
  const inReach = [...engine.workloads.all()].filter(
    ({ namespace, shown }) => shown && named?.includes(namespace) !== false && visible?.has(namespace) !== false,
  );
  return nearestNameIn(inReach, q);
}
