/** A member's time in each state, as a bar and, for those who cannot tell its colours apart, in words. */
import type { Member } from "../../model/answers.js";
import { formatDuration } from "../../text/time.js";
import { STATES, type State } from "../../model/vocabulary.js";
import { html, type Html } from "./html.js";

/** Each state's place in a pod's usual life. */
const ORDER: Readonly<Record<State, number>> = {
  Missing: 0,
  Gated: 1,
  Scheduling: 2,
  Creating: 3,
  PullingImage: 4,
  Initializing: 5,
  Starting: 6,
  Configuring: 7,
  Ready: 8,
  NotReady: 9,
  Succeeded: 10,
  Failed: 11,
  Terminating: 12,
};
/** Percent of the bar that every state gets, so that a second beside a day can still be seen. */
const LEAST = 2.5;

/** The present state comes last. SVG attributes size the parts, because the page's policy forbids inline styles. */
export function stateBar({ secondsInState, state: present, estimated }: Member): Html {
  const past = STATES.filter((state) => state !== present && secondsInState[state]).sort((a, b) => ORDER[a] - ORDER[b]);
  const parts = [...past, present].map((state) => ({ state, seconds: secondsInState[state] ?? 0 }));
  const total = parts.reduce((sum, part) => sum + part.seconds, 0);
  let left = 0;
  const rectangles = parts.map(({ state, seconds }) => {
    const width = total ? LEAST + (seconds / total) * (100 - LEAST * parts.length) : 100;
    const x = left;
    left += width;
    return html`<rect class="is-${state}" x="${x.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"></rect>`;
  });
  const legend = parts.map(
    ({ state, seconds }) =>
      html`<li class="is-${state}">${state} <span>${estimated && "~"}${formatDuration(seconds)}</span></li>`,
  );
  return html`<svg class="bar" aria-hidden="true">${rectangles}</svg>
    <ol class="legend" aria-label="Time in each state">
      ${legend}
    </ol>`;
}

/** A thin bar beside a figure, which shows how large it is among its neighbours. */
export function meter(value: number, largest: number): Html {
  const width = largest > 0 ? (100 * value) / largest : 0;
  return html`<svg class="meter" aria-hidden="true"><rect width="${width.toFixed(2)}%" height="100%"></rect></svg>`;
}
