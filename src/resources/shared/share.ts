/**
 * Makes equal values one value. The pods of a workload have the same spec, labels and owner, which together are
 * several times the size of the rest of a record. All pools are bounded: a miss costs memory, never correctness.
 */
import { LRUCache } from "lru-cache";
import { equal } from "../../model/equal.js";
import { growingTo } from "../../model/lru.js";

type Fields = Record<string, unknown>;
/** By hash. The references are weak, so that a pool keeps nothing of a deleted workload. */
type Pool = LRUCache<number, WeakRef<object>>;

/** 15,000 workloads have a spec, labels and two owner references each. */
const wholes: Pool = new LRUCache(growingTo(65_535));
/** What different workloads have in common, such as tolerations and requests. */
const parts: Pool = new LRUCache({ max: 2048 });
/** Room for the names of 5,000 nodes and as many namespaces. */
const GENERATION_BYTES = 1 << 20;
const ENTRY_BYTES = 64;

/** Keeps the strings that were used lately. Two generations cost a lookup less than the order of an LRU cache would. */
export class TextPool {
  private young = new Map<string, string>();
  private old = new Map<string, string>();
  private size = 0;

  find(value: string): string | undefined {
    return this.young.get(value) ?? this.promote(value);
  }

  add(value: string): string {
    this.size += value.length + ENTRY_BYTES;
    if (this.size > GENERATION_BYTES)
      [this.old, this.young, this.size] = [this.young, new Map<string, string>(), value.length];
    this.young.set(value, value);
    return value;
  }

  private promote(value: string): string | undefined {
    const known = this.old.get(value);
    return known === undefined ? undefined : this.add(known);
  }
}

const strings = new TextPool();

export function shareText(value: string): string {
  return strings.find(value) ?? strings.add(value);
}

/** A list brings a workload's pods one after another, so the last value is tried before anything is hashed. */
export function sharer<T extends object>(): (value: T) => T {
  let last: T | undefined;
  return (value) => (last = last !== undefined && equal(last, value) ? last : share(value));
}

/** Takes a freshly built JSON-like value, which the caller must not use afterwards. */
export function share<T extends object>(value: T): T {
  return shareIn(wholes, value);
}

function shareIn<T extends object>(pool: Pool, value: T): T {
  // Frozen values are the empty constants, which are shared already.
  if (Object.isFrozen(value)) return value;
  const key = hash(value, 0x811c9dc5 | 0);
  const known = pool.get(key)?.deref();
  if (known !== undefined && equal(known, value)) return known as T;
  const fields = value as Fields;
  for (const name of Object.keys(fields)) {
    const part = fields[name];
    if (typeof part === "string") fields[name] = shareText(part);
    else if (typeof part === "object" && part !== null) fields[name] = shareIn(parts, part);
  }
  pool.set(key, new WeakRef(value));
  return value;
}

const mix = (state: number, value: number): number => Math.imul(state ^ value, 0x01000193);

/** FNV-1a. */
function hash(value: unknown, seed: number): number {
  let state = mix(seed, 1);
  if (typeof value === "string") {
    for (let index = 0; index < value.length; index++) state = mix(state, value.charCodeAt(index));
  } else if (Array.isArray(value)) {
    for (const item of value) state = hash(item, state);
  } else if (typeof value === "object") {
    for (const name in value) state = hash((value as Fields)[name], mix(state, name.length));
  } else if (value !== undefined) {
    state = mix(state, Number(value));
  }
  return state;
}
