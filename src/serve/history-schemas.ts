/** JSON Schemas of the answers about the past. */
import type { Incident, IncidentBlocker, LostShare, LostTime, Startup, StartupStep } from "../model/history.js";
import { ALL_CAUSES, ALL_REASONS, BLOCKER_TYPES, INCIDENT_ENDINGS, STATES } from "../model/vocabulary.js";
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

const blocker: Fields<IncidentBlocker> = {
  type: word(BLOCKER_TYPES),
  cause: word(ALL_CAUSES),
  since: time,
  memberSecondsLost: count,
  summary: said(orNull(text), "Null for one that was never the workload's commonest blocker."),
};

export const INCIDENT = object({
  id: text,
  namespace: text,
  workload: ref("WorkloadRef"),
  labels: said(mapOf(text), "Those named by --label."),
  startedAt: time,
  stuckAt: said(orNull(time), "Null if it never became stuck."),
  endedAt: said(orNull(time), "Null while it lasts."),
  ending: orNull(word(INCIDENT_ENDINGS)),
  summary: said(text, "Of the present blocker. Afterwards, of the one that cost the most time."),
  blockers: said(listOf(object(blocker)), "In the order in which they appeared."),
  rootCauses: said(
    listOf(object({ reason: word(ALL_REASONS), since: time })),
    "In the order in which they were found.",
  ),
  memberSecondsLost: said(count, "The time that its members spent blocked, added up."),
} satisfies Fields<Incident>);

const shares = listOf(object({ name: text, memberSeconds: count, incidents: count } satisfies Fields<LostShare>));

export const LOST_TIME = object({
  memberSeconds: count,
  byCause: said(shares, "The 20 largest, by Type/Cause."),
  byNamespace: shares,
  byLabel: said(mapOf(shares), "By the key of each --label. The name is empty for workloads that lack the label."),
} satisfies Fields<LostTime>);

const step: Fields<StartupStep> = {
  state: word(STATES),
  usualSeconds: said(count, "The median of the earlier start-ups."),
  presentSeconds: said(orNull(count), "Null if the present member has not been in this step."),
  slower: said(yesNo, "It has taken more than twice the usual time, and at least ten seconds more."),
};

export const STARTUP = object({
  samples: said(count, "How many earlier start-ups the usual times come from."),
  member: said(orNull(text), "The pod that has been starting for longest, or else the newest."),
  starting: said(yesNo, "That pod has not been ready yet."),
  steps: listOf(object(step)),
} satisfies Fields<Startup>);
