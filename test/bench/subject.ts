// A process under measurement. Memory and CPU come from the kernel, alike for holdup and its peer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN } from "../support/daemon.js";
import { LAB_STATE, run } from "../support/lab.js";

export type Figures = Record<string, number>;

const URL = "http://127.0.0.1:9464";
const TICKS_PER_SECOND = 100;
const PATIENCE_MS = 10 * 60_000;
/** Where probe.cjs writes. */
const STALLS = join(LAB_STATE, "stalls.json");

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

export async function start(program: string, args: string[], isReady: () => Promise<boolean>, env = {}) {
  const began = performance.now();
  const child = spawn(program, args, { stdio: ["ignore", process.stderr, "pipe"], env: { ...process.env, ...env } });
  let log = "";
  child.stderr.on("data", (text) => (log = `${log}${text}`.slice(-2000)));
  const ended = once(child, "close");
  await until(
    `${program} to be ready`,
    async () => {
      if (child.exitCode !== null || child.signalCode) throw new Error(`${program} has ended:\n${log}`);
      if (await isReady().catch(() => false)) return true;
      // Asking takes time from the subject, so it is done no more often than an error of 1% needs.
      return sleep((performance.now() - began) / 100, false);
    },
    10,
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
 * As users start it, but for the probe. BENCH_NODE_FLAGS adds flags, such as --cpu-prof, and
 * BENCH_CGROUP names the directory of a cgroup to run in, such as one with a memory limit.
 */
function holdupCommand(args: string[]): [string, string[]] {
  const { BENCH_NODE_FLAGS, BENCH_CGROUP } = process.env;
  const confined = BENCH_CGROUP ? ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', BENCH_CGROUP] : [];
  const node = [process.execPath, "--require=./test/bench/probe.cjs", ...(BENCH_NODE_FLAGS?.match(/\S+/g) ?? [])];
  const [program, ...rest] = [...confined, ...node, MAIN, "serve", ...args];
  return [program!, rest];
}

const isReady = async () => (await get("/readyz")).ok;

export const startHoldup = (...args: string[]) => start(...holdupCommand(args), isReady, { BENCH_STALLS: STALLS });

/** Its stalls are noted from its start, until `stallsSoFar`. */
export const startHoldupProbed = (...args: string[]) =>
  start(...holdupCommand(args), isReady, { BENCH_STALLS: STALLS, BENCH_PROBE_AT_START: "1" });

/** In a cluster the servers have other cores. `nice` would not do, since it holds only within a login session. */
export async function aheadOfServers<T>(pid: number, action: () => Promise<T>): Promise<T> {
  await run("chrt", ["--all-tasks", "--rr", "--pid", "1", `${pid}`]);
  // At one priority, the collector's threads would keep the main one waiting for a whole time slice of 100 ms.
  await run("chrt", ["--rr", "--pid", "2", `${pid}`]);
  const result = await action();
  await run("chrt", ["--all-tasks", "--other", "--pid", "0", `${pid}`]);
  return result;
}

export async function stallsSoFar({ signal }: Subject): Promise<{ stallMs: number; wallStallMs: number }> {
  rmSync(STALLS, { force: true });
  signal("SIGWINCH");
  await until("the probe", async () => existsSync(STALLS) && readFileSync(STALLS).length > 0, 20);
  return JSON.parse(readFileSync(STALLS, "utf8"));
}

/** The longest that the event loop was held: in time on a processor, and by the clock. */
export async function longestStall(subject: Subject, action: () => Promise<unknown>) {
  subject.signal("SIGWINCH");
  await sleep(100);
  await action();
  await sleep(100);
  return stallsSoFar(subject);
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
