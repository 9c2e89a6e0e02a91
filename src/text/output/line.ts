/** One line of output, taken apart. */

export type Level = "fatal" | "error" | "warning" | "info";

export interface Line {
  /** What the line says, without the time and the process id, which differ from run to run. */
  readonly text: string;
  readonly level?: Level | undefined;
  /** Whether a logger wrote it, in which case it does not continue the line before. */
  readonly logged: boolean;
  /** The lines of a stack trace that a structured line holds in a field. */
  readonly trace?: readonly string[];
  /** A structured line's fields that name a peer, as `key=value`. */
  readonly peer?: string;
}

/** Room for a chain of wrapped errors on one line. No pattern is run on more. */
const MAX_LINE_LENGTH = 4096;

/** Keeps only the head: a tail could hold a secret without what marks it. Half a word could too, so that goes. */
export function capped(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const space = line.lastIndexOf(" ", MAX_LINE_LENGTH);
  return `${line.slice(0, space + 1)}[...]`;
}

/** One pattern that matches where any of its parts does. They share the flags of the first. */
export function anyOf(first: RegExp, ...others: RegExp[]): RegExp {
  return new RegExp([first, ...others].map(({ source }) => source).join("|"), first.flags);
}

const LEVELS: readonly (readonly [Level, RegExp])[] = [
  ["fatal", /^(?:c|f|fata|fatal|ftl|d?panic?|crit|critical|emerg|emergency|alert)$/i],
  ["error", /^(?:e|err|erro|error|eror|severe|fail)$/i],
  ["warning", /^(?:w|warn|warning|wrn)$/i],
  ["info", /^(?:i|n|d\d?|inf|info|information|notice|note|system|log|debug?|dbug|dbg|trace|trce|trc|verbose|fine)$/i],
];

export function levelNamed(name: string): Level | undefined {
  return LEVELS.find(([, names]) => names.test(name))?.[0];
}
