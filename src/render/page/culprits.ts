/** Culprits as cards, each of which leads to what it blocks: the largest few above the workloads, or all in a view. */
import type { Culprit, CulpritsAnswer } from "../../model/answers.js";
import { culpritText } from "../../text/culprit.js";
import { formatDuration } from "../../text/time.js";
import { counted, formatCount, secondsBetween } from "../words.js";
import { layout } from "./frame.js";
import { type Content, html, type Html } from "./html.js";
import { href, segments } from "./links.js";
import type { Common, WorkloadsView } from "./view.js";

/** A card counts within the chosen namespaces, so its link keeps to them. */
function cards(culprits: readonly Culprit[], { filters, freshness }: Common): Html {
  const card = (culprit: Culprit): Html => {
    const { kind, namespace, name, members, workloads, blockedSince } = culprit;
    return html`<li id="culprit/${segments(culpritText(culprit))}">
      <a href="${href("", { namespace: filters.namespace, culprit: culpritText(culprit) })}">
        <span class="kind">${kind}${namespace && ` in ${namespace}`}</span>
        <strong>${name}</strong>
        <span class="muted">
          ${counted(members, "member")} of ${counted(workloads, "workload")} ·
          ${formatDuration(secondsBetween(blockedSince, freshness.asOf))}
        </span>
      </a>
    </li>`;
  };
  return html`<ul class="culprits">
    ${culprits.map(card)}
  </ul>`;
}

export function sharedCulprits({ shown, more }: WorkloadsView["culprits"], common: Common): Content {
  const all = href("", { view: "culprits", namespace: common.filters.namespace });
  return (
    shown.length > 0 &&
    html`<section id="culprits" class="${common.filters.namespace && "filtered"}">
      <header>
        <h2>Shared culprits</h2>
        <a href="${all}">${more > 0 ? `and ${formatCount(more)} more` : "All culprits"}</a>
      </header>
      ${cards(shown, common)}
      <a class="in-brief" href="${all}">${counted(shown.length + more, "shared culprit")}</a>
    </section>`
  );
}

export function renderCulprits(
  { culprits, total }: Pick<CulpritsAnswer, "culprits" | "total">,
  common: Common,
): string {
  const { namespace } = common.filters;
  const cut =
    total > culprits.length && ` These are the ${formatCount(culprits.length)} largest; name a namespace for the rest.`;
  return layout(common, {
    view: "culprits",
    title: ["Culprits"],
    headline: `${total > 0 ? counted(total, "culprit") : "No culprit is known"}${namespace ? ` in ${namespace}` : ""}`,
    detail: ["What holds up blocked members, the largest first.", cut],
    results: html`<section>${cards(culprits, common)}</section>`,
  });
}
