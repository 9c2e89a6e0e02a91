import { DecodeError } from "../../errors.js";
import { stringAt } from "./strings.js";

export const VARINT = 0;
const FIXED_64 = 1;
export const DELIMITED = 2;
const FIXED_32 = 5;
const MAX_VARINT_BYTES = 10;
const FIRST_FIELD = 1 << 3;

/** Reads protobuf's values one after another. Each method takes where the enclosing message ends, and never passes that. */
export class Reader {
  position = 0;

  constructor(private readonly buffer: Buffer) {}

  /** Exact for magnitudes below 2^53, and for negative 32-bit numbers. */
  int(end: number): number {
    const first = this.buffer[this.position] ?? 0x80;
    if (first >= 0x80 || this.position >= end) return this.longInt(end);
    this.position++;
    return first;
  }

  bool(end: number): boolean {
    return this.int(end) !== 0;
  }

  string(limit: number): string {
    const end = this.endOfValue(limit);
    const start = this.position;
    this.position = end;
    return stringAt(this.buffer, start, end);
  }

  bytes(limit: number): Buffer {
    const end = this.endOfValue(limit);
    const start = this.position;
    this.position = end;
    return this.buffer.subarray(start, end);
  }

  time(limit: number): number | undefined {
    const end = this.endOfValue(limit);
    let seconds: number | undefined;
    while (this.findFirstField(VARINT, end)) seconds = this.int(end);
    return seconds;
  }

  quantity(limit: number): string | undefined {
    const end = this.endOfValue(limit);
    let written: string | undefined;
    while (this.findFirstField(DELIMITED, end)) written = this.string(end);
    return written;
  }

  /** Reads the length of a string or a message. */
  endOfValue(limit: number): number {
    const length = this.int(limit);
    if (length < 0 || length > limit - this.position) throw new DecodeError("a protobuf field overruns its message");
    return this.position + length;
  }

  skip(wireType: number, end: number): void {
    if (wireType === DELIMITED) this.position = this.endOfValue(end);
    else if (wireType === VARINT) this.int(end);
    else if (wireType === FIXED_64) this.position += 8;
    else if (wireType === FIXED_32) this.position += 4;
    else throw new DecodeError(`${wireType} is not a protobuf wire type`);
    if (this.position > end) throw new DecodeError("a protobuf field overruns its message");
  }

  /** Moves on to the next value of field 1. False at the message's end. */
  private findFirstField(wireType: number, end: number): boolean {
    while (this.position < end) {
      const tag = this.int(end);
      if (tag === (FIRST_FIELD | wireType)) return true;
      if (tag >>> 3 === 1) throw new DecodeError("a time or quantity has the wrong type");
      this.skip(tag & 7, end);
    }
    return false;
  }

  private longInt(end: number): number {
    let value = 0;
    let low = 0;
    for (let index = 0, scale = 1; index < MAX_VARINT_BYTES && this.position < end; index++, scale *= 128) {
      const byte = this.buffer[this.position++] ?? 0;
      if (index < 5) low |= (byte & 0x7f) << (7 * index);
      if (byte < 0x80 && index < 4) return low;
      value += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      if (index === MAX_VARINT_BYTES - 1) return low < 0 ? low : -1;
      // V8 boxes the result of floating-point arithmetic, and would then box `position` too.
      return value === low ? low : value;
    }
    throw new DecodeError("a protobuf number does not end");
  }
}
