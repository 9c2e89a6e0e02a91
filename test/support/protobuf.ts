// Writes API objects as Kubernetes' protobuf, with protobufjs, for the scripted server and the fuzzers.
import protobuf from "protobufjs/minimal.js";
import { LIST_META, MAGIC, STATUS, UNKNOWN, WATCH_EVENT } from "../../src/kube/codec/protobuf/envelope.js";
import { type Field, type Message, message } from "../../src/kube/codec/protobuf/message.js";
import { BUILT_IN_RESOURCES } from "../../src/resources/index.js";

type Fields = Record<string, unknown>;

/** The field tables, by resource. */
export const WANTED_FIELDS = new Map(
  BUILT_IN_RESOURCES.flatMap(({ resource, fields }) => (fields ? [[resource, fields]] : [])),
);

export function encode(fields: Message, object: object): Buffer {
  const writer = protobuf.Writer.create();
  const write = (number: number, type: Field["value"], value: unknown) => {
    if (type === "int" || type === "bool") writer.uint32(number << 3).int64(Number(value));
    else writer.uint32((number << 3) | 2).bytes(bytesOf(type, value));
  };
  fields.forEach((field, number) => {
    const value = field?.shape === "inline" ? object : (object as Fields)[field?.name ?? ""];
    if (!field || value === undefined || value === null) return;
    if (field.shape === "list") for (const item of value as unknown[]) write(number, field.value, item);
    else if (field.shape !== "map") write(number, field.value, value);
    else {
      const entry = message({ 0: [1, "string"], 1: [2, field.value] });
      for (const pair of Object.entries(value)) write(number, entry, pair);
    }
  });
  return Buffer.from(writer.finish());
}

function bytesOf(type: Field["value"], value: unknown): Buffer {
  if (typeof type !== "string") return encode(type, value as object);
  if (type === "time") return encode(message({ s: [1, "int"] }), { s: Math.floor(Date.parse(String(value)) / 1000) });
  if (type === "quantity") return encode(message({ value: [1, "string"] }), { value });
  return Buffer.isBuffer(value) ? value : Buffer.from(String(value));
}

export const wrap = (raw: Buffer) => Buffer.concat([MAGIC, encode(UNKNOWN, { raw })]);

/** An item that is a Buffer goes in as it is. */
export function encodeList(fields: Message, list: { metadata: object; items: object[] }): Buffer {
  const items = list.items.map((item) => (Buffer.isBuffer(item) ? item : encode(fields, item)));
  return wrap(encode(message({ metadata: [1, LIST_META], items: [2, "bytes", "list"] }), { ...list, items }));
}

export function encodeEvent(fields: Message, type: string, object: object): Buffer {
  const raw = Buffer.isBuffer(object) ? object : encode(type === "ERROR" ? STATUS : fields, object);
  const event = encode(WATCH_EVENT, { type, raw: wrap(raw) });
  const length = Buffer.alloc(4);
  length.writeUInt32BE(event.length);
  return Buffer.concat([length, event]);
}
