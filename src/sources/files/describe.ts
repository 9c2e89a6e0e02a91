/** Tells `kubectl describe` text from a dump, and reads it. */
import { Readable } from "node:stream";
import type { Interests } from "../../resources/changes.js";
import { type Clocks, type Described, readDescribed } from "../describe/index.js";
import { hasDescription } from "../describe/outline.js";
import { InputError, LIMITS, MIB, NotADump, SAVE_COMMAND } from "./problems.js";
import { length, peek } from "./text.js";

/** A paste can begin with a long table of pods, or a manifest. */
const SEARCHED = 256 * 1024;
/** Of an object that comes from a cluster, and is no manifest. */
const SAVED = /^[ -]{0,12}"?(?:resourceVersion|creationTimestamp)"?: "?\d/m;

/** A list, or a pod with its status. Those say more than any description of them. */
function hasPodObjects(text: string): boolean {
  if (/^(?:items:| {0,4}"items": \[)$|^\{.*"phase": ?"/m.test(text)) return true;
  return /^[ -]{0,12}"?kind"?: "?Pod"?,?$/m.test(text) && /^ {1,16}"?phase"?: "?[A-Z]/m.test(text);
}

async function wholeOf(text: AsyncIterable<string>): Promise<string> {
  let whole = "";
  for await (const chunk of text) {
    whole += chunk;
    if (whole.length <= LIMITS.describeText) continue;
    throw new InputError(
      `is kubectl describe text past the limit of ${LIMITS.describeText / MIB} MiB. Save the objects with: ${SAVE_COMMAND}`,
    );
  }
  return whole;
}

/** Any other text is given back, to be read from its start. */
export async function readIfDescribed(
  source: AsyncIterable<string>,
  interests: Interests,
  clocks: Clocks,
): Promise<Described | { readonly text: AsyncIterable<string> }> {
  const [seen, text] = await peek(source, (chunks) => length(chunks) >= SEARCHED);
  const head = seen.join("").slice(0, SEARCHED);
  if (head.includes("\0") || hasPodObjects(head) || !hasDescription(head)) return { text };
  const whole = await wholeOf(text);
  try {
    if (!hasPodObjects(whole)) return readDescribed(whole, interests, clocks);
  } catch (error) {
    if (!(error instanceof NotADump && SAVED.test(whole))) throw error;
  }
  return { text: Readable.from([whole]) };
}
