/** Phrases that the table, the page and `wait` share. They hold the cluster's text as it came: callers escape it. */
import type { Freshness, Member, Workload, WorkloadCondition } from "../model/answers.js";
import type { Blocker, ChangedField, Evidence, ObjectRef, RevisionChange } from "../model/blocker.js";
import { NOT_SHOWN } from "../model/vocabulary.js";
import { formatDuration } from "../text/time.js";

/** A daemon of an earlier release names no stale namespaces. */
type AsOf = Pick<Freshness, "asOf"> & Partial<Freshness>;

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function secondsBetween(from: string, to: string): number {
  return Math.max(0, (Date.parse(to) - Date.parse(from)) / 1000);
}

export { blockerName } from "../model/vocabulary.js";

/** The namespace is given only where it is not `home`, that of the member which the object holds up. */
export function objectName({ kind, namespace, name }: ObjectRef, home: string): string {
  return namespace === undefined || namespace === home ? `${kind} ${name}` : `${kind} ${namespace}/${name}`;
}

/** The hint and the fix, with nothing said twice. A hint that goes on from the fix's words is shown as the fix. */
export function hintAndFix({ hint, fix }: Blocker): Pick<Blocker, "hint" | "fix"> {
  if (fix?.summary.includes(hint)) return { hint: "", fix };
  return fix && hint.startsWith(`${fix.summary} `) ? { hint: "", fix: { ...fix, summary: hint } } : { hint, fix };
}

const WORDS_FROM: Readonly<Partial<Record<Evidence["source"], string>>> = {
  log: "Log: ",
  terminationMessage: "Termination message: ",
};

/** A program's own words are marked, so that they are not taken for holdup's. */
export function evidenceText({ source, text }: Evidence): string {
  return `${WORDS_FROM[source] ?? ""}${text}`;
}

export function changeTitle({ from, to, at, oldReady }: RevisionChange): string {
  return `Changed from revision ${from} to ${to} at ${at}; ${counted(oldReady, "old pod")} ready`;
}

export function fieldText({ path, before, after }: ChangedField): string {
  if (before === after) return `${path}: changed`;
  if (after === null) return `${path}: removed`;
  return before === null
    ? `${path}: added${after === NOT_SHOWN ? "" : ` as ${after}`}`
    : `${path}: ${before} -> ${after}`;
}

/** Stands before a fix's command, which must not be taken for the read-only one. */
export const FIX_WARNING = "This changes the cluster, and holdup never runs it:";

/** A `Missing` member can stand for several pods. */
export function memberName({ name, count }: Member): string {
  return count > 1 ? `${name} (x${count})` : name;
}

/** The time that an answer shows for a namespace. That of a stale one stands still. */
export function asOfIn(namespace: string, { asOf, staleNamespaces = [] }: AsOf): string {
  return staleNamespaces.find((each) => each.namespace === namespace)?.asOf ?? asOf;
}

/** The condition of a rollout that is paused or past its deadline. */
export function haltOf({ conditions = [] }: Partial<Pick<Workload, "conditions">>): WorkloadCondition | undefined {
  return conditions.find(({ type, status }) => type === "Progressing" && status === "False");
}

/** How long a member has been blocked, or else in its state. `~` marks an estimate. */
export function heldFor(member: Member, asOf: string): string {
  const seconds = secondsBetween(member.blockedSince ?? member.stateSince, member.departedAt ?? asOf);
  return `${member.estimated ? "~" : ""}${formatDuration(seconds)}`;
}

/** The reasons to trust an answer less. */
export function caveats(freshness: AsOf): string[] {
  const { asOf, stale, staleNamespaces = [], unavailableSources = [], accessAsOf, accessIncomplete } = freshness;
  const lines = staleNamespaces.map(
    (each) => `Stale: holdup has had no sight of the pods in namespace ${each.namespace} since ${each.asOf}.`,
  );
  if (stale && lines.length === 0)
    lines.push(`Stale: holdup has lost sight of the cluster's pods. This is how things stood at ${asOf}.`);
  if (unavailableSources.length) {
    lines.push(`Cannot read ${unavailableSources.join(", ")}, so some causes or missing pods may not show.`);
  }
  if (accessIncomplete) lines.push("Your access is still being checked, so some of your namespaces may be missing.");
  if (accessAsOf) lines.push(`A namespace granted to you since ${accessAsOf} may be missing. Ask for it by name.`);
  return lines;
}
