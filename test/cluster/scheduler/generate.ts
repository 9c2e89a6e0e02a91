// One seed in, one cluster out, in which the pod probably fits nowhere.
import { CORDON, cordon, crowded, down, full, labels, small, taint, volume } from "./node-troubles.js";
import { affinity, hostPort, othersAntiAffinity, ownAntiAffinity, spread } from "./pod-troubles.js";
import type { Random } from "./random.js";
import { GPU } from "./requests.js";
import { type Cluster, World } from "./world.js";

/** In the order of applying: a node is filled once its size is known, and its pods are counted last. */
const TROUBLES = [
  ...[cordon, down, taint, labels, volume],
  ...[hostPort, ownAntiAffinity, othersAntiAffinity, affinity, spread],
  ...[small, full, crowded],
];
/** Those with the most variants come up more often. */
const LOTS = [...TROUBLES, labels, labels, full, full, spread, taint];

/** What any cluster has, and stands in no pod's way. */
function addBackground(world: World) {
  const { random, spec, wants } = world;
  for (const node of world.machines) {
    if (random.chance(30)) world.hold(node, "api", { amounts: { cpu: 400, memory: 512 } });
    if (random.chance(15))
      world.hold(node, "report", { amounts: { cpu: node.allocatable.cpu! } }, random.pick(["Succeeded", "Failed"]));
  }
  spec.tolerations = [
    ...(random.chance(wants[GPU] ? 60 : 10) ? [{ key: GPU, operator: "Exists" }] : []),
    ...(random.chance(20) ? [{ key: "dedicated", value: "db", effect: "NoSchedule" }] : []),
    ...(random.chance(5) ? [{ key: CORDON, operator: "Exists", effect: "NoSchedule" }] : []),
  ];
}

export function generate(random: Random): Cluster {
  const world = new World(random);
  addBackground(world);
  const drawn = [...new Set(random.some(LOTS, random.pick([1, 1, 2, 2, 2, 3, 3, 4])))];
  // Each node gets one of the troubles, and some get more. A pool's own taint is often left as its only one.
  const troublesOf = new Map(
    world.machines.map((node) => {
      const spared = node.taints.some(({ effect }) => effect === "NoSchedule") && random.chance(40);
      return [node, spared ? [] : random.some(drawn, random.pick([1, 1, 1, 2, 2, 3]))];
    }),
  );
  for (const trouble of TROUBLES.filter((each) => drawn.includes(each))) {
    const barred = world.machines.filter((node) => troublesOf.get(node)!.includes(trouble));
    const others = world.machines.filter((node) => !barred.includes(node));
    trouble(world, barred, others);
  }
  return world.toCluster();
}
