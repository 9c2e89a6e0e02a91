/** A program's own words are shown only to a reader who may read its log. */
import type { Response } from "express";
import type { Evidence } from "../model/blocker.js";
import { isObject } from "../model/objects.js";
import { isProgramsOwn } from "../model/vocabulary.js";

/** Whether the asker may read the logs of a namespace's pods. An empty namespace asks about all. */
export type MayReadLogs = (namespace: string) => Promise<boolean>;

/** One answer asks the API server about no more namespaces than this. In any others the words are withheld. */
const MOST_REVIEWS = 100;
const WITHHELD: Evidence = {
  source: "cluster",
  text: "The program's own words are shown only to those who may read its log.",
};

const askers = new WeakMap<Response, MayReadLogs>();

export function guardOwnWords(response: Response, mayReadLogs: MayReadLogs): void {
  askers.set(response, mayReadLogs);
}

/**
 * Copies an answer, with each item of a program's words passed through `replace`. It goes by the shape of the data and
 * not by a list of fields, so that a new field or route cannot let them through.
 */
function mapOwnWords<T>(value: T, replace: (words: Evidence, namespace: string) => Evidence, namespace = ""): T {
  if (Array.isArray(value)) return value.map((item: unknown) => mapOwnWords(item, replace, namespace)) as T;
  if (!isObject(value)) return value;
  if (typeof value.text === "string" && isProgramsOwn(value.source))
    return replace({ source: value.source, text: value.text }, namespace) as T;
  const within = typeof value.namespace === "string" ? value.namespace : namespace;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapOwnWords(each, replace, within)])) as T;
}

/** A review that fails counts as a no: the rest of the answer is still worth having. */
export async function forAsker<T extends object>(response: Response, answer: T): Promise<T> {
  const mayReadLogs = askers.get(response);
  if (!mayReadLogs) return answer;
  const namespaces = new Set<string>();
  mapOwnWords(answer, (words, namespace) => (namespaces.add(namespace), words));
  const isAllowed = (namespace: string): Promise<boolean> => mayReadLogs(namespace).catch(() => false);
  if (namespaces.size === 0 || (await isAllowed(""))) return answer;
  const asked = [...namespaces].slice(0, MOST_REVIEWS);
  const verdicts = await Promise.all(asked.map(isAllowed));
  const allowed = new Set(asked.filter((_, index) => verdicts[index]));
  return mapOwnWords(answer, (words, namespace) => (allowed.has(namespace) ? words : WITHHELD));
}
