import { STATUS_CODES } from "node:http";
import type { ErrorRequestHandler, Request, Response } from "express";
import { QueryError, type Reach, type ReadModel } from "../model/queries.js";

/** An answer in `application/problem+json`. Its message says what to change. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

export function tooBusy(): Problem {
  return new Problem(429, "Too many requests are waiting. Try again shortly.", { "Retry-After": "1" });
}

/** An empty answer about namespaces that have never been listed would pass for an all-clear. */
export function requirePicture(model: ReadModel, reach: Reach): void {
  const reason = model.waitingFor(reach);
  if (reason !== undefined)
    throw new Problem(503, `holdup has no picture of this namespace yet. ${reason}`, { "Retry-After": "2" });
}

function asProblem(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof QueryError) return new Problem(400, error.message);
  if (error instanceof URIError) return new Problem(400, "The path has a % that does not begin a valid escape.");
  return undefined;
}

/** `sendsItself` gets the first chance to write the body, and says whether it has. */
export function problemHandler(
  onBug: (error: unknown) => void,
  sendsItself: (request: Request, response: Response, problem: Problem) => boolean,
): ErrorRequestHandler {
  return (error: unknown, request, response, next) => {
    const known = asProblem(error);
    if (!known) onBug(error);
    if (response.headersSent) {
      next(error);
      return;
    }
    const problem = known ?? new Problem(500, "holdup failed. Its log has the details.");
    const { status, message, headers } = problem;
    if (sendsItself(request, response.status(status).set(headers), problem)) return;
    const body = { type: "about:blank", title: STATUS_CODES[status], status, detail: message };
    response.type("application/problem+json").send(`${JSON.stringify(body)}\n`);
  };
}
