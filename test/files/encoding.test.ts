import { expect, test } from "vitest";
import { decodeText } from "../../src/text/encoding.js";

const TEXT = "# 界\nname: café 🚀\n";
const little = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", (text: string) => Buffer.from(text)],
  ["UTF-16 LE", little],
  ["UTF-16 BE", (text: string) => little(text).swap16()],
])("%s reads the same with and without a byte order mark", (_, encode) => {
  expect(decodeText(encode(TEXT))).toBe(TEXT);
  expect(decodeText(encode(`\ufeff${TEXT}`))).toBe(TEXT);
  expect(decodeText(encode(""))).toBe("");
});

test("UTF-16 with no mark may begin with a long comment that is not ASCII", () => {
  const text = `#${"界".repeat(240)}\nkind: Config\n`;
  expect([little(text), little(text).swap16()].map(decodeText)).toEqual([text, text]);
});

test("bytes that are not UTF-8 become replacement characters", () => {
  expect(decodeText(Buffer.from("# caf\xe9\nport: 80\n", "latin1"))).toBe("# caf\ufffd\nport: 80\n");
});

test("a stray zero byte does not make UTF-8 into UTF-16", () => {
  expect(decodeText(Buffer.from("# a\0 and then ordinary text"))).toBe("# a\0 and then ordinary text");
});
