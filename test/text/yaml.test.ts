import { Parser } from "yaml";
import { expect, test } from "vitest";
import { composeYaml } from "../../src/text/yaml.js";

test("YAML's errors are made without stack traces, and other errors keep theirs", () => {
  const [document] = composeYaml(new Parser().parse("a: [,,]"), {});
  expect(document!.errors[0]!.message).toContain("Unexpected ,");
  expect(document!.errors[0]!.stack).not.toContain("\n");
  expect(new Error().stack).toContain("yaml.test.ts");
});
