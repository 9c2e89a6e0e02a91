/** Runs a kubeconfig's exec plugin through client-node, adding what kubectl does and client-node does not. */
import { type ChildProcess, spawn } from "node:child_process";
import { resolve } from "node:path";
import { ExecAuth } from "@kubernetes/client-node/dist/exec_auth.js";
import { CredentialsError, describe, fields } from "../errors.js";
import type { Target } from "./kubeconfig.js";

export interface Issued {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** In milliseconds. A credential without an expiry is used until the server refuses it. */
  readonly expiresAt: number;
}

interface ExecConfig {
  readonly command?: string;
  readonly apiVersion?: string;
  readonly installHint?: string;
  readonly interactiveMode?: string;
  readonly provideClusterInfo?: boolean;
}

/** Long enough to log in through a browser. */
const TIMEOUT_MS = 120_000;

export async function runExecPlugin(target: Target, ca: string | undefined, signal: AbortSignal): Promise<Issued> {
  const { user } = target;
  const config = user.exec as ExecConfig;
  const interactive = process.stdin.isTTY && config.interactiveMode !== "Never";
  const KUBERNETES_EXEC_INFO = execInfo(target, config, ca, interactive);
  let child: ChildProcess | undefined;
  const execFn = (command: string, args: string[] | null, options: { env?: NodeJS.ProcessEnv }): ChildProcess => {
    child = spawn(/[\\/]/.test(command) ? resolve(user.folder ?? "", command) : command, args ?? [], {
      env: { ...(options.env ?? process.env), KUBERNETES_EXEC_INFO },
      stdio: [interactive ? "inherit" : "ignore", "pipe", "pipe"],
    });
    // A plugin prints its login prompt there.
    if (interactive) child.stderr?.pipe(process.stderr, { end: false });
    return child;
  };
  const stop = (): void => {
    child?.kill("SIGKILL");
    // A plugin's own children may hold the pipes open.
    child?.stdout?.destroy();
    child?.stderr?.destroy();
  };
  const timer = setTimeout(stop, TIMEOUT_MS);
  signal.addEventListener("abort", stop);
  // The cache is the only place where ExecAuth leaves the expiry.
  const tokenCache: Record<string, unknown> = {};
  try {
    signal.throwIfAborted();
    const auth = new ExecAuth();
    Object.assign(auth, { execFn, tokenCache });
    await auth.applyAuthentication({ name: "user", exec: config }, {});
    return issuedBy(fields(fields(tokenCache.user).status));
  } catch (error) {
    const why = child?.killed ? `it did not finish in ${TIMEOUT_MS / 1000} s` : explain(error, config);
    throw new CredentialsError(`The kubeconfig's exec plugin ${config.command ?? ""} failed: ${why}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}

function execInfo({ cluster }: Target, config: ExecConfig, ca: string | undefined, interactive: boolean): string {
  const about = {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster.proxyUrl,
  };
  // isTTY is undefined, not false, for a pipe.
  const spec = { interactive: interactive || false, cluster: config.provideClusterInfo ? about : undefined };
  return JSON.stringify({ apiVersion: config.apiVersion, kind: "ExecCredential", spec });
}

function issuedBy(status: Readonly<Record<string, unknown>>): Issued {
  const [token, cert, key, expiry] = ["token", "clientCertificateData", "clientKeyData", "expirationTimestamp"].map(
    (name) => (typeof status[name] === "string" && status[name] ? status[name] : undefined),
  );
  if (!token && !(cert && key)) throw new Error("it gave neither a token nor a certificate and key");
  return { token, cert, key, expiresAt: Date.parse(expiry ?? "") || Infinity };
}

function explain(error: unknown, config: ExecConfig): string {
  if (fields(error).code === "ENOENT")
    return `it is not installed or not on the PATH. ${config.installHint ?? ""}`.trim();
  // These errors quote the output, which may hold a token.
  if (error instanceof SyntaxError || error instanceof TypeError) return "it did not print an ExecCredential";
  return describe(error).trim() || "it exited with an error and said nothing";
}
