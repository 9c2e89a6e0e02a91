import { DecodeError, fields } from "../errors.js";
import { JsonSplitter } from "./json-splitter.js";
import type { Splitter } from "./pieces.js";
import { LIST_META, rawOf, STATUS, unwrap, WATCH_EVENT } from "./protobuf/envelope.js";
import { decode } from "./protobuf/decode.js";
import type { Message } from "./protobuf/message.js";
import { FrameSplitter, ListSplitter } from "./protobuf/splitters.js";

/** How to read lists and watches in one encoding. Every decoding method throws a DecodeError for bad bytes. */
export interface Codec {
  listSplitter(): Splitter;
  watchSplitter(): Splitter;
  item(bytes: Buffer): unknown;
  listMeta(bytes: Buffer): unknown;
  /** The object is decoded apart, so that a bad one need not end the stream. */
  event(bytes: Buffer): { readonly type: unknown; readonly object: () => unknown };
}

function parse(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    // The parser's message quotes the text, which may be an env value.
    throw new DecodeError("it is not valid JSON");
  }
}

export const jsonCodec: Codec = {
  listSplitter: () => new JsonSplitter(),
  watchSplitter: () => new JsonSplitter(),
  item: parse,
  listMeta(bytes) {
    const { metadata, items } = fields(parse(bytes));
    // Taking some other answer for an empty list would delete every object.
    if (items !== null && !Array.isArray(items)) throw new DecodeError("it is not a list");
    return metadata;
  },
  event(bytes) {
    const { type, object } = fields(parse(bytes));
    return { type, object: () => object };
  },
};

export function protobufCodec(wanted: Message): Codec {
  return {
    listSplitter: () => new ListSplitter(),
    watchSplitter: () => new FrameSplitter(),
    item: (bytes) => decode(wanted, bytes),
    listMeta: (bytes) => decode(LIST_META, bytes),
    event(bytes) {
      const event = decode(WATCH_EVENT, bytes);
      return { type: event.type, object: () => decode(event.type === "ERROR" ? STATUS : wanted, unwrap(rawOf(event))) };
    },
  };
}
