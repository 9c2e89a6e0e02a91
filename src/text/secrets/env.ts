/** The values of env variables, as the API server and the runtimes quote them. */
import { after, pattern, quoted, REDACTED, type Rule, upToLast } from "./rule.js";

/** The rest of a quoted string. One that is never closed, because the message was cut, runs to the end. */
const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*(?:"|\\?$)`;
/** The same inside another quoted string, where its own quotes are `\"` and its backslashes `\\`. */
const QUOTED_TWICE = String.raw`\\"[^\\]*(?:(?:\\\\\\[^]|\\\\(?!\\)|\\[^"\\])[^\\]*)*(?:\\"|\\*$)`;
/** How a diff writes a string that has quotes in it. */
const BACKQUOTED = "`[^`]*`?";
const ENV_FIELD = String.raw`\benv\[[^[\]\n]{0,256}\](?:\.value)?: (?:Invalid|Unsupported|Duplicate) value: `;

const quotedAfter = (_: string, lead: string): string => `${lead}"${REDACTED}"`;

/** `NAME=value` keeps its name. Newer runtimes quote the name alone. */
export function withoutValue(pair: string): string {
  const [, name, rest] = /^([\w.-]{0,256})(=|$)/.exec(pair) ?? [];
  if (name === undefined) return REDACTED;
  return rest ? `${name}=${REDACTED}` : name;
}

export const ENV_RULES: readonly Rule[] = [
  // spec.containers[0].env[0].value: Invalid value: "..."
  [pattern(String.raw`(${ENV_FIELD})(?:${QUOTED}|${QUOTED_TWICE}|[^\s:"{]+(?=:|$))`), quotedAfter],
  quoted(String.raw`\benv\[\d{1,9}\]\.name: Invalid value: `, (name) =>
    name.includes("=") ? withoutValue(name) : name,
  ),
  // A diff of a long or many-lined value, which spreads it over lines of its own.
  [/(\bValue: +)(?:strings\.Join\(\{[^]*?(?:\n[-+ ]*\}, "[^"\n]{0,4}"\)|$)|\(\n[^]*?(?:\n[-+ ]*\)|$))/g, quotedAfter],
  // JSON, Go's %#v and diffs of either. A diff may not show that the value is an env variable's, so all such go.
  [pattern(String.raw`((?:\bValue|"[Vv]alue"): *)(?:${QUOTED}|${BACKQUOTED})`), quotedAfter],
  [pattern(String.raw`((?:\bValue|\\"[Vv]alue\\"): *)${QUOTED_TWICE}`), (_, lead) => `${lead}\\"${REDACTED}\\"`],
  [/("value": *)-?\d[\d.]*/g, quotedAfter],
  // Go's %v and %+v, which quote nothing: {Name:A Value:b c ValueFrom:nil} and map[name:A value:b c].
  [/(\bName:[\w.-]{1,256}[ ,]Value:)(?!\\?"\[redacted)[^]*?(?=[ ,]ValueFrom:|$)/g, after],
  [/(\bname:[\w.-]{1,256} value:)(?:\[redacted\])?[^]*?(?=\](?:\]| map\[|[:,]|$)|$)/g, after],
  [/(\bvalueUnstructured\{Value:)[^}]*/g, after],
  // The excerpts of a request that older API servers could not parse.
  [/((?:byte of|bigger context) \.\.\.\|)[^]*?(?=\|\.\.\.|$)/g, after],
  // runc, refusing NAME=value.
  quoted(String.raw`\benvironment variable(?: (?:name|value) can't [^":\n]{1,32})?:? `, withoutValue),
  // Docker quotes nothing.
  [/(\binvalid environment variable: =?)(?!\\*"|missing '='|name cannot be empty)[^]+/g, after],
  // crun.
  [pattern(`(\\b(?:put|set)env \`)(${upToLast("`")})`), (_, lead, pair) => lead + withoutValue(pair)],
  // Docker on Windows adds the whole process to an error: its command line and every variable.
  [/(\bextra info: )\{[^]*/g, after],
];
