// Small clusters, saved as `kubectl cluster-info dump` would, and read by the real pipeline.
import { openFile } from "../../../src/cli/from-file.js";
import type { Options } from "../../../src/cli/options.js";
import { save } from "../../files/support.js";
import { merge } from "../../support/merge.js";
import {
  type ApiObject,
  type Common,
  controller,
  event,
  newPod,
  object,
  ready,
  started,
  T0,
  time,
} from "../../support/objects.js";

export const NOW = 1000;
export const IMAGE = "registry.example.com/app:1";
const OPTIONS = { namespace: [], label: [], workloads: [], slowAfter: 120, stuckAfter: 300, stuckAfterBy: new Map() };

/** A container's log, among the objects of a scene. */
export function log({ metadata }: ApiObject, text: string, container = "app") {
  const title = `logs for container ${container} of pod ${metadata.namespace}/${metadata.name} ====`;
  return `==== START ${title}\n${text}\n==== END ${title}`;
}

export type Scene = (ApiObject | string)[];

export const dumpOf = (scene: Scene) =>
  scene.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\n");

export async function modelOf(path: string, options: Partial<Options> = {}) {
  const { model, start, replay } = await openFile(
    path,
    { ...OPTIONS, ...options } as unknown as Options,
    () => undefined,
    T0 + NOW,
  );
  const running = start();
  replay.advanceTo(T0 + NOW);
  running.unsubscribe();
  return model;
}

/** The member `web-0`, unless another is named. */
export async function examine(scene: Scene, name = "web-0") {
  const member = (await modelOf(save(dumpOf(scene)))).member("shop", name)!;
  return { ...member, blocker: member.blocker!, reason: member.blocker!.rootCause?.reason ?? null };
}

export const podWith = (container: object = {}, common: Common = {}, name = "web-0") =>
  merge(newPod(name, common), { spec: { containers: [{ name: "app", image: IMAGE, ...container }] } });

export function crashStatus(run: object = {}, name = "app") {
  const terminated = { exitCode: 1, reason: "Error", startedAt: time(NOW - 100), finishedAt: time(NOW - 98), ...run };
  return { name, restartCount: 7, state: { waiting: { reason: "CrashLoopBackOff" } }, lastState: { terminated } };
}

export const crashing = (pod: ApiObject, run: object = {}) =>
  merge(started(pod), { status: { containerStatuses: [crashStatus(run)] } });

/** It has never been ready, and this is what its readiness probe gets. */
export function unready(container: object, result: string): [ApiObject, ApiObject] {
  const pod = started(podWith(container));
  return [pod, event(pod, "Unhealthy", `Readiness probe failed: ${result}`, 10, NOW)];
}

/** Its liveness probe kills each run after `seconds`. */
export function killed(container: object, result: string, seconds = 30): [ApiObject, ...ApiObject[]] {
  const pod = crashing(podWith(container), {
    exitCode: 137,
    startedAt: time(NOW - 20 - seconds),
    finishedAt: time(NOW - 20),
  });
  return [
    pod,
    event(pod, "Unhealthy", `Liveness probe failed: ${result}`, 10, NOW - 21),
    event(pod, "Killing", "Container app failed liveness probe, will be restarted", 30, NOW - 21, "Normal"),
  ];
}

export const service = (name: string, spec: object = {}, namespace = "shop") =>
  object(
    "v1",
    "Service",
    name,
    { namespace },
    { spec: { clusterIP: "10.96.0.9", selector: { app: name }, ports: [{ port: 5432 }], ...spec } },
  );

/** A StatefulSet with one pod, which `state` puts into its state. */
export function backend(
  name: string,
  state: (pod: ApiObject) => ApiObject = ready,
  container: object = {},
  namespace = "shop",
) {
  const common = { namespace, labels: { app: name } };
  const set = controller("StatefulSet", name, { replicas: 1 }, { replicas: 1 }, common);
  return [set, state(podWith(container, { ...common, owner: set }, `${name}-0`))] as const;
}

export interface Revision {
  container?: object;
  spec?: object;
  annotations?: Record<string, string>;
  born: number;
  pods?: ((pod: ApiObject) => ApiObject)[];
}

const templateOf = ({ container, spec, annotations }: Revision) => ({
  metadata: { labels: { app: "web" }, annotations },
  spec: { containers: [{ name: "app", image: IMAGE, ...container }], ...spec },
});

/** Deployment `web`, with its revisions from the first on. The newest one's first pod is `web-0`. */
export function deployment(
  revisions: Revision[],
  spec: object = {},
  status: object = {},
  common: Common = {},
): ApiObject[] {
  const numbered = (number: number) => ({ "deployment.kubernetes.io/revision": String(number) });
  const top = controller("Deployment", "web", { replicas: 1, ...spec }, status, {
    ...common,
    annotations: numbered(revisions.length),
  });
  return revisions.reduce(
    (all, revision, index) => {
      const { born, pods = [] } = revision;
      const template = templateOf(revision);
      const owned = { owner: top, born, annotations: numbered(index + 1) };
      const set = controller(
        "ReplicaSet",
        `web-r${index + 1}`,
        { replicas: pods.length, template },
        { replicas: pods.length },
        owned,
      );
      const prefix = index === revisions.length - 1 ? "web" : `old${index + 1}`;
      const make = (at: number) =>
        merge(newPod(`${prefix}-${at}`, { owner: set, born, labels: { app: "web" } }), { spec: template.spec });
      return [...all, set, ...pods.map((state, at) => state(make(at)))];
    },
    [top],
  );
}

/** StatefulSet `web`. Its pods are numbered in the order of their revisions. */
export function statefulSet(revisions: Revision[], spec: object = {}, currentRevision = "web-r1"): ApiObject[] {
  const replicas = revisions.flatMap(({ pods = [] }) => pods).length;
  const status = { replicas, observedGeneration: 2, currentRevision, updateRevision: `web-r${revisions.length}` };
  const top = merge(controller("StatefulSet", "web", { replicas, ...spec }, status), { metadata: { generation: 2 } });
  let ordinal = 0;
  return revisions.reduce(
    (all, revision, index) => {
      const { born, pods = [] } = revision;
      const [name, template] = [`web-r${index + 1}`, templateOf(revision)];
      const stored = object(
        "apps/v1",
        "ControllerRevision",
        name,
        { owner: top, born },
        { revision: index + 1, data: { spec: { template } } },
      );
      const common = { owner: top, born, labels: { app: "web", "controller-revision-hash": name } };
      return [
        ...all,
        stored,
        ...pods.map((state) => state(merge(newPod(`web-${ordinal++}`, common), { spec: template.spec }))),
      ];
    },
    [top],
  );
}
