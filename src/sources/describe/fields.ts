/** Readers for the ways in which kubectl describe writes a value. */
import type { Seconds } from "../../model/values.js";
import { time } from "../../resources/shared/values.js";
import { parseDuration } from "../../text/time.js";
import type { Field } from "./outline.js";

const YEAR = 365 * 86400;

export function find(fields: readonly Field[] | undefined, ...keys: string[]): Field | undefined {
  return fields?.find(({ key }) => keys.includes(key));
}

export function under(fields: readonly Field[] | undefined, ...keys: string[]): readonly Field[] {
  return find(fields, ...keys)?.children ?? [];
}

export function valueOf(fields: readonly Field[] | undefined, ...keys: string[]): string | undefined {
  const value = find(fields, ...keys)?.value;
  return !value || value === "<none>" || value === "<unset>" ? undefined : value;
}

export function numberOf(text: string | undefined): number | undefined {
  return text !== undefined && /^-?\d{1,10}$/.test(text) ? Number(text) : undefined;
}

function descendants({ children }: Field): Field[] {
  return children.flatMap((child) => [child, ...descendants(child)]);
}

/** A field's value and all the lines beneath it. */
export function itemsOf(field: Field | undefined): string[] {
  const items = field ? [field.value, ...descendants(field).map(({ text }) => text)] : [];
  return items.filter((item) => item !== "" && item !== "<none>");
}

/** Labels or a node selector. */
export function labelsOf(field: Field | undefined): Record<string, string> {
  const pairs = itemsOf(field).map((item) => /^([\w./-]+)=(\S*)$/.exec(item));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1] ?? "", pair[2] ?? ""]] : [])));
}

/** Those whose value is whole. A long value, or one of several lines, stands beneath its key, and may be shortened. */
export function annotationsOf(field: Field | undefined): Record<string, string> {
  if (!field) return {};
  const first = { text: field.value, indent: field.indent + field.text.length - field.value.length };
  const entries: { key: string; indent: number; isBeneath: boolean; lines: string[] }[] = [];
  for (const { text, indent } of [first, ...descendants(field)]) {
    const last = entries.at(-1);
    // Before 1.12 kubectl wrote `key=value`.
    const [, key, value] = /^([\w./-]+)(?::$|: |=)(.*)/.exec(text) ?? [];
    if (last?.isBeneath && indent > last.indent) last.lines.push(text);
    else if (key) entries.push({ key, indent, isBeneath: !value, lines: value ? [value] : [] });
  }
  const whole = entries.filter(({ lines }) => lines.length === 1 && !lines[0]?.endsWith("..."));
  return Object.fromEntries(whole.map(({ key, lines }) => [key, lines.join("")]));
}

export function quantitiesOf(fields: readonly Field[]): Record<"limits" | "requests", Record<string, string>> {
  const mapOf = (heading: string): Record<string, string> =>
    Object.fromEntries(under(fields, heading).map(({ key, value }) => [key, value]));
  return { limits: mapOf("Limits"), requests: mapOf("Requests") };
}

/** `Mon, 02 Jan 2006 15:04:05 -0700`. Go's zero time is in the year 1, which `Date` would read as 2001. */
export function dateOf(text = ""): Seconds | undefined {
  return /^\w{3}, \d\d? \w{3} 2\d{3} [\d:]{8} [+-]\d{4}$/.test(text) ? time(Date.parse(text) / 1000) : undefined;
}

/** Such as `5m12s` or `2y30d`. It is rounded down. `<invalid>` is a time ahead of kubectl's clock. */
export function ageOf(text = ""): number | undefined {
  if (text === "<invalid>") return 0;
  const [, years, rest = ""] = /^(?:(\d{1,2})y)?(.*)$/.exec(text) ?? [];
  const seconds = years && !rest ? 0 : parseDuration(rest);
  return seconds === undefined ? undefined : Number(years ?? 0) * YEAR + seconds;
}
