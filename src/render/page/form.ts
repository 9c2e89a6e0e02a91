/** The filters. The common ones are fields, and each other one that is set is a link that takes it off. */
import { BLOCKER_TYPES } from "../../model/vocabulary.js";
import { hiddenFields } from "./frame.js";
import { type Content, html, type Html } from "./html.js";
import { href } from "./links.js";
import type { Common, Filters } from "./view.js";

const LABELS = {
  q: "Search",
  culprit: "Culprit",
  kind: "Kind",
  workload: "Workload",
  stuck: "Stuck",
  blocked: "Blocked",
  failed: "Failed",
  ending: "Ending",
  until: "Until",
} as const;

/** `choices` has the label of each value. A value from the address that is not among them is offered too. */
export function select(name: string, label: string, chosen: string, choices: Readonly<Record<string, string>>): Html {
  const options = Object.entries(Object.hasOwn(choices, chosen) ? choices : { ...choices, [chosen]: chosen });
  return html`<label>
    ${label}
    <select name="${name}">
      ${options.map(([value, text]) => html`<option value="${value}" ${value === chosen && "selected"}>${text}</option>`)}
    </select>
  </label>`;
}

/** A cause and a root cause are part of the one choice, so that they go when another blocker is chosen. */
function blockerField({ blocker = "", cause = "", reason = "" }: Filters): Html {
  const chosen = [blocker, cause, reason].join("/").replace(/\/+$/, "");
  return select("blocker", "Blocker", chosen, {
    "": "Any",
    ...((cause || reason) && { [chosen]: [blocker, cause, reason].filter(Boolean).join("/") }),
    ...Object.fromEntries(BLOCKER_TYPES.map((type) => [type, type])),
  });
}

/** `fields` are those of the view, after the namespace and the blocker. */
export function filterForm({ filters, namespaces }: Common, heading: string, fields: Content): Html {
  const { view } = filters;
  const others = (Object.keys(LABELS) as (keyof typeof LABELS)[]).filter((key) => filters[key]);
  const removable = others.map((key) => {
    const text = `${LABELS[key]}: ${[filters[key]].flat().join(", ")}`;
    const without = href("", { ...filters, [key]: undefined });
    return html`<a class="chip set" href="${without}" aria-label="Remove the filter ${text}">${text}</a>`;
  });
  const isSet = Object.entries(filters).some(([key, value]) => key !== "view" && value);
  return html`<div class="toolbar">
    <h2>${heading}</h2>
    <form method="get" action="./" aria-label="Filters" autocomplete="off" spellcheck="false">
      ${hiddenFields({ view, ...Object.fromEntries(others.map((key) => [key, filters[key]])) })}
      <label>
        Namespace
        <input
          name="namespace"
          value="${filters.namespace}"
          list="namespaces"
          placeholder="Any"
          autocapitalize="none"
        />
      </label>
      ${blockerField(filters)} ${fields}
      <button>Filter</button>
      <datalist id="namespaces">${namespaces.map((name) => html`<option value="${name}"></option>`)}</datalist>
    </form>
    ${isSet && html`<p class="applied">${removable} <a href="${href("", { view })}">Clear</a></p>`}
  </div>`;
}
