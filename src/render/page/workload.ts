import type { Workload } from "../../model/answers.js";
import { kindName } from "../../resources/kind-names.js";
import { formatDuration } from "../../text/time.js";
import { asOfIn, blockerName, counted, formatCount, haltOf, secondsBetween } from "../words.js";
import { advice } from "./advice.js";
import { html, type Html } from "./html.js";
import { memberItem } from "./member.js";
import { href, type PageView, segments, type WorkloadView } from "./view.js";

export function workloadCard({ workload, members, more }: WorkloadView, { filters, freshness }: PageView): Html {
  const { namespace, name, blockedSince, failure } = workload;
  const since = blockedSince ?? failure?.at;
  const id = `workload/${segments(namespace, kindName(workload), name)}`;
  const kind = kindName(workload);
  const only = { namespace, kind, workload: name };
  const status = statusOf(workload);
  const blockers = (blockedSince || !failure ? workload : failure).blockers.map(
    (blocker) =>
      html`<a
        class="chip"
        href="${href("", { namespace: filters.namespace, blocker: blocker.type, cause: blocker.cause })}"
        >${blockerName(blocker)}${blocker.members > 1 && ` ×${formatCount(blocker.members)}`}</a
      >`,
  );
  const rootCauses = workload.rootCauses.map(
    ({ reason, members }) =>
      html`<a class="chip reason" title="Root cause" href="${href("", { namespace: filters.namespace, reason })}"
        >${reason}${members > 1 && ` ×${formatCount(members)}`}</a
      >`,
  );
  const rest = filters.workload
    ? html`<a href="${href("members", { ...only, format: "table" })}">${counted(more, "more member")}, as a table</a>`
    : html`<a href="${href("", { ...only, show: "all" })}">${counted(more, "more member")}</a>`;
  return html`<article class="workload ${status.toLowerCase()}" id="${id}">
    <header>
      <h3><a href="${href("", { ...only, show: "all" })}">${name}</a></h3>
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
        ${members.map(memberItem)}
      </ul>`
    }
    ${more > 0 && html`<p class="more">${rest}</p>`}
  </article>`;
}

function statusOf(workload: Workload): string {
  const { stuck, blocked, failure, phase } = workload;
  if (stuck) return "Stuck";
  if (blocked) return "Blocked";
  return failure ? "Failed" : haltOf(workload) ? "Halted" : phase;
}
