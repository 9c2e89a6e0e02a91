/** Members as a table for a terminal. Nothing is ever cut: what does not fit beside a row goes beneath it. */
import type { Freshness, Member, StatusAnswer } from "../model/answers.js";
import { blockerName } from "../model/vocabulary.js";
import { adviceLines, sameExplanation } from "./advice.js";
import { haltedLines } from "./halted.js";
import { columnsOf, hang, type Paint, painter, paragraphs, type Style, terminalText, wrap } from "./text.js";
import { asOfIn, caveats, counted, formatCount, heldFor, memberName } from "./words.js";

export interface TableOptions {
  /** Absent: do not wrap. */
  readonly width?: number;
  /** Adds the node, the hint and the command. */
  readonly wide?: boolean;
  readonly color?: boolean;
  /** Leaves out root causes and fixes, where there is no room for them. */
  readonly brief?: boolean;
  /** Healthy members that were left out. */
  readonly hidden?: number;
}

const COLUMNS = ["NAMESPACE", "NAME", "STATE", "FOR", "STUCK", "NODE", "BLOCKER"] as const;
type Column = (typeof COLUMNS)[number];

/** The order in which columns move beneath their row as the terminal narrows. */
const GIVE_WAY: readonly Column[] = ["NODE", "BLOCKER", "STUCK", "NAMESPACE"];
const GAP = "  ";
const INDENT = "    ";
/** Ties what stands beneath a row to it, also where there is no colour. */
const BRANCH = "  └ ";
const NONE = "-";
/** In a narrower column a sentence takes so many lines that it reads better beneath the row. */
const MIN_SUMMARY_WIDTH = 60;

interface Row {
  readonly member: Member;
  readonly cells: Readonly<Record<Column, string>>;
}

interface Layout {
  /** The columns that fit, with their widths. None on a terminal too narrow for any table. */
  readonly columns: ReadonlyMap<Column, number>;
  /** Where the summary's column starts, if it has one. */
  readonly summaryAt?: number;
  readonly width: number;
  readonly wide: boolean;
  readonly paint: Paint;
}

/** The whole answer, ending in a newline. */
export function renderMembers(answer: StatusAnswer, options: TableOptions = {}): string {
  const paint = painter(options.color);
  const prose = (text: string): string[] => wrap(terminalText(text), options.width ?? Infinity);
  const blocks = [
    caveats(answer)
      .flatMap(prose)
      .map((line) => paint(line, "yellow")),
    memberLines(answer.members, answer.asOf, options, answer.staleNamespaces),
    (answer.haltedWorkloads ?? []).flatMap((each) => haltedLines(each, asOfIn(each.namespace, answer), options)),
    footer(answer, options.hidden ?? 0).flatMap(prose),
  ];
  return paragraphs(blocks);
}

/** The heading and the rows alone. */
export function memberLines(
  members: readonly Member[],
  asOf: string,
  options: TableOptions,
  staleNamespaces?: Freshness["staleNamespaces"],
): string[] {
  if (!members.length) return [];
  const rows = members.map((member) => toRow(member, asOfIn(member.namespace, { asOf, staleNamespaces })));
  const layout = chooseLayout(rows, options);
  const advice = ({ blocker, namespace }: Member, above: Member | undefined): string[] => {
    if (!blocker || options.brief) return [];
    return adviceLines(blocker, namespace, { ...options, asAbove: sameExplanation(blocker, above?.blocker) });
  };
  return [
    ...heading(layout),
    ...rows.flatMap((row, index) => [...rowLines(row, layout), ...advice(row.member, members[index - 1])]),
  ];
}

function toRow(member: Member, asOf: string): Row {
  const cells = {
    NAMESPACE: terminalText(member.namespace),
    NAME: terminalText(memberName(member)),
    STATE: terminalText(member.state),
    FOR: heldFor(member, asOf),
    STUCK: member.stuck ? "yes" : "no",
    NODE: terminalText(member.node ?? NONE),
    BLOCKER: member.blocker ? terminalText(blockerName(member.blocker)) : NONE,
  };
  return { member, cells };
}

function chooseLayout(rows: readonly Row[], { width = Infinity, wide = false, color }: TableOptions): Layout {
  const widest = (column: Column): number =>
    rows.reduce((most, row) => Math.max(most, columnsOf(row.cells[column])), column.length);
  const columns = new Map(COLUMNS.filter((name) => wide || name !== "NODE").map((name) => [name, widest(name)]));
  const taken = (): number => [...columns.values()].reduce((sum, columnWidth) => sum + columnWidth + GAP.length, 0);
  const fits = (): boolean => taken() - GAP.length <= width;
  const base = { columns, width, wide, paint: painter(color) };

  if (taken() + MIN_SUMMARY_WIDTH <= width) return { ...base, summaryAt: taken() };
  for (const column of GIVE_WAY) if (!fits()) columns.delete(column);
  if (!fits()) columns.clear();
  return base;
}

function heading(layout: Layout): string[] {
  if (!layout.columns.size) return [];
  const titles = [...layout.columns].map(([column, width]) => column.padEnd(width));
  if (layout.summaryAt) titles.push("SUMMARY");
  return [layout.paint(titles.join(GAP).trimEnd(), "bold")];
}

function rowLines(row: Row, layout: Layout): string[] {
  const { member } = row;
  const summary = terminalText(member.summary);
  if (layout.summaryAt) {
    const [first = "", ...rest] = hang(" ".repeat(layout.summaryAt), summary, layout.width);
    return [(cellLine(row, layout) + first.slice(layout.summaryAt)).trimEnd(), ...rest];
  }
  const top = layout.columns.size
    ? [cellLine(row, layout).trimEnd()]
    : wrap(row.cells.NAME, layout.width).map((line) => layout.paint(line, "bold"));
  const displaced = displacedCells(row, layout);
  const healthy = !member.blocker && (member.state === "Ready" || member.state === "Succeeded");
  const notes = displaced ? wrap(displaced, layout.width - INDENT.length) : [];
  const beneath = [
    ...notes.map((line) => layout.paint(line, styleOf(member))),
    ...(healthy || !summary ? [] : wrap(summary, layout.width - INDENT.length)),
  ];
  return [...top, ...beneath.map((line, index) => (index ? INDENT : BRANCH) + line)];
}

function cellLine({ member, cells }: Row, { columns, paint, summaryAt }: Layout): string {
  const styles: Partial<Record<Column, Style>> = {
    NAME: summaryAt ? undefined : "bold",
    STATE: styleOf(member),
    STUCK: member.stuck ? "red" : undefined,
    BLOCKER: member.blocker ? styleOf(member) : undefined,
  };
  return [...columns]
    .map(([column, width]) => paint(cells[column], styles[column]) + " ".repeat(width - columnsOf(cells[column])) + GAP)
    .join("");
}

/** What the columns that did not fit would have said, in words, since it has no heading. */
function displacedCells({ member, cells }: Row, { columns, wide }: Layout): string {
  const phrases: [Column, string | false][] = [
    ["STATE", cells.STATE],
    ["FOR", `for ${cells.FOR}`],
    ["STUCK", member.stuck && "stuck"],
    ["BLOCKER", member.blocker !== null && cells.BLOCKER],
    ["NAMESPACE", `namespace ${cells.NAMESPACE}`],
    ["NODE", wide && member.node !== null && `node ${cells.NODE}`],
  ];
  return phrases.flatMap(([column, phrase]) => (phrase && !columns.has(column) ? [phrase] : [])).join(", ");
}

function styleOf({ stuck, blocked, state }: Member): Style | undefined {
  if (stuck || state === "Failed") return "red";
  if (blocked) return "yellow";
  return state === "Ready" || state === "Succeeded" ? "green" : undefined;
}

function haltedCount({ haltedTotal = 0, haltedWorkloads = [] }: StatusAnswer): string[] {
  if (haltedTotal === 0) return [];
  const some = haltedTotal > haltedWorkloads.length ? `; the latest ${haltedWorkloads.length} are shown` : "";
  return [`${counted(haltedTotal, "workload")} ${haltedTotal === 1 ? "has" : "have"} failed or halted${some}.`];
}

function footer(answer: StatusAnswer, hidden: number): string[] {
  const { members, total, asOf, haltedTotal, stale } = answer;
  if (!members.length) {
    const clear = haltedTotal
      ? "No member is held up"
      : stale
        ? "Nothing was seen to be held up"
        : "Nothing is held up";
    const verdict = hidden ? `${clear}: ${counted(hidden, "healthy member")}` : "No members found";
    return [`${verdict} as of ${asOf}.`, ...haltedCount(answer)];
  }
  const pods = (test: (member: Member) => boolean): number =>
    members.reduce((sum, member) => sum + (test(member) ? member.count : 0), 0);
  const all = pods(() => true);
  const blocked = pods((member) => member.blocked);
  const trouble = blocked
    ? `${formatCount(blocked)} blocked, ${formatCount(pods((member) => member.stuck))} of them stuck`
    : "none blocked";
  const lines = [`${counted(all, "member")} as of ${asOf}: ${trouble}.`, ...haltedCount(answer)];
  if (hidden) lines.push(`${counted(hidden, "healthy member")} not shown; --all shows every member.`);
  if (total > members.length) lines.push(`This page has ${formatCount(members.length)} of ${counted(total, "row")}.`);
  if (answer.continue) lines.push(`For the next page, add continue=${answer.continue}`);
  return lines;
}
