/** Finds the host and port that a program failed to reach, or waits for. */
import { isIP } from "node:net";

export interface Address {
  readonly host?: string;
  readonly port?: number;
}

/** A whole word, so never the end of a login or of a path, nor the start of a login. */
const HOST = String.raw`(?<![\w.%$-])(?<host>\[[\da-f:.]{2,45}\]|[a-z\d][\w.-]{0,252})(?![\w@%-]|\.\w|:[^\s@/]{0,128}@)`;
const PORT = String.raw`(?<port>\d{1,5})(?![\w@]|\.\d)`;
const MAYBE_PORT = `(?::${PORT})?`;
const Q = String.raw`\\?['"\x60]?`;

/** Wordings in which the word can be nothing but a host. The first that matches decides. */
const CERTAIN = [
  // urllib3.
  String.raw`\bhost='${HOST}', port=${PORT}`,
  // Names that were not resolved.
  String.raw`\blookup ${HOST}(?: on |: )`,
  String.raw`\b(?:ENOTFOUND|EAI_AGAIN|getaddrinfo for|server can't find) ${HOST}`,
  String.raw`UnknownHostException: (?:(?:failed|unable) to resolve |no such host is known \()?${Q}${HOST}${Q}(?:$|[:)]| after)`,
  String.raw`(?:host name|bad address|server host|resolve(?: host| address| host address)?|in (?:upstream|resolver)) \\?['"\x60‘]${HOST}${MAYBE_PORT}`,
  String.raw`(?:resolve host:|unknown host|resolution failed for|resolve server|lookup failed for host) ${Q}${HOST}${MAYBE_PORT}`,
  // libpq, MySQL's clients and Java's sockets.
  String.raw`server at \\?"${HOST}\\?"(?: \([^)]{1,64}\))?, port ${PORT}`,
  String.raw`\(host=${HOST}\)\(port=${PORT}`,
  String.raw`server on '${HOST}${MAYBE_PORT}'`,
  String.raw`(?<![/\w.-])${HOST}\/(?:[\d.]{7,15}|<unresolved>):${PORT}`,
  // A URL that Go or nginx quotes has the name, where the error after it has only the address.
  String.raw`(?:\b(?:Get|Post|Put|Head|Patch|Delete)|upstream:) \\?"[a-z]{2,8}:\/\/(?:[^\s/]{0,256}@)?${HOST}${MAYBE_PORT}`,
  String.raw`\bhost=${HOST}(?: port=${PORT})?(?= user=| database=)`,
  String.raw`\bE(?:CONNREFUSED|TIMEDOUT|HOSTUNREACH|NETUNREACH) (?<host>[\da-f]{0,4}:[\da-f]{0,4}:[\da-f:]{0,32}):${PORT}`,
  String.raw`:${PORT} \(${HOST}\): dial `,
  String.raw`${HOST}${Q}(?: \([\da-f.:]{3,45}\))?,? (?:on )?port:? ?${PORT}`,
  String.raw`Connecting to ${HOST} \([^)]{1,256}\)\|[^|]{1,64}\|:${PORT}`,
  String.raw`^nc: ${HOST} \([\d.]{7,15}:${PORT}`,
  String.raw`remote host \(${HOST}\)`,
  String.raw`\/dev\/tcp\/${HOST}\/${PORT}`,
  String.raw`\b[a-z]{2,16}:\/\/(?:[^\s/]{0,256}@)?${HOST}${MAYBE_PORT}`,
  String.raw`(?:\b(?:tcp[46]?|ipv4|to|at|for|on|host|reach|server|address|addr|endpoint|target|refused|failed|E[A-Z]{7,11}):?[ =:]{1,2}[[(/]?${Q}|^|\(|: )${HOST}:${PORT}(?!:in |:\d)`,
  String.raw`\bhost=${Q}${HOST}${Q}(?:,? port=${PORT})?`,
  String.raw`(?:^|: )${HOST}: (?:Name or service not known|Temporary failure in name|Name does not resolve)`,
  String.raw`\('${HOST}', ${PORT}`,
  String.raw`\bconnect\(.{0,16} ${HOST}:${PORT}`,
].map((source) => ({ source, isSentence: false }));

/** Sentences in which the word may as well be a noun. */
const LIKELY = [
  String.raw`\b(?:waiting (?:for|on)|connect(?:ing)? to|reach) (?:(?:service|host) )?${Q}${HOST}${Q}(?:$|[,:;!]| ?\.\.| ?…| \(| (?:to (?:be|come|start|accept)|after|service)\b)`,
  String.raw`^${HOST} (?:is )?(?:not (?:yet )?(?:ready|available|up|reachable)|(?:still )?unavailable)`,
].map((source) => ({ source, isSentence: true }));

const WORDINGS = [...CERTAIN, ...LIKELY].map(({ source, isSentence }) => ({
  pattern: new RegExp(source, "gi"),
  isSentence,
}));

const NOUN =
  /^(?:the|an?|it|to|on|at|for|tcp|udp|port|host|server|service|services|database|databases|connections?|dependenc(?:y|ies)|migrations?|lock|leader|leadership|quorum|cluster|config|configuration|secrets?|files?|volumes?|network|dns|input|signal|sync|caches|startup|shutdown|response|data|pods?|nodes?|peers?|primary|master|socket|listen|listening|bind|approval|readiness|sidecar|upstream|broker|remote|error|failed|ready|completion|initiali[sz]ation|certificates?|token|workers?|jobs?|tasks?|clients?|\d{1,9}\w{0,7})$/;
const SOURCE_FILE =
  /\.(?:go|java|kt|scala|py|rb|js|mjs|cjs|ts|rs|php|cs|c|cc|cpp|h|ya?ml|json|conf|cfg|sock|pid|txt|lock|log)$/;
const DNS_NAME = /^(?:[a-z\d_][\w-]{0,62}\.){0,16}[a-z][a-z\d_-]{0,62}$/;
/** Go names the name server, and how talking to it failed, after the name that it looked up. */
const NAME_SERVER = /(?<=\blookup \S{1,256} on ).*/;

const DNS_PORT = 53;

export function portOf(digits: string | undefined): number | undefined {
  const port = Number(digits);
  return port >= 1 && port <= 65_535 ? port : undefined;
}

function hostOf(word: string, isSentence: boolean): string | undefined {
  const host = word.replace(/^\[|\]$|\.{1,3}$/g, "").toLowerCase();
  if (isIP(host)) return host;
  // In a sentence, a capital marks a product's name. Elsewhere, capitals among digits mark a misplaced secret.
  if (/[A-Z]/.test(word) && (isSentence || /\d/.test(word))) return undefined;
  const isNoun =
    NOUN.test(host) && (isSentence || /^(?:the|to|on|at|for|tcp|udp|port|error|failed|listen(?:ing)?)$/.test(host));
  return DNS_NAME.test(host) && !SOURCE_FILE.test(host) && !isNoun ? host : undefined;
}

export function addressIn(line: string): Address {
  const text = line.replace(NAME_SERVER, "");
  for (const { pattern, isSentence } of WORDINGS) {
    if (text.search(pattern) < 0) continue;
    for (const { groups } of text.matchAll(pattern)) {
      const [host, port] = [hostOf(groups?.host ?? "", isSentence), portOf(groups?.port)];
      if (host && port !== DNS_PORT) return port ? { host, port } : { host };
    }
  }
  return {};
}

/** The first line that names a host decides. Its port may stand beside the same host, or its address, on any line. */
export function addressAmong(lines: readonly string[]): Address {
  const found = lines.map(addressIn).filter(({ host }) => host);
  const [first] = found;
  if (!first?.host) return {};
  const named = isIP(first.host)
    ? found.find(({ host, port }) => !isIP(host ?? "") && port && port === first.port)
    : undefined;
  const host = named?.host ?? first.host;
  const text = lines
    .map((line) => line.replace(NAME_SERVER, ""))
    .join("\n")
    .toLowerCase();
  const after = text
    .split(`${host}:`)
    .slice(1)
    .map((rest) => /^\d{1,5}\b/.exec(rest)?.[0])
    .find(Boolean);
  const port =
    first.port ??
    found.find((other) => other.host === host && other.port)?.port ??
    portOf(after ?? /dial tcp \S{1,64}:(\d{1,5}):/.exec(text)?.[1]);
  return port ? { host, port } : { host };
}

const TAKEN_PORT =
  /\bport[ :=]{1,2}(\d{1,5})\b|(?:[\d\]*: ]|localhost):(\d{1,5})(?![\w.]\d|\w)(?!:\d)|', (\d{1,5})[,)]/i;

/** The port that a program could not bind. */
export function takenPortAmong(lines: readonly string[]): number | undefined {
  for (const line of lines) {
    const [, named, bound, paired] = TAKEN_PORT.exec(line) ?? [];
    const port = portOf(named ?? bound ?? paired);
    if (port) return port;
  }
  return undefined;
}
