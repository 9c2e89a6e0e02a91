/** What a wait prints at its end. */
import { distance } from "fastest-levenshtein";
import { kindName } from "../../resources/kind-names.js";
import type { ReadModel } from "../../model/queries.js";
import { shellWord } from "../../text/shell.js";
import { needsAttention } from "../../model/vocabulary.js";
import { haltedLines } from "../../render/halted.js";
import { memberLines, type TableOptions } from "../../render/table.js";
import { hang, painter, terminalText, wrap } from "../../render/text.js";
import { caveats, counted } from "../../render/words.js";
import { headline, markOld, MOST_MEMBERS } from "./display.js";
import { EXIT_CODES, type Verdict } from "./referee.js";
import type { Sighting } from "./sighting.js";
import { builtInOf, labelOf, type Target } from "./target.js";

export interface Ending {
  readonly target: Target;
  readonly verdict: Verdict;
  readonly sighting: Sighting;
}

const SUGGESTIONS = 3;

export function jsonReport({ target, verdict, sighting: { freshness, workload, members } }: Ending): string {
  const message = `${labelOf(target)} ${verdict.reason}`;
  return `${JSON.stringify({ outcome: verdict.outcome, message, ...freshness, workload: workload ?? null, members })}\n`;
}

/** The verdict comes last, where a CI log's reader looks first. */
export function textReport(ending: Ending, model: ReadModel, options: TableOptions): string {
  const { target, verdict } = ending;
  const width = options.width ?? Infinity;
  const isGood = EXIT_CODES[verdict.outcome] === 0;
  const last = wrap(terminalText(`${labelOf(target)} ${verdict.reason}`), width);
  const painted = last.map((line) => painter(options.color)(line, isGood ? "green" : "red"));
  return [...(isGood ? [] : [...diagnosis(ending, model, options), ""]), ...painted, ""].join("\n");
}

function diagnosis({ target, sighting }: Ending, model: ReadModel, options: TableOptions): string[] {
  const { freshness, workload, members } = sighting;
  const width = options.width ?? Infinity;
  const prose = (text: string): string[] => wrap(terminalText(text), width);
  const troubled = members.filter(({ state, blocked }) => needsAttention(state, blocked));
  const listed = troubled.length ? troubled : members;
  const shown = listed.slice(0, MOST_MEMBERS).map(markOld);
  const said = shown.find(({ blocker, outdated }) => blocker?.message && !outdated)?.blocker?.message;
  const failure = workload?.failure ? haltedLines(workload, freshness.asOf, { ...options, wide: true }) : [];
  return [
    ...[...caveats(freshness), headline(target, sighting)].flatMap(prose),
    // Not wrapped: a line break inside a quoted name could undo its quotes.
    ...(workload ? [] : lookalikes(target, model).map(terminalText)),
    ...memberLines(shown, freshness.asOf, { ...options, wide: true }),
    ...(listed.length > shown.length ? [`and ${counted(listed.length - shown.length, "more member")}`] : []),
    ...failure,
    ...(said ? hang("Kubernetes says: ", terminalText(said), width) : []),
  ];
}

/** A workload that never appears is most often a misspelt one, or in another namespace. */
function lookalikes(target: Target, model: ReadModel): string[] {
  const nearest = model
    .workloads({ namespace: [target.namespace] })
    .workloads.map((workload) => ({ workload, apart: distance(workload.name, target.name) }))
    .sort((a, b) => a.apart - b.apart)
    .slice(0, SUGGESTIONS)
    .map(({ workload }) => shellWord(`${kindName(workload).toLowerCase()}/${workload.name}`));
  return [
    nearest.length ? `The nearest names there: ${nearest.join(", ")}.` : "There are no workloads there. Is -n right?",
    ...(builtInOf(target)?.kind === "CronJob" || !builtInOf(target)
      ? ["A workload of this kind may show only once it has pods."]
      : []),
  ];
}
