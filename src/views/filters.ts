/** Turns queries into predicates. Only the filters that are set cost anything. */
import type { Member, WorkloadRef } from "../model/answers.js";
import type { CulpritRef } from "../model/blocker.js";
import { kindMatcher } from "../resources/kind-names.js";
import type { Filter, MemberQuery } from "../model/queries.js";
import type { Labels } from "../model/values.js";
import { needsAttention, type RootCauseReason, type State } from "../model/vocabulary.js";
import type { BlockerName } from "../engine/members/timeline.js";
import { isCulprit } from "../text/culprit.js";
import { maySee } from "./censor.js";
import { type Named, searchTest } from "./search.js";

/** How to read what all filters ask about, without building an answer first. */
export interface Reader<T> {
  namespace(item: T): string;
  workload(item: T): WorkloadRef;
  blockers(item: T): readonly BlockerName[];
  reasons(item: T): readonly { readonly reason: RootCauseReason }[];
  stuck(item: T): boolean;
  blocked(item: T): boolean;
  /** What `/culprits` counts it under. Absent where that is not kept. */
  culprits?(item: T): readonly CulpritRef[];
  /** Those whose names a search looks at, beside the workload's and the namespace's. */
  members?(item: T): Iterable<Named>;
}

export interface MemberReader<T> extends Reader<T> {
  name(item: T): string;
  state(item: T): State;
  node(item: T): string | null | undefined;
  labels(item: T): Labels;
  owner(item: T): Member["owner"];
}

type Test<T> = (item: T) => boolean;

function all<T>(tests: readonly (Test<T> | false | undefined)[]): Test<T> | undefined {
  const set = tests.filter((test) => typeof test === "function");
  return set.length === 0 ? undefined : set.reduce((first, second) => (item) => first(item) && second(item));
}

/** Kinds are few and members many, so each kind is matched once. */
function kindTest(kinds: readonly string[]): Test<Pick<WorkloadRef, "group" | "kind">> {
  const matchers = kinds.map(kindMatcher);
  let last: { group: string; kind: string; matches: boolean } | undefined;
  return ({ group, kind }) => {
    if (last?.kind !== kind || last.group !== group) {
      last = { group, kind, matches: matchers.some((matches) => matches({ group, kind })) };
    }
    return last.matches;
  };
}

export function filterOf<T>(query: Filter, read: Reader<T>): Test<T> | undefined {
  const { namespace, visible, workload, blocker, cause, reason, stuck, blocked, culprit, q } = query;
  const isFound = q === undefined ? undefined : searchTest(q);
  const isKind = query.kind && kindTest(query.kind);
  const isBlocker = (each: BlockerName): boolean =>
    (blocker?.includes(each.type) ?? true) && (cause?.includes(each.cause) ?? true);
  // To a reader who may not see a culprit's namespace, it must look like one that does not exist.
  const isAsked = (each: CulpritRef): boolean =>
    maySee(each, visible) && (culprit ?? []).some((asked) => isCulprit(asked, each));
  return all<T>([
    stuck !== undefined && ((item) => read.stuck(item) === stuck),
    blocked !== undefined && ((item) => read.blocked(item) === blocked),
    namespace && ((item) => namespace.includes(read.namespace(item))),
    visible && ((item) => visible.has(read.namespace(item))),
    workload && ((item) => workload.includes(read.workload(item).name)),
    isKind && ((item) => isKind(read.workload(item))),
    (blocker ?? cause) && ((item) => read.blockers(item).some(isBlocker)),
    reason && ((item) => read.reasons(item).some((each) => reason.includes(each.reason))),
    culprit && ((item) => read.culprits?.(item).some(isAsked) ?? false),
    isFound && ((item) => isFound(read.namespace(item), read.workload(item).name, read.members?.(item))),
  ]);
}

function targetTest<T>({ kind, name }: NonNullable<MemberQuery["target"]>, read: MemberReader<T>): Test<T> {
  const isKind = kindMatcher(kind);
  if (isKind({ group: "", kind: "Pod" })) return (item) => read.name(item) === name;
  const isTarget = (ref: WorkloadRef | null): boolean => ref?.name === name && isKind(ref);
  return (item) => isTarget(read.workload(item)) || isTarget(read.owner(item));
}

export function memberFilterOf<T>(query: MemberQuery, read: MemberReader<T>): Test<T> | undefined {
  const { state, node, selector, target, attention } = query;
  return all<T>([
    filterOf(query, read),
    state && ((item) => state.includes(read.state(item))),
    node && ((item) => node.includes(read.node(item) ?? "")),
    selector && ((item) => selector(read.labels(item))),
    target && targetTest(target, read),
    attention !== undefined && ((item) => needsAttention(read.state(item), read.blocked(item)) === attention),
  ]);
}
