// A real pipeline, fed with raw objects, for tests of what people see.
import { Subject, VirtualTimeScheduler } from "rxjs";
import type { Change } from "../../src/resources/changes.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { createPipeline } from "../../src/pipeline.js";
import { groupingTable, interestsOf } from "../../src/workloads/adapters/index.js";

const NOW = Date.parse("2026-03-09T01:00:00Z");

/** A pod that could not be scheduled for some minutes, or with `minutes: 0` one that is ready. */
export function rawPod(name: string, { namespace = "shop", minutes = 10, owner = "", message = "" } = {}) {
  const since = new Date(NOW - (minutes || 60) * 60_000).toISOString();
  const unscheduled = {
    type: "PodScheduled",
    status: "False",
    reason: "Unschedulable",
    message: message || "0/1 nodes are available: 1 Insufficient cpu.",
    lastTransitionTime: since,
  };
  const ready = ["PodScheduled", "Initialized", "Ready"].map((type) => ({
    type,
    status: "True",
    lastTransitionTime: since,
  }));
  const running = { name: "main", ready: true, state: { running: { startedAt: since } } };
  const ownerReferences = owner ? [{ apiVersion: "apps/v1", kind: "StatefulSet", name: owner }] : [];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace, creationTimestamp: since, ownerReferences },
    spec: { containers: [{ name: "main", image: "app:1" }], nodeName: minutes ? undefined : "node-1" },
    status: minutes
      ? { phase: "Pending", conditions: [unscheduled] }
      : { phase: "Running", conditions: ready, containerStatuses: [running] },
  };
}

export function scene(objects: readonly object[]) {
  const groupings = groupingTable([]);
  const scheduler = new VirtualTimeScheduler();
  scheduler.frame = NOW;
  const changes = new Subject<Change>();
  const { model, history, start } = createPipeline(changes, {
    settings: { slowAfter: 120, stuckAfter: 300, stuckAfterBy: new Map(), labels: [], groupings },
    scheduler,
    onError: (error) => {
      throw error;
    },
  });
  start();
  const send = (...list: Change[]) => {
    for (const change of list) changes.next(change);
    scheduler.maxFrames = scheduler.frame;
    scheduler.flush();
  };
  const put = (raw: object): Change => ({ type: "put", ...slimObject(raw, interestsOf(groupings))! });
  const pods = { resource: "pods", namespace: "" };
  send({ type: "listing", ...pods }, ...objects.map(put), { type: "listed", ...pods }, { type: "synced" });
  return {
    model,
    history,
    put: (...raws: object[]) => send(...raws.map(put)),
    lose: (resource: string) => send({ type: "source", resource, namespace: "", status: "down" }),
  };
}
