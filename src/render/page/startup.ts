/** A workload's usual time in each step of start-up beside the present one, which answers "slower than usual?". */
import type { Startup, StartupStep } from "../../model/history.js";
import { formatDuration } from "../../text/time.js";
import { counted } from "../words.js";
import { meter } from "./bar.js";
import { html, type Html } from "./html.js";

function verdictOf({ member, starting, steps }: Startup): string {
  if (member === null) return "No pod is there to compare.";
  const slow = steps.filter(({ slower }) => slower).map(({ state }) => state);
  if (slow.length > 0) return `${member} ${starting ? "is" : "was"} slower than usual in ${slow.join(" and ")}.`;
  return starting
    ? `So far, no step of ${member} is much slower than usual.`
    : `No step of ${member} was much slower than usual.`;
}

export function startupSection(startup: Startup): Html {
  const { samples, member, starting, steps } = startup;
  const longest = Math.max(...steps.flatMap(({ usualSeconds, presentSeconds }) => [usualSeconds, presentSeconds ?? 0]));
  const cell = (seconds: number): Html => html`${formatDuration(seconds)}${meter(seconds, longest)}`;
  const row = ({ state, usualSeconds, presentSeconds, slower }: StartupStep): Html =>
    html`<tr class="is-${state}">
      <th scope="row">${state} ${slower && html`<strong class="slower">slower</strong>`}</th>
      <td>${cell(usualSeconds)}</td>
      ${member !== null && html`<td>${presentSeconds === null ? "–" : cell(presentSeconds)}</td>`}
    </tr>`;
  return html`<section id="startup">
    <h2>Start-up</h2>
    <div class="card padded">
      <p class="summary">${verdictOf(startup)}</p>
      <table>
        <thead>
          <tr>
            <th scope="col">Step</th>
            <th scope="col">Usual</th>
            ${member !== null && html`<th scope="col">${starting ? "Now, so far" : "Latest"}</th>`}
          </tr>
        </thead>
        <tbody>
          ${steps.map(row)}
        </tbody>
      </table>
      <p class="muted">
        Usual is ${samples > 1 ? "the median of" : "taken from"} ${counted(samples, "earlier start-up")}.
      </p>
    </div>
  </section>`;
}
