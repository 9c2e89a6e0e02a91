import type { TimeBound } from "../model/history.js";
import { quoted } from "./choices.js";
import { parseDuration, parseInstant } from "./time.js";

/** Reads a time, or a duration that counts back from now. */
export function parseTimeBound(text: string): TimeBound {
  // In a query, the + before a zone arrives as a space.
  const [ago, at] = [parseDuration(text), parseInstant(text.replace(/(?<=:\d\d(?:\.\d+)?) (?=\d\d:\d\d$)/, "+"))];
  if (ago !== undefined) return { ago: Math.round(ago) };
  if (at !== undefined) return { at };
  throw new Error(
    `${quoted(text)} is neither a duration, such as 12h or 7d, nor a time with its zone, such as 2026-03-09T00:35:00Z`,
  );
}
