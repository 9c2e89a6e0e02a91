/** The tables that have a row for each workload in trouble. */
import { toWorkload } from "./frame.js";
import type { Panel } from "./panels.js";
import { asRootCause, distinct, IN_TEAM, inNamespace, inTeam, joined, WORKLOAD } from "./promql.js";
import { sortedBy, table } from "./table.js";

const NAME = WORKLOAD.split(", ");

export const spells = distinct(WORKLOAD, `holdup_workload_blocked_seconds{${IN_TEAM}}`);
const failures = distinct(WORKLOAD, `holdup_workload_failed_seconds{${IN_TEAM}}`);

function labelsOf(rows: string, labels: string, series: string): string {
  return joined(WORKLOAD, labels, distinct(`${WORKLOAD}, ${labels}`, series), rows);
}

/**
 * A workload can be blocked and have failed too, as a CronJob whose last run did. Its root causes are then those of the
 * spell, and so is its summary once it is stuck. `spell` says whether the rows are about that, or about the failure.
 */
function explained(rows: string, spell: "and" | "unless"): string {
  const causes = `holdup_workload_root_cause{${IN_TEAM}} ${spell} ignoring (reason) holdup_workload_blocked_seconds`;
  const summary = `holdup_workload_explanation{${IN_TEAM}} ${spell} ignoring (summary, hint) holdup_workload_stuck`;
  return labelsOf(rows, "root_cause", asRootCause(causes)) + labelsOf(rows, "summary", summary);
}

export const longestBlocked = table(
  {
    title: "Longest blocked",
    description:
      "The 100 longest blocked workloads, each with its commonest cause and root cause, and a summary once it is stuck. A row opens the workload.",
    width: 24,
    unit: "s",
  },
  [...NAME, "Value", "blocker", "cause", "root_cause", "summary"],
  "blocked for",
  inTeam.orZero(
    `topk(100, ${spells})` +
      labelsOf(spells, "blocker, cause", `holdup_workload_blocker{${IN_TEAM}}`) +
      explained(spells, "and"),
    "workload",
  ),
).dataLinks([toWorkload]);

export const latestFailures = table(
  {
    title: "Latest failures",
    description:
      "The 100 workloads that failed last, each with its reason, commonest root cause and summary. A row opens the workload.",
    width: 24,
    unit: "s",
  },
  [...NAME, "Value", "reason", "root_cause", "summary"],
  "failed for",
  inTeam.orZero(
    `bottomk(100, ${failures})` +
      labelsOf(failures, "reason", `holdup_workload_failed{${IN_TEAM}}`) +
      explained(failures, "unless"),
    "workload",
  ),
)
  .sortBy(sortedBy("failed for", "smallest first"))
  .dataLinks([toWorkload]);

/** For the workload that `scope` selects. One that is past the cap on explanations still has its row. */
export function explanation(scope: string): Panel {
  const rows = distinct(WORKLOAD, `holdup_workload_stuck{${scope}} or holdup_workload_failed{${scope}}`);
  // Beside an old failure's summary, the root cause of a spell that is not stuck yet would be of another matter.
  const early = "(holdup_workload_blocked_seconds unless holdup_workload_stuck)";
  const causes = asRootCause(`holdup_workload_root_cause{${scope}} unless ignoring (reason) ${early}`);
  return table(
    {
      title: "Why it is stuck or has failed",
      description: "Its commonest root cause, the summary and what to do. A spell has no row until it is stuck.",
      width: 24,
    },
    [...NAME, "root_cause", "summary", "hint"],
    undefined,
    inNamespace.orZero(
      rows +
        labelsOf(rows, "root_cause", causes) +
        labelsOf(rows, "summary, hint", `holdup_workload_explanation{${scope}}`),
      "workload",
    ),
  ).height(5);
}
