import type { MemberDetail, TimelineEntry } from "../../model/answers.js";
import type { Blocker } from "../../model/blocker.js";
import { blockerName } from "../../model/vocabulary.js";
import { memberName, objectName } from "../words.js";
import { advice } from "./advice.js";
import { stateBar } from "./bar.js";
import { type Content, html, type Html } from "./html.js";
import { href, memberHref, segments } from "./links.js";

/** `isOpen` shows its details from the start. */
export function memberItem(member: MemberDetail, isOpen = false): Html {
  const { namespace, name, node, role, outdated, blocker, link, departedAt } = member;
  const id = `${departedAt ? "departed" : "member"}/${segments(namespace, name, member.uid ?? "")}`;
  const about = [role, node && `on ${node}`, outdated && "old revision"].filter(Boolean).join(" · ");
  return html`<li class="member" id="${id}">
    <div class="who">
      <h4><a href="${memberHref(member)}">${memberName(member)}</a></h4>
      ${about && html`<p class="muted">${about}</p>`} ${stateBar(member)}
    </div>
    <div class="why">
      <p class="summary">${member.summary}</p>
      ${advice(blocker, id, member)}
      <details id="${id}/details" ${isOpen && "open"}>
        <summary>${blocker ? "Message, facts and timeline" : "Timeline"}</summary>
        <dl>
          ${blocker && particulars(blocker, namespace)} ${entry("Timeline", timeline(member.timeline))}
          ${link && /^https?:\/\//i.test(link) && entry("Link", html`<a href="${link}" rel="noreferrer">${link}</a>`)}
        </dl>
        <a href="${memberHref(member)}">Link to this member</a>
        ${!departedAt && html`· <a href="${href(`members/${segments(namespace, name)}`)}">As JSON</a>`}
      </details>
    </div>
  </li>`;
}

function particulars(blocker: Blocker, namespace: string): Content {
  const { container, message, details, blockedBy, facts } = blocker;
  return [
    entry("Blocker", blockerName(blocker)),
    container && entry("Container", container),
    message && entry("Kubernetes says", html`<samp>${message}</samp>`),
    details.map((detail) => entry(detail.cause, detail.message)),
    blockedBy.length > 0 && entry("Blocked by", blockedBy.map((ref) => objectName(ref, namespace)).join(", ")),
    Object.entries(facts).map(([key, value]) => value !== undefined && entry(sentenceCase(key), String(value))),
  ];
}

export function sentenceCase(key: string): string {
  return key
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase());
}

function entry(term: string, description: Content): Html {
  return html`<dt>${term}</dt>
    <dd>${description}</dd>`;
}

function timeline(entries: readonly TimelineEntry[]): Html {
  const items = entries.map(
    ({ at, state, blocker, cause }) =>
      html`<li>${time(at)} ${state}${blocker && cause && `, ${blockerName({ type: blocker, cause })}`}</li>`,
  );
  return html`<ol class="timeline">
    ${items}
  </ol>`;
}

export function time(at: string): Html {
  return html`<time datetime="${at}">${at.replace("T", " ").replace("Z", " UTC")}</time>`;
}

/** A sentence that is shared with the terminal, with its times written as the page writes them. */
export function withTimes(text: string): Content {
  return text.split(/(\d{4}-\d\d-\d\dT[\d:]{8}Z)/).map((part, index) => (index % 2 ? time(part) : part));
}
