/** Where the lost time of a list of incidents went: by cause, and by team. */
import type { LostShare } from "../../model/history.js";
import { formatDuration } from "../../text/time.js";
import { formatCount } from "../words.js";
import { meter } from "./bar.js";
import { html, type Html } from "./html.js";
import { href } from "./links.js";
import type { Filters, IncidentsView } from "./view.js";

/** With more, the teams would be far below the causes. */
const CAUSES = 8;

function shares(title: string, all: readonly LostShare[], whole: number, link?: (name: string) => string): Html {
  const rest = whole - all.reduce((sum, { memberSeconds }) => sum + memberSeconds, 0);
  const row = ({ name, memberSeconds, incidents }: LostShare): Html =>
    html`<tr>
      <th scope="row">
        ${link ? html`<a href="${link(name)}">${name.split(/(?<=\/)/).map((part) => html`${part}<wbr />`)}</a>` : name || html`<em>No ${title} label</em>`}
        ${meter(memberSeconds, all[0]?.memberSeconds ?? 0)}
      </th>
      <td>${formatDuration(memberSeconds)}</td>
      <td>${formatCount(incidents)}</td>
    </tr>`;
  return html`<table aria-label="By ${title}">
    <thead>
      <tr>
        <th scope="col">By ${title}</th>
        <th scope="col">Lost</th>
        <th scope="col">Incidents</th>
      </tr>
    </thead>
    <tbody>
      ${all.map(row)}
      ${
        // Each share is rounded to a second.
        rest > all.length &&
        html`<tr>
          <th scope="row"><em>All others</em></th>
          <td>${formatDuration(rest)}</td>
          <td></td>
        </tr>`
      }
    </tbody>
  </table>`;
}

export function lostTime({ lost, stuckOnly }: IncidentsView, filters: Filters): Html {
  const { memberSeconds, byCause, byNamespace, byLabel } = lost;
  const byTeam = Object.entries(byLabel).map(([key, all]) => shares(key, all, memberSeconds));
  return html`<section id="lost" class="card padded">
    <h2>Where the time went</h2>
    <p class="muted">
      ${formatDuration(memberSeconds)} in ${stuckOnly ? "these stuck" : "these"} incidents. Two members blocked for an
      hour lose two hours.
    </p>
    ${shares("cause", byCause.slice(0, CAUSES), memberSeconds, (name) => href("", { ...filters, blocker: name, cause: undefined }))}
    ${byTeam.length > 0 ? byTeam : shares("namespace", byNamespace, memberSeconds, (namespace) => href("", { ...filters, namespace }))}
  </section>`;
}
