/** The runbook that alerts link to. It is served from the package, so that the link opens wherever holdup does. */
import { readFile } from "node:fs/promises";
import type { RequestHandler } from "express";

const SOURCE = new URL("../../docs/alerts.md", import.meta.url);

export const runbook: RequestHandler = async (_request, response) => {
  const [{ marked }, markdown] = await Promise.all([import("marked"), readFile(SOURCE, "utf8")]);
  response.type("html").send(await marked.parse(markdown));
};
