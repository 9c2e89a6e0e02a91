/** Shows a wait's progress: redrawn in place on a terminal, and as a line for each change anywhere else. */
import type { Member, Workload } from "../../model/answers.js";
import { blockerName } from "../../model/vocabulary.js";
import { formatDuration } from "../../text/time.js";
import { adviceLines, sameExplanation } from "../../render/advice.js";
import { memberLines } from "../../render/table.js";
import { columnsOf, painter, terminalText, wrap } from "../../render/text.js";
import { counted, haltOf, memberName } from "../../render/words.js";
import type { Sighting } from "./sighting.js";
import { labelOf, type Target } from "./target.js";

export interface Display {
  show(sighting: Sighting, elapsed: number): void;
  /** The next `elapsed` at which it has something to show, though nothing changes. */
  nextRefresh(elapsed: number): number;
  /** Makes way for other output. */
  clear(): void;
}

export interface Screen {
  write(text: string): unknown;
  readonly columns?: number;
  readonly rows?: number;
}

/** More would scroll a terminal, or bury a log. */
export const MOST_MEMBERS = 20;
/** CI systems end a job that prints nothing for some minutes. */
const HEARTBEAT_SECONDS = 60;

function remarkOn(workload: Workload): string {
  const halt = haltOf(workload);
  if (halt) return halt.reason === "DeploymentPaused" ? " (paused)" : " (past its progress deadline)";
  return workload.phase === "Progressing" || workload.phase === "Ready" ? "" : ` (${workload.phase.toLowerCase()})`;
}

export function headline(target: Target, { blind, workload, members }: Sighting): string {
  const label = labelOf(target);
  if (blind) return `${label}: ${blind}`;
  if (!workload) return `${label} does not exist in namespace ${target.namespace}`;
  if (workload.phase === "Failed" && workload.desired === 0) return `${label}: failed`;
  const phase = remarkOn(workload);
  const ready = members.filter(({ state }) => state === "Ready");
  const old = ready.filter(({ outdated }) => outdated).length;
  // Counting old pods would call a rollout that has not got one new pod up "2 of 2 ready".
  if (old && workload.phase !== "Ready") {
    return `${label}: ${ready.length - old} of ${workload.desired} updated and ready, ${old} old still ready${phase}`;
  }
  return `${label}: ${workload.ready} of ${workload.desired} ready${phase}`;
}

/** Marks the old pods of a rollout, which would otherwise make a broken one look half well. */
export function markOld(member: Member): Member {
  return member.outdated ? { ...member, name: `${member.name} (old)` } : member;
}

export function plainDisplay(screen: Screen, target: Target): Display {
  let said = new Set<string>();
  let lastSaidAt = 0;
  return {
    show(sighting, elapsed) {
      const top = headline(target, sighting);
      const members = sighting.members.slice(0, MOST_MEMBERS).map(markOld);
      const changed = members.filter((member) => !said.has(newsOf(member)));
      const news = [
        ...(said.has(top) ? [] : [top]),
        ...changed.flatMap((member, index) => [`  ${memberLine(member)}`, ...explanation(member, changed[index - 1])]),
      ];
      said = new Set([top, ...members.map(newsOf)]);
      if (!news.length && elapsed - lastSaidAt >= HEARTBEAT_SECONDS) news.push(`${top}; still waiting`);
      if (news.length) lastSaidAt = elapsed;
      for (const line of news) screen.write(`[${formatDuration(elapsed).padStart(6)}] ${terminalText(line)}\n`);
    },
    clear: () => undefined,
    nextRefresh: () => lastSaidAt + HEARTBEAT_SECONDS,
  };
}

/** Evidence is no news by itself: it holds figures that move with every pod that comes or goes. */
function newsOf(member: Member): string {
  return JSON.stringify([memberLine(member), member.blocker?.rootCause?.reason, member.blocker?.fix?.command]);
}

function explanation({ blocker, namespace }: Member, above: Member | undefined): string[] {
  return blocker ? adviceLines(blocker, namespace, { asAbove: sameExplanation(blocker, above?.blocker) }) : [];
}

function memberLine(member: Member): string {
  const { state, blocker, stuck, summary } = member;
  const why = blocker ? `, ${stuck ? "stuck on " : ""}${blockerName(blocker)}: ${summary}` : "";
  return `${memberName(member)}: ${state}${why}`;
}

/** The rows that lines take once the terminal has folded the long ones, such as commands. */
function heightOf(lines: readonly string[], width: number): number {
  return lines.reduce((sum, line) => sum + (Math.ceil(columnsOf(line) / width) || 1), 0);
}

export function liveDisplay(screen: Screen, target: Target, options: { timeout: number; color: boolean }): Display {
  const paint = painter(options.color);
  let drawn: readonly string[] = [];
  const draw = (lines: readonly string[]): void => {
    // A window that has narrowed since has folded the lines that are on it.
    const height = heightOf(drawn, screen.columns || Infinity);
    // The first line is erased by itself: tmux takes "erase below" in the top corner for a clear, and saves the frame.
    const erase = height ? `\r\x1b[${height}A\x1b[2K\x1b[B\x1b[J\x1b[A` : "";
    if (lines.join("\n") !== drawn.join("\n")) screen.write(erase + lines.map((line) => `${line}\n`).join(""));
    drawn = lines;
  };
  return {
    show(sighting, elapsed) {
      const width = screen.columns || 80;
      // The cursor cannot go back to a line that has scrolled away.
      const height = (screen.rows || 24) - 1;
      const limit = Number.isFinite(options.timeout) ? ` of ${formatDuration(options.timeout)}` : "";
      const top = wrap(terminalText(`${headline(target, sighting)} [${formatDuration(elapsed)}${limit}]`), width);
      const frame = (shown: number, brief: boolean): string[] => [
        ...top.map((line) => paint(line, "bold")),
        ...memberLines(sighting.members.slice(0, shown).map(markOld), sighting.freshness.asOf, {
          ...options,
          width,
          brief,
        }),
        ...(sighting.members.length > shown
          ? wrap(`and ${counted(sighting.members.length - shown, "more member")}`, width)
          : []),
      ];
      const fits = (shown: number, brief: boolean): boolean => heightOf(frame(shown, brief), width) <= height;
      // A member without its root cause says more than no member.
      const brief = !fits(1, false);
      let shown = Math.min(MOST_MEMBERS, sighting.members.length);
      while (shown > 0 && !fits(shown, brief)) shown--;
      draw(frame(shown, brief).slice(0, height));
    },
    nextRefresh: (elapsed) => Math.floor(elapsed) + 1,
    clear() {
      draw([]);
    },
  };
}
