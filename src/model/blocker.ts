import type { BlockerType, Cause, CulpritKind, EvidenceSource, RootCauseReason } from "./vocabulary.js";

export interface ObjectRef {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** What the reader would look up next. A fact that is not known is left out. */
export type Facts = Readonly<Record<string, string | number | boolean | undefined>>;

/** One of the reasons in a scheduler's message. */
export interface Detail {
  readonly cause: Cause;
  readonly message: string;
  readonly nodes: number | null;
}

export interface Evidence {
  readonly source: EvidenceSource;
  readonly text: string;
}

export interface RootCause {
  readonly reason: RootCauseReason;
  /** The one object that is at the root, where there is one. */
  readonly object: ObjectRef | null;
  /** At most five short items, the decisive one first. */
  readonly evidence: readonly Evidence[];
}

export interface Fix {
  readonly summary: string;
  /** It changes the cluster, and destroys no data. Null unless one command is the whole fix. */
  readonly command: string | null;
}

/** `before` is null for what was added, and `after` for what was removed. */
export interface ChangedField {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
}

/** How a member's revision differs from the last one that was ready. */
export interface RevisionChange {
  readonly from: string;
  readonly to: string;
  readonly at: string;
  /** The pods of earlier revisions that are still ready. */
  readonly oldReady: number;
  /** Those that bear on the blocker come first. */
  readonly fields: readonly ChangedField[];
}

export interface Blocker {
  readonly type: BlockerType;
  readonly cause: Cause;
  readonly container: string | null;
  /** Kubernetes' own words; empty where it said nothing. */
  readonly message: string;
  readonly hint: string;
  /** A read-only next step, safe to paste into a shell. */
  readonly command: string;
  readonly blockedBy: readonly ObjectRef[];
  readonly facts: Facts;
  readonly details: readonly Detail[];
  /** Null where holdup does not know. */
  readonly rootCause: RootCause | null;
  readonly change: RevisionChange | null;
  readonly fix: Fix | null;
}

/** Something that blocked members can share. */
export interface CulpritRef {
  readonly kind: CulpritKind;
  readonly namespace?: string;
  readonly name: string;
}
