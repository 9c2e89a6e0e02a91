/** A map to sets that keeps no empty set. */
export class MultiMap<Key, Value> {
  private readonly sets = new Map<Key, Set<Value>>();

  add(key: Key, value: Value): void {
    const set = this.sets.get(key);
    if (set) set.add(value);
    else this.sets.set(key, new Set([value]));
  }

  delete(key: Key, value: Value): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
  }

  /** A copy, so the caller may change the map while it walks. */
  get(key: Key): Value[] {
    const set = this.sets.get(key);
    return set ? [...set] : [];
  }
}
