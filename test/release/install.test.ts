// Installs holdup as a user would, outside the checkout, and runs it on each Node in HOLDUP_TEST_NODES.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { ApiServer } from "../support/api-server.js";
import { eventually } from "../support/daemon.js";
import { newPod, pullFails } from "../support/objects.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const NODES = (process.env.HOLDUP_TEST_NODES || process.execPath).split(delimiter);
const scratch = mkdtempSync(join(tmpdir(), "holdup-install-"));
const source = join(scratch, "source");
const gitUrl = `git+${pathToFileURL(source).href}`;
/** Each way compiles holdup once, and a busy machine is slow at that. */
const INSTALL_MS = 15 * 60_000;
const installations = new Map<string, { home: string; bin: string; root: string }>();
let api: ApiServer;

const exec = promisify(execFile);
const git = (cwd: string, ...args: string[]) => exec("git", args, { cwd });
const npm = (cwd: string, ...args: string[]) =>
  exec("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd });

/** Each gives the folder that holds the commands, and the package's own. */
const WAYS: Record<string, (home: string) => Promise<{ bin: string; root: string }>> = {
  async "a tarball, globally"(home) {
    symlinkSync(join(CHECKOUT, "node_modules"), join(source, "node_modules"));
    await npm(source, "pack", "--pack-destination", home);
    await npm(home, "install", "--global", "--prefix", home, `./holdup-${manifest.version}.tgz`);
    return { bin: join(home, "bin"), root: join(home, "lib/node_modules/holdup") };
  },
  async "a git URL, globally, by the README's command"(home) {
    const [command] = /^npm install -g .*git\+URL.*?(?= +#|$)/m.exec(readFileSync(join(source, "README.md"), "utf8"))!;
    const env = { ...process.env, npm_config_prefix: home, npm_config_prefer_offline: "true" };
    await exec("sh", ["-c", command.replace("git+URL", gitUrl)], { cwd: home, env });
    return { bin: join(home, "bin"), root: join(home, "lib/node_modules/holdup") };
  },
  async "a git URL, into a project"(home) {
    writeFileSync(join(home, "package.json"), "{}");
    await npm(home, "install", gitUrl);
    return { bin: join(home, "node_modules/.bin"), root: join(home, "node_modules/holdup") };
  },
};

/** Packing builds, so it is done in a copy: the checkout's dist/ is in use by other suites. */
beforeAll(async () => {
  const { stdout } = await git(CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const file of stdout.split("\0")) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(source, file));
  }
  await git(source, "init");
  await git(source, "add", ".");
  await git(source, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m.");
  api = await ApiServer.start({ protobuf: true });
  api.put(pullFails(newPod("web")));
  const all = Object.entries(WAYS).map(async ([way, install]) => {
    const home = mkdtempSync(join(scratch, "home-"));
    installations.set(way, { home, ...(await install(home)) });
  });
  await Promise.all(all);
}, INSTALL_MS);
afterAll(async () => {
  await api?.close();
  rmSync(scratch, { recursive: true });
});

test("a global install straight from git, which npm cannot build, says what works", async () => {
  const home = mkdtempSync(join(scratch, "home-"));
  await expect(npm(home, "install", "--global", "--prefix", home, gitUrl)).rejects.toMatchObject({
    stderr: expect.stringContaining("Pack it first"),
  });
});

describe.each(Object.keys(WAYS))("installed from %s", (way) => {
  const installed = () => installations.get(way)!;

  test("it holds the build, the runbook and the examples, and no sources or tests", () => {
    const entries = readdirSync(installed().root).filter((name) => !/^(README|LICENSE|node_modules)/.test(name));
    expect(entries.sort()).toEqual(["dist", "docs", "examples", "package.json"]);
  });

  // Every way installs the same files, so one is enough to try on each Node.
  describe.each(way.includes("README") ? NODES : NODES.slice(0, 1))("on %s", (node) => {
    // The commands are found on PATH, and their first line finds Node there.
    const options = () => ({
      cwd: installed().home,
      env: { PATH: [installed().bin, dirname(node)].join(delimiter), HOME: scratch, KUBECONFIG: api.kubeconfig },
    });

    async function start(command: string) {
      const child = spawn("holdup", [command, "--listen", "127.0.0.1:0"], options());
      const ended = once(child, "close");
      onTestFinished(async () => void (child.kill(), await ended));
      let log = "";
      child.stderr.on("data", (text) => (log += text));
      await eventually(() => expect(log).toContain('"Ready."'));
      expect(log).not.toMatch(/Warning:/);
      return /"url":"([^"]+)"/.exec(log)![1]!;
    }

    test("demo serves its recording, the page, the runbook and metrics", async () => {
      const url = await start("demo");
      const text = async (path: string) => (await fetch(url + path)).text();
      expect(await text("/")).toMatch(/This is a demo[^]*\d+ workloads are stuck/);
      expect(await text("/runbook")).toContain('id="holdupworkloadstuck"');
      expect(await text("/metrics")).toMatch(/^holdup_workload_stuck\{.*\} 1$/m);
    });

    test("serve watches a cluster, and status asks it", async () => {
      const { stdout, stderr } = await exec("holdup", ["status", "--url", await start("serve")], options());
      expect([stdout, stderr]).toEqual([expect.stringMatching(/web .*ImagePullBackOff\/NotFound/), ""]);
    });

    test("check finds a misspelt field", async () => {
      const pod = { ...newPod("web"), spec: { containers: [{ name: "app", image: "app:1", comand: ["true"] }] } };
      writeFileSync(join(installed().home, "pod.json"), JSON.stringify(pod));
      await expect(exec("holdup", ["check", "pod.json"], options())).rejects.toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/comand[^]*command/),
        stderr: "",
      });
    });

    test("kubectl-holdup goes by its plugin name, and looks at the cluster", async () => {
      const plugin = async (...args: string[]) => (await exec("kubectl-holdup", args, options())).stdout;
      expect(await plugin("--version")).toBe(`${manifest.version}\n`);
      expect(await plugin("--help")).toMatch(/^Usage: kubectl holdup [^]*Examples:/);
      expect(await plugin("status")).toContain("ImagePullBackOff/NotFound");
    });
  });
});
