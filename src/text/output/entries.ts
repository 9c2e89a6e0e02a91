/** Groups lines into entries: a line, with the stack trace or the further lines of its message. */
import { readLine } from "./formats.js";
import { anyOf, capped, type Line } from "./line.js";

export interface Entry {
  readonly head: Line;
  /** The lines after the head, with their indentation. */
  readonly body: string[];
  /** `frames` is a stack trace, `traceback` Python's, `report` Spring Boot's failure analysis, `usage` a help text. */
  form: "line" | "frames" | "traceback" | "report" | "usage";
}

export const FRAME = anyOf(
  // Java, .NET, Node and Rust; Ruby; Go; PHP.
  /^\s{1,32}(?:at \S|\.\.\. \d{1,9} (?:more|common frames|lines matching|levels)|--- End of )|^--- End of /,
  /^\s{1,32}from \S{1,512}:\d/,
  /^\s{1,8}\S{1,512}\.(?:go|s):\d|^goroutine \d|^created by |^runtime stack:|^\[signal /,
  /^(?:PHP )?Stack trace:|^#\d{1,4} |^ {2}thrown in /,
  // Numbered frames of Rust and of V8's own code.
  /^[Ss]tack backtrace:|^ {0,4}\d{1,3}: (?:0x|[\w<]{1,64}::|main$|_{1,2}[a-z]|<unknown>)/,
);
export const EXCEPTION =
  /^(?:Exception in thread |Unhandled exception\. |(?:Uncaught )?(?:[\w$]{1,64}\.){0,12}[\w$]{0,64}(?:Exception|Error)(?: [[(]\w{1,64}[\])])?(?::|$))/;
const GO_FILE = /^\s{1,8}\S{1,512}\.(?:go|s):\d/;
const CONTINUATION = /^(?:Caused by:|Emitted 'error' event |Next [\w\\]{1,128}: |[}\])]{1,2}[,;]?$)/;
const TRACEBACK = /Traceback \(most recent call last\):$|^ {2}File "[^"]{1,512}", line \d/;
export const CHAINED = /^(?:During handling of the above exception|The above exception was the direct cause)/;
const USAGE = /^(?:usage|flags|options|global flags|available commands)\b[^:]{0,80}:/i;
/** How far below an exception's first line its first frame may be, since a message can have several lines. */
const MAX_MESSAGE_LINES = 12;

const isIndented = (line: string): boolean => line.startsWith(" ") || line.startsWith("\t");

function formOf(line: string): Entry["form"] {
  if (TRACEBACK.test(line)) return "traceback";
  if (line === "APPLICATION FAILED TO START") return "report";
  if (USAGE.test(line)) return "usage";
  return FRAME.test(line) ? "frames" : "line";
}

/** Whether the lines from `at` are the rest of a message: more of the same trace follows them. */
function leadsTo(goal: RegExp, lines: readonly string[], at: number): boolean {
  for (const line of lines.slice(at, at + MAX_MESSAGE_LINES)) {
    if (goal.test(line)) return true;
    if (EXCEPTION.test(line) || TRACEBACK.test(line)) return false;
  }
  return false;
}

function continuesTraceback({ body, head }: Entry, lines: readonly string[], at: number, parsed: () => Line): boolean {
  const [line = "", last] = [lines[at], body.at(-1) ?? head.text];
  if (TRACEBACK.test(line)) return isIndented(line) || CHAINED.test(last);
  if (isIndented(line) || CHAINED.test(line)) return true;
  // The exception follows the frames.
  if (isIndented(last) && /^[\w.]{1,256}(?::|$)/.test(line) && parsed().level !== "info") return true;
  if (parsed().logged) return false;
  return last.endsWith(":") || isIndented(lines[at + 1] ?? "") || leadsTo(CHAINED, lines, at);
}

function continues(entry: Entry, lines: readonly string[], at: number, parsed: () => Line): boolean {
  const { head, body, form } = entry;
  const line = lines[at] ?? "";
  if (form === "traceback") return continuesTraceback(entry, lines, at, parsed);
  if (TRACEBACK.test(line) || line === "APPLICATION FAILED TO START") return false;
  // Go names a function on one line, and its file on the next.
  const isFunction = !line.includes(": ") && GO_FILE.test(lines[at + 1] ?? "") && !parsed().logged;
  if (isFunction || FRAME.test(line)) {
    if (form === "line") entry.form = "frames";
    return true;
  }
  if (CONTINUATION.test(line)) return true;
  if (isIndented(line) && form !== "line") return !/^\s{1,2}(?:info|warn|error|INFO|WARN)/.test(line);
  if (parsed().logged) return false;
  if (form === "report") return true;
  const last = body.at(-1) ?? head.text;
  if (isIndented(line))
    return head.level !== undefined || head.text.endsWith(":") || EXCEPTION.test(head.text) || body.length > 0;
  if (/ panicked at \S{1,512}:$/.test(last)) return true;
  const isOpen =
    body.length === 0 ? EXCEPTION.test(last) || last.startsWith("error: ") : !FRAME.test(last) && !/^[}\])]/.test(last);
  return isOpen && leadsTo(FRAME, lines, at);
}

/** `whole` has no blank lines. A JSON line is parsed whole, and only a capped line is matched. */
export function toEntries(whole: readonly string[]): Entry[] {
  const lines = whole.map(capped);
  const entries: Entry[] = [];
  for (const [at, line] of lines.entries()) {
    let head: Line | undefined;
    const parsed = (): Line => (head ??= readLine(whole[at] ?? ""));
    const open = entries.at(-1);
    if (open && continues(open, lines, at, parsed)) open.body.push(line);
    else entries.push({ head: parsed(), body: [], form: formOf(line) });
  }
  return entries;
}
