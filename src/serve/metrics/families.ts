/** The metrics that follow the cluster, each declared once. docs/metrics.md is checked against these. */
import type { CulpritRef } from "../../model/blocker.js";
import type { Culprit } from "../../model/answers.js";
import type { Measures, MemberMeasure, Sample, SourceMeasure, WorkloadMeasure } from "../../model/measures.js";
import { labelText } from "./labels.js";

/** Everything that one scrape shows, taken at one moment. Workloads and members come with their labels as text. */
export interface Snapshot {
  readonly members: readonly Sample[];
  readonly blocked: readonly Sample[];
  readonly stuck: readonly Sample[];
  readonly begun: readonly Sample[];
  readonly lost: readonly Sample[];
  readonly workloads: readonly (readonly [string, WorkloadMeasure])[];
  readonly troubled: readonly (readonly [string, MemberMeasure])[];
  readonly dropped: number;
  readonly culprits: readonly Culprit[];
  readonly stale: boolean;
  readonly namespaces: ReturnType<Measures["namespaces"]>;
  readonly sources: readonly SourceMeasure[];
  readonly stateFileErrors: number;
  readonly eventErrors: number;
  readonly version: string;
  readonly externalUrl?: string;
}

/** Label text and value. */
type Series = readonly [string, number];

export interface Family {
  readonly name: string;
  readonly help: string;
  readonly series: (snapshot: Snapshot) => Iterable<Series>;
}

/** The labels of one series beyond W or M, and its value. */
type Extra = readonly [Readonly<Record<string, string | undefined>> | undefined, number];

function* each<T>(items: readonly (readonly [string, T])[], extras: (item: T) => readonly Extra[]): Iterable<Series> {
  for (const [base, item] of items) {
    for (const [labels, value] of extras(item)) yield [labels ? `${base},${labelText(labels)}` : base, value];
  }
}

const plain = (value: number | undefined): Extra[] => (value === undefined ? [] : [[undefined, value]]);
const perWorkload =
  (extras: (workload: WorkloadMeasure) => readonly Extra[]): Family["series"] =>
  ({ workloads }) =>
    each(workloads, extras);
const perMember =
  (extras: (member: MemberMeasure) => readonly Extra[]): Family["series"] =>
  ({ troubled }) =>
    each(troubled, extras);
const samples = (all: readonly Sample[]): Series[] => all.map(({ labels, value }) => [labelText(labels), value]);

function byBlocker(blockers: WorkloadMeasure["blockers"]): Extra[] {
  return blockers.map(({ type, cause, members }) => [{ blocker: type, cause }, members]);
}

function culpritLabels({ kind, namespace, name }: CulpritRef | Culprit): Record<string, string> {
  return { culprit_kind: kind, culprit: namespace ? `${namespace}/${name}` : name };
}

export const FAMILIES: readonly Family[] = [
  { name: "holdup_members", help: "Members in each state.", series: ({ members }) => samples(members) },
  { name: "holdup_members_blocked", help: "Members that are blocked.", series: ({ blocked }) => samples(blocked) },
  { name: "holdup_members_stuck", help: "Members that are stuck.", series: ({ stuck }) => samples(stuck) },
  {
    name: "holdup_workload_stuck",
    help: "1 while the workload is stuck.",
    series: perWorkload(({ stuck }) => plain(stuck ? 1 : undefined)),
  },
  {
    name: "holdup_workload_blocked_seconds",
    help: "Age of the workload's blocked spell.",
    series: perWorkload(({ blockedSeconds }) => plain(blockedSeconds)),
  },
  {
    name: "holdup_workload_blocker",
    help: "Members of the workload that have this blocker.",
    series: perWorkload(({ blockers }) => byBlocker(blockers)),
  },
  {
    name: "holdup_workload_root_cause",
    help: "Members of the workload that have this root cause, or had it when the workload failed.",
    series: perWorkload(({ rootCauses }) => rootCauses.map(({ reason, members }) => [{ reason }, members])),
  },
  {
    name: "holdup_workload_culprit",
    help: "Members of the workload that this culprit blocks.",
    series: perWorkload(({ culprits }) => culprits.map(({ culprit, members }) => [culpritLabels(culprit), members])),
  },
  {
    name: "holdup_workload_desired",
    help: "Members that the workload wants, while it is not whole.",
    series: perWorkload(({ desired }) => plain(desired)),
  },
  {
    name: "holdup_workload_ready",
    help: "Members of the workload that are ready, while it is not whole.",
    series: perWorkload(({ ready }) => plain(ready)),
  },
  {
    name: "holdup_workload_flag",
    help: "1 for each roll-up flag that is set, and for replicaFailure.",
    series: perWorkload(({ flags }) => flags.map((flag) => [{ flag }, 1])),
  },
  {
    name: "holdup_workload_service",
    help: "During a blocked spell: 1 for a workload that is meant to keep running, 0 for a job or a bare pod.",
    series: perWorkload(({ service }) => plain(service === undefined ? undefined : Number(service))),
  },
  {
    name: "holdup_workload_recovering",
    help: "1 in the last minute of a spell, when no member is blocked any more.",
    series: perWorkload(({ recovering }) => plain(recovering ? 1 : undefined)),
  },
  {
    name: "holdup_workload_failed",
    help: "1 from when the workload has failed until it is deleted or a later run succeeds.",
    series: perWorkload(({ failure }) => (failure ? [[{ reason: failure.reason }, 1]] : [])),
  },
  {
    name: "holdup_workload_failed_seconds",
    help: "Age of the workload's latest failure.",
    series: perWorkload(({ failure }) => plain(failure?.seconds)),
  },
  {
    name: "holdup_workload_failure_witnessed",
    help: "1 if that failure happened while holdup was watching, 0 if it is from before.",
    series: perWorkload(({ failure }) => plain(failure && Number(failure.witnessed))),
  },
  {
    name: "holdup_workload_failure_blocker",
    help: "Last members of the failed workload that had this blocker.",
    series: perWorkload(({ failure }) => byBlocker(failure?.blockers ?? [])),
  },
  {
    name: "holdup_workload_explanation",
    help: "1, with what holds up a stuck or failed workload and what to do about it.",
    series: perWorkload(({ explanation }) => (typeof explanation === "object" ? [[{ ...explanation }, 1]] : [])),
  },
  {
    name: "holdup_workload_old_ready",
    help: "During a blocked spell that came with a rollout: pods of earlier revisions that are still ready.",
    series: perWorkload(({ oldReady }) => plain(oldReady)),
  },
  {
    name: "holdup_explanation_series_dropped",
    help: "Stuck or failed workloads that the cap on explanations leaves out.",
    series: ({ workloads }) => [["", workloads.filter(([, { explanation }]) => explanation === "dropped").length]],
  },
  {
    name: "holdup_member_info",
    help: "1 for each member that is blocked or not ready.",
    series: perMember(({ name, isPod, node, role, state }) => [
      [{ pod: isPod ? name : undefined, node, role, state }, 1],
    ]),
  },
  {
    name: "holdup_member_blocker",
    help: "1 while the member has this blocker.",
    series: perMember(({ spell }) => (spell ? [[{ blocker: spell.type, cause: spell.cause }, 1]] : [])),
  },
  {
    name: "holdup_member_blocked_seconds",
    help: "Age of the member's blocked spell.",
    series: perMember(({ spell }) => plain(spell?.seconds)),
  },
  {
    name: "holdup_member_stuck",
    help: "1 while a blocked member is stuck, 0 before that.",
    series: perMember(({ spell }) => plain(spell && Number(spell.stuck))),
  },
  {
    name: "holdup_member_state_seconds",
    help: "Time that the member has spent in each state.",
    series: perMember(({ secondsInState }) =>
      Object.entries(secondsInState).map(([state, seconds]) => [{ state }, seconds]),
    ),
  },
  {
    name: "holdup_member_series_dropped",
    help: "Members that --max-member-series leaves out.",
    series: ({ dropped }) => [["", dropped]],
  },
  {
    name: "holdup_culprit_members",
    help: "Members that each of the 50 largest culprits blocks.",
    series: ({ culprits }) => culprits.map((culprit) => [labelText(culpritLabels(culprit)), culprit.members]),
  },
  {
    name: "holdup_blockers_total",
    help: "Blockers that have begun, however short.",
    series: ({ begun }) => samples(begun),
  },
  {
    name: "holdup_blocked_member_seconds_total",
    help: "Time that members have spent blocked.",
    series: ({ lost }) => samples(lost),
  },
  { name: "holdup_stale", help: "1 while pods cannot be watched.", series: ({ stale }) => [["", Number(stale)]] },
  {
    name: "holdup_namespace_stale",
    help: "For each namespace that is watched by name: 1 while its pods cannot be watched.",
    series: ({ namespaces }) => namespaces.map(({ namespace, stale }) => [labelText({ namespace }), Number(stale)]),
  },
  {
    name: "holdup_source_up",
    help: "1 while the resource can be listed and watched.",
    series: ({ sources }) => sources.map(({ resource, up }) => [labelText({ resource }), Number(up)]),
  },
  {
    name: "holdup_source_errors_total",
    help: "Failed attempts to list or watch the resource.",
    series: ({ sources }) => sources.map(({ resource, errors }) => [labelText({ resource }), errors]),
  },
  {
    name: "holdup_state_file_errors_total",
    help: "Times that the state file could not be written or was set aside.",
    series: ({ stateFileErrors }) => [["", stateFileErrors]],
  },
  {
    name: "holdup_event_errors_total",
    help: "Requests to write an Event that have failed.",
    series: ({ eventErrors }) => [["", eventErrors]],
  },
  {
    name: "holdup_build_info",
    help: "1, with holdup's version.",
    series: ({ version }) => [[labelText({ version }), 1]],
  },
  {
    name: "holdup_external_url_info",
    help: "1, with the address from --external-url.",
    series: ({ externalUrl }) => (externalUrl ? [[labelText({ url: externalUrl }), 1]] : []),
  },
];
