/** Tables that name the fields to read from a message, and give what is decoded its type. */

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
