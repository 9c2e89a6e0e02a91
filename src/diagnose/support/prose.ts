const MAX_NAMES_LISTED = 3;

/** `a`, `a and b`, `a, b, c and 2 more`. */
export function list(names: readonly string[], conjunction = "and"): string {
  const extra = names.length - MAX_NAMES_LISTED;
  const shown = extra > 0 ? [...names.slice(0, MAX_NAMES_LISTED), `${extra} more`] : names;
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

const LONGEST_QUOTE = 160;

/** ` (someone else's words)`, on one line and cut short, or nothing if there are none. */
export function aside(text = ""): string {
  // A sandbox gets a new id at every attempt, and the summary should hold still.
  const line = text
    .replace(/\b[0-9a-f]{64}\b/g, "...")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/\.$/, "");
  const shown =
    line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE).replace(/[\ud800-\udbff]$/, "")}...` : line;
  return shown && ` (${shown})`;
}

/** The end of a chain of wrapped Go errors, which is where the cause is. containerd closes many with `unknown`. */
export function lastClauses(message: string): string {
  const line =
    message
      .trim()
      .replace(/: unknown$/, "")
      .split("\n")
      .findLast((each) => each.includes(": ")) ?? message;
  return line
    .split(/: | desc = /)
    .slice(-2)
    .filter((clause) => !/^(?:rpc error$|code = )| for volume "/.test(clause))
    .join(": ");
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
