// The lab's API server over kept connections. A suite that makes ten thousand requests cannot start kubectl for each.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { V1Pod } from "@kubernetes/client-node";
import { LAB_STATE } from "./lab.js";

const [token] = readFileSync(join(LAB_STATE, "tokens.csv"), "utf8").split(",");
const agent = new Agent({ keepAlive: true, ca: readFileSync(join(LAB_STATE, "api.crt")) });

async function open(method: string, path: string, body?: object): Promise<IncomingMessage> {
  const type =
    method === "PATCH" ? `application/${Array.isArray(body) ? "json" : "merge"}-patch+json` : "application/json";
  const headers = { authorization: `Bearer ${token}`, "content-type": type };
  const sent = request({ host: "127.0.0.1", method, path, headers, agent }).end(body && JSON.stringify(body));
  const [response] = await once(sent, "response");
  if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${await text(response)}`);
  return response;
}

const send = async (method: string, path: string, body?: object) =>
  JSON.parse(await text(await open(method, path, body)));

export const read = (path: string) => send("GET", path);
export const create = (path: string, object: object) => send("POST", path, object);
/** A list is a JSON patch, and anything else is merged. */
export const patch = (path: string, change: object) => send("PATCH", path, change);
/** With no kubelet, a pod that is given time to stop stays for good. */
export const remove = (path: string, grace = 0) => send("DELETE", `${path}?gracePeriodSeconds=${grace}`);

export const NODES = "/api/v1/nodes";
export const podsIn = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;
export const pathOf = ({ metadata }: V1Pod) => `${podsIn(metadata!.namespace!)}/${metadata!.name}`;
export const createPod = (pod: V1Pod): Promise<V1Pod> => create(podsIn(pod.metadata!.namespace!), pod);

/** Why the scheduler gave the pod no node. */
export const refusalOf = ({ status }: V1Pod) =>
  status?.conditions?.find(({ reason }) => reason === "Unschedulable")?.message;

/** Follows a pod from the given version until `look` finds something in it. */
export async function follow<T>({ metadata }: V1Pod, look: (pod: V1Pod) => T | undefined): Promise<T> {
  const { namespace, name, resourceVersion } = metadata!;
  const query = `watch=true&timeoutSeconds=60&resourceVersion=${resourceVersion}&fieldSelector=metadata.name=${name}`;
  const response = await open("GET", `${podsIn(namespace!)}?${query}`);
  let last = "nothing";
  try {
    for await (last of createInterface({ input: response })) {
      const found = look(JSON.parse(last).object);
      if (found !== undefined) return found;
    }
  } finally {
    response.destroy();
  }
  throw new Error(`Gave up on pod ${name}, after ${last}`);
}
