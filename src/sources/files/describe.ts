/** Tells `kubectl describe` text from a dump, and reads it into one. */
import type { Seconds } from "../../model/values.js";
import type { Interests } from "../../resources/changes.js";
import type { Clocks } from "../describe/index.js";
import { hasDescription } from "../describe/outline.js";
import type { Dump } from "../dump/dump.js";
import { InputError, LIMITS, MIB, SAVE_COMMAND } from "./problems.js";
import { length, peek } from "./text.js";

/** A paste can begin with a long table of pods, or a manifest. */
const SEARCHED = 256 * 1024;

/** A list, or a pod with its status. Those say more than any description of them. */
function hasObjects(text: string): boolean {
  if (/^(?:items:| {0,4}"items": \[)$|^\{"(?:apiVersion|kind|items)":/m.test(text)) return true;
  return /^[ -]{0,12}"?kind"?: "?Pod"?,?$/m.test(text) && /^ {1,16}"?phase"?: "?[A-Z]/m.test(text);
}

/** `described` is the whole text, if it is describe text. `text` can still be read from its start. */
export async function sniffDescribed(
  source: AsyncIterable<string>,
): Promise<{ described?: string; text: AsyncIterable<string> }> {
  const [seen, rest] = await peek(source, (chunks) => length(chunks) >= SEARCHED);
  const head = seen.join("").slice(0, SEARCHED);
  if (head.includes("\0") || hasObjects(head) || !hasDescription(head)) return { text: rest };
  const [all, text] = await peek(rest, (chunks) => length(chunks) > LIMITS.describeText);
  const described = all.join("");
  if (hasObjects(described)) return { text };
  // Reading on brings out an error that `peek` has held back.
  let size = 0;
  for await (const chunk of text) {
    size += chunk.length;
    if (size <= LIMITS.describeText) continue;
    throw new InputError(
      `is kubectl describe text past the limit of ${LIMITS.describeText / MIB} MiB. Save the objects with: ${SAVE_COMMAND}`,
    );
  }
  return { described, text };
}

/** Gives the time of the text. */
export async function addDescribed(
  text: string,
  dump: Dump,
  interests: Interests,
  clocks: Clocks,
  warn: (message: string) => void,
): Promise<Seconds> {
  const { readDescribed } = await import("../describe/index.js");
  const { objects, printedAt, warnings } = readDescribed(text, interests, clocks);
  for (const raw of objects) dump.add(raw, false, true);
  for (const warning of warnings) warn(warning);
  return printedAt;
}
