// A process under measurement. Memory and CPU come from the kernel, alike for holdup and its peer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN } from "../support/daemon.js";
import { run } from "../support/lab.js";

export type Figures = Record<string, number>;

const URL = "http://127.0.0.1:9464";
const TICKS_PER_SECOND = 100;
const PATIENCE_MS = 10 * 60_000;

export const quantile = (values: number[], q: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * q))]!;

export async function until(what: string, done: () => Promise<boolean>, everyMs = 250): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await done())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(everyMs);
  }
}

/** Uncompressed. */
export async function get(path: string) {
  const began = performance.now();
  const [response] = await once(httpGet(URL + path), "response");
  const chunks: Buffer[] = await response.toArray();
  const ms = performance.now() - began;
  return { ms, ok: response.statusCode === 200, body: Buffer.concat(chunks) };
}

export const json = async (path: string) => JSON.parse((await get(path)).body.toString());

/** The median time, and the size. */
export async function timeGet(path: string, times: number) {
  const runs = [];
  for (let run = 0; run < times; run++) {
    const { ms, ok, body } = await get(path);
    if (!ok) throw new Error(`${path}: ${body.toString()}`);
    runs.push({ ms, mb: body.length / 1e6 });
  }
  return {
    ms: quantile(
      runs.map(({ ms }) => ms),
      0.5,
    ),
    mb: runs.at(-1)!.mb,
  };
}

export async function metric(name: string): Promise<number> {
  const { body } = await get("/metrics");
  const at = body.indexOf(`\n${name} `);
  if (at < 0) throw new Error(`there is no metric ${name}`);
  return parseFloat(body.toString("latin1", at + name.length + 2, at + name.length + 40));
}

export async function start(program: string, args: string[], isReady: (pid: number) => Promise<boolean>) {
  const began = performance.now();
  const child = spawn(program, args, { stdio: ["ignore", process.stderr, "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log = `${log}${text}`.slice(-2000)));
  const ended = once(child, "close");
  await until(
    `${program} to be ready`,
    async () => {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${program} has ended:\n${log}`);
      return isReady(child.pid!).catch(() => false);
    },
    50,
  );
  const proc = (file: string) => readFileSync(`/proc/${child.pid}/${file}`, "utf8");
  return {
    pid: child.pid!,
    readySeconds: (performance.now() - began) / 1000,
    peakMiB: () => Number(/VmHWM:\s*(\d+)/.exec(proc("status"))![1]) / 1024,
    cpuSeconds() {
      const [user, system] = proc("stat").split(") ")[1]!.split(" ").slice(11, 13);
      return (Number(user) + Number(system)) / TICKS_PER_SECOND;
    },
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    stop: () => (child.kill(), ended),
  };
}

export type Subject = Awaited<ReturnType<typeof start>>;

/**
 * As users start it, but for a signal that collects garbage. BENCH_NODE_FLAGS adds flags, such as --cpu-prof, and
 * BENCH_CGROUP names the directory of a cgroup to run in, such as one with a memory limit.
 */
function holdupCommand(args: string[]): [string, string[]] {
  const { BENCH_NODE_FLAGS, BENCH_CGROUP } = process.env;
  const collector = ["--expose-gc", "--import", 'data:text/javascript,process.on("SIGUSR2",()=>gc())'];
  const confined = BENCH_CGROUP ? ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', BENCH_CGROUP] : [];
  const node = [process.execPath, ...collector, ...(BENCH_NODE_FLAGS?.split(" ") ?? [])];
  const [program, ...rest] = [...confined, ...node, MAIN, "serve", ...args];
  return [program!, rest];
}

const isReady = async () => (await get("/readyz")).ok;

export const startHoldup = (...args: string[]): Promise<Subject> => start(...holdupCommand(args), isReady);

/** Ahead of the servers from its start, so that the first scrape has the longest stall of start-up. */
export function startHoldupAhead(): Promise<Subject> {
  let raised: Promise<void> | undefined;
  return start(...holdupCommand([]), (pid) => (raised ??= raisePriority(pid)).then(isReady));
}

/** In a cluster the servers have other cores. `nice` would not do, since it holds only within a login session. */
async function raisePriority(pid: number): Promise<void> {
  await run("chrt", ["--all-tasks", "--rr", "--pid", "1", `${pid}`]);
  // At one priority, the collector's threads would keep the main one waiting for a whole time slice of 100 ms.
  await run("chrt", ["--rr", "--pid", "2", `${pid}`]);
}

export async function aheadOfServers<T>(pid: number, action: () => Promise<T>): Promise<T> {
  await raisePriority(pid);
  const result = await action();
  await run("chrt", ["--all-tasks", "--other", "--pid", "0", `${pid}`]);
  return result;
}

/** The longest that the event loop was held. A scrape reads and resets that. */
export async function longestStall({ pid }: Subject, action: () => Promise<unknown>): Promise<number> {
  return aheadOfServers(pid, async () => {
    await metric("nodejs_eventloop_lag_max_seconds");
    await action();
    await sleep(100);
    return (await metric("nodejs_eventloop_lag_max_seconds")) * 1000;
  });
}

export async function using(
  starting: Promise<Subject>,
  measure: (subject: Subject) => Promise<Figures>,
): Promise<Figures> {
  const subject = await starting;
  try {
    return await measure(subject);
  } finally {
    await subject.stop();
  }
}
