/** Phrases about incidents that the table and the page share. */
import type { Freshness } from "../model/answers.js";
import type { Incident, IncidentsAnswer } from "../model/history.js";
import { own } from "../model/objects.js";
import type { IncidentEnding } from "../model/vocabulary.js";
import { formatDuration } from "../text/time.js";
import { asOfIn, secondsBetween } from "./words.js";

const ENDINGS: Readonly<Record<IncidentEnding, string>> = {
  recovered: "recovered",
  rolledOut: "new revision",
  rolledBack: "rolled back",
  scaledDown: "scaled down",
  failed: "failed",
  deleted: "deleted",
  unseen: "ended unseen",
};

/** A daemon of a later release may know more endings. */
export function endingText({ ending }: Pick<Incident, "ending">): string {
  return ending === null ? "ongoing" : (own(ENDINGS, ending) ?? ending);
}

export function lastedFor({ namespace, startedAt, endedAt }: Incident, freshness: Freshness): string {
  return formatDuration(secondsBetween(startedAt, endedAt ?? asOfIn(namespace, freshness)));
}

const MOST_GAPS = 3;

/** What the history may lack. `since` is the start of the time asked about, if there is one. */
export function coverageCaveats({ completeSince, gaps }: IncidentsAnswer, since?: string): string[] {
  const lines = since !== undefined && since >= completeSince ? [] : [`This history begins at ${completeSince}.`];
  const latest = gaps.slice(-MOST_GAPS).map(({ from, until }) => `from ${from} to ${until}`);
  const more = gaps.length > latest.length ? `, and ${gaps.length - latest.length} earlier times` : "";
  if (gaps.length > 0) lines.push(`holdup may have missed what happened ${latest.join(", ")}${more}.`);
  return lines;
}
