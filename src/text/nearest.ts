/** What someone who mistyped probably meant: a word of a fixed vocabulary, or the name of an object. */
import { distance } from "fastest-levenshtein";
import { clamp } from "./time.js";

const SHORTEST_TO_MEND = 3;
const MOST_TYPOS = 3;

const plain = (word: string): string =>
  word
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll(/[-_\s]/g, "");

/** The known word that `word` is probably a slip for. Case, dashes and underscores cost nothing. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const wanted = plain(word.slice(0, 300));
  let best: string | undefined;
  let least = Math.max(wanted.length > 3 ? 2 : 1, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of known) {
    const edits = distance(wanted, plain(candidate));
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A pattern ignores case without making a lower-case copy of every name. */
export function anyOf(texts: readonly string[]): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "i");
}

/**
 * Counts the typos between `word` and an object's name, or a part of it that begins a word. It gives Infinity for a name
 * that is not near. It is stricter than `nearest`, since among a cluster's many names one is often two edits away.
 */
export function typoCounter(word: string): (name: string, inPart: boolean) => number {
  if (word.length < SHORTEST_TO_MEND) return (name) => (name === word ? 0 : Infinity);
  const most = clamp(Math.floor(word.length / 3), 1, MOST_TYPOS);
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
