// One bad object among good ones, from the wire to the answers.
import { describe, expect, test, vi } from "vitest";
import { MAX_MESSAGE_LENGTH } from "../../src/text/redact.js";
import { merge } from "../support/merge.js";
import { type ApiObject, newPod, pullFails, pullFailure, ready, unschedulable } from "../support/objects.js";
import { scenario, pipelineOn } from "./harness.js";

const ODD = newPod("odd");
const MEGABYTE = "very long ".repeat(110_000);
const born = (creationTimestamp: string) => merge(unschedulable(ODD), { metadata: { creationTimestamp } });

const ANY_ENCODING: Record<string, ApiObject[]> = {
  "a megabyte in its status": [pullFails(ODD, MEGABYTE)],
  "a megabyte in its event": [pullFails(ODD, ""), pullFailure(ODD, 0, MEGABYTE)],
  "a megabyte from the scheduler": [
    unschedulable(ODD, 0, `0/3 nodes are available: ${"1 Insufficient cpu, ".repeat(55_000)}`),
  ],
  "a birth in the year 1": [born("0001-01-01T00:00:00Z")],
  "a birth in the year 9999": [born("9999-12-31T23:59:59Z")],
  "a node whose clock is a day ahead": [ready(ODD, 86_400, 86_400)],
  "a node whose clock is a day behind": [pullFails(ODD, undefined, -86_400)],
  "no spec and no status": [{ apiVersion: "v1", kind: "Pod", metadata: ODD.metadata }],
};
const JSON_ONLY: Record<string, ApiObject[]> = {
  "values of the wrong types": [
    { ...ODD, spec: { containers: "app", volumes: [null] }, status: { conditions: 7, containerStatuses: [[]] } },
  ],
};

describe.each([
  { protobuf: true, cases: ANY_ENCODING },
  { protobuf: false, cases: { ...ANY_ENCODING, ...JSON_ONLY } },
])("protobuf: $protobuf", ({ protobuf, cases }) => {
  async function twoGoodPods() {
    const scene = await scenario({ protobuf });
    for (const pod of [pullFails(newPod("one")), ready(newPod("two"))]) scene.api.put(pod);
    const source = scene.watch({ onWarning: (warning) => scene.warnings.push(warning) });
    const { model, errors, running } = pipelineOn(source, scene.scheduler);
    scene.subscription.add(running);
    await scene.advance(1000);
    const others = () => ({ errors, members: ["one", "two"].map((name) => model.member("shop", name)!.timeline) });
    const before = structuredClone(others());
    /** Streams keep their order, so a pod that is put last shows that all before it have arrived. */
    async function othersAreUntouched() {
      scene.api.put(ready(newPod("last")));
      await vi.waitFor(
        async () => (await scene.advance(1000), expect(model.member("shop", "last")).toBeDefined()),
        30_000,
      );
      expect(others()).toEqual({ ...before, errors: [] });
      expect(model.members({})).toMatchObject({ stale: false, unavailableSources: [] });
    }
    return { ...scene, model, othersAreUntouched };
  }

  test.each(Object.entries(cases))("a pod with %s affects only itself", async (_, objects) => {
    const { api, model, othersAreUntouched } = await twoGoodPods();
    objects.forEach(api.put);
    await othersAreUntouched();
    const odd = model.member("shop", "odd")!;
    expect(Math.min(...Object.values(odd.secondsInState))).toBeGreaterThanOrEqual(0);
    expect(odd.blocker?.message?.length ?? 0).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
    expect(JSON.stringify(odd).length).toBeLessThan(200_000);
  });

  test("an object that cannot be decoded is skipped", async () => {
    const { api, warnings, othersAreUntouched } = await twoGoodPods();
    api.emit("pods", "MODIFIED", Buffer.from([0x0a, 0x7f]));
    await othersAreUntouched();
    expect(warnings).toEqual([expect.stringMatching(/^Skipped one of the pods/)]);
  });

  test("an object past the size limit in a watch is got past", async () => {
    const { api, warnings, othersAreUntouched } = await twoGoodPods();
    api.put(pullFails(ODD, "x".repeat(17 << 20)));
    await othersAreUntouched();
    expect(warnings).toEqual([expect.stringContaining("the limit is 16 MiB")]);
  });
});
