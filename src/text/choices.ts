import { closest, distance } from "fastest-levenshtein";

const MAX_QUOTED = 80;

/** Input, made fit to be repeated in an error. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** What to write in place of a word that is not one of the choices. */
export function advise(word: string, choices: readonly string[]): string {
  const lower = choices.map((choice) => choice.toLowerCase());
  const typed = word.slice(0, MAX_QUOTED).toLowerCase();
  const nearest = closest(typed, lower);
  return distance(typed, nearest) <= 2
    ? `Did you mean ${choices[lower.indexOf(nearest)] ?? nearest}?`
    : `Use one of: ${choices.join(", ")}.`;
}

/** Finds a word among choices, whatever its case. */
export function choose<T extends string>(word: string, choices: readonly T[]): T {
  const found = choices.find((choice) => choice.toLowerCase() === word.toLowerCase());
  if (found === undefined) throw new Error(`${quoted(word)} is not known. ${advise(word, choices)}`);
  return found;
}
