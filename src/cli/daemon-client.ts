/** Asks a running daemon, for the commands that take `--url`. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import type { ConnectionOptions } from "node:tls";
import type { CulpritsAnswer, StatusAnswer, WorkloadsAnswer } from "../model/answers.js";
import type { IncidentsAnswer } from "../model/history.js";
import { decodeText } from "../text/encoding.js";
import { Trust } from "../kube/http/trust.js";
import { messageOf } from "../model/errors.js";

const TIMEOUT_SECONDS = 30;

export interface RemoteFlags {
  readonly url: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly certificateAuthority?: string;
}

interface Answers {
  readonly members: StatusAnswer;
  readonly workloads: WorkloadsAnswer;
  readonly culprits: CulpritsAnswer;
  readonly incidents: IncidentsAnswer;
}

type Query = Readonly<Record<string, string | undefined>>;

async function readOption(flag: string, path: string | undefined): Promise<string | undefined> {
  try {
    return path === undefined ? undefined : decodeText(await readFile(path));
  } catch (cause) {
    throw new Error(`${flag} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

async function credentials(flags: RemoteFlags, { protocol }: URL): Promise<https.RequestOptions & ConnectionOptions> {
  const token = ((await readOption("--token-file", flags.tokenFile)) ?? flags.token)?.trim();
  if (token && /[^!-~]/.test(token))
    throw new Error("The token must be one word, as `kubectl create token` prints it, with nothing around it.");
  const ca = await readOption("--certificate-authority", flags.certificateAuthority);
  if (ca?.includes("-----BEGIN CERTIFICATE-----") === false)
    throw new Error("--certificate-authority is not a PEM certificate. One from a Secret needs base64 -d first.");
  const secureContext = protocol === "https:" ? new Trust(process.env).contextFor({ ca }) : undefined;
  return { secureContext, headers: token ? { Authorization: `Bearer ${token}` } : {} };
}

/** Takes the address as people give it: with or without a scheme, a path prefix or `/members`. */
function baseUrl(address: string): URL {
  const full = address.includes("://") ? address : `http://${address}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error("--url is not an address such as http://127.0.0.1:9464.");
  if (url.search) throw new Error("--url takes no query. Narrow the answer with -n, -l or KIND/NAME.");
  url.pathname = `${url.pathname.replace(/\/(members\/?)?$/, "")}/`;
  return url;
}

function whyUnreachable(url: URL, error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  const message = messageOf(error);
  if (code === "ABORT_ERR") return `no answer came in ${TIMEOUT_SECONDS} seconds.`;
  if (code === "EPROTO") return "it does not speak TLS. Try http://.";
  if (code === "ECONNRESET" && url.protocol === "http:") return `${message}. If it serves TLS, use https://.`;
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return `${message}. Use a name that the certificate has.`;
  if (/self.signed|issuer|verify/i.test(message)) return `${message}. Name its issuer with --certificate-authority.`;
  return `${message}. Is holdup serve running there?`;
}

async function get<Route extends keyof Answers>(
  base: URL,
  options: https.RequestOptions,
  route: Route,
  query: Query,
): Promise<Answers[Route]> {
  const url = new URL(route, base);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  let status: number | undefined;
  let body: string;
  try {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const request = (url.protocol === "https:" ? https : http).get(url, { ...options, signal });
    const [response] = (await once(request, "response")) as [http.IncomingMessage];
    [status, body] = [response.statusCode, await text(response)];
  } catch (cause) {
    throw new Error(`${url.origin} cannot be reached: ${whyUnreachable(url, cause)}`, { cause });
  }
  const answer = parseAnswer(body);
  if (status === 200 && Array.isArray(answer?.[route])) return answer as unknown as Answers[Route];
  if (typeof answer?.detail !== "string")
    throw new Error(`${url.origin} does not answer as holdup does (HTTP ${status ?? 0}). Check --url.`);
  throw new Error(`${url.origin} says: ${answer.detail}${status === 401 ? " Use --token-file or HOLDUP_TOKEN." : ""}`);
}

function parseAnswer(body: string): Readonly<Record<string, unknown>> | undefined {
  try {
    return (JSON.parse(body) as Record<string, unknown> | null) ?? undefined;
  } catch {
    return undefined;
  }
}

export interface DaemonClient {
  /** One page of a list. */
  list<Route extends keyof Answers>(route: Route, query: Query): Promise<Answers[Route]>;
}

export async function openDaemon(flags: RemoteFlags): Promise<DaemonClient> {
  const base = baseUrl(flags.url);
  const options = await credentials(flags, base);
  return { list: (route, query) => get(base, options, route, query) };
}
