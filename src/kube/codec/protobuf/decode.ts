/**
 * Decodes the fields that a table names into the shape that JSON would have, and steps over all others.
 *
 * Each table becomes a function of its own, as in protobuf.js. One function for all tables would have to look up every
 * field by its name, and would give objects of so many shapes that reading them is slow too. The code is made from
 * holdup's tables alone, never from anything that a server sends. For `{ name: [1, "string"] }` it is:
 *
 *     let field0;
 *     while (reader.position < end) {
 *       const tag = reader.int(end);
 *       switch (tag) {
 *         case 10: field0 = reader.string(end); break;
 *         default: skip(reader, tables[0], tag, end);
 *       }
 *     }
 *     return { "name": field0 };
 */
import { compileFunction } from "node:vm";
import { DecodeError } from "../../errors.js";
import { type Decoded, type Field, type Message, message } from "./message.js";
import { DELIMITED, Reader, VARINT } from "./reader.js";

type Decoder = (reader: Reader, end: number) => Decoded;

/** The class of what `decode` gives. Unlike parsed JSON, it is known to hold only declared fields. */
export class DecodedMessage {
  [name: string]: unknown;
}

const decoders = new WeakMap<Message, Decoder>();

/** A field that no case took is not in the table, or has another type than the table says. */
function skip(reader: Reader, table: Message, tag: number, end: number): void {
  const field = table[tag >>> 3];
  if (field) throw new DecodeError(`the field ${field.name} has the wrong type`);
  reader.skip(tag & 7, end);
}

/** Writes the code of one decoder, and gathers what that code refers to. */
class Writer {
  readonly tables: Message[] = [];
  readonly nested: Decoder[] = [];
  /** The variable of each field, by the field's name. */
  private readonly variables = new Map<string, string>();

  body(table: Message): string {
    const loop = this.loop(table, "end");
    const declarations = [...this.variables.values()].map((variable) => `let ${variable};`);
    const properties = [...this.variables].map(([name, variable]) => `${JSON.stringify(name)}: ${variable}`);
    return `${declarations.join(" ")} ${loop} return { ${properties.join(", ")} };`;
  }

  private loop(table: Message, end: string): string {
    const cases = table.flatMap((field, number) => {
      const tag = (number << 3) | (field?.value === "int" || field?.value === "bool" ? VARINT : DELIMITED);
      return field ? `case ${tag}: { ${this.store(field, end)} break; }` : [];
    });
    return `while (reader.position < ${end}) {
      const tag = reader.int(${end});
      switch (tag) { ${cases.join("\n")} default: skip(reader, tables[${this.tables.push(table) - 1}], tag, ${end}); }
    }`;
  }

  private store({ name, shape, value }: Field, end: string): string {
    if (shape === "inline")
      return `const ${end}Inside = reader.endOfValue(${end}); ${this.loop(value as Message, `${end}Inside`)}`;
    const variable = `field${this.variables.size}`;
    this.variables.set(name, variable);
    if (shape === "one") return `${variable} = ${this.read(value, end)};`;
    // An array that begins empty takes room for 17 items at its first.
    if (shape === "list")
      return `const item = ${this.read(value, end)}; if (${variable}) ${variable}.push(item); else ${variable} = [item];`;
    const entry = message({ key: [1, "string"], value: [2, value] });
    return `const { key = "", value = "" } = ${this.read(entry, end)}; (${variable} ??= {})[key] = value;`;
  }

  private read(type: Field["value"], end: string): string {
    if (typeof type === "string") return `reader.${type}(${end})`;
    return `nested${this.nested.push(decoderOf(type)) - 1}(reader, reader.endOfValue(${end}))`;
  }
}

function decoderOf(table: Message): Decoder {
  const known = decoders.get(table);
  if (known) return known;
  const writer = new Writer();
  const code = `return function decode(reader, end) { ${writer.body(table)} };`;
  const parameters = ["skip", "tables", ...writer.nested.map((_, index) => `nested${index}`)];
  const link = compileFunction(code, parameters) as (...parts: unknown[]) => Decoder;
  const decoder = link(skip, writer.tables, ...writer.nested);
  decoders.set(table, decoder);
  return decoder;
}

/** @throws DecodeError, and nothing else, whatever the bytes. */
export function decode(table: Message, bytes: Buffer): Decoded {
  return Object.assign(new DecodedMessage(), decoderOf(table)(new Reader(bytes), bytes.length));
}
