import { Command } from "commander";
import { withFlags } from "../flags.js";

const HELP = `
Examples:
  holdup record incident.jsonl.gz --duration 10m -n shop
  holdup status --from incident.jsonl.gz`;

export function recordCommand(): Command {
  return withFlags(new Command("record"), ["config", "kubeconfig", "context", "namespace", "label", "logs"])
    .description("Write what holdup sees of a cluster, slimmed and redacted, for --from")
    .argument("<file>", "compressed if it ends in .gz; - is standard output")
    .option("--duration <duration>", "stop this long after the first full picture; the default is at Ctrl-C")
    .addHelpText("after", HELP)
    .action(async (file: string, _flags: unknown, command: Command) =>
      (await import("../run/record.js")).record(file, command),
    );
}
