/** The page's style sheet and icon. They are strings so that the compiler alone carries them into the build. */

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
html { overflow-anchor: none; scroll-padding-top: 4rem; }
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
#workloads:focus-visible { outline: none; }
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

.top, main, footer, #offline { padding-inline: max(1rem, 50% - 36rem); }
.top {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0.3rem 0.8rem; padding-block: 0.6rem;
  background: var(--card); border-bottom: 1px solid var(--line);
}
.brand {
  display: flex; align-items: center; gap: 0.5rem; margin-right: auto;
  color: inherit; font-size: 1.125rem; font-weight: 700; letter-spacing: -0.02em; text-decoration: none;
}
footer { display: flex; flex-wrap: wrap; gap: 0.3rem 1rem; padding-block: 1.5rem 2.5rem; }
footer span { margin-left: auto; }

.notice {
  margin-top: 1rem; padding: 0.55rem 0.9rem; border-radius: 8px;
  background: var(--info-bg); color: var(--info); font-size: 0.875rem;
}
.notice.warning { background: var(--warn-bg); color: var(--warn); border: 1px solid; font-weight: 600; }
#offline { position: sticky; top: 0; z-index: 1; margin: 0; border-width: 0 0 1px; border-radius: 0; }
.headline { margin-top: 1.5rem; }
.headline p { margin-top: 0.25rem; font-size: 0.9375rem; }

#culprits { margin-top: 1.4rem; }
#culprits ul {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(min(15rem, 100%), 1fr));
  gap: 0.75rem; margin-top: 0.5rem;
}
#culprits li { display: grid; align-content: start; gap: 0.1rem; padding: 0.65rem 0.9rem; }
#culprits strong { font: 600 0.875rem/1.5 var(--mono); }
.kind { color: var(--muted); font-size: 0.75rem; }
.kind::first-letter { text-transform: uppercase; }
#culprits li, .workload, .empty { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }

.toolbar, form { display: flex; flex-wrap: wrap; align-items: end; gap: 0.5rem; }
.toolbar { justify-content: space-between; margin: 1.3rem 0 0.75rem; }
label { display: grid; gap: 0.1rem; color: var(--muted); font-size: 0.75rem; }
input { width: 9rem; }
form a { font-size: 0.8125rem; line-height: 2rem; }
.empty { margin-top: 1rem; padding: 3rem 1rem; text-align: center; }
.empty p { margin: 0.4rem 0; font-size: 1.0625rem; }
#pages { display: flex; gap: 1.5rem; justify-content: center; }

.workload { --tone: var(--info); --tone-bg: var(--info-bg); --sign: "…"; margin-bottom: 0.75rem; }
.workload.stuck { --tone: var(--bad); --tone-bg: var(--bad-bg); --sign: "■"; }
.workload.failed { --tone: var(--bad); --tone-bg: var(--bad-bg); --sign: "✕"; }
.workload.blocked { --tone: var(--warn); --tone-bg: var(--warn-bg); --sign: "▲"; }
.workload.ready, .workload.succeeded { --tone: var(--good); --tone-bg: var(--good-bg); --sign: "✓"; }
.workload > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.2rem 0.7rem; padding: 0.65rem 1rem; }
h3 { font-size: 1.0625rem; font-weight: 650; letter-spacing: -0.01em; }
h3 a { color: inherit; text-decoration: none; }
h3 a:hover, .chip:hover { text-decoration: underline; }
.verdict { display: flex; flex-wrap: wrap; gap: 0.4rem; margin-left: auto; }
.badge, .chip { padding: 0.1rem 0.6rem; border: 1px solid transparent; border-radius: 1rem; font-size: 0.8125rem; }
.badge { background: var(--tone-bg); color: var(--tone); font-weight: 600; }
.badge::before { content: var(--sign) / ""; margin-right: 0.4em; font-size: 0.85em; }
.chip { border-color: var(--line); color: var(--muted); text-decoration: none; }
.chip.reason { border-color: var(--control); color: var(--text); font-weight: 600; }
.more { padding: 0.55rem 1rem; border-top: 1px solid var(--line); font-size: 0.875rem; }

.member {
  display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 2.2fr); gap: 0.6rem 2rem;
  padding: 0.8rem 1rem; border-top: 1px solid var(--line);
}
h4 { font: 600 0.8125rem/1.7 var(--mono); }
.why { display: grid; align-content: start; gap: 0.35rem; }
.summary { font-weight: 550; }
.hint { color: var(--muted); font-size: 0.875rem; }
.command {
  display: flex; align-items: center; justify-content: space-between; gap: 0.7rem; margin-top: 0.1rem;
  padding: 0.25rem 0.25rem 0.25rem 0.7rem; border-radius: 8px; background: var(--inset);
}
.command code { white-space: pre-wrap; }
.command button { height: 1.65rem; min-width: 4rem; flex: none; border-color: var(--line); }
.root-cause, .fix { font-size: 0.875rem; }
.root-cause ul { padding-left: 1.1rem; list-style: disc; color: var(--muted); }
.fix { margin-top: 0.1rem; padding: 0.1rem 0 0.1rem 0.7rem; border-left: 3px solid var(--warn); }
.fix .muted { color: var(--warn); }
.fix .command { background: var(--warn-bg); }
.more > * + * { margin-top: 0.35rem; }
details { font-size: 0.8125rem; }
summary { width: fit-content; color: var(--muted); cursor: pointer; }
dl { display: grid; grid-template-columns: fit-content(11rem) minmax(0, 1fr); gap: 0.3rem 1rem; margin: 0.5rem 0; }
dt, .timeline time { color: var(--muted); overflow-wrap: break-word; }
.timeline time { margin-right: 0.5rem; }

.bar { display: block; width: 100%; height: 0.75rem; margin: 0.5rem 0 0.4rem; border-radius: 4px; }
.bar rect { fill: var(--state); stroke: var(--card); stroke-width: 2px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 0.8rem; color: var(--muted); font-size: 0.75rem; }
.legend li::before {
  content: ""; display: inline-block; width: 0.55rem; height: 0.55rem; margin-right: 0.3rem;
  border-radius: 2px; background: var(--state);
}
.legend li:last-child { color: var(--text); font-weight: 600; }
.is-Missing { --state: #8b93a3; }
.is-Gated { --state: #b3a27c; }
.is-Scheduling { --state: #8f6fe0; }
.is-Creating { --state: #3fb0c4; }
.is-PullingImage { --state: #3f7fe6; }
.is-Initializing { --state: #d46bb3; }
.is-Starting { --state: #e0a526; }
.is-Configuring { --state: #9db53a; }
.is-Ready, .is-Succeeded { --state: #35a866; }
.is-NotReady { --state: #ea7338; }
.is-Failed { --state: #d6453d; }
.is-Terminating { --state: #96705b; }

@media (max-width: 44rem) {
  h1 { font-size: 1.4rem; }
  #as-of { order: 1; flex-basis: 100%; }
  .member, dl { grid-template-columns: minmax(0, 1fr); }
  .verdict { flex-basis: 100%; margin: 0.15rem 0 0; }
  .badge { order: -1; }
  label { flex: 1 1 8rem; }
  input, select { width: 100%; }
  footer span { margin-left: 0; }
}
@media (forced-colors: active) {
  .bar rect { fill: CanvasText; stroke: Canvas; }
}
`;
