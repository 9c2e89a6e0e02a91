/** Lists what an entry gives as the cause of a failure, the most telling first. */
import { CHAINED, type Entry, EXCEPTION, FRAME, toEntries } from "./entries.js";
import { capped } from "./line.js";

/** Java's and anyhow's causes, .NET's inner exceptions, and Node's `cause` and `errors`. */
const INNER =
  /^Caused by: |^ {1,8}---> (?:\(Inner Exception #\d{1,4}\) )?|^ {2,16}(?:\[?(?:cause|original|parent)\]?: )?(?=\w{0,64}Error(?: \[\w{1,64}\])?: )/;
/** What stands before an uncaught exception's name, and the id of a Rust thread, which differs from run to run. */
const UNCAUGHT =
  /^(?:Exception in thread "[^"]{0,128}" |Unhandled exception\. |Caused by: )| \(\d{1,10}\)(?= panicked)/;
/** A chain can be any length, and its ends say the most. */
const MAX_CAUSES = 12;

/** A message's first line, and then the same with the lines that follow it. A first line that only announces is skipped. */
function message(first: string, following: readonly string[]): string[] {
  const end = following.findIndex((line) => FRAME.test(line) || INNER.test(line) || CHAINED.test(line));
  const rest = (end < 0 ? following : following.slice(0, end)).map((line) => line.trim());
  if (rest.length === 0) return [first];
  const whole = capped([first, ...rest].join(" "));
  return /(?::|^\w{4}: \S{1,256}\[\d{1,9}\]|validation errors? for \w{1,64})$/.test(first) ? [whole] : [first, whole];
}

/** The last exception first. Each stands below its frames, and is the first line there that is not indented. */
function ofTraceback(body: readonly string[]): string[] {
  const causes: string[][] = [];
  let inFrames = true;
  for (const [at, line] of body.entries()) {
    if (line.startsWith("Traceback")) inFrames = true;
    // An exception group draws a margin.
    const grouped = /^ {2,16}\| ([\w.]{1,256}: .*)/.exec(line)?.[1];
    if (grouped) causes.unshift([grouped]);
    if (!inFrames || /^(?:\s|Traceback)/.test(line)) continue;
    causes.unshift(message(line, body.slice(at + 1, at + 5)));
    inFrames = false;
  }
  return causes.flat();
}

function ofReport(body: readonly string[]): string[] {
  const action = body.indexOf("Action:");
  const description = body.slice(body.indexOf("Description:") + 1, action < 0 ? undefined : action);
  return [
    capped(
      description
        .slice(0, 6)
        .map((line) => line.trim())
        .join(" "),
    ),
  ];
}

/** The innermost cause first. */
function ofChain(head: string, body: readonly string[]): string[] {
  const causes = [message(head.replace(UNCAUGHT, ""), body.slice(0, 3))];
  let isListed = false;
  for (const [at, line] of body.entries()) {
    const lead = INNER.exec(line)?.[0] ?? (/^ {6}\S/.test(line) && EXCEPTION.test(line.trim()) ? "      " : undefined);
    if (lead) causes.unshift(message(line.slice(lead.length).replace(/ \{$/, ""), body.slice(at + 1, at + 3)));
    else if (isListed && /^ {4}\S/.test(line)) causes.unshift([line.replace(/^ {4}(?:\d{1,3}: )?/, "")]);
    else isListed = line === "Caused by:";
  }
  return causes.flat();
}

export function causesOf({ head, body, form }: Entry): string[] {
  if (form === "traceback") return ofTraceback(body).slice(0, MAX_CAUSES);
  if (form === "report") return ofReport(body);
  const own = ofChain(head.text, body).slice(0, MAX_CAUSES);
  const inner = toEntries(head.trace?.filter((line) => line.trim()) ?? []).at(-1);
  if (!inner || inner.form === "line")
    return head.trace?.length
      ? message(
          head.text,
          head.trace.slice(0, 4).filter((line) => !head.text.includes(line)),
        )
      : own;
  // Go's loggers attach frames with no message.
  if (inner.form === "frames" && !EXCEPTION.test(inner.head.text)) return own;
  const traced = causesOf({ ...inner, head: { text: inner.head.text, logged: false } });
  const news = traced.filter((cause) => !head.text.includes(cause.slice(cause.indexOf(": ") + 1).trim()));
  return [...news.map((cause) => capped(`${head.text}: ${cause}`)), ...own];
}
