/** What a recording's lines must be. Text is cleaned as slimming cleans it, since anyone may have edited the file. */
import { z } from "zod";
import type { Change, TimedChange } from "../../resources/changes.js";
import type { Json } from "../../model/values.js";
import { BUILT_IN_RESOURCES, type ClusterRecord } from "../../resources/index.js";
import { EXCERPT_SCHEMAS } from "../../resources/excerpts/index.js";
import { customSchema } from "../../resources/shared/custom.js";
import { identityShape } from "../../resources/shared/meta.js";
import type { Kit } from "../../resources/shared/schema.js";
import { share, shareText } from "../../resources/shared/share.js";
import { text as cleanName } from "../../resources/shared/values.js";
import { cleanOutputLine } from "../../text/output/index.js";
import { cleanImage, cleanMessage } from "../../text/redact.js";

const END_OF_9999 = 253_402_300_799;

const name = z.string().transform((value) => cleanName(value) ?? "");
const message = z.string().transform((value) => shareText(cleanMessage(value)));
const seconds = z.number().min(0).max(END_OF_9999);

/** Bounded in depth, as slimming bounds it, so that nothing that walks it can overflow the stack. */
function json(depth: number): z.ZodType<Json> {
  const leaves = [message, z.number(), z.boolean(), z.null()] as const;
  if (depth === 0) return z.union(leaves);
  const child = json(depth - 1);
  return z.union([...leaves, z.array(child), z.record(name, child)]);
}

const kit: Kit = {
  object: (shape) => z.object(shape),
  list: (item) => z.array(item),
  literal: (...values) => z.literal(values),
  name,
  names: z.array(name),
  message,
  outputLine: z.string().transform((value) => cleanOutputLine(value)),
  image: z.string().transform((value) => shareText(cleanImage(value))),
  seconds,
  duration: z.number().min(0),
  integer: z.int(),
  count: z.int().min(0),
  flag: z.boolean(),
  labels: z.record(name, name).transform(share),
  annotations: z.record(name, message).transform(share),
  json,
};

/** Every record's schema is an object with literal fields, as zod needs here, though the kit's types do not say so. */
function unionBy(field: string, options: readonly z.ZodType<ClusterRecord>[]): z.ZodType<ClusterRecord> {
  return z.discriminatedUnion(field, options as unknown as [z.ZodObject]) as unknown as z.ZodType<ClusterRecord>;
}

/** Kinds that share a type of record, as controllers do, are told apart by its `kind`. */
function schemaOf(type: string): z.ZodType<ClusterRecord> {
  const options = BUILT_IN_RESOURCES.filter((each) => each.type === type).map(({ schema }) => schema(kit));
  const [only] = options;
  return only && options.length === 1 ? only : unionBy("kind", options);
}

const types = new Set(BUILT_IN_RESOURCES.map(({ type }) => type));
const excerpts = Object.values(EXCERPT_SCHEMAS).map((schema) => schema(kit));
const record = unionBy("type", [...Array.from(types, schemaOf), ...excerpts, customSchema(kit)]);

const scope = { resource: name, namespace: name };
const change: z.ZodType<Change> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("put"), resource: name, record }),
  z.object({ type: z.literal("delete"), resource: name, ...identityShape(kit) }),
  z.object({ type: z.literal("listing"), ...scope }),
  z.object({ type: z.literal("listed"), ...scope }),
  z.object({
    type: z.literal("source"),
    ...scope,
    status: z.enum(["up", "down", "forbidden", "absent"]),
    message: message.optional(),
  }),
  z.object({ type: z.literal("dropped"), ...scope }),
  z.object({ type: z.literal("synced") }),
]);

export const timedChange: z.ZodType<TimedChange> = z.object({ at: seconds, change });
