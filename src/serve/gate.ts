import type { NextFunction, RequestHandler, Response } from "express";
import { acceptedSoFar } from "./connections.js";
import { tooBusy } from "./problem.js";

const MAX_WAITING = 256;
const MAX_WAIT_MS = 30_000;
/** Each answer under way may hold some megabytes. */
const MAX_ANSWERING = 8;
/** A client that has been reading for this long gives up its place when others wait. */
const PATIENCE_MS = 5000;
const RETRY_MS = 20;
/** Enough to empty the listen backlog of 511. Past it one request goes through, so that a flood cannot stop all answers. */
const MAX_TURNS_YIELDED = 512;

interface Waiter {
  readonly since: number;
  readonly next: NextFunction;
}

/**
 * Lets one request through in each turn of the event loop, so that the watch and the probes run between any two,
 * and bounds the answers that slow readers can keep in memory.
 */
export function gate(): RequestHandler {
  const waiting = new Map<Response, Waiter>();
  const answering = new Map<Response, number>();
  let armed = false;
  let accepted = 0;
  let turnsYielded = 0;

  function arm(delayMs: number): void {
    if (armed || waiting.size === 0) return;
    armed = true;
    if (delayMs > 0) setTimeout(() => setImmediate(turn), delayMs);
    else setImmediate(turn);
  }

  /**
   * libuv accepts one connection in each turn. With an answer in each turn too, a probe that connects behind
   * 100 readers would wait for their answers before it is even read.
   */
  function yieldsToNewConnections({ req }: Response): boolean {
    const before = accepted;
    accepted = acceptedSoFar(req);
    turnsYielded = accepted !== before && turnsYielded < MAX_TURNS_YIELDED ? turnsYielded + 1 : 0;
    return turnsYielded > 0;
  }

  function refuseOverdue(now: number): void {
    for (const [response, { since, next }] of waiting) {
      if (now - since <= MAX_WAIT_MS) return;
      waiting.delete(response);
      next(tooBusy());
    }
  }

  /** One whose answer has not begun is waiting for holdup, and that time is not held against it. */
  function cutOffSlowReaders(now: number): void {
    for (const [response, since] of answering) {
      if (!response.headersSent) answering.set(response, now);
      else if (now - since > PATIENCE_MS) response.destroy();
    }
  }

  function turn(): void {
    armed = false;
    const now = performance.now();
    refuseOverdue(now);
    const [first] = waiting;
    if (!first) return;
    if (answering.size >= MAX_ANSWERING) {
      cutOffSlowReaders(now);
      arm(RETRY_MS);
      return;
    }
    const [response, { next }] = first;
    if (!yieldsToNewConnections(response)) {
      waiting.delete(response);
      answering.set(response, now);
      next();
    }
    arm(0);
  }

  return (request, response, next) => {
    // Its `close` may be past, and then nothing would give its place back.
    if (request.socket.destroyed) return;
    if (waiting.size >= MAX_WAITING) throw tooBusy();
    waiting.set(response, { since: performance.now(), next });
    response.once("close", () => {
      waiting.delete(response);
      answering.delete(response);
    });
    arm(0);
  };
}
