import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  attachment,
  claim,
  container,
  creating,
  deadNode,
  event,
  follow,
  IMAGE,
  look,
  node,
  onNode,
  pod,
  ran,
  started,
  status,
  T0,
  unschedulable,
  waiting,
  WITH_CLAIM,
} from "./builders.js";

const pulling = (from: number, to = from, image = IMAGE) => event("Pulling", `Pulling image "${image}"`, from, to);
const pulled = (at: number) => event("Pulled", `Successfully pulled image "${IMAGE}" in 1s`, at);
const backOff = waiting("ImagePullBackOff", `Back-off pulling image "${IMAGE}"`);

describe("images", () => {
  test("the cause and the spell hold through retries, with no events at all", () => {
    const next = follow();
    for (const [index, subject] of [
      waiting("ErrImagePull", "429 Too Many Requests"),
      backOff,
      creating(),
      backOff,
    ].entries()) {
      expect(next(subject, 10 + index)).toMatchObject({
        cause: "RateLimited",
        since: 0,
        culprits: [{ kind: "registry", name: "registry.example.com" }],
      });
    }
  });

  test("a corrected image clears the blocker, though the status still names the old one", () => {
    const next = follow();
    const failure = event("Failed", `Failed to pull image "${IMAGE}": manifest unknown`);
    expect(next(backOff, 500, { events: [failure] })).toMatchObject({
      cause: "NotFound",
      culprits: [{ kind: "image", name: IMAGE }],
    });
    const fixed = { ...backOff, spec: { ...backOff.spec, containers: [container({ image: "app:v2" })] } };
    expect(next(fixed, 601, { events: [failure, pulling(600, 600, "app:v2")] })).toMatchObject({
      verdict: "none",
      recheckAt: 720,
    });
  });

  test("an earlier image's failure does not explain the present one's", () => {
    expect(look(backOff, { events: [event("Failed", 'Failed to pull image "app:old": manifest unknown')] }).cause).toBe(
      "Unknown",
    );
  });

  test("a missing pull secret explains a refusal, and nothing else", () => {
    const events = [
      event(
        "FailedToRetrieveImagePullSecret",
        "Unable to retrieve some image pull secrets (regcred); attempting to pull",
      ),
    ];
    expect(look(waiting("ErrImagePull", "401 Unauthorized"), { events })).toMatchObject({
      cause: "PullSecretMissing",
      culprits: [{ kind: "secret", namespace: "shop", name: "regcred" }],
    });
    expect(look(waiting("ErrImagePull", "manifest unknown"), { events }).cause).toBe("NotFound");
  });

  test("the kubelet's own rate limit is not the registry's fault", () => {
    expect(look(waiting("ErrImagePull", "pull QPS exceeded")).culprits).toEqual([{ kind: "node", name: "node-1" }]);
  });

  test("a pull is a wait from its own start, and so is the step after it", () => {
    expect(look(creating(), { events: [pulling(100)] }, 200)).toMatchObject({
      state: "PullingImage",
      verdict: "none",
      recheckAt: 220,
    });
    expect(look(creating(), { events: [pulling(100)] }, 220)).toMatchObject({
      verdict: "SlowInit/ImagePull",
      since: 100,
    });
    expect(look(creating(), { events: [pulling(100), pulled(210)] }, 220)).toMatchObject({
      state: "Creating",
      recheckAt: 330,
    });
  });
});

describe("volumes", () => {
  const subject = creating({ spec: WITH_CLAIM });
  const claims = [claim({ phase: "Bound", volume: "pv-1" })];
  const multiAttach = event(
    "FailedAttachVolume",
    'Multi-Attach error for volume "pv-1" Volume is already used by pod(s) db-old',
  );
  const timeout = event(
    "FailedMount",
    "Unable to attach or mount volumes: unmounted volumes=[storage], unattached volumes=[]: timed out waiting for the condition",
    120,
    900,
  );
  const noSecret = event("FailedMount", 'MountVolume.SetUp failed for volume "certs" : secret "tls" not found');
  const holder = pod({ name: "db-old", node: "node-2", phase: "Running", spec: WITH_CLAIM });

  test.each([[[multiAttach, timeout]], [[]]])(
    "Multi-Attach names the pod and its dead node, with or without its event",
    (events) => {
      expect(
        look(subject, {
          events,
          claims,
          pods: [holder],
          attachments: [attachment("node-2")],
          nodes: [node("node-1"), deadNode("node-2")],
        }),
      ).toMatchObject({
        verdict: "PVInUse/MultiAttach",
        summary: "Volume data is in use by pod db-old on node-2, which is not ready.",
        command: "kubectl describe node node-2",
        blockedBy: [
          { kind: "Pod", namespace: "shop", name: "db-old" },
          { kind: "Node", name: "node-2" },
        ],
        facts: { claim: "data" },
      });
    },
  );

  test("with only pods and events listed, the holder's node is still found", () => {
    expect(look(subject, { events: [multiAttach], pods: [holder] }).summary).toBe(
      "Volume pv-1 is in use by pod db-old on node-2.",
    );
  });

  test("a volume that many nodes may share is not in use", () => {
    const shared = [claim({ phase: "Bound", volume: "pv-1", accessModes: ["ReadWriteMany"] })];
    expect(look(subject, { claims: shared, attachments: [attachment("node-2")] }, 5).verdict).toBe("none");
  });

  test.each([
    { events: [multiAttach, event("SuccessfulAttachVolume", 'AttachVolume.Attach succeeded for volume "pv-1" ', 400)] },
    { events: [multiAttach], claims, attachments: [attachment("node-1", { attached: false })] },
  ])("once the volume is free, the step that was slow all along keeps the spell", (world) => {
    expect(look(subject, world, 401)).toMatchObject({ verdict: "SlowInit/ContainerCreating", since: 0 });
  });

  test("an attachment's own error is used when no event has it", () => {
    const attachments = [attachment("node-1", { attached: false, attachError: "rpc error: zone mismatch" })];
    expect(look(subject, { claims, attachments })).toMatchObject({
      cause: "AttachFailed",
      message: "rpc error: zone mismatch",
    });
  });

  test("a timeout does not hide the error before it, unless it shows that volume mounted", () => {
    const listing = { ...timeout, message: timeout.message.replace("[storage]", "[certs]") };
    expect(look(subject, { claims, events: [noSecret, listing] }).cause).toBe("SecretMissing");
    expect(look(subject, { claims, events: [noSecret, timeout] }).cause).toBe("MountFailed");
  });

  test("a mount error does not block a pod that has moved past it", () => {
    expect(look(subject, { events: [pulling(5), { ...noSecret, lastAt: T0 + 50 }] }, 60).verdict).toBe("none");
    expect(
      look(started({ runningSince: T0 + 5, ready: true }), { events: [{ ...noSecret, lastAt: T0 + 50 }] }).verdict,
    ).toBe("none");
    expect(
      look(subject, { events: [noSecret, event("FailedCreatePodSandBox", "cni plugin not initialized", 9)] }).cause,
    ).toBe("Network");
  });

  test("a change of ownership is a wait, and not the timeout that it causes", () => {
    const events = [
      event("VolumePermissionChangeInProgress", "Setting volume ownership for /x, processed 1200 files.", 60, 800),
      timeout,
    ];
    expect(look(subject, { events })).toMatchObject({
      verdict: "SlowInit/VolumeOwnership",
      facts: { filesProcessed: 1200 },
    });
  });

  test("ReadWriteOncePod names the holder", () => {
    const message =
      "0/1 nodes are available: 1 node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode.";
    expect(look(unschedulable(message, { spec: WITH_CLAIM }), { pods: [holder] }).summary).toBe(
      "Only one pod may use claim data, and pod db-old on node-2 has it.",
    );
  });

  test("fuzz: the order of events of one second does not change the answer", () => {
    const events = [
      multiAttach,
      noSecret,
      timeout,
      pulling(1),
      pulled(1),
      event("FailedCreatePodSandBox", "range is full"),
      event("FailedCreatePodSandBox", "netplugin failed"),
    ].map((each) => ({ ...each, firstAt: T0 + 1, lastAt: T0 + 1 }));
    fc.assert(
      fc.property(fc.shuffledSubarray(events), (some) => {
        expect(look(subject, { events: some })).toEqual(look(subject, { events: some.toReversed() }));
      }),
    );
  });
});

describe("the sandbox", () => {
  const failure = event("FailedCreatePodSandBox", "no IP addresses available in range set", 1000);

  test("what follows a failed attempt does not hide it", () => {
    const events = [failure, event("FailedCreatePodSandBox", "failed to reserve sandbox name", 1100)];
    expect(look(creating(), { events }).cause).toBe("AddressesExhausted");
  });

  test("it can fail again after the node restarts", () => {
    const subject = started({ terminated: ran(5, 990, 255, "Unknown") });
    expect(look(subject, { events: [pulled(2), failure] })).toMatchObject({ cause: "AddressesExhausted", since: 990 });
  });

  test("a warning that has no cause of its own is passed on", () => {
    const events = [event("FailedValidation", "the pod is odd")];
    expect(look(creating(), { events })).toMatchObject({
      cause: "ContainerCreating",
      message: "the pod is odd",
    });
  });
});

describe("init containers", () => {
  const spec = {
    containers: [container({ name: "first", role: "init" }), container({ name: "second", role: "init" }), container()],
  };
  const inSecond = (runningSince: number, finished = 50) =>
    onNode({
      spec,
      initializedAt: undefined,
      statuses: [
        status({ name: "first", terminated: ran(finished - 1, finished, 0) }),
        status({ name: "second", runningSince }),
        status({ waiting: { reason: "PodInitializing" } }),
      ],
    });

  test("each is timed from its own start", () => {
    expect(look(inSecond(T0 + 60), {}, 179)).toMatchObject({ state: "Initializing", verdict: "none", recheckAt: 180 });
    expect(look(inSecond(T0 + 60), {}, 180)).toMatchObject({
      cause: "InitContainer",
      container: "second",
      facts: { step: "2 of 2" },
    });
  });

  test("a node whose clock is an hour behind does not block its pods at once", () => {
    expect(look(inSecond(T0 - 3600, -3601), {}, 5)).toMatchObject({ verdict: "none", recheckAt: 120 });
  });

  test("a started sidecar does not count as a pending init container", () => {
    const containers = [container({ name: "proxy", role: "sidecar" }), container()];
    const statuses = [status({ name: "proxy", runningSince: T0, ready: true }), status({ runningSince: T0 })];
    expect(look(onNode({ spec: { containers }, statuses }), {}, 5).state).toBe("Starting");
  });

  test("one that waits for another member is blocked by it", () => {
    const member = { kind: "Pod", namespace: "shop", name: "head" };
    expect(look(inSecond(T0 + 60), { operator: { waitsFor: { container: "second", member } } })).toMatchObject({
      summary: "Init container second is waiting for pod head.",
      blockedBy: [member],
    });
  });

  test("a storage copy is given time for as long as it advances", () => {
    const next = follow();
    const at = (after: number, percent: number) =>
      next(inSecond(T0 + 60), after, {
        operator: { storageCopy: { container: "second", progress: `${percent}%`, percent } },
      });
    expect(at(600, 10)).toMatchObject({ cause: "StorageInit", since: 60, patientUntil: 720 });
    expect(at(700, 20).patientUntil).toBe(820);
    expect(at(900, 20).patientUntil).toBe(820);
  });
});

describe("an operator's config script", () => {
  const ready = started({ runningSince: T0, ready: true });

  test("is timed from when it was first seen", () => {
    const next = follow();
    next(ready, 10);
    expect(next(ready, 1000, { operator: { configuring: true } })).toMatchObject({
      state: "Configuring",
      recheckAt: 1120,
    });
    expect(next(ready, 1120, { operator: { configuring: true } })).toMatchObject({
      verdict: "SlowInit/ConfigScript",
      since: 1000,
    });
  });

  test("blocks a ready pod when it has failed", () => {
    const seen = look(ready, { operator: { configError: "exit 2" } });
    expect(seen).toMatchObject({
      state: "Ready",
      verdict: "ConfigError/ConfigScript",
      message: "exit 2",
      estimated: true,
    });
  });
});
