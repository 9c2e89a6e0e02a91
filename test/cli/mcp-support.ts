import { Client, type ClientOptions, InMemoryTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { mcpCommand } from "../../src/cli/commands/mcp.js";
import { createServer } from "../../src/cli/mcp/server.js";
import type { Source } from "../../src/cli/mcp/view.js";
import { resolveOptions } from "../../src/cli/options.js";
import { MAIN } from "../support/daemon.js";

export const NO_CLUSTER = { KUBECONFIG: "", HOME: "/nonexistent", KUBERNETES_SERVICE_HOST: "" };

function agentOn(client: Client) {
  async function call(name: string, args: Record<string, unknown>) {
    const result = await client.callTool({ name, arguments: args });
    return { ...result, text: result.content.map((each) => (each.type === "text" ? each.text : "")).join("") };
  }
  return {
    client,
    /** The answer, which must be the same as text and as structured content. */
    async ask(name: string, args = {}) {
      const { isError, text, structuredContent } = await call(name, args);
      if (isError) throw new Error(text);
      expect(JSON.parse(text)).toEqual(structuredContent);
      return JSON.parse(text);
    },
    /** The text of a tool error. */
    async refusal(name: string, args = {}) {
      const { isError, text } = await call(name, args);
      expect(isError, text).toBe(true);
      return text;
    },
  };
}

export type Agent = ReturnType<typeof agentOn>;

/** The SDK's client, on the built command. */
export async function startAgent(args: string[], options?: ClientOptions): Promise<Agent> {
  const client = new Client({ name: "test", version: "1" }, options);
  const command = { command: process.execPath, args: [MAIN, "mcp", ...args], env: NO_CLUSTER };
  await client.connect(new StdioClientTransport({ ...command, stderr: "ignore" }));
  return agentOn(client);
}

/** The same without a process, for the length of one test. */
export async function agentWith(source: Source): Promise<Agent> {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => (source.close?.(), client.close()));
  await createServer(source).connect(far);
  await client.connect(near);
  return agentOn(client);
}

export function optionsOf(...args: string[]) {
  const command = mcpCommand();
  command.parseOptions(args);
  return resolveOptions(command, {});
}
