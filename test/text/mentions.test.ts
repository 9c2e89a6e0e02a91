import fc from "fast-check";
import { expect, test } from "vitest";
import { mention, withoutMentions } from "../../src/text/mentions.js";

const VISIBLE = new Set(["shop"]);
const OBJECTS = [
  { kind: "Deployment", namespace: "ml", name: "hog" },
  { kind: "RayCluster", namespace: "dedicated", name: "train.v2" },
];

test.each([
  ["Deployment ml/hog holds it.", "A Deployment in another namespace holds it."],
  ["Full. Deployment ml/hog (3 CPU).", "Full. A Deployment in another namespace (3 CPU)."],
  ["Last time, deployment ml/hog held it.", "Last time, a Deployment in another namespace held it."],
  ["It is held by RayCluster dedicated/train.v2.", "It is held by a workload in another namespace."],
  ["Held by RayCluster dedicated/tra...", "Held by a workload in another namespace..."],
  ["Preempted by ml/hog on node-1", "Preempted by a Deployment in another namespace on node-1"],
  ["Held by Pod ml/hog-1 of Deployment ml/hog.", "Held by a Pod of a Deployment in another namespace."],
  ['claim "ml/hog"', 'claim "a Deployment in another namespace"'],
  ["Ask Pod unlisted/x and Pod shop/y.", "Ask a Pod in another namespace and Pod shop/y."],
])("%s", (text, expected) => {
  expect(withoutMentions(text, OBJECTS, VISIBLE)).toBe(expected);
});

test.each([
  "Insufficient nvidia.com/gpu",
  "Taint dedicated/x bars it.",
  "Image library/nginx cannot be pulled.",
  "Label example.ml/hog matches 0/3 nodes.",
  "Deployment shop/web holds it.",
])("this stays: %s", (text) => {
  expect(withoutMentions(text, OBJECTS, VISIBLE)).toBe(text);
});

test("fuzz: nothing is left of a mention, whatever its kind and name", () => {
  const anything = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(..."aİß /.-$&\n'") }));
  fc.assert(
    fc.property(anything, anything, (kind, name) => {
      const object = { kind, namespace: "ml", name };
      expect(withoutMentions(`Held by ${mention(object)}, and by ${mention(object)}.`, [object], VISIBLE)).toMatch(
        /^Held by a \w+ in another namespace, and by a \w+ in another namespace\.$/,
      );
    }),
  );
});
