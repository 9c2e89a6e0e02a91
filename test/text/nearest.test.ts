import { expect, test } from "vitest";
import { advise } from "../../src/text/choices.js";

test.each([
  ["namespcae", "Did you mean namespace?"],
  ["name_space", "Did you mean namespace?"],
  ["LIMT", "Did you mean limit?"],
  ["ns", "Use one of: q, namespace, limit."],
])("the advice for %s", (word, advice) => {
  expect(advise(word, ["q", "namespace", "limit"])).toBe(advice);
});
