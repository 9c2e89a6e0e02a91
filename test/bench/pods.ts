// The lab's pods as the API server stores them, and the changes that the benchmark makes to them.
import { randomUUID } from "node:crypto";
import { MAGIC, unwrap } from "../../src/kube/codec/protobuf/envelope.js";
import { decode } from "../../src/kube/codec/protobuf/decode.js";
import { message } from "../../src/kube/codec/protobuf/message.js";
import { encode, WANTED_FIELDS } from "../support/protobuf.js";
import { keyOf, type Write } from "./etcd.js";
import type { ApiObject } from "./shapes.js";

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
  finished: boolean;
  /** The statuses of what a service mesh has added to it. */
  sidecars: object[];
  inits?: object[];
  /** Its metadata, spec and status, encoded. */
  parts: { metadata: Buffer; spec: Buffer; status: Buffer };
}

/** The decoder gives times as seconds, and the encoder takes them as text. */
const asWritten = (key: string, value: unknown) =>
  key.endsWith("At") && typeof value === "number" ? new Date(value * 1000).toISOString() : value;

export function podsOf(list: Buffer): Pod[] {
  const { items } = decode(message({ items: [2, "bytes", "list"] }), unwrap(list)) as { items: Buffer[] };
  return items.map((item) => {
    const { metadata, spec, status } = JSON.parse(JSON.stringify(decode(POD, item), asWritten));
    const [{ name: container, image }] = spec.containers;
    const { namespace, name, uid } = metadata;
    const parts = decode(PARTS, item) as Pod["parts"];
    const [healthy, finished] = [status.phase === "Running", status.phase === "Succeeded"];
    const [sidecars, inits] = [status.containerStatuses.slice(1), status.initContainerStatuses];
    return { namespace, name, uid, container, image, healthy, finished, sidecars, inits, parts };
  });
}

export const healthy = (pods: Pod[]) => pods.filter((pod) => pod.healthy);

export function* map(pods: Pod[], change: (pod: Pod) => Write | Write[]): Generator<Write> {
  for (const pod of pods) yield* [change(pod)].flat();
}

export const pathOf = ({ namespace, name }: Pod) => `/members/${namespace}/${name}`;

const stored = (kind: string, raw: Buffer) =>
  Buffer.concat([MAGIC, encode(STORED, { type: { apiVersion: "v1", kind }, raw })]);

export const deletion = (pod: Pod): Write => ({ key: keyOf("Pod", pod) });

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

function statusOf(
  { container, sidecars, inits }: Pod,
  phase: string,
  main: { ready?: true; [field: string]: unknown },
) {
  const containerStatuses = [{ name: container, started: main.ready ?? false, ...main }, ...sidecars];
  return { phase, conditions: conditions(main.ready ?? false), containerStatuses, initContainerStatuses: inits };
}

export const waiting = (pod: Pod, reason: string, text?: string) =>
  statusOf(pod, "Pending", { state: { waiting: { reason, message: text } } });

export const running = (pod: Pod) =>
  statusOf(pod, "Running", { ready: true, state: { running: { startedAt: new Date().toISOString() } } });

function crashLoop(pod: Pod, ending: object): Write {
  const at = new Date().toISOString();
  const state = { waiting: { reason: "CrashLoopBackOff", message: "back-off 20s restarting failed container" } };
  const lastState = { terminated: { ...ending, startedAt: at, finishedAt: at } };
  return written(pod, statusOf(pod, "Running", { state, lastState, restartCount: 2 }));
}

/** Its database is down. Like real ones, no two termination messages are the same. */
export function crashing(pod: Pod): Write {
  const at = new Date().toISOString();
  const message = `${at} INFO starting ${pod.name}\n${at} FATAL dial tcp db:5432: connect: connection refused\n`;
  return crashLoop(pod, { exitCode: 1, reason: "Error", message });
}

export const outOfMemory = (pod: Pod) => crashLoop(pod, { exitCode: 137, reason: "OOMKilled" });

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
  const fields = { metadata, involvedObject, type, reason, message: text, ...times };
  return storedEvent(fields);
}

export function storedEvent(fields: Pick<ApiObject, "metadata">): Write {
  return { key: keyOf("Event", fields.metadata), value: stored("Event", encode(EVENT, fields)) };
}
