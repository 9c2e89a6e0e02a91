import { Command, Option } from "commander";
import type { FormatName } from "../../check/subject.js";
import type { CheckFlags } from "../run/check.js";

const CHECK_FORMATS: readonly FormatName[] = ["kubernetes", "skypilot", "dask-gateway", "buildkite", "pod"];

const EXAMPLES = `
Examples:
  holdup check deployment.yaml
  helm template ./chart | holdup check -
  holdup check ~/.sky/config.yaml task.yaml       SkyPilot's layers, merged
  holdup check values.yaml pipeline.yml           Buildkite's controller patch, then each step's
  holdup check --partial fragment.yaml
  holdup check pod.yaml --patch gpu.yaml --print
  holdup check --server -n shop job.yaml          also quota, PodSecurity and webhooks

Exit codes: 0 no errors, 1 errors found, 2 could not check.`;

export function checkCommand(): Command {
  return new Command("check")
    .summary("find what would stop a pod from being created")
    .description(
      "Finds what would stop a pod from being created, before anything is submitted. Reads Kubernetes manifests " +
        "and the pod configuration of SkyPilot, dask-gateway and Buildkite.",
    )
    .argument("<file...>", "YAML or JSON files; - is standard input")
    .addOption(new Option("--as <format>", "read the files as this, in place of guessing").choices(CHECK_FORMATS))
    .option("--partial", "the pods are fragments: every field is optional, and one that is set must be valid")
    .option(
      "--patch <file>",
      "apply a strategic merge patch first (repeatable, in order)",
      (file: string, files: string[] | undefined) => [...(files ?? []), file],
    )
    .option("--print", "print the merged pods; the findings go to standard error")
    .option("--server", "also ask the cluster, with a dry run that creates nothing")
    .option("--strict", "exit 1 on warnings too")
    .addOption(new Option("-o, --output <format>", "output format").choices(["text", "json"]).default("text"))
    .option("--kubeconfig <file>", "kubeconfig file, for --server")
    .option("--context <name>", "kubeconfig context, for --server")
    .option("-n, --namespace <name>", "namespace of pods that name none, for --server")
    .addHelpText("after", EXAMPLES)
    .action(async (files: string[], flags: CheckFlags) => {
      const { runCheck } = await import("../run/check.js");
      process.exitCode = await runCheck(files, flags);
    });
}
