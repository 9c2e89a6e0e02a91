/**
 * Matching messages against tables of wordings.
 *
 * Two rules keep every table safe. A pattern is a phrase, or a word fenced by punctuation and a space, so that no
 * name can spell it: names have no spaces. And an unbounded repeat follows a literal that it cannot itself match
 * (`secret "([^"]+)"`), so that matching is linear.
 */
import type { BlockerType, Cause } from "../../model/vocabulary.js";

export interface Wording<Type extends BlockerType> {
  readonly cause: Cause<Type>;
  readonly pattern: RegExp;
  /** A clause for the summary, where this wording tells more than its cause does. */
  readonly says?: string;
  /** In place of the cause's usual fix. */
  readonly hint?: string;
}

interface Row {
  readonly pattern: RegExp;
}

/** One pattern out of several, so that a table can give each wording its own line. */
export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}

/** The first row that matches: for tables ordered from specific to general. */
export function firstRow<T extends Row>(table: readonly T[], text: string): T | undefined {
  return table.find(({ pattern }) => pattern.test(text));
}

/** The row that matches nearest the start: for messages that go on to quote someone else's free text. */
export function outermostRow<T extends Row>(table: readonly T[], text: string): T | undefined {
  let best: { row: T; at: number } | undefined;
  for (const row of table) {
    const at = text.search(row.pattern);
    if (at >= 0 && (!best || at < best.at)) best = { row, at };
  }
  return best?.row;
}

/** The first group that took part in the match. */
export function capture(pattern: RegExp, text: string): string | undefined {
  const groups: readonly (string | undefined)[] = pattern.exec(text)?.slice(1) ?? [];
  return groups.find((group) => group !== undefined);
}

/** Words that look like paths, but that patterns match on and `withoutNames` must keep. */
const SLASHED_WORDS = /^(?:i\/o|username\/password:?)$/;

/** Replaces each word that is a quoted name, path, host or URL with `_`, and keeps the punctuation that ends it. */
export function withoutNames(message: string): string {
  return message.replace(/\S+/g, (word) => {
    if (SLASHED_WORDS.test(word) || !/^\\?"[^"]+"|\w[./]\w|^\//.test(word)) return word;
    const end = word.slice(-1);
    return ":,;".includes(end) ? `_${end}` : "_";
  });
}
