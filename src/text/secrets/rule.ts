/** What the tables of secrets are made of. Every pattern runs in linear time, and leaves its own output alone. */

export const REDACTED = "[redacted]";

export type Rule = readonly [pattern: RegExp, replace: (match: string, ...groups: string[]) => string];

export const after = (_: string, lead: string): string => lead + REDACTED;
export const pattern = (source: string): RegExp => new RegExp(source, "g");

/** Most rules find nothing, and `search` says so sooner than `replace` with a function does. */
export function applyRules(rules: readonly Rule[], text: string): string {
  let clean = text;
  for (const [secret, replace] of rules) if (clean.search(secret) >= 0) clean = clean.replace(secret, replace);
  return clean;
}

/**
 * For text that is written with no escapes, and so may itself hold what ends it: all up to the last `end`. Without one
 * the message was cut, and it takes the rest. It cannot fail, so no part of a message is searched more than twice.
 */
export const upToLast = (end: string): string => `(?:[^]*(?=${end})|[^]*)`;

/** Cleans what stands between `lead`, which must have no groups, and the last `end`. A lead with no end is other text. */
export function enclosed(lead: string, end: string, clean: (content: string) => string): Rule {
  return [
    pattern(`(${lead})([^]*)`),
    (match, start, rest) => {
      const at = rest.lastIndexOf(end);
      return at < 0 ? match : start + clean(rest.slice(0, at)) + rest.slice(at);
    },
  ];
}

/**
 * Cleans the string in double quotes that follows `lead`, which must have no groups. Runtimes quote each other's
 * errors, so its quotes may have 0, 1, 3 or 7 backslashes; a quote inside it has more. One left open runs to the end.
 */
export function quoted(lead: string, clean: (content: string) => string): Rule {
  return [
    pattern(String.raw`(${lead})(\\{0,7})"([^]*?)(?:(?<!\\)((?:\2\2\\\\)*)\2(")|$)`),
    (_, start, escapes, content, backslashes = "", close = "") =>
      `${start}${escapes}"${clean(content + backslashes)}${close && escapes + close}`,
  ];
}

/** How Go and C word the errors of a call that takes a path. */
export const PATH_ERROR =
  ": (?:[Nn]o such file or directory|[Nn]ot a directory|[Ii]s a directory|[Pp]ermission denied|[Ff]ile name too long" +
  "|[Ii]nvalid argument|[Tt]oo many levels of symbolic links|[Oo]peration not permitted|[Ee]xec format error" +
  "|[Ff]ile exists|[Rr]ead-only file system|[Ii]nput/output error|[Aa]rgument list too long)";

const WORD = /^(?:[a-z]{1,16}(?:\d{1,2}[a-z]{0,8})?|v?\d{0,2})$/;

/** A name or path of short lower-case words, as people write them and generators of secrets do not. */
export function isPlain(name: string): boolean {
  return name.length <= 128 && name.split(/[/._-]/).every((word) => WORD.test(word));
}
