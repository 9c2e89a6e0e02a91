/** The view of the past: what was held up, what ended it, and where the lost time went. */
import { formatDuration } from "../../text/time.js";
import { coverageCaveats } from "../incident-words.js";
import { counted } from "../words.js";
import { filterForm, select } from "./form.js";
import { layout, pager } from "./frame.js";
import { filterPhrase } from "./headline.js";
import { type Content, html, type Html } from "./html.js";
import { incidentCard } from "./incident.js";
import { href, sharedFilters } from "./links.js";
import { lostTime } from "./lost-time.js";
import { time, withTimes } from "./member.js";
import { type Common, DEFAULT_PERIOD, type Filters, type IncidentsView } from "./view.js";

const PERIODS: Readonly<Record<string, string>> = {
  "1h": "Hour",
  "12h": "12 hours",
  "24h": "24 hours",
  "7d": "7 days",
  "30d": "30 days",
  "365d": "Year",
};

function periodPhrase({ from }: IncidentsView, { since = DEFAULT_PERIOD, until }: Filters): Content {
  const period = Object.hasOwn(PERIODS, since) && !until && PERIODS[since];
  return period ? `in the last ${period.toLowerCase()}` : [html`since ${time(from)}`, until && ` until ${until}`];
}

/** Without this, a short list after a restart would read as a quiet week. */
function coverage(view: IncidentsView): Html {
  const lines = coverageCaveats(view, view.from);
  return html`<p id="coverage">
    ${lines.length > 0 ? html`<strong>${withTimes(lines.join(" "))}</strong>` : !view.stale && "holdup was watching for all of this period."}
  </p>`;
}

export function renderIncidents(view: IncidentsView, common: Common): string {
  const { incidents, total, lost, stuckOnly, brief } = view;
  const { filters } = common;
  const noun = stuckOnly ? "stuck incident" : "incident";
  const phrase = filterPhrase(sharedFilters(filters));
  const fields = [
    select("since", "Last", filters.since ?? DEFAULT_PERIOD, PERIODS),
    select("show", "Show", filters.show === "all" ? "all" : "stuck", { stuck: "Stuck", all: "All" }),
  ];
  const list = incidents.map((incident) => incidentCard(incident, common));
  return layout(common, {
    view: "incidents",
    title: ["Incidents"],
    headline: [total > 0 ? `${counted(total, noun)} ` : `No ${noun} is on record `, periodPhrase(view, filters)],
    detail: [
      phrase && `Of workloads ${phrase}. `,
      total > 0 && html`<a href="#lost">${formatDuration(lost.memberSeconds)} of member time was lost</a>. `,
      brief > 0 &&
        html`<a href="${href("", { ...filters, stuck: undefined, show: "all" })}"
            >${counted(brief, total > 0 ? "other" : "incident")} did not become stuck</a
          >.`,
    ],
    overview: coverage(view),
    toolbar: filterForm(common, "Incidents, newest first", fields),
    results:
      total > 0
        ? html`<div class="history">
            <div>${list} ${pager(filters, view, "Back to the newest")}</div>
            ${lostTime(view, filters)}
          </div>`
        : html`<p class="empty">No incident matches.</p>`,
  });
}
