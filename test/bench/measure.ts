// Runs inside a lab that holds only pods, and prints its figures as JSON.
//   measure.ts [--peer PROGRAM] [--only SCENARIO,...]
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { LAB_STATE } from "../support/lab.js";
import { download } from "./download.js";
import { closeEtcd } from "./etcd.js";
import { podsOf } from "./pods.js";
import { peer, SCENARIOS } from "./scenarios.js";
import { type Figures, quantile } from "./subject.js";
import { SCENARIO_NAMES } from "./targets.js";

const { values } = parseArgs({ options: { peer: { type: "string" }, only: { type: "string" } } });

const PODS = "/api/v1/pods";
const file = join(LAB_STATE, "pods.protobuf");
await download(PODS, file);
const pods = podsOf(readFileSync(file));
rmSync(file);
const downloads = [await download(PODS), await download(PODS), await download(PODS)];

const figures: Record<string, Figures> = {};
function keep(name: string, measured: Figures) {
  figures[name] = measured;
  console.error(`${pods.length} pods, ${name}:`, JSON.stringify(measured));
}

keep("download", { pods: pods.length, seconds: quantile(downloads, 0.5) });
if (values.peer) keep("peer", await peer(pods, values.peer));
// A tidy cluster only shows what the rest of a real one costs.
for (const name of process.env.LAB_SHAPE === "tidy" ? (["calm", "startup"] as const) : SCENARIO_NAMES) {
  if (values.only?.split(",").includes(name) !== false) keep(name, await SCENARIOS[name](pods));
}
closeEtcd();
console.log(JSON.stringify(figures));
