import { DecodeError } from "../../errors.js";
import { MAX_OBJECT_BYTES, type Piece, type Splitter } from "../pieces.js";
import { checkMagic, MAGIC } from "./envelope.js";
import { DELIMITED, Reader } from "./reader.js";

/** Bytes that have arrived and are not yet used. Only what straddles two chunks is copied. */
class ByteQueue {
  length = 0;
  /** How many bytes have left the queue. */
  consumed = 0;
  private readonly chunks: Buffer[] = [];

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.length += chunk.length;
  }

  /** At most `size` bytes. */
  peek(size: number): Buffer {
    const first = this.chunks[0];
    if (first && first.length >= size) return first.subarray(0, size);
    return Buffer.concat(this.chunks, Math.min(size, this.length));
  }

  /** Drops at most `size` bytes, and says how many. */
  drop(size: number): number {
    const dropped = Math.min(size, this.length);
    let left = dropped;
    for (let first = this.chunks[0]; first && left > 0; first = this.chunks[0]) {
      if (first.length > left) this.chunks[0] = first.subarray(left);
      else this.chunks.shift();
      left -= first.length;
    }
    this.length -= dropped;
    this.consumed += dropped;
    return dropped;
  }

  take(size: number): Buffer {
    const bytes = this.peek(size);
    this.drop(size);
    return bytes;
  }
}

const LENGTH_BYTES = 4;

/** A watch: each event is a `document`, after its length in four bytes. */
export class FrameSplitter implements Splitter {
  private readonly queue = new ByteQueue();

  constructor(private readonly limit = MAX_OBJECT_BYTES) {}

  *push(chunk: Buffer): Generator<Piece> {
    const { queue } = this;
    queue.add(chunk);
    while (queue.length >= LENGTH_BYTES) {
      const size = queue.peek(LENGTH_BYTES).readUInt32BE();
      // More likely garbage than an object. Stepping over it could swallow hours of events in silence.
      if (size > this.limit) throw new DecodeError(`a watch frame claims ${size} bytes; the limit is ${this.limit}`);
      if (queue.length < LENGTH_BYTES + size) return;
      queue.drop(LENGTH_BYTES);
      yield { type: "document", bytes: queue.take(size) };
    }
  }

  end(): void {
    if (this.queue.length > 0) throw new DecodeError("the watch ends in the middle of a frame");
  }
}

/** Of `runtime.Unknown`, and of every list. */
const RAW = 2;
const LIST_FIELDS = new Map<number, "document" | "item">([
  [1, "document"],
  [2, "item"],
]);
/** A tag, and a length of up to 2^63. */
const MAX_HEADER_BYTES = 12;

/** A list: its metadata is the `document`. It sits in an envelope, which is entered without waiting for its end. */
export class ListSplitter implements Splitter {
  private readonly queue = new ByteQueue();
  /** Where the list ends in the stream, once it has begun. */
  private listEnd: number | undefined;
  /** The field whose header has been read. One without a type is being dropped. */
  private field: { readonly type?: "document" | "item"; size: number } | undefined;

  constructor(private readonly limit = MAX_OBJECT_BYTES) {}

  *push(chunk: Buffer): Generator<Piece> {
    const { queue } = this;
    queue.add(chunk);
    if (queue.consumed === 0) {
      if (queue.length < MAGIC.length) return;
      checkMagic(queue.take(MAGIC.length));
    }
    for (;;) {
      const { field } = this;
      if (field === undefined) {
        const header = this.header();
        if (header === undefined) return;
        if (this.begin(header.number, header.size) === "oversize") yield { type: "oversize", size: header.size };
      } else if (field.type === undefined) {
        field.size -= queue.drop(field.size);
        if (field.size > 0) return;
        this.field = undefined;
      } else {
        if (queue.length < field.size) return;
        this.field = undefined;
        yield { type: field.type, bytes: queue.take(field.size) };
      }
    }
  }

  end(): void {
    const { queue, listEnd = Infinity } = this;
    if (queue.consumed < listEnd || queue.length > 0 || this.field) throw new DecodeError("the list is cut short");
  }

  private begin(number: number, size: number): "oversize" | undefined {
    const { consumed } = this.queue;
    if (this.listEnd === undefined && number === RAW) this.listEnd = consumed + size;
    else if (this.listEnd === undefined || consumed > this.listEnd) this.field = { size };
    else if (consumed + size > this.listEnd) throw new DecodeError("an item overruns its list");
    else this.field = { type: size > this.limit ? undefined : LIST_FIELDS.get(number), size };
    return this.field && size > this.limit ? "oversize" : undefined;
  }

  /** Undefined until all of it has arrived. */
  private header(): { number: number; size: number } | undefined {
    const bytes = this.queue.peek(MAX_HEADER_BYTES);
    if (bytes.length < MAX_HEADER_BYTES && bytes.filter((byte) => byte < 0x80).length < 2) return undefined;
    const reader = new Reader(bytes);
    const tag = reader.int(bytes.length);
    const size = reader.int(bytes.length);
    if ((tag & 7) !== DELIMITED || size < 0) throw new DecodeError("this is not a protobuf list");
    this.queue.drop(reader.position);
    return { number: tag >>> 3, size };
  }
}
