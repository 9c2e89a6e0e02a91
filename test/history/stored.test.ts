// The fixture was written by the first release that kept incidents. It is never rewritten.
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { readState } from "../../src/sinks/state/file.js";
import { controller, newPod, pullFails, ready, time } from "../support/objects.js";
import { rig } from "../support/rig.js";

test("a state file with incidents, coverage and start-ups opens whole", async () => {
  const saved = await readState(fileURLToPath(new URL("fixtures/state-with-incidents.jsonl", import.meta.url)), "lab");
  const web = controller("ReplicaSet", "web", { replicas: 1 }, {}, { labels: { team: "red" } });
  const b = newPod("b", { owner: web, born: 1000 });
  const world = rig([web, pullFails(b, undefined, 1000)], { start: 1410, saved, labels: ["team"] }).at(1500);
  const { history } = world.put(ready(b, 1500, 1000)).at(1600);
  expect(history.incidents({})).toMatchObject({
    completeSince: time(10),
    gaps: [{ from: time(500), until: time(700) }],
    incidents: [
      {
        ...{ id: "9579cf3571ccce2d", labels: { team: "red" }, ending: "recovered" },
        ...{ startedAt: time(1000), stuckAt: time(1300), endedAt: time(1500) },
        blockers: [{ type: "ImagePullBackOff", cause: "NotFound", since: time(1000), memberSecondsLost: 500 }],
      },
      {
        ...{ id: "8337ff704780dfd8", workload: { kind: "Pod", name: "long" }, ending: "recovered" },
        ...{ startedAt: time(0), stuckAt: time(300), endedAt: time(400), memberSecondsLost: 400 },
        summary: "Because of NodesFull.",
        rootCauses: [{ reason: "NodesFull", since: time(10) }],
      },
    ],
  });
  expect(history.incidents({ culprit: [{ kind: "image", name: "registry.example.com/app:1" }] }).total).toBe(1);
  expect(history.startup("shop", { group: "apps", kind: "ReplicaSet", name: "web" })?.steps.slice(0, 2)).toMatchObject([
    { state: "Scheduling", usualSeconds: 2 },
    { state: "Creating", usualSeconds: 5 },
  ]);
});
