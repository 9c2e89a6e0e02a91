/** Redacts words that look generated, which is all that marks a secret with no name and no known shape. */
import { rule } from "../secrets/output.js";
import { after, REDACTED, type Rule } from "../secrets/rule.js";

const WORDS = /[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])/g;
/** Abbreviations that class names are full of. */
const ABBREVIATIONS = /Https?\d{0,2}|HTTPS?|Jdbc|JDBC|Grpc|X509|Base64|Log4j|Slf4j|SSL|SQL|TLS/g;

/** People's names are mostly made of words that have vowels, and generated ones are not. */
function isRandom(word: string): boolean {
  if (/^\d+$/.test(word)) return word.length >= 24;
  const spoken = (word.replace(ABBREVIATIONS, "Word").match(WORDS) ?? []).filter(
    (part) => /[aeiouy]/i.test(part) && !/[^aeiouy]{6}/i.test(part),
  );
  return (
    spoken.join("").length < word.replace(/[/_-]/g, "").length * 0.55 ||
    (/^[^\W_]+$/.test(word) && (word.match(/\d+/g) ?? []).length >= 3)
  );
}

export const RANDOM_WORD_RULES: readonly Rule[] = [
  rule(String.raw`\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b`, () => REDACTED),
  // A value of any name that mixes digits with both cases, as passwords must.
  rule(
    String.raw`(\w=)(?=[^\s/:=]{0,64}\d)(?=[^\s/:=]{0,64}[a-z])(?=[^\s/:=]{0,64}[A-Z])[a-zA-Z][^\s/:=.,"')[]{7,}(?![^\s,"')])`,
    after,
    "g",
  ),
  // Base64, whose slashes and dashes would part it into words too short to judge.
  rule(String.raw`[\w+/-]{24,}={0,2}`, (word) =>
    /[a-z]/.test(word) && (word.match(/[A-Z]/g) ?? []).length >= 4 && isRandom(word) ? REDACTED : word,
  ),
  rule(String.raw`[a-z\d]{16,}`, (word) => (isRandom(word) ? REDACTED : word)),
];
