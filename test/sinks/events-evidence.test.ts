// holdup's own Events are never evidence, by whichever way they come in.
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "../../src/kube/connect.js";
import { OWN_REASONS } from "../../src/resources/events.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { EventSink } from "../../src/sinks/events/sink.js";
import { clusterSource } from "../../src/sources/cluster/source.js";
import { reportsFailedCreation } from "../../src/text/refusals.js";
import { pipelineOn } from "../sources/harness.js";
import { ApiServer } from "../support/api-server.js";
import { merge } from "../support/merge.js";
import { event, newPod, object, pullFails, QUOTA } from "../support/objects.js";
import { rig } from "../support/rig.js";

const interests = { customResources: [], annotations: new Set<string>() };
const ray = object("ray.io/v1", "RayCluster", "train", {}, { spec: { headGroupSpec: {} } });
const others = event(ray, "Later", QUOTA, 1);

test.each([
  ["its reason", { reason: OWN_REASONS.stuck }],
  ["its source", { source: { component: "holdup" } }],
  ["its source in events.k8s.io", { apiVersion: "events.k8s.io/v1", deprecatedSource: { component: "holdup" } }],
])("an operator's latest Warning is never one that %s shows to be holdup's", (_, mark) => {
  const blockerWith = (warning: typeof others) => rig([ray, warning]).at(200).members()[0]!.blocker;
  expect(blockerWith(others)).toMatchObject({ cause: "QuotaExceeded" });
  expect(blockerWith(merge(others, mark))).toMatchObject({ cause: "NoPodCreated", message: "" });
});

test("nor is one that an earlier release has put into a recording or a state file", () => {
  const { record } = slimObject(others, interests)!;
  if (record.type !== "event") throw new Error("not an event");
  const own = { ...record, reason: OWN_REASONS.failed };
  const world = rig([ray], { saved: { savedAt: record.lastAt, items: [{ event: own }] } });
  world.send({ type: "put", resource: "events", record: own });
  expect(world.at(200).members()[0]!.blocker).toMatchObject({ cause: "NoPodCreated", message: "" });
  world.send({ type: "put", resource: "events", record });
  expect(world.at(201).members()[0]!.blocker).toMatchObject({ cause: "QuotaExceeded" });
});

test.each(Object.values(OWN_REASONS))("%s has none of the words that an earlier release looks for", (reason) => {
  expect(reason).not.toMatch(/Invalid|Validation|Create|Pod/);
  expect(reportsFailedCreation({ reason, message: "" })).toBe(false);
});

test.each([true, false])("an Event is written over HTTP, and the watch drops it (protobuf: %s)", async (protobuf) => {
  const api = await ApiServer.start({ protobuf });
  onTestFinished(() => api.close());
  const pod = pullFails(newPod("web"));
  api.put(pod);
  const client = await connect({ kubeconfig: api.kubeconfig });
  const { changes$ } = clusterSource(client, { namespaces: [], namespaceLabels: false, interests });
  const { engine, transitions$, running } = pipelineOn(changes$, client.clock);
  running.add(new EventSink({ engine, client, warn: () => undefined }).sink(transitions$).subscribe());
  onTestFinished(() => running.unsubscribe());
  await vi.waitFor(() => expect(api.store.list("events")).toMatchObject([{ reason: "HoldupStuck" }]), 30_000);
  api.put(merge(event(pod, "OfALaterRelease", "It is stuck.", 1), { source: { component: "holdup" } }));
  api.put(event(pod, "Other", "It is stuck.", 1));
  const kept = () => engine.cache.events.named("Pod", "shop", "web").map(({ reason }) => reason);
  await vi.waitFor(() => expect(kept()).toEqual(["Other"]), 30_000);
});
