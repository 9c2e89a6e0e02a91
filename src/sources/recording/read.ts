/** Reads what recording.ts writes. */
import type { TimedChange } from "../../resources/changes.js";
import type { Seconds } from "../../model/values.js";
import { object } from "../../resources/shared/values.js";
import { horizonOf } from "../dump/clock.js";
import { parseJson } from "../dump/json.js";
import { CutShort, InputError, LIMITS, tooLarge, Warnings } from "../files/problems.js";
import { FORMAT, VERSION } from "./write.js";
import { timedChange } from "./schema.js";

const RECORD_AGAIN = "Make another with: holdup record FILE";

export async function readRecording(
  text: AsyncIterable<string>,
  now: Seconds,
  warn: (message: string) => void,
): Promise<{ changes: TimedChange[]; newest: Seconds }> {
  const warnings = new Warnings();
  const changes: TimedChange[] = [];
  let hasHeader = false;
  for await (const { content, number, last } of lines(text)) {
    const parsed = parseJson(content);
    const { format, version } = object(parsed?.value);
    if (format === FORMAT) {
      checkVersion(version);
      if (hasHeader) throw new InputError(`has a second recording at line ${number}. Give holdup one at a time.`);
      hasHeader = true;
    } else if (!hasHeader) {
      throw new InputError(`does not begin with a recording's header on a line of its own. ${RECORD_AGAIN}`);
    } else if (last && !parsed) {
      warnings.add(`the recording was cut short, and is read up to line ${number - 1}.`);
    } else {
      const { data, error } = timedChange.safeParse(parsed?.value);
      const field = error?.issues[0]?.path.join(".");
      if (data) changes.push(data);
      else warnings.add(`line ${number}: skipped a damaged line${field ? ` (at ${field})` : ""}`);
      if (!changes.length && warnings.count > LIMITS.problems) break;
    }
  }
  const synced = changes.some(({ change }) => change.type === "synced");
  if (!synced && !changes.some(({ change }) => change.type === "put")) {
    throw new InputError(`is a recording with no readable objects in it. ${RECORD_AGAIN}`);
  }
  const newest = straightenTimes(changes, now, warnings);
  if (!synced) {
    warnings.add("the recording ends before the whole cluster was read, so members may be missing.");
    changes.push({ at: newest, change: { type: "synced" } });
  }
  for (const warning of warnings.list()) warn(warning);
  return { changes, newest };
}

function checkVersion(version: unknown): void {
  if (version === VERSION) return;
  if (typeof version !== "number" || version < VERSION) throw new InputError(`has a damaged header. ${RECORD_AGAIN}`);
  throw new InputError(
    `is a version ${version} recording, and this holdup reads up to version ${VERSION}. Upgrade holdup.`,
  );
}

/** Makes times never fall, so that a replay keeps the lines' order, and gives the last. */
function straightenTimes(changes: TimedChange[], now: Seconds, warnings: Warnings): Seconds {
  const times = changes.map(({ at }) => at);
  const horizon = horizonOf(times, now);
  if (times.some((at) => at > horizon)) warnings.add("a line dated in the future is given the time of the one before.");
  let clock = times.find((at) => at <= horizon) ?? now;
  for (const [index, { at, change }] of changes.entries()) {
    if (at > clock && at <= horizon) clock = at;
    if (at !== clock) changes[index] = { at: clock, change };
  }
  return clock;
}

/** Lines that are not blank. The `last` one has no newline after it, and is empty if gzip data broke off there. */
async function* lines(text: AsyncIterable<string>): AsyncGenerator<{ content: string; number: number; last: boolean }> {
  let number = 1;
  let partial = "";
  let cut = false;
  try {
    for await (const chunk of text) {
      const parts = chunk.split("\n");
      const rest = parts.pop() ?? "";
      for (const part of parts) {
        const content = (partial + part).trim();
        partial = "";
        if (content) yield { content, number, last: false };
        number++;
      }
      partial += rest;
      if (partial.length > LIMITS.jsonObject) throw tooLarge("a record", number, LIMITS.jsonObject);
    }
  } catch (error) {
    if (!(error instanceof CutShort)) throw error;
    cut = true;
  }
  if (cut || partial.trim()) yield { content: partial, number, last: true };
}
