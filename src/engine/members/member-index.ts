import type { MemberQuery } from "../../model/queries.js";
import { needsAttention } from "../../model/vocabulary.js";
import type { MemberEntry } from "../entries.js";
import { MultiMap } from "../../model/multimap.js";
import { Ranking } from "../ranking.js";

/** A node holds about a hundred pods, but a question may name many nodes, and sorting costs more than a walk. */
export const MOST_TO_SORT = 5000;

/** The members that are shown, arranged so that the common questions need not visit the healthy many. */
export class MemberIndex {
  readonly all = new Ranking<MemberEntry>();
  /** Those that are blocked, or neither ready nor succeeded. */
  readonly troubled = new Ranking<MemberEntry>();
  /** Those that stand for pods which do not exist. */
  readonly absent = new Set<MemberEntry>();
  /** How many are blocked or on their way somewhere. */
  unsettled = 0;
  private readonly byNode = new MultiMap<string, MemberEntry>();

  /** A member must be taken out before it changes. */
  update(verb: "add" | "delete", member: MemberEntry): void {
    const { pod } = member;
    this.all[verb](member);
    if (needsAttention(member.timeline.state, member.spell !== undefined)) this.troubled[verb](member);
    if (!member.settled) this.unsettled += verb === "add" ? 1 : -1;
    if (!pod) this.absent[verb](member);
    else if (pod.node !== undefined) this.byNode[verb](pod.node, member);
  }

  /** At least all that match. */
  candidates({ node, state, attention, blocker, cause, reason }: MemberQuery): Ranking<MemberEntry> {
    const onNodes = node?.includes("") === false ? node.flatMap((name) => this.byNode.get(name)) : undefined;
    if (onNodes && onNodes.length <= MOST_TO_SORT) return Ranking.of(onNodes);
    const onlyTroubled =
      attention || (blocker ?? cause ?? reason) || state?.every((each) => needsAttention(each, false));
    return onlyTroubled ? this.troubled : this.all;
  }
}
