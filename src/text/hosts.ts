/** Finds the names of Services in settings and commands, and nothing else of them. */

export interface Address {
  readonly host: string;
  readonly port?: number;
}

const LABEL = "[a-z](?:[a-z0-9-]{0,61}[a-z0-9])?";
/** `pg`, `pg.data`, `pg-0.pg.data`, or any of those with `.svc` and a cluster's domain. */
const SERVICE_HOST = new RegExp(
  String.raw`^(?:${LABEL}(?:\.${LABEL})?|[a-z0-9-]{1,63}-\d{1,9}(?:\.${LABEL}){2}|(?:[a-z0-9-]{1,63}\.){2,3}svc(?:\.[a-z0-9.-]{0,100})?)$`,
);
const NOT_A_SERVICE =
  /^(?:localhost|true|false|yes|no|none|null|auto|unix|tcp|udp|https?)$|\.(?:com|org|net|io|local|internal)$/;
const QUALIFIED = /\.svc(?:\.|$)/;
/** Longer values are documents, whose every word would look like a host. */
const LONGEST_VALUE = 4096;

export function mayBeService(host: string): boolean {
  return SERVICE_HOST.test(host) && (QUALIFIED.test(host) || !NOT_A_SERVICE.test(host));
}

export function isQualified(host: string): boolean {
  return QUALIFIED.test(host);
}

function address(host = "", port = ""): Address[] {
  const number = /^\d{1,5}$/.test(port) && Number(port) < 65_536 ? Number(port) : undefined;
  return mayBeService(host) ? [{ host, port: number || undefined }] : [];
}

/** `HOST` or `HOST:PORT`. A bare word counts only where `bare` says that a host is expected. */
function hostAndPort(word: string, bare: boolean): Address[] {
  const [, host = "", port] = /^([\w.-]+)(?::(\d{2,5}))?$/.exec(word) ?? [];
  return bare || port || isQualified(host) ? address(host, port) : [];
}

/** A password may hold any character, so the hosts are what follows the last `@`. */
function hostsOfUrl(url: string): Address[] {
  const start = Math.max(url.lastIndexOf("@") + 1, url.indexOf("://") + 3);
  const [hosts = ""] = url.slice(start).split(/[/?#;]/, 1);
  return /^(?:s3a?|gs|file|unix|sqlite\w*):/.test(url)
    ? []
    : hosts.split(",").flatMap((each) => hostAndPort(each, true));
}

/** The hosts in URLs, in connection strings such as `host=pg port=5432`, and in lists of `HOST:PORT`. */
export function addressesIn(value: string, bare = false): Address[] {
  if (value.length > LONGEST_VALUE) return [];
  const keyed = /(?:^|[\s;])(?:host|server)=([\w.-]+)(?:[:,](\d+))?/i.exec(value);
  if (keyed) return address(keyed[1], keyed[2] ?? /(?:^|[\s;])port=(\d+)/i.exec(value)?.[1]);
  const words = value.split(/[\s"']+/).filter(Boolean);
  return words.flatMap((word) => {
    if (word.includes("://")) return word.split(/,(?=\w+:\/\/)/).flatMap(hostsOfUrl);
    const dialled = /@tcp\(([^()]*)\)/.exec(word)?.[1];
    if (dialled !== undefined) return hostAndPort(dialled, true);
    if (word.includes("@") || /^-[\w.-]*(?:pass|secret|token|key|auth|user)/i.test(word)) return [];
    const hosts = word.replace(/^-[\w.-]*=/, "").split(",");
    return hosts.flatMap((each) => hostAndPort(each, bare && words.length === 1));
  });
}

/** Options, some with a number after them, as in `nc -z -w 2`. */
const OPTIONS = String.raw`(?: +[-+]\S+(?: +\d+)?){0,8}`;
const HOST = String.raw`["']?([\w.-]+)["']?(?=[\s;&|>)]|$)`;
const PORT = String.raw`["']?(\d+)`;

/** The tools that init containers wait with, where they take a host with no scheme and no `:PORT`. */
const WAITS: readonly RegExp[] = [
  String.raw`\b(?:nc|ncat|netcat|telnet)${OPTIONS} +${HOST} +${PORT}`,
  String.raw`\b(?:nslookup|dig|ping|getent a?hosts|curl|wget)${OPTIONS} +${HOST}`,
  String.raw`\b(?:pg_isready|psql|mysql|mysqladmin|mariadb(?:-admin)?|redis-cli|mongo(?:sh)?)\b[^;|&\n]{0,200}? (?:-h ?|--host[ =])${HOST}(?: +(?:-[pP] ?|--port[ =])${PORT}(?=[\s;"']|$))?`,
  String.raw`/dev/tcp/([\w.-]+)/(\d+)`,
].map((source) => new RegExp(source, "g"));

const WAITING_STEP = /\b(?:until|while|wait\w*|dockerize|curl|wget)\b/;

/** The hosts that a script waits for. */
export function awaitedIn(script: string): Address[] {
  if (script.length > LONGEST_VALUE) return [];
  const byTool = WAITS.flatMap((tool) => [...script.matchAll(tool)].flatMap(([, host, port]) => address(host, port)));
  // In any other script `app:1000` may as well be an owner for chown.
  const steps = script.split(/[;&|\n)]+/).filter((step) => WAITING_STEP.test(step));
  return [...byTool, ...steps.flatMap((step) => addressesIn(step))];
}
