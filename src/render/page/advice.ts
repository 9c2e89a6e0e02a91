/** What the page shows beneath a summary: the root cause with its evidence, the next step, and the fix. */
import type { Member } from "../../model/answers.js";
import type { Blocker, Fix, RevisionChange, RootCause } from "../../model/blocker.js";
import { changeTitle, evidenceText, fieldText, FIX_WARNING, hintAndFix, objectName } from "../words.js";
import { type Content, html, type Html } from "./html.js";

function copyable(command: string, id: string, label: string): Html {
  return html`<div class="command" id="${id}">
    <code>${command}</code>
    <button type="button" data-copy aria-label="${label}">Copy</button>
  </div>`;
}

function rootCauseBlock({ reason, object, evidence }: RootCause, id: string, home: string): Html {
  return html`<div class="root-cause" id="${id}/root-cause">
    <p>Root cause: <strong>${reason}</strong>${object && ` (${objectName(object, home)})`}</p>
    ${
      evidence.length > 0 &&
      html`<ul aria-label="Evidence">
        ${evidence.map((each) => html`<li>${evidenceText(each)}</li>`)}
      </ul>`
    }
  </div>`;
}

function changeBlock(change: RevisionChange, id: string): Html {
  return html`<div class="root-cause" id="${id}/change">
    <p>${changeTitle(change)}</p>
    <ul aria-label="Changed fields">
      ${change.fields.map((field) => html`<li>${fieldText(field)}</li>`)}
    </ul>
  </div>`;
}

function fixBlock({ summary, command }: Fix, id: string, name: string): Html {
  return html`<div class="fix" id="${id}/fix">
    <p><strong>Fix:</strong> ${summary}</p>
    ${command && html`<p class="muted">${FIX_WARNING}</p>`}
    ${command && copyable(command, `${id}/fix/command`, `Copy the fix for ${name}, which changes the cluster`)}
  </div>`;
}

/** `id` is that of the element around it all. */
export function advice(
  blocker: Blocker | null | undefined,
  id: string,
  { namespace, name }: Pick<Member, "namespace" | "name">,
): Content {
  if (!blocker) return false;
  const { rootCause, change, command } = blocker;
  const { hint, fix } = hintAndFix(blocker);
  return [
    rootCause && rootCauseBlock(rootCause, id, namespace),
    change && changeBlock(change, id),
    hint && html`<p class="hint">${hint}</p>`,
    command && copyable(command, `${id}/command`, `Copy the command for ${name}`),
    fix && fixBlock(fix, id, name),
  ];
}
