import { Command, Option } from "commander";
import { withFlags } from "../flags.js";

const HELP = `
--fail-on takes blocker types, causes and TYPE/CAUSE, and these words:
  default   an invalid pod spec or image name, which waiting cannot mend
  stuck     any blocker that has lasted for --stuck-after
  none      nothing, not even a failed Job, or a rollout that is paused or past its progress deadline

Examples:
  holdup wait deployment/web -n shop --timeout 5m
  holdup wait job/migrate                           until it has completed
  holdup wait pod/train --for succeeded --timeout never
  holdup wait sts/db --fail-on default,CrashLoop,NotFound

Exit codes: 0 ready or succeeded, 1 failed or timed out, 2 could not tell.`;

export function waitCommand(): Command {
  const command = new Command("wait")
    .description("Wait for a workload to be ready, and say what holds it up")
    .argument("<kind/name>", "a workload, controller or pod; it need not exist yet")
    .option("-n, --namespace <name>", "the default is the context's")
    .option("--timeout <duration>", "give up after this; 0 looks once, never has no limit", "10m")
    .option("--fail-on <blockers>", "end the wait early on these; repeatable", (value, before?: string[]) => [
      ...(before ?? []),
      ...value.split(","),
    ])
    .option("--settle <duration>", "how long every member must have been ready", "3s")
    .addOption(new Option("--for <goal>", "a Job must always succeed").choices(["ready", "succeeded"]).default("ready"))
    .addOption(
      new Option("-o, --output <format>", "with json, progress goes to standard error")
        .choices(["text", "json"])
        .default("text"),
    )
    .option("-q, --quiet", "print only the outcome");
  return withFlags(command, ["config", "kubeconfig", "context", "slowAfter", "stuckAfter", "logs"])
    .addHelpText("after", HELP)
    .action(async (target: string) => (await import("../run/wait.js")).wait(target, command));
}
