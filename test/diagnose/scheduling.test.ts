import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { schedulingErrorOf } from "../../src/diagnose/index.js";
import { formatQuantity, approximateValue } from "../../src/text/quantity.js";
import {
  claim,
  container,
  deadNode,
  event,
  follow,
  look,
  node,
  pod,
  T0,
  unschedulable,
  WITH_CLAIM,
} from "./builders.js";

const says = (reasons: string) =>
  `0/3 nodes are available: ${reasons}. preemption: 0/3 nodes are available: 3 Insufficient memory.`;
const UNBOUND = "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found";

test.each([
  "queue resource quota insufficient: insufficient cpu, insufficient memory",
  "Pod shop/web-0 is rejected in PreFilter because ElasticQuota shop is more than Max",
])("a batch scheduler's full queue is the root cause: %s", (message) => {
  expect(look(unschedulable(message))).toMatchObject({
    rootCause: { reason: "QueueFull", evidence: [{ source: "event", text: expect.stringMatching(/quota/i) }] },
    fix: null,
  });
});

describe("the scheduler's reasons", () => {
  /** In the order that the filters run. */
  const REASONS = [
    ["NodeCordoned", "node(s) were unschedulable"],
    ["Taint", "node(s) had taint {a: b}, that the pod didn't tolerate"],
    ["NodeAffinity", "node(s) didn't match Pod's node affinity/selector"],
    ["HostPort", "node(s) didn't have free ports for the requested pod ports"],
    ["InsufficientCPU", "Insufficient cpu"],
    ["VolumeLimit", "node(s) exceed max volume count"],
    ["VolumeNodeAffinity", "node(s) had volume node affinity conflict"],
    ["TopologySpread", "node(s) didn't match pod topology spread constraints"],
    ["PodAffinity", "node(s) didn't match pod anti-affinity rules"],
    ["DeviceClaim", "cannot allocate all claims"],
  ] as const;

  test("fuzz: all are listed with their counts, and the last filter decides, in any order", () => {
    const counts = fc.array(fc.integer({ min: 1, max: 5000 }), { minLength: 10, maxLength: 10 });
    fc.assert(
      fc.property(fc.shuffledSubarray([...REASONS], { minLength: 1 }), counts, (chosen, nodes) => {
        const details = chosen.map(([cause, message], index) => ({ cause, message, nodes: nodes[index] }));
        const seen = look(unschedulable(says(details.map((each) => `${each.nodes} ${each.message}`).join(", "))));
        expect(seen.details).toEqual(details);
        expect(seen.cause).toBe(REASONS.findLast((reason) => chosen.includes(reason))![0]);
      }),
    );
  });

  test("fuzz: other schedulers' layouts of the same reasons give the same answer", () => {
    type Counted = { message: string; nodes: number };
    const each = (reasons: Counted[], between: string) =>
      reasons.map(({ nodes, message }) => `${nodes} ${message}`).join(between);
    const layout = fc.constantFrom<(reasons: Counted[]) => string>(
      (reasons) =>
        `0/9 nodes are available: ${each(reasons, ", ")}. no new claims to deallocate, preemption: not eligible.`,
      (reasons) => `0/9 nodes are unavailable: ${each(reasons, ", ")}.`,
      (reasons) => `no nodes with enough resources were found: ${each(reasons, ". \n")}.`,
      (reasons) =>
        `Unschedulable request 'a': ${reasons.map(({ nodes, message }) => `${message} (${nodes}x); `).join("")}`,
    );
    fc.assert(
      fc.property(
        fc.shuffledSubarray([...REASONS], { minLength: 1 }),
        fc.integer({ min: 1, max: 5000 }),
        layout,
        (chosen, first, write) => {
          const details = chosen.map(([cause, message], index) => ({ cause, message, nodes: first + index }));
          const cause = REASONS.findLast((reason) => chosen.includes(reason))![0];
          expect(look(unschedulable(write(details)))).toMatchObject({ cause, details });
        },
      ),
    );
  });

  test("fuzz: among resources, the one that most nodes lack decides, and an extended one wins a tie", () => {
    const resources = fc.shuffledSubarray(["cpu", "memory", "ephemeral-storage", "nvidia.com/gpu"], { minLength: 1 });
    const counts = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 4, maxLength: 4 });
    fc.assert(
      fc.property(resources, counts, (names, nodes) => {
        const most = Math.max(...nodes.slice(0, names.length));
        const tied = names.filter((_, index) => nodes[index] === most);
        const seen = look(
          unschedulable(says(names.map((name, index) => `${nodes[index]} Insufficient ${name}`).join(", "))),
        );
        expect(seen.facts?.resource).toBeOneOf(tied.includes("nvidia.com/gpu") ? ["nvidia.com/gpu"] : tied);
      }),
    );
  });

  test("the message is the condition's, else the scheduler's event, and never Karpenter's", () => {
    const events = [
      event("FailedScheduling", "old", 1),
      event("FailedScheduling", "Failed to schedule pod, no instance type", 2),
    ];
    expect(schedulingErrorOf(unschedulable("new"), events)).toBe("new");
    expect(schedulingErrorOf(pod(), events)).toBe("old");
    expect(schedulingErrorOf(pod({ node: "node-1" }), events)).toBeUndefined();
  });

  test("YuniKorn's reasons come from its events", () => {
    const subject = unschedulable("request is waiting for cluster resources become available");
    const events = [event("Informational", "Unschedulable request 'a': node(s) had untolerated taint {a: b} (2x); ")];
    expect(look(subject, { events })).toMatchObject({ cause: "Taint", details: [{ nodes: 2 }] });
    expect(
      look(pod(), { events: [event("Scheduling", "shop/web-0 is queued and waiting for allocation")] }).cause,
    ).toBe("Unknown");
  });

  test("KAI's reasons are on lines of their own", () => {
    const message =
      "no nodes with enough resources were found: 1 node(s) didn't have enough resources: memory. \n2 node(s) were unschedulable.";
    expect(look(unschedulable(message))).toMatchObject({
      summary: "No suitable node has enough unreserved memory.",
      details: [
        { cause: "InsufficientMemory", nodes: 1 },
        { cause: "NodeCordoned", nodes: 2 },
      ],
    });
  });

  test("a pod with no answer from a scheduler is blocked only after a wait", () => {
    expect(look(pod(), {}, 119)).toMatchObject({ state: "Scheduling", verdict: "none", recheckAt: 120 });
    expect(look(pod(), {}, 120)).toMatchObject({ verdict: "Unschedulable/NoScheduler", since: 0 });
  });

  test("a scheduler that waits for a claim for devices is not taken for dead", () => {
    const events = [event("FailedResourceClaimCreation", 'PodResourceClaim g: resource claim template "a": not found')];
    expect(look(pod(), { events }).verdict).toBe("Unschedulable/DeviceClaim");
    expect(look(pod({ spec: { deviceClaims: ["gpu"] } }))).toMatchObject({
      cause: "DeviceClaim",
      facts: { deviceClaims: "gpu" },
    });
    expect(look(pod({ spec: { deviceClaims: ["gpu"], schedulerName: "typo" } })).cause).toBe("NoScheduler");
  });

  test("time behind a gate is not time blocked", () => {
    const next = follow();
    expect(next(pod({ spec: { schedulingGates: ["queue"] } }), 10)).toMatchObject({ state: "Gated", verdict: "none" });
    expect(next(unschedulable(says("3 Insufficient cpu")), 7200).since).toBe(7200);
    expect(next(unschedulable(says("3 Insufficient cpu")), 7300).since).toBe(7200);
  });
});

describe("compared with the cluster's nodes", () => {
  const asking = (resource: string, amount: string) =>
    unschedulable(says(`3 Insufficient ${resource}`), {
      spec: { containers: [container({ requests: { [resource]: amount } })] },
    });

  test.each([
    ["cpu", "6", "The pod requests 6 CPU, and the largest suitable node has only 4."],
    ["memory", "1536Mi", "The pod requests 1.5Gi memory, and no suitable node has that much free."],
    ["nvidia.com/gpu", "1", "The pod requests 1 nvidia.com/gpu, which no suitable node offers at all."],
  ])("a request for %s of %s", (resource, amount, summary) => {
    expect(look(asking(resource, amount), { nodes: [node("a")] }).summary).toBe(summary);
  });

  test("nothing is said of nodes that were not listed", () => {
    expect(look(asking("nvidia.com/gpu", "1")).facts).toEqual({ resource: "nvidia.com/gpu", requested: "1" });
  });

  test("sidecars add to the request, and init containers do not", () => {
    const part = (name: string, role: "init" | "sidecar" | "main", cpu: string) =>
      container({ name, role, requests: { cpu } });
    const containers = [part("a", "sidecar", "500m"), part("b", "init", "2"), part("c", "main", "1")];
    expect(look(unschedulable(says("3 Insufficient cpu"), { spec: { containers } })).facts?.requested).toBe("2500m");
  });

  const labels = { pool: "big" };
  test.each([
    ["NodeNotReady", deadNode("b", { labels })],
    ["NodeCordoned", node("b", { labels, cordoned: true })],
    ["Taint", node("b", { labels, taints: [{ key: "gpu", effect: "NoSchedule" }] })],
    ["NodeAffinity", node("b")],
  ])("the only node that matches the selector makes it %s", (cause, match) => {
    const message = says("1 node(s) had untolerated taint(s), 2 node(s) didn't match Pod's node affinity/selector");
    expect(look(unschedulable(message, { spec: { nodeSelector: labels } }), { nodes: [node("a"), match] }).cause).toBe(
      cause,
    );
  });

  test("nobody is told to tolerate a taint that reports trouble", () => {
    const hint = (taint: string) => look(unschedulable(says(`3 node(s) had untolerated taint {${taint}: }`))).hint;
    expect(hint("node.kubernetes.io/disk-pressure")).toMatch(/^Do not tolerate node.kubernetes.io\/disk-pressure/);
    expect(hint("dedicated")).toMatch(/^Add a toleration/);
  });

  test("a taint that the message does not name is looked up", () => {
    const seen = look(unschedulable(says("1 node(s) had untolerated taint(s)")), { nodes: [deadNode("a")] });
    expect(seen).toMatchObject({ cause: "NodeNotReady", culprits: [{ kind: "node", name: "a" }] });
  });

  test.each([
    ["TriggeredScaleUp", "pod triggered scale-up: [{pool 1->2 (max: 5)}]", true],
    ["NotTriggerScaleUp", "pod didn't trigger scale-up: 1 max node group size reached", false],
    ["Nominated", "Pod should schedule on: nodeclaim/a", true],
    ["FailedScheduling", "Failed to schedule pod, all available instance types exceed limits", false],
  ])("%s says whether a node is coming", (reason, autoscaler, nodeOnItsWay) => {
    const seen = look(asking("cpu", "1"), { events: [event(reason, autoscaler)] });
    expect(seen).toMatchObject({ cause: "InsufficientCPU", facts: { autoscaler, nodeOnItsWay } });
  });
});

describe("claims", () => {
  const unbound = unschedulable(UNBOUND, { spec: WITH_CLAIM });
  const external = event(
    "ExternalProvisioning",
    "Waiting for a volume to be created either by the external provisioner 'csi.example.com' or",
    1,
    900,
  );
  const noClass = event("ProvisioningFailed", 'storageclass.storage.k8s.io "fast" not found', 1, 50);

  test.each([
    ["StorageClassMissing", [noClass], { kind: "storageclass", name: "fast" }],
    ["WaitingForProvisioner", [noClass, external], { kind: "driver", name: "csi.example.com" }],
    ["ProvisioningFailed", [event("ProvisioningFailed", "quota", 5), external], { kind: "claim", name: "data" }],
    ["ClaimUnbound", [event("FailedBinding", "no persistent volumes available")], { kind: "claim", name: "data" }],
    ["ClaimUnbound", [], { kind: "claim", name: "data" }],
  ])("an unbound claim is followed to %s", (cause, claimEvents, culprit) => {
    expect(look(unbound, { claims: [claim()], claimEvents })).toMatchObject({ cause, culprits: [culprit] });
  });

  test("a volume in another zone is named", () => {
    const subject = unschedulable(says("3 node(s) had volume node affinity conflict"), { spec: WITH_CLAIM });
    expect(look(subject, { claims: [claim({ phase: "Bound", volume: "pv-1" })] })).toMatchObject({
      summary: "Volume data is in a zone, or on a node, where the pod cannot run.",
      command: "kubectl describe pv pv-1",
    });
  });

  test("a claim that names its volume is followed to that volume", () => {
    expect(look(unbound, { claims: [claim({ volume: "pv-1" })] })).toMatchObject({
      cause: "ClaimUnbound",
      command: "kubectl describe pv pv-1",
    });
  });

  test("ordinary provisioning is no blocker", () => {
    expect(look(unbound, { claims: [claim()], claimEvents: [external] }, 30)).toMatchObject({
      verdict: "none",
      recheckAt: 120,
    });
  });

  test("a dead provisioner is told from a dead scheduler", () => {
    const claims = [claim({ selectedNode: "a", provisioner: "csi.example.com" })];
    expect(look(pod({ spec: WITH_CLAIM }), { claims }).cause).toBe("WaitingForProvisioner");
    expect(look(pod({ spec: WITH_CLAIM }), { claims: [claim()] }).cause).toBe("NoScheduler");
  });

  test("the wait goes on when the scheduler gives up on the provisioner", () => {
    const message = 'running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded';
    const subject = pod({
      spec: WITH_CLAIM,
      conditions: [{ type: "PodScheduled", status: "False", message, since: T0 + 600 }],
    });
    expect(look(subject, { claims: [claim({ selectedNode: "a" })] }, 601)).toMatchObject({
      cause: "WaitingForProvisioner",
      since: 0,
    });
  });

  test("a claim that waits for its pod is not blamed for a lack of CPU", () => {
    const world = { claims: [claim()], claimEvents: [event("WaitForFirstConsumer", "waiting for first consumer")] };
    expect(look(unschedulable(says("3 Insufficient cpu"), { spec: WITH_CLAIM }), world).cause).toBe("InsufficientCPU");
  });

  test("a message that is out of date does not blame a bound claim", () => {
    const world = { claims: [claim({ phase: "Bound" })] };
    expect(look(unbound, world, 30).verdict).toBe("none");
    expect(look(unbound, world).verdict).toBe("Unschedulable/Unknown");
  });

  test("a claim that is not found is missing only if all claims were listed", () => {
    expect(look(unbound, { claims: [] }).cause).toBe("ClaimMissing");
    expect(look(unbound).cause).toBe("ClaimUnbound");
  });
});

describe("quantities", () => {
  test.each([
    ["1.5Gi", 1.5 * 2 ** 30],
    ["250m", 0.25],
    ["1e3", 1000],
    ["1E", 1e18],
    [".5", 0.5],
    ["1K", undefined],
    ["", undefined],
    ["Mi", undefined],
  ])("%s is %s", (text, amount) => expect(approximateValue(text)).toBe(amount));

  test("fuzz: every suffix scales as Kubernetes defines it", () => {
    const suffix = fc.constantFrom(
      ...Object.entries({
        n: 1e-9,
        u: 1e-6,
        m: 1e-3,
        "": 1,
        k: 1e3,
        M: 1e6,
        G: 1e9,
        T: 1e12,
        P: 1e15,
        E: 1e18,
        e2: 100,
        "E-2": 0.01,
      }),
      ...Object.entries({ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60 }),
    );
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e9 }), fc.nat(3), suffix, (digits, places, [unit, scale]) => {
        const number = (digits / 10 ** places).toFixed(places);
        expect(approximateValue(number + unit)! / (Number(number) * scale)).toBeCloseTo(1, 9);
      }),
    );
  });

  test("fuzz: any text is a finite amount or none", () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(..."019.+-eEimKG ") }), (text) => {
        const amount = approximateValue(text);
        expect(amount === undefined || (Number.isFinite(amount) && amount >= 0 && /^\+?[\d.]/.test(text))).toBe(true);
      }),
    );
  });

  test("fuzz: what is written reads back as about the same amount", () => {
    fc.assert(
      fc.property(fc.constantFrom("cpu", "memory"), fc.integer({ min: 1, max: 2 ** 45 }), (resource, whole) => {
        const amount = resource === "cpu" ? whole / 1000 : whole;
        expect(approximateValue(formatQuantity(resource, amount))! / amount).toBeCloseTo(1, 1.9);
      }),
    );
  });
});

test("a pod from the future is not blocked before now", () => {
  expect(look(unschedulable(says("3 Insufficient cpu"), { createdAt: T0 + 50 }), {}, 10).since).toBe(10);
});
