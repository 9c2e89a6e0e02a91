/** What surrounds every view, and the page that stands in for one when a request is refused. */
import { caveats } from "../words.js";
import { type Content, html, type Html } from "./html.js";
import { href, incidentsHref, sharedFilters } from "./links.js";
import { time, withTimes } from "./member.js";
import type { Common, Filters, Pages } from "./view.js";

interface Frame {
  /** The script changes a page in place only into another of the same view. */
  readonly view: string;
  readonly title: readonly (string | false | undefined)[];
  /** The way from the address to the page's own folder. */
  readonly root?: string;
  readonly head?: Content;
  readonly tools?: Content;
  readonly warnings?: readonly string[];
  readonly body: Html;
}

const warning = (text: string): Html => html`<p class="notice warning" role="alert">${withTimes(text)}</p>`;

function frame({ view, title, root = "./", head, tools, warnings = [], body }: Frame): string {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${[...title, "holdup"].filter(Boolean).join(" · ")}</title>
        <link rel="icon" href="${root}icon.svg" />
        <link rel="stylesheet" href="${root}page.css" />
        <script type="module" src="${root}page.js"></script>
        ${head}
      </head>
      <body data-view="${view}">
        <a class="skip" href="#results">Skip to the results</a>
        <header class="top">
          <a class="brand" href="${root}"><img src="${root}icon.svg" alt="" width="22" height="22" />holdup</a>
          ${tools}
        </header>
        <div id="alerts">
          <p id="offline" class="notice warning" role="alert" hidden></p>
          <div id="stale" data-live>${warnings.map(warning)}</div>
        </div>
        <main>${body}</main>
        <footer class="muted">
          <a href="${root}members?format=table">Table</a> <a href="${root}members">Members</a>
          <a href="${root}workloads">Workloads</a> <a href="${root}culprits">Culprits</a>
          <a href="${root}incidents">Incidents</a> <a href="${root}metrics">Metrics</a>
          <a href="${root}openapi.json">OpenAPI</a>
          <span>~ marks a time estimated from the cluster's timestamps.</span>
        </footer>
        <p id="said" class="unseen" role="status"></p>
      </body>
    </html>`.toString();
}

export function hiddenFields(filters: Filters): Content {
  return Object.entries(filters).map(([name, values]) =>
    [values].flat().map((value) => value && html`<input type="hidden" name="${name}" value="${value}" />`),
  );
}

/** A search starts afresh, so that no earlier filter can hide what it finds. */
function tools({ filters, freshness }: Common): Html {
  const { view, since, until, show } = filters;
  const isPast = view === "incidents";
  const shared = sharedFilters(filters);
  const label = isPast ? "Find a workload or namespace" : "Find a pod, workload or namespace";
  return html`<nav class="tabs" aria-label="Views">
      <a href="${href("", shared)}" ${!isPast && html`aria-current="page"`}>Now</a>
      <a href="${incidentsHref(shared)}" ${isPast && html`aria-current="page"`}>Incidents</a>
    </nav>
    <form method="get" action="./" role="search" autocomplete="off" spellcheck="false">
      ${isPast && hiddenFields({ view, since, until, show })}
      <input
        type="search"
        name="q"
        value="${filters.q}"
        aria-label="${label}"
        placeholder="${label}"
        autocapitalize="none"
      />
      <button>Search</button>
    </form>
    <p id="as-of" data-live class="muted">As of ${time(freshness.asOf)}</p>
    <button type="button" id="pause">Pause</button>`;
}

export interface Parts extends Pick<Frame, "view" | "title"> {
  readonly headline: Content;
  readonly detail: Content;
  readonly overview?: Content;
  readonly toolbar?: Content;
  readonly results: Content;
}

/** The script refreshes each element that has `data-live`. The forms have none, so that typing is never undone. */
export function layout(common: Common, { view, title, headline, detail, overview, toolbar, results }: Parts): string {
  const { notices, freshness } = common;
  const { asOf, stale, staleNamespaces, ...otherCaveats } = freshness;
  const body = html`<div id="overview" data-live>
      <div id="notices">
        ${notices.map((notice) => html`<p class="notice">${notice}</p>`)}
        ${caveats({ asOf, ...otherCaveats }).map(warning)}
      </div>
      <div class="headline">
        <h1>${headline}</h1>
        <p class="muted">${detail}</p>
      </div>
      ${overview}
    </div>
    ${toolbar}
    <div id="results" data-live tabindex="-1">${results}</div>`;
  const warnings = caveats({ asOf, stale, staleNamespaces });
  return frame({ view, title: [stale && "Stale", ...title], tools: tools(common), warnings, body });
}

export function pager(filters: Filters, { isFirstPage, next }: Pages, first: string): Html {
  return html`<nav id="pages" aria-label="Pages">
    ${!isFirstPage && html`<a id="first" href="${href("", filters)}">${first}</a>`}
    ${next && html`<a id="next" rel="next" href="${href("", { ...filters, continue: next })}">Next page</a>`}
  </nav>`;
}

const REFUSALS: Readonly<Record<number, string>> = {
  400: "This address cannot be shown",
  401: "This page needs a token",
  403: "You may not see this",
  404: "There is no such page",
  429: "holdup is busy",
  503: "holdup is not ready yet",
};
const PASSING = [429, 503];

/** One that will pass asks again by itself: with the script, or else by loading the page anew. */
export function renderRefusal(status: number, message: string, root: string): string {
  const heading = REFUSALS[status] ?? "Something went wrong";
  const passes = PASSING.includes(status);
  const body = html`<div id="results" class="empty" data-live tabindex="-1">
    <h1>${heading}</h1>
    <p id="refusal" role="status">${message}</p>
    ${status === 401 && html`<p class="muted">A browser needs a proxy in front of holdup that adds the token.</p>`}
    ${passes && html`<p class="muted">This page keeps asking, and shows the answer as soon as there is one.</p>`}
    ${!passes && status !== 401 && html`<p><a href="${root}">Show everything that needs attention</a></p>`}
  </div>`;
  const head = passes && html`<noscript><meta http-equiv="refresh" content="3" /></noscript>`;
  return frame({ view: passes ? "waiting" : "refusal", title: [heading], root, head, body });
}
