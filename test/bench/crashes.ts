// Every pod crashes at once, and wants its spec, its log and its namespace's Services.
import { setTimeout as sleep } from "node:timers/promises";
import { kubectl } from "../support/lab.js";
import { writeAll } from "./etcd.js";
import { crashing, healthy, map, type Pod, written } from "./pods.js";
import { type Figures, json, longestStall, startHoldup, until, using } from "./subject.js";

const WATCHED_SECONDS = 60;

/** By the API server's own count. It counts a watch as open, and any other request once that has ended. */
async function requestsForEvidence(): Promise<number> {
  const lines = (await kubectl("get", "--raw", "/metrics")).split("\n");
  const isEvidence = (line: string) =>
    /^apiserver_request_total\{.*resource="(pods|replicasets)".*verb="(GET|CONNECT)"/.test(line) ||
    /^apiserver_(request_total|longrunning_requests)\{.*resource="services",scope="namespace"/.test(line);
  return lines.filter(isEvidence).reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

export async function crashes(pods: Pod[]): Promise<Figures> {
  await writeAll(map(healthy(pods), crashing));
  const last = healthy(pods).at(-1)!;
  const path = `/api/v1/namespaces/${last.namespace}/pods?resourceVersion=0&fieldSelector=metadata.name=${last.name}`;
  await until("the API server's cache", async () => (await kubectl("get", "--raw", path)).includes("CrashLoopBackOff"));
  const figures = await using(startHoldup("--logs"), async (subject) => {
    const [began, before] = [performance.now(), await requestsForEvidence()];
    const stalls = await longestStall(subject, () => sleep(WATCHED_SECONDS * 1000));
    const perSecond = ((await requestsForEvidence()) - before) / ((performance.now() - began) / 1000);
    const { total } = await json("/members?limit=1&reason=ConnectionFailed");
    const explainedPercent = (total / healthy(pods).length) * 100;
    return { readySeconds: subject.readySeconds, perSecond, explainedPercent, ...stalls, peakMiB: subject.peakMiB() };
  });
  await writeAll(map(healthy(pods), (pod) => written(pod)));
  return figures;
}
