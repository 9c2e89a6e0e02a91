// Turns a story, told as what each scrape holds, into a run of `promtool test rules`.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../support/lab.js";

export type Labels = Record<string, string>;
export type Sample = [name: string, labels: Labels, value: number];
/** Everything that Prometheus scrapes at a minute, which may be a fraction. */
export type Story = (minute: number) => Sample[];

export const END = 40;
const STEP = 0.5;

export const seriesName = (name: string, labels: Labels) =>
  `${name}{${Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`)}}`;

/** When Prometheus scrapes, in seconds: multiples of 15. The rules are evaluated at every half minute. */
export interface Scrapes {
  every: number;
  first?: number;
}
const TICK = 15;

function inputSeries(story: Story, { every, first = 0 }: Scrapes) {
  const steps = (END * 60) / TICK + 1;
  const gap = every / TICK;
  const series = new Map<string, (number | undefined)[]>();
  for (let step = first / TICK; step < steps; step += gap) {
    for (const [name, labels, value] of story((step * TICK) / 60)) {
      const key = seriesName(name, labels);
      if (!series.has(key)) series.set(key, new Array(steps).fill(undefined));
      series.get(key)![step] = value;
    }
  }
  // Prometheus marks a series stale at the first scrape that lacks it.
  return [...series].map(([name, values]) => ({
    series: name,
    values: values.map((value, step) => value ?? (values[step - gap] === undefined ? "_" : "stale")).join(" "),
  }));
}

/** Rejects with promtool's report unless `checks` (its `promql_expr_test` and `alert_rule_test`) hold. */
export async function promtool(ruleFiles: string[], story: Story, checks: object, scrapes: Scrapes = { every: 30 }) {
  const folder = mkdtempSync(join(tmpdir(), "holdup-promtool-"));
  const rule_files = ruleFiles.map((text, index) => {
    writeFileSync(join(folder, `${index}.yaml`), text);
    return `${index}.yaml`;
  });
  const tests = [{ interval: `${TICK}s`, input_series: inputSeries(story, scrapes), ...checks }];
  writeFileSync(join(folder, "test.yaml"), JSON.stringify({ rule_files, evaluation_interval: "30s", tests }));
  try {
    // A run is short, and would spend a quarter of its time collecting garbage.
    await run("env", ["GOGC=off", "GOMEMLIMIT=256MiB", "promtool", "test", "rules", join(folder, "test.yaml")]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** An alert that fires without a break from one minute until just before another, or to the end. */
export type Firing = [labels: Labels, from: number, until?: number];

/** Checks that these, and no others, fired in the whole story. */
export function onlyAlerts(firings: Firing[]) {
  const firing = 'ALERTS{alertstate="firing"}';
  const check = (expr: string, value: (from: number, until: number) => number) => ({
    expr: `sum without (alertstate) (${expr})`,
    eval_time: `${END}m`,
    exp_samples: firings.map(([labels, from, until = END + STEP]) => ({
      labels: seriesName("", labels),
      value: value(from, until),
    })),
  });
  return {
    promql_expr_test: [
      check(`min_over_time(timestamp(${firing})[1h:30s]) / 60`, (from) => from),
      check(`max_over_time(timestamp(${firing})[1h:30s]) / 60 + ${STEP}`, (_, until) => until),
      check(`count_over_time(${firing}[1h]) * ${STEP}`, (from, until) => until - from),
    ],
  };
}
