import { describe, expect, test } from "vitest";
import { CLOUD_REFUSALS, GROUP_LIMITS, TOO_SMALL } from "../../src/diagnose/wordings/autoscalers.js";
import type { EventRecord } from "../../src/resources/records.js";
import { container, event, look, node, unschedulable } from "./builders.js";

const MINUTE = 60;
const NO_MATCH = "2 node(s) didn't match Pod's node affinity/selector";
const BACK_OFF = "1 in backoff after failed scale-up";
const MAXIMUM = "1 max node group size reached";

const asking = (requests: Record<string, string>, reason: string, nodeSelector = {}) =>
  unschedulable(`0/2 nodes are available: ${reason}.`, {
    spec: { nodeSelector, containers: [container({ requests })] },
  });
const crowded = asking({ cpu: "1" }, "2 Insufficient cpu");
const huge = asking({ cpu: "64" }, "2 Insufficient cpu");
const selective = asking({ cpu: "1" }, NO_MATCH, { accelerator: "l4" });
const nodes = [node("a"), node("b")];

/** Times are in minutes. */
const at =
  (reason: string, write: (text: string) => string) =>
  (text: string, from = 1, to = from) =>
    event(reason, write(text), from * MINUTE, to * MINUTE);
const triggered = at("TriggeredScaleUp", (group) => `pod triggered scale-up: [{${group} (max: 9)}]`);
const declined = at("NotTriggerScaleUp", (reasons) => `pod didn't trigger scale-up: ${reasons}`);
const failed = at(
  "FailedScaleUp",
  (why) =>
    `Node scale up in zones a, b associated with this pod failed: ${why}. Pod is at risk of not being scheduled.`,
);
const karpenter = at("FailedScheduling", (why) => `Failed to schedule pod, ${why}`);
const nominated = at("Nominated", (claim) => `Pod should schedule on: nodeclaim/${claim}`);

const REQUIREMENTS = `karpenter.sh/capacity-type In [spot], ${"example.com/key In [a b c], ".repeat(12)}`;
const beforeV1 = (why: string) =>
  karpenter(
    `incompatible with nodepool "a", daemonset overhead={"cpu":"180m"}, no instance type satisfied resources {"cpu":"64"} and requirements ${REQUIREMENTS}(${why})`,
  );
const sinceV1 = (why: string) => karpenter(`${why}, requirements=${REQUIREMENTS}resources={"cpu":"64"}`);

const WORDINGS: [said: EventRecord, says: string][] = [
  [failed("GCE quota exceeded"), "cloud quota is used up"],
  [failed("GCE out of resources"), "no such machines left"],
  [failed("GCE out of resources, GCE quota exceeded"), "used up, and the cloud has no such machines"],
  [failed("IP space exhausted"), "no addresses left"],
  [failed("Service Account was deleted"), "service account"],
  [failed("Reservation capacity exceeded: r"), "reservation is used up"],
  [failed("Reservation not found or incorrectly shared: r"), "reservation cannot be used"],
  [failed("Reservation not ready"), "reservation cannot be used"],
  [failed("Reservation incompatible with node group"), "reservation cannot be used"],
  [failed("Invalid Reservation: r"), "reservation cannot be used"],
  [failed("Invalid TPU topology: 3x3"), "TPU or placement"],
  [failed("Unsupported Compact Placement Config"), "TPU or placement"],
  [failed('Some nodes in node group ["g"] failed to appear in time'), "did not join"],
  [failed("Internal error"), "its attempt failed"],
  [declined(`${NO_MATCH}, ${BACK_OFF}`), "pauses before the next"],
  [declined(`${MAXIMUM}, 1 Insufficient cpu`), "at its maximum size."],
  [
    event(
      "NotTriggerScaleUp",
      "pod didn't trigger scale-up (it wouldn't fit if a new node is added): 1 max limit reached",
    ),
    "maximum size",
  ],
  [declined("2 max cluster cpu, nvidia.com/gpu limit reached"), "total resources"],
  [declined('2 exceeded quota: "cluster-wide", resources: cpu'), "total resources"],
  [declined("1 not ready for scale-up"), "not healthy enough"],
  [declined(`1 Insufficient cpu, ${NO_MATCH}`), "has nodes large enough"],
  [karpenter("all available instance types exceed provisioner limits"), "reached its limits"],
  [karpenter('all available instance types exceed limits for nodepool: "a"'), "reached its limits"],
  [karpenter("node limits have been exhausted for nodepool (NodePool=a)"), "reached its limits"],
  [beforeV1("no instance type has the required offering"), "does not now offer"],
  [
    sinceV1("no instance type which met the scheduling requirements and had enough resources, had a required offering"),
    "does not now offer",
  ],
  [beforeV1("no instance type has enough resources"), "is large enough"],
  [
    sinceV1(
      "no instance type which met the scheduling requirements and the required offering had the required resources",
    ),
    "is large enough",
  ],
];

describe("wordings", () => {
  test.each(WORDINGS)("%#: $1", (said, says) => {
    const { summary, hint, rootCause } = look(crowded, { nodes, events: [said] });
    expect(summary).toMatch(/^(The autoscaler|Karpenter) cannot add a node for the pod: \D+\.$/);
    expect(summary).toContain(says);
    expect(hint).not.toMatch(/selector/);
    expect(rootCause).toMatchObject({ reason: "ScaleUpFailed", evidence: [{ source: "event" }] });
  });

  test("every row has an example", () => {
    const rows = [...CLOUD_REFUSALS, ...GROUP_LIMITS, ...TOO_SMALL];
    expect(rows.filter(({ pattern }) => !WORDINGS.some(([{ message }]) => pattern.test(message)))).toEqual([]);
  });

  test("the evidence of a long message begins at its reason", () => {
    const { rootCause } = look(huge, { nodes, events: [beforeV1("no instance type has enough resources")] });
    expect(rootCause?.evidence[0]?.text).toBe("...no instance type has enough resources)");
  });
});

describe("the autoscaler is not blamed", () => {
  const tainted = "1 node(s) had untolerated taint {dedicated: big}";
  const gpu = asking({ "nvidia.com/gpu": "1" }, "2 Insufficient nvidia.com/gpu");

  test.each([
    ["where no group matches", selective, declined(`${NO_MATCH}, ${tainted}`)],
    ["where it gives no reason", crowded, declined("")],
    ["for a full group, where no node matches the selector", selective, declined(`${NO_MATCH}, ${MAXIMUM}`)],
    ["for another pod's failed group", selective, declined(`${NO_MATCH}, ${BACK_OFF}`)],
    ["for a full group, where the pod fits no node anyway", huge, declined(`1 Insufficient cpu, ${MAXIMUM}`)],
    ["for a full NodePool that may not suit", selective, karpenter("all available instance types exceed limits")],
    ["for a zone that may be misspelt", selective, sinceV1("no instance type has the required offering")],
    ["where the devices may be behind a taint", gpu, declined(`1 Insufficient nvidia.com/gpu, ${tainted}`)],
    ["where a large node may be behind a taint", crowded, declined(`1 Insufficient cpu, ${tainted}`)],
    [
      "where no NodePool matches",
      selective,
      karpenter('incompatible requirements, label "a" does not have known values'),
    ],
    [
      "for a vague reason",
      crowded,
      sinceV1("no instance type met the scheduling requirements or had enough resources"),
    ],
  ])("%s", (_, pod, said) => {
    const seen = look(pod, { nodes, events: [said] });
    expect(seen.rootCause?.reason).not.toBe("ScaleUpFailed");
    expect(seen.facts).toMatchObject({ nodeOnItsWay: false });
  });

  test("while the other autoscaler adds a node", () => {
    const events = [nominated("a"), declined(MAXIMUM, 2)];
    expect(look(crowded, { nodes, events }, 3 * MINUTE).rootCause?.reason).not.toBe("ScaleUpFailed");
  });

  test("unless the pod is too large for tainted nodes too", () => {
    expect(look(huge, { nodes, events: [declined(`1 Insufficient cpu, ${tainted}`)] }).summary).toMatch(/large enough/);
  });
});

describe("over time", () => {
  const first = triggered("gpu 0->1");
  const quota = failed("GCE quota exceeded", 2);

  test.each<[string, EventRecord[], number, string]>([
    ["a back-off does not hide the quota", [first, quota, declined(BACK_OFF, 3, 25)], 26, "quota"],
    ["nor does a vaguer failure", [first, quota, failed("Internal error", 9)], 10, "quota"],
    ["nor a mismatch of the other groups", [first, quota, declined(NO_MATCH, 3)], 10, "quota"],
    ["nor a retry", [triggered("gpu 0->1", 1, 8), quota], 9, "quota"],
    ["nor a retry of another size", [first, quota, declined(BACK_OFF, 3), triggered("gpu 0->2", 8)], 9, "quota"],
    ["a newer reason replaces it", [first, quota, failed("GCE out of resources", 9)], 10, "machines left"],
    ["an own attempt shows that the group suits", [first, declined(`${NO_MATCH}, ${BACK_OFF}`, 16)], 17, "pauses"],
    ["a retry after a back-off is no news", [triggered("gpu 0->1", 1, 21), declined(BACK_OFF, 16)], 22, "pauses"],
    [
      "a later attempt got past the quota",
      [first, quota, triggered("b 0->1", 8), declined(MAXIMUM, 12)],
      13,
      "maximum",
    ],
    ["the quota is forgotten in a long back-off", [first, quota, declined(BACK_OFF, 3, 200)], 201, "pauses"],
    ["an attempt in another group is under way", [first, quota, triggered("spare 0->1", 3)], 4, "coming"],
    ["so is a retry that has not failed", [triggered("gpu 0->1", 1, 8), quota], 23, "coming"],
    ["and one long after the failure", [triggered("gpu 0->1", 1, 90), quota], 91, "coming"],
    ["and one after the maximum was raised", [first, declined(MAXIMUM, 5), triggered("gpu 1->2", 9)], 10, "coming"],
    ["and Karpenter's next node", [sinceV1("no instance type has enough resources"), nominated("a", 2)], 3, "coming"],
    ["a failure lapses after an hour's silence", [first, quota], 62, "unknown"],
    ["and once only mismatches have followed for long", [first, quota, declined(NO_MATCH, 3, 50)], 51, "unknown"],
  ])("%s", (_, events, minutes, expected) => {
    const { summary, rootCause, facts } = look(selective, { nodes, events }, minutes * MINUTE);
    const failure = rootCause?.reason === "ScaleUpFailed" ? summary : undefined;
    expect(facts?.nodeOnItsWay ? (failure ? "both" : "coming") : (failure ?? "unknown")).toContain(expected);
  });

  test("the pod is looked at again when a retry has had its time", () => {
    const events = [triggered("gpu 0->1", 1, 8), quota];
    expect(look(selective, { nodes, events }, 9 * MINUTE).recheckAt).toBe(23 * MINUTE);
  });
});
