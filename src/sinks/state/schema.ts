/**
 * The lines of a state file, version 1. These shapes are a promise to users' files: a field may be added as optional,
 * and none is renamed or removed.
 */
import { z } from "zod";
import { cleanOutputLine } from "../../text/output/index.js";
import { withoutPrograms } from "../../text/secrets/programs.js";
import { CONTAINER_STATES, CULPRIT_KINDS, EVIDENCE_SOURCES, isProgramsOwn } from "../../model/vocabulary.js";
import { coverage, incident, startups } from "./history-schema.js";
import { byState, cause, cleaned, flag, labels, list, name, number, objectRef } from "./values.js";
import { reason, ref, state, text, threshold, type } from "./values.js";

/** A taint such as `token=gold:NoSchedule` only looks like a secret, and its name is a metric's label. */
const culprit = z
  .object({ kind: z.enum(CULPRIT_KINDS).catch("image"), namespace: name.optional(), name })
  .transform((each) => (each.kind === "taint" ? each : { ...each, name: cleaned.memo(each.name) }));

/** What holdup itself wrote from a spec or the cluster is kept as it is, like a hint. The rest quotes someone else. */
const evidence = z.object({ source: z.enum(EVIDENCE_SOURCES), text: name }).transform(({ source, text }) => {
  if (isProgramsOwn(source)) return { source, text: cleanOutputLine(text) };
  return { source, text: source === "event" ? cleaned.memo(text) : text };
});
const change = z.object({
  from: name,
  to: name,
  at: name,
  oldReady: number,
  fields: list(z.object({ path: name, before: name.nullable(), after: name.nullable() })),
});
const rootCause = z.object({
  reason,
  object: objectRef.nullable(),
  evidence: list(evidence),
});

const blocker = z.object({
  type,
  cause,
  container: name.nullable(),
  message: text,
  hint: name,
  command: name,
  blockedBy: list(objectRef),
  facts: z.record(name, z.union([text, number, flag]).optional()).readonly(),
  details: list(z.object({ cause, message: text, nodes: number.nullable() })),
  // Earlier releases wrote none of these, and a later one may write a reason that this one does not have.
  rootCause: rootCause.nullable().catch(null),
  change: change.nullable().default(null),
  fix: z.object({ summary: name, command: name.nullable() }).nullable().default(null),
});

const finding = z.object({
  blocker,
  summary: text,
  since: number,
  estimated: flag,
  patientUntil: number.optional(),
  provenUntil: number.optional(),
  inherited: flag.optional(),
  culprits: list(culprit),
});

const memory = z.object({
  crashes: z.record(name, z.object({ failedAt: number, loopSince: number.optional() })).optional(),
  pullErrors: z.record(name, z.object({ image: text, message: text })).optional(),
  copy: z.object({ progress: name, at: number }).optional(),
  outages: z
    .object({ restarts: number, periods: list(z.object({ from: number, until: number.optional() })) })
    .optional(),
  scriptFailure: z.object({ at: number, estimated: flag }).optional(),
});

const start = z.object({ since: number, estimated: flag });

const member = z.object({
  id: name,
  timeline: list(z.object({ at: number, state, blocker: z.object({ type, cause }).optional() })),
  older: byState.optional(),
  stateSince: number,
  estimated: flag,
  wasReady: flag,
  spell: start.optional(),
  memory: memory.optional(),
  parting: z.object({ state, spell: start.extend({ finding, stuckAfter: threshold, stuck: flag }) }).optional(),
});

const spell = z.object({ since: number, endedAt: number.optional(), closed: flag.optional() });
const named = z.object({ namespace: name, ref, labels });

const troubles = z.object({
  spell: spell.optional(),
  lanes: list(spell.extend({ stuckAfter: threshold })),
  last: z
    .object({
      blockers: list(z.object({ type, cause, members: number })),
      culprits: list(z.object({ culprit, members: number, since: number })),
      rootCauses: list(z.object({ reason, members: number }))
        .optional()
        .catch(undefined),
      summary: text.optional(),
      hint: name.optional(),
      oldReady: number.optional(),
      named: list(objectRef).optional(),
    })
    .optional(),
  recoversAt: number.optional(),
  failingSince: number.optional(),
});

const lifetime = z.object({ createdAt: number, at: number, gone: flag });
const run = lifetime.extend({
  uid: name,
  kind: name,
  name,
  error: z.object({ reason: name, message: text }).optional(),
});

const podEnding = lifetime.extend({
  owner: name,
  jobSet: name.optional(),
  revision: name.optional(),
  ofJob: flag,
  outcome: z.enum(["succeeded", "failed", "stopped"]).catch("stopped"),
  count: number,
  finding: finding.optional(),
});

const streak = z.object({ finding, revision: name.optional(), from: number, until: number.optional(), trial: number });

const outcomes = z.object({
  deletedPods: list(podEnding),
  deletedRuns: list(run),
  streaks: z.record(name, streak).readonly(),
  failure: z
    .object({ run, blockers: list(blocker.extend({ summary: text, members: number })), witnessed: flag })
    .optional(),
  template: z.object({ labels, annotations: labels }).optional(),
});

const event = z
  .object({
    type: z.literal("event"),
    namespace: name,
    name,
    uid: name,
    about: z.object({
      group: text.optional(),
      kind: name,
      namespace: name,
      name,
      uid: name.optional(),
      container: name.optional(),
    }),
    warning: flag,
    reason: name,
    message: text,
    firstAt: number,
    lastAt: number,
    count: number,
  })
  .transform((each) =>
    each.reason === "Failed" && each.message.startsWith("Error: ")
      ? { ...each, message: withoutPrograms(each.message) }
      : each,
  );

/** As `/members?departed=true` gave it. */
const departedMember = z.object({
  namespace: name,
  name,
  uid: name.nullable(),
  count: number,
  node: name.nullable(),
  role: name.nullable(),
  labels,
  workload: ref,
  owner: ref.nullable(),
  outdated: flag,
  summary: text,
  state,
  stateSince: name,
  secondsInState: byState,
  estimated: flag,
  blocked: flag,
  stuck: flag,
  blockedSince: name.nullable(),
  blocker: blocker.nullable(),
  lastKnownContainerState: z.enum(CONTAINER_STATES).catch("unknown"),
  schedulingErrorMessage: text.nullable(),
  link: name.nullable(),
  departedAt: name.nullable(),
  timeline: list(z.object({ at: name, state, blocker: type.nullable(), cause: cause.nullable() })),
});

/** A line has one of these. One that has none is from a later release, and is passed over. */
export const storedLine = z
  .object({
    member,
    workload: named.extend({ troubles }),
    outcomes: named.extend(outcomes.shape),
    event,
    departed: z.object({ member: departedMember, labels }),
    unseen: z.object({ namespace: name, since: number }),
    incident,
    coverage,
    startups,
  })
  .partial();

export type StoredLine = z.output<typeof storedLine>;
export type StoredBlocker = z.output<typeof blocker>;
export type StoredFinding = z.output<typeof finding>;
export type StoredMemory = z.output<typeof memory>;
export type StoredMember = z.output<typeof member>;
export type StoredSpell = z.output<typeof spell>;
export type StoredTroubles = z.output<typeof troubles>;
export type StoredRun = z.output<typeof run>;
export type StoredOutcomes = z.output<typeof outcomes>;
export type StoredEvent = z.output<typeof event>;
