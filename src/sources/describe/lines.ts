/** Undoes what terminals, editors and web pages do to a paste. */
import { stripVTControlCharacters } from "node:util";

/** What a CI log or a quotation puts before each line. */
const PREFIX = /^(?:\d{4}-\d\d-\d\dT[\d:.]+Z ?|(?: {0,3}>){1,8} ?)/;
/** A page that shows a paste as prose drops all indentation. */
const FLATTENED = /^Containers:\n{1,2}[a-z\d-]+:\n{1,2}(?:Container ID|Image):/m;
const SECTION =
  /^(?:(?:Init |Ephemeral )?(Containers)|(Volumes|Events)|Conditions|Readiness Gates|QoS Class|Node-Selectors|Start Time):/;
const CONTAINER_KEY =
  /^(?:Container ID|Image(?: ID)?|(?:Host )?Ports?|Command|Args|(?:Last )?State|Ready|Restart Count|Limits|Requests|Liveness|Readiness|Startup|Environment(?: Variables from)?|Mounts):/;

/** A tab after the indentation parts two columns, which takes two spaces at least. */
function withoutTabs(line: string): string {
  if (!line.includes("\t")) return line;
  const text = line.trimStart();
  let width = 0;
  for (const blank of line.slice(0, line.length - text.length)) width += blank === "\t" ? 8 - (width % 8) : 1;
  return " ".repeat(Math.min(width, 256)) + text.replaceAll("\t", "  ");
}

function levelOf(line: string, next: string, section: string | undefined): number {
  const isName = /^[a-z\d-]+:$/.test(line);
  switch (section) {
    case "Events":
      return 0;
    case "Containers":
      return isName && /^(?:Container ID|Image):/.test(next) ? 1 : CONTAINER_KEY.test(line) ? 2 : 3;
    case "Volumes":
      return isName ? 1 : 2;
    default:
      return /^[A-Z][\w -]*:(?: |$)/.test(line) ? 0 : 1;
  }
}

/** Gives back to each line the indentation that kubectl gave it, going by its key. */
function indented(lines: readonly string[]): string[] {
  let section: string | undefined;
  return lines.map((line, at) => {
    if (!/^\S/.test(line)) return line;
    const next = lines[at + 1] || (lines[at + 2] ?? "");
    const heading = SECTION.exec(line);
    const isStart = next.startsWith("Namespace:");
    if (!heading && !isStart) return "  ".repeat(levelOf(line, next, section)) + line;
    section = heading?.[1] ?? heading?.[2];
    return line;
  });
}

/** With spaces for tabs and no-break spaces, and without colours, prefixes and trailing blanks. */
export function linesOf(text: string): string[] {
  const lines = stripVTControlCharacters(text)
    .replace(/[\ufeff\u200b]/g, "")
    .replace(/[\u00a0\u2007\u202f\u3000]/g, " ")
    .split("\n")
    .map((line) => withoutTabs(line.replace(PREFIX, "").trimEnd()));
  return FLATTENED.test(lines.join("\n")) ? indented(lines) : lines;
}
