import { expect, test } from "vitest";
import { IncidentStore } from "../../src/sinks/incidents/store.js";
import { StartupLog } from "../../src/sinks/startups.js";
import { backsOff, controller, newPod, pullFailure, ready, unschedulable } from "../support/objects.js";
import { rig } from "../support/rig.js";

/** Every object and every entry of a map, set or array that can be reached, but for the history, which has its own bounds. */
function sizeOf(root: object): number {
  const seen = new Set<unknown>([root]);
  let entries = 0;
  for (const each of seen) {
    if (each instanceof IncidentStore || each instanceof StartupLog) continue;
    const parts = each instanceof Map || each instanceof Set ? [...each].flat() : Object.values(each as object);
    entries += parts.length;
    for (const part of parts) if (typeof part === "object" && part !== null) seen.add(part);
  }
  return entries;
}

test("workloads that come, are blocked and go leave nothing behind", () => {
  const world = rig();
  let now = 0;
  function churn(workloads: number) {
    for (let index = 0; index < workloads; index++) {
      const owner = controller("ReplicaSet", `web-${++now}`, { replicas: 2 }, {}, { born: now });
      const [good, bad] = ["good", "bad"].map((name) => newPod(`${name}-${now}`, { owner, born: now }));
      world.at(now).put(owner, unschedulable(good!, now), pullFailure(bad!, now), backsOff(bad!, now));
      world.put(ready(good!, now, now)).delete(owner, good!, bad!);
    }
    world.at((now += 1000));
    return sizeOf(world.pipeline);
  }
  // The first round fills the list of departed members.
  const settled = churn(1100);
  expect(churn(1100)).toBeLessThan(settled + 100);
  expect(world.model.workloads({}).total).toBe(0);
});
