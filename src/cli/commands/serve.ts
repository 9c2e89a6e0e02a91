import { Command } from "commander";
import { FLAG_NAMES, withFlags } from "../flags.js";
import { keepHeapSmall } from "../heap.js";

const SERVE_HELP = `
Each option is also a variable (--slow-after is HOLDUP_SLOW_AFTER) and a key in the --config file.

Examples:
  holdup serve
  holdup serve -n shop -n search --stuck-after 10m
  holdup serve --listen :9464 --label team --state-file /var/lib/holdup/state.jsonl
  curl 'localhost:9464/members?stuck=true&format=table'`;

export function serveCommand(): Command {
  return withFlags(new Command("serve"), FLAG_NAMES)
    .description("Watch a cluster, and serve what holds its members up as JSON, metrics and a page")
    .addHelpText("after", SERVE_HELP)
    .action(async (_flags: unknown, command: Command) => {
      // Before the daemon's code is loaded, which would grow the nursery for good.
      keepHeapSmall();
      await (await import("../run/serve.js")).serve(command);
    });
}

export function demoCommand(): Command {
  return withFlags(new Command("demo"), ["listen", "slowAfter", "stuckAfter", "logLevel"])
    .description("Serve a bundled recording of a real cluster full of stuck workloads")
    .addHelpText("after", "\nExamples:\n  holdup demo\n  holdup demo --listen 127.0.0.1:8080")
    .action(async (_flags: unknown, command: Command) => (await import("../run/demo.js")).demo(command));
}
