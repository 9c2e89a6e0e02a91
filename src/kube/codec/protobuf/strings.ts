/**
 * Most strings in a list are the same few again: label keys, condition types, a workload's image. Finding the last one
 * with these bytes costs a third of making a new one, and V8 has its hash already.
 */
const SLOTS = 4096;
const MAX_LENGTH = 64;
const recent = new Array<string>(SLOTS).fill("");

function isSpelt(text: string, bytes: Buffer, start: number): boolean {
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) !== bytes[start + index]) return false;
  return true;
}

/** It copies, so no string keeps a chunk of the stream alive. */
export function stringAt(bytes: Buffer, start: number, end: number): string {
  const length = end - start;
  if (length === 0) return "";
  if (length > MAX_LENGTH) return bytes.toString(undefined, start, end);
  let hash = 0;
  let bits = 0;
  for (let index = start; index < end; index++) {
    const byte = bytes[index] ?? 0;
    hash = (Math.imul(hash, 31) + byte) | 0;
    bits |= byte;
  }
  // Only in ASCII is a byte a character.
  if (bits >= 0x80) return bytes.toString(undefined, start, end);
  const slot = hash & (SLOTS - 1);
  const known = recent[slot] ?? "";
  if (known.length === length && isSpelt(known, bytes, start)) return known;
  return (recent[slot] = bytes.toString("latin1", start, end));
}
