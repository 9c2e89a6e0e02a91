/** The sentences of `holdup_workload_explanation`, which notifications carry. */
import { LRUCache } from "lru-cache";
import type { WorkloadEntry } from "../engine/entries.js";
import { Rank } from "../engine/ranking.js";
import type { RunFailure } from "../model/endings.js";
import type { Explanation } from "../model/measures.js";
import { standaloneHint } from "../text/hint.js";
import { steady } from "../text/steady.js";
import { inWords } from "./workload.js";

export const MOST_EXPLANATIONS = 500;
/** Some stores refuse a series with a label of more than 1,024 bytes. */
export const LONGEST_LABEL_BYTES = 600;

const CUT = "...";

function shortened(text: string): string {
  if (Buffer.byteLength(text) <= LONGEST_LABEL_BYTES) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(LONGEST_LABEL_BYTES - CUT.length));
  return text.slice(0, read) + CUT;
}

/** Each scrape asks for the same sentences again. */
const labels = new LRUCache<string, string>({
  max: 4 * MOST_EXPLANATIONS,
  memoMethod: (text) => shortened(steady(text).replace(/\s+/g, " ")),
});

/** The run's own message is left out: an operator may put the end of a log there, and Kubernetes a time or a pod. */
function ofFailure({ run, blockers: [main] }: RunFailure, { ref }: WorkloadEntry): Explanation {
  const lead = run.kind === "Job" && ref.kind !== "Job" ? "Its last Job has failed." : "It has failed.";
  return {
    summary: [lead, inWords(run.error?.reason), main?.summary].filter(Boolean).join(" "),
    hint: main && standaloneHint(main),
  };
}

function explanationOf(workload: WorkloadEntry): Explanation | undefined {
  const { rank, rollup, troubles, outcomes } = workload;
  // A run that fails while it is stuck stays stuck for its spell's last minute.
  const hasEnded = rollup?.phase === "Failed" && rollup.blockedSince === undefined;
  if (outcomes?.failure && (rank !== Rank.Stuck || hasEnded)) return ofFailure(outcomes.failure, workload);
  const { summary, hint } = troubles?.last ?? {};
  if (summary === undefined) return undefined;
  const halt = rollup?.halt?.reason === "DeploymentPaused" ? inWords(rollup.halt.reason) : undefined;
  return { summary: halt ? `${summary} ${halt}` : summary, hint };
}

/** The longest stuck come first, and then the latest failures. Bare pods that have failed raise no alert, so are last. */
function placeOf({ rank, since, ref, outcomes }: WorkloadEntry): readonly [group: number, time: number] {
  return rank === Rank.Stuck ? [0, since] : [ref.kind === "Pod" ? 2 : 1, -(outcomes?.failure?.run.at ?? 0)];
}

/** For those of these workloads that are stuck or have failed. Two replicas that see the same drop the same ones. */
export function explanationsOf(workloads: readonly WorkloadEntry[]): Map<WorkloadEntry, Explanation | "dropped"> {
  const wanted = workloads
    .filter(({ rank, outcomes }) => rank === Rank.Stuck || outcomes?.failure)
    .map((workload) => ({ workload, place: placeOf(workload) }))
    .sort((a, b) => a.place[0] - b.place[0] || a.place[1] - b.place[1] || (a.workload.id < b.workload.id ? -1 : 1));
  const all = new Map<WorkloadEntry, Explanation | "dropped">();
  for (const { workload } of wanted) {
    const found = all.size < MOST_EXPLANATIONS ? explanationOf(workload) : "dropped";
    if (found === "dropped") all.set(workload, found);
    else if (found)
      all.set(workload, { summary: labels.memo(found.summary), hint: found.hint && labels.memo(found.hint) });
  }
  return all;
}
