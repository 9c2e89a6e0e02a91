import { JsonScanner, type Role } from "../../text/json-scanner.js";
import { DecodeError } from "../errors.js";
import { MAX_OBJECT_BYTES, type Piece, type Splitter } from "./pieces.js";

const SPACE = 0x20;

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

  take(type: Role): Piece {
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
  /** Absent between documents. */
  private scanner: JsonScanner | undefined;
  private readonly collectors: Readonly<Record<Role, Collector>>;

  constructor(limit = MAX_OBJECT_BYTES) {
    this.collectors = { item: new Collector(limit), document: new Collector(limit) };
  }

  *push(chunk: Buffer): Generator<Piece> {
    for (let at = 0; at < chunk.length;) {
      if (!this.scanner && (chunk[at] ?? 0) <= SPACE) {
        at++;
        continue;
      }
      this.scanner ??= startDocument(String.fromCharCode(chunk[at] ?? 0));
      const { role, end, next, stop } = this.scanner.scan(chunk, at);
      if (stop === "unclosed string") throw new DecodeError("a JSON string is not closed on its line");
      this.collectors[role].add(chunk.subarray(at, end));
      at = next;
      if (stop !== "complete") continue;
      if (role === "document") this.scanner = undefined;
      const piece = this.collectors[role].take(role);
      if (piece.type === "oversize" || piece.bytes.some((byte) => byte > SPACE)) yield piece;
    }
  }

  end(): void {
    if (this.scanner) throw new DecodeError("the JSON ends in the middle of a value");
  }
}

function startDocument(first: string): JsonScanner {
  if (first !== "{" && first !== "[") throw new DecodeError("expected JSON, which begins with { or [");
  return new JsonScanner();
}
