/** The state file's lines about the past. `schema.ts` says what they promise. */
import { z } from "zod";
import { INCIDENT_ENDINGS } from "../../model/vocabulary.js";
import {
  byState,
  cause,
  culprit,
  flag,
  labels,
  list,
  name,
  number,
  objectRef,
  reason,
  ref,
  text,
  type,
} from "./values.js";

const course = z.object({
  rootUid: name.optional(),
  revision: name,
  earlierRevisions: list(name),
  revisedAt: number.optional(),
  desired: number,
  shrunkAt: number.optional(),
  exit: z.object({ since: number, at: number, healed: flag, run: name.optional(), hidden: flag.optional() }).optional(),
  settled: flag.optional(),
});

const blocker = z.object({
  type,
  cause,
  since: number,
  until: number.optional(),
  memberSeconds: number,
  summary: text.optional(),
  named: list(objectRef).optional(),
  explained: flag.optional(),
});

export const incident = z.object({
  id: name,
  namespace: name,
  ref,
  labels,
  startedAt: number,
  stuckAt: number.optional(),
  blockedUntil: number,
  ending: z.enum(INCIDENT_ENDINGS).catch("unseen").optional(),
  course: course.optional(),
  leading: name,
  blockers: list(blocker),
  culprits: list(culprit),
  rootCauses: z
    .array(z.object({ reason, since: number }).nullable().catch(null))
    .transform((all) => all.filter((each) => each !== null))
    .readonly(),
});

export const coverage = z.object({
  since: number,
  stuckSince: number,
  gaps: list(z.object({ namespace: name, from: number, until: number })),
  namespaces: list(name).optional(),
});

export const startups = z.object({
  namespace: name,
  ref,
  samples: list(z.object({ createdAt: number, seconds: byState, hidesPull: flag.optional() })),
});

export type StoredIncident = z.output<typeof incident>;
export type StoredCoverage = z.output<typeof coverage>;
export type StoredStartups = z.output<typeof startups>;
