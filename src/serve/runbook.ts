/** The runbook that alerts link to. It is served from the package, so that the link opens wherever holdup does. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { RequestHandler } from "express";
import type { Tokens } from "marked";
import { packageFile } from "../text/package-file.js";

const SOURCE = packageFile("docs/alerts.md");

/** It is in the page, which so needs no second request. On a phone, a table's rows are stacked. */
const STYLE = `
:root { color-scheme: light dark; --line: #8886; --inset: #8882; }
body { max-width: 52rem; margin: auto; padding: 1rem 1rem 60vh; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; padding-top: 0.75rem; border-top: 1px solid var(--line); font-size: 1.35rem; }
code { font: 0.875em ui-monospace, Menlo, Consolas, monospace; }
pre { padding: 0.75rem; border-radius: 6px; background: var(--inset); white-space: pre-wrap; }
ol, ul { padding-left: 1.5rem; }
table { width: 100%; border-collapse: collapse; }
tr { border-bottom: 1px solid var(--line); }
th, td { padding: 0.4rem 1rem 0.4rem 0; text-align: left; vertical-align: top; }
@media (max-width: 40rem) {
  table, tbody, tr, td { display: block; }
  thead { display: none; }
  tr { padding: 0.5rem 0; }
  td { padding: 0; }
  td:first-child { font-weight: 600; }
}
`;

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
  "form-action 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** As GitHub makes it, so that one anchor serves both copies. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
}

async function render(): Promise<string> {
  const [{ Marked }, markdown] = await Promise.all([import("marked"), readFile(SOURCE, "utf8")]);
  const marked = new Marked({
    renderer: {
      heading({ depth, text, tokens }: Tokens.Heading): string {
        return `<h${depth} id="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
      // The other pages of the manual are not served, so a link to one becomes its name.
      link({ href, text, tokens }: Tokens.Link): string | false {
        if (/^(?:#|https:)/.test(href)) return false;
        const file = new URL(href, "file:///docs/").pathname.slice(1);
        return file.endsWith(text)
          ? `<code>${file}</code>`
          : `${this.parser.parseInline(tokens)} (<code>${file}</code>)`;
      },
    },
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Runbook · holdup</title>
<style>${STYLE}</style>
<main>${await marked.parse(markdown)}</main>
</html>
`;
}

/** Anyone may ask for it, so it is made only once. */
let page: Promise<string> | undefined;

export const runbook: RequestHandler = async (_request, response) => {
  const html = await (page ??= render());
  response.set({ "Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer" }).type("html").send(html);
};
