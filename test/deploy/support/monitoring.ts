// A real Prometheus and Alertmanager on the shipped files, with only their waits shortened.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parse } from "yaml";
import { eventually } from "../../support/daemon.js";
import { kubectl } from "../../support/lab.js";
import { read } from "./chart.js";
import type { Labels } from "./promtool.js";

// The lab has a network namespace to itself, so the usual ports are free.
const PROMETHEUS = "127.0.0.1:9090";
const ALERTMANAGER = "127.0.0.1:9093";
const WEBHOOK_PORT = 5001;

export interface Notification {
  receiver: string;
  status: string;
  alerts: { labels: Labels; annotations: Labels }[];
}

/** The one attachment of a message to Slack. */
export type SlackMessage = Record<"title" | "title_link" | "text" | "fallback" | "color", string>;

interface Pod {
  metadata: { name: string; namespace: string; labels: Labels };
  status: { phase: string; podIP?: string };
  spec: { containers: { ports: { name: string; containerPort: number }[] }[] };
}

/** Debian builds Prometheus without Kubernetes discovery. This gives the relabelling what that would. */
function discovered({ metadata, status, spec }: Pod) {
  const port = spec.containers[0]!.ports[0]!;
  const labels = {
    __meta_kubernetes_namespace: metadata.namespace,
    __meta_kubernetes_pod_name: metadata.name,
    __meta_kubernetes_pod_phase: status.phase,
    __meta_kubernetes_pod_container_port_name: port.name,
    __meta_kubernetes_pod_label_app_kubernetes_io_instance: metadata.labels["app.kubernetes.io/instance"],
  };
  return status.podIP ? [{ targets: [`${status.podIP}:${port.containerPort}`], labels }] : [];
}

export async function prometheusApi(path: string, parameters: Record<string, string> = {}) {
  const response = await fetch(`http://${PROMETHEUS}/api/v1/${path}?${new URLSearchParams(parameters)}`);
  const answer = JSON.parse(await response.text());
  if (answer.status !== "success") throw new Error(`${answer.error} in ${JSON.stringify(parameters)}`);
  return answer.data;
}

export async function instant(query: string): Promise<{ metric: Labels; value: [number, string] }[]> {
  return (await prometheusApi("query", { query })).result;
}

/** Scrapes holdup's pods in a namespace, or one daemon at an address. */
export async function startMonitoring(holdup: { namespace: string } | { address: string }) {
  const folder = mkdtempSync(join(tmpdir(), "holdup-monitoring-"));
  function write(name: string, content: unknown) {
    writeFileSync(join(folder, "next"), JSON.stringify(content));
    renameSync(join(folder, "next"), join(folder, name));
  }

  const rules = parse(read("deploy/alerts.yaml"));
  rules.groups[0].interval = "2s";
  write("alerts.yaml", rules);

  const routing = parse(read("deploy/alertmanager.yaml"));
  Object.assign(routing.route, { group_wait: "15s", group_interval: "2s" });
  write("alertmanager.yaml", routing);
  writeFileSync(join(folder, "slack.tmpl"), read("deploy/slack.tmpl"));

  const config = parse(read("deploy/prometheus.yaml"));
  const { kubernetes_sd_configs: discovery, ...job } = config.scrape_configs[0];
  write("prometheus.yaml", {
    ...config,
    alerting: { alertmanagers: [{ static_configs: [{ targets: [ALERTMANAGER] }] }] },
    scrape_configs: [
      {
        ...job,
        ...("address" in holdup && { relabel_configs: [] }),
        scrape_interval: "2s",
        file_sd_configs: [{ files: ["targets.json"] }],
      },
    ],
  });

  /** To call whenever holdup's pods have changed. */
  async function discover() {
    if ("address" in holdup) return write("targets.json", [{ targets: [holdup.address] }]);
    const pods = await kubectl(
      "get",
      "pods",
      "-n",
      holdup.namespace,
      "-l",
      discovery[0].selectors[0].label,
      "-o",
      "json",
    );
    write("targets.json", JSON.parse(pods).items.flatMap(discovered));
  }
  await discover();

  const notifications: Notification[] = [];
  const slack: SlackMessage[] = [];
  const webhook = createServer(async (request, response) => {
    const body = await json(request);
    if (request.url === "/slack") slack.push(...(body as { attachments: SlackMessage[] }).attachments);
    else notifications.push(body as Notification);
    response.end("ok");
  }).listen(WEBHOOK_PORT, "127.0.0.1");

  const start = (program: string, ...args: string[]) =>
    spawn(program, ["--log.level=warn", ...args], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  const children = [
    start(
      "prometheus",
      "--config.file=prometheus.yaml",
      "--storage.tsdb.path=tsdb",
      `--web.listen-address=${PROMETHEUS}`,
    ),
    start(
      "prometheus-alertmanager",
      "--config.file=alertmanager.yaml",
      "--storage.path=alertmanager",
      `--web.listen-address=${ALERTMANAGER}`,
      "--cluster.listen-address=",
    ),
  ];
  const ended = children.map((child) => once(child, "close"));
  await eventually(() => fetch(`http://${ALERTMANAGER}/-/ready`));

  async function stop() {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(ended);
    webhook.close();
    rmSync(folder, { recursive: true });
  }
  return { notifications, slack, discover, stop };
}
