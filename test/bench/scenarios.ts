// What is measured. Each scenario leaves the same pods as it found, but the last, which leaves its events.
import { setTimeout as sleep } from "node:timers/promises";
import { lab } from "../support/lab.js";
import { changes } from "./changes.js";
import { commands } from "./commands.js";
import { crashes } from "./crashes.js";
import { writeAll } from "./etcd.js";
import { million } from "./million.js";
import {
  blocked,
  crashing,
  deletion,
  event,
  healthy,
  map,
  outOfMemory,
  pathOf,
  type Pod,
  running,
  successor,
  waiting,
  written,
} from "./pods.js";
import {
  type Figures,
  get,
  json,
  longestStall,
  metric,
  quantile,
  stallsSoFar,
  start,
  startHoldup,
  startHoldupProbed,
  timeGet,
  until,
  using,
} from "./subject.js";
import { unschedulable } from "./unschedulable.js";

/** The families that alerts on stuck pods use. */
const PEER_FAMILIES = [
  "kube_pod_owner",
  "kube_pod_status_phase",
  "kube_pod_status_ready",
  "kube_pod_status_unschedulable",
  "kube_pod_container_status_waiting_reason",
  "kube_pod_container_status_restarts_total",
];
const FLOOD_WINDOW = 100;
/** V8 collects the garbage of start-up once it finds the process idle, or 100 s later at most. */
const SETTLE_SECONDS = 120;
const IDLE_SECONDS = 60;
/** At 150,000 pods, a million. */
const EVENTS_PER_POD = 20 / 3;

const total = async (query: string): Promise<number> => (await json(`/members?limit=1&${query}`)).total;
const untilTotal = (query: string, count: number) =>
  until(`${count} members with ${query}`, async () => (await total(query)) === count);

/** Writes as fast as they are shown. */
async function flood<T>(items: T[], writes: (some: T[]) => Promise<void>, shown: (last: T) => Promise<boolean>) {
  for (let from = 0; from < items.length; from += FLOOD_WINDOW) {
    const some = items.slice(from, from + FLOOD_WINDOW);
    await writes(some);
    await until("a flood of writes", () => shown(some.at(-1)!), 3);
  }
}

async function answers() {
  const scrape = await timeGet("/metrics", 9);
  const page = await timeGet("/members", 31);
  const filtered = await timeGet("/members?state=Ready&node=node-1", 31);
  const namespace = await timeGet("/members?namespace=team-1", 31);
  const selector = await timeGet("/members?selector=app%3Dapp-1", 31);
  const broadSelector = await timeGet("/members?selector=app", 31);
  const search = await timeGet("/members?q=app-12", 9);
  const html = await timeGet("/", 9);
  return {
    htmlMs: html.ms,
    scrapeMb: scrape.mb,
    scrapeMs: scrape.ms,
    pageMs: page.ms,
    filteredMs: filtered.ms,
    namespaceMs: namespace.ms,
    selectorMs: selector.ms,
    broadSelectorMs: broadSelector.ms,
    searchMs: search.ms,
  };
}

export function peer(pods: Pod[], program: string): Promise<Figures> {
  const args = [
    `--kubeconfig=${process.env.KUBECONFIG}`,
    "--host=127.0.0.1",
    "--port=9464",
    "--telemetry-host=127.0.0.1",
    "--resources=pods",
    `--metric-allowlist=${PEER_FAMILIES.join(",")}`,
    "--use-apiserver-cache",
  ];
  async function hasAll() {
    const { body } = await get("/metrics");
    let found = 0;
    for (let at = 0; (at = body.indexOf("\nkube_pod_owner{", at) + 1);) found++;
    return found === pods.length;
  }
  return medianOfThree(() =>
    using(start(program, args, hasAll), async ({ readySeconds, peakMiB }) => {
      const { mb, ms } = await timeGet("/metrics", 5);
      // It was ready before the scrape that showed it.
      return { readySeconds: readySeconds - ms / 1000, scrapeMb: mb, scrapeMs: ms, peakMiB: peakMiB() };
    }),
  );
}

async function medianOfThree(measure: () => Promise<Figures>): Promise<Figures> {
  const runs = [await measure(), await measure(), await measure()];
  const median = (name: string) =>
    quantile(
      runs.map((figures) => figures[name]!),
      0.5,
    );
  return Object.fromEntries(Object.keys(runs[0]!).map((name) => [name, median(name)]));
}

const calm = (pods: Pod[]) =>
  medianOfThree(() =>
    using(startHoldup(), async ({ readySeconds, peakMiB }) => {
      const readyMiB = peakMiB();
      if ((await total("")) !== pods.length) throw new Error("holdup was ready before it had every pod");
      return { readySeconds, readyMiB, ...(await answers()), peakMiB: peakMiB() };
    }),
  );

const startup = () => using(startHoldupProbed(), stallsSoFar);

const idle = () =>
  using(startHoldup(), async ({ cpuSeconds }) => {
    await sleep(SETTLE_SECONDS * 1000);
    const before = cpuSeconds();
    await sleep(IDLE_SECONDS * 1000);
    return { percent: ((cpuSeconds() - before) / IDLE_SECONDS) * 100 };
  });

/** After a compaction and a restart of the API server, every watch gets 410 and lists again. */
function relist(pods: Pod[]): Promise<Figures> {
  return using(startHoldup(), async (subject) => {
    const stalls = await longestStall(subject, async () => {
      await lab("compact");
      await lab("restart-api");
      await until("the relist", async () => {
        const { stale, unavailableSources } = await json("/members?limit=1");
        return !stale && unavailableSources.length === 0;
      });
    });
    if ((await total("")) !== pods.length) throw new Error("the relist lost pods");
    return { ...stalls, peakMiB: subject.peakMiB() };
  });
}

/** Four times over, half of all pods are replaced: at 150,000, Kubernetes' own scale tests' 20 a second for an hour. */
function churn(pods: Pod[]): Promise<Figures> {
  const originals = healthy(pods).slice(0, pods.length / 2);
  return using(startHoldup(), async ({ signal, peakMiB }) => {
    async function heapMiB() {
      await untilTotal("state=Ready", healthy(pods).length);
      await sleep(1000);
      signal("SIGUSR2");
      await sleep(1000);
      return (await metric("nodejs_heap_size_used_bytes")) / 2 ** 20;
    }
    async function replace(old: Pod[], next: Pod[]) {
      async function swap(pairs: (readonly [Pod, Pod])[]) {
        const coming = pairs.map(([, pod]) => pod);
        const now = new Date().toISOString();
        await writeAll(map(coming, (pod) => written(pod, waiting(pod, "ContainerCreating"), now)));
        const pulls = coming.map((pod) => event(pod, "Normal", "Pulling", `Pulling image "${pod.image}"`));
        await writeAll(pulls, { together: true });
        await until("new pods", async () => (await get(pathOf(coming.at(-1)!))).ok, 3);
        await writeAll(map(coming, (pod) => written(pod, running(pod), now)));
        await until("ready pods", async () => (await json(pathOf(coming.at(-1)!))).state === "Ready", 3);
        await writeAll(pairs.map(([pod]) => deletion(pod)));
        await writeAll(
          pulls.map(({ key }) => ({ key })),
          { together: true },
        );
      }
      const pairs = old.map((pod, index) => [pod, next[index]!] as const);
      await flood(pairs, swap, async ([pod]) => !(await get(pathOf(pod))).ok);
      return heapMiB();
    }
    const successors = originals.map(successor);
    const beforeMiB = await heapMiB();
    const firstMiB = await replace(originals, successors);
    const secondMiB = await replace(successors, originals);
    const thirdMiB = await replace(originals, successors);
    const fourthMiB = await replace(successors, originals);
    return { beforeMiB, firstMiB, secondMiB, thirdMiB, fourthMiB, peakMiB: peakMiB() };
  });
}

/** A third of the workloads each: no database, too little memory, and no registry. The first two have root causes. */
async function allBlocked(pods: Pod[]): Promise<Figures> {
  const broken = (pod: Pod) => [crashing, outOfMemory, blocked][Number(/\d+/.exec(pod.name)![0]) % 3]!(pod);
  const live = pods.filter(({ finished }) => !finished).length;
  const figures = await using(startHoldup(), async (subject) => {
    const stalls = await longestStall(subject, async () => {
      const isBlocked = async (pod: Pod) => (await json(pathOf(pod))).blocked;
      await flood(healthy(pods), (some) => writeAll(map(some, broken)), isBlocked);
      await untilTotal("blocked=true", live);
      await get("/metrics");
    });
    const explainedPercent = ((await total("reason=ConnectionFailed,OutOfMemory")) / live) * 100;
    return { ...(await answers()), ...stalls, explainedPercent, peakMiB: subject.peakMiB() };
  });
  await writeAll(map(healthy(pods), (pod) => written(pod)));
  return figures;
}

/** Warnings that holdup has a use for, no two alike. The last is about a blocked pod, and changes its cause. */
function events(pods: Pod[]): Promise<Figures> {
  const count = Math.round(pods.length * EVENTS_PER_POD);
  function* warnings() {
    for (let index = 0; index < count - 1; index++) {
      const text = `Readiness probe failed: Get "http://10.1.2.3:8080/ready": read tcp 10.1.2.1:${index}->10.1.2.3:8080: read: connection reset by peer`;
      yield event(pods[index % pods.length]!, "Warning", "Unhealthy", text);
    }
    const last = pods.find((pod) => !pod.healthy && !pod.finished)!;
    yield event(last, "Warning", "Failed", `Failed to pull image "${last.image}": 429 Too Many Requests`);
  }
  return using(startHoldup(), async (subject) => {
    const stalls = await longestStall(subject, async () => {
      await writeAll(warnings(), { together: true });
      await untilTotal("cause=RateLimited", 1);
    });
    return { count, ...(await answers()), ...stalls, peakMiB: subject.peakMiB() };
  });
}

export const SCENARIOS = {
  calm,
  startup,
  commands,
  million,
  idle,
  changes: (pods: Pod[]) => changes(pods, { live: false }),
  live: (pods: Pod[]) => changes(pods, { live: true }),
  relist,
  churn,
  allBlocked,
  crashes,
  unschedulable,
  events,
};
