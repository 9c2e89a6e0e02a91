// A million pods do not fit the lab's API server, so its lists are replayed: once at 150,000 pods, and once at a million.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { baseOf } from "../../src/kube/reflector/list-watch.js";
import { BUILT_IN_RESOURCES } from "../../src/resources/index.js";
import { LAB_STATE } from "../support/lab.js";
import { download } from "./download.js";
import { type Figures, json, startHoldupProbed, stallsSoFar, timeGet, using } from "./subject.js";

const PORT = 7443;
/** A smaller cluster would need more copies than have names, and a larger one too much memory to hold. */
const PODS = { least: 5000, most: 50_000 };

async function replayed(pods: number, wanted: number, kubeconfig: string): Promise<Figures> {
  const copies = Math.ceil(wanted / pods);
  const args = ["--import=tsx", "test/bench/replay-server.ts", LAB_STATE, `${copies}`, `${PORT}`];
  const server = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "close");
  try {
    await Promise.race([once(server.stdout, "data"), ended.then(() => Promise.reject(new Error("no replay server")))]);
    return await using(startHoldupProbed("--kubeconfig", kubeconfig), async (subject) => {
      const stalls = await stallsSoFar(subject);
      const { total } = await json("/members?limit=1");
      if (total !== pods * copies) throw new Error(`holdup has ${total} pods, not ${pods * copies}`);
      const [scrape, page] = [await timeGet("/metrics", 3), await timeGet("/members", 9)];
      const { readySeconds, peakMiB } = subject;
      const usPerPod = (readySeconds * 1e6) / total;
      return {
        pods: total,
        readySeconds,
        usPerPod,
        ...stalls,
        scrapeMs: scrape.ms,
        pageMs: page.ms,
        peakMiB: peakMiB(),
      };
    });
  } finally {
    server.kill();
    await ended;
  }
}

export async function million({ length: pods }: unknown[]): Promise<Figures> {
  if (pods < PODS.least || pods > PODS.most) return {};
  for (const { group, version, plural } of BUILT_IN_RESOURCES.filter((each) => each.fields && !each.onDemand))
    await download(`${baseOf(group, version)}/${plural}`, join(LAB_STATE, `${plural}.protobuf`));
  const kubeconfig = join(LAB_STATE, "replay.kubeconfig");
  writeFileSync(kubeconfig, readFileSync(process.env.KUBECONFIG!, "utf8").replace("127.0.0.1", `127.0.0.1:${PORT}`));
  const { usPerPod: baseUsPerPod } = await replayed(pods, 150_000, kubeconfig);
  return { baseUsPerPod: baseUsPerPod!, ...(await replayed(pods, 1_000_000, kubeconfig)) };
}
