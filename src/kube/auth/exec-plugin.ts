/** Runs a kubeconfig's exec plugin. client-node's runner hides a plugin's prompts, and tells it nothing of the cluster. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { dirname, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { CredentialsError, describe, fields } from "../errors.js";
import { isTrue, type Target, textOf } from "./kubeconfig.js";

export interface Issued {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** In milliseconds. A credential without an expiry is used until the server refuses it. */
  readonly expiresAt: number;
}

export interface PluginOptions {
  readonly ca: string | undefined;
  readonly signal: AbortSignal;
  /** Gets the plugin's standard error as it comes, such as a login URL, unless the plugin has the terminal. */
  readonly onOutput: (text: string) => void;
}

interface ExecConfig {
  readonly command?: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value?: string | null }[] | null;
  readonly apiVersion?: string;
  readonly installHint?: string;
  readonly interactiveMode?: string;
  readonly provideClusterInfo?: unknown;
}

/** Long enough to log in through a browser. */
const TIMEOUT_MS = 120_000;
/** How long a plugin's standard error may take to drain after it has exited. */
const DRAIN_MS = 200;
/** How much of the end of its standard error an error quotes. */
const MAX_QUOTED = 4000;

export async function runExecPlugin(target: Target, { ca, signal, onOutput }: PluginOptions): Promise<Issued> {
  const config = target.user.exec as ExecConfig;
  let child: ChildProcess | undefined;
  const stop = (): void => {
    child?.kill("SIGKILL");
    // A plugin's own children may hold the pipe open.
    child?.stdout?.destroy();
  };
  const timer = setTimeout(stop, TIMEOUT_MS);
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    child = start(target, config, ca);
    return await issuedBy(await outputOf(child, onOutput));
  } catch (error) {
    const why = child?.killed ? `it did not finish in ${TIMEOUT_MS / 1000} s` : explain(error, config);
    throw new CredentialsError(`The kubeconfig's exec plugin ${config.command ?? ""} failed: ${why}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}

function start(target: Target, config: ExecConfig, ca: string | undefined): ChildProcess {
  const { command, args, env } = config;
  if (!command) throw new Error("it has no command");
  // isTTY is undefined, not false, for a pipe.
  const interactive = (process.stdin.isTTY && config.interactiveMode !== "Never") || false;
  return spawn(/[\\/]/.test(command) ? resolve(dirname(target.user.file ?? ""), command) : command, args ?? [], {
    env: {
      ...process.env,
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value ?? ""])),
      KUBERNETES_EXEC_INFO: execInfo(target, config, ca, interactive),
    },
    stdio: interactive ? ["inherit", "pipe", "inherit"] : ["ignore", "pipe", "pipe"],
  });
}

/** It does not wait for standard error to close, since a browser that the plugin opened keeps it for hours. */
async function outputOf(child: ChildProcess, onOutput: (text: string) => void): Promise<string> {
  const [stdout, stderr] = [child.stdout as Socket, child.stderr as Socket | null];
  let said = "";
  stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    said = (said + chunk).slice(-MAX_QUOTED);
    onOutput(chunk);
  });
  const drained = new Promise((resolve) => stderr?.on("close", resolve));
  const printed = text(stdout).catch(() => "");
  try {
    await once(child, "exit");
    if (child.exitCode === 0) return await printed;
    await Promise.race([drained, delay(DRAIN_MS)]);
    throw new Error(said);
  } finally {
    stdout.destroy();
    if (stderr?.destroyed === false) stderr.unref();
  }
}

function execInfo({ cluster }: Target, config: ExecConfig, ca: string | undefined, interactive: boolean): string {
  const about = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
    "disable-compression": cluster.disableCompression || undefined,
    config: cluster.execConfig ?? null,
  };
  const spec = { interactive, cluster: isTrue(config.provideClusterInfo) ? about : undefined };
  return JSON.stringify({ apiVersion: config.apiVersion, kind: "ExecCredential", spec });
}

/** kubectl takes YAML as well as JSON. No error quotes the output, which may hold a token. */
async function issuedBy(output: string): Promise<Issued> {
  const document = (await import("./yaml.js")).parseDocument(output, { uniqueKeys: false });
  const { status } = fields(document.errors.length === 0 && document.toJS());
  if (!status) throw new Error("it did not print an ExecCredential");
  const [token, cert, key, expiry] = ["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"].map(
    (name) => textOf(fields(status)[name]),
  );
  if (!token && !(cert && key)) throw new Error("it gave neither a token nor a certificate and key");
  return { token, cert, key, expiresAt: Date.parse(expiry ?? "") || Infinity };
}

function explain(error: unknown, config: ExecConfig): string {
  if (fields(error).code === "ENOENT")
    return `it is not installed or not on the PATH. ${config.installHint ?? ""}`.trim();
  return describe(error).trim() || "it exited with an error";
}
