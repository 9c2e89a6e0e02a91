import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { CustomResource } from "../../src/resources/changes.js";
import { BUILT_IN_RESOURCES, customResource, findResource } from "../../src/resources/index.js";
import type { PodRecord } from "../../src/resources/records.js";
import type { Json } from "../../src/model/values.js";
import { MalformedObjectError, slimObject } from "../../src/resources/slim-object.js";
import { event, pod, START, WIDGETS } from "./harness.js";
import { recorded } from "./recorded.js";

const T = START / 1000;
const WHOLE: CustomResource = { ...WIDGETS, slim: (object) => (object as { spec: { data: Json } }).spec.data };
const interests = { customResources: [WHOLE], annotations: new Set(["holdup/stuck-after"]) };
const slim = (raw: unknown) => slimObject(raw, interests)?.record;
const slimPod = (raw: unknown) => slim(raw) as PodRecord;
const objects = recorded("rich").flatMap((answer) => answer.objects);
const rich = (kind: string, name = "rich") =>
  slim(objects.find((object) => object.kind === kind && "metadata" in object && Object(object.metadata).name === name));
const widget = (spec?: object) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec });

describe("recorded objects", () => {
  test("a pod that asks much of its node", () => {
    const { spec } = rich("Pod", "choosy") as PodRecord;
    const is = (key: string, value: string) => [{ key, operator: "In", values: [value] }];
    expect(spec.containers.map(({ hostPorts }) => hostPorts)).toEqual([
      [{ port: 5353, protocol: "UDP", address: "127.0.0.1" }],
      [{ port: 8080, protocol: "TCP" }],
    ]);
    expect(spec).toMatchObject({
      priority: -7,
      overhead: { memory: "120Mi" },
      podRequests: { cpu: "3", memory: "1Gi" },
      podMemoryLimit: "3Gi",
      podAffinity: [{ topologyKey: "zone", selector: is("app", "db"), namespaces: ["data"] }],
      podAntiAffinity: [{ topologyKey: "host", selector: is("app", "web"), namespaceSelector: is("team", "blue") }],
      spread: [{ topologyKey: "zone", maxSkew: 2, minDomains: 3, honorsAffinity: false, honorsTaints: true }],
    });
  });

  test("a pod", () => {
    const record = rich("Pod") as PodRecord;
    const plain = { requests: {}, hasPostStart: false };
    expect(record).toEqual({
      type: "pod",
      namespace: "rich",
      name: "rich",
      uid: expect.stringMatching(/^[-0-9a-f]{36}$/),
      createdAt: expect.any(Number),
      deletedAt: record.deletingSince! + 45,
      deletingSince: expect.any(Number),
      owner: { group: "apps", kind: "ReplicaSet", name: "rich", uid: "uid-controller" },
      labels: { rich: "yes", empty: "", constructor: "a", valueOf: "b" },
      annotations: { "holdup/stuck-after": "7m" },
      finalizers: ["example.com/keep"],
      node: "rich",
      spec: {
        containers: [
          { name: "setup", image: "setup:1", role: "init", ...plain },
          { name: "proxy", image: "proxy:1", role: "sidecar", ...plain },
          {
            name: "main",
            image: "app:1",
            role: "main",
            requests: { cpu: "250m", memory: "1536Mi", "nvidia.com/gpu": "1" },
            memoryLimit: "1536Mi",
            startupBudget: 82,
            startupDelay: 5,
            readinessDelay: 13,
            readinessRound: 34,
            hasPostStart: true,
          },
        ],
        claims: [
          { volume: "data", claim: "rich", readOnly: true },
          { volume: "scratch", claim: "rich-scratch", readOnly: false },
        ],
        restartPolicy: "OnFailure",
        schedulerName: "other",
        runtimeClass: "gvisor",
        nodeSelector: { disk: "ssd" },
        nodeAffinity: [
          [
            { key: "zone", operator: "In", values: ["a", ""] },
            { key: "metadata.name", operator: "NotIn", values: ["node-9"] },
          ],
          [{ key: "spot", operator: "Exists", values: [] }],
        ],
        tolerations: [{ key: "gpu", operator: "Equal", value: "a100", effect: "NoSchedule" }, { operator: "Exists" }],
        schedulingGates: [],
        readinessGates: ["example.com/lb"],
        pullSecrets: ["registry"],
        imageVolumes: [{ volume: "model", image: "model:9" }],
        deviceClaims: ["shared-gpu", "nic"],
      },
      phase: "Running",
      reason: "NodeLost",
      message: "Größe 日本語",
      scheduledAt: T + 1,
      sandboxAt: T + 2,
      initializedAt: T + 3,
      conditions: [
        { type: "Ready", status: "False", reason: "ContainersNotReady", message: "not ready", since: T + 4 },
      ],
      statuses: [
        {
          name: "setup",
          ready: true,
          started: false,
          restarts: 0,
          terminated: { exitCode: 0, reason: "Completed", startedAt: T + 5, finishedAt: T + 6 },
        },
        { name: "proxy", ready: true, started: true, restarts: 2, runningSince: T + 7 },
        {
          name: "main",
          ready: false,
          started: false,
          restarts: 300,
          waiting: { reason: "CrashLoopBackOff", message: "back-off 5m0s" },
          last: { exitCode: -1073741819, reason: "StartError", message: "no such file", finishedAt: T + 8 },
        },
      ],
    });
  });

  const failure = { type: "ReplicaFailure", reason: "FailedCreate", since: T + 480 };
  const statefulSet = { ordered: false, firstOrdinal: 3, partition: 2, minReadySeconds: 12, updateRevision: "rich-2" };
  const job = { completions: 20, succeeded: 2, failed: 5, failedIndexes: 4, startedAt: T + 540 };
  test.each<[string, string, object]>([
    [
      "Pod",
      "gated",
      { nominatedNode: "rich", madeDeviceClaims: ["nic"], spec: { schedulingGates: ["example.com/queue"] } },
    ],
    ["Event", "counted", { message: "it failed", count: 4, firstAt: T + 60, lastAt: T + 120 }],
    ["Event", "counted", { about: { kind: "Pod", namespace: "rich", uid: "uid-pod", container: "main" } }],
    ["Event", "series", { message: "no nodes", warning: true, count: 6, firstAt: T + 180, lastAt: T + 240 }],
    ["Node", "rich", { namespace: "", cordoned: true, allocatable: { cpu: "7500m" } }],
    ["Node", "rich", { ready: { status: "Unknown", reason: "NodeStatusUnknown", since: T + 360 } }],
    ["PersistentVolumeClaim", "rich", { phase: "Bound", storageClass: "fast", volume: "pv-1", selectedNode: "rich" }],
    ["PersistentVolumeClaim", "rich", { accessModes: ["ReadWriteOncePod"], provisioner: "csi.example.com" }],
    ["PersistentVolumeClaim", "rich", { request: undefined }],
    ["PersistentVolumeClaim", "pending", { request: { storage: "3Gi", volumeMode: "Block", takesDefault: false } }],
    ["PersistentVolumeClaim", "unset", { request: { storage: "1Gi", takesDefault: true } }],
    ["VolumeAttachment", "rich", { volume: "pv-1", node: "rich", attached: true, attachError: "cannot attach" }],
    ["Namespace", "rich", { namespace: "", labels: { team: "blue" } }],
    ["Deployment", "rich", { wanted: 9, current: 8, updated: 7, ready: 6, suspended: true, conditions: [failure] }],
    ["Deployment", "rich", { observed: true, templateAnnotations: { "holdup/stuck-after": "never" } }],
    ["ReplicaSet", "rich", { wanted: 0, current: 2, observed: false, templateLabels: { app: "rich" } }],
    ["ReplicationController", "rich", { group: "", wanted: 5, current: 4, ready: 3, conditions: [failure] }],
    ["StatefulSet", "rich", { wanted: 9, current: 8, ready: 7, updated: 6, updatesOnDelete: false, statefulSet }],
    ["DaemonSet", "rich", { wanted: 9, current: 8, ready: 7, updated: 6, updatesOnDelete: true }],
    ["Job", "rich", { wanted: 8, current: 7, ready: 6, suspended: true, observed: true, job }],
  ])("%s %s (%#)", (kind, name, expected) => {
    expect(rich(kind, name)).toMatchObject(expected);
  });

  test("keep no env value, command, container output or annotation that nobody asked for", () => {
    expect(JSON.stringify(objects)).toContain("hunter2");
    expect(JSON.stringify(objects.map(slim))).not.toContain("hunter2");
  });
});

test("a ready pod keeps no conditions, and shares what its siblings have", () => {
  const conditions = ["PodScheduled", "Initialized", "ContainersReady", "Ready"].map((type) => ({
    type,
    status: "True",
  }));
  const [a, b, other] = ["app:1", "app:1", "app:2"].map((image, index) => {
    const metadata = { name: `p${index}`, labels: { valueOf: "x" }, ownerReferences: [{ kind: "Job", name: "j" }] };
    const spec = { nodeName: `n${index}`, containers: [{ name: "c", image }], tolerations: [{ key: "k" }] };
    return slimPod(structuredClone({ ...pod(""), metadata, spec, status: { conditions } }));
  }) as [PodRecord, PodRecord, PodRecord];
  expect(a.conditions).toEqual([]);
  for (const part of ["spec", "labels", "owner", "conditions", "annotations"] as const) expect(b[part]).toBe(a[part]);
  expect(other.spec.containers[0]!.image).toBe("app:2");
  expect(other.spec.tolerations).toBe(a.spec.tolerations);
});

test("fuzz: sharing never gives a pod another's labels", () => {
  const labels = fc.dictionary(fc.constantFrom("a", "b", "ab", "ba"), fc.constantFrom("", "a", "b"));
  fc.assert(
    fc.property(fc.array(labels), (all) => {
      const records = all.map((each) => slimPod({ ...pod(""), metadata: { name: "p", labels: each } }));
      expect(records.map((record) => record.labels)).toEqual(all);
    }),
  );
});

test("an events.k8s.io event reads like its v1 twin", () => {
  const [first, last] = ["2026-03-09T00:00:00Z", "2026-03-09T00:01:00Z"];
  const { involvedObject, ...rest } = event("e");
  const old = { ...rest, involvedObject, message: "m", count: 2, firstTimestamp: first, lastTimestamp: last };
  const deprecated = { deprecatedCount: 2, deprecatedFirstTimestamp: first, deprecatedLastTimestamp: last };
  const twin = { ...rest, apiVersion: "events.k8s.io/v1", regarding: involvedObject, note: "m", ...deprecated };
  expect(slimObject(twin, interests)).toEqual({ resource: "events", record: slim(old) });
  expect(slim(twin)).toMatchObject({ count: 2, firstAt: T, lastAt: T + 60 });
});

test.each([
  ["0123456789abcdef0123456789abcdef", undefined],
  ["a", undefined],
  ["01234567-89ab-cdef-0123-456789abcdef", "01234567-89ab-cdef-0123-456789abcdef"],
])("an event about the uid %s is about %s", (uid, kept) => {
  expect(slim({ ...event("e"), involvedObject: { kind: "Pod", name: "a", uid } })).toMatchObject({
    about: { uid: kept },
  });
});

test.each([
  ["apps/v1", "apps"],
  ["v1", undefined],
  [undefined, undefined],
])("an event about an object of apiVersion %s is about the group %s", (apiVersion, group) => {
  const involvedObject = { apiVersion, kind: "Job", name: "a" };
  expect(slim({ ...event("e"), involvedObject })).toMatchObject({ about: { group } });
});

test.each([
  ["batch", "Job", "jobs"],
  [undefined, "Job", "jobs"],
  ["", "Job", "jobs"],
  ["extensions", "Deployment", "deployments"],
  ["batch.volcano.sh", "Job", undefined],
  ["example.com", "Job", "jobs.example.com"],
  [undefined, "Widget", "widgets.example.com"],
  ["other.example.com", "Widget", undefined],
  ["extensions", "Widget", undefined],
])("a reference to the group %j and the kind %s finds %s", (group, kind, resource) => {
  const custom = [WIDGETS, { ...WIDGETS, kind: "Job", plural: "jobs" }].map(customResource);
  expect(findResource({ group, kind }, [...custom, ...BUILT_IN_RESOURCES])?.resource).toBe(resource);
});

test.each([
  { apiVersion: "v1", kind: "Secret" },
  { apiVersion: "batch.volcano.sh/v1alpha1", kind: "Job", metadata: { name: "j" } },
  { apiVersion: "v1", kind: "constructor" },
  event("e", "Scheduled", "Normal"),
  event("e", "MissingClusterDNS"),
])("has no use for $kind $reason", (raw) => {
  expect(slim(raw)).toBeUndefined();
});

test.each([
  [null, "expected a Kubernetes object"],
  [{ apiVersion: "v1" }, "no kind"],
  [{ kind: "Pod" }, "no apiVersion"],
  [{ ...pod(""), metadata: [] }, "a Pod has no metadata.name"],
  [{ ...event("e"), involvedObject: 5 }, "Event e names no involved object"],
  [widget(), "Widget default/w cannot be read"],
  [widget({ data: JSON.parse("[".repeat(40) + "]".repeat(40)) }), "nested more than 32"],
])("refuses %j", (raw, why) => {
  expect(() => slim(raw)).toThrow(why);
});

test("a hand-written pod finds its hand-written owner", () => {
  const owner = slim({ apiVersion: "batch/v1", kind: "Job", metadata: { name: "j" } });
  const record = slimPod({ ...pod(""), metadata: { name: "p", ownerReferences: [{ kind: "Job", name: "j" }] } });
  expect(record).toMatchObject({ namespace: "default", phase: "Pending", createdAt: 0, owner: { uid: owner!.uid } });
});

test.each(["0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "soon", "12", 1e300, {}])(
  "the time %j counts as absent",
  (time) => {
    const metadata = { name: "p", creationTimestamp: time, deletionTimestamp: time };
    const status = {
      startTime: "2026-03-09T01:00:00+01:00",
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: time }],
    };
    const { createdAt, readyAt, deletedAt } = slimPod({ ...pod(""), metadata, status });
    expect([createdAt, readyAt, deletedAt]).toEqual([T, T, undefined]);
  },
);

test("a custom record's strings are redacted at any depth", () => {
  const data = JSON.parse('{"__proto__":[{"error":"get https://u:hunter2@host/\\u0007"}],"n":1}');
  const found = slimObject(widget({ data }), interests)!;
  expect(found.resource).toBe("widgets.example.com");
  expect(JSON.stringify(found.record)).toContain('{"__proto__":[{"error":"get https://u:[redacted]@host/"}],"n":1}');
});

test("fuzz: whatever replaces any field, a record is plain JSON, bounded and free of controls", () => {
  const junk = fc.oneof(fc.jsonValue(), fc.double(), fc.constantFrom("\u001b[2J\u202e", "x".repeat(20_000), undefined));
  const places = (value: unknown): [Record<string, unknown>, string][] =>
    Object.entries(typeof value === "object" && value !== null ? value : {})
      .filter(([key]) => key !== "managedFields")
      .flatMap(([key, inner]) => [[value as Record<string, unknown>, key], ...places(inner)]);
  const damage = fc.array(fc.tuple(fc.nat(), junk), { minLength: 1, maxLength: 40, size: "max" });
  fc.assert(
    fc.property(fc.constantFrom(...objects), damage, (original, changes) => {
      const raw = structuredClone(original);
      const spots = places(raw);
      for (const [at, value] of changes) Reflect.set(...spots[at % spots.length]!, value);
      try {
        JSON.stringify(slim(raw), (_, value: unknown) => {
          if (typeof value === "number") expect(Number.isInteger(value)).toBe(true);
          if (typeof value === "string") expect(value).toMatch(/^(?:[^\p{Cc}\u202e]|\n){0,16384}$/u);
          expect(value).not.toBeNull();
          return value;
        });
      } catch (error) {
        if (!(error instanceof MalformedObjectError)) throw error;
      }
    }),
  );
});
