/** Finds members and workloads by any part of a name, and the nearest name to one that is mistyped. */
import { distance } from "fastest-levenshtein";
import type { Engine } from "../engine/engine.js";
import { QueryError, type Reach } from "../model/queries.js";
import { WORKLOAD_RESOURCES } from "../resources/index.js";
import { kindMatcher } from "../resources/kind-names.js";
import { clamp } from "../text/time.js";

const SHORTEST_TO_MEND = 3;
const MOST_TYPOS = 3;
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

/** A pattern ignores case without making a lower-case copy of every name. */
function anyOf(texts: readonly string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "i");
}

/** Each word must be part of the namespace, the workload's name, or the name of one and the same member. */
export function searchTest(q: string): (namespace: string, workload: string, members: Iterable<Named>) => boolean {
  const words = wordsOf(q).map((word) => anyOf([word]));
  return (namespace, workload, members) => {
    const left = words.filter((word) => !word.test(workload) && !word.test(namespace));
    const [first] = left;
    if (!first) return true;
    for (const { name, hidden } of members)
      if (first.test(name) && !hidden && left.every((word) => word.test(name))) return true;
    return false;
  };
}

/** Counts the typos between `word` and a name, or a part of it that begins a word. Past `most` it gives Infinity. */
function typoCounter(word: string, most: number): (name: string, inPart: boolean) => number {
  const swaps = Array.from(
    { length: word.length - 1 },
    (_, at) => word.slice(0, at) + word.charAt(at + 1) + word.charAt(at) + word.slice(at + 2),
  );
  // Two letters in the wrong order are one typo, though they are two edits.
  const swapped = new Set(swaps);
  const typos = (text: string): number => (swapped.has(text) ? 1 : distance(word, text));
  // Of one piece more than there are typos, one is whole. That rules out most names at little cost.
  const size = word.length / (most + 1);
  const pieces = Array.from({ length: most + 1 }, (_, n) =>
    word.slice(Math.floor(n * size), Math.floor((n + 1) * size)),
  );
  const likely = anyOf(most > 1 ? pieces : [...pieces, ...swaps]);
  return (name, inPart) => {
    const fits = Math.abs(name.length - word.length) <= most;
    if (!(fits || inPart) || !likely.test(name)) return Infinity;
    let least = fits ? typos(name) : Infinity;
    for (let start = 0; inPart && name.length - start >= word.length - most;) {
      least = Math.min(least, typos(name.slice(start, start + word.length)));
      start = name.indexOf("-", start) + 1 || Infinity;
    }
    return least <= most ? least : Infinity;
  };
}

/**
 * Of the namespaces, workloads and members in reach. Of two that are as near, the shorter wins. Where none is near,
 * the word may be the name of a pod that has been replaced, which begins with its workload's.
 */
export function nearestName(engine: Engine, q: string, { namespace: named, visible }: Reach): string | undefined {
  const word = wordsOf(q).at(-1) ?? "";
  if (word.length < SHORTEST_TO_MEND) return undefined;
  const typosIn = typoCounter(word, clamp(Math.floor(word.length / 3), 1, MOST_TYPOS));
  let best: { readonly name: string; readonly typos: number } | undefined;
  const consider = (name: string, inPart: boolean): void => {
    const typos = typosIn(name, inPart);
    if (typos < (best?.typos ?? Infinity) || (typos === best?.typos && name.length < best.name.length))
      best = { name, typos };
  };
  const namespaces = new Set<string>();
  let owner = "";
  for (const { namespace, name, shown, members } of engine.workloads.all()) {
    if (!shown || named?.includes(namespace) === false || visible?.has(namespace) === false) continue;
    namespaces.add(namespace);
    consider(name, true);
    if (name.length > owner.length && word[name.length] === "-" && word.startsWith(name)) owner = name;
    // A pod's name begins with its workload's, whose parts have been tried.
    for (const member of members) if (!member.hidden && member.name !== name) consider(member.name, false);
  }
  for (const namespace of namespaces) consider(namespace, true);
  return best?.name ?? (owner || undefined);
}
