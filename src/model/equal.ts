type Fields = Record<string, unknown>;

/**
 * Compares JSON-like values. Node's isDeepStrictEqual is too slow for every change, and fast-deep-equal calls a label named
 * `valueOf` or `toString`.
 */
export function equal(left: unknown, right: unknown): boolean {
  if (typeof left !== "object" || typeof right !== "object" || left === null || right === null) return left === right;
  if (left === right) return true;
  if (Array.isArray(left) || Array.isArray(right)) {
    if (!Array.isArray(left) || !Array.isArray(right) || left.length !== right.length) return false;
    for (let index = 0; index < left.length; index++) if (!equal(left[index], right[index])) return false;
    return true;
  }
  const others = Object.keys(right);
  let index = 0;
  // Within `for...in`, V8 reads a field by its position and need not look up its name.
  for (const name in left) {
    if (name !== others[index++] && !Object.hasOwn(right, name)) return false;
    if (!equal((left as Fields)[name], (right as Fields)[name])) return false;
  }
  return index === others.length;
}
