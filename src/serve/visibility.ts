import type { Response } from "express";
import type { Freshness } from "../model/answers.js";
import type { Filter } from "../model/queries.js";
import { Problem } from "./problem.js";

export const MEMBERS_GROUP = "holdup.dev";

export type AccessCaveats = Pick<Freshness, "accessAsOf" | "accessIncomplete">;

const restricted = new WeakMap<Response, { namespaces: ReadonlySet<string>; caveats: AccessCaveats }>();

export function restrict(response: Response, namespaces: ReadonlySet<string>, caveats: AccessCaveats = {}): void {
  restricted.set(response, { namespaces, caveats });
}

/** Has an answer say so if it may lack a namespace that the asker may see. */
export function withAccessCaveats<Answer extends Freshness>(response: Response, answer: Answer): Answer {
  return { ...restricted.get(response)?.caveats, ...answer };
}

/** The namespaces that the asker may see; undefined for all. */
export function visibleTo(response: Response): Filter["visible"] {
  return restricted.get(response)?.namespaces;
}

/** Refuses a namespace that was asked for by name, alike whether or not it exists. */
export function requireVisible(response: Response, namespaces: readonly string[] = []): void {
  const denied = namespaces.find((namespace) => visibleTo(response)?.has(namespace) === false);
  if (denied === undefined) return;
  throw new Problem(
    403,
    `You may not get members.${MEMBERS_GROUP} in namespace ${denied}. The role view there grants it.`,
  );
}
