/** The plain values in a state file's lines. Text is cleaned again as it is read, since an earlier release knew fewer secrets. */
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { ALL_CAUSES, ALL_REASONS, BLOCKER_TYPES, STATES } from "../../model/vocabulary.js";
import { cleanImage, cleanMessage } from "../../text/redact.js";

/** A workload's members have the same messages, and cleaning one takes a tenth of a millisecond. */
export const cleaned = new LRUCache<string, string>({
  max: 1000,
  memoMethod: (text) =>
    cleanMessage(text.replace(/[^\s"]+/g, (word) => (word.includes("@") ? cleanImage(word) : word))),
});

export const name = z.string();
export const text = z.string().transform((value) => cleaned.memo(value));
export const number = z.number();
export const flag = z.boolean();
export const labels = z.record(name, name).readonly();
export const list = <Item extends z.ZodType>(item: Item): z.ZodReadonly<z.ZodArray<Item>> => z.array(item).readonly();
/** JSON writes Infinity as null. */
export const threshold = number.nullable().transform((value) => value ?? Infinity);

// A word that a later release has added reads as the vaguest one that this release has.
export const state = z.enum(STATES).catch("Starting");
export const type = z.enum(BLOCKER_TYPES).catch("Unready");
export const cause = z.enum(ALL_CAUSES).catch("Unknown");
export const byState = z.record(name, number).readonly();

export const ref = z.object({ group: name, kind: name, name });
export const objectRef = z.object({ kind: name, namespace: name.optional(), name });
export const reason = z.enum(ALL_REASONS);
