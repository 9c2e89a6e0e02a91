// Scrapes /metrics without a break, and keeps what it says of trouble.
import type { Daemon } from "../../support/daemon.js";
import { now, pause } from "./operations.js";

const INTERVAL = 0.1;
const KEPT = /^(holdup_(?:workload|members?)_(?:stuck|failed|blocked_seconds|blocker))\{(.*)\} (\S+)$/gm;

export interface Sample {
  readonly metric: string;
  readonly labels: Readonly<Record<string, string | undefined>>;
  readonly value: number;
  readonly line: string;
  /** holdup measured it between these two times. */
  readonly asked: number;
  readonly answered: number;
}

export function watchMetrics(daemon: Daemon) {
  const scrapes: { at: number; fresh: boolean }[] = [];
  const errors: string[] = [];
  const samples: Sample[] = [];
  /** For each series, what /members said of its workload when it first appeared. */
  const members = new Map<string, string>();
  // holdup_member_stuck is 0 before it is 1, and the two are told apart.
  const seriesOf = ({ metric, line }: Sample) =>
    metric === "holdup_member_stuck" ? line : line.slice(0, line.lastIndexOf(" "));

  async function describe({ labels }: Sample) {
    const answer = await daemon.json(`/members?namespace=${labels.namespace}&workload=${labels.workload}`);
    return JSON.stringify(answer.members, ["name", "state", "blockedSince", "stuck", "blocker", "type", "cause"]);
  }

  async function scrape() {
    const asked = now();
    const response = await daemon.get("/metrics");
    const text = await response.text();
    if (!response.ok) throw new Error(`${response.status}: ${text}`);
    const answered = now();
    scrapes.push({ at: answered, fresh: /^holdup_stale 0$/m.test(text) && !/^holdup_source_up\{.*\} 0$/m.test(text) });
    for (const [line, metric, pairs, value] of text.matchAll(KEPT)) {
      const labels = Object.fromEntries([...pairs!.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, text]) => [key, text]));
      const sample = { metric: metric!, labels, value: Number(value), line, asked, answered };
      samples.push(sample);
      if (labels.workload && !members.has(seriesOf(sample))) members.set(seriesOf(sample), await describe(sample));
    }
  }

  let stopped = false;
  const loop = (async () => {
    while (!stopped)
      await Promise.all([scrape().catch((error: unknown) => errors.push(String(error))), pause(INTERVAL)]);
  })();

  return {
    scrapes,
    errors,
    samples,
    /** The first sample of each series among these. */
    firstOfEach: (some: Sample[]) =>
      [...new Map(some.toReversed().map((each) => [seriesOf(each), each])).values()].sort(
        (one, other) => one.asked - other.asked,
      ),
    membersAt: (sample: Sample) => members.get(seriesOf(sample)),
    stop: () => ((stopped = true), loop),
  };
}

export type Watcher = ReturnType<typeof watchMetrics>;
