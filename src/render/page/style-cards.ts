/** The part of the style sheet for workloads, members, incidents and their tables. */
export const CARDS = `
.workload { --tone: var(--info); --tone-bg: var(--info-bg); --sign: "…"; margin-bottom: 0.75rem; }
.workload.stuck { --tone: var(--bad); --tone-bg: var(--bad-bg); --sign: "■"; }
.workload.failed { --tone: var(--bad); --tone-bg: var(--bad-bg); --sign: "✕"; }
.workload.blocked { --tone: var(--warn); --tone-bg: var(--warn-bg); --sign: "▲"; }
.workload.ready, .workload.succeeded { --tone: var(--good); --tone-bg: var(--good-bg); --sign: "✓"; }
.workload > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0.2rem 0.7rem; padding: 0.65rem 1rem; }
h3 { font-size: 1.0625rem; font-weight: 650; letter-spacing: -0.01em; }
h3 a, h4 a { color: inherit; text-decoration: none; }
h4 a { text-decoration: underline dotted var(--control); }
h3 a:hover, h4 a:hover, .chip:hover { text-decoration: underline; }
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
.card > .member:first-child { border-top: 0; }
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

.history { display: grid; grid-template-columns: minmax(0, 1fr) 24rem; align-items: start; gap: 1.25rem; }
#lost { margin: 0; }
.incident { --tone: var(--muted); --tone-bg: var(--inset); --sign: "–"; }
.incident .more { display: grid; gap: 0.2rem; }
.incident .more > * { margin: 0; }
.chips { display: flex; flex-wrap: wrap; gap: 0.3rem; padding-top: 0.2rem; }
#coverage { margin-top: 0.4rem; color: var(--muted); font-size: 0.8125rem; }
#coverage strong { color: var(--warn); font-weight: 500; }
table { width: 100%; border-collapse: collapse; font-size: 0.8125rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.7rem 0.25rem 0; font-weight: 400; text-align: left; vertical-align: top; }
thead th { color: var(--muted); font-size: 0.75rem; }
#startup td { width: 36%; }
#lost td, #lost thead th + th { width: 1%; padding: 0.25rem 0 0.25rem 0.6rem; text-align: right; white-space: nowrap; }
.meter { display: block; width: 100%; height: 0.3rem; margin-top: 0.1rem; }
.meter rect { fill: var(--state, var(--control)); }
.slower { padding: 0 0.5rem; border-radius: 1rem; background: var(--warn-bg); color: var(--warn); white-space: nowrap; }
`;
