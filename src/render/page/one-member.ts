/** A member's own view, which still says what is known when the member has gone. */
import type { MemberDetail } from "../../model/answers.js";
import { asOfIn, heldFor } from "../words.js";
import { layout, type Parts } from "./frame.js";
import { type Content, html, type Html } from "./html.js";
import { recentIncidents } from "./incident.js";
import { href } from "./links.js";
import { memberItem, time } from "./member.js";
import { startupSection } from "./startup.js";
import type { Common, MemberView } from "./view.js";
import { workloadCard } from "./workload.js";

function headlineOf(view: MemberView, { filters, freshness }: Common): Pick<Parts, "headline" | "detail"> {
  const { namespace, name, member, departed, workload, recent } = view;
  const gone = !workload && (departed?.workload.name ?? (recent?.total ? filters.workload : undefined));
  const goneToo = gone && gone !== name && ` Its workload ${gone} has gone too.`;
  if (member) {
    const verdict = member.stuck ? "stuck" : member.blocked ? "blocked" : member.state;
    return {
      headline: `${name} ${freshness.stale ? "was" : "is"} ${verdict}`,
      detail: `For ${heldFor(member, asOfIn(namespace, freshness))}, in ${namespace}.`,
    };
  }
  if (departed?.departedAt) {
    const held = `${departed.stuck ? "stuck" : "blocked"} for ${heldFor(departed, freshness.asOf)}`;
    return {
      headline: `${name} has gone`,
      detail: html`It left ${namespace} at ${time(departed.departedAt)}, after being ${held}.${goneToo}`,
    };
  }
  return {
    headline: `${name} is not there`,
    detail: [
      `Namespace ${namespace} has no such member. holdup remembers only the latest of those that were deleted while blocked.`,
      goneToo,
    ],
  };
}

function section(id: string, heading: Content, content: Content): Html {
  return html`<section id="${id}">
    <h2>${heading}</h2>
    ${content}
  </section>`;
}

/** Its fix is left out: a command that was right last night, such as a rollback, may do harm today. */
function lastSeen(departed: MemberDetail, isReplaced: boolean): Html {
  const blocker = departed.blocker && { ...departed.blocker, fix: null };
  return section(
    "departed",
    isReplaced
      ? html`An earlier member of this name was blocked until it went at ${time(departed.departedAt ?? "")}`
      : "As it was last seen",
    html`<ul class="card">
      ${memberItem({ ...departed, blocker }, !isReplaced)}
    </ul>`,
  );
}

export function renderMember(view: MemberView, common: Common): string {
  const { name, member, departed, workload, startup, recent } = view;
  const card = workload && workloadCard({ workload, members: member ? [member] : [], more: 0 }, common);
  return layout(common, {
    view: "member",
    title: [name],
    ...headlineOf(view, common),
    results: [
      member && section("present", "In its workload", card),
      departed && lastSeen(departed, member !== undefined),
      !member && card && section("present", "Its workload now", card),
      !member &&
        !departed &&
        !card &&
        html`<p class="empty"><a href="${href("", { q: name })}">Search for this name</a></p>`,
      startup && startupSection(startup),
      recent && recentIncidents(recent, common),
    ],
  });
}
