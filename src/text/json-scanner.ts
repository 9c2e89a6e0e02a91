/**
 * Finds where one JSON value, and each item of its list, begins and ends, as the bytes arrive. It follows only quotes
 * and brackets: whether a piece is valid is for a parser to say.
 */

const NEWLINE = 0x0a;
const SPACE = 0x20;
const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** The key is bare in `kubectl get -o kyaml`, which has JSON's brackets and quotes. */
const ITEMS_KEY = /(?:(?<!\\)"items"|\bitems)\s*:\s*$/;
/** Room for that key and any indentation. */
const KEY_WINDOW = 256;

/** An `item` is an element of the value's `items`, or of a value that is an array. The `document` is all the rest. */
export type Role = "item" | "document";

export type Stop =
  /** The item or the document is whole. An empty list gives one blank item. */
  | "complete"
  | "start of list"
  | "end of first line"
  /** A line ended inside a string. The string counts as closed, so that a lost quote spoils only its own line. */
  | "unclosed string"
  | "end of chunk";

/** A stretch of a chunk, from where the scan began. The spans of an item or a document add up to all of it. */
export interface Span {
  readonly role: Role;
  readonly end: number;
  /** Where the next scan begins: at `end`, or past the comma that is there. */
  readonly next: number;
  readonly stop: Stop;
  /** Where the item or the document begins. */
  readonly line: number;
}

export class JsonScanner {
  /** The line that scanning has reached. */
  line: number;
  readonly #firstLine: number;
  /** The line of the current item's opening bracket, or else the line where the item before it ended. */
  #itemLine: number;
  #depth = 0;
  /** The depth just inside the list while that is open, else 0. */
  #listDepth = 0;
  #inString = false;
  /** The chunk ended with a backslash inside a string. */
  #escaped = false;
  /** The document's latest text, since a key may come in an earlier scan than its bracket. */
  #tail = "";

  constructor(firstLine = 1) {
    this.line = this.#itemLine = this.#firstLine = firstLine;
  }

  get inList(): boolean {
    return this.#listDepth > 0;
  }

  /** The first scan must start at the value's opening bracket, and none may follow the complete document. */
  scan(bytes: Buffer, start: number): Span {
    for (let at = start; at < bytes.length; at++) {
      // A string that the last chunk left open goes on as if its quote stood here.
      const resumed = this.#inString;
      switch (resumed ? QUOTE : bytes[at]) {
        case QUOTE:
          at = this.#endOfString(bytes, resumed ? at : at + 1);
          if (at === bytes.length || bytes[at] === QUOTE) break;
          this.line++;
          return this.#pause(bytes, start, at + 1, "unclosed string");
        case SPACE:
          // Most of an indented file is spaces, which this spares the comparisons below.
          break;
        case NEWLINE:
          if (this.line++ === this.#firstLine) return this.#pause(bytes, start, at + 1, "end of first line");
          break;
        case COMMA:
          if (this.#depth === this.#listDepth) return this.#endItem(at, at + 1);
          break;
        case OPEN_OBJECT:
          if (this.#depth++ === this.#listDepth) this.#itemLine = this.line;
          break;
        case OPEN_ARRAY:
          if (this.#depth++ === this.#listDepth) this.#itemLine = this.line;
          if (this.inList || !this.#opensList(bytes, start, at)) break;
          this.#listDepth = this.#depth;
          this.#tail = "";
          return this.#span("document", at + 1, "start of list");
        case CLOSE_OBJECT:
        case CLOSE_ARRAY:
          if (this.#depth === this.#listDepth) {
            // The bracket belongs to the document, so the next scan reads it again.
            this.#listDepth = 0;
            return this.#endItem(at, at);
          }
          if (--this.#depth === 0) return this.#span("document", at + 1, "complete");
      }
    }
    return this.#pause(bytes, start, bytes.length, "end of chunk");
  }

  /** Finds the closing quote or the end of the line, or else gives the number of bytes. */
  #endOfString(bytes: Buffer, start: number): number {
    let at = this.#escaped && bytes[start] !== NEWLINE ? start + 1 : start;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === QUOTE || byte === NEWLINE) break;
      if (byte === BACKSLASH && bytes[at + 1] !== NEWLINE) at++;
    }
    this.#escaped = at > bytes.length;
    this.#inString = at >= bytes.length;
    return Math.min(at, bytes.length);
  }

  #opensList(bytes: Buffer, start: number, bracket: number): boolean {
    return this.#depth === 1 || (this.#depth === 2 && ITEMS_KEY.test(this.#textBefore(bytes, start, bracket)));
  }

  #textBefore(bytes: Buffer, start: number, end: number): string {
    return (this.#tail + bytes.toString("latin1", Math.max(start, end - KEY_WINDOW), end)).slice(-KEY_WINDOW);
  }

  #pause(bytes: Buffer, start: number, end: number, stop: Stop): Span {
    if (!this.inList) this.#tail = this.#textBefore(bytes, start, end);
    return this.#span(this.inList ? "item" : "document", end, stop);
  }

  #endItem(end: number, next: number): Span {
    const span = this.#span("item", end, "complete", next);
    this.#itemLine = this.line;
    return span;
  }

  #span(role: Role, end: number, stop: Stop, next = end): Span {
    return { role, end, next, stop, line: role === "item" ? this.#itemLine : this.#firstLine };
  }
}

/** Text as one byte for each UTF-16 unit, so that a place in the bytes is the same place in the text. */
export function scannable(text: string): Buffer {
  // Latin-1 keeps only the low byte, which could be that of a quote or a bracket.
  return Buffer.from(text.replace(/[\u0100-\uffff]/g, "?"), "latin1");
}
