// npm run bench -- [--pods 1500,15000,150000:tidy,150000] [--peer KUBE_STATE_METRICS] [--only SCENARIO,...]
// Needs root. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { cpus, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { report } from "./report.js";
import { type Run, SCENARIO_NAMES } from "./targets.js";

const { values } = parseArgs({
  options: { pods: { type: "string", default: "1500,15000" }, peer: { type: "string" }, only: { type: "string" } },
});
const clusters = values.pods.split(",");
if (!clusters.every((cluster) => /^[1-9]\d{2,}(:tidy)?$/.test(cluster)))
  throw new Error("--pods takes sizes from 100, such as 1500,15000,150000:tidy");
const unknown = values.only?.split(",").find((name) => !SCENARIO_NAMES.some((known) => known === name));
if (unknown !== undefined) throw new Error(`${unknown} is not a scenario. They are: ${SCENARIO_NAMES.join(", ")}`);
const passed = [values.peer && `--peer=${resolve(values.peer)}`, values.only && `--only=${values.only}`];

function lab(shape: string, ...args: string[]): string {
  // The API server would let its garbage grow as large as its cache, and leave the peer no room.
  const env = {
    ...process.env,
    LAB_NAME: "holdup-bench",
    LAB_SHAPE: shape,
    LAB_API_MEMORY: `${Math.round(totalmem() / 2 ** 21)}MiB`,
  };
  return execFileSync("test/lab/cluster", args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

// Ctrl-C ends the running child, and the lab must still be taken down.
process.on("SIGINT", () => undefined);

const runs = clusters.map((cluster): Run => {
  const [pods, shape = "real"] = cluster.split(":") as [string, string?];
  const measure = ["node_modules/.bin/tsx", "test/bench/measure.ts", ...passed.flatMap((arg) => arg || [])];
  try {
    lab(shape, "down");
    lab(shape, "up", "--api", pods);
    return { cluster, results: JSON.parse(lab(shape, "run", ...measure)) };
  } finally {
    lab(shape, "down");
  }
});
const memory = Math.round(totalmem() / 2 ** 30);
console.log(`${cpus().length} cores (${cpus()[0]?.model}), ${memory} GiB, Node ${process.version}\n\n${report(runs)}`);
