/**
 * Most strings in a list are the same few again: label keys, condition types, a workload's image. Finding the last one
 * with these bytes costs a third of making a new one, and V8 has its hash already.
 */
const SLOT_BITS = 10;
const MAX_LENGTH = 128;
const recent = new Array<string>(1 << SLOT_BITS).fill("");

/** From a few of the bytes, so that a string which is found is read only once. */
function slotOf(bytes: Buffer, start: number, end: number): number {
  const ends = (bytes[start] ?? 0) | ((bytes[end - 1] ?? 0) << 8);
  const middle = ((bytes[(start + end) >> 1] ?? 0) << 16) | ((end - start) << 24);
  return Math.imul(ends | middle, 0x9e3779b1) >>> (32 - SLOT_BITS);
}

/** Only in ASCII is a byte a character. */
function isSpelt(text: string, bytes: Buffer, start: number): boolean {
  for (let index = text.length - 1; index >= 0; index--) {
    const code = text.charCodeAt(index);
    if (code !== bytes[start + index] || code >= 0x80) return false;
  }
  return true;
}

/** It copies, so no string keeps a chunk of the stream alive. */
export function stringAt(bytes: Buffer, start: number, end: number): string {
  const length = end - start;
  if (length === 0) return "";
  if (length > MAX_LENGTH) return bytes.toString(undefined, start, end);
  const slot = slotOf(bytes, start, end);
  const known = recent[slot] ?? "";
  if (known.length === length && isSpelt(known, bytes, start)) return known;
  return (recent[slot] = bytes.toString(undefined, start, end));
}
