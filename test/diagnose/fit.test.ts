import fc from "fast-check";
import { expect, test } from "vitest";
import { fitOf, requestOf } from "../../src/diagnose/support/fit.js";
import type { NodeRecord, PodSpec } from "../../src/resources/records.js";

test("requests that add up to just what a node has do not exceed it", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(64_000), { minLength: 1, maxLength: 6 }), (millis) => {
      const containers = millis.map((each) => ({ role: "app", requests: { cpu: `${each}m` } }));
      const spec = { containers, nodeSelector: {}, nodeAffinity: [], tolerations: [] } as unknown as PodSpec;
      const allocatable = { cpu: `${millis.reduce((sum, each) => sum + each)}m` };
      const node = { name: "n1", labels: {}, taints: [], allocatable } as unknown as NodeRecord;
      expect(requestOf(spec, "cpu")).toBe(fitOf(spec, [node]).mostOf("cpu"));
    }),
    { examples: [[[100, 200]]] },
  );
});
