import { shortened, withoutNoise } from "./quote.js";

export { lastClauses } from "./clauses.js";

const MAX_NAMES_LISTED = 3;

/** `a`, `a and b`, `a, b, c and 2 more`. */
export function list(names: readonly string[], conjunction = "and", most = MAX_NAMES_LISTED): string {
  const extra = names.length - most;
  const shown = extra > 0 ? [...names.slice(0, most), `${extra} more`] : names;
  return shown.length < 2
    ? shown.join("")
    : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.slice(-1).join("")}`;
}

/** `1 node`, `2 nodes`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `secret db`, or `a secret` where the message gave no name. */
export function named(noun: string, name: string | undefined): string {
  return name ? `${noun} ${name}` : `a ${noun}`;
}

/** ` (someone else's words)`, on one line and cut short, or nothing if there are none. */
export function aside(text = ""): string {
  const shown = shortened(withoutNoise(text));
  return shown && ` (${shown})`;
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
