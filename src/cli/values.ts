/** Readers of one option's text. Each throws an error that says what to write. */
import { choose, quoted } from "../text/choices.js";
import { within } from "../model/errors.js";
import { parseDuration, parseInstant } from "../text/time.js";
import type { Address } from "../serve/listen.js";

export function duration(text: string): number {
  const seconds = parseDuration(text);
  if (seconds === undefined) throw new Error(`${quoted(text)} is not a duration, such as 90s, 5m or 1h30m`);
  return seconds;
}

export function durationOrNever(text: string): number {
  return text === "never" ? Infinity : duration(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new Error(`${quoted(text)} is not a whole number, such as 1000`);
  return Number(text);
}

export function address(text: string): Address {
  const [, bracketed, plain, port] = /^(?:(?:\[([\da-fA-F:.]+)\]|([\w.-]*)):)?(\d{1,5})$/.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535) {
    throw new Error(`${quoted(text)} is not HOST:PORT, such as 127.0.0.1:9464, or :9464 for all interfaces`);
  }
  const host = bracketed ?? plain ?? "127.0.0.1";
  return { host: host === "" ? undefined : host, port: Number(port) };
}

/** An http or https address that paths can be added to: it ends without a slash. It goes into metrics, so it holds no password. */
export function baseAddress(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== url.origin + url.pathname)
    throw new Error("give an address such as https://holdup.example.com, with no user, query or fragment");
  return url.href.replace(/\/+$/, "");
}

export function namespaceName(text: string): string {
  if (!/^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/.test(text))
    throw new Error(`${quoted(text)} is not a namespace's name: use a-z, 0-9 and -`);
  return text;
}

export function labelKey(text: string): string {
  if (!/^(?:[a-z0-9][a-z0-9.-]{0,252}\/)?[A-Za-z0-9][\w.-]{0,62}$/.test(text)) {
    throw new Error(`${quoted(text)} is not a label's key, such as team or app.kubernetes.io/name`);
  }
  return text;
}

function instant(text: string): number {
  const at = parseInstant(text);
  if (at === undefined) throw new Error(`${quoted(text)} is not a time with its zone, such as 2026-03-09T00:35:00Z`);
  return at;
}

/** Reads an option that may be unset, and names it in any error. */
export function named<T>(name: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  return text === undefined ? undefined : within(name, () => parse(text));
}

/** Reads an option that takes any of these words, with commas between. */
export function namedWords<T extends string>(
  name: string,
  text: string | undefined,
  choices: readonly T[],
): T[] | undefined {
  return named(name, text, (all) => all.split(",").map((each) => choose(each.trim(), choices)));
}

/** Reads `--now`, which means something only for the file named by `--from`. */
export function momentOf(now: string | undefined, from: string | undefined): number | undefined {
  const at = named("--now", now, instant);
  if (from === undefined && at !== undefined)
    throw new Error("--now goes with --from: a cluster is always seen as it is now.");
  return at;
}
