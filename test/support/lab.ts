// For suites in test/cluster, which run inside the lab's network namespace with KUBECONFIG set.
import { execFile, spawn } from "node:child_process";
import { openSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { eventually } from "./daemon.js";

export const LAB = fileURLToPath(new URL("../lab/", import.meta.url));
/** The running lab's state folder: logs, pid files, containerd.sock. */
export const LAB_STATE = join(tmpdir(), `k8s-${process.env.LAB_NAME ?? "lab"}`);
/** Busybox that sleeps. */
export const IMAGE = "127.0.0.1:5000/app:1";

export function run(program: string, args: string[], input?: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 1 << 28 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => undefined).end(input);
  });
}

export const kubectl = (...args: string[]) => run("kubectl", args);
export const lab = (...args: string[]) => run(join(LAB, "cluster"), args);

/** For a lab that was started with `--api`. This one is not held to the usual 50 requests a second. */
export function startScheduler() {
  const log = openSync(join(LAB_STATE, "scheduler.log"), "a");
  const flags = ["--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000"];
  return spawn("kube-scheduler", [`--kubeconfig=${process.env.KUBECONFIG}`, ...flags], { stdio: ["ignore", log, log] });
}

/** Applies objects, or YAML text. */
export function apply(...objects: (object | string)[]) {
  const documents = objects.map((object) => (typeof object === "string" ? object : JSON.stringify(object)));
  return run(
    "kubectl",
    ["apply", "--server-side", "--force-conflicts", "-f", "-"],
    `---\n${documents.join("\n---\n")}`,
  );
}

/** Creates a namespace, and waits until pods can be created in it. */
export async function createNamespace(name: string, labels: Record<string, string> = {}) {
  await apply({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
  await eventually(() => kubectl("-n", name, "get", "serviceaccount", "default"));
}
