/** The page's style sheet and icon. They are strings so that the compiler alone carries them into the build. */
import { CARDS } from "./style-cards.js";

export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<path d="M10 1h12l9 9v12l-9 9H10l-9-9V10z" fill="#d6453d"/>
<path d="M12.5 10.5v11m7-11v11" stroke="#fff" stroke-width="3.5" stroke-linecap="round"/></svg>`;

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f3f4f7; --line: #dfe2e8; --control: #8a92a0;
  --text: #1a1f29; --muted: #586171; --link: #1d5bc7;
  --bad: #b3261e; --bad-bg: #fdecea; --warn: #805000; --warn-bg: #fff3d6;
  --good: #17693a; --good-bg: #e3f5e9; --info: #1c4f9e; --info-bg: #e7effc;
  --mono: ui-monospace, "SF Mono", "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #181c25; --inset: #10141b; --line: #2b313e; --control: #667085;
    --text: #e7eaf0; --muted: #9ea7b8; --link: #8ab4ff;
    --bad: #ff958c; --bad-bg: #3a1a1a; --warn: #f3c566; --warn-bg: #352a10;
    --good: #77d69a; --good-bg: #14301f; --info: #a5c4ff; --info-bg: #172640;
  }
}

* { box-sizing: border-box; }
html { overflow-anchor: none; scroll-padding-top: 6rem; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 0.9375rem/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif;
}
h1, h2, h3, h4, p, ul, ol, dl, dd { margin: 0; padding: 0; }
ul, ol { list-style: none; }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -0.02em; }
h2 { font-size: 1rem; font-weight: 600; }
a { color: var(--link); text-underline-offset: 0.15em; }
code, samp { font: 0.8125rem/1.5 var(--mono); }
time, .badge, .legend span { font-variant-numeric: tabular-nums; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
#results:focus-visible { outline: none; }
button, input, select {
  height: 2rem; padding: 0 0.6rem; border: 1px solid var(--control); border-radius: 6px;
  background: var(--card); color: var(--text); font: inherit; font-size: 0.8125rem;
}
::placeholder { color: var(--muted); }
button { cursor: pointer; font-weight: 500; white-space: nowrap; }
button:hover { background: var(--inset); }
html:not(.scripted) button[type="button"] { display: none; }
.muted { color: var(--muted); font-size: 0.8125rem; }
.muted a { color: inherit; }
.unseen, .skip:not(:focus) { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.skip:focus { position: absolute; top: 0.6rem; left: 1rem; z-index: 2; padding: 0.3rem 0.8rem; background: var(--card); }

.top, main, footer, #alerts .notice { padding-inline: max(1rem, 50% - 36rem); }
.top {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0.4rem 0.8rem; padding-block: 0.6rem;
  background: var(--card); border-bottom: 1px solid var(--line);
}
.brand {
  display: flex; align-items: center; gap: 0.5rem;
  color: inherit; font-size: 1.125rem; font-weight: 700; letter-spacing: -0.02em; text-decoration: none;
}
.tabs { display: flex; gap: 0.2rem; margin-right: auto; }
.tabs a { padding: 0.3rem 0.6rem; border-radius: 6px; color: var(--muted); font-size: 0.875rem; text-decoration: none; }
.tabs a:hover { text-decoration: underline; }
.tabs [aria-current] { background: var(--info-bg); color: var(--info); font-weight: 600; }
.top form { flex-wrap: nowrap; }
.top input { width: 17rem; }
footer { display: flex; flex-wrap: wrap; gap: 0.3rem 1rem; padding-block: 1.5rem 2.5rem; }
footer span { margin-left: auto; }

.notice {
  margin-top: 1rem; padding: 0.55rem 0.9rem; border-radius: 8px;
  background: var(--info-bg); color: var(--info); font-size: 0.875rem;
}
.notice.warning { background: var(--warn-bg); color: var(--warn); border: 1px solid; font-weight: 600; }
#alerts { position: sticky; top: 0; z-index: 1; max-height: 30vh; overflow-y: auto; }
#alerts .notice { margin: 0; border-width: 0 0 1px; border-radius: 0; }
.headline { margin-top: 1.5rem; }
.headline p { margin-top: 0.25rem; font-size: 0.9375rem; }

section { margin-top: 1.4rem; }
section > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.8rem; }
section > header, section > h2 { margin-bottom: 0.5rem; }
section > header a { font-size: 0.8125rem; }
.culprits { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(15rem, 100%), 1fr)); gap: 0.75rem; }
.culprits a {
  display: grid; align-content: start; gap: 0.1rem; height: 100%; padding: 0.65rem 0.9rem;
  color: inherit; text-decoration: none;
}
.culprits a:hover { border-color: var(--link); }
.culprits strong { color: var(--link); font: 600 0.875rem/1.5 var(--mono); }
.in-brief { display: none; }
.kind { color: var(--muted); font-size: 0.75rem; }
.kind::first-letter { text-transform: uppercase; }
.culprits a, .card, .workload, .empty { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.padded { display: grid; gap: 0.5rem; padding: 0.8rem 1rem; }

.toolbar, form, .applied { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem; }
.toolbar { justify-content: space-between; margin: 1.3rem 0 0.75rem; }
label { display: grid; gap: 0.1rem; color: var(--muted); font-size: 0.75rem; }
input { width: 9rem; }
select { max-width: 18rem; }
.applied { flex-basis: 100%; align-items: baseline; justify-content: end; gap: 0.3rem 0.5rem; font-size: 0.8125rem; }
.chip.set { border-color: transparent; background: var(--info-bg); color: var(--info); }
.chip.set::after { content: "×" / ""; margin-left: 0.4em; }
.empty { margin-top: 1rem; padding: 3rem 1rem; text-align: center; }
.empty p { margin: 0.4rem 0; font-size: 1.0625rem; }
.empty .ways, .empty .muted { font-size: 0.875rem; }
#pages, .ways { display: flex; flex-wrap: wrap; gap: 0 1.5rem; justify-content: center; }

${CARDS}
@media (max-width: 60rem) {
  .history { grid-template-columns: minmax(0, 1fr); }
}
@media (max-width: 44rem) {
  h1 { font-size: 1.4rem; }
  .top { column-gap: 0.5rem; }
  .top form, #as-of { order: 1; flex-basis: 100%; }
  #as-of { font-size: 0.75rem; line-height: 1.2; }
  .notice { margin-top: 0.6rem; font-size: 0.8125rem; }
  .headline, section { margin-top: 0.8rem; }
  .headline p { font-size: 0.875rem; }
  /* One row that scrolls, so that the workloads begin on the first screen. */
  #culprits ul { grid-template-columns: none; grid-auto-flow: column; grid-auto-columns: 17rem; overflow-x: auto; }
  #culprits.filtered > * { display: none; }
  #culprits.filtered > .in-brief { display: inline; font-size: 0.875rem; }
  .toolbar { margin-top: 0.6rem; }
  .toolbar h2 { position: absolute; clip-path: inset(50%); }
  .toolbar form { flex-basis: 100%; gap: 0.35rem; }
  .toolbar form:has([name="since"]) label:nth-of-type(-n + 2) { flex-basis: 45%; }
  .applied { justify-content: start; }
  .member, dl { grid-template-columns: minmax(0, 1fr); }
  .verdict { flex-basis: 100%; margin: 0.15rem 0 0; }
  .badge { order: -1; }
  label { flex: 1 1 3.9rem; min-width: 0; }
  input, select, .top input { width: 100%; min-width: 0; max-width: none; padding-inline: 0.35rem; }
  .empty { padding-block: 1.2rem; }
  footer span { margin-left: 0; }
}
@media (forced-colors: active) {
  .bar rect, .meter rect { fill: CanvasText; stroke: Canvas; }
}
`;
