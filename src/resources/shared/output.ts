/** How records hold a program's own words. */
import { type Output, SERVERS } from "../../model/output.js";
import { REASONS } from "../../model/vocabulary.js";
import type { Schema } from "./schema.js";

const CLASSES = REASONS.Program.filter((reason) => reason !== "ProgramError" && reason !== "ProgramWaits");

export const outputSchema: Schema<Output> = (kit) =>
  kit.object({
    line: kit.outputLine,
    tone: kit.literal("failure", "wait", "neutral"),
    reason: kit.literal(...CLASSES).optional(),
    host: kit.name.optional(),
    port: kit.count.optional(),
    connection: kit.literal("refused", "timedOut", "untrusted").optional(),
    server: kit.literal(...SERVERS).optional(),
    listens: kit.list(kit.object({ port: kit.count, loopback: kit.flag.optional() })).optional(),
  });
