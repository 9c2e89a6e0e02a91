import compression from "compression";
import express, { type Express, type RequestHandler } from "express";
import type { History } from "../model/history.js";
import type { ReadModel } from "../model/queries.js";
import type { Access } from "./access.js";
import { gate } from "./gate.js";
import { openApi } from "./openapi.js";
import { pageRoutes } from "./page.js";
import { Problem, problemHandler } from "./problem.js";
import { dataRoutes, sendJson } from "./routes.js";
import { runbook } from "./runbook.js";

export interface AppOptions {
  readonly model: ReadModel;
  readonly history: History;
  readonly metrics: RequestHandler;
  readonly access: Access;
  readonly version: string;
  /** Tells readers of the page that they are not looking at a live cluster. */
  readonly notice?: string;
  readonly onBug: (error: unknown) => void;
}

const readOnly: RequestHandler = (request, response, next) => {
  response.set({ "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" });
  if (request.method !== "GET" && request.method !== "HEAD")
    throw new Problem(405, "holdup only answers GET.", { Allow: "GET, HEAD" });
  next();
};

const notFound: RequestHandler = () => {
  throw new Problem(
    404,
    "There is no such route. Try /members, /workloads, /culprits, /incidents or /metrics; /openapi.json describes all.",
  );
};

/** A request meets these in order, from the top. */
export function createApp({ model, history, metrics, access, version, notice, onBug }: AppOptions): Express {
  const whenReady: RequestHandler = (_request, _response, next) => {
    const reason = model.waitingFor();
    if (reason !== undefined)
      throw new Problem(503, `holdup has no full picture yet. ${reason}`, { "Retry-After": "2" });
    next();
  };
  const ok: RequestHandler = (_request, response) => void response.type("text").send("ok\n");

  return (
    express()
      .disable("x-powered-by")
      .disable("etag")
      .set("query parser", false)
      .use(readOnly)
      .get("/healthz", ok)
      .get("/readyz", whenReady, ok)
      .use(compression({ level: 1 }))
      .get("/openapi.json", (_request, response) => {
        sendJson(response, openApi(version));
      })
      .get("/runbook", runbook)
      // Scrapes have a gate of their own, so that readers of the other routes cannot blind the alerts.
      .get("/metrics", access.metrics.prepare, whenReady, gate(), access.metrics.confirm, metrics)
      .use(access.members.prepare, whenReady, gate(), access.members.confirm)
      .use(dataRoutes(model, history), pageRoutes(model, { notice }))
      .use(notFound, problemHandler(onBug))
  );
}
