/** Cuts pasted text into the objects that it describes, each as a tree of `Key:  value` lines. */
import { linesOf } from "./lines.js";

export interface Field {
  /** Empty for a line that has no key. */
  readonly key: string;
  readonly value: string;
  /** The whole line, without its indentation. */
  readonly text: string;
  readonly indent: number;
  readonly children: Field[];
}

export interface Description {
  /** Counts from 1. */
  readonly line: number;
  /** Absent where the top was cut off. */
  readonly name?: string;
  readonly fields: Field[];
  /** The lines after `Events:`. Absent where the text has no such line. */
  events?: string[];
  /** Only blank lines part it from the one before, as when one command printed both. */
  readonly follows: boolean;
}

const NAME = /(?:^|[`$#%>] ?|describe .{1,300} ) *Name: +(\S+?|<[\w -]+>)`*$/;
/** What follows the name in kubectl's describers. A volume's `Name:` is followed by other keys. */
const AFTER_NAME =
  /^ *(?:Namespace|Roles?|Labels|Node|Priority|Status|Start Time|Service Account|Selector|IsDefaultClass|Value):(?: |$)/;
const LEFT_OUT = /^ *[[(<]?(?:\.\.\.|…)/;
/** Lines that show the lower part of a description. */
const LOWER_PART = /^ *(?:(?:Init )?Containers:$|Events:(?: +<none>)?$|QoS Class: |Restart Count: +\d|State: +[RWT])/;
const EVENTS_HEADING = /^ *Type +Reason +Age +From +Message/;
const EVENT_ROW = /^ +(?:Normal|Warning) +\w+ +[\d<]/;
const KEYED = /^([^\s:][^:]{0,320}):(?: +|$)/;
const FENCE = /^ *(?:```|~~~|<\/?(?:pre|code|details)>)/;
/** A shell's prompt, bare or with a command. */
const PROMPT =
  /^ *(?:[$%❯➜λ](?: |$)|PS \S{1,200}>|\S{0,80}[\w~\])][$#](?: |$)|\[\S+@[^\]]{1,200}\][$#]|(?:\S+ ){0,4}(?:kubectl|oc|k) (?:-n|describe|get|logs) )/;
/** kubectl prints these values as they are, so their later lines start at the margin and can look like anything. */
const PROBE_START = /^ +(?:Liveness|Readiness|Startup): +exec \[/;
const PROBE_END = / delay=\d+s timeout=/;
const MESSAGE_START = /^ *Message: /;
const MESSAGE_END = /^ *(?:Exit Code: +-?\d+$|IP:|SeccompProfile:)/;
/** A termination message has at most 4,096 bytes. */
const MOST_VALUE_LINES = 4096;

const indentOf = (line: string): number => line.length - line.trimStart().length;

/** The name and margin of a description that begins here. A paste's first line often loses its indentation. */
function startAt(lines: readonly string[], at: number): { name: string; margin: number } | undefined {
  const line = lines[at] ?? "";
  const name = line.includes("Name: ") && line.length < 1000 ? NAME.exec(line)?.[1] : undefined;
  const next = lines[at + 1] || (lines[at + 2] ?? "");
  if (name === undefined) return undefined;
  if (AFTER_NAME.test(next)) return { name, margin: indentOf(next) };
  return LEFT_OUT.test(next) && indentOf(line) === 0 ? { name, margin: 0 } : undefined;
}

/** A line of a message can look like a prompt. It is one only if no further row of the same table follows. */
function isPromptAt(lines: readonly string[], at: number): boolean {
  if (!PROMPT.test(lines[at] ?? "")) return false;
  const later = lines.slice(at + 1, at + 50);
  const telling = later.find(
    (line) => EVENT_ROW.test(line) || /^ *(?:Name:|LAST SEEN)/.test(line) || isLowerPart(line),
  );
  return !EVENT_ROW.test(telling ?? "");
}

const isLowerPart = (line: string): boolean => LOWER_PART.test(line) || EVENTS_HEADING.test(line);

export function hasDescription(text: string): boolean {
  return linesOf(text).some((line, at, lines) => startAt(lines, at) ?? isLowerPart(line));
}

/** The last line of the value that begins here. */
function endOfValue(lines: readonly string[], at: number): number {
  const first = lines[at] ?? "";
  const isProbe = PROBE_START.test(first) && !PROBE_END.test(first);
  if (!isProbe && !MESSAGE_START.test(first)) return at;
  const indent = indentOf(first);
  for (let next = at + 1; next < Math.min(lines.length, at + MOST_VALUE_LINES); next++) {
    const line = lines[next] ?? "";
    const isSibling = indentOf(line) === indent;
    if (isSibling && (isProbe ? PROBE_START : MESSAGE_START).test(line)) break;
    if (isProbe ? PROBE_END.test(line) : isSibling && MESSAGE_END.test(line)) return isProbe ? next : next - 1;
  }
  return at;
}

function fieldOf(line: string, indent: number): Field {
  const text = line.trimStart();
  const [lead = "", key = ""] = KEYED.exec(text) ?? [];
  return { key, value: text.slice(lead.length), text, indent, children: [] };
}

/** Deeper than this only a script goes, whose lines need no tree. */
const MOST_LEVELS = 8;

export function* descriptionsIn(lines: readonly string[]): Generator<Description> {
  let open: Description | undefined;
  let margin = 0;
  let parents: Field[] = [];
  /** The open description has had a line that kubectl did not print, so it may have been cut off there. */
  let isBroken = false;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const indent = indentOf(line);
    const start = startAt(lines, at);
    // A script, an annotation or a custom resource can hold the same lines, further in.
    if (start && (!open || open.events || isBroken || start.margin <= margin)) {
      const follows = open !== undefined && !isBroken && lines[at - 1] === "" && lines[at - 2] === "";
      if (open) yield open;
      open = { line: at + 1, name: start.name, fields: [], follows };
      [margin, parents, isBroken] = [start.margin, [], false];
    } else if (open?.events) {
      const hasEnded = FENCE.test(line) || isPromptAt(lines, at) || LOWER_PART.test(line);
      if (hasEnded) yield open;
      else open.events.push(line.slice(Math.min(indent, margin)));
      if (hasEnded) open = undefined;
      if (LOWER_PART.test(line)) at--;
    } else if (!open) {
      if (!isLowerPart(line)) continue;
      open = { line: at + 1, fields: [], follows: false, events: /^ *(?:Events:|Type )/.test(line) ? [] : undefined };
      [margin, parents, isBroken] = [indent, [], true];
    } else if ((indent <= margin && /^ *Events:/.test(line)) || (indent <= margin + 2 && EVENTS_HEADING.test(line))) {
      open.events = [];
    } else if (line !== "") {
      const end = endOfValue(lines, at);
      const rest = lines.slice(at + 1, end + 1).map((each) => each.slice(Math.min(indentOf(each), margin)));
      const field = fieldOf([line, ...rest].join("\n"), indent);
      at = end;
      if (indent <= margin && !/^[A-Z][\w ()-]*$/.test(field.key)) {
        isBroken = true;
        continue;
      }
      if (indent <= margin) parents = [];
      while ((parents.at(-1)?.indent ?? -1) >= indent) parents.pop();
      (parents.at(-1)?.children ?? open.fields).push(field);
      if (parents.length < MOST_LEVELS) parents.push(field);
    }
  }
  if (open) yield open;
}
