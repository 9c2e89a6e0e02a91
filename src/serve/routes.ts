/** The JSON routes. */
import { type Response, Router } from "express";
import type { History } from "../model/history.js";
import type { ReadModel } from "../model/queries.js";
import { renderMembers } from "../render/table.js";
import { forAsker } from "./own-words.js";
import { Problem, requirePicture } from "./problem.js";
import {
  CULPRIT_PARAMETERS,
  DEFAULT_LIMIT,
  INCIDENT_PARAMETERS,
  MEMBER_PARAMETERS,
  parseQuery,
  WORKLOAD_PARAMETERS,
} from "./query.js";
import { requireVisible, visibleTo, withAccessCaveats } from "./visibility.js";

export function sendJson(response: Response, body: object): void {
  response.type("json").send(`${JSON.stringify(body)}\n`);
}

export function dataRoutes(model: ReadModel, history: History): Router {
  const router = Router();

  function scoped<Query extends { readonly namespace?: readonly string[] }>(
    query: Query,
    response: Response,
  ): Query & { limit: number } {
    requireVisible(response, query.namespace);
    const whole = { limit: DEFAULT_LIMIT, ...query, visible: visibleTo(response) };
    requirePicture(model, whole);
    return whole;
  }

  router.get("/members", async (request, response) => {
    const { format = "json", ...query } = parseQuery(request, MEMBER_PARAMETERS);
    const asked = scoped(query, response);
    const answer = await forAsker(
      response,
      withAccessCaveats(response, { ...model.members(asked), ...model.halted(asked) }),
    );
    if (format === "json") sendJson(response, answer);
    else response.type("text").send(renderMembers(answer, { wide: format === "wide" }));
  });

  router.get("/members/:namespace/:name", async (request, response) => {
    const { namespace, name } = request.params;
    parseQuery(request, {});
    const reach = scoped({ namespace: [namespace] }, response);
    const member = model.member(namespace, name, visibleTo(response));
    if (!member)
      throw new Problem(
        404,
        `There is no member ${namespace}/${name}. If it was deleted while blocked, /members?departed=true has it.`,
      );
    sendJson(response, await forAsker(response, { ...model.freshness(reach), ...member }));
  });

  router.get("/workloads", async (request, response) => {
    const answer = model.workloads(scoped(parseQuery(request, WORKLOAD_PARAMETERS), response));
    sendJson(response, await forAsker(response, withAccessCaveats(response, answer)));
  });

  router.get("/workloads/:namespace/:kind/:name", async (request, response) => {
    const { namespace, kind, name } = request.params;
    parseQuery(request, {});
    const reach = scoped({ namespace: [namespace] }, response);
    const workload = model.workload(namespace, kind, name, visibleTo(response));
    if (!workload)
      throw new Problem(404, `There is no ${kind} ${name} in namespace ${namespace}. /workloads lists what there is.`);
    const startup = history.startup(namespace, workload);
    sendJson(response, await forAsker(response, { ...model.freshness(reach), ...workload, startup }));
  });

  router.get("/culprits", (request, response) => {
    const answer = model.culprits(scoped(parseQuery(request, CULPRIT_PARAMETERS), response));
    sendJson(response, withAccessCaveats(response, answer));
  });

  router.get("/incidents", (request, response) => {
    const answer = history.incidents(scoped(parseQuery(request, INCIDENT_PARAMETERS), response));
    sendJson(response, withAccessCaveats(response, answer));
  });

  return router;
}
