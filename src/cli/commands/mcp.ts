import { Command, Option } from "commander";
import { withDaemonFlags, withFlags } from "../flags.js";

const HELP = `
An agent's client starts this command, and speaks the Model Context Protocol to it. In the client's configuration:
  { "mcpServers": { "holdup": { "command": "holdup", "args": ["mcp", "--context", "staging"] } } }`;

/** A daemon has its own source, thresholds and selector. */
const NOT_WITH_URL = ["kubeconfig", "context", "selector", "slowAfter", "stuckAfter", "label", "logs"] as const;

export function mcpCommand(): Command {
  const command = withFlags(new Command("mcp"), ["config", "namespace", ...NOT_WITH_URL])
    .description("Give an agent read-only tools over standard input and output, on a cluster, a file or a daemon")
    .addOption(new Option("-A, --all-namespaces", "never fall back to the context's namespace").conflicts("namespace"))
    .option("--from <file>", "read a recording or saved objects (a file or a folder) in place of a cluster")
    .option("--now <time>", "with --from: judge it at this time; the default is the newest in it")
    .option("--timeout <duration>", "how long a tool call waits for the cluster, file or daemon", "20s");
  return withDaemonFlags(command, [...NOT_WITH_URL, "from", "now"])
    .addHelpText("after", HELP)
    .action(async () => (await import("../run/mcp.js")).mcp(command));
}
