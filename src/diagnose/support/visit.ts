import type { Blocker, CulpritRef } from "../../model/blocker.js";
import type { Finding } from "../../model/diagnosis.js";
import type { PodFacts } from "../facts.js";
import type { Memory } from "../../model/memory.js";
import type { Seconds } from "../../model/values.js";
import type { BlockerType, Cause, State } from "../../model/vocabulary.js";
import { culpritText } from "../../text/culprit.js";
import { adviceFor } from "../advice.js";

/** A type with one of its own causes. */
export type Verdict = { [Type in BlockerType]: { readonly type: Type; readonly cause: Cause<Type> } }[BlockerType];

/** A finding as the functions in `families/` return it. `toFinding` fills in the defaults. */
export type Draft = Verdict &
  Partial<Omit<Blocker, "type" | "cause">> & {
    readonly summary: string;
    readonly since: Seconds;
    readonly estimated?: boolean;
    readonly patientUntil?: Seconds;
    readonly provenUntil?: Seconds;
    readonly culprits?: readonly CulpritRef[];
  };

/** With `isWait`, it is a blocker only once it has lasted `slowAfter`. */
export type Wait = Draft & { readonly isWait?: boolean };

const NONE: readonly never[] = [];

export function toFinding(draft: Draft, command: string): Finding {
  const { type, cause, summary, since, patientUntil, provenUntil } = draft;
  return {
    blocker: {
      type,
      cause,
      container: draft.container ?? null,
      message: draft.message ?? "",
      hint: draft.hint ?? adviceFor(type, cause).fix,
      command: draft.command ?? command,
      blockedBy: draft.blockedBy ?? NONE,
      facts: withoutGaps(draft.facts ?? {}),
      details: draft.details ?? NONE,
      rootCause: draft.rootCause ?? null,
      change: null,
      fix: draft.fix ?? null,
    },
    summary,
    since,
    estimated: draft.estimated ?? false,
    patientUntil,
    provenUntil,
    // An investigation may fill this in. With the field already here, its copy keeps the same shape in V8.
    needs: undefined,
    culprits: distinctCulprits(draft.culprits ?? NONE),
  };
}

export function withoutGaps(facts: Blocker["facts"]): Blocker["facts"] {
  const known: Record<string, Blocker["facts"][string]> = {};
  for (const name in facts) if (facts[name] !== undefined) known[name] = facts[name];
  return known;
}

/** Members are counted for each culprit, so one that is to blame in two ways must not be listed twice. */
export function distinctCulprits(all: readonly CulpritRef[]): readonly CulpritRef[] {
  return all.length < 2 ? all : [...new Map(all.map((each) => [culpritText(each), each])).values()];
}

/** The culprit, or none where its name is not known. */
export function culprit(kind: CulpritRef["kind"], name: string | undefined, namespace?: string): CulpritRef[] {
  if (!name) return [];
  return [namespace === undefined ? { kind, name } : { kind, namespace, name }];
}

/**
 * The context of one diagnosis of one pod. `notes` collects when to diagnose it again, and the state to keep until
 * then.
 */
export interface Visit extends PodFacts {
  readonly now: Seconds;
  readonly state: State;
  readonly notes: { recheckAt?: Seconds; memory?: Memory };
}

/** Whether `at` has passed. If not, schedules another diagnosis of the pod for then. */
export function reached({ now, notes }: Visit, at: Seconds): boolean {
  if (at > now) notes.recheckAt = Math.min(at, notes.recheckAt ?? Infinity);
  return at <= now;
}

/** Returns the draft once its step has lasted `slowAfter`, since a shorter wait is normal. */
export function whenSlow(visit: Visit, draft: Draft): Draft | undefined {
  return reached(visit, Math.max(draft.since, visit.fineUntil ?? 0) + visit.slowAfter) ? draft : undefined;
}

export function remember({ notes }: Visit, memory: Memory): void {
  notes.memory = notes.memory ? { ...notes.memory, ...memory } : memory;
}
