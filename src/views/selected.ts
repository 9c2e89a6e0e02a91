/** Finds the members that a label selector matches, without a look at each. */
import type { MemberEntry, WorkloadEntry } from "../engine/entries.js";
import { MOST_TO_SORT } from "../engine/members/member-index.js";
import type { Selector } from "../text/selector.js";

export interface Selected {
  readonly total: number;
  /** Absent where they are too many to sort. */
  readonly members?: readonly MemberEntry[];
}

/** Where all members of a workload have the same labels, as is usual, one answers for them all. */
export function selectedBy(selector: Selector, workloads: Iterable<WorkloadEntry>): Selected {
  const found: MemberEntry[] = [];
  let total = 0;
  for (const { memberLabels, members } of workloads) {
    if (memberLabels) {
      if (selector(memberLabels) && (total += members.size) <= MOST_TO_SORT) found.push(...members);
      continue;
    }
    for (const member of members)
      if (!member.hidden && selector(member.subject.labels) && ++total <= MOST_TO_SORT) found.push(member);
  }
  return { total, members: total <= MOST_TO_SORT ? found : undefined };
}
