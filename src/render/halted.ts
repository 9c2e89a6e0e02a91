/** Workloads that have failed, or whose rollout has halted, as lines for a terminal. */
import type { Workload } from "../model/answers.js";
import { blockerName } from "../model/vocabulary.js";
import { kindName } from "../resources/kind-names.js";
import { formatDuration } from "../text/time.js";
import { adviceLines } from "./advice.js";
import { hang, painter, terminalText, wrap } from "./text.js";
import { haltOf, secondsBetween } from "./words.js";

export interface HaltOptions {
  readonly width?: number;
  readonly wide?: boolean;
  readonly color?: boolean;
}

function headline(workload: Workload, asOf: string): string {
  const { namespace, name, failure } = workload;
  const subject = `${kindName(workload)} ${namespace}/${name}`;
  if (!failure) return `${subject} has halted: ${haltOf(workload)?.reason ?? ""}`;
  const causes = failure.blockers.map(blockerName).join(", ");
  const age = formatDuration(secondsBetween(failure.at, asOf));
  return `${subject} failed ${age} ago: ${failure.reason}${causes && `, after ${causes}`}`;
}

export function haltedLines(
  workload: Workload,
  asOf: string,
  { width = Infinity, wide, color }: HaltOptions,
): string[] {
  const paint = painter(color);
  const [foremost] = workload.failure?.blockers ?? [];
  return [
    ...wrap(terminalText(headline(workload, asOf)), width).map((line) =>
      paint(line, workload.failure ? "red" : "yellow"),
    ),
    ...hang("  └ ", terminalText(workload.summary), width),
    ...(foremost ? adviceLines(foremost, workload.namespace, { width, wide, color }) : []),
  ];
}
