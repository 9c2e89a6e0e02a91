// The built daemon, against a scripted API server.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ApiServer } from "../support/api-server.js";
import { eventually, holdup, startDaemon } from "../support/daemon.js";
import { newPod, pullFails } from "../support/objects.js";

async function cluster() {
  const api = await ApiServer.start();
  onTestFinished(() => api.close());
  api.put(pullFails(newPod("web")));
  return api;
}

async function start(args: string[], ready = true) {
  const daemon = await startDaemon(args, { ready });
  onTestFinished(async () => void (await daemon.stop("SIGKILL")));
  return daemon;
}

test("it logs JSON, and on SIGTERM saves its state and exits with 0", async () => {
  const { kubeconfig, folder } = await cluster();
  const state = join(folder, "new", "state.jsonl");
  const daemon = await start(["serve", "--kubeconfig", kubeconfig, "--state-file", state]);
  const { code, stdout, stderr } = await daemon.stop();
  const messages = stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).msg);
  expect([code, stdout, messages]).toEqual([
    0,
    "",
    ["Watching the cluster.", "Listening.", "Incident started.", "Ready.", "Stopping."],
  ]);
  expect(readFileSync(state, "utf8")).toContain("Pod-shop-web");
});

test("a denied permission is named in the log and by /readyz, and it starts once that is granted", async () => {
  const api = await cluster();
  api.denied.add("pods");
  const daemon = await start(["serve", "--kubeconfig", api.kubeconfig], false);
  await eventually(async () => expect((await daemon.json("/readyz")).detail).toMatch(/list.*pods/));
  expect(daemon.log()).toMatch(/"level":"error".*"status":"forbidden"/);
  api.denied.clear();
  await eventually(async () => expect((await daemon.json("/members")).total).toBe(1));
});

test("a namespace that is denied at the start leaves the other served", async () => {
  const api = await cluster();
  api.inject({ namespace: "locked" }, { status: 403 }, Infinity);
  const daemon = await start(["serve", "--kubeconfig", api.kubeconfig, "-n", "shop", "-n", "locked"]);
  expect(await daemon.json("/members?namespace=shop")).toMatchObject({ stale: false, total: 1 });
  expect((await daemon.json("/members?namespace=locked")).detail).toMatch(/list and watch on pods.*namespace locked/);
  api.clearFaults();
  await eventually(async () => expect((await daemon.json("/members")).stale).toBe(false));
});

test("a role that does not grant CronJobs gets no caveat for them", async () => {
  const api = await cluster();
  api.denied.add("cronjobs");
  const daemon = await start(["serve", "--kubeconfig", api.kubeconfig]);
  expect((await daemon.json("/members")).unavailableSources).toEqual([]);
  expect(await daemon.text("/metrics")).not.toContain("cronjobs");
  expect(daemon.log()).toContain("Doing without cronjobs.");
});

test("a wall clock that is set ahead and back is logged, and moves no answer", async () => {
  const { kubeconfig } = await cluster();
  const env = { NODE_OPTIONS: `--import=${new URL("../support/shift-clock.mjs", import.meta.url).href}` };
  const daemon = await startDaemon(["serve", "--kubeconfig", kubeconfig], { env });
  onTestFinished(async () => void (await daemon.stop("SIGKILL")));
  for (const said of ["1h ahead of the cluster's", "agrees with the cluster's again"]) {
    process.kill(daemon.pid, "SIGUSR2");
    await eventually(async () => (await daemon.get("/members"), expect(daemon.log()).toContain(said)));
    expect(Date.parse((await daemon.json("/members")).asOf)).toBeLessThan(Date.now() + 60_000);
  }
});

test("a busy port says what to change", async () => {
  const { kubeconfig, url } = await cluster();
  const { code, stderr } = await holdup(["serve", "--kubeconfig", kubeconfig, "--listen", new URL(url).host]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/port is in use.*--listen/)]);
});

const NO_CLUSTER = { KUBECONFIG: "", HOME: "/nonexistent", KUBERNETES_SERVICE_HOST: "" };

test.each([
  ["serve", /kubeconfig.*holdup demo/s],
  ["serve --kubeconfig nowhere", /nowhere/],
  ["serve --stuck-afer 5m", /Did you mean --stuck-after/],
  ["serve --stuck-after 5", /--stuck-after: "5" is not a duration/],
  ["serve --from examples/zoo.jsonl.gz --auth kubernetes", /need a cluster/],
  ["serve --from examples/zoo.jsonl.gz --tls-cert package.json --tls-key package.json", /not a PEM certificate/],
])("%s exits with 2 and says why", async (args, why) => {
  const { code, stderr } = await holdup(args.split(" "), { env: NO_CLUSTER });
  expect([code, stderr]).toEqual([2, expect.stringMatching(why)]);
});

test("the demo says what it is, and opens with members already stuck", async () => {
  const daemon = await start(["demo"]);
  expect((await daemon.json("/members?stuck=true")).total).toBeGreaterThan(20);
  await eventually(() => expect(daemon.log()).toMatch(/This is a demo.*curl 'http/s));
});

test("what is recorded is served as the cluster was, and a recording is never overwritten", async () => {
  const { kubeconfig, folder } = await cluster();
  const file = join(folder, "incident.jsonl.gz");
  const record = () => holdup(["record", file, "--kubeconfig", kubeconfig, "--duration", "1s"]);
  expect([(await record()).code, existsSync(file)]).toEqual([0, true]);
  expect(await record()).toMatchObject({ code: 2, stderr: expect.stringContaining("exists") });
  const { members } = await (await start(["serve", "--from", file])).json("/members");
  expect(members).toMatchObject([{ name: "web", blocker: { cause: "NotFound" } }]);
});

test("what an exec plugin says is logged without its secrets", async () => {
  const api = await cluster();
  const said = "Open https://login.test/device?user_code=AB-12 then POST password=hunter2";
  const script = `echo '${said}' >&2; echo '{"status":{"token":"t"}}'`;
  api.writeKubeconfig({ exec: { command: "sh", args: ["-c", script] } });
  const daemon = await start(["serve", "--kubeconfig", api.kubeconfig]);
  await eventually(() => expect(daemon.log()).toContain("plugin says: Open https://login.test/device?user_code=AB-12"));
  expect(daemon.log()).not.toContain("hunter2");
});

test("a plugin's login address is logged whole, unless it holds a secret", async () => {
  const api = await cluster();
  const url =
    "https://login.test/auth?response_type=code&state=af0ifjsldkj123456789&redirect_uri=http%3A%2F%2Flocalhost";
  const script = `echo 'Not ${url}&client_secret=hunter2 but ${url}' >&2; echo '{"status":{"token":"t"}}'`;
  api.writeKubeconfig({ exec: { command: "sh", args: ["-c", script] } });
  const daemon = await start(["serve", "--kubeconfig", api.kubeconfig]);
  await eventually(() => expect(daemon.log()).toContain(`${url}"`));
  expect(daemon.log()).not.toContain("hunter2");
});
