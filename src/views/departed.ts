/** Answers questions about the members that were deleted while blocked. */
import { type Ranked, Ranking } from "../engine/ranking.js";
import type { Departed, MembersAnswer } from "../model/answers.js";
import { type MemberQuery, QueryError } from "../model/queries.js";
import { censorMember } from "./censor.js";
import { memberFilterOf } from "./filters.js";
import { DEPARTED_READER } from "./readers.js";

/** The last to go come first. */
export function departedPage(
  all: readonly Departed[],
  query: MemberQuery,
): Pick<MembersAnswer, "total" | "continue" | "members"> {
  if (query.culprit) throw new QueryError("culprit: a departed member keeps no culprits. Filter by blocker or cause.");
  const ranking = new Ranking<Departed & Ranked>();
  for (const departed of all) {
    const { namespace, name, uid, departedAt, blockedSince } = departed.member;
    const id = `${uid ?? ""} ${blockedSince ?? ""}`;
    ranking.add({ ...departed, rank: 0, since: -Date.parse(departedAt ?? ""), namespace, name, id });
  }
  const { items, ...page } = ranking.page(query, memberFilterOf(query, DEPARTED_READER));
  return { ...page, members: items.map(({ member }) => censorMember(member, query.visible)) };
}
