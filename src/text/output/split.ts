/** Splits output into the lines that have something to read. */
import { withoutControls } from "../redact.js";
import { REDACTED } from "../secrets/rule.js";

const MAX_LENGTH = 256 << 10;
const MAX_LINES = 2000;
/** The kubelet keeps 2,048 bytes of a log as a termination message. Shorter text was not cut. */
const MIN_CUT_LENGTH = 2000;

const HAS_CONTROLS = /[^\t\u0020-\u007e]/;
/** How lines begin: a time, a level, JSON, an indented frame, a sentence, or a name and a colon. */
const WHOLE =
  /^(?:[\s[{]|\d{1,4}[-/:.]|[IWEF]\d{4} |(?:[A-Z]?[a-z]{1,16}|[A-Z]{3,8})[ :=]|[\w.$]{1,200}(?:Error|Exception)\b)/;

/** Tabs stay, since they part the fields of some layouts. */
function plain(line: string): string {
  return (HAS_CONTROLS.test(line) ? line.split("\t").map(withoutControls).join("\t") : line).trimEnd();
}

export function splitLines(text: string): string[] {
  const lines = text
    .slice(-MAX_LENGTH)
    .split(/[\r\n]+/)
    .slice(-MAX_LINES)
    .map(plain)
    .filter(Boolean);
  const [first] = lines;
  // A cut may have parted a secret from its name, and left its end as the first word.
  if (first && text.length >= MIN_CUT_LENGTH && !WHOLE.test(first)) lines[0] = first.replace(/^\S+/, REDACTED);
  return lines;
}
