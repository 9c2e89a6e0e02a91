/** `user:password@` in an image's name. No runtime takes it, but the API does, and each refusal quotes it. */
import { after, isPlain, pattern, quoted, REDACTED, type Rule, upToLast } from "./rule.js";

const COLON = /:|%3A/i;
/** Any `@` but a digest's. */
const AT = /(?:@|%40)(?!sha\d+\b[^/@]{0,256}$)/gi;
/** With nothing to say that a word is an image, only a host and a path tell it from `oidc:alice@example.com`. */
const AT_HOST = /(?:@|%40)(?!sha\d)(?=(?:[\w.-]+|\[[\da-f:]+\])(?:(?::|%3A)\d+)?(?:\/|%2F))/gi;

function lastIndexOf(mark: RegExp, text: string): number {
  let last = -1;
  for (const { index } of text.matchAll(mark)) last = index;
  return last;
}

/** A password may hold any character, so all before the last `@` goes. The user stays, unless it may be a token. */
export function withoutLogin(image: string): string {
  const at = lastIndexOf(AT, image);
  if (at < 0) return image;
  const [before, rest] = [image.slice(0, at), image.slice(at)];
  // NAME@TAG is a slip of another sort.
  if (!COLON.test(before) && !/[/.]|%2F/i.test(rest.replace(/^@v?[\d.]+$/, ""))) return image;
  const [, scheme = "", user = "", colon = ""] = /^([a-z]{1,16}:\/\/)?(?:([\w.-]*)(:|%3A))?/i.exec(before) ?? [];
  return `${scheme}${isPlain(user) ? user + colon : ""}${REDACTED}${rest}`;
}

function cleanWord(word: string): string {
  const at = lastIndexOf(AT_HOST, word);
  const isEscaped = word[at] === "%";
  // The rules for URLs know a port from a password.
  if (at < 0 || (!isEscaped && word.includes("://"))) return word;
  const colon = (isEscaped ? /%3A/i : COLON).exec(word.slice(0, at));
  return colon ? word.slice(0, colon.index + colon[0].length) + REDACTED + word.slice(at) : word;
}

export const IMAGE_RULES: readonly Rule[] = [
  quoted(String.raw`\b(?:[Ii]mage(?: tag| name|: Invalid value|\\{0,7}")?|[Rr]eference|ref)(?:[:=] ?| )`, withoutLogin),
  [/(?<![^\s"])(?=[^\s"]*?(?:@|%40))[^\s"]+/g, cleanWord],
  // The parser repeats what it took for the repository, which is the end of a password that has a slash.
  [pattern(String.raw`(\[redacted\](?:@|%40)[^[]*?repository name \()${upToLast("\\) must be ")}`), after],
];
