/** The command line. Each command loads its work only when it runs, so that `--help` answers at once. */
import { basename } from "node:path";
import { Command, CommanderError } from "commander";
import { messageOf } from "../model/errors.js";
import { checkCommand } from "./commands/check.js";
import { historyCommand } from "./commands/history.js";
import { recordCommand } from "./commands/record.js";
import { demoCommand, serveCommand } from "./commands/serve.js";
import { statusCommand } from "./commands/status.js";
import { waitCommand } from "./commands/wait.js";
import { VERSION } from "./version.js";

const COULD_NOT = 2;

const EXAMPLES = `
Examples:
  holdup status                        what is held up in the current cluster
  holdup history --stuck --since 12h   what was stuck last night, and what ended it
  holdup wait deployment/web -n shop   wait for a rollout, and say what holds it up
  holdup check values.yaml             find what would stop a pod from being created
  holdup serve                         the daemon: /members, /metrics and a page
  holdup demo                          the same, on a recording; needs no cluster

Exit codes: 0 fine, 1 the thing asked about is blocked or invalid, 2 holdup could not do its job.`;

export function createProgram(): Command {
  const program = new Command(basename(process.argv[1] ?? "").startsWith("kubectl-") ? "kubectl holdup" : "holdup")
    .description("Says what is holding up each member of a Kubernetes workload, since when, and what would fix it.")
    .version(VERSION)
    .showHelpAfterError("Add --help to see what it takes.")
    .exitOverride()
    .addHelpText("after", EXAMPLES);
  for (const create of [
    statusCommand,
    historyCommand,
    waitCommand,
    checkCommand,
    serveCommand,
    demoCommand,
    recordCommand,
  ]) {
    program.addCommand(create().copyInheritedSettings(program));
  }
  return program;
}

export async function run(args: readonly string[]): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") console.error(`holdup: cannot write the output: ${error.message}`);
    process.exit(error.code === "EPIPE" ? process.exitCode : COULD_NOT);
  });
  try {
    await createProgram().parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : COULD_NOT;
    if (error instanceof CommanderError) return;
    const { warn } = await import("./terminal.js");
    warn(messageOf(error));
    if (process.env.HOLDUP_DEBUG) console.error(error);
  }
}
