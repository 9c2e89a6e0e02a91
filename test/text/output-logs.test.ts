import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import type { Output } from "../../src/model/output.js";
import { cleanOutputLine, readOutput } from "../../src/text/output/index.js";

interface Log {
  readonly file: string;
  readonly program: string;
  /** Words that the decisive line has. */
  readonly says: string;
  readonly expected: Omit<Output, "line">;
}

const FOLDER = new URL("fixtures/output/", import.meta.url);
const read = (file: string): string => readFileSync(new URL(file, FOLDER), "utf8");
const { logs } = JSON.parse(read("index.json")) as { logs: Log[] };

describe("the true output of real programs", () => {
  it("is all in the index", () => {
    expect(readdirSync(FOLDER).sort()).toEqual([...logs.map(({ file }) => file), "index.json"].sort());
  });

  it.each(logs)("$file, from $program", ({ file, says, expected }) => {
    const { line, ...rest } = readOutput(read(file))!;
    expect(rest).toStrictEqual(expected);
    expect(line).toContain(says);
    expect(line).not.toMatch(/sekret/i);
    expect(cleanOutputLine(line)).toBe(line);
  });

  it("reads the same with CRLF and colour codes", () => {
    for (const { file } of logs) {
      const coloured = read(file).replace(/^(.+)\n/gm, "\u001b[31m$1\u001b[0m\r\n");
      expect(readOutput(coloured), file).toEqual(readOutput(read(file)));
    }
  });

  it("gives the same class or none when the first lines are cut off", () => {
    for (const { file, expected } of logs) {
      const lines = read(file).split("\n");
      for (let cut = 1; cut < lines.length; cut++) {
        expect([expected.reason, undefined], `${file} from ${cut}`).toContain(
          readOutput(lines.slice(cut).join("\n"))?.reason,
        );
      }
    }
  });
});
