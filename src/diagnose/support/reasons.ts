/** Takes a scheduler's message apart, and picks the reason that matters. */
import { FILTERS, GANG, SCHEDULER_REASONS, type SchedulerWording } from "../wordings/scheduler.js";
import type { Verdict } from "./visit.js";
import { capture, firstRow } from "./wording.js";

type Classification = Verdict & Pick<SchedulerWording, "filter" | "says" | "hint" | "rootCause">;

export type Reason = Classification & {
  readonly message: string;
  readonly nodes: number | null;
  /** What an `Insufficient` reason lacks. */
  readonly resource?: string;
};

const UNRECOGNISED = { type: "Unschedulable", cause: "Unknown", filter: "unrecognised" } as const;
const HEADER =
  /nodes are (?:un)?available(?: that match all of the (?:following )?predicates)?::? |with enough resources were found: |^Unschedulable request '[^']*': /;
/** Not every comma: `had taint {a: b}, that the pod didn't tolerate` is one reason. */
const BETWEEN_REASONS = /, (?=\d+ )|(?<=\d\)), |(?<=\dx\)); /;

export function reasonsIn(message: string): Reason[] {
  const [head = ""] = message.split(/(?:^|[\s,])preemption: /, 1);
  // KAI gives each reason a line.
  const text = head.replace(/\. ?\n(?=\d+ )/g, ", ");
  const header = HEADER.exec(text);
  const before = text.slice(0, header?.index);
  // A gang scheduler counts pods where the others count nodes, and may go on to quote one member's reasons.
  const gang = GANG.test(before)
    ? [{ ...classify(before), message: trimEnd(header ? text : before), nodes: null }]
    : [];
  if (!header) return gang.length > 0 ? gang : split(text);
  // The first full stop ends the reasons. What follows is from plugins that tried to make room.
  return [
    ...gang,
    ...split(
      text
        .slice(header.index + header[0].length)
        .split(/\.(?:\s|")/, 1)
        .join(""),
    ),
  ];
}

function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && ".,; \n".includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function split(text: string): Reason[] {
  const parts = text.split(BETWEEN_REASONS).map(trimEnd);
  return parts.filter(Boolean).map((part) => {
    const nodes = capture(/^(\d{1,9}) | \((\d{1,9})x?\)$/, part);
    const message = part.replace(/^\d{1,9} | \(\d{1,9}x?\)$/, "");
    const resource = capture(/Insufficient ([\w./-]+)(?: ?[^\w ./-]|$)/, message);
    return { ...classify(message), message, nodes: nodes === undefined ? null : Number(nodes), resource };
  });
}

function classify(text: string): Classification {
  return firstRow(SCHEDULER_REASONS, text) ?? UNRECOGNISED;
}

/** The reason from the filter that runs last, since those nodes came closest to fitting. */
export function decisive(reasons: readonly Reason[]): Reason | undefined {
  const rank = ({ filter }: Reason): number => FILTERS.indexOf(filter);
  // Nobody expects a pod to run on the control plane, so its taint is the reason only when there is no other.
  const weight = ({ nodes, message }: Reason): number =>
    message.includes("{node-role.kubernetes.io/") ? 0 : (nodes ?? 1);
  const tieBreak = ({ resource, cause }: Reason): number => Number(resource?.includes("/") ?? cause === "NodeNotReady");
  return reasons.toSorted((a, b) => rank(b) - rank(a) || weight(b) - weight(a) || tieBreak(b) - tieBreak(a))[0];
}
