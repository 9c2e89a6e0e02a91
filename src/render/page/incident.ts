/** One incident, and the latest few beneath a workload. */
import type { Incident } from "../../model/history.js";
import { blockerName } from "../../model/vocabulary.js";
import { kindName } from "../../resources/kind-names.js";
import { formatDuration } from "../../text/time.js";
import { endingText, lastedFor } from "../incident-words.js";
import { asOfIn, formatCount, secondsBetween } from "../words.js";
import { type Content, html, type Html } from "./html.js";
import { incidentsHref, segments, workloadHref } from "./links.js";
import { sentenceCase, time } from "./member.js";
import type { Common, Recent } from "./view.js";
import { chip } from "./workload.js";

function toneOf({ ending, stuckAt }: Incident): string {
  if (ending === null) return stuckAt ? "stuck" : "blocked";
  if (ending === "failed") return "failed";
  return ["recovered", "rolledOut", "rolledBack"].includes(ending) ? "ready" : "over";
}

export function incidentCard(incident: Incident, { filters, freshness }: Common): Html {
  const { id, namespace, workload, startedAt, stuckAt, endedAt, summary, memberSecondsLost } = incident;
  const asOf = asOfIn(namespace, freshness);
  const past = { ...filters, view: "incidents" };
  // A chip must find the incident that it stands on.
  const show = !stuckAt || (filters.view === "incidents" && filters.show === "all") ? "all" : undefined;
  const lasted = lastedFor(incident, freshness);
  const chips: Content = [
    incident.blockers.map((each) => chip(blockerName(each), past, { blocker: each.type, cause: each.cause, show })),
    incident.rootCauses.map(({ reason }) => chip(reason, past, { reason, show })),
  ];
  return html`<article class="workload incident ${toneOf(incident)}" id="incident/${segments(id)}">
    <header>
      <h3><a href="${workloadHref(namespace, workload)}">${workload.name}</a></h3>
      <p class="muted">
        ${kindName(workload)} in <a href="${incidentsHref({ namespace, since: filters.since })}">${namespace}</a>
      </p>
      <p class="verdict">
        <strong class="badge">${sentenceCase(endingText(incident))} ${endedAt ? "after" : "for"} ${lasted}</strong>
      </p>
    </header>
    <div class="more">
      <p class="summary">${summary}</p>
      <p class="muted">
        Began ${formatDuration(secondsBetween(startedAt, asOf))} ago, at ${time(startedAt)}.
        ${endedAt && html`Ended at ${time(endedAt)}.`} ${endedAt && !stuckAt && "It never became stuck."}
        ${formatDuration(memberSecondsLost)} of member time lost.
      </p>
      <p class="chips">${chips}</p>
    </div>
  </article>`;
}

export function recentIncidents({ heading, incidents, total, completeSince, filters }: Recent, common: Common): Html {
  const all = incidentsHref({ ...filters, show: "all", since: incidents.length > 0 ? "365d" : undefined });
  return html`<section id="recent">
    <header>
      <h2>${heading}</h2>
      <a href="${all}"
        >${total > incidents.length ? `and ${formatCount(total - incidents.length)} more` : "All incidents"}</a
      >
    </header>
    ${incidents.map((incident) => incidentCard(incident, common))}
    ${total === 0 && html`<p class="muted">None is on record. The record begins at ${time(completeSince)}.</p>`}
  </section>`;
}
