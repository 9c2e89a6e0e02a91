/** Which values a finding must not repeat, since findings end up in the logs of CI. */
import type { Field } from "./field.js";

const LISTS = new Set<unknown>(["env", "command", "args", "httpHeaders"]);

/** A variable's or header's value, a command or its arguments, or text that stands where a list of them should. */
export function mayBeSecret({ key, parent, value }: Field): boolean {
  // Ports, counts and switches are what is usually left unquoted, and the fix is clearer with them in it.
  if (typeof value === "boolean" || (typeof value === "number" && String(value).length <= 5)) return false;
  return LISTS.has(key) || LISTS.has(parent?.key) || (key === "value" && LISTS.has(parent?.parent?.key));
}
