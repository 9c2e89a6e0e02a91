import { readFile } from "node:fs/promises";
import type { Authenticator } from "@kubernetes/client-node/dist/auth.js";
import { CredentialsError, describe } from "../errors.js";
import { type Issued, runExecPlugin } from "./exec-plugin.js";
import type { Account, Target } from "./kubeconfig.js";

export interface Credential {
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  /** Set where an exec plugin gave it. */
  readonly issued?: Issued;
}

interface PluginRun {
  readonly result: Promise<Issued>;
  readonly stop: AbortController;
  waiters: number;
}

/** The deprecated `auth-provider` entries, each loaded only for a user that has it. */
const AUTH_PROVIDERS = new Map<unknown, () => Promise<Authenticator>>([
  ["oidc", async () => new (await import("@kubernetes/client-node/dist/oidc_auth.js")).OpenIDConnectAuth()],
  ["gcp", async () => new (await import("@kubernetes/client-node/dist/gcp_auth.js")).GoogleCloudPlatformAuth()],
  ["azure", async () => new (await import("@kubernetes/client-node/dist/azure_auth.js")).AzureAuth()],
]);

/** What to present to the server now. Files are read for every request, so a rotation takes effect at once. */
export class Credentials {
  /** What the latest request used. */
  last: Credential | undefined;
  private issued: Issued | undefined;
  private run: PluginRun | undefined;
  private provider: Promise<Authenticator> | undefined;
  private providerTurn: Promise<unknown> = Promise.resolve();
  private readonly lastGood = new Map<string, string>();

  constructor(
    private target: Target,
    private readonly reload: () => Promise<Target>,
  ) {}

  certificateAuthority(): Promise<string | undefined> {
    const { caData, caFile } = this.target.cluster;
    return this.material("certificate authority", caData, caFile);
  }

  async current(signal: AbortSignal): Promise<Credential> {
    const { user } = this.target;
    const ca = await this.certificateAuthority();
    const cert = await this.material("client certificate", user.certData, user.certFile);
    const key = await this.material("client key", user.keyData, user.keyFile);
    const token = await this.token(user);
    const issued = user.exec && !token && !cert ? await this.fromPlugin(ca, signal) : undefined;
    const headers = headersFor(user, token ?? issued?.token);
    if (user.authProvider) await this.applyProvider(user, headers);
    this.last = { headers, ca, cert: cert ?? issued?.cert, key: key ?? issued?.key, issued };
    return this.last;
  }

  /** After a 401. Requests that were refused together renew once, because each names what it presented. */
  async refused(credential: Credential): Promise<void> {
    if (credential.issued === this.issued) this.issued = undefined;
    // A new login rewrites the kubeconfig. What it now holds for another server must not be sent to this one.
    const fresh = await this.reload().catch(() => this.target);
    if (fresh.cluster.server === this.target.cluster.server && !fresh.user.authProvider) this.target = fresh;
  }

  private async token({ token, tokenFile }: Account): Promise<string | undefined> {
    try {
      return (tokenFile ? await this.read("token", tokenFile) : token)?.trim() || undefined;
    } catch (error) {
      if (token) return token;
      throw error;
    }
  }

  private async material(what: string, base64?: string, file?: string): Promise<string | undefined> {
    if (base64) return Buffer.from(base64, "base64").toString();
    return file ? this.read(what, file) : undefined;
  }

  /** A file may be missing or empty for a moment while it is replaced. */
  private async read(what: string, file: string): Promise<string> {
    try {
      const content = await readFile(file, "utf8");
      if (!content.trim()) throw new Error("it is empty");
      this.lastGood.set(file, content);
      return content;
    } catch (error) {
      const content = this.lastGood.get(file);
      if (content === undefined) throw new CredentialsError(`Cannot read the ${what} in ${file}: ${describe(error)}`);
      return content;
    }
  }

  /** One plugin runs at a time, for as long as any request waits for it. */
  private async fromPlugin(ca: string | undefined, signal: AbortSignal): Promise<Issued> {
    signal.throwIfAborted();
    if (this.issued && this.issued.expiresAt > Date.now()) return this.issued;
    const run = (this.run ??= this.startPlugin(ca));
    const leave = (): void => {
      if (--run.waiters === 0) run.stop.abort();
    };
    run.waiters++;
    signal.addEventListener("abort", leave);
    return run.result.finally(() => {
      signal.removeEventListener("abort", leave);
      signal.throwIfAborted();
    });
  }

  private startPlugin(ca: string | undefined): PluginRun {
    const stop = new AbortController();
    const result = runExecPlugin(this.target, ca, stop.signal)
      .then((issued) => (this.issued = issued))
      .finally(() => (this.run = undefined));
    return { result, stop, waiters: 0 };
  }

  /** In turn, because a refresh token can be spent only once. */
  private async applyProvider(user: Account, headers: Record<string, string | string[]>): Promise<void> {
    const { name } = user.authProvider as { name?: string };
    const provider = (this.provider ??= AUTH_PROVIDERS.get(name)?.());
    if (!provider)
      throw new CredentialsError(`The auth-provider "${name ?? ""}" is not supported; use an exec plugin.`);
    const turn = this.providerTurn.then(async () => (await provider).applyAuthentication(user, { headers }));
    this.providerTurn = turn.catch(() => undefined);
    await turn.catch((error: unknown) => {
      throw new CredentialsError(`The auth-provider "${name ?? ""}" failed: ${describe(error)}`);
    });
  }
}

function headersFor(user: Account, token: string | undefined): Record<string, string | string[]> {
  const headers: Record<string, string | string[]> = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  else if (user.username) {
    headers.Authorization = `Basic ${Buffer.from(`${user.username}:${user.password ?? ""}`).toString("base64")}`;
  }
  if (user.impersonateUser) headers["Impersonate-User"] = user.impersonateUser;
  if (user.impersonateUid) headers["Impersonate-Uid"] = user.impersonateUid;
  if (user.impersonateGroups?.length) headers["Impersonate-Group"] = [...user.impersonateGroups];
  return headers;
}
