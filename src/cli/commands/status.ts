import { Command, Option } from "commander";
import { withDaemonFlags, withFlags } from "../flags.js";

const HELP = `
Examples:
  holdup status
  holdup status statefulset/db -n shop -o wide
  holdup status --url http://127.0.0.1:9464 --fail-if-stuck
  kubectl describe pod db-0 | holdup status --from -
  kubectl get pods,events,deploy,rs,sts,ds,jobs,cronjobs,svc,controllerrevisions,pvc,pv,sc,quota,nodes -A -o json | holdup status --from -`;

/** A daemon has its own source and thresholds. */
const NOT_WITH_URL = ["from", "now", "kubeconfig", "context", "slowAfter", "stuckAfter", "label", "logs"];

export function statusCommand(): Command {
  const shared = [
    "config",
    "kubeconfig",
    "context",
    "namespace",
    "selector",
    "from",
    "slowAfter",
    "stuckAfter",
    "label",
    "logs",
  ] as const;
  const command = withFlags(new Command("status"), shared)
    .description("Take one look at a cluster, a file or a daemon, and say what is held up")
    .argument("[kind/name]", "only this workload, controller or pod")
    .addOption(
      new Option("-A, --all-namespaces", "look everywhere, and fail if that is forbidden").conflicts("namespace"),
    )
    .option("--now <time>", "with --from: judge it at this time; the default is the newest in it");
  return withDaemonFlags(command, NOT_WITH_URL)
    .addOption(
      new Option("-o, --output <format>", "json has every member").choices(["table", "wide", "json"]).default("table"),
    )
    .option("--reason <reason>", "show only members with this root cause; repeatable", (value, before?: string[]) => [
      ...(before ?? []),
      value,
    ])
    .option("--all", "show healthy members too")
    .option("--fail-if-stuck", "exit with 1 if a member is stuck")
    .addHelpText("after", HELP)
    .action(async (target: string | undefined, _flags: unknown, command: Command) =>
      (await import("../run/status.js")).status(target, command),
    );
}
