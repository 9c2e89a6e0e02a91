import { Command, Option } from "commander";
import { withDaemonFlags, withFlags } from "../flags.js";

const HELP = `
A cluster does not remember its incidents, so this asks a daemon: the one at --url, or else at 127.0.0.1:9464.
It also reads a daemon's --state-file, and works them out from a recording given with --from.

Examples:
  holdup history --stuck --since 12h
  holdup history deployment/web -n shop --url https://holdup.example.com
  holdup history --state-file /var/lib/holdup/state.jsonl -o json`;

/** These only say how to judge a recording. */
const FOR_RECORDING = ["from", "slowAfter", "stuckAfter", "label"] as const;

export function historyCommand(): Command {
  const command = withFlags(new Command("history"), ["config", "namespace", ...FOR_RECORDING])
    .description("Say what was held up and when, what it cost, and what ended it")
    .argument("[kind/name]", "only this workload")
    .addOption(new Option("--state-file <file>", "read a daemon's state file").conflicts([...FOR_RECORDING]));
  return withDaemonFlags(command, [...FOR_RECORDING, "stateFile"])
    .option("--since <time>", "only what lasted until this time or later: RFC 3339, or a duration ago such as 12h")
    .option("--until <time>", "only what had started by this time")
    .option("--stuck", "only incidents that became stuck")
    .option("--blocker <types>", "only those with one of these blockers")
    .option("--reason <reasons>", "only those with one of these root causes")
    .option("--ending <endings>", "only those that ended so, such as rolledBack")
    .option("--limit <count>", "the most to show (default: 50 in a table, all in JSON)")
    .addOption(new Option("-o, --output <format>", "how to print them").choices(["table", "json"]).default("table"))
    .addHelpText("after", HELP)
    .action(async (target: string | undefined, _flags: unknown, command: Command) =>
      (await import("../run/history.js")).history(target, command),
    );
}
