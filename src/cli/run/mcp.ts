import { fstatSync, statSync } from "node:fs";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { messageOf, within } from "../../model/errors.js";
import type { RemoteFlags } from "../daemon-client.js";
import { refuseDaemonFlags } from "../flags.js";
import { daemonSource } from "../mcp/daemon.js";
import { createServer } from "../mcp/server.js";
import type { Source } from "../mcp/view.js";
import { type Options, resolveOptions } from "../options.js";
import { stopSignal, warn } from "../terminal.js";
import { duration, momentOf } from "../values.js";

interface McpFlags extends Partial<RemoteFlags> {
  readonly now?: string;
  readonly timeout: string;
  readonly allNamespaces?: boolean;
}

const LONGEST_TIMEOUT = 600;
/** How long a read that is under way may keep the process after its client has gone. */
const GRACE_MS = 500;

function parseTimeout(text: string): number {
  const seconds = duration(text);
  if (seconds === 0 || seconds > LONGEST_TIMEOUT) throw new Error("give more than 0 and at most 10m");
  return seconds;
}

/** Also by another name, such as /dev/stdin. */
function isStandardInput(path: string): boolean {
  try {
    const [file, input] = [statSync(path), fstatSync(0)];
    return file.ino !== 0 && file.ino === input.ino && file.dev === input.dev;
  } catch {
    return path === "-";
  }
}

/** Loading the pipeline's code takes as long as all the rest, and the handshake need not wait for it. */
function whileLoading(loading: Promise<Source>): Source {
  return {
    look: async () => (await loading).look(),
    close: () => void loading.then((source) => source.close?.()),
  };
}

/** Wrong flags end the command. All else that can go wrong is a tool's error, which is where an agent sees it. */
function openSource(command: Command, options: Options): Source {
  const flags = command.opts<McpFlags>();
  const seconds = within("--timeout", () => parseTimeout(flags.timeout));
  if (flags.url !== undefined) {
    if (options.selector) throw new Error("A selector does not go with --url: the daemon has its own.");
    return daemonSource({ ...flags, url: flags.url }, options.namespace, seconds);
  }
  refuseDaemonFlags(command);
  const { from } = options;
  const now = momentOf(flags.now, from);
  if (from !== undefined) {
    if (isStandardInput(from))
      throw new Error("--from cannot be standard input, which carries the protocol. Save it to a file.");
    return whileLoading(import("../mcp/file.js").then(({ fileSource }) => fileSource(from, options, now, seconds)));
  }
  return whileLoading(
    import("../mcp/cluster.js").then(
      ({ ClusterWatcher }) => new ClusterWatcher(options, !flags.allNamespaces, seconds),
    ),
  );
}

/** `serveStdio` keeps the transport's `onclose` for itself, so this is how to hear that the connection is over. */
class Connection extends StdioServerTransport {
  private onEnd?: () => void;
  readonly ended = new Promise<void>((resolve) => (this.onEnd = resolve));

  override close(): Promise<void> {
    this.onEnd?.();
    return super.close();
  }
}

export async function mcp(command: Command): Promise<void> {
  if (process.stdin.isTTY) {
    warn("This command waits for an agent's client to speak to it. Add --help to see how to set one up.");
    // A kubeconfig's exec plugin is lent a terminal, and would read the client's messages from it.
    process.stdin.isTTY = false;
  }
  const source = openSource(command, await resolveOptions(command));
  const transport = new Connection();
  const server = serveStdio(() => createServer(source), {
    transport,
    onerror(error) {
      warn(messageOf(error));
    },
  });
  await Promise.race([stopSignal(), transport.ended]);
  source.close?.();
  await server.close();
  setTimeout(() => process.exit(), GRACE_MS).unref();
}
