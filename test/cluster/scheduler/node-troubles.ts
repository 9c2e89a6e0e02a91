// Ways in which nodes keep the pod off. Each tries to bar the given nodes, and leaves near misses on the others.
import type { V1NodeSelectorTerm, V1Taint } from "@kubernetes/client-node";
import { FREE_CLAIMS, PINNED_CLAIMS, ZONE, ZONES } from "./fixtures.js";
import type { Machine, World } from "./world.js";

export type Trouble = (world: World, barred: Machine[], others: Machine[]) => void;

export const CORDON = "node.kubernetes.io/unschedulable";
export const DOWN = { False: "node.kubernetes.io/not-ready", Unknown: "node.kubernetes.io/unreachable" };

export const cordon: Trouble = (_, barred) => {
  for (const node of barred) {
    node.cordoned = true;
    node.taints.push({ key: CORDON, effect: "NoSchedule" });
  }
};

export const down: Trouble = ({ random }, barred) => {
  for (const node of barred) {
    const ready = (node.ready = random.pick(["False", "Unknown"]));
    node.taints.push({ key: DOWN[ready], effect: "NoSchedule" }, { key: DOWN[ready], effect: "NoExecute" });
  }
};

const TAINTS: V1Taint[] = [
  { key: "team", value: "payments", effect: "NoSchedule" },
  { key: "maintenance", effect: "NoExecute" },
  { key: "CriticalAddonsOnly", value: "true", effect: "NoSchedule" },
  { key: "node.kubernetes.io/disk-pressure", effect: "NoSchedule" },
];

export const taint: Trouble = ({ random, spec }, barred, others) => {
  const [first, second, tolerated] = random.some(TAINTS, 3) as [V1Taint, V1Taint, V1Taint];
  for (const node of [...barred, ...others]) if (random.chance(30)) node.taints.push(tolerated);
  for (const node of barred) node.taints.push(...random.pick([[first], [first], [second], [first, second]]));
  const otherEffect = first.effect === "NoSchedule" ? "NoExecute" : "NoSchedule";
  (spec.tolerations ??= []).push(
    random.pick([tolerated, { ...tolerated, effect: undefined }, { key: tolerated.key, operator: "Exists" }]),
    random.pick([
      { ...first, value: "other" },
      { ...first, effect: otherEffect },
      { operator: "Exists", effect: "PreferNoSchedule" },
    ]),
  );
};

const term = (key: string, operator: string, ...values: string[]): V1NodeSelectorTerm => ({
  matchExpressions: [{ key, operator, values }],
});
const named = (operator: string, name: string) => ({ key: "metadata.name", operator, values: [name] });

export const labels: Trouble = ({ random, spec }, barred, others) => {
  const label = (nodes: Machine[], key: string, value: string) => nodes.forEach((node) => (node.labels[key] = value));
  const demand = (...terms: V1NodeSelectorTerm[]) => {
    // A further term that no node meets changes nothing but the way out.
    if (random.chance(25)) terms.push(term("pool", "In", "retired"));
    const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } };
    spec.affinity = { ...spec.affinity, nodeAffinity };
  };
  label(others, "disk", "ssd");
  for (const node of barred) if (random.chance(50)) label([node], "disk", "hdd");
  if (random.chance(40)) spec.nodeSelector = { "kubernetes.io/os": "linux" };
  random.pick([
    () => (spec.nodeSelector = { ...spec.nodeSelector, disk: "ssd" }),
    () => (spec.nodeSelector = { ...spec.nodeSelector, pool: random.pick(["genral", "gpu", "highmem"]) }),
    () => (spec.nodeSelector = { disk: "ssd", "kubernetes.io/arch": "arm64" }),
    () => demand(term("disk", "In", "ssd", "nvme")),
    () => (label(barred, "disk", "hdd"), demand(term("disk", "NotIn", "hdd"))),
    () => (label(others, "certified", ""), demand(term("certified", "Exists"))),
    () => (label(barred, "preemptible", "true"), demand(term("preemptible", "DoesNotExist"))),
    () => (label(others, "generation", "10"), demand(term("generation", "Gt", "7"))),
    () => (label(others, "generation", "3"), demand(term("generation", "Lt", "4"))),
    () =>
      demand(
        ...(others.length > 0 ? others : [{ name: "gone" }]).map(({ name }) => ({ matchFields: [named("In", name)] })),
      ),
    () =>
      demand({ ...term("kubernetes.io/os", "Exists"), matchFields: barred.map(({ name }) => named("NotIn", name)) }),
    () => ((spec.nodeSelector = { disk: "ssd" }), demand(term(ZONE, "In", ...random.some(ZONES, 2)))),
  ])();
};

export const volume: Trouble = ({ random, spec }, barred) => {
  const claim = random.pick(Object.keys(PINNED_CLAIMS));
  const zone = ZONES.find((each) => each !== "eu-1a" && !claim.endsWith(each) && claim.includes("-eu-")) ?? "eu-1a";
  for (const node of barred) if (node.labels[ZONE]) node.labels[ZONE] = zone;
  const claims = random.chance(25) ? [FREE_CLAIMS[0]!, claim] : [claim];
  spec.volumes = claims.map((claimName, index) => ({ name: `data-${index}`, persistentVolumeClaim: { claimName } }));
};

/** Barely too little, or far too little. */
const shortOf = ({ random, wants }: World, resource: string) =>
  random.pick([wants[resource]! - 1, Math.floor(wants[resource]! * 0.6), Math.floor(wants[resource]! * 0.1)]);

export const small: Trouble = (world, barred) => {
  const resources = world.random.some(Object.keys(world.wants), world.random.pick([1, 1, 2]));
  for (const node of barred)
    for (const resource of resources)
      if (node.allocatable[resource]) node.allocatable[resource] = shortOf(world, resource);
};

export const full: Trouble = (world, barred, others) => {
  const { random, wants } = world;
  const usual = random.pick(Object.keys(wants));
  function fill(node: Machine, resource: string, left: number) {
    const amount = world.free(node, resource) - left;
    if (amount <= 0) return;
    // Overhead and pod-level requests need some of both.
    const both = world.free(node, "cpu") > wants.cpu! + 300 && world.free(node, "memory") > wants.memory! + 200;
    const amounts = { ...(both && { cpu: 300, memory: 200 }), [resource]: amount };
    world.hold(node, "batch", { amounts }, random.chance(10) ? "Terminating" : "Running");
  }
  for (const node of barred) {
    const resource = random.chance(80) ? usual : random.pick(Object.keys(wants));
    fill(node, resource, shortOf(world, resource));
  }
  for (const node of others) if (random.chance(50)) fill(node, usual, wants[usual]!);
};

export const crowded: Trouble = (world, barred, others) => {
  for (const node of barred) world.hold(node, "cron");
  for (const node of barred) node.allocatable.pods = node.used.pods!;
  for (const node of others) node.allocatable.pods = node.used.pods! + 1;
};
