import fc from "fast-check";
import { expect, test } from "vitest";
import { UidMap } from "../../src/model/uid-map.js";

test("it holds what a Map holds, whatever the keys are", () => {
  const keys = fc.uniqueArray(fc.oneof(fc.uuid(), fc.string({ unit: "binary", maxLength: 5 })), { minLength: 1 });
  const steps = fc.array(fc.tuple(fc.nat(), fc.option(fc.integer())), { maxLength: 60 });
  const behavesAlike = fc.property(keys, steps, (known, changes) => {
    const [map, model] = [new UidMap<number>(), new Map<string, number>()];
    for (const [at, value] of changes) {
      const key = known[at % known.length]!;
      for (const each of [map, model]) {
        if (value === null) each.delete(key);
        else each.set(key, value);
      }
    }
    expect(map.size).toBe(model.size);
    expect(known.map((key) => map.get(key))).toEqual(known.map((key) => model.get(key)));
    expect([...map.values()].sort()).toEqual([...model.values()].sort());
  });
  fc.assert(behavesAlike);
});
