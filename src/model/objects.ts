export function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An own entry of a map whose keys come from the cluster. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return map && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** For keys that never recur, such as UIDs. In a plain object, V8 would make and keep a new shape for each. */
export function dictionary<T>(): Record<string, T> {
  return Object.create(null) as Record<string, T>;
}
