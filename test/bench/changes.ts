// Pods break and mend at a steady rate. Each write ends by numbering one pod's message, which a reader polls for.
import { setTimeout as sleep } from "node:timers/promises";
import { send, transaction, writeAll } from "./etcd.js";
import { blocked, healthy, map, pathOf, type Pod, waiting, written } from "./pods.js";
import { startRelay } from "./relay.js";
import { type Figures, aheadOfServers, json, longestStall, quantile, startHoldup, until, using } from "./subject.js";

const PER_SECOND = 2000;
const SECONDS = 30;
const PER_WRITE = 20;
const WRITES = (PER_SECOND * SECONDS) / PER_WRITE;
const POLL_MS = 20;
const MARK = "probe write ";

/** Gives the present time to the write that `text` names, and to those before it that have none. */
function note(times: number[], text = "") {
  const newest = Number(new RegExp(`${MARK}(\\d+)\\.`).exec(text)?.[1] ?? -1);
  while (times.length <= newest) times.push(performance.now());
}

/** Looks for marks in a stream, also across two chunks. */
function marksIn(times: number[]) {
  const reach = MARK.length + 8;
  let tail = "";
  return (bytes: Buffer) => {
    const at = bytes.lastIndexOf(MARK);
    note(times, tail + bytes.toString("latin1", 0, reach));
    if (at >= 0) note(times, bytes.toString("latin1", at, at + reach));
    tail = bytes.toString("latin1", Math.max(0, bytes.length - reach));
  };
}

function lag(from: number[], to: number[], q: number): number {
  const lags = to.map((at, index) => at - from[index]!);
  return quantile(lags, q);
}

function medianPerSecond(times: number[]): number {
  const counts = new Array<number>(Math.ceil((times.at(-1)! - times[0]!) / 1000) + 1).fill(0);
  for (const at of times) counts[Math.floor((at - times[0]!) / 1000)]!++;
  return quantile(counts, 0.5);
}

/** Does each step when the write that it belongs to is due. */
async function atPace(steps: { write: number; take: () => unknown }[]): Promise<void> {
  const began = performance.now();
  for (const { write, take } of steps) {
    const early = began + (write * PER_WRITE * 1000) / PER_SECOND - performance.now();
    if (early > 0) await sleep(early);
    await take();
  }
}

/**
 * Live, the API server falls behind whenever it collects garbage, so holdup may get fewer changes a second than are
 * written. Otherwise the relay first gathers the whole stream, and then passes it on at the full rate.
 */
export async function changes(pods: Pod[], { live }: { live: boolean }): Promise<Figures> {
  const [probe, ...others] = healthy(pods) as [Pod, ...Pod[]];
  const pool = others.slice(0, Math.floor(Math.min(10_000, others.length) / PER_WRITE) * PER_WRITE);
  const mend = () => writeAll(map([probe, ...pool], (pod) => written(pod)));
  const [writtenAt, arrivedAt, shownAt]: [number[], number[], number[]] = [[], [], []];

  // Encoded beforehand, to leave the cores to the servers.
  const transactions = Array.from({ length: WRITES }, (_, index) => {
    const from = (index * PER_WRITE) % pool.length;
    const breaking = Math.floor((index * PER_WRITE) / pool.length) % 2 === 0;
    const batch = pool.slice(from, from + PER_WRITE).map((pod) => (breaking ? blocked(pod) : written(pod)));
    return transaction([...batch, written(probe, waiting(probe, "ErrImagePull", `${MARK}${index}.`))]);
  });

  const write = () =>
    atPace(
      transactions.map((each, index) => ({
        write: index,
        take: () => send(each).then(() => writtenAt.push(performance.now())),
      })),
    );

  const gatheredAt: number[] = [];
  const [gather, arrive] = [marksIn(gatheredAt), marksIn(arrivedAt)];
  let gathered: Parameters<typeof atPace>[0] | undefined;
  function onPods(bytes: Buffer, pass: () => void) {
    const take = () => (arrive(bytes), pass());
    if (!gathered) return take();
    if (bytes.toString("latin1", 0, 5) === "HTTP/") {
      // A resumed watch brings all again. holdup must see it open now, or it would be stale as the replay begins.
      console.error("The API server ended the pod watch; gathering again.");
      gathered.length = gatheredAt.length = 0;
      return pass();
    }
    gathered.push({ write: gatheredAt.length, take });
    gather(bytes);
  }
  async function gatherAll() {
    const steps = (gathered = []);
    const sent = (count: number) => until("the API server to send a change", async () => gatheredAt.length >= count, 1);
    // The API server ends a watch that falls behind, and holdup could not resume one whose end is held here.
    for (const [index, each] of transactions.entries()) await Promise.all([send(each), sent(index - 1)]);
    await sent(WRITES);
    return () => atPace(steps);
  }
  async function hasShownAll() {
    note(shownAt, (await json(pathOf(probe))).blocker?.message);
    return shownAt.length === WRITES;
  }

  // The lab is filled with JSON, which the API server is slow to read. Real ones store protobuf.
  await mend();
  const relay = await startRelay(onPods);
  const figures = await using(startHoldup("--kubeconfig", relay.kubeconfig), async (subject) => {
    const deliver = live ? write : await gatherAll();
    const [began, cpuBefore] = [performance.now(), subject.cpuSeconds()];
    const stalls = await longestStall(subject, () =>
      aheadOfServers(subject.pid, () =>
        aheadOfServers(process.pid, () => Promise.all([deliver(), until("the last change", hasShownAll, POLL_MS)])),
      ),
    );
    const cpuPercent = ((subject.cpuSeconds() - cpuBefore) * 100_000) / (performance.now() - began);
    return { ...stalls, cpuPercent, peakMiB: subject.peakMiB() };
  });
  relay.close();
  await mend();
  return {
    ...figures,
    rate: medianPerSecond(arrivedAt) * PER_WRITE,
    p50Ms: lag(arrivedAt, shownAt, 0.5),
    p99Ms: lag(arrivedAt, shownAt, 0.99),
    ...(live && { serverP99Ms: lag(writtenAt, arrivedAt, 0.99), wholeP99Ms: lag(writtenAt, shownAt, 0.99) }),
  };
}
