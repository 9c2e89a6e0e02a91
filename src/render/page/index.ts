/** The page at `/`. Without its script it still works, but for refreshing and copying. */
import type { Culprit } from "../../model/answers.js";
import { formatDuration } from "../../text/time.js";
import { BLOCKER_TYPES } from "../../model/vocabulary.js";
import { caveats, counted, formatCount, secondsBetween } from "../words.js";
import { type Content, html, type Html } from "./html.js";
import { time } from "./member.js";
import { type Filters, href, type PageView, type Show, SHOWS } from "./view.js";
import { workloadCard } from "./workload.js";

const SHOW_LABELS: Readonly<Record<Show, string>> = {
  attention: "In trouble",
  stuck: "Stuck only",
  all: "All workloads",
};

/** The script refreshes each element that has `data-live`. The form has none, so that typing is never undone. */
export function renderPage(view: PageView): string {
  const { totals, freshness } = view;
  const title = [freshness.stale && "Stale", totals.stuck > 0 && `${formatCount(totals.stuck)} stuck`, "holdup"];
  const tools = html`<p id="as-of" data-live class="muted">As of ${time(freshness.asOf)}</p>
    <button type="button" id="pause">Pause</button>`;
  const body = html`<div id="overview" data-live>${notices(view)} ${headline(view)} ${culprits(view)}</div>
    <div class="toolbar">
      <h2>Workloads, worst first</h2>
      ${filterForm(view)}
    </div>
    <div id="workloads" data-live tabindex="-1">
      ${view.workloads.length ? view.workloads.map((workload) => workloadCard(workload, view)) : emptyState(view)}
      ${pager(view)}
    </div>`;
  return frame(title.filter(Boolean).join(" · "), tools, body);
}

/** For an address whose filters cannot be read. */
export function renderRefusal(message: string): string {
  const body = html`<div id="workloads" class="empty" tabindex="-1">
    <h1>This address cannot be shown</h1>
    <p>${message}</p>
    <p><a href="./">Show everything that needs attention</a></p>
  </div>`;
  return frame("holdup", false, body);
}

function frame(title: string, tools: Content, body: Html): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        <link rel="icon" href="./icon.svg" />
        <link rel="stylesheet" href="./page.css" />
        <script type="module" src="./page.js"></script>
      </head>
      <body>
        <a class="skip" href="#workloads">Skip to the workloads</a>
        <header class="top">
          <a class="brand" href="./"><img src="./icon.svg" alt="" width="22" height="22" />holdup</a>
          ${tools}
        </header>
        <p id="offline" class="notice warning" role="alert" hidden></p>
        <main>${body}</main>
        <footer class="muted">
          <a href="./members?format=table">Table</a> <a href="./members">Members</a> <a href="./workloads">Workloads</a>
          <a href="./culprits">Culprits</a> <a href="./metrics">Metrics</a> <a href="./openapi.json">OpenAPI</a>
          <span>~ marks a time estimated from the cluster's timestamps.</span>
        </footer>
        <p id="said" class="unseen" role="status"></p>
      </body>
    </html>`.toString();
}

function notices({ notice, freshness }: PageView): Html {
  return html`<div id="notices">
    ${notice && html`<p class="notice">${notice}</p>`}
    ${caveats(freshness).map((caveat) => html`<p class="notice warning" role="alert">${caveat}</p>`)}
  </div>`;
}

function headline({ totals: { stuck, blocked, failed, all }, filters: { namespace }, freshness }: PageView): Html {
  const are = (count: number): string => `${counted(count, "workload")} ${count === 1 ? "is" : "are"}`;
  // A misspelt namespace must not read as an all-clear.
  const clear = all
    ? freshness.stale
      ? "Nothing was seen to be blocked"
      : "Nothing is blocked"
    : "No workloads found";
  const failures = `${counted(failed, "workload")} ${failed === 1 ? "has" : "have"} failed`;
  const calm = blocked ? `${are(blocked)} blocked` : failed ? failures : clear;
  const alsoFailed =
    blocked > 0 && failed > 0 && html`<a href="${href("", { namespace, failed: "true" })}">${failures}</a>. `;
  const waiting = stuck > 0 && blocked > stuck && `${formatCount(blocked - stuck)} more blocked, but not yet stuck. `;
  return html`<div class="headline">
    <h1>${stuck ? `${are(stuck)} stuck` : calm}</h1>
    <p class="muted">${waiting}${alsoFailed}${counted(all, "workload")} in ${namespace ?? "view"}.</p>
  </div>`;
}

function culprits(view: PageView): Content {
  const card = ({ kind, namespace, name, members, workloads, blockedSince }: Culprit): Html =>
    html`<li>
      <span class="kind">${kind}${namespace && ` in ${namespace}`}</span>
      <strong>${name}</strong>
      <span class="muted">
        ${counted(members, "member")} of ${counted(workloads, "workload")} ·
        ${formatDuration(secondsBetween(blockedSince, view.freshness.asOf))}
      </span>
    </li>`;
  return (
    view.culprits.length > 0 &&
    html`<section id="culprits">
      <h2>Shared culprits</h2>
      <ul>
        ${view.culprits.map(card)}
      </ul>
    </section>`
  );
}

function filterForm({ filters, namespaces }: PageView): Html {
  const option = (value: string, label: string, chosen = ""): Html =>
    html`<option value="${value}" ${value === chosen && "selected"}>${label}</option>`;
  const field = (name: keyof Filters, label: string): Html =>
    html`<label
      >${label} <input name="${name}" value="${filters[name]}" list="${name}-names" placeholder="Any"
    /></label>`;
  const blockers = new Set(["", ...BLOCKER_TYPES, filters.blocker ?? ""]);
  return html`<form method="get" action="./" role="search" autocomplete="off" spellcheck="false">
    ${field("namespace", "Namespace")} ${field("workload", "Workload")} ${filters.kind && field("kind", "Kind")}
    <label>
      Blocker
      <select name="blocker">
        ${[...blockers].map((type) => option(type, type || "Any", filters.blocker))}
      </select>
    </label>
    ${filters.cause && field("cause", "Cause")} ${filters.reason && field("reason", "Root cause")}
    ${filters.stuck && field("stuck", "Stuck")} ${filters.blocked && field("blocked", "Blocked")}
    ${filters.failed && field("failed", "Failed")}
    <label>
      Show
      <select name="show">
        ${SHOWS.map((show) => option(show, SHOW_LABELS[show], filters.show))}
      </select>
    </label>
    <button>Filter</button>
    ${Object.values(filters).some(Boolean) && html`<a href="./">Clear</a>`}
    <datalist id="namespace-names">${namespaces.map((name) => html`<option value="${name}"></option>`)}</datalist>
  </form>`;
}

function emptyState({ filters, totals, isFirstPage }: PageView): Html {
  const { namespace, show = "attention", ...narrowing } = filters;
  const narrowed = show !== "attention" || Object.values(narrowing).some(Boolean) || totals.all === 0;
  const verdict = narrowed ? "No workload matches." : "No workload needs attention.";
  return html`<div class="empty">
    <p>${isFirstPage ? verdict : "There are no more workloads."}</p>
    ${totals.all > 0 && html`<a href="${href("", { namespace, show: "all" })}">Show all workloads</a>`}
  </div>`;
}

function pager({ filters, isFirstPage, next }: PageView): Html {
  return html`<nav id="pages" aria-label="Pages">
    ${!isFirstPage && html`<a id="first" href="${href("", filters)}">Back to the worst</a>`}
    ${next && html`<a id="next" rel="next" href="${href("", { ...filters, continue: next })}">Next page</a>`}
  </nav>`;
}
