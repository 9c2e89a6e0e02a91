import { describe, expect, test } from "vitest";
import { merge } from "../../support/merge.js";
import { deleting, event, time } from "../../support/objects.js";
import { rig } from "../../support/rig.js";
import {
  answer,
  answerIn,
  boundClaim,
  deployment,
  mounting,
  node,
  refused,
  requesting,
  running,
  TALLY,
} from "./cluster.js";

const cpu = (amount: string) => requesting({ cpu: amount });
const cluster = [node("a"), node("b", { cordoned: true }), running("x", "a", cpu("3"))];
const AGREEING = `1 Insufficient cpu, 1 ${TALLY.cordoned}`;

describe("the verdicts are trusted only where they give the scheduler's counts", () => {
  test("they do", () => {
    expect(answer([...cluster, refused(cpu("2"), 2, AGREEING)])).toMatchObject({
      reason: "NodeCordoned",
      facts: { verdictsAgree: true },
    });
  });

  test.each([
    ["another resource", 2, `1 Insufficient memory, 1 ${TALLY.cordoned}`],
    ["one more line", 2, `1 Insufficient cpu, 1 Insufficient memory, 1 ${TALLY.cordoned}`],
    ["other counts", 2, "2 Insufficient cpu"],
    ["a node that holdup does not see", 3, `2 Insufficient cpu, 1 ${TALLY.cordoned}`],
    ["a plugin that holdup does not know", 2, `1 node(s) are haunted, 1 ${TALLY.cordoned}`],
  ])("the message has %s", (_, nodes, tally) => {
    expect(answer([...cluster, refused(cpu("2"), nodes, tally)])).toMatchObject({
      rootCause: null,
      fix: null,
      facts: { verdictsAgree: false },
    });
  });

  test.each([
    ["node(s) had untolerated taint {t: 1}", true],
    ["node(s) had taint {t: 1}, that the pod didn't tolerate", true],
    ["node(s) had untolerated taint(s)", true],
    ["node(s) had untolerated taint {other: 1}", false],
  ])("%s: %s", (line, verdictsAgree) => {
    const found = answer([node("a", { taints: ["t=1:NoSchedule"] }), refused({}, 1, `1 ${line}`)]);
    expect(found.facts.verdictsAgree).toBe(verdictsAgree);
  });

  test.each([
    "1 Insufficient cpu",
    "1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity]",
    "1 Insufficient cpu, 1 node is filtered out by the prefilter result",
  ])("a pod that names its node is held against no other: %s", (tally) => {
    const matchFields = [{ key: "metadata.name", operator: "In", values: ["a"] }];
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } };
    expect(answer([...cluster, refused({ ...cpu("2"), affinity: { nodeAffinity } }, 2, tally)]).reason).toBe(
      "NodesFull",
    );
  });

  test("the answer follows the other pods and the nodes, and moves no clock", () => {
    const live = rig([...cluster, refused(cpu("2"), 2, AGREEING)]);
    const { blockedSince } = live.member("p");
    const rival = running("y", "b", cpu("3"));
    expect(answerIn(live.at(10).put(rival)).reason).toBe("NodesFull");
    expect(answerIn(live.at(20).delete(rival)).reason).toBe("NodeCordoned");
    expect(answerIn(live.at(30).put(node("b"))).rootCause).toBeNull();
    expect(live.member("p").blockedSince).toBe(blockedSince);
  });

  test("a large cluster's answer follows within seconds", () => {
    const nodes = Array.from({ length: 300 }, (_, at) => node(`n${at}`, { cordoned: true }));
    const live = rig([...nodes, refused(cpu("2"), 300, `300 ${TALLY.cordoned}`)]);
    expect(answerIn(live).facts.nearestNode).toBe("n0");
    expect(answerIn(live.put(running("x", "n0", cpu("3"))).at(2)).facts.nearestNode).toBe("n1");
  });

  test("a very large cluster's first refused pod is explained, at the start or later", () => {
    const nodes = Array.from({ length: 1200 }, (_, at) => node(`n${at}`, { cordoned: true }));
    const pod = refused(cpu("2"), 1200, `1200 ${TALLY.cordoned}`);
    expect(answer([...nodes, pod]).reason).toBe("NodeCordoned");
    expect(answerIn(rig(nodes).put(pod).at(1)).reason).toBe("NodeCordoned");
  });
});

describe("with something out of view", () => {
  const [claim] = boundClaim("data", {});

  test("an obstacle that may not matter is not named", () => {
    const pod = refused({ ...cpu("2"), ...mounting("data") }, 2, AGREEING);
    expect(answer([...cluster, claim!, pod])).toMatchObject({ rootCause: null, facts: { verdictsAgree: true } });
  });

  test.each([
    ["a volume", mounting("data"), {}, "which nodes can use volume claim data"],
    ["other namespaces", cpu("1"), { namespaces: ["shop"] }, "the pods of namespaces that it does not watch"],
  ])("one that must go is named without a command: %s", (_, spec, options, unseen) => {
    const found = answer([node("b", { cordoned: true }), claim!, refused(spec, 1, `1 ${TALLY.cordoned}`)], options);
    expect(found).toMatchObject({ reason: "NodeCordoned", fix: { command: null } });
    expect(found.hint).toContain(`holdup cannot see ${unseen}.`);
  });
});

describe("preemption", () => {
  const [top, owner] = deployment("web");
  const [urgent, urgentOwner] = deployment("urgent", "ml");
  const winner = running("urgent-5d-x", "a", { ...cpu("3"), priority: 1000 }, { owner: urgentOwner });
  const victim = running("web-5d-old", "a", cpu("2"), { owner });
  const preemption = event(victim, "Preempted", `Preempted by pod ${winner.metadata.uid} on node a`, 10, 10, "Normal");
  const replacement = (born: number) => refused(cpu("2"), 1, "1 Insufficient cpu", { owner, born }, "web-5d-new");
  const base = [node("a"), top, owner, urgent, urgentOwner];

  test("the pod that took the place is named, also after the victim has gone", () => {
    const live = rig([...base, victim])
      .at(10)
      .put(preemption)
      .delete(victim)
      .put(winner, replacement(10));
    expect(answerIn(live, "web-5d-new").rootCause).toMatchObject({
      reason: "Preempted",
      object: { kind: "Deployment", namespace: "ml", name: "urgent" },
    });
    const other = running("other", "a", cpu("3"));
    expect(answerIn(live.delete(winner).put(other), "web-5d-new").reason).toBe("NodesFull");
  });

  test("a pod that came much later replaces no victim", () => {
    const live = rig([...base, preemption, winner, replacement(900)], { start: 1000 });
    expect(answerIn(live, "web-5d-new").reason).toBe("NodesFull");
  });

  test("a victim is named once it has had the usual time to go", () => {
    const conditions = [
      { type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler", lastTransitionTime: time(0) },
    ];
    const held = merge(deleting(victim, 0), { metadata: { finalizers: ["x.io/y"] }, status: { conditions } });
    const pod = merge(refused({ ...cpu("3"), priority: 1000 }, 1, "1 Insufficient cpu"), {
      status: { nominatedNodeName: "a" },
    });
    const live = rig([...base, held, pod]);
    expect(answerIn(live)).toMatchObject({ rootCause: null, hint: expect.stringMatching(/^Wait for those pods/) });
    expect(answerIn(live.at(31))).toMatchObject({
      rootCause: { reason: "VictimLingers", object: { name: "web-5d-old" } },
      hint: expect.stringContaining("finalizer"),
    });
  });
});

test("while the autoscaler adds a node, the selector that asks for it is not blamed", () => {
  const pod = refused({ nodeSelector: { pool: "gpu" } }, 1, `1 ${TALLY.selector}`);
  const scaleUp = event(pod, "TriggeredScaleUp", "pod triggered scale-up: [{gpu 0->1 (max: 5)}]", 0, 0, "Normal");
  expect(answer([node("a"), pod]).reason).toBe("LabelMismatch");
  expect(answer([node("a"), pod, scaleUp])).toMatchObject({
    rootCause: null,
    hint: expect.stringMatching(/^A new node/),
  });
});
