// The lab's pods as the API server stores them, and the changes that the benchmark makes to them.
import { randomUUID } from "node:crypto";
import { MAGIC, unwrap } from "../../src/kube/codec/protobuf/envelope.js";
import { decode, message } from "../../src/kube/codec/protobuf/message.js";
import { encode, WANTED_FIELDS } from "../support/protobuf.js";
import type { Write } from "./etcd.js";

const POD = WANTED_FIELDS.get("pods")!;
const EVENT = WANTED_FIELDS.get("events")!;
const PARTS = message({ metadata: [1, "bytes"], spec: [2, "bytes"], status: [3, "bytes"] });
const STORED = message({ type: [1, message({ apiVersion: [1, "string"], kind: [2, "string"] })], raw: [2, "bytes"] });

export interface Pod {
  namespace: string;
  name: string;
  uid: string;
  container: string;
  image: string;
  healthy: boolean;
  /** Its metadata, spec and status, encoded. */
  parts: { metadata: Buffer; spec: Buffer; status: Buffer };
}

export function podsOf(list: Buffer): Pod[] {
  const { items } = decode(message({ items: [2, "bytes", "list"] }), unwrap(list)) as { items: Buffer[] };
  return items.map((item) => {
    const { metadata, spec, status } = JSON.parse(JSON.stringify(decode(POD, item)));
    const [{ name: container, image }] = spec.containers;
    const { namespace, name, uid } = metadata;
    const parts = decode(PARTS, item) as Pod["parts"];
    return { namespace, name, uid, container, image, healthy: status.phase === "Running", parts };
  });
}

export const healthy = (pods: Pod[]) => pods.filter((pod) => pod.healthy);

export function* map(pods: Pod[], change: (pod: Pod) => Write | Write[]): Generator<Write> {
  for (const pod of pods) yield* [change(pod)].flat();
}

export const pathOf = ({ namespace, name }: Pod) => `/members/${namespace}/${name}`;

const stored = (kind: string, raw: Buffer) =>
  Buffer.concat([MAGIC, encode(STORED, { type: { apiVersion: "v1", kind }, raw })]);

export const deletion = ({ namespace, name }: Pod): Write => ({ key: `/registry/pods/${namespace}/${name}` });

/** As it was listed, or with another status. Where protobuf has a field twice, the later values win. */
export function written(pod: Pod, status?: object, createdAt?: string): Write {
  const { name, uid, parts } = pod;
  const raw = Buffer.concat([
    encode(PARTS, status ? { ...parts, status: undefined } : parts),
    encode(POD, { metadata: { name, uid, creationTimestamp: createdAt }, status }),
  ]);
  return { ...deletion(pod), value: stored("Pod", raw) };
}

function conditions(ready: boolean) {
  const lastTransitionTime = new Date().toISOString();
  return ["PodScheduled", "PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready"].map((type) => ({
    type,
    status: ready || !type.endsWith("Ready") ? "True" : "False",
    lastTransitionTime,
  }));
}

export function waiting({ container }: Pod, reason: string, text?: string) {
  const containerStatuses = [{ name: container, started: false, state: { waiting: { reason, message: text } } }];
  return { phase: "Pending", conditions: conditions(false), containerStatuses };
}

export function running({ container }: Pod) {
  const state = { running: { startedAt: new Date().toISOString() } };
  const containerStatuses = [{ name: container, started: true, ready: true, state }];
  return { phase: "Running", conditions: conditions(true), containerStatuses };
}

/** Its registry is down. Like real ones, the message differs from workload to workload. */
export function blocked(pod: Pod): Write {
  const url = `https://registry.example.com/v2/${pod.name.slice(0, -6)}/manifests/1`;
  const text = `failed to pull and unpack image "${pod.image}": failed to resolve reference "${pod.image}": failed to do request: Head "${url}": dial tcp 192.0.2.1:443: i/o timeout`;
  return written(pod, waiting(pod, "ErrImagePull", text));
}

/** Differs from run to run, so that a lab can be measured again. */
let serial = Date.now() % 10_000_000;

export function successor(pod: Pod): Pod {
  return { ...pod, name: pod.name.slice(0, -5) + (serial++).toString(36).padStart(5, "z"), uid: randomUUID() };
}

export function event({ namespace, name, uid, container }: Pod, type: string, reason: string, text: string): Write {
  const now = new Date().toISOString();
  const metadata = { namespace, name: `${name}.${(serial++).toString(16).padStart(16, "0")}`, uid: randomUUID() };
  const involvedObject = { kind: "Pod", namespace, name, uid, fieldPath: `spec.containers{${container}}` };
  const times = { firstTimestamp: now, lastTimestamp: now, count: 1 };
  const raw = encode(EVENT, { metadata, involvedObject, type, reason, message: text, ...times });
  return { key: `/registry/events/${namespace}/${metadata.name}`, value: stored("Event", raw) };
}
