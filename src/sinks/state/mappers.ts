/**
 * Between holdup's own types and a state file's. Each mapper names every field that is stored, so nothing else reaches
 * the file. Where the two shapes are alike one mapper serves both ways, and a rename on either side stops it compiling.
 */
import type { Blocker, ObjectRef } from "../../model/blocker.js";
import type { Finding } from "../../model/diagnosis.js";
import type { Run } from "../../model/endings.js";
import type { Memory } from "../../model/memory.js";
import type { EventRecord } from "../../resources/records.js";
import type { SavedItem, SavedMember } from "../../engine/saved.js";
import type { Spell } from "../../engine/workloads/spell.js";
import { coverage, incident, startups } from "./history-mappers.js";
import type * as Stored from "./schema.js";
import type { Outcomes, Troubles } from "../../engine/workloads/status.js";

type BothWays<Own, InFile> = (value: Own | InFile) => Own & InFile;

function mapValues<From, To>(
  map: Readonly<Record<string, From | undefined>>,
  convert: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(map).flatMap(([key, value]) => (value ? [[key, convert(value)]] : [])));
}

const objectRef = ({ kind, namespace, name }: ObjectRef): ObjectRef => ({ kind, namespace, name });

const blocker: BothWays<Blocker, Stored.StoredBlocker> = (value) => {
  const { type, cause, container, message, hint, command, facts } = value;
  const blockedBy = value.blockedBy.map(objectRef);
  const details = value.details.map(({ cause, message, nodes }) => ({ cause, message, nodes }));
  const rootCause = value.rootCause && {
    reason: value.rootCause.reason,
    object: value.rootCause.object && objectRef(value.rootCause.object),
    evidence: value.rootCause.evidence.map(({ source, text }) => ({ source, text })),
  };
  const fix = value.fix && { summary: value.fix.summary, command: value.fix.command };
  const change = value.change && {
    ...{ from: value.change.from, to: value.change.to, at: value.change.at, oldReady: value.change.oldReady },
    fields: value.change.fields.map(({ path, before, after }) => ({ path, before, after })),
  };
  return { type, cause, container, message, hint, command, blockedBy, facts, details, rootCause, change, fix };
};

const finding: BothWays<Finding, Stored.StoredFinding> = (value) => {
  const { summary, since, estimated, patientUntil, provenUntil, inherited } = value;
  const culprits = value.culprits.map(({ kind, namespace, name }) => ({ kind, namespace, name }));
  return { blocker: blocker(value.blocker), summary, since, estimated, patientUntil, provenUntil, inherited, culprits };
};

const memory: BothWays<Memory, Stored.StoredMemory> = ({ crashes, pullErrors, copy, outages, scriptFailure }) => ({
  crashes: crashes && mapValues(crashes, ({ failedAt, loopSince }) => ({ failedAt, loopSince })),
  pullErrors: pullErrors && mapValues(pullErrors, ({ image, message }) => ({ image, message })),
  copy: copy && { progress: copy.progress, at: copy.at },
  outages: outages && {
    restarts: outages.restarts,
    periods: outages.periods.map(({ from, until }) => ({ from, until })),
  },
  scriptFailure: scriptFailure && { at: scriptFailure.at, estimated: scriptFailure.estimated },
});

const member: BothWays<Omit<SavedMember, "lastBlocked">, Omit<Stored.StoredMember, "parting">> = (value) => {
  const { id, older, stateSince, estimated, wasReady, spell } = value;
  return {
    id,
    timeline: value.timeline.map(({ at, state, blocker }) => ({
      at,
      state,
      blocker: blocker && { type: blocker.type, cause: blocker.cause },
    })),
    older,
    stateSince,
    spell: spell && { since: spell.since, estimated: spell.estimated },
    estimated,
    wasReady,
    memory: value.memory && memory(value.memory),
  };
};

/** The file calls it `parting`. */
const lastBlocked: BothWays<SavedMember["lastBlocked"], Stored.StoredMember["parting"]> = (value) => {
  if (!value) return undefined;
  const { since, estimated, stuckAfter, stuck } = value.spell;
  return { state: value.state, spell: { since, estimated, finding: finding(value.spell.finding), stuckAfter, stuck } };
};

const spell: BothWays<Spell, Stored.StoredSpell> = ({ since, endedAt, closed }) => ({ since, endedAt, closed });

const troubles: BothWays<Troubles, Stored.StoredTroubles> = ({ lanes, last, recoversAt, failingSince, ...rest }) => ({
  spell: rest.spell && spell(rest.spell),
  lanes: lanes.map((lane) => ({ ...spell(lane), stuckAfter: lane.stuckAfter })),
  last: last && {
    blockers: last.blockers.map(({ type, cause, members }) => ({ type, cause, members })),
    culprits: last.culprits.map(({ culprit: { kind, namespace, name }, members, since }) => ({
      culprit: { kind, namespace, name },
      members,
      since,
    })),
    rootCauses: last.rootCauses?.map(({ reason, members }) => ({ reason, members })),
    summary: last.summary,
    hint: last.hint,
    oldReady: last.oldReady,
    named: last.named?.map(objectRef),
  },
  recoversAt,
  failingSince,
});

const run: BothWays<Run, Stored.StoredRun> = ({ uid, kind, name, createdAt, at, error, gone }) => ({
  ...{ uid, kind, name, createdAt, at, gone },
  error: error && { reason: error.reason, message: error.message },
});

const outcomes: BothWays<Outcomes, Stored.StoredOutcomes> = ({
  deletedPods,
  deletedRuns,
  streaks,
  failure,
  template,
}) => ({
  deletedPods: deletedPods.map(({ owner, jobSet, revision, ofJob, outcome, createdAt, at, count, gone, ...rest }) => ({
    ...{ owner, jobSet, revision, ofJob, outcome, createdAt, at, count, gone },
    finding: rest.finding && finding(rest.finding),
  })),
  deletedRuns: deletedRuns.map(run),
  streaks: mapValues(streaks, ({ revision, from, until, trial, ...rest }) => ({
    ...{ revision, from, until, trial },
    finding: finding(rest.finding),
  })),
  failure: failure && {
    run: run(failure.run),
    blockers: failure.blockers.map((each) => ({ ...blocker(each), summary: each.summary, members: each.members })),
    witnessed: failure.witnessed,
  },
  template: template && { labels: template.labels, annotations: template.annotations },
});

const event: BothWays<EventRecord, Stored.StoredEvent> = (value) => {
  const { type, namespace, name, uid, about, warning, reason, message, firstAt, lastAt, count } = value;
  const subject = {
    group: about.group,
    kind: about.kind,
    namespace: about.namespace,
    name: about.name,
    uid: about.uid,
    container: about.container,
  };
  return { type, namespace, name, uid, about: subject, warning, reason, message, firstAt, lastAt, count };
};

export function toStored(item: SavedItem): Stored.StoredLine | undefined {
  if (!("member" in item)) return otherLine(item);
  return { member: { ...member(item.member), parting: lastBlocked(item.member.lastBlocked) } };
}

/** Gives undefined for a line that this release has no use for. */
export function fromStored(line: Stored.StoredLine): SavedItem | undefined {
  if (!line.member) return otherLine(line);
  return { member: { ...member(line.member), lastBlocked: lastBlocked(line.member.parting) } };
}

function otherLine(line: SavedItem | Stored.StoredLine): (SavedItem & Stored.StoredLine) | undefined {
  if ("event" in line && line.event) return { event: event(line.event) };
  if ("workload" in line && line.workload) {
    const { namespace, ref, labels } = line.workload;
    return { workload: { namespace, ref, labels, troubles: troubles(line.workload.troubles) } };
  }
  if ("outcomes" in line && line.outcomes) {
    const { namespace, ref, labels } = line.outcomes;
    return { outcomes: { namespace, ref, labels, ...outcomes(line.outcomes) } };
  }
  // A departed member is stored as it is served, and those names never change.
  if ("departed" in line && line.departed)
    return { departed: { member: line.departed.member, labels: line.departed.labels } };
  if ("unseen" in line && line.unseen)
    return { unseen: { namespace: line.unseen.namespace, since: line.unseen.since } };
  if ("incident" in line && line.incident) return { incident: incident(line.incident) };
  if ("coverage" in line && line.coverage) return { coverage: coverage(line.coverage) };
  if ("startups" in line && line.startups) return { startups: startups(line.startups) };
  return undefined;
}
