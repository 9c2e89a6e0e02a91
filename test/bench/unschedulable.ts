// Many pods that fit on none of many nodes. holdup explains a refusal only where its verdicts give the counts in the
// scheduler's message, so the real scheduler writes that message for one pod of each template.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Member } from "../../src/model/answers.js";
import { NODES as NODES_PATH, pathOf, read, refusalOf, remove } from "../support/lab-api.js";
import { startScheduler } from "../support/lab.js";
import { merge } from "../support/merge.js";
import { deletion, put, writeAll } from "./etcd.js";
import * as cluster from "./full-cluster.js";
import type { ApiObject } from "./shapes.js";
import { type Figures, json, longestStall, stallsSoFar, startHoldupProbed, until, using } from "./subject.js";

const SECONDS = 30;
/** In each, a cordon moves and some pods are replaced: 10 changes to nodes a second, and 100 to pods. */
const STEPS_PER_SECOND = 5;
const REPLACED_PER_STEP = 10;

const isCached = (pod: ApiObject) =>
  read(`${pathOf(pod)}?resourceVersion=0`).then(
    () => true,
    () => false,
  );

/** The last is a pod. Once the API server's cache has that, a list has the pods before it too. */
async function store(objects: ApiObject[]) {
  await writeAll(objects.map(put), { together: true });
  await until("the API server's cache", () => isCached(objects.at(-1)!));
}

/** The pods, as the scheduler leaves them when it has refused them. */
async function refusedByScheduler(pods: ApiObject[]): Promise<{ status: object }[]> {
  const scheduler = startScheduler();
  try {
    const refused: { status: object }[] = [];
    for (const pod of pods) {
      await until("the scheduler", async () => {
        const now = await read(pathOf(pod));
        if (now.spec.nodeName) throw new Error(`${pod.metadata.name} fits on ${now.spec.nodeName}`);
        return refusalOf(now) !== undefined && refused.push(now) > 0;
      });
    }
    return refused;
  } finally {
    scheduler.kill("SIGKILL");
    await once(scheduler, "close");
  }
}

async function explainedPercent(expected: number): Promise<number> {
  let [seen, explained, next] = [0, 0, ""];
  do {
    const page = await json(`/members?blocker=Unschedulable${next && `&continue=${encodeURIComponent(next)}`}`);
    seen += page.members.length;
    explained += page.members.filter(({ blocker }: Member) => blocker?.rootCause).length;
    next = page.continue;
  } while (next);
  if (seen !== expected) throw new Error(`holdup has ${seen} unschedulable pods, not ${expected}`);
  return (explained / seen) * 100;
}

interface Running {
  pod: ApiObject;
  successor: () => ApiObject;
}

/** After each step the scheduler's counts are true again. */
async function keepChanging(nodes: ApiObject[], running: Running[]) {
  const began = performance.now();
  let last: ApiObject | undefined;
  for (let step = 0; step < SECONDS * STEPS_PER_SECOND; step++) {
    await sleep(Math.max(0, began + (step * 1000) / STEPS_PER_SECOND - performance.now()));
    const writes = [put(nodes[step]!), put(cluster.cordoned(nodes[step + cluster.CORDONED_NODES]!))];
    for (let count = 0; count < REPLACED_PER_STEP; count++) {
      // A prime stride reaches all pools and workloads.
      const each = running[((step * REPLACED_PER_STEP + count) * 997) % running.length]!;
      writes.push(deletion(each.pod), put((last = each.pod = each.successor())));
    }
    await writeAll(writes);
  }
  const { namespace, name } = last!.metadata;
  await until("the last change", async () => (await json(`/members/${namespace}/${name}`)).name === name);
}

export async function unschedulable(): Promise<Figures> {
  const labNodes: ApiObject[] = (await read(NODES_PATH)).items.map((node: ApiObject) =>
    merge(node, { apiVersion: "v1", kind: "Node", metadata: { resourceVersion: undefined } }),
  );
  const nodes = Array.from({ length: cluster.NODES }, (_, index) => cluster.node(index));
  const waiters = cluster.waiters();
  const workloads = [...cluster.fillers(), ...waiters];
  const running = workloads.flatMap(({ pod, nodes }) =>
    nodes.map((at) => ({ pod: pod(at), successor: () => pod(at) })),
  );
  const others = [...cluster.NAMESPACES.map(cluster.namespace), ...workloads.flatMap(({ owners }) => owners)];
  const firsts = waiters.map(({ pod }) => pod());
  await store([
    ...nodes.map((node, index) => (index < cluster.CORDONED_NODES ? cluster.cordoned(node) : node)),
    ...others,
    ...running.map(({ pod }) => pod),
    ...firsts,
  ]);
  const copies = (await refusedByScheduler(firsts)).flatMap(({ status }, index) =>
    Array.from({ length: cluster.REPLICAS - 1 }, () => ({ ...waiters[index]!.pod(), status })),
  );
  await store(copies);

  const waiting = firsts.length + copies.length;
  const figures = await using(startHoldupProbed(), async (subject) => {
    const { readySeconds, cpuSeconds, peakMiB } = subject;
    const startCpuSeconds = cpuSeconds();
    const { stallMs: startStallMs } = await stallsSoFar(subject);
    const start = { readySeconds, startCpuSeconds, startStallMs, explainedPercent: await explainedPercent(waiting) };
    const [began, cpuBefore] = [performance.now(), cpuSeconds()];
    const stalls = await longestStall(subject, () => keepChanging(nodes, running));
    const cpuPercent = ((cpuSeconds() - cpuBefore) * 100_000) / (performance.now() - began);
    return {
      ...start,
      ...stalls,
      cpuPercent,
      stillExplainedPercent: await explainedPercent(waiting),
      peakMiB: peakMiB(),
    };
  });

  for (const name of cluster.NAMESPACES) await remove(`/api/v1/namespaces/${name}/events`);
  const added = [...nodes, ...others, ...running.map(({ pod }) => pod), ...firsts, ...copies];
  await writeAll(added.map(deletion), { together: true });
  await writeAll(labNodes.map(put), { together: true });
  await until("the API server's cache", async () => !(await isCached(copies.at(-1)!)));
  return figures;
}
