/** Asks a running daemon, for the commands that take `--url`. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import * as http from "node:http";
import * as https from "node:https";
import { text } from "node:stream/consumers";
import type { ConnectionOptions } from "node:tls";
import type {
  CulpritsAnswer,
  Freshness,
  MemberDetail,
  StatusAnswer,
  Workload,
  WorkloadsAnswer,
} from "../model/answers.js";
import type { IncidentsAnswer, Startup } from "../model/history.js";
import { decodeText } from "../text/encoding.js";
import { Trust } from "../kube/http/trust.js";
import { messageOf } from "../model/errors.js";
import { type Query, queryString } from "../text/query-string.js";

const TIMEOUT_SECONDS = 30;

export interface RemoteFlags {
  readonly url: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly certificateAuthority?: string;
}

export interface Answers {
  readonly members: StatusAnswer;
  readonly workloads: WorkloadsAnswer;
  readonly culprits: CulpritsAnswer;
  readonly incidents: IncidentsAnswer;
}

export type MemberAnswer = Freshness & MemberDetail;
/** A daemon of an earlier release leaves out `startup`. */
export type WorkloadAnswer = Freshness & Workload & { readonly startup?: Startup | null };

interface Reply {
  readonly status: number;
  /** Absent where the body is not JSON. */
  readonly answer?: Readonly<Record<string, unknown>>;
}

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

function whyUnreachable(url: URL, error: unknown, seconds: number): string {
  const { code } = error as NodeJS.ErrnoException;
  const message = messageOf(error);
  if (code === "ABORT_ERR") return `no answer came in ${seconds} seconds.`;
  if (code === "EPROTO") return "it does not speak TLS. Try http://.";
  if (code === "ECONNRESET" && url.protocol === "http:") return `${message}. If it serves TLS, use https://.`;
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") return `${message}. Use a name that the certificate has.`;
  if (/self.signed|issuer|verify/i.test(message)) return `${message}. Name its issuer with --certificate-authority.`;
  return `${message}. Is holdup serve running there?`;
}

async function get(url: URL, options: https.RequestOptions, seconds: number): Promise<Reply> {
  try {
    const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const request = (url.protocol === "https:" ? https : http).get(url, { ...options, signal });
    const [response] = (await once(request, "response")) as [http.IncomingMessage];
    return { status: response.statusCode ?? 0, answer: parseAnswer(await text(response)) };
  } catch (cause) {
    throw new Error(`${url.origin} cannot be reached: ${whyUnreachable(url, cause, seconds)}`, { cause });
  }
}

function parseAnswer(body: string): Reply["answer"] {
  try {
    return (JSON.parse(body) as Record<string, unknown> | null) ?? undefined;
  } catch {
    return undefined;
  }
}

function refusal({ origin }: URL, route: keyof Answers, { status, answer }: Reply): Error {
  const detail = answer?.detail;
  if (typeof detail !== "string")
    return new Error(`${origin} does not answer as holdup does (HTTP ${status}). Check --url.`);
  // A daemon's 404 lists the routes that it has. If this one is among them, it is the path in --url that is wrong.
  if (status === 404 && route === "incidents" && detail.includes("/members") && !detail.includes("/incidents"))
    return new Error(`The daemon at ${origin} is of an earlier release, which keeps no incidents. Upgrade it.`);
  return new Error(`${origin} says: ${detail}${status === 401 ? " Use --token-file or HOLDUP_TOKEN." : ""}`);
}

export interface DaemonClient {
  /** One page of a list. */
  list<Route extends keyof Answers>(route: Route, query: Query): Promise<Answers[Route]>;
  /** These two give undefined where there is none. */
  member(namespace: string, name: string): Promise<MemberAnswer | undefined>;
  workload(namespace: string, kind: string, name: string): Promise<WorkloadAnswer | undefined>;
}

/** `seconds` is how long each request may take. */
export async function openDaemon(
  flags: RemoteFlags,
  seconds = TIMEOUT_SECONDS,
): Promise<DaemonClient & Pick<URL, "origin">> {
  const base = baseUrl(flags.url);
  const options = await credentials(flags, base);

  async function one<Answer>(route: keyof Answers, ...path: readonly string[]): Promise<Answer | undefined> {
    // In a URL these would lead to another route.
    if (path.some((part) => /^\.{0,2}$/.test(part))) return undefined;
    const reply = await get(new URL([route, ...path].map(encodeURIComponent).join("/"), base), options, seconds);
    if (reply.status === 200 && typeof reply.answer?.name === "string") return reply.answer as Answer;
    if (reply.status === 404 && typeof reply.answer?.detail === "string") return undefined;
    throw refusal(base, route, reply);
  }

  return {
    origin: base.origin,
    async list<Route extends keyof Answers>(route: Route, query: Query) {
      const url = new URL(route, base);
      url.search = queryString(query);
      const reply = await get(url, options, seconds);
      if (reply.status !== 200 || !Array.isArray(reply.answer?.[route])) throw refusal(base, route, reply);
      return reply.answer as unknown as Answers[Route];
    },
    member: (...path) => one("members", ...path),
    workload: (...path) => one("workloads", ...path),
  };
}
