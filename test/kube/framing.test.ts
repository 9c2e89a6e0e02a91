import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DecodeError } from "../../src/kube/errors.js";
import { JsonSplitter } from "../../src/kube/codec/json-splitter.js";
import type { Piece } from "../../src/kube/codec/pieces.js";
import { MAGIC } from "../../src/kube/codec/protobuf/envelope.js";
import { decode } from "../../src/kube/codec/protobuf/decode.js";
import { message } from "../../src/kube/codec/protobuf/message.js";
import { FrameSplitter, ListSplitter } from "../../src/kube/codec/protobuf/splitters.js";
import { encode, encodeList } from "../support/protobuf.js";
import { chunkSizes, split } from "./chunks.js";

const show = (piece: Piece) => ("bytes" in piece ? `${piece.type} ${String(piece.bytes)}` : `oversize ${piece.size}`);

describe("JSON", () => {
  test.each([
    ['{"items":[1,{"a":[2,3]}],"b":[4]}', ["item 1", 'item {"a":[2,3]}', 'document {"items":[],"b":[4]}']],
    ['{"a":{"items":[1]}} \r\n{"items":null}', ['document {"a":{"items":[1]}}', 'document {"items":null}']],
    ['{"x\\"items":[1]}', ['document {"x\\"items":[1]}']],
    ['["a\\\\","],\\""]', ['item "a\\\\"', 'item "],\\""', "document []"]],
    ['{ "items" : [ ] }', ['document { "items" : [] }']],
    [`[1,"${"x".repeat(48)}",2]`, ["item 1", "oversize 50", "item 2", "document []"]],
  ])("splits %s", (text, expected) => {
    for (const size of [1, 1000])
      expect(split(new JsonSplitter(40), Buffer.from(text), [size]).map(show)).toEqual(expected);
  });

  test.each(["null", "{}}", '{"a":"b\n"}', '{"items":[{}', "kind: List"])("refuses %j", (text) => {
    expect(() => split(new JsonSplitter(), Buffer.from(text), [3])).toThrow(DecodeError);
  });

  test("fuzz: the pieces of any lists add up to what JSON.parse reads", () => {
    const value = fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\[]{},:\né😀items') });
    const list = fc.record({ before: value, items: fc.array(value), metadata: value });
    fc.assert(
      fc.property(fc.array(list), fc.nat(4), chunkSizes, (lists, indent, sizes) => {
        const texts = lists.map((each) => JSON.stringify(each, null, indent));
        const pieces = split(new JsonSplitter(), Buffer.from(texts.join("\n")), sizes);
        const expected = texts
          .map((text) => JSON.parse(text))
          .flatMap((each) => [...each.items, { ...each, items: [] }]);
        expect(pieces.map((piece) => "bytes" in piece && JSON.parse(String(piece.bytes)))).toEqual(expected);
      }),
    );
  });
});

describe("protobuf", () => {
  const INNER = message({ text: [1, "string"] });
  const ALL = message({
    number: [1, "int"],
    flag: [2, "bool"],
    inner: [3, INNER, "list"],
    map: [17, "quantity", "map"],
    big: [300, "int"],
  });

  test("fuzz: reads what protobufjs writes, and steps over what it is not asked for", () => {
    const object = fc.record({
      number: fc.integer(),
      flag: fc.boolean(),
      inner: fc.array(fc.record({ text: fc.string({ unit: "binary", maxLength: 200, size: "max" }) }), {
        minLength: 1,
      }),
      map: fc.dictionary(fc.stringMatching(/^[a-z]+$/), fc.string(), { minKeys: 1 }),
      big: fc.maxSafeNat(),
    });
    fc.assert(
      fc.property(object, (written) => {
        expect(decode(ALL, encode(ALL, written))).toEqual(written);
        expect(decode(message({ big: [300, "int"] }), encode(ALL, written))).toEqual({ big: written.big });
      }),
    );
  });

  test.each([
    ["a length past the end", "1a05"],
    ["an inner length past its message", "1a020a0561626364"],
    ["a number that never ends", "08ffffffffffffffffffffff"],
    ["a negative length", "1affffffffffffffffff01"],
    ["text where a number belongs", "0a00"],
    ["a group", "23"],
    ["half a fixed number", "2100"],
  ])("refuses %s", (_, hex) => {
    expect(() => decode(ALL, Buffer.from(hex, "hex"))).toThrow(DecodeError);
  });

  test("drops a list's oversize item and goes on", () => {
    const items = [Buffer.alloc(500), Buffer.from("small")];
    const pieces = split(new ListSplitter(100), encodeList(INNER, { metadata: {}, items }), [7]);
    expect(pieces.map(show)).toEqual(["document ", "oversize 500", "item small"]);
  });

  test("refuses a frame of absurd length without waiting for it", () => {
    expect(() => [...new FrameSplitter().push(Buffer.from("<html>"))]).toThrow(/the limit is/);
  });

  test("fuzz: noise ends in pieces or a DecodeError", () => {
    const noise = fc.uint8Array({ max: 40, maxLength: 60, size: "max" }).map((bytes) => Buffer.from(bytes));
    fc.assert(
      fc.property(noise, chunkSizes, (bytes, sizes) => {
        for (const attempt of [
          () => split(new ListSplitter(), Buffer.concat([MAGIC, bytes]), sizes),
          () => split(new FrameSplitter(), bytes, sizes),
          () => decode(ALL, bytes),
        ]) {
          try {
            attempt();
          } catch (error) {
            expect(error).toBeInstanceOf(DecodeError);
          }
        }
      }),
    );
  });
});
