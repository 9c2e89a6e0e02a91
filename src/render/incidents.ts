/** Incidents as a table for a terminal, with where their time went. */
import type { Incident, IncidentsAnswer, LostShare } from "../model/history.js";
import { blockerName } from "../model/vocabulary.js";
import { kindName } from "../resources/kind-names.js";
import { formatDuration } from "../text/time.js";
import { coverageCaveats, endingText, lastedFor } from "./incident-words.js";
import { columnsOf, hang, painter, paragraphs, terminalText, wrap } from "./text.js";
import { caveats, counted, formatCount } from "./words.js";

const HEADING = ["STARTED", "NAMESPACE", "WORKLOAD", "LASTED", "STUCK", "ENDING", "LOST"];
const LARGEST_SHARES = 3;

function cellsOf(incident: Incident, answer: IncidentsAnswer): string[] {
  const { startedAt, namespace, workload, stuckAt, memberSecondsLost } = incident;
  return [
    startedAt,
    namespace,
    `${kindName(workload)}/${workload.name}`,
    lastedFor(incident, answer),
    stuckAt === null ? "no" : "yes",
    endingText(incident),
    formatDuration(memberSecondsLost),
  ].map(terminalText);
}

function causesOf({ blockers, rootCauses }: Incident): string {
  const roots = rootCauses.map(({ reason }) => reason).join(", then ");
  return `${blockers.map(blockerName).join(", then ")}${roots && `; root cause ${roots}`}`;
}

function sharesLine(title: string, shares: readonly LostShare[]): string {
  const largest = shares.slice(0, LARGEST_SHARES);
  const parts = largest.map(({ name, memberSeconds }) => `${name || "(none)"} ${formatDuration(memberSeconds)}`);
  return `Most by ${title}: ${parts.join(", ")}.`;
}

function footer({ incidents, total, asOf, lost }: IncidentsAnswer): string[] {
  if (total === 0) return [`No incident that matches is known as of ${asOf}.`];
  const shown =
    incidents.length < total ? ` The latest ${formatCount(incidents.length)} are shown; --limit shows more.` : "";
  const teams = Object.entries(lost.byLabel);
  const shares = [
    ["cause", lost.byCause] as const,
    ...(teams.length > 0 ? teams : [["namespace", lost.byNamespace] as const]),
  ];
  return [
    `${counted(total, "incident")} as of ${asOf}, with ${formatDuration(lost.memberSeconds)} of member time lost.${shown}`,
    ...(total > 1 ? shares.map(([title, each]) => sharesLine(title, each)) : []),
  ];
}

/** The whole answer, ending in a newline. */
export function renderIncidents(
  answer: IncidentsAnswer,
  { width = Infinity, color }: { readonly width?: number; readonly color?: boolean } = {},
): string {
  const paint = painter(color);
  const prose = (text: string): string[] => wrap(terminalText(text), width);
  const rows = answer.incidents.map((incident) => ({ incident, cells: cellsOf(incident, answer) }));
  const widths = HEADING.map((title, column) =>
    rows.reduce((most, { cells }) => Math.max(most, columnsOf(cells[column] ?? "")), title.length),
  );
  const line = (cells: readonly string[]): string =>
    cells
      .map((cell, column) => cell + " ".repeat((widths[column] ?? 0) - columnsOf(cell)))
      .join("  ")
      .trimEnd();
  const table = rows.flatMap(({ incident, cells }) => [
    paint(line(cells), incident.ending === null ? (incident.stuckAt === null ? "yellow" : "red") : undefined),
    ...hang("  └ ", terminalText(incident.summary), width),
    ...hang("    ", terminalText(causesOf(incident)), width).map((each) => paint(each, "dim")),
  ]);
  return paragraphs([
    caveats(answer)
      .flatMap(prose)
      .map((each) => paint(each, "yellow")),
    rows.length > 0 ? [paint(line(HEADING), "bold"), ...table] : [],
    [...footer(answer), ...coverageCaveats(answer)].flatMap(prose),
  ]);
}
