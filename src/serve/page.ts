/** The page at `/`, its assets, and the pages that stand in for it when a request is refused. */
import { type Request, type Response, Router } from "express";
import { QueryError } from "../model/queries.js";
import { renderCulprits } from "../render/page/culprits.js";
import { renderRefusal } from "../render/page/frame.js";
import { gatherMember, gatherWorkloads, type Sources } from "../render/page/gather.js";
import { gatherIncidents } from "../render/page/gather-history.js";
import { renderIncidents } from "../render/page/incidents.js";
import { renderWorkloads } from "../render/page/index.js";
import { renderMember } from "../render/page/one-member.js";
import { SCRIPT } from "../render/page/script.js";
import { ICON, STYLE } from "../render/page/style.js";
import type { Common } from "../render/page/view.js";
import { forAsker } from "./own-words.js";
import { type PageQuery, parsePageQuery } from "./page-query.js";
import { type Problem, requirePicture } from "./problem.js";
import { DEFAULT_LIMIT } from "./query.js";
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
const NAMESPACES_OFFERED = 500;

function sendPage(response: Response, page: string): void {
  response.set({ "Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer" }).type("html").send(page);
}

/** They hold nothing of the cluster, and a page that waits or refuses needs them too. */
export function pageAssets(): Router {
  const router = Router({ strict: true });
  for (const [name, content] of Object.entries(ASSETS)) {
    router.get(`/${name}`, (_request, response) => {
      response.type(name).send(content);
    });
  }
  return router;
}

/** Answers a problem with a page, if it is the page that was asked for, or a browser has asked for no route at all. */
export function refuseWithPage(request: Request, response: Response, { status, message }: Problem): boolean {
  const isAstray = status === 404 && request.route === undefined && request.accepts("json", "html") === "html";
  if (request.path !== "/" && !isAstray) return false;
  const root = "../".repeat(request.path.split("/").length - 2) || "./";
  sendPage(response, renderRefusal(status, isAstray ? "holdup has nothing at this address." : message, root));
  return true;
}

async function render(sources: Sources, asked: PageQuery, common: Common, response: Response): Promise<string> {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- `view` is no filter
  const { view, show, member, ...filters } = asked.query;
  const query = { ...filters, visible: visibleTo(response) };
  if (asked.view === "incidents") return renderIncidents(gatherIncidents(sources.history, query, show), common);
  if (asked.view === "culprits")
    return renderCulprits(sources.model.culprits({ ...query, limit: DEFAULT_LIMIT }), common);
  if (member === undefined)
    return renderWorkloads(await forAsker(response, gatherWorkloads(sources, query, show)), common);

  const [namespace, ...more] = query.namespace ?? [];
  if (namespace === undefined || more.length > 0) throw new QueryError("member: give one namespace with it.");
  const found = await forAsker(response, gatherMember(sources, namespace, member, query));
  if (!(found.member ?? found.departed ?? found.workload ?? found.recent?.total)) response.status(404);
  return renderMember(found, common);
}

/** `notice` says, for one, that this is a demo or a file. */
export function pageRoutes(sources: Sources, notice?: string): Router {
  const { model } = sources;
  return Router({ strict: true }).get("/", async (request, response) => {
    const asked = parsePageQuery(request);
    const reach = { namespace: asked.query.namespace, visible: visibleTo(response) };
    requireVisible(response, reach.namespace);
    requirePicture(model, reach);
    const common = {
      notices: [...(notice ? [notice] : []), ...asked.notes],
      freshness: withAccessCaveats(response, model.freshness(reach)),
      filters: asked.filters,
      namespaces: model
        .namespaces()
        .filter((name) => reach.visible?.has(name) ?? true)
        .slice(0, NAMESPACES_OFFERED),
    };
    sendPage(response, await render(sources, asked, common, response));
  });
}
