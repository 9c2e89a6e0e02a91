/** Makes a line of a program's output safe to keep and to show. */
import { cleanMessage, truncate, withoutControls } from "../redact.js";
import { OUTPUT_RULES } from "../secrets/output.js";
import { applyRules, REDACTED } from "../secrets/rule.js";
import { wordingOf } from "./classes.js";
import { capped } from "./line.js";
import { RANDOM_WORD_RULES } from "./random-words.js";
import { REJECTED_VALUE_RULES } from "./rejected-values.js";

const RULES = [...OUTPUT_RULES, ...REJECTED_VALUE_RULES, ...RANDOM_WORD_RULES];

const MAX_LENGTH = 300;
/** What stays of a long line's start, when the words that class it are in its middle. */
const HEAD_LENGTH = 90;
/** A cut can leave text that a rule then matches, so cleaning is repeated. It settles on the second or third round. */
const MAX_ROUNDS = 5;

/** One line without secrets, not yet shortened. */
export function redacted(line: string): string {
  const flat = withoutControls(capped(line)).replace(/\s+/g, " ").trim();
  return cleanMessage(applyRules(RULES, flat)).trim();
}

function shortened(line: string): string {
  if (line.length <= MAX_LENGTH) return line;
  const ends = truncate(line, MAX_LENGTH);
  const { pattern } = wordingOf(line, () => line) ?? {};
  const found = pattern && !pattern.test(ends) ? pattern.exec(line) : undefined;
  if (!found) return ends;
  const end = line.indexOf(" ", found.index + found[0].length + 40);
  const kept = end < 0 ? line : `${line.slice(0, end)} [...]`;
  if (kept.length <= MAX_LENGTH) return kept;
  const head = kept.slice(0, HEAD_LENGTH).replace(/[\ud800-\udbff]$/, "");
  return [head, " [...] ", kept.slice(HEAD_LENGTH + 7 - MAX_LENGTH).replace(/^[\udc00-\udfff]/, "")].join("");
}

/** Redacts, and only then shortens to 300 characters. Its own result passes through unchanged. */
export function cleanOutputLine(line: string): string {
  let clean = line;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const next = shortened(redacted(clean));
    // A slice would keep the whole log alive. Decoding copies.
    if (next === clean) return Buffer.from(next, "utf16le").toString("utf16le");
    clean = next;
  }
  return REDACTED;
}
