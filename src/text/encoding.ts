import Encoding from "encoding-japanese";

/**
 * How many of a file's first bytes `decoderFor` needs. YAML and JSON begin with a byte order mark or with an ASCII
 * character, so the first character tells the encoding (YAML 1.2, section 5.2).
 */
export const SNIFFED_BYTES = 2;

/** Reads UTF-8 or UTF-16 (which PowerShell's `>` writes), with or without a byte order mark. The mark is dropped. */
export function decoderFor(head: Uint8Array): InstanceType<typeof TextDecoder> {
  const found = Encoding.detect(head.subarray(0, SNIFFED_BYTES), ["UTF16LE", "UTF16BE"]);
  return new TextDecoder(found ? found.replace("UTF", "UTF-") : "UTF-8");
}

export function decodeText(bytes: Uint8Array): string {
  return decoderFor(bytes).decode(bytes);
}
