// The figures of one run as a Markdown table, with a column for each cluster, and a second table of the targets.
import { figure, judge, type Run } from "./targets.js";

/** `SCENARIO.FIGURE`, or the ratio of two. A row whose scenario did not run is left out. */
const ROWS = [
  ["Protobuf download of the pod list, s", "download.seconds"],
  ["**Ready**, s", "calm.readySeconds"],
  ["Ready: peer, s", "peer.readySeconds"],
  ["Ready: holdup ÷ download", "calm.readySeconds/download.seconds"],
  ["Ready: holdup ÷ peer", "calm.readySeconds/peer.readySeconds"],
  ["Longest stall until ready, ms", "startup.stallMs"],
  ["**Peak memory**, MiB", "calm.peakMiB"],
  ["Peak memory until ready, MiB", "calm.readyMiB"],
  ["Peak memory: peer, MiB", "peer.peakMiB"],
  ["Peak memory: holdup ÷ peer", "calm.peakMiB/peer.peakMiB"],
  ["**Scrape**, MB", "calm.scrapeMb"],
  ["Scrape: peer, MB", "peer.scrapeMb"],
  ["Scrape, ms", "calm.scrapeMs"],
  ["Scrape: peer, ms", "peer.scrapeMs"],
  ["**A page of `/members`**, ms", "calm.pageMs"],
  ["A page filtered by node and state, ms", "calm.filteredMs"],
  ["A page filtered by namespace, ms", "calm.namespaceMs"],
  ["A page filtered by label, ms", "calm.selectorMs"],
  ["A page filtered by a label that all have, ms", "calm.broadSelectorMs"],
  ["A search, ms", "calm.searchMs"],
  ["The page at `/`, ms", "calm.htmlMs"],
  ["**Idle**, % of a core", "idle.percent"],
  ["**`holdup status`**, s", "commands.allSeconds"],
  ["`kubectl get pods -A`, s", "commands.kubectlAllSeconds"],
  ["`holdup status -n NAMESPACE`, s", "commands.namespaceSeconds"],
  ["`kubectl get pods -n NAMESPACE`, s", "commands.kubectlNamespaceSeconds"],
  ["`holdup status deployment/NAME`, s", "commands.targetSeconds"],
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
  ["All blocked: peak memory ÷ calm", "allBlocked.peakMiB/calm.peakMiB"],
  ["All blocked: with a root cause, %", "allBlocked.explainedPercent"],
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
  ["Events: longest stall by the clock, ms", "events.wallStallMs"],
  ["Events: a page, ms", "events.pageMs"],
  ["**Replayed**: pods", "million.pods"],
  ["Replayed: ready, s", "million.readySeconds"],
  ["Replayed: for each pod, µs", "million.usPerPod"],
  ["Replayed as 150,000: for each pod, µs", "million.baseUsPerPod"],
  ["Replayed: peak memory, MiB", "million.peakMiB"],
  ["Replayed: longest stall until ready, ms", "million.stallMs"],
  ["Replayed: a scrape, ms", "million.scrapeMs"],
  ["Replayed: a page, ms", "million.pageMs"],
] as const;

const format = (value: number) =>
  Number.isNaN(value)
    ? ""
    : value.toLocaleString("en", { maximumFractionDigits: value >= 20 ? 0 : value >= 3 ? 1 : 2 });

const nameOf = ({ cluster }: Run) => cluster.replace(/\d+/, (pods) => format(Number(pods))).replace(":", ", ");

const table = (head: string[], firstNumber: number, rows: string[][]) =>
  [head, head.map((_, column) => (column < firstNumber ? "---" : "--:")), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

export function report(measured: Run[]): string {
  const runs = measured.toSorted((a, b) => parseInt(a.cluster) - parseInt(b.cluster));
  const rows = ROWS.flatMap(([title, path]) => {
    const values = runs.map((run) => figure(run, path));
    return values.every(Number.isNaN) ? [] : [[title, ...values.map(format)]];
  });
  const targets = runs.flatMap((run) =>
    judge(run).map(({ title, most, reached, isMet }) => [
      ...[nameOf(run), title, format(most), format(reached)],
      isMet ? "met" : "**missed**",
    ]),
  );
  return [
    table(["Pods", ...runs.map(nameOf)], 1, rows),
    table(["Pods", "Target", "At most", "Reached", ""], 2, targets),
  ].join("\n\n");
}
