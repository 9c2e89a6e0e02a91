// The figures of one run as a Markdown table, with a column for each size.
import type { Figures } from "./subject.js";

export type Results = Record<string, Figures | undefined>;

/** `SCENARIO.FIGURE`, or the ratio of two. A row whose scenario did not run is left out. */
const ROWS = [
  ["Protobuf download of the pod list, s", "download.seconds"],
  ["**Ready**, s", "calm.readySeconds"],
  ["Ready: peer, s", "peer.readySeconds"],
  ["Ready: holdup ÷ download", "calm.readySeconds", "download.seconds"],
  ["Ready: peer ÷ holdup", "peer.readySeconds", "calm.readySeconds"],
  ["**Peak memory**, MiB", "calm.peakMiB"],
  ["Peak memory: peer, MiB", "peer.peakMiB"],
  ["Peak memory: peer ÷ holdup", "peer.peakMiB", "calm.peakMiB"],
  ["**Scrape**, MB", "calm.scrapeMb"],
  ["Scrape: peer, MB", "peer.scrapeMb"],
  ["Scrape, ms", "calm.scrapeMs"],
  ["Scrape: peer, ms", "peer.scrapeMs"],
  ["Scrape time: peer ÷ holdup", "peer.scrapeMs", "calm.scrapeMs"],
  ["**A page of `/members`**, ms", "calm.pageMs"],
  ["A page filtered by node and state, ms", "calm.filteredMs"],
  ["A page filtered by namespace, ms", "calm.namespaceMs"],
  ["A page filtered by label, ms", "calm.selectorMs"],
  ["The page at `/`, ms", "calm.htmlMs"],
  ["**Idle**, % of a core", "calm.idlePercent"],
  ["**Changes** received a second, median", "changes.rate"],
  ["Changes: received until shown, median, ms", "changes.p50Ms"],
  ["Changes: received until shown, p99, ms", "changes.p99Ms"],
  ["Changes: % of a core", "changes.cpuPercent"],
  ["Changes: longest stall, ms", "changes.stallMs"],
  ["Changes: peak memory, MiB", "changes.peakMiB"],
  ["**Live changes** received a second, median", "live.rate"],
  ["Live: stored until received, p99, ms", "live.serverP99Ms"],
  ["Live: received until shown, p99, ms", "live.p99Ms"],
  ["Live: stored until shown, p99, ms", "live.wholeP99Ms"],
  ["**Relist**: longest stall, ms", "relist.stallMs"],
  ["Relist: peak memory, MiB", "relist.peakMiB"],
  ["**Churn**: heap before, MiB", "churn.beforeMiB"],
  ["Churn: heap after one round, MiB", "churn.firstMiB"],
  ["Churn: heap after two, MiB", "churn.secondMiB"],
  ["Churn: heap after three, MiB", "churn.thirdMiB"],
  ["Churn: heap after four, MiB", "churn.fourthMiB"],
  ["Churn: peak memory, MiB", "churn.peakMiB"],
  ["**All blocked**: peak memory, MiB", "allBlocked.peakMiB"],
  ["All blocked: longest stall, ms", "allBlocked.stallMs"],
  ["All blocked: a page, ms", "allBlocked.pageMs"],
  ["All blocked: the page at `/`, ms", "allBlocked.htmlMs"],
  ["All blocked: scrape, MB", "allBlocked.scrapeMb"],
  ["All blocked: scrape, ms", "allBlocked.scrapeMs"],
  ["**Crashes**: requests for evidence a second", "crashes.perSecond"],
  ["Crashes: ready, s", "crashes.readySeconds"],
  ["Crashes: with a root cause, %", "crashes.explainedPercent"],
  ["Crashes: longest stall, ms", "crashes.stallMs"],
  ["Crashes: peak memory, MiB", "crashes.peakMiB"],
  ["**Unschedulable**: ready, s", "unschedulable.readySeconds"],
  ["Unschedulable: CPU until ready, s", "unschedulable.startCpuSeconds"],
  ["Unschedulable: longest stall until ready, ms", "unschedulable.startStallMs"],
  ["Unschedulable: with a root cause, %", "unschedulable.explainedPercent"],
  ["Unschedulable, changing: % of a core", "unschedulable.cpuPercent"],
  ["Unschedulable, changing: longest stall, ms", "unschedulable.stallMs"],
  ["Unschedulable, changing: with a root cause, %", "unschedulable.stillExplainedPercent"],
  ["Unschedulable: peak memory, MiB", "unschedulable.peakMiB"],
  ["**Events** sent", "events.count"],
  ["Events: peak memory, MiB", "events.peakMiB"],
  ["Events: longest stall, ms", "events.stallMs"],
  ["Events: a page, ms", "events.pageMs"],
] as const;

function figure(results: Results, path: string): number {
  const [scenario, name] = path.split(".") as [string, string];
  return results[scenario]?.[name] ?? NaN;
}

const format = (value: number) =>
  value.toLocaleString("en", { maximumFractionDigits: value >= 20 ? 0 : value >= 1 ? 1 : 2 });

export function report(runs: Results[]): string {
  const sizes = runs.toSorted((a, b) => figure(a, "download.pods") - figure(b, "download.pods"));
  const head = ["Pods", ...sizes.map((results) => format(figure(results, "download.pods")))];
  const rows = ROWS.flatMap(([title, above, below]) => {
    const values = sizes.map((results) => figure(results, above) / (below ? figure(results, below) : 1));
    return values.some(Number.isNaN) ? [] : [[title, ...values.map(format)]];
  });
  return [head, head.map((_, column) => (column ? "--:" : "---")), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
