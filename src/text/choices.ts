import { nearest } from "./nearest.js";

const MAX_QUOTED = 80;

/** Input, made fit to be repeated in an error. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

/** What to write in place of a word that is not one of the choices. */
export function advise(word: string, choices: readonly string[]): string {
  const meant = nearest(word, choices);
  return meant === undefined ? `Use one of: ${choices.join(", ")}.` : `Did you mean ${meant}?`;
}

/** Finds a word among choices, whatever its case. */
export function choose<T extends string>(word: string, choices: readonly T[]): T {
  const found = choices.find((choice) => choice.toLowerCase() === word.toLowerCase());
  if (found === undefined) throw new Error(`${quoted(word)} is not known. ${advise(word, choices)}`);
  return found;
}
