// The clusters that the lab is filled with. Both have ten pods to a workload and 30 to a node, in 100 namespaces, and
// one pod in 50 cannot pull its image. A tidy one has nothing else. A real one also has what clusters gather in use.
import { createHash, randomUUID } from "node:crypto";
import sample from "./pod.json" with { type: "json" };

export const SHAPES = ["real", "tidy"] as const;
export type Shape = (typeof SHAPES)[number];

export interface ApiObject {
  apiVersion: string;
  kind: string;
  metadata: { namespace?: string; name: string; uid: string; [field: string]: unknown };
}

const PER_WORKLOAD = 10;
const PER_NODE = 30;
const NAMESPACES = 100;
const BLOCKED_EVERY = 50;
// What only a real cluster has. The first two are Kubernetes' defaults, and so is a kubelet's number of images.
const OLD_REPLICA_SETS = 10;
const JOBS_PER_CRON_JOB = 3;
const IMAGES_PER_NODE = 50;
const FINISHED_EVERY = 20;
const SIDECAR_EVERY = 4;
/** One workload in so many began within the hour for which events are kept. */
const RECENT_EVERY = 20;

const [HOUR, DAY] = [3600, 86_400];
const began = Date.now();
const ago = (seconds: number) => new Date(began - seconds * 1000).toISOString().replace(/\.\d+/, "");
const digest = (text: string) => createHash("sha256").update(text).digest("hex");
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

export function shapeNamed(name = "real"): Shape {
  const shape = SHAPES.find((each) => each === name);
  if (!shape) throw new Error(`${name} is not a shape of cluster; the shapes are ${SHAPES.join(" and ")}`);
  return shape;
}

/** `type` is the API version and the kind. */
export function object(
  type: string,
  metadata: { name: string; [field: string]: unknown },
  rest: object = {},
): ApiObject {
  const [apiVersion, kind] = type.split(" ") as [string, string];
  return { apiVersion, kind, metadata: { uid: randomUUID(), creationTimestamp: ago(30 * DAY), ...metadata }, ...rest };
}

const ownedBy = ({ apiVersion, kind, metadata: { namespace, name, uid } }: ApiObject) => ({
  namespace,
  ownerReferences: [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }],
});

function node(index: number, isReal: boolean): ApiObject {
  const name = `node-${index}`;
  const allocatable = { cpu: "16", memory: "64Gi", pods: "110" };
  const pressures = isReal ? ["MemoryPressure", "DiskPressure", "PIDPressure"] : [];
  const conditions = [...pressures, "Ready"].map((type) => ({
    type,
    status: type === "Ready" ? "True" : "False",
    lastTransitionTime: ago(30 * DAY),
  }));
  const status = { allocatable, capacity: allocatable, conditions };
  if (!isReal) return object("v1 Node", { name }, { status });
  const labels = {
    "kubernetes.io/arch": "amd64",
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "node.kubernetes.io/instance-type": "general-16",
    "topology.kubernetes.io/region": "north",
    "topology.kubernetes.io/zone": `north-${"abc"[index % 3]}`,
  };
  const images = times(IMAGES_PER_NODE, (each) => {
    const image = `registry.example.com/shop/app-${index + each}`;
    return { names: [`${image}@sha256:${digest(image)}`, `${image}:1.${each}.0`], sizeBytes: 123_456_789 };
  });
  return object("v1 Node", { name, labels }, { status: { ...status, images } });
}

const settings = (seed: string) => times(20, (n) => ({ name: `SETTING_${n}`, value: digest(seed + n).slice(0, 36) }));

function tidyTemplate(app: string) {
  const containers = [{ ...sample.spec.containers[0]!, env: settings(app) }];
  return { metadata: { labels: { app } }, spec: { ...sample.spec, nodeName: undefined, containers } };
}

/** As a Helm chart writes it, so each revision has labels of its own. */
function realTemplate(app: string, group: number, revision: number) {
  const version = `${group % 7}.${group % 31}.${revision}`;
  const { spec } = tidyTemplate(app);
  const probe = { httpGet: { path: "/healthz", port: 8080 }, periodSeconds: 10 };
  const main = {
    ...spec.containers[0]!,
    image: `registry.example.com/shop/${app}:${version}`,
    ports: [{ name: "http", containerPort: 8080 }],
    resources: { requests: { cpu: `${50 + (group % 9) * 25}m`, memory: "256Mi" }, limits: { memory: "512Mi" } },
    readinessProbe: probe,
    livenessProbe: probe,
  };
  const labels = {
    app,
    "app.kubernetes.io/instance": app,
    "app.kubernetes.io/managed-by": "Helm",
    "app.kubernetes.io/version": version,
    "helm.sh/chart": `${app}-${version}`,
  };
  const annotations = { "checksum/config": digest(app + version), "prometheus.io/scrape": "true" };
  return { metadata: { labels, annotations }, spec: { ...spec, containers: [main] } };
}

type Template = ReturnType<typeof tidyTemplate> & { metadata: { annotations?: object } };

/** What a service mesh injects: an init container, a proxy, and an annotation of a kilobyte. */
function withSidecar({ metadata, spec }: Template): Template {
  const proxy = {
    ...spec.containers[0]!,
    name: "proxy",
    image: "registry.example.com/mesh/proxy:1.27.1",
    env: settings("proxy").slice(10),
  };
  const annotations = { ...metadata.annotations, "mesh.example.com/config": JSON.stringify(settings("mesh").slice(5)) };
  const initContainers = [{ name: "proxy-init", image: proxy.image, args: ["iptables", "-p", "15001"] }];
  const injected = { ...spec, initContainers, containers: [...spec.containers, proxy] };
  return { metadata: { ...metadata, annotations }, spec: injected };
}

type Fate = "Running" | "Pending" | "Succeeded";

function statusOf({ containers, initContainers }: Template["spec"] & { initContainers?: [] }, fate: Fate, age: number) {
  const [startedAt, readyAt] = [ago(age - 3), ago(age - 5)];
  const ended = { terminated: { exitCode: 0, reason: "Completed", startedAt, finishedAt: readyAt } };
  const containerStatus = ({ name, image }: { name: string; image: string }, state: object) => ({
    ...sample.status.containerStatuses[0],
    ...{ name, image, state, ready: "running" in state, started: "running" in state },
    containerID: "waiting" in state ? undefined : `containerd://${digest(randomUUID())}`,
  });
  const stateOf = ({ name, image }: { name: string; image: string }) =>
    fate === "Succeeded"
      ? ended
      : fate === "Pending" && name === "main"
        ? { waiting: { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}"` } }
        : { running: { startedAt } };
  return {
    ...sample.status,
    phase: fate,
    startTime: ago(age),
    conditions: sample.status.conditions.map((condition) =>
      condition.type.endsWith("Ready")
        ? { ...condition, status: fate === "Running" ? "True" : "False", lastTransitionTime: readyAt }
        : { ...condition, lastTransitionTime: ago(age) },
    ),
    initContainerStatuses: initContainers?.map((each) => ({ ...containerStatus(each, ended), ready: true })),
    containerStatuses: containers.map((each) => containerStatus(each, stateOf(each))),
  };
}

function eventsOf({ metadata: { namespace, name, uid } }: ApiObject, image: string, fate: Fate, age: number) {
  const failures = [
    ["Warning", "Failed", "Error: ImagePullBackOff"],
    ["Normal", "BackOff", `Back-off pulling image "${image}"`],
  ];
  const start = [
    ["Normal", "Scheduled", `Successfully assigned ${namespace}/${name} to a node`],
    ["Normal", "Pulling", `Pulling image "${image}"`],
    ["Normal", "Pulled", `Successfully pulled image "${image}" in 1.2s (1.2s including waiting)`],
    ["Normal", "Created", "Created container: main"],
    ["Normal", "Started", "Started container main"],
  ];
  const involvedObject = { kind: "Pod", namespace, name, uid, fieldPath: "spec.containers{main}" };
  const said = fate === "Pending" ? failures : age < HOUR ? start : [];
  const when = { firstTimestamp: ago(age), lastTimestamp: ago(fate === "Pending" ? 60 : age), count: 1 };
  return said.map(([type, reason, message], index) =>
    object("v1 Event", { namespace, name: `${name}.${index}` }, { involvedObject, type, reason, message, ...when }),
  );
}

class Cluster {
  private readonly isReal: boolean;

  constructor(
    shape: Shape,
    private readonly pods: number,
  ) {
    this.isReal = shape === "real";
  }

  *objects(): Generator<ApiObject> {
    yield* times(Math.ceil(this.pods / PER_NODE), (index) => node(index, this.isReal));
    for (let group = 0; group * PER_WORKLOAD < this.pods; group++) {
      const size = Math.min(PER_WORKLOAD, this.pods - group * PER_WORKLOAD);
      const isFinished = this.isReal && group % FINISHED_EVERY === FINISHED_EVERY - 1;
      yield* isFinished ? this.cronJobs(group, size) : this.deployment(group, size);
    }
  }

  private *deployment(group: number, replicas: number): Generator<ApiObject> {
    const { isReal } = this;
    const [namespace, app] = [`team-${group % NAMESPACES}`, `app-${group}`];
    const newest = isReal ? OLD_REPLICA_SETS + 1 : 1;
    const age = group % RECENT_EVERY === 1 ? HOUR / 2 : DAY + group;
    const templateOf = (revision: number): Template =>
      isReal ? realTemplate(app, group, revision) : tidyTemplate(app);
    const numbered = (revision: number) => ({ "deployment.kubernetes.io/revision": `${revision}` });
    const fateOf = (n: number) => ((group * PER_WORKLOAD + n) % BLOCKED_EVERY === 0 ? "Pending" : "Running");
    const status = { replicas, updatedReplicas: replicas, readyReplicas: replicas - Number(fateOf(0) === "Pending") };

    const spec = { replicas, selector: { matchLabels: { app } }, template: templateOf(newest) };
    const applied = isReal && { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify({ spec }) };
    const annotations = { ...numbered(newest), ...applied };
    const top = object("apps/v1 Deployment", { namespace, name: app, annotations }, { spec, status });
    yield top;

    for (let revision = 1; revision <= newest; revision++) {
      const plain = templateOf(revision);
      const hash = { "pod-template-hash": digest(`${app} ${revision}`).slice(0, 10) };
      const labels = { ...plain.metadata.labels, ...hash };
      const template = { ...plain, metadata: { ...plain.metadata, labels } };
      const name = `${app}-${hash["pod-template-hash"]}`;
      const creationTimestamp = ago(age + (newest - revision) * DAY);
      const own = {
        replicas: revision === newest ? replicas : 0,
        selector: { matchLabels: { app, ...hash } },
        template,
      };
      const set = object(
        "apps/v1 ReplicaSet",
        { ...ownedBy(top), name, labels, annotations: numbered(revision), creationTimestamp },
        { spec: own, status: revision === newest ? status : { replicas: 0 } },
      );
      yield set;
      const made = isReal && group % SIDECAR_EVERY === 2 ? withSidecar(template) : template;
      for (let n = 0; n < own.replicas; n++) yield* this.pod(group * PER_WORKLOAD + n, set, made, fateOf(n), age - n);
    }
  }

  private *cronJobs(group: number, jobs: number): Generator<ApiObject> {
    const namespace = `team-${group % NAMESPACES}`;
    for (let first = 0; first < jobs; first += JOBS_PER_CRON_JOB) {
      const name = `app-${group}-report-${first}`;
      const plain = realTemplate(name, group, 1);
      const template = { ...plain, spec: { ...plain.spec, restartPolicy: "Never" } };
      const jobSpec = { completions: 1, parallelism: 1, template };
      const spec = { schedule: "0 * * * *", jobTemplate: { spec: jobSpec } };
      const cronJob = object("batch/v1 CronJob", { namespace, name }, { spec });
      yield cronJob;
      for (let n = first; n < Math.min(jobs, first + JOBS_PER_CRON_JOB); n++) {
        const age = (n - first + 0.5) * HOUR;
        const conditions = [{ type: "Complete", status: "True", lastTransitionTime: ago(age - 6) }];
        const status = { succeeded: 1, startTime: ago(age), completionTime: ago(age - 6), conditions };
        const metadata = { ...ownedBy(cronJob), name: `${name}-${29_000_000 + n}`, creationTimestamp: ago(age) };
        const job = object("batch/v1 Job", metadata, { spec: jobSpec, status });
        yield job;
        const own = { "batch.kubernetes.io/job-name": metadata.name, "controller-uid": job.metadata.uid };
        const labelled = { ...template.metadata, labels: { ...template.metadata.labels, ...own } };
        yield* this.pod(group * PER_WORKLOAD + n, job, { ...template, metadata: labelled }, "Succeeded", age);
      }
    }
  }

  private *pod(index: number, owner: ApiObject, template: Template, fate: Fate, age: number): Generator<ApiObject> {
    const generateName = `${owner.metadata.name}-`;
    const suffix = index.toString(36).padStart(5, "b");
    const { managedFields } = sample.metadata;
    const metadata = { ...template.metadata, ...ownedBy(owner), generateName, name: generateName + suffix };
    // Each pod's token volume has a name of its own, so no two specs are the same bytes.
    const own = JSON.parse(JSON.stringify(template.spec).replaceAll("access-sl79h", `access-${suffix}`));
    const spec = { ...own, nodeName: `node-${index % Math.ceil(this.pods / PER_NODE)}` };
    const status = statusOf(own, fate, age);
    const pod = object("v1 Pod", { ...metadata, managedFields, creationTimestamp: ago(age) }, { spec, status });
    yield pod;
    if (this.isReal) yield* eventsOf(pod, spec.containers[0].image, fate, age);
  }
}

export const clusterOf = (shape: Shape, pods: number) => new Cluster(shape, pods).objects();
