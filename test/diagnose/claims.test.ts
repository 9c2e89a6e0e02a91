import { describe, expect, test } from "vitest";
import type { Listers } from "../../src/diagnose/facts.js";
import { explainRefusal } from "../../src/diagnose/index.js";
import type { ClusterRecord, EventRecord, PodRecord } from "../../src/resources/records.js";
import { slimObject } from "../../src/resources/slim-object.js";
import { merge } from "../support/merge.js";
import { asking, claimObject, classObject, quotaObject, tiedTo, volumeObject } from "../support/storage.js";
import { claim, event, factsOf, look, node, T0, unschedulable, WITH_CLAIM } from "./builders.js";

const refused = (reasons: string, spec: object = WITH_CLAIM) =>
  unschedulable(`0/2 nodes are available: ${reasons}.`, { spec });
const UNBOUND = refused("pod has unbound immediate PersistentVolumeClaims");
const BY_HAND = event("ProvisioningFailed", "no volume plugin matched name: kubernetes.io/no-provisioner");
const NO_CLASS = event("FailedBinding", "no persistent volumes available for this claim and no storage class is set");
const NODES = ["a", "b"].map((name) => node(name, { labels: { "kubernetes.io/hostname": name } }));

interface Scene {
  pod?: PodRecord;
  claimEvents?: EventRecord[];
  events?: EventRecord[];
  /** As a dump, which is never known to be whole. */
  partial?: boolean;
  after?: number;
}

function slim(object: object): ClusterRecord {
  const { name } = (object as { metadata: { name: string } }).metadata;
  const metadata = { uid: `uid-${name}`, creationTimestamp: new Date(T0 * 1000).toISOString() };
  return slimObject(merge(object, { metadata }), { customResources: [], annotations: new Set() })!.record;
}

/** `asked` counts the look-ups that cost a request. */
function see(objects: object[], { pod = UNBOUND, claimEvents = [BY_HAND], events = [], partial, after }: Scene = {}) {
  const records = objects.map((each) => ("type" in each ? (each as ClusterRecord) : slim(each)));
  const claims = records.filter((each) => each.type === "claim");
  let asked = 0;
  const ask = () => (asked++, records);
  const volumes = () => ask().filter((each) => each.type === "volume");
  const cluster: Listers = {
    ...factsOf(pod, { claims, claimEvents, nodes: NODES }).cluster,
    knows: () => !partial,
    volumes,
    volume: (name) => volumes().find((each) => each.name === name),
    storageClasses: () => ask().filter((each) => each.type === "storageClass"),
    quotas: () => ask().filter((each) => each.type === "quota"),
  };
  const seen = look(pod, { cluster, events }, after);
  return { ...seen, reason: seen.rootCause?.reason, asked };
}

const data = (spec?: object) => claimObject("data", spec);
const free = (name: string, spec?: object, labels?: object) =>
  merge(volumeObject(name, spec, labels), { status: { phase: "Available" } });
const held = (name: string, phase: string, claimRef: object, spec?: object) =>
  merge(volumeObject(name, { claimRef: { namespace: "shop", ...claimRef }, ...spec }), { status: { phase } });
const bound = (name: string, spec?: object) => held(name, "Bound", { name: `on-${name}`, uid: "u" }, spec);
const left = (spec?: object) =>
  held("pv", "Released", { name: "data", uid: "old" }, { persistentVolumeReclaimPolicy: "Retain", ...spec });
const SMALL = { capacity: { storage: "1Gi" } };
const SSD = { selector: { matchLabels: { disk: "ssd" } } };

describe("the nearest volume", () => {
  // prettier-ignore
  test.each([
    ["VolumeTooSmall", [data(), free("pv", { capacity: { storage: "2G" } }), free("tiny", SMALL)], "asks for 2Gi, but the nearest volume, pv, has only 2G"],
    ["VolumeAccessMode", [data({ accessModes: ["ReadWriteMany"] }), free("pv")], "asks for ReadWriteMany, but the nearest volume, pv, offers only ReadWriteOnce"],
    ["VolumeSelector", [data(SSD), free("pv", {}, { disk: "hdd" })], "asks for a volume labelled disk=ssd, but the nearest volume, pv, has disk=hdd"],
    ["VolumeMode", [data(), free("pv", { volumeMode: "Block" })], "asks for volumeMode Filesystem, but the nearest volume, pv, has volumeMode Block"],
    ["VolumeClass", [data(), free("pv", { storageClassName: "" })], "asks for storage class local, but the nearest volume, pv, has no class"],
    ["VolumeClass", [data(), free("pv", { volumeAttributesClassName: "gold" })], "asks for no attributes class, but the nearest volume, pv, has attributes class gold"],
    ["VolumeTaken", [data(), bound("pv")], "would fit volume pv, but that volume is bound to claim on-pv"],
    ["VolumeTaken", [data(), bound("a"), bound("b"), bound("c", SMALL)], "finds no free volume: those that would fit (a and b) are bound to other claims"],
    ["VolumeTaken", [data(), held("pv", "Available", { name: "date" })], "would fit volume pv, but that volume is reserved for claim date"],
    ["VolumeTaken", [data(), left(), free("tiny", SMALL)], "would fit volume pv, but that volume is Released: it still refers to an earlier claim of the same name"],
    ["VolumeTooSmall", [data(), bound("used"), free("pv", SMALL)], "asks for 2Gi, but the nearest volume, pv, has only 1Gi"],
    ["VolumeTooSmall", [data(SSD), held("pv", "Available", { name: "data" }, { ...SMALL, storageClassName: "x" }), free("other")], "asks for 2Gi, but the volume reserved for it, pv, has only 1Gi"],
    ["SeveralObstacles", [data(SSD), free("pv", SMALL)], "asks for 2Gi and a volume labelled disk=ssd, but the nearest volume, pv, has only 1Gi and has no label disk"],
    ["NoVolume", [data(), bound("pvc-u"), left({ persistentVolumeReclaimPolicy: "Delete" })], "asks for storage class local, which has no provisioner and no free volume"],
    [undefined, [data(), free("a", SMALL), free("b", { volumeMode: "Block" })], "fits no volume, and several are equally near: b has volumeMode Block; a has only 1Gi"],
    [undefined, [data(), free("a", SMALL), free("just-made")], "fits no existing volume, and storage class local has no provisioner to create one"],
  ])("%s: %#", (reason, objects, says) => {
    const expected = { verdict: "VolumeUnavailable/ClaimUnbound", reason, summary: `Volume claim data ${says}.` };
    expect(see(objects)).toMatchObject(expected);
    expect(see(objects.toReversed())).toMatchObject(expected);
  });

  test("a dump shows what is wrong with a volume that it holds, and not that there is none", () => {
    expect(see([data(), free("pv", SMALL)], { partial: true }).reason).toBe("VolumeTooSmall");
    expect(see([data()], { partial: true })).toMatchObject({ cause: "ClaimUnbound", rootCause: null, since: 0 });
  });

  test("a claim from an older recording gets no root cause", () => {
    const seen = see([claim({ storageClass: "local" }), free("pv", { accessModes: ["ReadOnlyMany"] })]);
    expect(seen).toMatchObject({ cause: "ClaimUnbound", rootCause: null, asked: 0 });
  });

  test("a class that does not exist is to blame, unless volumes carry its name", () => {
    const claimEvents = [event("ProvisioningFailed", 'storageclass.storage.k8s.io "local" not found')];
    expect(see([data(), free("pv", SMALL)], { claimEvents })).toMatchObject({
      cause: "StorageClassMissing",
      reason: "VolumeTooSmall",
      culprits: [{ kind: "claim" }],
    });
    expect(see([data(), free("pv", { storageClassName: "nfs" }), bound("pvc-u")], { claimEvents })).toMatchObject({
      rootCause: null,
      culprits: [{ kind: "storageclass" }],
    });
  });

  test("a claim of another namespace is only mentioned", () => {
    const seen = see([data(), held("pv", "Bound", { namespace: "bank", name: "ledger", uid: "u" })]);
    expect(seen.summary).toContain("PersistentVolumeClaim bank/ledger");
    expect(seen.blockedBy).toContainEqual({ kind: "PersistentVolumeClaim", namespace: "bank", name: "ledger" });
    const rest = JSON.stringify({ ...seen, blocker: null, blockedBy: null });
    expect(rest.replaceAll("PersistentVolumeClaim bank/ledger", "")).not.toMatch(/bank|ledger/);
  });

  test("only a volume that this name had, and that nothing else keeps from it, is handed back by a command", () => {
    expect(see([data(), left()]).fix?.command).toMatch(/^kubectl patch pv pv --type json -p '.*"value":"old"/);
    const retained = { persistentVolumeReclaimPolicy: "Retain" };
    for (const volume of [
      held("pv", "Released", { name: "other", uid: "old" }, retained),
      held("pv", "Released", { namespace: "bank", name: "data", uid: "old" }, retained),
      left(SMALL),
      left(tiedTo("a")),
      left({ persistentVolumeReclaimPolicy: "Recycle" }),
    ])
      expect(see([data(), volume]).fix).toMatchObject({ command: null });
    const claims = ["data", "logs"].map((name) => ({ volume: name, claim: name }));
    const pod = refused("pod has unbound immediate PersistentVolumeClaims", { claims });
    expect(see([data(), claimObject("logs"), left()], { pod }).fix).toMatchObject({ command: null });
  });
});

describe("a claim that names its volume", () => {
  const named = data({ volumeName: "pv", ...SSD });

  test("is held against that volume alone, without its selector", () => {
    expect(see([named, free("pv", SMALL), free("other")], { claimEvents: [] }).summary).toBe(
      "Volume claim data asks for 2Gi, but the volume that it names, pv, has only 1Gi.",
    );
    expect(see([named, free("pv")], { claimEvents: [] }).rootCause).toBeNull();
  });

  test("costs no look-up while it is being bound", () => {
    expect(see([named], { claimEvents: [], after: 1 })).toMatchObject({ asked: 0, recheckAt: 5 });
    const annotations = { "pv.kubernetes.io/bind-completed": "yes" };
    expect(see([merge(named, { metadata: { annotations } })], { claimEvents: [] }).asked).toBe(0);
  });

  test("is told that the volume does not exist only by a whole list", () => {
    expect(see([named], { claimEvents: [] }).reason).toBe("NoVolume");
    expect(see([named], { claimEvents: [], partial: true }).rootCause).toBeNull();
  });

  test.each([
    ["VolumeTooSmall", "VolumeMismatch", 'Cannot bind to requested volume "pv": requested PV is too small'],
    ["VolumeAccessMode", "VolumeMismatch", 'Cannot bind to requested volume "pv": incompatible accessMode'],
    ["VolumeTaken", "FailedBinding", 'volume "pv" already bound to a different claim.'],
  ])("gets %s from the controller's event when the volume is out of view", (reason, why, message) => {
    expect(see([named], { claimEvents: [event(why, message)], partial: true }).reason).toBe(reason);
  });
});

describe("a claim without a class", () => {
  const unset = data({ storageClassName: undefined });
  const fast = classObject("fast", { provisioner: "csi.example.com" });
  const scene = { claimEvents: [NO_CLASS] };

  test("lacks a default only if it would take one", () => {
    expect(see([unset], scene)).toMatchObject({ reason: "NoDefaultClass", fix: { command: null } });
    expect(see([unset], { ...scene, partial: true }).reason).toBe("NoDefaultClass");
    expect(see([unset], { claimEvents: [], partial: true }).rootCause).toBeNull();
    expect(see([data({ storageClassName: "" })], scene).reason).toBe("NoVolume");
    const annotations = { "storageclass.kubernetes.io/is-default-class": "true" };
    expect(see([unset, merge(fast, { metadata: { annotations } })], scene).rootCause).toBeNull();
  });

  test("is explained by a free volume before the lack of a default", () => {
    expect(see([unset, free("pv", { ...SMALL, storageClassName: "" })], scene).reason).toBe("VolumeTooSmall");
    expect(see([unset, bound("pv", { storageClassName: "" })], scene).reason).toBe("NoDefaultClass");
  });

  test("is given a class by a command only when there is no choice", () => {
    expect(see([unset, fast, classObject("local")], scene).fix?.command).toBe(
      `kubectl patch pvc data -n shop -p '{"spec":{"storageClassName":"fast"}}'`,
    );
    const slow = classObject("slow", { provisioner: "csi.example.com" });
    expect(see([unset, fast, slow], scene).fix).toEqual({
      summary: "Set the claim's storageClassName to fast or slow.",
      command: null,
    });
    expect(see([unset, fast], { ...scene, partial: true }).fix?.command).toBeNull();
    const shared = data({ storageClassName: undefined, accessModes: ["ReadWriteMany"] });
    expect(see([shared, fast], scene).fix?.command).toBeNull();
  });
});

describe("a claim that waits for its pod", () => {
  const NONE_THERE = "node(s) didn't find available persistent volumes to bind";
  const late = classObject("local", { volumeBindingMode: "WaitForFirstConsumer" });
  const claimEvents = [event("WaitForFirstConsumer", "waiting for first consumer to be created before binding")];
  const everywhere = { pod: refused(`2 ${NONE_THERE}`), claimEvents };
  const oneIsFull = { pod: refused(`1 Insufficient cpu, 1 ${NONE_THERE}`), claimEvents };

  test.each([
    ["VolumeTooSmall", everywhere, [free("pv", { ...SMALL, ...tiedTo("a") })]],
    ["VolumeElsewhere", everywhere, [free("pv", tiedTo("gone"))]],
    ["VolumeElsewhere", oneIsFull, [free("pv", tiedTo("a"))]],
    ["SeveralObstacles", everywhere, [free("pv", { ...SMALL, ...tiedTo("gone") })]],
    ["NoVolume", everywhere, []],
    [undefined, everywhere, [free("just-made", tiedTo("a"))]],
    [undefined, oneIsFull, [free("just-made")]],
    [undefined, { ...oneIsFull, events: [event("FailedScheduling", "", -5)] }, [free("just-made", tiedTo("a"))]],
  ])("%s: %#", (reason, scene, volumes) => {
    expect(see([data(), late, ...volumes], scene)).toMatchObject({ cause: "ClaimUnbound", reason });
  });

  test("with a provisioner, only the class's topology is to blame", () => {
    const dynamic = merge(late, { provisioner: "csi.example.com" });
    const allowedTopologies = [{ matchLabelExpressions: [{ key: "zone", values: ["z"] }] }];
    expect(see([data(), dynamic, free("pv", SMALL)], everywhere).rootCause).toBeNull();
    expect(see([data(), merge(dynamic, { allowedTopologies })], everywhere).summary).toContain("only for zone=z");
  });

  test("of two claims, the one without a volume is named", () => {
    const claims = ["data", "logs"].map((name) => ({ volume: name, claim: name }));
    const objects = [data(), claimObject("logs", asking("9Gi")), late, free("pv", tiedTo("a"))];
    expect(see(objects, { pod: refused(`2 ${NONE_THERE}`, { claims }), claimEvents })).toMatchObject({
      reason: "VolumeTooSmall",
      facts: { claim: "logs" },
    });
  });
});

describe("provisioning", () => {
  const external = event("ExternalProvisioning", "waiting for external provisioner 'csi.example.com'", 1, 900);
  const failed = (error: string, at: number) =>
    event("ProvisioningFailed", `failed to provision volume with StorageClass "local": ${error}`, at);

  test("costs no look-up, however long it takes", () => {
    expect(see([data()], { claimEvents: [], after: 5 }).asked).toBe(0);
    expect(see([data()], { claimEvents: [external] })).toMatchObject({ cause: "WaitingForProvisioner", asked: 0 });
    expect(see([data()], { claimEvents: [NO_CLASS, BY_HAND, external] }).cause).toBe("WaitingForProvisioner");
  });

  test("keeps its error through later timeouts, and gives it up for another error", () => {
    const first = failed("rpc error: code = ResourceExhausted desc = the pool is full", 10);
    const timeout = failed("rpc error: code = DeadlineExceeded desc = context deadline exceeded", 20);
    expect(see([data()], { claimEvents: [first, timeout, external] }).summary).toBe(
      "Volume claim data has no volume: provisioner csi.example.com fails to create one (the pool is full).",
    );
    const next = failed("rpc error: code = Internal desc = no such pool", 15);
    expect(see([data()], { claimEvents: [first, next, timeout] }).message).toBe(next.message);
    expect(see([data()], { claimEvents: [BY_HAND, timeout] }).message).toBe(timeout.message);
  });

  test("is refused for a claim with a selector", () => {
    const claimEvents = [failed("claim Selector is not supported", 5)];
    expect(see([data(SSD)], { claimEvents })).toMatchObject({ cause: "ProvisioningFailed", reason: "VolumeSelector" });
  });
});

describe("a claim that was never made", () => {
  const pod = refused('persistentvolumeclaim "data" not found');
  const quota = (resource: string, used: string, hard: string, rest: object = {}) =>
    merge(quotaObject({}), { status: { hard: { [resource]: hard }, used: { [resource]: used } }, ...rest });
  const EXCEEDED =
    "is forbidden: exceeded quota: storage, requested: requests.storage=2Gi, used: requests.storage=1536Mi, limited: requests.storage=3Gi";

  test.each([
    ["StorageQuota", [quota("persistentvolumeclaims", "2", "2")]],
    ["StorageQuota", [quota("requests.storage", "1024Mi", "1Gi")]],
    ["StorageQuota", [quota("requests.storage", "0", "1Gi"), free("data-pv")]],
    ["StorageQuota", [quota("requests.storage", "0", "1Gi"), held("pv", "Available", { name: "data" })]],
    [undefined, [quota("requests.storage", "0", "1Gi"), free("unrelated")]],
    [undefined, [quota("requests.storage", "0", "2Gi"), free("data-pv")]],
    [undefined, [quota("pods", "2", "2")]],
    [undefined, [quota("gold.storageclass.storage.k8s.io/requests.storage", "0", "0")]],
    [undefined, [quota("persistentvolumeclaims", "2", "2", { spec: { scopeSelector: { matchExpressions: [] } } })]],
  ])("%s: %#", (reason, objects) => {
    expect(see(objects, { pod })).toMatchObject({ cause: "ClaimMissing", reason });
  });

  test("an ephemeral volume's is explained by its refusal alone", () => {
    const pod = refused('waiting for ephemeral volume controller to create the persistentvolumeclaim "web-0-tmp"', {
      claims: [{ volume: "tmp", claim: "web-0-tmp" }],
    });
    const message = `ephemeral volume tmp: create PVC web-0-tmp: persistentvolumeclaims "web-0-tmp" ${EXCEEDED}`;
    expect(see([], { pod })).toMatchObject({ rootCause: null, asked: 0 });
    expect(see([], { pod, events: [event("FailedBinding", message)] })).toMatchObject({
      reason: "StorageQuota",
      message,
      culprits: [{ kind: "quota", name: "storage" }],
    });
  });

  test("a StatefulSet's gets the limit that would admit it", () => {
    const refusal = (name: string) => `failed to create PVC ${name}: persistentvolumeclaims "${name}" ${EXCEEDED}`;
    expect(explainRefusal(`create Pod db-0 failed error: [${refusal("a")}, ${refusal("b")}]`, "shop")).toMatchObject({
      facts: { claim: "a", limited: "requests.storage=3Gi" },
      rootCause: { reason: "StorageQuota", object: { kind: "ResourceQuota", name: "storage" } },
      fix: { summary: "Raise quota storage: this claim alone takes requests.storage to 3584Mi.", command: null },
    });
    expect(explainRefusal(`pods "a" ${EXCEEDED}`, "shop").rootCause).toBeUndefined();
  });

  test.each([
    "insufficient quota to match these scopes: [{PriorityClass In [system-node-critical system-cluster-critical]}]",
    "insufficient quota to match these scopes: [{CrossNamespacePodAffinity Exists []}]",
    'pods "a" is forbidden: insufficient quota to consume: requests.nvidia.com/gpu',
  ])("a quota that is lacking is to be created, not raised: %s", (message) => {
    expect(explainRefusal(message, "shop").hint).toMatch(/^Create a ResourceQuota/);
  });
});
