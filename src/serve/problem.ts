import { STATUS_CODES } from "node:http";
import type { ErrorRequestHandler } from "express";
import { QueryError } from "../model/queries.js";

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

function asProblem(error: unknown): Problem | undefined {
  if (error instanceof Problem) return error;
  if (error instanceof QueryError) return new Problem(400, error.message);
  if (error instanceof URIError) return new Problem(400, "The path has a % that does not begin a valid escape.");
  return undefined;
}

export function problemHandler(onBug: (error: unknown) => void): ErrorRequestHandler {
  return (error: unknown, _request, response, next) => {
    const known = asProblem(error);
    if (!known) onBug(error);
    if (response.headersSent) {
      next(error);
      return;
    }
    const { status, message, headers } = known ?? new Problem(500, "holdup failed. Its log has the details.");
    const body = { type: "about:blank", title: STATUS_CODES[status], status, detail: message };
    response
      .status(status)
      .set(headers)
      .type("application/problem+json")
      .send(`${JSON.stringify(body)}\n`);
  };
}
