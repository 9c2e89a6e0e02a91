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
import { isPlainHttp } from "../http/server-url.js";
import { describe, fields, KubeconfigError, NoKubeconfigError } from "../errors.js";

export interface ConnectOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  /** Stands in for `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** Stands in for the folder where a pod's service account is mounted. */
  readonly serviceAccountFolder?: string;
  /** Gets what an exec plugin prints on standard error. The default is to pass it on there. */
  readonly onPluginOutput?: (text: string) => void;
  /** Told when renewed tokens cannot be saved. */
  readonly onWarning?: (message: string) => void;
}

/** With what client-node does not read. */
export interface Account extends User {
  readonly tokenFile?: string;
  readonly impersonateUid?: string;
  readonly impersonateGroups?: readonly string[];
  readonly impersonateExtra?: Readonly<Record<string, readonly string[]>>;
  /** The kubeconfig that has this entry. A relative exec command starts from its folder. */
  readonly file?: string;
}

/** With what client-node does not read. */
export interface Endpoint extends Cluster {
  readonly disableCompression?: boolean;
  /** The extension that is meant for exec plugins. */
  readonly execConfig?: unknown;
}

export interface Target {
  /** Absent inside a pod. */
  readonly context?: string;
  readonly cluster: Endpoint;
  readonly user: Account;
  readonly namespace: string;
}

interface Entries {
  readonly current?: string;
  readonly clusters: readonly Endpoint[];
  readonly users: readonly Account[];
  readonly contexts: readonly Context[];
}

/** The pod that holdup runs in. */
interface Pod {
  readonly server: string;
  /** Where its service account is mounted. */
  readonly folder: string;
  readonly namespace: string | undefined;
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
const EXEC_EXTENSION = "client.authentication.k8s.io/exec";
const SKIP_INVALID = { onInvalidEntry: "filter" } as const;
/** A generated kubeconfig may have an alias for each of thousands of clusters. The parser's own limit is 100. */
export const MAX_ALIASES = 100_000;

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
    return choose(merged, files.join(", ") || "any kubeconfig", await ownNamespace(options));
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
  const { config, typed } = await parseFile(file);
  const folder = dirname(resolve(file));
  const path = (written: unknown): string | undefined => (isText(written) ? resolve(folder, written) : undefined);
  const accounts = (entry: unknown): Account[] => {
    const written = fields(fields(entry).user);
    const extra = Object.entries(fields(written["as-user-extra"]));
    return newUsers([entry], SKIP_INVALID).map((user) => ({
      ...user,
      certFile: path(user.certFile),
      keyFile: path(user.keyFile),
      tokenFile: path(written.tokenFile),
      impersonateUid: textOf(written["as-uid"]),
      impersonateGroups: listOf(written["as-groups"]).filter(isText),
      impersonateExtra: Object.fromEntries(extra.map(([key, values]) => [key, listOf(values).filter(isText)])),
      file: resolve(file),
    }));
  };
  const endpoints = (entry: unknown, index: number): Endpoint[] => {
    const written = fields(fields(listOf(typed.clusters)[index]).cluster);
    const extensions = listOf(written.extensions).map(fields);
    return newClusters([entry], SKIP_INVALID).map((cluster) => ({
      ...cluster,
      caFile: path(cluster.caFile),
      skipTLSVerify: isTrue(written["insecure-skip-tls-verify"]),
      disableCompression: isTrue(written["disable-compression"]),
      execConfig: extensions.find(({ name }) => name === EXEC_EXTENSION)?.extension,
    }));
  };
  return {
    current: textOf(config["current-context"]),
    clusters: listOf(config.clusters).flatMap(endpoints),
    users: listOf(config.users).flatMap(accounts),
    contexts: newContexts(config.contexts, SKIP_INVALID),
  };
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
export const textOf = (value: unknown): string | undefined => (isText(value) ? value : undefined);
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

/** Go reads YAML 1.1, which has more words for it. */
export const isTrue = (value: unknown): boolean => value === true || (isText(value) && /^(?:y|yes|on)$/i.test(value));

/** In `config` numbers and `!!binary` values have become text. In `typed` they have not. */
async function parseFile(file: string): Promise<Record<"config" | "typed", Readonly<Record<string, unknown>>>> {
  const { parseDocument } = await import("./yaml.js");
  let config: unknown, typed: unknown;
  try {
    // Go's YAML takes a repeated key, and an unquoted name made of digits as text.
    const document = parseDocument(decodeText(await readFile(file)), { uniqueKeys: false, merge: true });
    const problem = document.errors.find((error) => error.code !== "MULTIPLE_DOCS");
    if (problem) throw problem;
    typed = document.toJS({ maxAliasCount: MAX_ALIASES });
    const reviver = (_: unknown, value: unknown): unknown =>
      typeof value === "number" || Buffer.isBuffer(value) ? String(value) : value;
    config = document.toJS({ maxAliasCount: MAX_ALIASES, reviver });
  } catch (error) {
    // The lines after the first quote the file, and so perhaps a token.
    const why = fields(error).code === "ENOENT" ? "there is no such file" : describe(error).replace(/:?\n[^]*/, "");
    throw new KubeconfigError(`Cannot read the kubeconfig ${file}: ${why}.`);
  }
  if (config !== null && (typeof config !== "object" || Array.isArray(config))) {
    throw new KubeconfigError(`${file} is not a kubeconfig: expected a mapping with clusters, users and contexts.`);
  }
  return { config: fields(config), typed: fields(typed) };
}

function choose({ current, clusters, users, contexts }: Entries, files: string, fallbackNamespace: string): Target {
  const context = contexts.find(({ name }) => name === current);
  if (!context) {
    const problem = current ? `There is no context "${current}" in ${files}` : `No current context is set in ${files}`;
    const names = contexts.map(({ name }) => name).join(", ");
    throw new KubeconfigError(`${problem}. ${names ? `Pass --context with one of: ${names}.` : "None is defined."}`);
  }
  const lacks = (what: string): Error =>
    new KubeconfigError(`The context "${context.name}" names ${what} in ${files}.`);
  const written = clusters.find(({ name }) => name === context.cluster);
  if (!written) throw lacks(`the cluster "${context.cluster}", which has no entry with a server`);
  const entry = users.find(({ name }) => name === context.user);
  const cluster = meansPlainHttp(written, entry) ? { ...written, server: `http://${written.server}` } : written;
  // A server on plain HTTP, such as `kubectl proxy`, needs no user.
  const nobody = !context.user || isPlainHttp(cluster) ? { name: "" } : undefined;
  const user = entry ?? nobody;
  if (!user) throw lacks(`the user "${context.user}", which has no entry`);
  return { context: context.name, cluster, user, namespace: context.namespace ?? fallbackNamespace };
}

/** A bare `host:port` is plain HTTP to kubectl. With credentials, settings for TLS or its port, it cannot be meant so. */
function meansPlainHttp({ server, caData, caFile, skipTLSVerify, tlsServerName }: Cluster, user?: Account): boolean {
  const { token, tokenFile, username, certData, certFile } = user ?? {};
  const signs: unknown[] = [
    caData,
    caFile,
    skipTLSVerify,
    tlsServerName,
    token,
    tokenFile,
    username,
    certData,
    certFile,
  ];
  return /^[^/@]+:\d+(?<!443)$/.test(server) && !signs.some(Boolean) && !user?.exec && !user?.authProvider;
}

function podOf({ env = process.env, serviceAccountFolder: folder = SERVICE_ACCOUNT }: ConnectOptions): Pod | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443", POD_NAMESPACE: namespace } = env;
  if (!host || !existsSync(join(folder, "token"))) return undefined;
  return { server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`, folder, namespace };
}

/** In a pod, kubectl defaults to the pod's namespace, even with a kubeconfig. */
async function ownNamespace(options: ConnectOptions): Promise<string> {
  const pod = podOf(options);
  const namespace = pod && (pod.namespace || (await readFile(join(pod.folder, "namespace"), "utf8").catch(() => "")));
  return namespace?.trim() || "default";
}

async function serviceAccount(options: ConnectOptions): Promise<Target | undefined> {
  const pod = podOf(options);
  if (!pod) return undefined;
  return {
    cluster: { name: "in-cluster", server: pod.server, caFile: join(pod.folder, "ca.crt"), skipTLSVerify: false },
    user: { name: "service-account", tokenFile: join(pod.folder, "token") },
    namespace: await ownNamespace(options),
  };
}
