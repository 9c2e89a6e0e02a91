/** The first words of the list of workloads. They are about what the filters match, and are never a false all-clear. */
import { kindName } from "../../resources/kind-names.js";
import { formatDuration } from "../../text/time.js";
import { endingText } from "../incident-words.js";
import { counted, formatCount, secondsBetween } from "../words.js";
import type { Parts } from "./frame.js";
import { html } from "./html.js";
import { href } from "./links.js";
import { type Common, type Filters, isNarrowed, isOneWorkload, type WorkloadsView } from "./view.js";
import { statusOf } from "./workload.js";

type Headline = Pick<Parts, "headline" | "detail">;

const are = (count: number): string => `${counted(count, "workload")} ${count === 1 ? "is" : "are"}`;
const haveFailed = (count: number): string => `${counted(count, "workload")} ${count === 1 ? "has" : "have"} failed`;
const match = (count: number): string => `${counted(count, "workload")} ${count === 1 ? "matches" : "match"}`;

const VERDICTS: Readonly<Record<string, string>> = { Failed: "has failed", Succeeded: "has finished" };

/** As in "blocked by node/worker-1 in shop". */
export function filterPhrase({
  q,
  namespace,
  kind,
  workload,
  blocker,
  cause,
  reason,
  culprit,
  ...flags
}: Filters): string {
  const states = (["stuck", "blocked", "failed"] as const).flatMap((flag) =>
    flags[flag] ? `${flags[flag] === "true" ? "" : "not "}${flag}` : [],
  );
  const why = [blocker, cause].filter(Boolean).join("/");
  return [
    kind && `of kind ${kind}`,
    workload && `named ${workload}`,
    q && `matching “${q}”`,
    why && `with ${why}`,
    reason && `with the root cause ${reason}`,
    culprit && `held up by ${culprit.join(" or ")}`,
    namespace && `in ${namespace}`,
    states.length > 0 && `(${states.join(", ")})`,
  ]
    .filter(Boolean)
    .join(" ");
}

function ofOneWorkload(
  { workloads: [first], totals, startup, recent }: WorkloadsView,
  { filters, freshness }: Common,
): Headline | undefined {
  if (!first || totals.all > 1) return undefined;
  const { workload } = first;
  const status = statusOf(workload);
  const verdict = VERDICTS[status] ?? `${freshness.stale ? "was" : "is"} ${status.toLowerCase()}`;
  const { blocker, cause, reason, culprit } = filters;
  const last = recent?.incidents[0];
  const members = filterPhrase({ blocker, cause, reason, culprit });
  return {
    headline: `${workload.name} ${verdict}`,
    detail: [
      `${kindName(workload)} in ${workload.namespace}.`,
      members && ` Only its members ${members} are shown.`,
      // These two sections may lie below a hundred members.
      startup?.steps.some(({ slower }) => slower) && html` <a href="#startup">Its start-up is slower than usual</a>.`,
      last?.endedAt &&
        html` <a href="#recent">Its last incident</a> ended
          ${formatDuration(secondsBetween(last.endedAt, freshness.asOf))} ago (${endingText(last)}): ${last.summary}`,
    ],
  };
}

function ofNothing({ leads }: WorkloadsView, { filters, freshness }: Common): string {
  const { namespace, kind, workload, show, view, culprit, ...rest } = filters;
  const now = freshness.stale ? "when last seen" : "now";
  if (leads || Object.values(rest).some(Boolean)) return "No workload matches";
  if (culprit) return workload || kind ? "No workload matches" : `${culprit.join(" or ")} holds up nothing ${now}`;
  // A misspelt namespace must not read as an all-clear.
  return isOneWorkload({ namespace, workload, show, view })
    ? `${workload ?? ""} is not there ${now}`
    : "No workloads found";
}

export function headlineOf(view: WorkloadsView, common: Common): Headline {
  const { filters, freshness } = common;
  const one = isOneWorkload(filters) && ofOneWorkload(view, common);
  if (one) return one;
  const { stuck, blocked, failed, all } = view.totals;
  const clear = freshness.stale ? "Nothing was seen to be blocked" : "Nothing is blocked";
  const calm = all === 0 ? ofNothing(view, common) : isNarrowed(filters) ? match(all) : clear;
  const alsoFailed =
    blocked > 0 &&
    failed > 0 &&
    html`<a href="${href("", { ...filters, show: undefined, failed: "true" })}">${haveFailed(failed)}</a>. `;
  const waiting = stuck > 0 && blocked > stuck && `${formatCount(blocked - stuck)} more blocked, but not yet stuck. `;
  return {
    headline: stuck ? `${are(stuck)} stuck` : blocked ? `${are(blocked)} blocked` : failed ? haveFailed(failed) : calm,
    detail: [waiting, alsoFailed, `${counted(all, "workload")} ${filterPhrase(filters) || "in view"}.`],
  };
}
