/** JSON Schemas of the answers. Each is typed by its interface's keys, so a new field cannot be left undescribed. */
import type {
  Culprit,
  Freshness,
  Member,
  TimelineEntry,
  Workload,
  WorkloadCondition,
  WorkloadFailure,
  WorkloadRef,
} from "../model/answers.js";
import type {
  Blocker,
  ChangedField,
  Detail,
  Evidence,
  Fix,
  ObjectRef,
  RevisionChange,
  RootCause,
} from "../model/blocker.js";
import {
  ALL_CAUSES,
  ALL_REASONS,
  BLOCKER_TYPES,
  CONTAINER_STATES,
  CULPRIT_KINDS,
  EVIDENCE_SOURCES,
  ROLLUP_FLAGS,
  STATES,
  WORKLOAD_PHASES,
} from "../model/vocabulary.js";
import { INCIDENT, LOST_TIME, STARTUP } from "./history-schemas.js";
import {
  count,
  type Fields,
  listOf,
  mapOf,
  object,
  orNull,
  ref,
  said,
  text,
  time,
  word,
  yesNo,
} from "./schema-parts.js";

const ACCESS_CAVEATS = ["accessAsOf", "accessIncomplete"] as const;
const freshness: Fields<Omit<Freshness, (typeof ACCESS_CAVEATS)[number]>> = {
  asOf: said(time, "The time that the answer describes. It stands still while all of it is stale."),
  stale: said(yesNo, "Pods cannot be watched just now, in some or all of the namespaces asked about."),
  staleNamespaces: said(
    listOf(object({ namespace: text, asOf: time })),
    "Where holdup watches named namespaces: those that are stale, each with the time that is shown for it.",
  ),
  unavailableSources: said(listOf(text), "Resources that holdup wants and cannot read."),
};
const listed = {
  ...freshness,
  accessAsOf: said(time, "If given, a namespace that was granted to the asker since then may be missing."),
  accessIncomplete: said(yesNo, "If given, namespaces that are still being reviewed for the asker are left out."),
};
const paged = { ...listed, total: said(count, "Rows that match, on all pages."), continue: orNull(text) };
const workloadRef: Fields<WorkloadRef> = { group: text, kind: text, name: text };

const member: Fields<Member> = {
  namespace: text,
  name: text,
  uid: said(orNull(text), "Null for pods that do not exist."),
  count: said(count, "How many pods the row stands for."),
  node: orNull(text),
  role: orNull(text),
  labels: said(mapOf(text), "Those named by --label."),
  workload: ref("WorkloadRef"),
  owner: said(orNull(ref("WorkloadRef")), "The controller directly above it."),
  outdated: said(yesNo, "A rollout is replacing its revision."),
  summary: text,
  state: word(STATES),
  stateSince: time,
  secondsInState: mapOf(count),
  estimated: said(yesNo, "Its times rest on a guess."),
  blocked: yesNo,
  stuck: yesNo,
  blockedSince: orNull(time),
  blocker: orNull(ref("Blocker")),
  lastKnownContainerState: word(CONTAINER_STATES),
  schedulingErrorMessage: orNull(text),
  link: said(orNull(text), "Its page in the system that launched it."),
  departedAt: orNull(time),
};

const detail: Fields<Detail> = { cause: word(ALL_CAUSES), message: text, nodes: orNull(count) };
const objectRef: Fields<ObjectRef> = { kind: text, namespace: text, name: text };
const evidence: Fields<Evidence> = { source: word(EVIDENCE_SOURCES), text };
const rootCause: Fields<RootCause> = {
  reason: word(ALL_REASONS),
  object: said(orNull(object(objectRef, ["namespace"])), "The one object that is at the root, where there is one."),
  evidence: said(listOf(object(evidence)), "At most five items, the decisive one first."),
};
const changedField: Fields<ChangedField> = {
  path: text,
  before: said(orNull(text), "Null for what was added. A value that may hold a secret reads (not shown)."),
  after: said(orNull(text), "Null for what was removed."),
};
const change: Fields<RevisionChange> = {
  from: said(text, "The last revision that was ready."),
  to: text,
  at: time,
  oldReady: said(count, "The pods of earlier revisions that are still ready."),
  fields: said(listOf(object(changedField)), "At most 20. Those that bear on the blocker come first."),
};
const fix: Fields<Fix> = {
  summary: text,
  command: said(orNull(text), "It changes the cluster. Null unless one command is the whole fix."),
};
const blocker: Fields<Blocker> = {
  type: word(BLOCKER_TYPES),
  cause: word(ALL_CAUSES),
  container: orNull(text),
  message: said(text, "Kubernetes' own words."),
  hint: text,
  command: said(text, "A read-only next step."),
  blockedBy: listOf(object(objectRef, ["namespace"])),
  facts: mapOf({ anyOf: [text, { type: "number" }, yesNo] }),
  details: said(listOf(object(detail)), "Each reason in a scheduler's message."),
  rootCause: said(orNull(object(rootCause)), "Null where holdup does not know."),
  change: said(orNull(object(change)), "Null unless the trouble came with a rollout."),
  fix: orNull(object(fix)),
};

const timelineEntry: Fields<TimelineEntry> = {
  at: time,
  state: word(STATES),
  blocker: orNull(text),
  cause: orNull(text),
};
const timeline = listOf(object(timelineEntry));
const condition: Fields<WorkloadCondition> = {
  type: text,
  status: text,
  reason: text,
  message: text,
  lastTransitionTime: time,
};

const failure: Fields<WorkloadFailure> = {
  reason: text,
  message: text,
  at: time,
  object: said(object({ kind: text, name: text }), "What failed: the workload itself, or one of its Jobs."),
  blockers: said(listOf(object({ ...blocker, summary: text, members: count })), "What held up its last members."),
};

const halted = {
  haltedWorkloads: said(listOf(ref("Workload")), "The latest 20 that have failed, or whose rollout has halted."),
  haltedTotal: count,
};

const workload: Fields<Workload> = {
  namespace: text,
  ...workloadRef,
  labels: mapOf(text),
  phase: word(WORKLOAD_PHASES),
  summary: text,
  desired: count,
  ready: count,
  states: mapOf(count),
  blocked: yesNo,
  stuck: yesNo,
  blockedSince: orNull(time),
  blockers: listOf(object({ type: word(BLOCKER_TYPES), cause: word(ALL_CAUSES), members: count })),
  rootCauses: said(
    listOf(object({ reason: word(ALL_REASONS), members: count })),
    "Of its blocked members, or else of its failure's last members. Most members first.",
  ),
  rollup: object(Object.fromEntries(ROLLUP_FLAGS.map((flag) => [flag, yesNo]))),
  conditions: listOf(object(condition)),
  failure: orNull(ref("Failure")),
};

const culprit: Fields<Culprit> = {
  kind: word(CULPRIT_KINDS),
  namespace: orNull(text),
  name: text,
  members: count,
  workloads: count,
  blockedSince: time,
};

export const SCHEMAS = {
  WorkloadRef: object(workloadRef),
  Blocker: object(blocker),
  Member: object({ ...member, timeline: said(timeline, "Only for departed members.") }, ["timeline"]),
  Failure: object(failure),
  Workload: object(workload),
  Culprit: object(culprit),
  MembersAnswer: object({ ...paged, members: listOf(ref("Member")), ...halted }, ACCESS_CAVEATS),
  MemberAnswer: object({ ...freshness, ...member, timeline }),
  WorkloadsAnswer: object({ ...paged, workloads: listOf(ref("Workload")) }, ACCESS_CAVEATS),
  WorkloadAnswer: object({
    ...freshness,
    ...workload,
    startup: said(orNull(STARTUP), "Null where no earlier start-up is known."),
  }),
  CulpritsAnswer: object({ ...listed, total: count, culprits: listOf(ref("Culprit")) }, ACCESS_CAVEATS),
  Incident: INCIDENT,
  IncidentsAnswer: object(
    {
      ...paged,
      incidents: listOf(ref("Incident")),
      lost: said(LOST_TIME, "Of all that match, on all pages, between since and until."),
      completeSince: said(time, "Incidents that ended before this time may be missing."),
      gaps: said(listOf(object({ from: time, until: time })), "Later times in which holdup may not have been looking."),
    },
    ACCESS_CAVEATS,
  ),
  Problem: object({ type: text, title: text, status: count, detail: said(text, "What to change.") }),
};
