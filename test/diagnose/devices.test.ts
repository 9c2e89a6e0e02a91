import { expect, test } from "vitest";
import { creating, event, IMAGE, look, SLOW_AFTER, started, T0 } from "./builders.js";

const MESSAGE = "Failed to prepare dynamic resources: DRA driver gpu.example.com is not registered";
const failure = (from: number, to = from) => event("FailedPrepareDynamicResources", MESSAGE, from, to);

test("a driver that stays unregistered is blamed, with its node", () => {
  expect(look(creating(), { events: [failure(1, 1100)] })).toMatchObject({
    verdict: "NodeRejected/DeviceAllocation",
    summary:
      "Node node-1 cannot prepare the pod's devices from gpu.example.com: their driver is not registered with the kubelet.",
    culprits: [
      { kind: "driver", name: "gpu.example.com" },
      { kind: "node", name: "node-1" },
    ],
    since: 0,
  });
});

test("one pod's claim does not put the blame on the node", () => {
  const message = "pod web-0 (1) is not allowed to use ResourceClaim net (2)";
  expect(look(creating(), { events: [event("FailedPrepareDynamicResources", message, 1, 1100)] })).toMatchObject({
    cause: "DeviceAllocation",
    culprits: [],
    command: "kubectl get resourceclaims -n shop",
  });
});

test("a failure in the first moments is no blocker yet", () => {
  expect(look(creating(), { events: [failure(1, 20)] }, 30)).toMatchObject({ verdict: "none", recheckAt: SLOW_AFTER });
});

test("a failure at first that was never repeated is only passed on", () => {
  expect(look(creating(), { events: [failure(1)] })).toMatchObject({ cause: "ContainerCreating", message: MESSAGE });
});

test.each([
  ["SlowInit/ImagePull", event("Pulling", `Pulling image "${IMAGE}"`, 400)],
  ["SandboxError/Network", event("FailedCreatePodSandBox", "failed to setup network for sandbox", 400)],
])("a later step shows that the devices were prepared: %s", (verdict, later) => {
  expect(look(creating(), { events: [failure(1, 300), later] }).verdict).toBe(verdict);
});

test("a pod that runs has got past it", () => {
  const subject = started({ runningSince: T0 + 400, ready: true });
  expect(look(subject, { events: [failure(1, 300)] }).verdict).toBe("none");
});

test("an attempt at the devices shows that the volumes were mounted", () => {
  const mount = event("FailedMount", 'MountVolume.SetUp failed for volume "a" : secret "tls" not found', 5);
  expect(look(creating(), { events: [mount, failure(20)] }, 30).verdict).toBe("none");
});
