import { describe, expect, test } from "vitest";
import { isSlip } from "../../../src/diagnose/placement/obstacles/mislabelled.js";
import { ended } from "../../support/objects.js";
import { rig } from "../../support/rig.js";
import { answer, boundClaim, deployment, GPU, HOST, mounting, node, refused } from "./cluster.js";
import { requesting, requiring, running, TALLY, ZONE } from "./cluster.js";

const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";
const cpu = (amount: string) => requesting({ cpu: amount });

describe("the nearest node decides", () => {
  test("GPUs that are idle behind a taint are not waited for", () => {
    const [top, owner] = deployment("train");
    const tolerations = [
      { key: "node.kubernetes.io/not-ready", operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 },
      { key: "spot", operator: "Exists", effect: "NoExecute", tolerationSeconds: 20 },
    ];
    const tally = `1 Insufficient ${GPU}, 1 ${TALLY.taint(`${GPU}: present`)}`;
    const found = answer([
      node("a"),
      node("gpu-1", { taints: [`${GPU}=present:NoSchedule`], has: { [GPU]: "8" } }),
      top,
      owner,
      refused({ ...requesting({ [GPU]: "1" }), tolerations }, 2, tally, { owner }),
    ]);
    expect(found).toMatchObject({
      cause: "Taint",
      reason: "UntoleratedTaint",
      summary: `There is idle ${GPU} on node gpu-1, behind the taint ${GPU}=present:NoSchedule, which the pod does not tolerate.`,
    });
    expect(found.rootCause?.evidence[1]?.text).toBe(`Node gpu-1 has 8 ${GPU} free.`);
    const [, patch] = /^kubectl patch deployment train -n shop --type merge -p '(.*)'$/.exec(found.fix!.command!)!;
    expect(JSON.parse(patch!).spec.template.spec.tolerations).toEqual([
      tolerations[1],
      { key: GPU, operator: "Equal", value: "present", effect: "NoSchedule" },
    ]);
  });

  test("no patch makes a pod stay on a dead node for good, when a file lacks the seconds of its toleration", () => {
    const [top, owner] = deployment("web");
    const tolerations = [{ key: "node.kubernetes.io/unreachable", operator: "Exists", effect: "NoExecute" }];
    const pod = refused({ tolerations }, 1, `1 ${TALLY.taint("team: blue")}`, { owner });
    expect(answer([node("a", { taints: ["team=blue:NoSchedule"] }), top, owner, pod])).toMatchObject({
      reason: "UntoleratedTaint",
      fix: { command: null },
    });
  });

  test("the one large node is cordoned", () => {
    const pod = refused(requesting({ memory: "600Gi" }), 2, `1 Insufficient memory, 1 ${TALLY.cordoned}`);
    expect(answer([node("a"), node("big-1", { cordoned: true, has: { memory: "1Ti" } }), pod])).toMatchObject({
      cause: "NodeCordoned",
      summary: "Only node big-1 is large enough for the pod, and it is cordoned.",
      rootCause: { reason: "NodeCordoned", object: { kind: "Node", name: "big-1" } },
      fix: { command: "kubectl uncordon big-1" },
    });
  });

  test("a cordoned node that is too small anyway is not to be uncordoned", () => {
    const pod = refused(cpu("8"), 2, `1 Insufficient cpu, 1 ${TALLY.cordoned}`);
    expect(answer([node("a"), node("b", { cordoned: true }), pod])).toMatchObject({
      reason: "TooLarge",
      summary: "The pod requests 8 CPU, and the largest suitable node has only 4.",
      fix: { command: null },
    });
  });

  test("a closed control plane is passed over, unless the pod asks for it", () => {
    const master = node("master", { cordoned: true, labels: { [CONTROL_PLANE]: "" } });
    const worker = node("w", { taints: ["team=db:NoSchedule"] });
    const tally = `1 ${TALLY.taint("team: db")}, 1 ${TALLY.cordoned}`;
    expect(answer([master, worker, refused({}, 2, tally)]).facts).toMatchObject({ nearestNode: "w" });
    const asking = refused({ nodeSelector: { [CONTROL_PLANE]: "" } }, 2, tally);
    expect(answer([master, worker, asking]).fix?.command).toBe("kubectl uncordon master");
  });

  test("a node that is being removed is no way out", () => {
    const leaving = node("b", { cordoned: true, taints: ["ToBeDeletedByClusterAutoscaler=1:NoSchedule"] });
    const pod = refused(cpu("2"), 2, `1 Insufficient cpu, 1 ${TALLY.cordoned}`);
    expect(answer([node("a"), leaving, running("x", "a", cpu("3")), pod]).reason).toBe("NodesFull");
  });

  test("a full pool does not make its selector wrong, nor another team's taint", () => {
    const found = answer([
      node("a", { labels: { pool: "web" } }),
      node("b", { labels: { pool: "batch" } }),
      node("c", { labels: { pool: "web" }, taints: ["team=db:NoSchedule"] }),
      running("x", "a", cpu("3")),
      refused(
        { ...cpu("2"), nodeSelector: { pool: "web" } },
        3,
        `1 Insufficient cpu, 1 ${TALLY.selector}, 1 ${TALLY.taint("team: db")}`,
      ),
    ]);
    expect(found.reason).toBe("NodesFull");
    expect(found.rootCause?.evidence.at(-1)?.text).toBe("The next nearest, node c, has the taint team=db:NoSchedule.");
  });

  test("where one change is not enough, all are named and no command is given", () => {
    const pod = refused(cpu("2"), 1, `1 ${TALLY.cordoned}`);
    expect(answer([node("a", { cordoned: true }), running("x", "a", cpu("3")), pod])).toMatchObject({
      reason: "SeveralObstacles",
      summary: "The node that comes nearest, a, is cordoned and has too little CPU free.",
      facts: { obstacles: "NodeCordoned,NodesFull" },
      fix: { summary: "Uncordon node a; and free 1 CPU on node a.", command: null },
    });
  });

  test("a node with two obstacles holds its one pod up once", () => {
    const down = node("a", { cordoned: true, taints: ["node.kubernetes.io/unreachable:NoSchedule"] });
    const { model, member } = rig([down, refused(cpu("2"), 1, `1 ${TALLY.cordoned}`)]);
    expect(member("p").blocker?.facts).toMatchObject({ obstacles: "NodeCordoned,NodeDown" });
    expect(model.culprits({}).culprits).toMatchObject([{ kind: "node", name: "a", members: 1 }]);
  });

  test.each([
    ["node.kubernetes.io/unreachable", "NodeDown", /^Bring a back/],
    ["node.kubernetes.io/disk-pressure", "UntoleratedTaint", /^Do not tolerate/],
    [CONTROL_PLANE, "UntoleratedTaint", /^Add a worker node/],
  ])("no command tolerates %s", (key, reason, hint) => {
    const found = answer([
      node("a", { taints: [`${key}:NoSchedule`] }),
      refused({}, 1, `1 ${TALLY.taint(`${key}: `)}`),
    ]);
    expect(found).toMatchObject({ reason, hint: expect.stringMatching(hint), fix: { command: null } });
  });

  test("a taint and a cordon are culprits of all that they hold up", () => {
    const nodes = [
      node("a", { cordoned: true, labels: { pool: "a" } }),
      node("b", { taints: ["t:NoSchedule"], labels: { pool: "b" } }),
    ];
    const tally = `1 ${TALLY.taint("t: ")}, 1 ${TALLY.cordoned}`;
    const pods = ["a", "a", "b", "b"].map((pool, at) => refused({ nodeSelector: { pool } }, 2, tally, {}, `p${at}`));
    expect(rig([...nodes, ...pods]).model.culprits({}).culprits).toMatchObject([
      { kind: "node", name: "a", workloads: 2 },
      { kind: "taint", name: "t:NoSchedule", workloads: 2 },
    ]);
  });
});

describe("labels", () => {
  const pools = [node("a", { labels: { pool: "general" } }), node("b", { labels: { pool: "gpu" } })];
  const asking = (spec: object, shape = {}) => {
    const [top, owner] = deployment("web", "shop", shape);
    return answer([...pools, top, owner, refused(spec, 2, `2 ${TALLY.selector}`, { owner })]);
  };
  const patchOf = (selector: string) =>
    `kubectl patch deployment web -n shop --type merge -p '{"spec":{"template":{"spec":{"nodeSelector":${selector}}}}}'`;

  test("a slip in a value or a key is corrected", () => {
    expect(asking({ nodeSelector: { pool: "genral" } })).toMatchObject({
      summary: "No node has pool=genral; the values there are general and gpu.",
      fix: { command: patchOf('{"pool":"general"}') },
    });
    expect(asking({ nodeSelector: { poool: "gpu" } }).fix?.command).toBe(patchOf('{"poool":null,"pool":"gpu"}'));
  });

  test("another word is not guessed at, and a paused Deployment is not patched", () => {
    expect(asking({ nodeSelector: { pool: "spot" } })).toMatchObject({
      reason: "LabelMismatch",
      fix: { command: null },
    });
    expect(asking({ nodeSelector: { pool: "genral" } }, { paused: true }).fix?.command).toBeNull();
  });

  test("requirements that no node meets together", () => {
    expect(asking({ nodeSelector: { pool: "gpu", [HOST]: "a" } }).summary).toBe(
      "No node matches all of the pod's selector at once; node a fails only pool=gpu.",
    );
  });

  test.each([
    ["genral", "general", true],
    ["genearl", "general", true],
    ["Linux", "linux", true],
    ["arm64", "amd64", false],
    ["m5.large", "m5.xlarge", false],
    ["pool-a", "pool-b", false],
    ["linux", "linux", false],
  ])("%s as a slip for %s: %s", (typed, meant, expected) => {
    expect(isSlip(typed, meant)).toBe(expected);
  });
});

describe("room", () => {
  test("the workloads that hold the most are named", () => {
    const [top, owner] = deployment("hog", "ml");
    const holders = [running("hog-1", "a", cpu("1500m"), { owner }), running("hog-2", "a", cpu("1500m"), { owner })];
    const done = { ...running("done", "a", cpu("4")), status: ended(running("done", "a"), "Succeeded", 1).status };
    const found = answer([
      node("a"),
      top,
      owner,
      ...holders,
      done,
      running("x", "a", cpu("500m")),
      refused(cpu("1"), 1, "1 Insufficient cpu"),
    ]);
    expect(found).toMatchObject({
      cause: "InsufficientCPU",
      summary: "The pod requests 1 CPU, and no suitable node has that much free; Deployment ml/hog holds the most.",
      rootCause: { reason: "NodesFull", object: { kind: "Deployment", namespace: "ml", name: "hog" } },
      blockedBy: [{ name: "hog" }, { name: "x" }],
      fix: { summary: "Free 500m CPU on node a." },
    });
  });

  test.each([
    [3, "3", "Fragmented"],
    [40, "3900m", "NodesFull"],
  ])("%i nodes that each have %s of 4 CPUs taken are %s", (count, taken, reason) => {
    const names = Array.from({ length: count }, (_, at) => `n${at}`);
    const cluster = names.flatMap((name) => [node(name), running(`on-${name}`, name, cpu(taken))]);
    expect(answer([...cluster, refused(cpu("2"), count, `${count} Insufficient cpu`)]).reason).toBe(reason);
  });

  const init = (amount: string, restartPolicy?: string) => ({
    name: `i${amount}`,
    restartPolicy,
    resources: { requests: { cpu: amount } },
  });
  test.each([
    ["an init container", { ...cpu("1"), initContainers: [init("5")] }, "5"],
    ["a sidecar before an init container", { ...cpu("1"), initContainers: [init("2", "Always"), init("3")] }, "5"],
    ["overhead", { ...cpu("4"), overhead: { cpu: "250m" } }, "4250m"],
    ["the pod's own request", { ...cpu("100m"), resources: { requests: { cpu: "64" } } }, "64"],
  ])("%s counts", (_, spec, requested) => {
    expect(answer([node("a"), refused(spec, 1, "1 Insufficient cpu")])).toMatchObject({
      reason: "TooLarge",
      facts: { requested },
    });
  });

  test("nodes that are each too small in another way", () => {
    const nodes = [node("a", { has: { cpu: "16" } }), node("b", { has: { memory: "64Gi" } })];
    const pod = refused(requesting({ cpu: "8", memory: "32Gi" }), 2, "1 Insufficient cpu, 1 Insufficient memory");
    expect(answer([...nodes, pod]).summary).toBe(
      "The pod requests 8 CPU and 32Gi memory, and no suitable node has all of that even when empty.",
    );
  });
});

describe("other pods", () => {
  const port = (rest = {}) => requesting({}, { ports: [{ containerPort: 80, hostPort: 80, ...rest }] });
  const required = (app: string, topologyKey = HOST, rest = {}) => ({
    requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchLabels: { app } }, ...rest }],
  });
  const web = { labels: { app: "web" } };

  test("who holds the host port", () => {
    const [top, owner] = deployment("ingress", "edge");
    const pod = refused(port({ hostIP: "10.0.0.1" }), 1, `1 ${TALLY.ports}`);
    expect(answer([node("a"), top, owner, running("in-1", "a", port(), { owner }), pod]).summary).toBe(
      "The pod's host port 80 is held on node a by Pod edge/in-1 of Deployment edge/ingress.",
    );
    expect(answer([node("a"), running("dns", "a", port({ protocol: "UDP" })), pod]).rootCause).toBeNull();
  });

  test("whose anti-affinity it is", () => {
    const shunning = { affinity: { podAntiAffinity: required("web") } };
    const own = answer([
      node("a"),
      running("w", "a", shunning, web),
      refused(shunning, 1, `1 ${TALLY.antiAffinity}`, web),
    ]);
    expect(own.summary).toBe("The pod's anti-affinity keeps it away from Pod shop/w on node a.");
    const theirs = answer([node("a"), running("db", "a", shunning), refused({}, 1, `1 ${TALLY.repelled}`, web)]);
    expect(theirs.summary).toBe("The anti-affinity of Pod shop/db on node a keeps the pod away.");
    expect(theirs.hint).toContain("changing only this pod cannot help");
  });

  test("a rule that selects namespaces by labels cannot be judged", () => {
    const rule = required("web", HOST, { namespaceSelector: { matchLabels: { team: "x" } } });
    const pod = refused({ affinity: { podAntiAffinity: rule } }, 1, `1 ${TALLY.cordoned}`);
    const { rootCause, facts } = answer([node("a", { cordoned: true }), running("w", "a", {}, web), pod]);
    expect([rootCause, facts.verdictsAgree]).toEqual([null, undefined]);
  });

  test("affinity to a pod that is nowhere", () => {
    expect(
      answer([node("a"), refused({ affinity: { podAffinity: required("db") } }, 1, `1 ${TALLY.affinity}`)]),
    ).toMatchObject({
      reason: "AffinityUnmet",
      summary: "The pod must share a node with a pod with app=db, and none that its rules accept is on any node.",
    });
  });

  test("the zone that spread wants", () => {
    const constraint = {
      topologyKey: ZONE,
      maxSkew: 1,
      whenUnsatisfiable: "DoNotSchedule",
      labelSelector: { matchLabels: web.labels },
    };
    const found = answer([
      node("a", { labels: { [ZONE]: "z1" } }),
      node("b", { labels: { [ZONE]: "z2" }, taints: ["t:NoSchedule"] }),
      running("w", "a", {}, web),
      refused({ topologySpreadConstraints: [constraint] }, 2, `1 ${TALLY.spread}, 1 ${TALLY.taint("t: ")}`, web),
    ]);
    expect(found).toMatchObject({
      reason: "SpreadConstraint",
      summary: "To keep the pods evenly spread this one must go to zone z2, where no node can take it.",
    });
  });
});

describe("volumes", () => {
  const inZone = (zone: string) => ({
    nodeAffinity: { required: requiring({ key: ZONE, operator: "In", values: [zone] }) },
  });
  const zones = [node("a", { labels: { [ZONE]: "z1" } }), node("b", { labels: { [ZONE]: "z2" } })];

  test.each([
    ["its affinity", boundClaim("data", inZone("z3"))],
    ["its labels", boundClaim("data", {}, { [ZONE]: "z3" })],
  ])("a zone with no node, by %s", (_, volume) => {
    expect(answer([...zones, ...volume, refused(mounting("data"), 2, `2 ${TALLY.volume}`)])).toMatchObject({
      reason: "VolumeElsewhere",
      summary: "The volume of claim data is in zone z3, and no node that runs pods is there.",
    });
  });

  test("a zone that is full is said to be the volume's", () => {
    const pod = refused({ ...mounting("data"), ...cpu("2") }, 2, `1 Insufficient cpu, 1 ${TALLY.volume}`);
    const found = answer([...zones, ...boundClaim("data", inZone("z1")), running("x", "a", cpu("3")), pod]);
    expect(found.reason).toBe("NodesFull");
    expect(found.summary).toContain("the volume of claim data is in zone z1");
  });
});
