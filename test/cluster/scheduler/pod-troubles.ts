// Ways in which other pods keep the pod off. Each tries to bar the given nodes, and leaves near misses on the others.
import type {
  V1ContainerPort,
  V1PodAffinityTerm,
  V1PodSpec,
  V1TopologySpreadConstraint,
} from "@kubernetes/client-node";
import { IMAGE } from "../../support/lab.js";
import { HOME, HOSTNAME, ZONE } from "./fixtures.js";
import type { Trouble } from "./node-troubles.js";
import type { Random } from "./random.js";
import { plainSpec, sidecar } from "./requests.js";
import { type Machine, POD_LABELS, type World } from "./world.js";

const PORT = 8443;

function listen(random: Random, spec: V1PodSpec, port: Partial<V1ContainerPort>): V1PodSpec {
  const ports = [{ containerPort: 80, hostPort: PORT, ...port }];
  const way = random.pick(["container", "container", "sidecar", "hostNetwork"]);
  if (way === "sidecar") (spec.initContainers ??= []).push({ ...sidecar("ingress"), ports });
  else if (way === "container") spec.containers[0]!.ports = ports;
  else {
    spec.hostNetwork = true;
    spec.containers[0]!.ports = [{ ...port, containerPort: port.hostPort ?? PORT }];
  }
  return spec;
}

export const hostPort: Trouble = (world, barred, others) => {
  const { random } = world;
  const [protocol, otherProtocol] = random.pick([
    [undefined, "UDP"],
    ["TCP", "SCTP"],
    ["UDP", undefined],
  ]);
  const hostIP = random.pick([undefined, "0.0.0.0", "10.0.0.1"]);
  listen(random, world.spec, { protocol, hostIP });
  const listener = (port: Partial<V1ContainerPort>) => ({ spec: listen(random, plainSpec(), { protocol, ...port }) });
  for (const node of barred) world.hold(node, "edge", listener({ hostIP: random.pick([undefined, "10.0.0.1"]) }));
  const setUp = { name: "set-up", image: IMAGE, ports: [{ containerPort: PORT, hostPort: PORT, protocol }] };
  for (const node of others) {
    random.pick([
      () => world.hold(node, "dns", listener({ protocol: otherProtocol })),
      () => world.hold(node, "admin", listener(hostIP === "10.0.0.1" ? { hostIP: "10.0.0.2" } : { hostPort: 9100 })),
      () => world.hold(node, "edge", listener({}), "Succeeded"),
      () => world.hold(node, "installer", { spec: { initContainers: [setUp] } }),
    ])();
  }
};

const appIs = (random: Random, app: string) =>
  random.pick(
    [{ matchLabels: { app } }, { matchExpressions: [{ key: "app", operator: "In", values: [app, "other"] }] }].map(
      (each) => structuredClone(each),
    ),
  );

const required = (term: V1PodAffinityTerm) => ({ requiredDuringSchedulingIgnoredDuringExecution: [term] });

/** A rule about pods of `app`, with a pod that it selects and some that it nearly does. */
function ruleAbout({ random }: World, app: string) {
  const [scope, namespace] = random.pick<[Partial<V1PodAffinityTerm>, string]>([
    [{}, HOME],
    [{}, HOME],
    [{}, HOME],
    [{ namespaces: ["data"] }, "data"],
    [{ namespaces: [HOME, "data"] }, "data"],
    [{ namespaceSelector: {} }, "data"],
    [
      {
        namespaceSelector: {
          matchLabels: random.pick<Record<string, string>>([
            { team: "data" },
            { "kubernetes.io/metadata.name": "data" },
          ]),
        },
      },
      "data",
    ],
  ]);
  const [keys, version, otherVersion] = random.pick<[Partial<V1PodAffinityTerm>, string, string?]>([
    [{}, "1"],
    [{}, POD_LABELS.version],
    [{ matchLabelKeys: ["version"] }, POD_LABELS.version, "1"],
    [{ mismatchLabelKeys: ["version"] }, "1", POD_LABELS.version],
  ]);
  const topologyKey = random.pick([HOSTNAME, HOSTNAME, ZONE]);
  return {
    term: { labelSelector: appIs(random, app), topologyKey, ...scope, ...keys },
    selected: { namespace, labels: { version } },
    missed: otherVersion ? { namespace, labels: { version: otherVersion } } : { namespace: "ml", labels: { version } },
  };
}

export const ownAntiAffinity: Trouble = (world, barred, others) => {
  const app = world.random.pick([POD_LABELS.app, "noisy"]);
  const { term, selected, missed } = ruleAbout(world, app);
  world.spec.affinity = { ...world.spec.affinity, podAntiAffinity: required(term) };
  // Replicas of one template repel each other.
  const spec =
    app === POD_LABELS.app && world.random.chance(50) ? { affinity: { podAntiAffinity: required(term) } } : {};
  for (const node of barred) world.hold(node, app, { ...selected, spec });
  for (const node of others) {
    if (world.random.chance(70)) world.hold(node, app, missed);
    else world.hold(node, app, selected, "Failed");
  }
};

export const othersAntiAffinity: Trouble = (world, barred, others) => {
  const { random } = world;
  const term = { labelSelector: appIs(random, POD_LABELS.app), topologyKey: random.pick([HOSTNAME, HOSTNAME, ZONE]) };
  const repel = (node: Machine, namespace: string, more: Partial<V1PodAffinityTerm>, version = POD_LABELS.version) => {
    const affinity = { podAntiAffinity: required({ ...term, ...more }) };
    world.hold(node, "loner", { namespace, labels: { version }, spec: { affinity } });
  };
  for (const node of barred) {
    random.pick([
      () => repel(node, HOME, {}),
      () => repel(node, HOME, { matchLabelKeys: ["version"] }),
      () => repel(node, "data", { namespaces: [HOME] }),
      () => repel(node, "ml", { namespaceSelector: {} }),
    ])();
  }
  for (const node of others)
    random.pick([() => repel(node, "data", {}), () => repel(node, HOME, { matchLabelKeys: ["version"] }, "1")])();
};

export const affinity: Trouble = (world, barred, others) => {
  // A pod that selects itself may go anywhere while it is the first of its kind.
  const app = world.random.pick(["cache", "cache", "cache", POD_LABELS.app]);
  const { term, selected, missed } = ruleAbout(world, app);
  world.spec.affinity = { ...world.spec.affinity, podAffinity: required(term) };
  for (const node of others) world.hold(node, app, selected);
  for (const node of barred) if (world.random.chance(50)) world.hold(node, app, missed);
};

export const spread: Trouble = (world, barred, others) => {
  const { random } = world;
  const constraint: V1TopologySpreadConstraint = {
    labelSelector: appIs(random, POD_LABELS.app),
    topologyKey: random.pick([HOSTNAME, HOSTNAME, ZONE, ZONE, "rack"]),
    whenUnsatisfiable: "DoNotSchedule",
    maxSkew: random.pick([1, 1, 2]),
    minDomains: random.pick([undefined, undefined, 3, 9]),
    nodeAffinityPolicy: random.pick([undefined, "Honor", "Ignore"]),
    nodeTaintsPolicy: random.pick([undefined, "Honor", "Ignore"]),
    matchLabelKeys: random.pick([undefined, ["version"]]),
  };
  const further = { labelSelector: constraint.labelSelector, topologyKey: "kubernetes.io/arch", maxSkew: 3 };
  world.spec.topologySpreadConstraints = [
    constraint,
    ...random.pick([[], [], [{ ...further, whenUnsatisfiable: random.pick(["ScheduleAnyway", "DoNotSchedule"]) }]]),
  ];
  const replica = { namespace: HOME, labels: POD_LABELS };
  for (const node of barred) for (let n = 0; n < constraint.maxSkew; n++) world.hold(node, POD_LABELS.app, replica);
  for (const node of others) {
    node.labels.rack = random.pick(["r1", "r2"]);
    random.pick([
      () => world.hold(node, POD_LABELS.app, replica, "Terminating"),
      () => world.hold(node, POD_LABELS.app, { ...replica, namespace: "data" }),
      () => world.hold(node, POD_LABELS.app, { ...replica, labels: { version: "1" } }),
      () => undefined,
    ])();
  }
};
