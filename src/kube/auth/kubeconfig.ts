/**
 * Finds the cluster and user as kubectl does. The entries are read by client-node, but not through its `KubeConfig`
 * class: that module imports the whole generated API (80 MiB), and merges files by other rules than kubectl's.
 */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { type Cluster, type Context, type User } from "@kubernetes/client-node/dist/config_types.js";
import { newClusters, newContexts, newUsers } from "@kubernetes/client-node/dist/config_types.js";
import { decodeText } from "../../text/encoding.js";
import { describe, fields, KubeconfigError, NoKubeconfigError } from "../errors.js";

export interface ConnectOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** Stands in for `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** Stands in for the folder where a pod's service account is mounted. */
  readonly serviceAccountFolder?: string;
}

/** With what client-node does not read. */
export interface Account extends User {
  readonly tokenFile?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  /** Where the kubeconfig is, which a relative exec command starts from. */
  readonly folder?: string;
}

export interface Target {
  /** Absent inside a pod. */
  readonly context?: string;
  readonly cluster: Cluster;
  readonly user: Account;
  readonly namespace: string;
}

interface Entries {
  readonly current?: string;
  readonly clusters: readonly Cluster[];
  readonly users: readonly Account[];
  readonly contexts: readonly Context[];
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const SKIP_INVALID = { onInvalidEntry: "filter" } as const;

export async function findTarget(options: ConnectOptions): Promise<Target> {
  const files = filesToRead(options);
  const all = await Promise.all(files.map(readEntries));
  // Where several files set the same thing, the first wins.
  const merged: Entries = {
    current: options.context || all.find((entries) => entries.current)?.current,
    clusters: all.flatMap((entries) => entries.clusters),
    users: all.flatMap((entries) => entries.users),
    contexts: all.flatMap((entries) => entries.contexts),
  };
  if (merged.current || merged.contexts.length > 0 || merged.clusters.length > 0 || options.kubeconfig) {
    return choose(merged, files.join(", ") || "any kubeconfig");
  }
  const inCluster = await serviceAccount(options);
  if (inCluster) return inCluster;
  throw new NoKubeconfigError(
    "No Kubernetes configuration was found. Pass --kubeconfig FILE, set KUBECONFIG, create ~/.kube/config, " +
      "or run in a pod with a service account.",
  );
}

function filesToRead({ kubeconfig, env = process.env }: ConnectOptions): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = (env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  if (listed.length === 0) return [join(env.HOME ?? homedir(), ".kube", "config")].filter(existsSync);
  const present = listed.filter(existsSync);
  if (present.length > 0) return present;
  throw new KubeconfigError(`KUBECONFIG names ${listed.join(", ")}, which does not exist. Correct it or unset it.`);
}

async function readEntries(file: string): Promise<Entries> {
  const config = await parseFile(file);
  const folder = dirname(resolve(file));
  const path = (written: unknown): string | undefined => (isText(written) ? resolve(folder, written) : undefined);
  const accounts = (entry: unknown): Account[] => {
    const written = fields(fields(entry).user);
    const groups = written["as-groups"];
    return newUsers([entry], SKIP_INVALID).map((user) => ({
      ...user,
      certFile: path(user.certFile),
      keyFile: path(user.keyFile),
      tokenFile: path(written.tokenFile),
      impersonateUid: isText(written["as-uid"]) ? written["as-uid"] : undefined,
      impersonateGroups: Array.isArray(groups) ? groups.filter(isText) : undefined,
      folder,
    }));
  };
  return {
    current: isText(config["current-context"]) ? config["current-context"] : undefined,
    clusters: newClusters(config.clusters, SKIP_INVALID).map((cluster) => ({
      ...cluster,
      caFile: path(cluster.caFile),
    })),
    users: Array.isArray(config.users) ? config.users.flatMap(accounts) : [],
    contexts: newContexts(config.contexts, SKIP_INVALID),
  };
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

async function parseFile(file: string): Promise<Readonly<Record<string, unknown>>> {
  const { parseDocument } = await import("yaml");
  let config: unknown;
  try {
    // Go's YAML takes a repeated key, and an unquoted name made of digits as text.
    const document = parseDocument(decodeText(await readFile(file)), { uniqueKeys: false, merge: true });
    const problem = document.errors.find((error) => error.code !== "MULTIPLE_DOCS");
    if (problem) throw problem;
    config = document.toJS({ reviver: (_, value) => (typeof value === "number" ? String(value) : value) });
  } catch (error) {
    // The lines after the first quote the file, and so perhaps a token.
    const why = fields(error).code === "ENOENT" ? "there is no such file" : describe(error).replace(/:?\n[^]*/, "");
    throw new KubeconfigError(`Cannot read the kubeconfig ${file}: ${why}.`);
  }
  if (config !== null && (typeof config !== "object" || Array.isArray(config))) {
    throw new KubeconfigError(`${file} is not a kubeconfig: expected a mapping with clusters, users and contexts.`);
  }
  return fields(config);
}

function choose({ current, clusters, users, contexts }: Entries, files: string): Target {
  const context = contexts.find(({ name }) => name === current);
  if (!context) {
    const problem = current ? `There is no context "${current}" in ${files}` : `No current context is set in ${files}`;
    const names = contexts.map(({ name }) => name).join(", ");
    throw new KubeconfigError(`${problem}. ${names ? `Pass --context with one of: ${names}.` : "None is defined."}`);
  }
  const lacks = (what: string): Error =>
    new KubeconfigError(`The context "${context.name}" names ${what} in ${files}.`);
  const cluster = clusters.find(({ name }) => name === context.cluster);
  if (!cluster) throw lacks(`the cluster "${context.cluster}", which has no entry with a server`);
  const user = context.user ? users.find(({ name }) => name === context.user) : { name: "" };
  if (!user) throw lacks(`the user "${context.user}", which has no entry`);
  return { context: context.name, cluster, user, namespace: context.namespace ?? "default" };
}

async function serviceAccount(options: ConnectOptions): Promise<Target | undefined> {
  const { env = process.env, serviceAccountFolder: folder = SERVICE_ACCOUNT } = options;
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = env;
  const tokenFile = join(folder, "token");
  if (!host || !existsSync(tokenFile)) return undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const namespace = await readFile(join(folder, "namespace"), "utf8").catch(() => "");
  return {
    cluster: { name: "in-cluster", server, caFile: join(folder, "ca.crt"), skipTLSVerify: false },
    user: { name: "service-account", tokenFile },
    namespace: namespace.trim() || "default",
  };
}
