/** Names that are not resolved, and connections that fail. */
import { loose, type Wording } from "./wording.js";

const CONNECT = String.raw`\b(?:(?:could ?n[o']t|can ?not|can't|unable to|failed to) (?:connect to|reach)|error connecting to)`;
const ADDRESS = String.raw`(?:[a-z]{2,16} (?:at |on )?){0,2}['"\x60]?[\w.-]{1,253}(?::| port |\/<unresolved>:)\d{2,5}['"\x60]?`;

export const NAMES: readonly Wording[] = [
  // .NET words a name server that does not answer as a busy socket.
  {
    reason: "NameNotResolved",
    pattern: /SocketException \((?:\w{8}, )?11\): Resource temporarily/,
    beside: /\bSystem\.Net\.Dns\.|\bConnectToTcpHostAsync\b/,
  },
  { reason: "NameNotResolved", pattern: /no servers could be reached|^nslookup: / },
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
  { reason: "NameNotResolved", pattern: /\bNXDOMAIN\b|\bunknown host\b/ },
  {
    reason: "NameNotResolved",
    pattern: /(?:could ?n[o']t|can ?not|unable to|failed to) resolve (?:host|address|server)/i,
  },
];

const connection = (kind: Wording["connection"], pattern: RegExp): Wording => ({
  reason: "ConnectionFailed",
  connection: kind,
  pattern,
});

export const CONNECTIONS: readonly Wording[] = [
  // The end of a failed lookup, whose start was cut off.
  { pattern: /:53: (?:read|write|i\/o)|read: connection refused/ },
  connection("untrusted", /x509: certificate|failed to verify certificate|certificate[ _]verify[ _]failed/i),
  connection("untrusted", /PKIX path|unable to find valid certification path|remote certificate is invalid/),
  connection(
    "untrusted",
    /self[- ]signed certificate(?: in certificate chain|$)|SSL certificate problem|UnknownIssuer/,
  ),
  connection("untrusted", /unable to (?:verify the first|get local issuer) certificate|ERR_TLS_CERT_ALTNAME_INVALID/),
  connection(
    "refused",
    /connection ?refused|ECONNREFUSED|actively refused|connection to the server \S{1,256} was refused|Errno 111\] Connect call/i,
  ),
  connection("refused", /Can't connect to (?:MySQL )?server on .{1,256}\(111\)|delayed connect error: 111/),
  connection("timedOut", /dial tcp \S{1,256} (?:i\/o timeout|connect: (?:connection|operation) timed out)/),
  connection(
    "timedOut",
    /connect(?:ion)? (?:attempt )?timed out(?! *\(Read)|connect ETIMEDOUT|ConnectTimeout(?:Error|Exception|:)/i,
  ),
  connection(
    "timedOut",
    /port \d{1,5} failed: timeout expired|Timeout connecting to server|timed out.{0,32} while connecting|\(tcp\) timed out|server on '\S{1,256} \((?:110|timed out)\)/,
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
