// Removes what holdup names, and nothing else. It knows holdup's public answer, and not how the cluster was made up.
import type { V1Node, V1NodeSelectorRequirement, V1PodSpec, V1Taint } from "@kubernetes/client-node";
import type { Blocker } from "../../../src/model/blocker.js";
import { FREE_CLAIMS } from "./fixtures.js";
import { CORDON, DOWN } from "./node-troubles.js";
import type { Cluster, Holder } from "./world.js";

interface Case {
  cluster: Cluster;
  spec: V1PodSpec;
  /** The nearest node. */
  node: V1Node;
  blocker: Blocker;
  /** Where there are two ways out, whether to change the pod, or what is around it. */
  changePod: boolean;
}

export const listIn = ({ facts }: Blocker, fact: string) =>
  String(facts[fact] ?? "")
    .split(",")
    .filter(Boolean);

const dropTaints = (node: V1Node, drop: (taint: V1Taint) => boolean) =>
  (node.spec!.taints = node.spec!.taints!.filter((taint) => !drop(taint)));

const nameOf = ({ key, value }: V1Taint) => (value ? `${key}=${value}` : key);

const namedHolders = ({ cluster, blocker }: Case): Holder[] =>
  cluster.holders.filter(({ pod: { metadata } }) =>
    blocker.blockedBy.some(
      ({ kind, namespace, name }) => kind === "Pod" && namespace === metadata!.namespace && name === metadata!.name,
    ),
  );

function dropPorts(spec: V1PodSpec) {
  for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) delete container.ports;
}

function dropLabels({ spec, blocker }: Case) {
  const keys = listIn(blocker, "labelKeys");
  spec.nodeSelector = Object.fromEntries(
    Object.entries(spec.nodeSelector ?? {}).filter(([key]) => !keys.includes(key)),
  );
  const terms = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const kept = (requirements: V1NodeSelectorRequirement[] = []) =>
    requirements.filter(({ key }) => !keys.includes(key));
  for (const term of terms)
    [term.matchExpressions, term.matchFields] = [kept(term.matchExpressions), kept(term.matchFields)];
  // To Kubernetes an empty term matches no node, though nothing is left of what it asked.
  if (terms.some((term) => term.matchExpressions!.length + term.matchFields!.length === 0))
    delete spec.affinity!.nodeAffinity;
}

function enlarge({ node, blocker }: Case) {
  for (const resource of listIn(blocker, "resources"))
    node.status!.allocatable![resource] = node.status!.capacity![resource] = /memory|storage/.test(resource)
      ? "9Ti"
      : "900";
}

const REMEDIES: Record<string, (found: Case) => unknown> = {
  NodeCordoned({ node }) {
    node.spec!.unschedulable = false;
    dropTaints(node, ({ key }) => key === CORDON);
  },
  NodeDown({ node }) {
    node.status!.conditions = [{ type: "Ready", status: "True" }];
    dropTaints(node, ({ key }) => Object.values(DOWN).includes(key));
  },
  UntoleratedTaint({ node, spec, blocker, changePod }) {
    const named = (taint: V1Taint) => listIn(blocker, "taints").includes(nameOf(taint));
    if (changePod) (spec.tolerations ??= []).push(...node.spec!.taints!.filter(named));
    else dropTaints(node, named);
  },
  LabelMismatch: dropLabels,
  TooLarge: enlarge,
  NodesFull: enlarge,
  Fragmented: enlarge,
  // The holders stay, without their ports: deleting them would also free their room.
  HostPortHeld(found) {
    for (const { pod } of found.changePod ? [found.cluster] : namedHolders(found)) dropPorts(pod.spec!);
  },
  AntiAffinity(found) {
    const { cluster, spec, changePod } = found;
    const named = namedHolders(found);
    // Pods that lose their labels would also change what the pod's other rules count.
    if (!changePod && !spec.affinity?.podAffinity && !spec.topologySpreadConstraints)
      for (const { pod } of named) pod.metadata!.labels = {};
    else delete cluster.pod.spec!.affinity?.podAntiAffinity;
    for (const { pod } of named) delete pod.spec!.affinity;
  },
  AffinityUnmet: ({ spec }) => delete spec.affinity?.podAffinity,
  SpreadConstraint: ({ spec }) => delete spec.topologySpreadConstraints,
  VolumeElsewhere: ({ spec }) =>
    spec.volumes?.forEach((volume, index) => (volume.persistentVolumeClaim = { claimName: FREE_CLAIMS[index]! })),
};
export const OBSTACLES = Object.keys(REMEDIES);

function nearestIn({ nodes }: Cluster, { facts }: Blocker): V1Node {
  const node = nodes.find(({ metadata }) => metadata!.name === facts.nearestNode);
  if (!node) throw new Error(`The nearest node, ${facts.nearestNode}, is not in the cluster.`);
  return node;
}

/** A copy of the cluster without these obstacles. */
export function remedied(original: Cluster, blocker: Blocker, obstacles: string[], changePod: boolean): Cluster {
  const cluster: Cluster = JSON.parse(JSON.stringify(original));
  const found = { cluster, spec: cluster.pod.spec!, node: nearestIn(cluster, blocker), blocker, changePod };
  for (const obstacle of obstacles) REMEDIES[obstacle]!(found);
  return cluster;
}

/** A copy in which the nearest node is empty, and only the pod's size can keep it off that node. */
export function emptied(original: Cluster, blocker: Blocker): Cluster {
  const cluster = structuredClone(original);
  const { name } = nearestIn(cluster, blocker).metadata!;
  const { containers, initContainers, resources, runtimeClassName } = cluster.pod.spec!;
  cluster.pod.spec = {
    ...{ containers, initContainers, resources, runtimeClassName },
    nodeSelector: { "kubernetes.io/hostname": name! },
    tolerations: [{ operator: "Exists" }],
  };
  // Without labels, no pod on another node repels it.
  cluster.pod.metadata!.labels = {};
  cluster.holders = cluster.holders.filter(({ pod }) => pod.spec!.nodeName !== name);
  return cluster;
}
