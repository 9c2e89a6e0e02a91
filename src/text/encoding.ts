export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** How many of a file's first bytes `detectEncoding` looks at. */
export const SNIFFED_BYTES = 512;

/** Without a byte order mark, UTF-16 shows by its ASCII characters, whose high byte is zero. UTF-8 text has no zeros. */
export function detectEncoding(bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const pairs = Math.min(bytes.length, SNIFFED_BYTES) >> 1;
  let little = 0;
  let big = 0;
  for (let pair = 0; pair < pairs; pair++) {
    const [first, second] = bytes.subarray(pair * 2);
    if (first !== 0 && second === 0) little++;
    if (first === 0 && second !== 0) big++;
  }
  // UTF-16 may begin with a long comment in another script, whose only ASCII is its `#` and a line end.
  const strays = bytes[0] === 0 || bytes[1] === 0 ? Math.min(1, pairs / 4) : pairs / 4;
  if (Math.max(little, big) <= strays) return "utf-8";
  return little > big ? "utf-16le" : "utf-16be";
}

/** Reads UTF-8 or UTF-16 (which PowerShell's `>` writes), with or without a byte order mark. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes);
}
