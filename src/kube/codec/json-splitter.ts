import { DecodeError } from "../errors.js";
import { MAX_OBJECT_BYTES, type Piece, type Splitter } from "./pieces.js";

const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

const ITEMS_KEY = /[{,]\s*"items"\s*:\s*$/;
/** Room for that key and any indentation. */
const KEY_WINDOW = 256;

/** The bytes of one piece, across chunks. */
class Collector {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(private readonly limit: number) {}

  add(bytes: Buffer): void {
    this.size += bytes.length;
    if (this.size > this.limit) this.parts = [];
    else if (bytes.length > 0) this.parts.push(bytes);
  }

  tail(): string {
    let text = "";
    for (let index = this.parts.length - 1; index >= 0 && text.length < KEY_WINDOW; index--) {
      text = (this.parts[index]?.subarray(-KEY_WINDOW).toString("latin1") ?? "") + text;
    }
    return text;
  }

  take(type: "item" | "document"): Piece {
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    if (size > this.limit) return { type: "oversize", size };
    return { type, bytes: parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts) };
  }
}

/**
 * Splits UTF-8 JSON documents, one after another, without parsing them. Each element of a document's `items` (or of
 * a document that is an array) is an `item`; the `document` follows them, with that array empty. So a list's `kind`
 * and `metadata` are known only after its items. Whether a piece is valid JSON is for `JSON.parse` to say.
 */
export class JsonSplitter implements Splitter {
  private depth = 0;
  /** The depth inside the array that is being split, or -1. */
  private itemsDepth = -1;
  private inString = false;
  private escaped = false;
  private readonly document: Collector;
  private readonly item: Collector;

  constructor(limit = MAX_OBJECT_BYTES) {
    this.document = new Collector(limit);
    this.item = new Collector(limit);
  }

  *push(chunk: Buffer): Generator<Piece> {
    let start = 0;
    for (let at = this.nextBoundary(chunk, 0); at < chunk.length; at = this.nextBoundary(chunk, at + 1)) {
      const byte = chunk[at];
      if (this.depth === this.itemsDepth) {
        this.item.add(chunk.subarray(start, at));
        start = byte === COMMA ? at + 1 : at;
        const piece = this.item.take("item");
        if (piece.type === "oversize" || piece.bytes.some((other) => other > SPACE)) yield piece;
        if (byte === COMMA) continue;
        this.itemsDepth = -1;
      }
      const opens = byte === OPEN_ARRAY || byte === OPEN_OBJECT;
      if (this.depth > 0) this.document.add(chunk.subarray(start, at));
      else if (!opens) throw new DecodeError("expected JSON, which begins with { or [");
      const splits = byte === OPEN_ARRAY && (this.depth === 0 || ITEMS_KEY.test(this.document.tail()));
      this.document.add(chunk.subarray(at, at + 1));
      start = at + 1;
      this.depth += opens ? 1 : -1;
      if (splits) this.itemsDepth = this.depth;
      if (this.depth === 0) yield this.document.take("document");
    }
    if (this.depth > 0) (this.itemsDepth < 0 ? this.document : this.item).add(chunk.subarray(start));
  }

  end(): void {
    if (this.depth > 0) throw new DecodeError("the JSON ends in the middle of a value");
  }

  /** Finds the next byte where a piece may begin or end, keeping count of the nesting in between. */
  private nextBoundary(chunk: Buffer, from: number): number {
    const top = Math.max(1, this.itemsDepth);
    const splitting = this.itemsDepth > 0;
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at] ?? 0;
      if (this.inString) at = this.endOfString(chunk, at);
      else if (byte <= SPACE) continue;
      else if (this.depth === 0) return at;
      else if (byte === QUOTE) this.inString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
        if (byte === OPEN_ARRAY && this.depth === 1 && !splitting) return at;
        this.depth++;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (this.depth === top) return at;
        this.depth--;
      } else if (byte === COMMA && this.depth === this.itemsDepth) return at;
    }
    return chunk.length;
  }

  private endOfString(chunk: Buffer, from: number): number {
    let at = this.escaped ? from + 1 : from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === BACKSLASH) at++;
      else if (byte === QUOTE) break;
      // Without this, one lost quote would turn the rest of a stream inside out.
      else if (byte === NEWLINE) throw new DecodeError("a JSON string is not closed on its line");
    }
    this.escaped = at > chunk.length;
    this.inString = at >= chunk.length;
    return at;
  }
}
