// Puts one cluster at a time before the real scheduler, and asks it about pods.
import { isDeepStrictEqual } from "node:util";
import type { V1Node, V1Pod } from "@kubernetes/client-node";
import { create, createPod, follow, NODES, patch, pathOf, refusalOf, remove } from "../../support/lab-api.js";
import { BARRIER, HOSTNAME } from "./fixtures.js";
import { plainSpec } from "./requests.js";
import type { Cluster, Holder } from "./world.js";

/** The node that the scheduler gave the pod, or why it gave none. */
export interface Decision {
  node?: string;
  refusal?: string;
}

/** Admission taints every new node as not ready, and no node controller is there to lift that. */
async function createNode(node: V1Node) {
  await create(NODES, node);
  await patch(`${NODES}/${node.metadata!.name}`, { spec: node.spec });
}

async function updateNode({ metadata, spec, status }: V1Node) {
  await patch(`${NODES}/${metadata!.name}`, { spec });
  // A merge would keep a resource that the node should no longer have.
  await patch(`${NODES}/${metadata!.name}/status`, [{ op: "replace", path: "/status", value: status }]);
}

async function createHolder({ pod, state }: Holder) {
  await createPod(pod);
  if (state === "Terminating") await remove(pathOf(pod), 3600);
  else if (state !== "Running") await patch(`${pathOf(pod)}/status`, { status: { phase: state } });
}

const without = <T>(items: T[], others: T[]) =>
  items.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)));

export class Stage {
  private nodes: V1Node[] = [];
  private holders: Holder[] = [];
  /** The pods of the last question and of its barrier. */
  private passing: V1Pod[] = [];
  private round = 0;

  /** `caughtUp` waits until holdup has seen a node whose label `barrier` has this value. */
  constructor(private readonly caughtUp: (barrier: string) => Promise<unknown>) {}

  async clear() {
    await this.removePassing();
    await Promise.all(this.holders.splice(0).map(({ pod }) => remove(pathOf(pod))));
    await Promise.all(this.nodes.splice(0).map(({ metadata }) => remove(`${NODES}/${metadata!.name}`)));
  }

  /** Makes the lab equal to the cluster, and submits its pod. Until `clear`, every cluster must have the same nodes. */
  async ask(cluster: Cluster): Promise<Decision & { pod: V1Pod }> {
    const { nodes, holders } = structuredClone(cluster);
    await this.removePassing();
    await Promise.all(without(this.holders, holders).map(({ pod }) => remove(pathOf(pod))));
    await Promise.all(without(nodes, this.nodes).map(this.nodes.length > 0 ? updateNode : createNode));
    await Promise.all(without(holders, this.holders).map(createHolder));
    [this.nodes, this.holders] = [nodes, holders];
    await this.barrier();

    const name = `${cluster.pod.metadata!.name}-round-${this.round}`;
    const pod = await this.submit({ ...cluster.pod, metadata: { ...cluster.pod.metadata, name } });
    const decision = await follow(pod, (now): Decision | undefined => {
      const [node, refusal] = [now.spec?.nodeName, refusalOf(now)];
      return node || refusal ? { node, refusal } : undefined;
    });
    return { ...decision, pod };
  }

  /**
   * The scheduler hears of nodes, bound pods and new pods separately, so it could judge a pod by a cluster that is out
   * of date. A probe that needs both the last write to a node and the last bound pod is placed only once it has all.
   */
  private async barrier() {
    const barrier = String(++this.round);
    const nodeName = this.nodes[0]!.metadata!.name!;
    const term = { labelSelector: { matchLabels: { barrier } }, topologyKey: HOSTNAME };
    await Promise.all([
      patch(`${NODES}/${nodeName}`, { metadata: { labels: { barrier } } }),
      this.submit({
        metadata: { namespace: BARRIER, name: `marker-${barrier}`, labels: { barrier } },
        spec: { ...plainSpec(), nodeName },
      }),
    ]);
    const probe = await this.submit({
      metadata: { namespace: BARRIER, name: `probe-${barrier}` },
      spec: {
        ...plainSpec(),
        nodeSelector: { barrier },
        tolerations: [{ operator: "Exists" }],
        affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
      },
    });
    await Promise.all([follow(probe, ({ spec }) => spec?.nodeName), this.caughtUp(barrier)]);
  }

  private submit(pod: V1Pod): Promise<V1Pod> {
    this.passing.push(pod);
    return createPod(pod);
  }

  /** The newest goes first, or a refused pod could take the room that the barrier's pods leave. */
  private async removePassing() {
    for (const pod of this.passing.splice(0).reverse()) await remove(pathOf(pod));
  }
}
