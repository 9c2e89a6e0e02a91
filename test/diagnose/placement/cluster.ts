// Small clusters around one refused pod, run through the whole pipeline.
import { merge } from "../../support/merge.js";
import { type ApiObject, type Common, newPod, object, ready, unschedulable } from "../../support/objects.js";
import { rig, type RigOptions } from "../../support/rig.js";

export const HOST = "kubernetes.io/hostname";
export const ZONE = "topology.kubernetes.io/zone";
export const GPU = "nvidia.com/gpu";

export interface NodeShape {
  labels?: Record<string, string>;
  /** As `kubectl taint` takes them. */
  taints?: string[];
  cordoned?: boolean;
  has?: Record<string, string>;
}

export function node(name: string, { labels, taints = [], cordoned, has }: NodeShape = {}) {
  const all = [...taints, ...(cordoned ? ["node.kubernetes.io/unschedulable:NoSchedule"] : [])].map((taint) => {
    const [, key, value, effect] = /^([^=:]+)(?:=(.*))?:(\w+)$/.exec(taint)!;
    return { key, value, effect };
  });
  return object(
    "v1",
    "Node",
    name,
    { labels: { [HOST]: name, ...labels } },
    {
      spec: { unschedulable: cordoned, taints: all },
      status: { allocatable: { cpu: "4", memory: "16Gi", pods: "110", ...has } },
    },
  );
}

export const requesting = (requests: Record<string, string>, rest: object = {}) => ({
  containers: [{ name: "app", image: "app:1", resources: { requests }, ...rest }],
});

const withSpec = (pod: ApiObject, spec: object) => ({ ...pod, spec: { ...(pod.spec as object), ...spec } });

export function running(name: string, nodeName: string, spec: object = {}, common: Common = {}) {
  return withSpec(ready(newPod(name, common)), { ...spec, nodeName });
}

/** `tally` is the scheduler's, as in `2 Insufficient cpu`. */
export function refused(spec: object, nodes: number, tally: string, common: Common = {}, name = "p") {
  const message = `0/${nodes} nodes are available: ${tally}. preemption: 0/${nodes} nodes are available: ${nodes} Preemption is not helpful for scheduling.`;
  return unschedulable(withSpec(newPod(name, common), spec), common.born, message);
}

/** A Deployment and its ReplicaSet. The second owns pods. */
export function deployment(name: string, namespace = "shop", spec: object = {}) {
  const annotations = { "deployment.kubernetes.io/revision": "1" };
  const rest = { spec: { replicas: 1 }, status: { replicas: 1 } };
  const top = merge(object("apps/v1", "Deployment", name, { namespace, annotations }, rest), { spec });
  return [top, object("apps/v1", "ReplicaSet", `${name}-5d`, { owner: top, annotations }, rest)] as const;
}

export function boundClaim(name: string, spec: object, labels?: Record<string, string>) {
  const bound = { phase: "Bound" };
  return [
    object("v1", "PersistentVolumeClaim", name, {}, { spec: { volumeName: `pv-${name}` }, status: bound }),
    object("v1", "PersistentVolume", `pv-${name}`, { labels }, { spec, status: bound }),
  ];
}

export const mounting = (claimName: string) => ({ volumes: [{ name: "v", persistentVolumeClaim: { claimName } }] });
export const requiring = (...matchExpressions: object[]) => ({ nodeSelectorTerms: [{ matchExpressions }] });

/** What holdup says of pod `p`. */
export function answer(objects: ApiObject[], options?: RigOptions) {
  return answerIn(rig(objects, options));
}

export function answerIn(running: ReturnType<typeof rig>, name = "p") {
  const { summary, blocker } = running.member(name);
  return { summary, ...blocker!, reason: blocker!.rootCause?.reason };
}

export const TALLY = {
  cordoned: "node(s) were unschedulable",
  selector: "node(s) didn't match Pod's node affinity/selector",
  taint: (taint: string) => `node(s) had untolerated taint {${taint}}`,
  ports: "node(s) didn't have free ports for the requested pod ports",
  volume: "node(s) didn't match PersistentVolume's node affinity",
  spread: "node(s) didn't match pod topology spread constraints",
  affinity: "node(s) didn't match pod affinity rules",
  antiAffinity: "node(s) didn't match pod anti-affinity rules",
  repelled: "node(s) didn't satisfy existing pods anti-affinity rules",
};
