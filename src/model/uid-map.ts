/** At a million entries, the largest part then has about 30,000. */
const PARTS = 128;

/** Any key gets a part. Those that begin with a UID spread out, because its characters are random. */
function partOf(key: string): number {
  return (key.charCodeAt(0) * 11 + key.charCodeAt(3)) & (PARTS - 1);
}

/**
 * A map that may have an entry for every pod. A `Map` that is full copies all its entries at once, which holds the event
 * loop for 0.3 s at a million. This one is made of many, so it copies a few at a time. It keeps no order of insertion.
 */
export class UidMap<Value> {
  private readonly parts = new Array<Map<string, Value> | undefined>(PARTS);
  private count = 0;

  get size(): number {
    return this.count;
  }

  get(key: string): Value | undefined {
    return this.parts[partOf(key)]?.get(key);
  }

  set(key: string, value: Value): void {
    const part = (this.parts[partOf(key)] ??= new Map());
    const before = part.size;
    this.count += part.set(key, value).size - before;
  }

  delete(key: string): void {
    if (this.parts[partOf(key)]?.delete(key)) this.count--;
  }

  *values(): Generator<Value> {
    for (const part of this.parts) if (part) yield* part.values();
  }
}
