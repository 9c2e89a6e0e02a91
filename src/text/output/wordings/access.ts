/** Logins that a server refuses, and what the kernel or the Kubernetes API forbids. */
import type { Wording } from "./wording.js";

export const LOGIN: readonly Wording[] = [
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
  {
    reason: "LoginRefused",
    pattern: /asked for the client to provide credentials|You must be logged in to the server/,
  },
  // A server logs these words about its own clients, so they count only beside the name of a server.
  {
    reason: "LoginRefused",
    pattern: /authentication ?failed/i,
    beside: /mongo|postgres|mysql|redis|kafka|amqp|etcd|database/i,
  },
];

export const PERMISSION: readonly Wording[] = [
  { reason: "PermissionDenied", pattern: /is forbidden: User \\{0,3}"/, server: "the Kubernetes API" },
  // Grants in a database, answers of remote APIs and packets dropped by the network are no matter of files or users.
  { pattern: /permission denied (?:for|to) |code = PermissionDenied|\b403\b.{0,200}permission denied/i },
  { pattern: /(?:dial|write|read) (?:tcp|udp).{0,200}(?:permission denied|operation not permitted)/ },
  { reason: "PermissionDenied", pattern: /permission denied|operation not permitted|read-only file ?system/i },
  { reason: "PermissionDenied", pattern: /\b(?:EACCES|EROFS|EPERM)\b|kind: (?:PermissionDenied|ReadOnlyFilesystem)/ },
  { reason: "PermissionDenied", pattern: /nio\.file\.AccessDeniedException|Access to the path .{1,256} is denied/ },
  { reason: "PermissionDenied", pattern: /data directory .{1,256} has (?:wrong ownership|invalid permissions)/ },
  { reason: "PermissionDenied", pattern: /attempt to write a readonly database|on a read-only directory/ },
];
