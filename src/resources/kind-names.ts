import type { WorkloadRef } from "../model/answers.js";
import { WORKLOAD_RESOURCES } from "./index.js";

const BUILT_IN_GROUPS: ReadonlyMap<string, string> = new Map(
  WORKLOAD_RESOURCES.map(({ kind, group }) => [kind, group]),
);

const SHORT_NAMES: ReadonlyMap<string, string> = new Map([
  ...WORKLOAD_RESOURCES.flatMap(({ kind, workload }) =>
    workload?.shortName ? [[workload.shortName, kind.toLowerCase()] as const] : [],
  ),
  // Operators' kinds, which holdup knows from their pods even where it does not watch them.
  ["kdcluster", "kubedirectorcluster"],
  ["lws", "leaderworkerset"],
  ["wf", "workflow"],
]);

type Kind = Pick<WorkloadRef, "group" | "kind">;

/** `KIND`, or `KIND.GROUP` where it clashes with a built-in kind, as Volcano's Job does. */
export function kindName({ group, kind }: Kind): string {
  return (BUILT_IN_GROUPS.get(kind) ?? group) === group ? kind : `${kind}.${group}`;
}

/** Matches a kind as people type it for kubectl: any case, plural or short, with or without `.GROUP`. */
export function kindMatcher(text: string): (candidate: Kind) => boolean {
  const [word = "", ...rest] = text.toLowerCase().split(".");
  const name = SHORT_NAMES.get(word) ?? word;
  const group = rest.join(".");
  return (candidate) => {
    const kind = candidate.kind.toLowerCase();
    if (name !== kind && name !== `${kind}s` && name !== `${kind}es`) return false;
    return group ? candidate.group === group : kindName(candidate) === candidate.kind;
  };
}
