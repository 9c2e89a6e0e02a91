/** The view at `/`: workloads, worst first. Without its script it still works, but for refreshing and copying. */
import { counted, formatCount } from "../words.js";
import { sharedCulprits } from "./culprits.js";
import { filterForm, select } from "./form.js";
import { layout, pager } from "./frame.js";
import { headlineOf } from "./headline.js";
import { type Content, html } from "./html.js";
import { recentIncidents } from "./incident.js";
import { href, incidentsHref, memberHref, sharedFilters } from "./links.js";
import { time } from "./member.js";
import { startupSection } from "./startup.js";
import {
  type Common,
  type Filters,
  isNarrowed,
  isOneWorkload,
  type Leads,
  type Show,
  type WorkloadsView,
} from "./view.js";
import { workloadCard } from "./workload.js";

const SHOW_LABELS: Readonly<Record<Show, string>> = { attention: "In trouble", stuck: "Stuck only", all: "All" };

export function renderWorkloads(view: WorkloadsView, common: Common): string {
  const { workloads, totals, startup, recent } = view;
  const { filters } = common;
  const isOne = isOneWorkload(filters);
  return layout(common, {
    view: "workloads",
    title: [isOne ? filters.workload : totals.stuck > 0 && `${formatCount(totals.stuck)} stuck`],
    ...headlineOf(view, common),
    overview: sharedCulprits(view.culprits, common),
    toolbar: filterForm(
      common,
      isOne ? "Members, worst first" : "Workloads, worst first",
      select("show", "Show", view.show, SHOW_LABELS),
    ),
    results: [
      workloads.map((workload) => workloadCard(workload, common)),
      workloads.length === 0 && emptyState(view, filters),
      pager(filters, view, "Back to the worst"),
      startup && startupSection(startup),
      recent && recentIncidents(recent, common),
    ],
  });
}

function searchLeads({ unfiltered, nearest, departed }: Leads, filters: Filters): Content {
  return [
    unfiltered > 0 &&
      html`<p>
        <a href="${href("", { q: filters.q })}"
          >The search finds ${counted(unfiltered, "workload")} without the other filters</a
        >
      </p>`,
    departed.map(
      (member) =>
        html`<p>
          <a href="${memberHref(member)}">${member.name}</a> in ${member.namespace} was deleted at
          ${time(member.departedAt ?? "")}.
        </p>`,
    ),
    nearest && html`<p>Did you mean <a href="${href("", { q: nearest })}">${nearest}</a>?</p>`,
  ];
}

function emptyState({ totals, show, isFirstPage, leads, recent }: WorkloadsView, filters: Filters): Content {
  // The headline has said that there is none, and the incidents say what there was.
  if (totals.all === 0 && recent && recent.total > 0) return false;
  const narrowed = show !== "attention" || isNarrowed(filters) || totals.all === 0;
  const verdict = narrowed ? "No workload matches." : "No workload needs attention.";
  return html`<div class="empty">
    <p>${isFirstPage ? verdict : "There are no more workloads."}</p>
    ${leads && searchLeads(leads, filters)}
    <p class="ways">
      ${totals.all > 0 && show !== "all" && html`<a href="${href("", { ...filters, show: "all" })}">Show all workloads</a>`}
      <a href="${incidentsHref(sharedFilters(filters))}">See past incidents</a>
    </p>
  </div>`;
}
