import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSelector } from "../../src/text/selector.js";
import { formatDuration, parseDuration } from "../../src/text/time.js";

const soup = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((all) => all.join(""));

test.each([
  ["90s", 90],
  ["1h30m", 5400],
  ["1.5h", 5400],
  ["500ms", 0.5],
  ["0", 0],
  ...["", "5", "-5m", "5 m", "m", "1e3s", "5min", `${"9".repeat(100)}s`].map((text) => [text, undefined] as const),
])("the duration %j is %s", (text, seconds) => {
  expect(parseDuration(text)).toBe(seconds);
});

test("fuzz: a duration is a finite time or is refused, and one that is printed reads back", () => {
  fc.assert(
    fc.property(soup(..."019.smhd-e ", "ms", "99999999"), fc.nat(1e8), (text, seconds) => {
      expect(parseDuration(text) ?? 0).toSatisfy((value: number) => Number.isFinite(value) && value >= 0);
      const lost = seconds - parseDuration(formatDuration(seconds))!;
      expect(lost).toSatisfy((value: number) => value >= 0 && value <= seconds / 24);
    }),
  );
});

test("fuzz: a selector means what its terms mean, however it is spaced", () => {
  const key = fc.constantFrom("app", "in", "example.com/tier", "constructor");
  const value = fc.constantFrom("web", "notin", "a.b-c");
  const term = fc.tuple(
    key,
    fc.constantFrom("=", "==", "!=", "in", "notin", "", "!"),
    fc.array(value, { minLength: 1, maxLength: 3 }),
  );
  const gap = fc.constantFrom("", " ", "  ");
  fc.assert(
    fc.property(fc.array(term, { maxLength: 3 }), fc.dictionary(key, value), gap, (terms, labels, _) => {
      const text = terms.map(([name, op, values]) => {
        if (op === "" || op === "!") return op + _ + name;
        return op.endsWith("in") ? `${name} ${op}${_}(${values.join(`,${_}`)})` : name + _ + op + _ + values[0];
      });
      const holds = terms.every(([name, op, values]) => {
        const found = new Map(Object.entries(labels)).get(name);
        const among = (op.endsWith("in") ? values : values.slice(0, 1)).includes(found!);
        return op === "" || op === "!" ? (found === undefined) === (op === "!") : among !== /^(!|not)/.test(op);
      });
      expect(parseSelector(text.join(`${_},${_}`))(labels)).toBe(holds);
    }),
  );
});

test("fuzz: any text is a selector, or is refused by naming its faulty term", () => {
  fc.assert(
    fc.property(soup(..."a1=!,()<>/ \n", " in ", " notin "), (text) => {
      const outcome = () => {
        try {
          return String(parseSelector(text)({ a: "1" }));
        } catch (error) {
          return String(error);
        }
      };
      expect(outcome()).toMatch(/^(true|false|Error: ".*" is not a label requirement.*)$/);
    }),
  );
});

test("an overlong selector is refused", () => {
  expect(() => parseSelector("a".repeat(5000))).toThrow("4096 characters");
});
