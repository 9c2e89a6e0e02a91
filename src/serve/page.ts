/** The page at `/`, and its assets. */
import { Router } from "express";
import { choose } from "../text/choices.js";
import { QueryError, type ReadModel } from "../model/queries.js";
import { gather } from "../render/page/gather.js";
import { renderPage, renderRefusal } from "../render/page/index.js";
import { SCRIPT } from "../render/page/script.js";
import { ICON, STYLE } from "../render/page/style.js";
import { FILTER_KEYS, type Show, SHOWS } from "../render/page/view.js";
import { forAsker } from "./own-words.js";
import { parseQuery, WORKLOAD_PARAMETERS } from "./query.js";
import { requireVisible, visibleTo, withAccessCaveats } from "./visibility.js";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

const ASSETS = { "page.css": STYLE, "page.js": SCRIPT, "icon.svg": ICON };

const {
  namespace,
  workload,
  kind,
  blocker,
  cause,
  reason,
  stuck,
  blocked,
  failed,
  continue: after,
} = WORKLOAD_PARAMETERS;

const PAGE_PARAMETERS = {
  ...{ namespace, workload, kind, blocker, cause, reason, stuck, blocked, failed, continue: after },
  show: {
    description: "`attention` is workloads that are blocked or not whole.",
    schema: { enum: SHOWS, default: "attention" },
    parse: (values: readonly string[]): Show => choose(values.join(), SHOWS),
  },
};

export interface PageOptions {
  /** Says, for one, that this is a demo or a file. */
  readonly notice?: string;
}

export function pageRoutes(model: ReadModel, { notice }: PageOptions): Router {
  const router = Router({ strict: true });
  for (const [name, content] of Object.entries(ASSETS)) {
    router.get(`/${name}`, (_request, response) => {
      response.type(name).send(content);
    });
  }
  return router.get("/", async (request, response) => {
    response.set({ "Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer" }).type("html");
    try {
      const parsed = parseQuery(request, PAGE_PARAMETERS);
      const { show = "attention", ...query } = parsed;
      requireVisible(response, query.namespace);
      const filters = Object.fromEntries(FILTER_KEYS.map((key) => [key, parsed[key]?.toString()]));
      const view = await forAsker(response, gather(model, { ...query, visible: visibleTo(response) }, show));
      response.send(renderPage({ ...view, freshness: withAccessCaveats(response, view.freshness), filters, notice }));
    } catch (error) {
      if (!(error instanceof QueryError)) throw error;
      response.status(400).send(renderRefusal(error.message));
    }
  });
}
