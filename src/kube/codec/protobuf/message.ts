/** Decodes the fields that a table names into the shape that JSON would have, and steps over all others. */
import { DecodeError } from "../../errors.js";
import { stringAt } from "./strings.js";

/** `time` is a Time or MicroTime, given as seconds. `quantity` is given as written. */
type Scalar = "string" | "bytes" | "int" | "bool" | "time" | "quantity";
type Value = Scalar | Message;

/** `inline` is for a Go struct that is embedded: a message of its own in protobuf, but not a level in JSON. */
type Shape = "one" | "list" | "map" | "inline";

export interface Field {
  readonly name: string;
  readonly shape: Shape;
  readonly value: Value;
}

/** Fields by their numbers. */
export interface Message<Of = unknown> extends ReadonlyArray<Field | undefined> {
  /** Every field, also those that only JSON has. */
  readonly declared: readonly Field[];
  /** Never set. It carries the type of what is decoded. */
  readonly decoded?: Of;
}
export type Decoded = Record<string, unknown>;

/** `json` in place of a number declares a field that is read from JSON only. */
type Row = readonly [number: number | "json", value: Value, shape?: Shape];
type Table = Readonly<Record<string, Row>>;

/** What a message decodes to. Reading a field that its table does not declare is a compile error. */
export type FieldsOf<Of> = Of extends Message<infer Fields> ? Fields : never;

/** Scalars are `unknown`, because in JSON they may be of any type. */
type ValueOf<Of extends Row> = Of[2] extends "map"
  ? Readonly<Decoded> | undefined
  : Of[1] extends Scalar
    ? unknown
    : (Of[2] extends "list" ? readonly FieldsOf<Of[1]>[] : FieldsOf<Of[1]>) | undefined;

type InlineNames<Of extends Table> = { [Name in keyof Of]: Of[Name][2] extends "inline" ? Name : never }[keyof Of];
type TableFields<Of extends Table> = { readonly [Name in Exclude<keyof Of, InlineNames<Of>>]: ValueOf<Of[Name]> } & ([
  InlineNames<Of>,
] extends [never]
  ? unknown
  : FieldsOf<Of[InlineNames<Of>][1]>);

export function message<const Of extends Table>(table: Of): Message<TableFields<Of>> {
  const byNumber: (Field | undefined)[] = [];
  const declared = Object.entries<Row>(table).map(([name, [number, value, shape = "one"]]) => {
    const field = { name, shape, value };
    if (number !== "json") byNumber[number] = field;
    return field;
  });
  return Object.assign(Array.from(byNumber), { declared });
}

/** The class of what `decode` gives. Unlike parsed JSON, it is known to hold only declared fields. */
export class DecodedMessage {
  [name: string]: unknown;
}

const VARINT = 0;
const FIXED_64 = 1;
export const DELIMITED = 2;
const FIXED_32 = 5;
const MAX_VARINT_BYTES = 10;

/** Messages are ruled out first, here and in `value`: V8 compares by address only where it has seen nothing but strings. */
function wireTypeOf(type: Value): number {
  return typeof type === "string" && (type === "int" || type === "bool") ? VARINT : DELIMITED;
}

export class Reader {
  position = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Exact for magnitudes below 2^53, and for negative 32-bit numbers. */
  varint(end: number): number {
    const first = this.bytes[this.position] ?? 0x80;
    if (first < 0x80 && this.position < end) {
      this.position++;
      return first;
    }
    let value = 0;
    let low = 0;
    for (let index = 0, scale = 1; index < MAX_VARINT_BYTES && this.position < end; index++, scale *= 128) {
      const byte = this.bytes[this.position++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (index < 5) low |= (byte & 0x7f) << (7 * index);
      if (byte >= 0x80) continue;
      if (index === MAX_VARINT_BYTES - 1) return low < 0 ? low : -1;
      // V8 boxes the result of floating-point arithmetic, and would then box `position` too.
      return value === low ? low : value;
    }
    throw new DecodeError("a protobuf number does not end");
  }

  message(fields: Message, end: number, into: Decoded): Decoded {
    while (this.position < end) {
      const tag = this.varint(end);
      const field = fields[tag >>> 3];
      if (field === undefined) this.skip(tag & 7, end);
      else this.field(field, tag & 7, end, into);
    }
    return into;
  }

  private field({ name, shape, value }: Field, wireType: number, end: number, into: Decoded): void {
    if (wireType !== wireTypeOf(value)) throw new DecodeError(`the field ${name} has the wrong type`);
    if (shape === "one") into[name] = this.value(value, end);
    else if (shape === "list") ((into[name] ??= []) as unknown[]).push(this.value(value, end));
    else if (shape === "map") this.entry(value, this.endOfValue(end), (into[name] ??= {}) as Decoded);
    else this.message(value as Message, this.endOfValue(end), into);
  }

  private value(type: Value, limit: number): unknown {
    if (typeof type !== "string") return this.message(type, this.endOfValue(limit), {});
    if (type === "int") return this.varint(limit);
    if (type === "bool") return this.varint(limit) !== 0;
    const end = this.endOfValue(limit);
    if (type === "time") return this.only(1, "int", end);
    if (type === "quantity") return this.only(1, "string", end);
    const start = this.position;
    this.position = end;
    return type === "bytes" ? this.bytes.subarray(start, end) : stringAt(this.bytes, start, end);
  }

  /** One field of a message, without an object to hold it. */
  private only(number: number, type: Value, end: number): unknown {
    let value: unknown;
    while (this.position < end) {
      const tag = this.varint(end);
      if (tag >>> 3 !== number) this.skip(tag & 7, end);
      else if ((tag & 7) === wireTypeOf(type)) value = this.value(type, end);
      else throw new DecodeError("a time, quantity or map entry has the wrong type");
    }
    return value;
  }

  private entry(type: Value, end: number, map: Decoded): void {
    const start = this.position;
    const key = this.only(1, "string", end) ?? "";
    this.position = start;
    map[key as string] = this.only(2, type, end) ?? "";
  }

  private endOfValue(limit: number): number {
    const length = this.varint(limit);
    if (length < 0 || length > limit - this.position) throw new DecodeError("a protobuf field overruns its message");
    return this.position + length;
  }

  private skip(wireType: number, end: number): void {
    if (wireType === DELIMITED) this.position = this.endOfValue(end);
    else if (wireType === VARINT) this.varint(end);
    else if (wireType === FIXED_64) this.position += 8;
    else if (wireType === FIXED_32) this.position += 4;
    else throw new DecodeError(`${wireType} is not a protobuf wire type`);
    if (this.position > end) throw new DecodeError("a protobuf field overruns its message");
  }
}

/** @throws DecodeError, and nothing else, whatever the bytes. */
export function decode(fields: Message, bytes: Buffer): Decoded {
  return new Reader(bytes).message(fields, bytes.length, new DecodedMessage());
}
