/** How runtimes and client libraries word each class of failure. The first row that matches decides. */
import type { Output, OutputClass } from "../../model/output.js";
import { anyOf } from "./line.js";

export interface Wording {
  /** Left out where the words look like a class and are not certain to be it. */
  readonly reason?: OutputClass;
  readonly pattern: RegExp;
  /** What the entry must say as well, on any of its lines. */
  readonly beside?: RegExp;
  readonly connection?: Output["connection"];
}

/** An env variable's name, which a level is not. */
const VARIABLE = String.raw`(?<![\w-])(?!(?:ERROR|FATAL|WARN|WARNING|INFO|PANIC|CRITICAL|HTTP|JSON|NULL|POST|UUID)\b)[A-Z][A-Z\d_]{3,64}\b`;
const SETTING = String.raw`(?:env(?:ironment)?[ -]?var(?:iable)?s?|env|config(?:uration)?(?: (?:key|value|option|property|parameter|setting|file))?|settings?)\b`;
const UNSET = String.raw`(?:(?:is |are |was |were )?(?:not (?:set|defined|provided|specified|configured)|missing|unset|undefined|required)|(?:is|are) empty|(?:must|has to|needs to) be (?:set|defined|provided|specified)|(?:must not|cannot|can't) be empty)\b`;
const CONFIG_FILE = String.raw`(?:\.(?:ya?ml|conf|cfg|cnf|toml|ini|properties|env|hcl)|(?:config|settings)[\w.-]{0,32}\.(?:json|xml)|Corefile)`;
const NO_FILE = String.raw`(?:no such file or directory|ENOENT)`;
const CONNECT = String.raw`\b(?:(?:could ?n[o']t|can ?not|can't|unable to|failed to) (?:connect to|reach)|error connecting to)`;
const ADDRESS = String.raw`(?:[a-z]{2,16} (?:at |on )?){0,2}['"]?[\w.-]{1,253}(?::| port )\d{2,5}['"]?`;

const exact = (source: string): RegExp => new RegExp(source);
const loose = (source: string): RegExp => new RegExp(source, "i");

const MACHINE: readonly Wording[] = [
  // A script with no #! line fails with the same words. The entry points of official images have one.
  { pattern: /(?<!docker-entrypoint)\.(?:sh|py|js|rb|pl)"?: exec format error/i },
  { reason: "WrongArchitecture", pattern: /exec format error|wrong ELF class|CPU does not support x86-64-v\d/i },
  { reason: "WrongArchitecture", pattern: /can only be run on \w{1,16} processors|incompatible architecture/ },

  // A limit on threads, not on the heap.
  { pattern: /unable to create (?:new )?native thread/ },
  { reason: "OutOfMemory", pattern: /java\.lang\.OutOfMemoryError|insufficient memory for the Java Runtime/ },
  { reason: "OutOfMemory", pattern: /JavaScript heap out of memory|Fatal (?:JavaScript|process) out of memory/ },
  { reason: "OutOfMemory", pattern: /(?:runtime|fatal error): (?:out of memory|cannot allocate memory)/ },
  { reason: "OutOfMemory", pattern: /(?:\b|Array|No)MemoryError\b|System\.OutOfMemoryException|^Out of memory[.!]?$/ },
  { reason: "OutOfMemory", pattern: /memory allocation of \d{1,20} bytes failed|std::bad_alloc/ },
  { reason: "OutOfMemory", pattern: /Allowed memory size of \d{1,20} bytes exhausted/ },

  // The kernel gives the same error when it runs out of watches, semaphores or shared memory.
  {
    pattern: /No space left on device|ENOSPC/i,
    beside: /inotify|fsnotify|\bwatch(?:er|ers)?\b|semaphore|shared memory/i,
  },
  { reason: "DiskFull", pattern: /No space left on device|\bENOSPC\b|Disk quota exceeded|\bdisk (?:is )?full\b/i },

  { pattern: /(?:listen unix|unix:|\.sock(?:et)?\b).{0,200}(?:already in use|EADDRINUSE)|EADDRINUSE.{0,200}\.sock/i },
  { reason: "PortInUse", pattern: /address (?:already |is already )?in use|EADDRINUSE|\bAddrInUse\b/i },
  { reason: "PortInUse", pattern: /\bport \d{1,5} (?:is |was )?(?:already )?in use|Connection in use: \(/i },
];

const LOGIN: readonly Wording[] = [
  { reason: "LoginRefused", pattern: /password authentication failed|no pg_hba\.conf entry|no password supplied/ },
  { reason: "LoginRefused", pattern: /FATAL: {1,2}role "[^"]{1,64}" (?:does not exist|is not permitted to log in)/ },
  {
    reason: "LoginRefused",
    pattern: /Access denied for user |is not allowed to connect to this M|Login failed for user/,
  },
  { reason: "LoginRefused", pattern: /\bWRONGPASS\b|\bNOAUTH\b|invalid username-password pair|\bERR invalid password/ },
  { reason: "LoginRefused", pattern: /redis\.exceptions\.AuthenticationError|ORA-01017|Permission denied \(publickey/ },
  { reason: "LoginRefused", pattern: /ACCESS[_-]REFUSED.{0,32}Login was refused|username or password not allowed/ },
  { reason: "LoginRefused", pattern: /SaslAuthenticationException|SASL (?:\S{1,16} )?authentication failed/i },
  { reason: "LoginRefused", pattern: /unable to authenticate (?:user|using)|Authorization Violation|\bbad auth\b/ },
  // A server logs these words about its own clients, so they count only beside the name of a server.
  {
    reason: "LoginRefused",
    pattern: /authentication ?failed/i,
    beside: /mongo|postgres|mysql|redis|kafka|amqp|etcd|database/i,
  },
];

const PERMISSION: readonly Wording[] = [
  { reason: "PermissionDenied", pattern: /is forbidden: User \\{0,3}"/ },
  // Grants in a database, answers of remote APIs and packets dropped by the network are no matter of files or users.
  { pattern: /permission denied (?:for|to) |code = PermissionDenied|\b403\b.{0,200}permission denied/i },
  { pattern: /(?:dial|write|read) (?:tcp|udp).{0,200}(?:permission denied|operation not permitted)/ },
  { reason: "PermissionDenied", pattern: /permission denied|operation not permitted|read-only file ?system/i },
  { reason: "PermissionDenied", pattern: /\b(?:EACCES|EROFS|EPERM)\b|kind: (?:PermissionDenied|ReadOnlyFilesystem)/ },
  { reason: "PermissionDenied", pattern: /nio\.file\.AccessDeniedException|Access to the path .{1,256} is denied/ },
  { reason: "PermissionDenied", pattern: /data directory .{1,256} has (?:wrong ownership|invalid permissions)/ },
  { reason: "PermissionDenied", pattern: /attempt to write a readonly database|on a read-only directory/ },
];

const NAMES: readonly Wording[] = [
  // Go. A name server that does not answer leaves the name unresolved too.
  {
    reason: "NameNotResolved",
    pattern: /no such host\b|\blookup \S{1,256}(?: on \S{1,64})?: (?:read|dial|write|server mis|i\/o)/i,
  },
  { reason: "NameNotResolved", pattern: /produced zero addresses|DNS resolution failed|\bdns error\b/ },
  // The C libraries.
  { reason: "NameNotResolved", pattern: /Name or service not known|Temporary failure in name resolution/i },
  { reason: "NameNotResolved", pattern: /Name does not resolve|No address associated with|nodename nor servname/ },
  {
    reason: "NameNotResolved",
    pattern: /\bENOTFOUND\b|\bEAI_(?:AGAIN|NONAME)\b|\bgaierror\b|getaddrinfo (?:for \S{1,256} )?failed/,
  },
  {
    reason: "NameNotResolved",
    pattern: /UnknownHostException|UnresolvedAddressException|No resolvable bootstrap urls/,
  },
  { reason: "NameNotResolved", pattern: /NameResolutionError|failed to lookup address|could not translate host name/ },
  { reason: "NameNotResolved", pattern: /Unknown (?:MySQL )?server host|host not found in |\bbad address '/ },
  { reason: "NameNotResolved", pattern: /\bNXDOMAIN\b|nslookup: can't resolve|\bunknown host\b/ },
  {
    reason: "NameNotResolved",
    pattern: /(?:could ?n[o']t|can ?not|unable to|failed to) resolve (?:host|address|server)/i,
  },
];

const connection = (kind: Output["connection"], pattern: RegExp): Wording => ({
  reason: "ConnectionFailed",
  connection: kind,
  pattern,
});

const CONNECTIONS: readonly Wording[] = [
  connection("untrusted", /x509: certificate|failed to verify certificate|certificate[ _]verify[ _]failed/i),
  connection("untrusted", /PKIX path|unable to find valid certification path|remote certificate is invalid/),
  connection(
    "untrusted",
    /self[- ]signed certificate(?: in certificate chain|$)|SSL certificate problem|UnknownIssuer/,
  ),
  connection("untrusted", /unable to (?:verify the first|get local issuer) certificate|ERR_TLS_CERT_ALTNAME_INVALID/),
  connection("refused", /connection ?refused|ECONNREFUSED|actively refused|Connect call failed.{0,8}\(.{0,64}\d\)$/i),
  connection("refused", /Can't connect to (?:MySQL )?server on .{1,256}\(111\)|delayed connect error: 111/),
  connection("timedOut", /dial tcp \S{1,256} (?:i\/o timeout|connect: (?:connection|operation) timed out)/),
  connection(
    "timedOut",
    /connect(?:ion)? (?:attempt )?timed out(?! *\(Read)|connect ETIMEDOUT|ConnectTimeout(?:Error|Exception)?\b/i,
  ),
  connection(
    "timedOut",
    /port \d{1,5} failed: timeout expired|Timeout connecting to server|timed out.{0,32} while connecting/,
  ),
  connection(undefined, /no route to host|(?:network|host) is unreachable|\bE(?:HOST|NET)UNREACH\b/i),
  connection(undefined, /:\d{1,5} - no response$|could not be established\. (?:Broker|Node) may not be available/),
  connection(undefined, /Can't connect to (?:MySQL )?server on |\bNoBrokersAvailable\b|run out of available brokers/),
  // Only where no other cause follows, such as a database that does not exist.
  connection(
    undefined,
    loose(String.raw`${CONNECT} ${ADDRESS}(?:[.!]{0,3}$|[,;.]? \(?(?:after|retry|giving up|exiting|attempt|will ))`),
  ),
];

const COMMANDS: readonly Wording[] = [
  {
    reason: "CommandNotFound",
    pattern: /: command not found|executable file not found|\bspawn(?:Sync)? \S{1,256} ENOENT/,
  },
  { reason: "CommandNotFound", pattern: /(?:sh|: (?:line )?\d{1,6}|\bexec): [^:]{1,256}: not found$/ },
  {
    reason: "CommandNotFound",
    pattern: /(?:\bexec:? |\benv: )[^:]{1,256}: no such file or directory|bad interpreter: No such/i,
  },
  {
    reason: "CommandNotFound",
    pattern: /exec: "[^"]{1,256}": stat |Cannot run program .{1,256}error=2,|cannot execute: required file/,
  },
  {
    reason: "CommandNotFound",
    pattern: /\bexec \S{1,256} failed: No such file|sh: (?:line \d{1,6}: )?\S{0,256}bin\/[\w.-]{1,64}: No such file/,
  },
];

const SETTINGS: readonly Wording[] = [
  { reason: "SettingMissing", pattern: /: (?:parameter (?:null or )?not set|unbound variable)/ },
  {
    reason: "SettingMissing",
    pattern: /^KeyError: '\w{1,128}'$/,
    beside: /(?:<frozen os>|\/os\.py)", line \d{1,6}, in __getitem__/,
  },
  {
    reason: "SettingMissing",
    pattern: /Field required|field required/,
    beside: /validation errors? for \w{0,64}(?:Settings|Config)/,
  },
  {
    reason: "SettingMissing",
    pattern: /key not found: "[A-Z][A-Z\d_]{2,64}"|(?::|value:) NotPresent$|environment variable not found/i,
  },
  {
    reason: "SettingMissing",
    pattern: /Could not resolve placeholder|'url' attribute is not specified|No configuration setting found/,
  },
  { reason: "SettingMissing", pattern: /required key \S{1,128} missing value|required flag\(s\) .{1,256} not set/ },
  { reason: "SettingMissing", pattern: /superuser password is not specified|password option is not specified/ },
  {
    reason: "SettingMissing",
    pattern: /Config (?:data (?:resource|location)|File) .{1,400}(?:does not exist|Not Found)/,
  },
  {
    reason: "SettingMissing",
    pattern: /(?:open|read|load|find) (?:the )?config(?:uration)? file.{0,256}No such file/i,
  },
  { reason: "SettingMissing", pattern: loose(String.raw`${CONFIG_FILE}['"]?(?::| failed| \(|, )[^/]{0,32}${NO_FILE}`) },
  { reason: "SettingMissing", pattern: loose(String.raw`${NO_FILE}[^/]{0,32}\S{0,256}${CONFIG_FILE}(?![\w./])`) },
  {
    reason: "SettingMissing",
    pattern: /\bconfig(?:uration)? file (?:\S{1,256} )?(?:was )?(?:not found|does not exist)/i,
  },
  {
    reason: "SettingMissing",
    pattern: loose(String.raw`\b(?:missing|undefined|unset) (?:required |mandatory )?${SETTING}`),
  },
  {
    reason: "SettingMissing",
    pattern: loose(String.raw`\b${SETTING}:? (?:\S{1,128} )?${UNSET}|\bSet the \w{1,64} environment variable`),
  },
  { reason: "SettingMissing", pattern: /\benv(?:ironment)? var(?:iable)? \S{1,128} (?:was )?not found/i },
  {
    reason: "SettingMissing",
    pattern: anyOf(
      exact(String.raw`${VARIABLE}['"\x60]?:? ${UNSET}`),
      exact(
        String.raw`\b(?:[Mm]issing(?: required)?|must (?:set|specify|provide)):? ['"$]?(?=[A-Z\d]{1,32}_)${VARIABLE}`,
      ),
    ),
  },
];

/** A name that is not resolved comes before a connection that fails, since libraries report it as both. */
const WORDINGS = [...MACHINE, ...LOGIN, ...PERMISSION, ...NAMES, ...CONNECTIONS, ...COMMANDS, ...SETTINGS];

export function wordingOf(cause: string, entry: () => string): Wording | undefined {
  return WORDINGS.find(({ pattern, beside }) => pattern.test(cause) && (beside?.test(entry()) ?? true));
}

/** Whether the failure lies with something that the program talks to. */
export function isRemote(reason: OutputClass | undefined): boolean {
  return reason === "ConnectionFailed" || reason === "NameNotResolved" || reason === "LoginRefused";
}
