import { expect, test } from "vitest";
import { Cache } from "../../src/cache/cache.js";
import type { Delta } from "../../src/cache/delta.js";
import { BUILT_IN_RESOURCES, volumeAttachments } from "../../src/resources/index.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { groupingTable, interestsOf } from "../../src/workloads/adapters/index.js";
import { type ApiObject, newPod, object, ready } from "../support/objects.js";

const sides = (deltas: readonly Delta[]) =>
  deltas.flatMap((delta) => (delta.type === "object" ? [[delta.before?.uid, delta.after?.uid]] : []));

function emptyCache() {
  const cache = new Cache(BUILT_IN_RESOURCES, () => 0, { events: [], lastSeenAt: () => 0 });
  const put = (raw: ApiObject) =>
    sides(cache.apply({ type: "put", ...slimObject(raw, interestsOf(groupingTable([])))! }));
  return { cache, put };
}

const withUid = (raw: ApiObject, uid: string) => ({ ...raw, metadata: { ...raw.metadata, uid } });
const pod = withUid(newPod("web"), "first");

test("a write gives the record before and after, and nothing if they are equal", () => {
  const { put } = emptyCache();
  expect(put(pod)).toEqual([[undefined, "first"]]);
  expect(put({ ...pod, metadata: { ...pod.metadata, resourceVersion: "2" } })).toEqual([]);
  expect(put(ready(pod))).toEqual([["first", "first"]]);
});

test("a name that passes to a new object is a deletion and an arrival, and a late deletion spares the new one", () => {
  const { cache, put } = emptyCache();
  put(pod);
  expect(put(withUid(pod, "second"))).toEqual([
    ["first", undefined],
    [undefined, "second"],
  ]);
  expect(cache.apply({ type: "delete", resource: "pods", namespace: "shop", name: "web", uid: "first" })).toEqual([]);
});

test("only the end of a list deletes what it did not bring", () => {
  const { cache, put } = emptyCache();
  const [scope, kept] = [{ resource: "pods", namespace: "" }, newPod("kept")];
  [pod, kept].forEach(put);
  expect([...sides(cache.apply({ type: "listing", ...scope })), ...put(kept)]).toEqual([]);
  expect(sides(cache.apply({ type: "listed", ...scope }))).toEqual([["first", undefined]]);
});

test("a named index follows its records", () => {
  const { cache, put } = emptyCache();
  const attach = (name: string, volume: string) =>
    put(
      object(
        "storage.k8s.io/v1",
        "VolumeAttachment",
        name,
        {},
        {
          spec: { nodeName: "n1", source: { persistentVolumeName: volume } },
        },
      ),
    );
  const names = (volume: string) => cache.records.byIndex(volumeAttachments, "volume", volume).map(({ name }) => name);
  attach("b", "pv-1");
  attach("a", "pv-1");
  expect(names("pv-1")).toEqual(["a", "b"]);
  attach("b", "pv-2");
  expect([names("pv-1"), names("pv-2")]).toEqual([["a"], ["b"]]);
});
