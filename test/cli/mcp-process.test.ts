// `holdup mcp` as a process: its standard streams, its end, and what it loads.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { mcpCommand } from "../../src/cli/commands/mcp.js";
import { ApiServer } from "../support/api-server.js";
import { selfSigned } from "../support/certificate.js";
import { eventually, holdup, spawnHoldup } from "../support/daemon.js";
import { NO_CLUSTER } from "./mcp-support.js";

/** Speaks an older revision by hand. Every line of the output must be a message. */
function converse(args: string[], protocolVersion: string) {
  const running = spawnHoldup(["mcp", ...args], NO_CLUSTER);
  onTestFinished(() => void running.child.kill("SIGKILL"));
  const messages = [
    {
      id: 0,
      method: "initialize",
      params: { protocolVersion, capabilities: {}, clientInfo: { name: "", version: "" } },
    },
    { method: "notifications/initialized" },
    { id: 1, method: "tools/list" },
    { id: 2, method: "tools/call", params: { name: "list_held_up" } },
  ];
  for (const message of messages) running.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const results = () => running.output.stdout.match(/.*\n/g)?.map((line) => JSON.parse(line).result) ?? [];
  const answered = (count: number) => vi.waitUntil(() => results().length >= count, { timeout: 50_000 });
  return { ...running, results, answered };
}

test("with no kubeconfig it still lists its tools, and it ends when its input does", async () => {
  const { child, ended, results, answered } = converse([], "2024-11-05");
  await answered(3);
  child.stdin.end();
  expect(await ended).toMatchObject({ code: 0, stderr: expect.stringContaining("kubeconfig") });
  expect(results()).toMatchObject([
    { protocolVersion: "2024-11-05" },
    { tools: { length: 6 } },
    { isError: true, content: [{ text: expect.stringContaining("kubeconfig") }] },
  ]);
});

test("an exec plugin that waits gets no input and holds up no handshake, and SIGTERM ends both", async () => {
  const api = await ApiServer.start({ tls: selfSigned("127.0.0.1") });
  onTestFinished(() => api.close());
  const script = 'echo "plugin $$ read $(wc -c) bytes" >&2; echo noise; exec sleep 100';
  api.writeKubeconfig({ exec: { command: "sh", args: ["-c", script], interactiveMode: "IfAvailable" } });
  const { child, output, ended, results, answered } = converse(["--kubeconfig", api.kubeconfig], "2025-06-18");
  await answered(2);
  const plugin = await vi.waitUntil(() => /plugin (\d+) read +0 bytes/.exec(output.stderr)?.[1], { timeout: 50_000 });
  child.kill("SIGTERM");
  expect((await ended).code).toBe(0);
  expect(results().slice(0, 2)).toMatchObject([{ protocolVersion: "2025-06-18" }, { tools: { length: 6 } }]);
  await eventually(() => expect(() => process.kill(Number(plugin), 0)).toThrow("ESRCH"));
});

test.each([
  ["--from -", /cannot be standard input/],
  ["--token sesame", /--token goes with --url/],
  ["--now 2026-03-09T00:00:00Z", /--now goes with --from/],
  ["--timeout 0", /--timeout: give more than 0/],
  ["--url 127.0.0.1:1 --logs", /cannot be used with/],
])("%s is refused before anything is served", async (line, why) => {
  const command = mcpCommand()
    .exitOverride()
    .configureOutput({ writeErr: () => undefined });
  await expect(command.parseAsync(line.split(" "), { from: "user" })).rejects.toThrow(why);
});

test("no other command loads the SDK", async () => {
  const module = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
  const hook = module(`export async function load(url, context, next) {
    const loaded = await next(url, context);
    if (String(loaded.source).includes("notifications/initialized")) throw new Error("The SDK was loaded.");
    return loaded;
  }`);
  const env = { NODE_OPTIONS: `--import=${module(`(await import("node:module")).register("${hook}")`)}` };
  const [other, own] = await Promise.all([
    holdup(["--help"], { env }),
    holdup(["mcp"], { env: { ...env, ...NO_CLUSTER } }),
  ]);
  expect([other.code, own.code, own.stderr]).toEqual([0, 2, expect.stringContaining("The SDK was loaded.")]);

  // What each command loads later cannot lead there either.
  const importers = readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts") && !path.startsWith("cli/mcp/"))
    .filter((path) =>
      /"@modelcontextprotocol\/|\/mcp\/\w+\.js"|\/mcp\.js"/.test(readFileSync(join("src", path), "utf8")),
    );
  expect(importers.sort()).toEqual(["cli/commands/mcp.ts", "cli/program.ts", "cli/run/mcp.ts"]);
});
