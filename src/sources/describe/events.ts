/** The table of events that ends a description. */
import type { Seconds } from "../../model/values.js";
import { hasOwnReason } from "../../resources/events.js";
import type { Raw } from "../../resources/shared/values.js";
import { ageOf } from "./fields.js";

export interface EventRow {
  readonly type: string;
  readonly reason: string;
  /** How long ago it last and first happened. Absent for `<unknown>`. */
  readonly age?: number;
  readonly firstAge?: number;
  readonly count: number;
  readonly from: string;
  readonly message: string;
  /** Only the oldest and the newest releases of kubectl print it. */
  readonly container?: string;
}

const AGE = String.raw`(?:\d{1,4}[smhdy]){1,3}|<unknown>|<invalid>`;
const ROW = new RegExp(
  String.raw`^(?<type>[A-Z][a-z]+) +(?<reason>\S+(?: \S+){0,4}?) +(?<age>${AGE})(?: \(x(?<count>\d{1,9}) over (?<first>${AGE})\))?(?: +(?<rest>.*))?$`,
);
/** Before 1.8: FirstSeen, LastSeen, Count, From, SubObjectPath, Type, Reason, Message. */
const OLD_ROW = new RegExp(
  String.raw`^(?<first>${AGE}) +(?<age>${AGE}) +(?<count>\d{1,9}) +\{?(?<from>[^\s{]\S*(?: \S+)?) +(?<path>spec\.\S+ +)?(?<type>Normal|Warning) +(?<reason>\S+) +(?<rest>.*)$`,
);
/** A web page takes `<unknown>` for a tag, and drops it. */
const AGELESS_ROW = /^(?<type>Normal|Warning) +(?<reason>\w+) +(?<from>\S*scheduler) +(?<rest>.*)$/;
/** Before 1.19 the node follows the component. The column can be empty. */
const FROM = /^([^\s,]+(?:, \S+)?)(?: {2,}|$)/;
/** For a paste whose columns are one space apart. */
const SQUEEZED_FROM = /^([a-z][\w./-]*(?:, \S+)?) /;
const FIELD_PATH = /^spec\.\w+\{([^}]+)\}:? +/;
/** The API server keeps no more of a message. */
const MOST_MESSAGE_LINES = 1024;

function rowOf(line: string): EventRow | undefined {
  const cells = (ROW.exec(line) ?? OLD_ROW.exec(line) ?? AGELESS_ROW.exec(line))?.groups;
  if (!cells) return undefined;
  const { type = "", reason = "", age, first = age, count = "1", rest = "", path = "" } = cells;
  const source = cells.from === undefined ? (line.includes("  ") ? FROM : SQUEEZED_FROM).exec(rest) : undefined;
  const text = path + rest.slice(source?.[0].length);
  const [lead = "", container] = FIELD_PATH.exec(text) ?? [];
  const from = cells.from ?? source?.[1] ?? "";
  const ages = { age: ageOf(age), firstAge: ageOf(first) ?? ageOf(age) };
  return { type, reason, ...ages, count: Number(count), from, message: text.slice(lead.length), container };
}

/** A message's later lines stand at the margin. After the last row, a blank line ends it: what follows may be prose. */
export function rowsOf(lines: readonly string[]): EventRow[] {
  const rows: { row: EventRow; more: string[] }[] = [];
  for (const line of lines) {
    const row = rowOf(line.trimStart());
    const more = rows.at(-1)?.more;
    if (row) rows.push({ row, more: [] });
    else if (more && more.length < MOST_MESSAGE_LINES) more.push(line);
  }
  const last = rows.at(-1)?.more ?? [];
  if (last.includes("")) last.length = last.indexOf("");
  // holdup's own Events would lengthen a wait, and hide that the cluster's have expired.
  return rows
    .filter(({ row }) => !hasOwnReason(row))
    .map(({ row, more }) => ({ ...row, message: [row.message, ...more].join("\n").trimEnd() }));
}

export interface Subject {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
}

/** The scheduler's rows are in the order of their making, which settles a tie that the ages leave open. */
function withoutSuperseded(rows: readonly EventRow[]): EventRow[] {
  const keyOf = ({ from, age }: EventRow): string => `${from} ${age ?? ""}`;
  const newest = new Map(rows.filter(({ reason }) => reason === "FailedScheduling").map((row) => [keyOf(row), row]));
  return rows.filter((row) => row.reason !== "FailedScheduling" || newest.get(keyOf(row)) === row);
}

/** `undated` is the time for events whose age is `<unknown>`. */
export function eventObjects(rows: readonly EventRow[], subject: Subject, now: Seconds, undated: Seconds): Raw[] {
  const timeOf = (age: number | undefined): Seconds => (age === undefined ? undated : now - age);
  return withoutSuperseded(rows).map(({ type, reason, age, firstAge, count, message, container }, index) => ({
    ...{ apiVersion: "v1", kind: "Event", type, reason, message, count },
    metadata: { namespace: subject.namespace, name: `${subject.name}.${subject.kind.toLowerCase()}.${index}` },
    involvedObject: { ...subject, fieldPath: container && `spec.containers{${container}}` },
    firstTimestamp: timeOf(firstAge),
    lastTimestamp: timeOf(age),
  }));
}
