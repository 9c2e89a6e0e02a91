/** Readers for values that may be missing or of the wrong type. Protobuf writes "" where JSON writes nothing. */
import { isObject } from "../../model/objects.js";
import type { Labels, Seconds } from "../../model/values.js";
import { cleanImage, cleanMessage, truncate, withoutControls } from "../../text/redact.js";
import { sharer, shareText, TextPool } from "./share.js";

export type Raw = Readonly<Record<string, unknown>>;

export const NO_ITEMS: readonly never[] = Object.freeze([]);
export const NO_FIELDS: Readonly<Record<string, never>> = Object.freeze({});

/** Kubernetes' own names end at 253 characters, and label keys at 317. */
export const MAX_NAME_LENGTH = 512;
/** 2001 and 2100. Outside them a time comes from an unset clock or a zero value. */
const EARLIEST = 978_307_200;
const LATEST = 4_102_444_800;
const MAX_INT32 = 2 ** 31 - 1;

/** For code that has no field table. A slimmer has no need of it, and would lose its compile-time check. */
export function object(value: unknown): Raw {
  return isObject(value) ? value : NO_FIELDS;
}

/** Mapping last gives an array with no spare capacity; `filter` and `push` leave room for 17 items. */
export function mapAll<From, To>(items: readonly From[] | undefined, convert: (item: From) => To): readonly To[] {
  return items === undefined || items.length === 0 ? NO_ITEMS : items.map(convert);
}

/**
 * Adds fields that most records lack, unless all of them are undefined. Each takes eight bytes even then. All are added
 * or none, so that a kind's records have two shapes in V8 and no more.
 */
export function withRare<Always extends object, Rare extends object>(
  always: Always,
  rare: Rare,
): Always & Partial<Rare> {
  for (const name in rare) if (rare[name] !== undefined) return Object.assign(always, rare);
  return always;
}

export function joined<Item>(first: readonly Item[] | undefined, second: readonly Item[] | undefined): readonly Item[] {
  return first && second ? first.concat(second) : (first ?? second ?? NO_ITEMS);
}

/** A name or other short text, on one line. */
export function text(value: unknown): string | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  if (value.length <= MAX_NAME_LENGTH && !/[^ -~]/.test(value)) return value;
  return truncate(withoutControls(value).replaceAll("\n", " "), MAX_NAME_LENGTH) || undefined;
}

/** Short text that many objects repeat, such as a namespace or a reason. */
export function word(value: unknown): string | undefined {
  // Older kubelets write a runtime's whole error as a container's reason.
  const found = text(typeof value === "string" && value.includes(" ") ? message(value) : value);
  return found === undefined ? undefined : shareText(found);
}

export function texts(value: unknown): readonly string[] {
  if (!Array.isArray(value)) return NO_ITEMS;
  const found = value.map(text).filter((item) => item !== undefined);
  return mapAll(found, (item) => item);
}

/** Only what has been cleaned is in here, so a message that is found needs no cleaning. */
const messages = new TextPool();

export function message(value: unknown): string | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  const known = messages.find(value);
  if (known !== undefined) return known;
  const clean = cleanMessage(value);
  return messages.find(clean) ?? messages.add(clean);
}

export function image(value: unknown): string | undefined {
  // Nearly every image has no login, and is then found among the messages without being cleaned again.
  return text(typeof value === "string" && /@(?!sha256:\w+$)|%40/.test(value) ? cleanImage(value) : message(value));
}

export function integer(value: unknown): number | undefined {
  // `| 0` makes V8 store a small integer in place, not a boxed number.
  return typeof value === "number" && Math.abs(value) <= MAX_INT32 ? value | 0 : undefined;
}

export function count(value: unknown): number | undefined {
  const found = integer(value);
  return found !== undefined && found >= 0 ? found : undefined;
}

/** From RFC 3339 text, from a YAML parser's Date, or from the seconds that the protobuf decoder gives. */
export function time(value: unknown): Seconds | undefined {
  let seconds = NaN;
  if (typeof value === "number") seconds = value;
  else if (value instanceof Date) seconds = value.getTime() / 1000;
  else if (typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]/.test(value)) seconds = Date.parse(value) / 1000;
  if (!(seconds >= EARLIEST && seconds < LATEST)) return undefined;
  return integer(seconds) ?? Math.floor(seconds);
}

/** YAML reads `cpu: 1` as a number and `enabled: true` as a boolean. */
export function scalar(value: unknown): string | undefined {
  if (typeof value === "string") return text(value) ?? "";
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}

/** Labels, a selector or quantities. Not yet shared. */
export function stringMap(value: unknown): Labels {
  if (!isObject(value)) return NO_FIELDS;
  const map: Record<string, string> = {};
  for (const rawKey of Object.keys(value)) {
    const key = text(rawKey);
    const item = scalar(value[rawKey]);
    // Assigning a string to __proto__ does nothing, and Kubernetes allows no such key.
    if (key !== undefined && item !== undefined) map[key] = item;
  }
  return map;
}

const shareLabels = sharer<Labels>();

export function labels(value: unknown): Labels {
  return isObject(value) ? shareLabels(stringMap(value)) : NO_FIELDS;
}
