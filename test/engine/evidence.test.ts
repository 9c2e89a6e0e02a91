import { NEVER, Subject, VirtualAction, VirtualTimeScheduler } from "rxjs";
import { expect, test } from "vitest";
import { whileWanted } from "../../src/engine/evidence.js";
import type { Demand } from "../../src/engine/wants.js";
import { merge } from "../support/merge.js";
import { backsOff, newPod, object, pullFailure, unschedulable } from "../support/objects.js";
import { rig } from "../support/rig.js";

test.each([
  ["shop", "NotFound"],
  ["other", "Unknown"],
])("an event stored in namespace %s leaves a pod of shop with the cause %s", (namespace, cause) => {
  const pod = backsOff(newPod("web"));
  const world = rig([pod, merge(pullFailure(pod, 0), { metadata: { namespace } })]);
  expect(world.picture()).toEqual({ web: `ImagePullBackOff/${cause}` });
});

test.each([
  [2, "NodeCordoned"],
  [3, "NodeAffinity"],
])("a dump with two nodes, where the scheduler counted %i, gives %s", (count, cause) => {
  const status = { conditions: [{ type: "Ready", status: "True" }] };
  const nodes = [
    object("v1", "Node", "ssd", { labels: { disk: "ssd" } }, { spec: { unschedulable: true }, status }),
    object("v1", "Node", "plain", {}, { status }),
  ];
  const message = `0/${count} nodes are available: 1 node(s) were unschedulable, ${count - 1} node(s) didn't match Pod's node affinity/selector.`;
  const pod = merge(unschedulable(newPod("web"), 0, message), { spec: { nodeSelector: { disk: "ssd" } } });
  expect(rig([pod, ...nodes], { dump: true }).picture()).toEqual({ web: `Unschedulable/${cause}` });
});

test("stopping leaves no timer for evidence that is no longer wanted, since one would keep the process alive", () => {
  const scheduler = new VirtualTimeScheduler(VirtualAction, 1000);
  const demands$ = new Subject<Demand>();
  const running = demands$.pipe(whileWanted(() => NEVER, scheduler)).subscribe();
  const want = { resource: "persistentvolumes", namespace: "" };
  for (const wanted of [true, false]) demands$.next({ key: "volumes", want, wanted });
  scheduler.flush();
  expect(scheduler.actions).toHaveLength(1);
  running.unsubscribe();
  expect(scheduler.actions).toEqual([]);
});
