/** Options for an `LRUCache` that takes room as it fills. With `max` it would take all of it at the start. */
export function growingTo(entries: number): { readonly maxSize: number; readonly sizeCalculation: () => number } {
  return { maxSize: entries, sizeCalculation: () => 1 };
}
