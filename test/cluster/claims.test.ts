// The real volume controller and scheduler judge each root cause of a claim: removing just that must bind it.
import { afterAll, beforeAll, test } from "vitest";
import type { Blocker } from "../../src/model/blocker.js";
import { type Daemon, eventually, startDaemon } from "../support/daemon.js";
import { apply, createNamespace, IMAGE, kubectl, run } from "../support/lab.js";
import { asking, claimObject, classObject, quotaObject, tiedTo, volumeObject } from "../support/storage.js";

const LATE = { volumeBindingMode: "WaitForFirstConsumer" };
const SMALL = { capacity: { storage: "1Gi" } };
const PROVISIONER = "disks.example.com";

let daemon: Daemon;
beforeAll(async () => void (daemon = await startDaemon(["serve"])));
afterAll(() => daemon.stop());

const podSpec = (volume: object) => ({
  containers: [{ name: "main", image: IMAGE }],
  volumes: [{ name: "data", ...volume }],
});
const patch = (kind: string, name: string, change: object, ...flags: string[]) =>
  kubectl("patch", kind, name, "--type=merge", "-p", JSON.stringify(change), ...flags);
const get = async (...what: string[]) => JSON.parse(await kubectl("get", ...what, "-o", "json"));

/** A namespace with the pod `app-0` and its claim `data`. The name is also that of its class, its volume and a label of that. */
function stage(name: string) {
  const own = { storageClassName: name };
  const claim = (spec: object = {}, claimName = "data") =>
    claimObject(claimName, { ...own, selector: { matchLabels: { case: name } }, ...spec }, name);
  const self = {
    name,
    claim,
    volume: (spec: object = {}, volumeName = name) => volumeObject(volumeName, { ...own, ...spec }, { case: name }),
    pod: (volume: object = { persistentVolumeClaim: { claimName: "data" } }) => ({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "app-0", namespace: name },
      spec: podSpec(volume),
    }),
    change: (spec: object) => patch("pv", name, { spec }),
    async recreate(spec: object) {
      await kubectl("delete", "pvc", "data", "-n", name);
      await apply(claim(spec));
    },
    /** Waits for the reason, which must come with a fix. */
    blocker: (reason: string): Promise<Blocker> =>
      eventually(async () => {
        const member = await daemon.json(`/members/${name}/app-0`);
        if (member.blocker?.rootCause?.reason !== reason || !member.blocker.fix)
          throw new Error(`not ${reason}: ${JSON.stringify(member)}`);
        return member.blocker;
      }),
    phaseOf: async (claimName = "data") => (await get("pvc", claimName, "-n", name)).status.phase,
    async bound(claimName = "data") {
      await eventually(async () => {
        // The controller looks again at a claim that changes, and otherwise only every 15 s.
        await kubectl("annotate", "pvc", claimName, "-n", name, "--overwrite", `tried=${Date.now()}`);
        await kubectl("wait", `pvc/${claimName}`, "-n", name, "--for=jsonpath={.status.phase}=Bound", "--timeout=2s");
      });
    },
    /** Leaves the volume Released by a claim of this name. */
    async release(claimName: string) {
      await apply(claim({}, claimName));
      await self.bound(claimName);
      await kubectl("delete", "pvc", claimName, "-n", name);
      await kubectl("wait", `pv/${name}`, "--for=jsonpath={.status.phase}=Released");
    },
  };
  return self;
}
type Stage = ReturnType<typeof stage>;

interface Case {
  reason: string;
  /** How the class, the claim and the volume differ from ones that bind. Null leaves the object out. */
  storageClass?: object | null;
  claim?: object;
  volume?: object | null;
  before?: (stage: Stage) => Promise<unknown>;
  /** Absent where holdup gives a command, which is then run. */
  mend?: (stage: Stage) => Promise<unknown>;
}

const grow = ({ change }: Stage) => change({ capacity: { storage: "2Gi" } });
const addVolume = ({ volume, name }: Stage) => apply(volume({}, `${name}-new`));
const occupy = async ({ claim, bound }: Stage) => (await apply(claim({}, "first")), bound("first"));

const CASES: Record<string, Case> = {
  small: { reason: "VolumeTooSmall", volume: SMALL, mend: ({ recreate }) => recreate(asking("1Gi")) },
  "no-class-object": { reason: "VolumeTooSmall", storageClass: null, volume: SMALL, mend: grow },
  access: {
    reason: "VolumeAccessMode",
    claim: { accessModes: ["ReadWriteMany"] },
    mend: ({ change }) => change({ accessModes: ["ReadWriteOnce", "ReadWriteMany"] }),
  },
  selector: {
    reason: "VolumeSelector",
    claim: { selector: { matchLabels: { case: "selector", disk: "ssd" } } },
    mend: ({ name }) => kubectl("label", "pv", name, "disk=ssd"),
  },
  mode: {
    reason: "VolumeMode",
    volume: { volumeMode: "Block" },
    mend: ({ recreate }) => recreate({ volumeMode: "Block" }),
  },
  class: {
    reason: "VolumeClass",
    volume: { storageClassName: "other" },
    mend: ({ recreate }) => recreate({ storageClassName: "other" }),
  },
  several: {
    reason: "SeveralObstacles",
    volume: { ...SMALL, accessModes: ["ReadOnlyMany"] },
    mend: ({ change }) => change({ capacity: { storage: "2Gi" }, accessModes: ["ReadWriteOnce"] }),
  },
  none: { reason: "NoVolume", volume: null, mend: addVolume },
  bound: { reason: "VolumeTaken", before: occupy, mend: addVolume },
  reserved: {
    reason: "VolumeTaken",
    volume: { claimRef: { namespace: "elsewhere", name: "data" } },
    mend: ({ change, name }) => change({ claimRef: { namespace: name } }),
  },
  released: {
    reason: "VolumeTaken",
    before: ({ release }) => release("first"),
    mend: ({ change }) => change({ claimRef: null }),
  },
  "released-own": { reason: "VolumeTaken", before: ({ release }) => release("data") },
  "own-small": {
    reason: "VolumeTooSmall",
    volume: { ...SMALL, storageClassName: "other", claimRef: { namespace: "own-small", name: "data" } },
    mend: grow,
  },
  "named-small": { reason: "VolumeTooSmall", claim: { volumeName: "named-small" }, volume: SMALL, mend: grow },
  "named-absent": { reason: "NoVolume", claim: { volumeName: "named-absent-new" }, volume: null, mend: addVolume },
  "named-released": {
    reason: "VolumeTaken",
    claim: { volumeName: "named-released" },
    before: ({ release }) => release("data"),
  },
  "late-small": { reason: "VolumeTooSmall", storageClass: LATE, volume: { ...SMALL, ...tiedTo("node-1") }, mend: grow },
  "late-released": {
    reason: "VolumeTaken",
    storageClass: LATE,
    volume: { claimRef: { namespace: "late-released", name: "data", uid: "00000000-0000-0000-0000-000000000001" } },
    before: ({ name }) => kubectl("wait", `pv/${name}`, "--for=jsonpath={.status.phase}=Released"),
  },
  "late-elsewhere": {
    reason: "VolumeElsewhere",
    storageClass: LATE,
    volume: tiedTo("node-9"),
    mend: async ({ name, volume }) => (await kubectl("delete", "pv", name), apply(volume(tiedTo("node-1")))),
  },
};

test.concurrent.for(Object.entries(CASES))("%s", async ([name, each], { expect }) => {
  const here = stage(name);
  await createNamespace(name);
  const storageClass = each.storageClass === null ? [] : [classObject(name, each.storageClass)];
  await apply(...storageClass, ...(each.volume === null ? [] : [here.volume(each.volume)]));
  await each.before?.(here);
  await apply(here.claim(each.claim), here.pod());
  const { fix } = each.mend ? await here.blocker(each.reason) : await withCommand(here, each.reason);
  expect(await here.phaseOf()).toBe("Pending");
  if (each.mend) expect(fix?.command).toBeNull();
  await (each.mend ? each.mend(here) : run("sh", ["-c", fix!.command!]));
  await here.bound();
});

/** The command can come a moment after the reason, once every list is in. */
function withCommand({ blocker }: Stage, reason: string) {
  return eventually(async () => {
    const found = await blocker(reason);
    if (!found.fix?.command) throw new Error(`no command: ${JSON.stringify(found)}`);
    return found;
  });
}

/** Plays the provisioner: makes a volume for the claim once the controller has asked for one. */
async function provision({ name, volume, bound }: Stage) {
  const { metadata, spec } = await eventually(async () => {
    const claim = await get("pvc", "data", "-n", name);
    if (claim.metadata.annotations?.["volume.kubernetes.io/storage-provisioner"] !== PROVISIONER)
      throw new Error("no volume is asked for");
    return claim;
  });
  const claimRef = { namespace: name, name: "data", uid: metadata.uid };
  await apply(volume({ claimRef, capacity: spec.resources.requests }));
  await bound();
}

// In turn, since claims without a class all see the same volumes, and the command needs a sole provisioner.
test.concurrent("no default class, a class for another zone, and no class on purpose", async ({ expect }) => {
  const [unset, zoned, empty] = [stage("unset"), stage("zoned"), stage("empty")];
  await Promise.all([unset, zoned, empty].map(({ name }) => createNamespace(name)));
  // Larger than any other test's volume, so that none of another class is near.
  const claim = unset.claim({ storageClassName: undefined, selector: undefined, ...asking("50Gi") });
  await apply(classObject("unset", { provisioner: PROVISIONER }), claim, unset.pod());
  const { fix } = await withCommand(unset, "NoDefaultClass");
  await run("sh", ["-c", fix!.command!]);
  await provision(unset);

  const allowedTopologies = [{ matchLabelExpressions: [{ key: "zone", values: ["z"] }] }];
  const storageClass = classObject("zoned", { provisioner: PROVISIONER, ...LATE, allowedTopologies });
  await apply(storageClass, zoned.claim({ selector: undefined }), zoned.pod());
  expect((await zoned.blocker("VolumeElsewhere")).rootCause?.object).toEqual({ kind: "StorageClass", name: "zoned" });
  await kubectl("label", "node", "node-1", "zone=z");
  await provision(zoned);

  await apply(empty.volume({ storageClassName: "", ...SMALL }), empty.claim({ storageClassName: "" }), empty.pod());
  await empty.blocker("VolumeTooSmall");
  await grow(empty);
  await empty.bound();
});

const QUOTA_CASES: Record<string, (stage: Stage) => { object: object; claim: string }> = {
  "quota-set": ({ name, claim }) => {
    const labels = { app: "app" };
    const spec = {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec({ emptyDir: {} }) },
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim().spec }],
    };
    const metadata = { name: "app", namespace: name };
    return { object: { apiVersion: "apps/v1", kind: "StatefulSet", metadata, spec }, claim: "data-app-0" };
  },
  "quota-ephemeral": ({ pod, claim }) => ({
    object: pod({ ephemeral: { volumeClaimTemplate: { spec: claim().spec } } }),
    claim: "app-0-data",
  }),
};

async function limit({ name, volume }: Stage, hard: object) {
  await createNamespace(name);
  await apply(quotaObject(hard, name), classObject(name), volume());
  await kubectl("wait", "resourcequota/storage", "-n", name, "--for=jsonpath={.status.used}");
}

test.concurrent.for(Object.entries(QUOTA_CASES))("%s", async ([name, make], { expect }) => {
  const here = stage(name);
  const { object, claim } = make(here);
  await limit(here, { "requests.storage": "1Gi" });
  await apply(object);
  const { fix } = await here.blocker("StorageQuota");
  const needed = /requests\.storage to (\w+)\.$/.exec(fix!.summary)?.[1];
  expect(needed).toBe("2Gi");
  await apply(quotaObject({ "requests.storage": needed }, name));
  await here.bound(claim);
});

test.concurrent("a missing claim in a namespace whose quota is used up", async ({ expect }) => {
  const here = stage("quota-full");
  await limit(here, { persistentvolumeclaims: "0" });
  await apply(here.pod());
  await here.blocker("StorageQuota");
  await expect(apply(here.claim())).rejects.toThrow("exceeded quota: storage");
  await apply(quotaObject({ persistentvolumeclaims: "1" }, here.name));
  await eventually(() => apply(here.claim()));
  await here.bound();
});
