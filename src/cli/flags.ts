/** The options that can come from a flag, a `HOLDUP_*` variable or the configuration file, each declared once. */
import { type Command, Option } from "commander";
import { choose } from "../text/choices.js";
import { address, baseAddress, duration, durationOrNever, labelKey, namespaceName, wholeNumber } from "./values.js";
import { parseSelector } from "../text/selector.js";

export interface Flag<T> {
  readonly flag: string;
  readonly help: string;
  readonly parse: (text: string) => T;
  readonly fallback?: string;
  /** It may be repeated, or hold several values with commas between. */
  readonly many?: true;
}

const text = (value: string): string => value;
const yesOrNo = (value: string): boolean => choose(value, ["true", "false"]) === "true";

export const FLAGS = {
  config: { flag: "--config <file>", help: "YAML or JSON with any of these options as keys, and more", parse: text },
  kubeconfig: {
    flag: "--kubeconfig <file>",
    help: "the default is $KUBECONFIG, ~/.kube/config, or the pod's account",
    parse: text,
  },
  context: { flag: "--context <name>", help: "the kubeconfig's context to use", parse: text },
  namespace: { flag: "-n, --namespace <name>", help: "look only here; repeatable", parse: namespaceName, many: true },
  selector: {
    flag: "-l, --selector <labels>",
    help: "show only members whose labels match",
    parse: (value: string) => ({ text: value, matches: parseSelector(value) }),
  },
  from: {
    flag: "--from <file>",
    help: "read a recording or saved objects (a file, a folder, or -) in place of a cluster",
    parse: text,
  },
  slowAfter: {
    flag: "--slow-after <duration>",
    help: "how long a step may take before it is a blocker",
    parse: duration,
    fallback: "2m",
  },
  stuckAfter: {
    flag: "--stuck-after <duration>",
    help: "how long a member may be blocked before it is stuck",
    parse: durationOrNever,
    fallback: "5m",
  },
  label: {
    flag: "--label <key>",
    help: "a pod or namespace label to carry along, such as team; repeatable",
    parse: labelKey,
    many: true,
  },
  logs: {
    flag: "--logs",
    help: "read the end of a blocked container's log, to find its root cause",
    parse: yesOrNo,
  },
  listen: {
    flag: "--listen <host:port>",
    help: "where to serve; :PORT means all interfaces",
    parse: address,
    fallback: "127.0.0.1:9464",
  },
  externalUrl: {
    flag: "--external-url <url>",
    help: "where people open this daemon's page, for the links in alerts and Events",
    parse: baseAddress,
  },
  emitEvents: {
    flag: "--emit-events",
    help: "write a Kubernetes Event on each workload that becomes stuck or recovers",
    parse: yesOrNo,
  },
  stateFile: {
    flag: "--state-file <file>",
    help: "keep clocks, causes and incidents across restarts here",
    parse: text,
  },
  maxMemberSeries: {
    flag: "--max-member-series <count>",
    help: "the most members that get metrics of their own",
    parse: wholeNumber,
    fallback: "1000",
  },
  auth: {
    flag: "--auth <none|kubernetes>",
    help: "who may read",
    parse: (value: string) => choose(value, ["none", "kubernetes"]),
    fallback: "none",
  },
  tlsCert: {
    flag: "--tls-cert <file>",
    help: "serve HTTPS with this PEM certificate; reloaded when it changes",
    parse: text,
  },
  tlsKey: { flag: "--tls-key <file>", help: "the certificate's key", parse: text },
  logLevel: {
    flag: "--log-level <level>",
    help: "debug, info, warn, error or silent",
    parse: (value: string) => choose(value, ["debug", "info", "warn", "error", "silent"]),
    fallback: "info",
  },
} as const satisfies Record<string, Flag<unknown>>;

export type FlagName = keyof typeof FLAGS;
export const FLAG_NAMES = Object.keys(FLAGS) as readonly FlagName[];

export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** Adds flags to a command. They stay text until `resolveOptions` has weighed them against the other two sources. */
export function withFlags(command: Command, names: readonly FlagName[]): Command {
  for (const name of names) {
    const { flag, help, fallback, many }: Flag<unknown> = FLAGS[name];
    const option = new Option(flag, fallback ? `${help} (default: ${fallback})` : help);
    command.addOption(many ? option.argParser((value, before?: string[]) => [...(before ?? []), value]) : option);
  }
  return command;
}

/** Adds the flags that name a running daemon. `conflicts` are the options that mean nothing with one. */
export function withDaemonFlags(command: Command, conflicts: readonly string[]): Command {
  return command
    .addOption(new Option("--url <url>", "ask a running daemon").conflicts([...conflicts]))
    .addOption(new Option("--token <token>", "with --url: a Kubernetes bearer token").env("HOLDUP_TOKEN"))
    .option("--token-file <file>", "with --url: read the token from here")
    .option("--certificate-authority <file>", "with --url: trust this PEM certificate");
}

/** Call where no daemon is asked. kubectl has these flags too, and whoever types them out of habit must not be shown another account's view. */
export function refuseDaemonFlags(command: Command): void {
  const stray = ["token", "tokenFile", "certificateAuthority"].find(
    (name) => command.getOptionValueSource(name) === "cli",
  );
  if (stray)
    throw new Error(`--${kebabCase(stray)} goes with --url. A cluster's credentials come from the kubeconfig.`);
}
