import type { Workload } from "../../model/answers.js";
import { blockerName } from "../../model/vocabulary.js";
import { kindName } from "../../resources/kind-names.js";
import { formatDuration } from "../../text/time.js";
import { asOfIn, counted, formatCount, haltOf, secondsBetween } from "../words.js";
import { advice } from "./advice.js";
import { html, type Html } from "./html.js";
import { memberItem } from "./member.js";
import { href, onlyWorkload, segments, workloadHref } from "./links.js";
import { type Common, type Filters, isOneWorkload, type WorkloadView } from "./view.js";

/** A chip asks a new question, so it keeps only where the reader is looking. */
export function chip(text: string, { view, namespace, since, until }: Filters, asked: Filters): Html {
  const link = href("", { view, namespace, since, until, ...asked });
  return asked.reason
    ? html`<a class="chip reason" title="Root cause" href="${link}">${text}</a>`
    : html`<a class="chip" href="${link}">${text}</a>`;
}

/** It keeps the filters that chose these members, so that it leads to as many as it says. */
function moreMembers({ workload, more }: WorkloadView, filters: Filters): Html {
  const { blocker, cause, reason, culprit, q, show } = filters;
  const same = { ...onlyWorkload(workload.namespace, workload), blocker, cause, reason, culprit, q };
  const text = counted(more, "more member");
  return isOneWorkload(filters)
    ? html`<a
        href="${href("members", { ...same, attention: (show ?? "all") === "all" ? undefined : "true", format: "table" })}"
        >${text}, as a table</a
      >`
    : html`<a href="${href("", { ...same, show: show ?? ((q ?? filters.workload) ? "all" : "attention") })}"
        >${text}</a
      >`;
}

export function workloadCard(view: WorkloadView, { filters, freshness }: Common): Html {
  const { workload, members, more } = view;
  const { namespace, name, blockedSince, failure } = workload;
  const since = blockedSince ?? failure?.at;
  const kind = kindName(workload);
  const id = `workload/${segments(namespace, kind, name)}`;
  const status = statusOf(workload);
  const times = (count: number): string => (count > 1 ? ` ×${formatCount(count)}` : "");
  const blockers = (blockedSince || !failure ? workload : failure).blockers.map((each) =>
    chip(blockerName(each) + times(each.members), filters, { blocker: each.type, cause: each.cause }),
  );
  const rootCauses = workload.rootCauses.map(({ reason, members }) =>
    chip(reason + times(members), filters, { reason }),
  );
  return html`<article class="workload ${status.toLowerCase()}" id="${id}">
    <header>
      <h3><a href="${workloadHref(namespace, workload)}">${name}</a></h3>
      <p class="muted">
        ${kind} in <a href="${href("", { namespace })}">${namespace}</a> · ${formatCount(workload.ready)} of
        ${formatCount(workload.desired)} ready
      </p>
      <p class="verdict">
        ${blockers} ${rootCauses}
        <strong class="badge"
          >${status}${since && ` ${formatDuration(secondsBetween(since, asOfIn(namespace, freshness)))}`}</strong
        >
      </p>
    </header>
    ${
      (failure ?? haltOf(workload) ?? members.length === 0) &&
      html`<div class="more">
        <p class="summary">${workload.summary}</p>
        ${members.length === 0 && advice(failure?.blockers[0], id, workload)}
      </div>`
    }
    ${
      members.length > 0 &&
      html`<ul>
        ${members.map((member) => memberItem(member, member.name === filters.member))}
      </ul>`
    }
    ${more > 0 && html`<p class="more">${moreMembers(view, filters)}</p>`}
  </article>`;
}

export function statusOf(workload: Workload): string {
  const { stuck, blocked, failure, phase } = workload;
  if (stuck) return "Stuck";
  if (blocked) return "Blocked";
  return failure ? "Failed" : haltOf(workload) ? "Halted" : phase;
}
