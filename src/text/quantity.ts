const POWERS: ReadonlyMap<string, number> = new Map([
  ["", 1],
  ...["n", "u", "m"].map((unit, index) => [unit, 1000 ** (index - 3)] as const),
  ...["k", "M", "G", "T", "P", "E"].map((unit, index) => [unit, 1000 ** (index + 1)] as const),
  ...["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].map((unit, index) => [unit, 1024 ** (index + 1)] as const),
]);

/** Reads `500m`, `1.5Gi` or `1e3`. Gives undefined for anything else. */
export function parseQuantity(text: string): number | undefined {
  const [, digits, unit = ""] = /^(\+?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)([a-zA-Z]{0,2})$/.exec(text) ?? [];
  const amount = Number(digits) * (POWERS.get(unit) ?? NaN);
  return Number.isFinite(amount) ? amount : undefined;
}

/** Writes an amount as people write that resource: `500m`, `4`, `15.6Gi`. */
export function formatQuantity(resource: string, amount: number): string {
  if (/^(?:memory$|ephemeral-storage$|hugepages-)/.test(resource)) {
    const unit = ["Ti", "Gi", "Mi", "Ki"].find((each) => amount >= (POWERS.get(each) ?? Infinity)) ?? "";
    return `${Number((amount / (POWERS.get(unit) ?? 1)).toFixed(2))}${unit}`;
  }
  const millis = Math.round(amount * 1000);
  return millis % 1000 === 0 ? String(millis / 1000) : `${millis}m`;
}
