/**
 * How the kubelet, containerd, CRI-O, Docker and registries word a failed pull, matched after `withoutNames`.
 * The first row that matches decides, so a wording comes before any vaguer one that its messages also contain.
 */
import { anyOf, type Wording } from "../support/wording.js";

export interface PullWording extends Wording<"ImagePullBackOff"> {
  /** The fault is the node's, though the cause is usually the registry's. */
  readonly onNode?: boolean;
}

/** A registry's error code, which stands as a clause of its own. */
function code(words: string): RegExp {
  return new RegExp(String.raw`(?:^|[:=.] |\n)(?:${words})(?:: |[:,;]?$|[,;] |\n)`);
}

/** An HTTP status, in the ways that runtimes introduce one. */
function status(digits: string): RegExp {
  return new RegExp(String.raw`(?:status(?: ?code)?(?: from registry)?[:=]? ?|HTTP )(?:${digits})\b`);
}

export const PULL_FAILURES: readonly PullWording[] = [
  {
    cause: "InvalidName",
    pattern: anyOf(
      /invalid reference format/,
      /couldn't parse image (?:reference|name)/,
      /repository name must /,
      /invalid checksum digest /,
    ),
  },
  {
    cause: "InvalidName",
    pattern: anyOf(
      /short name mode is enforcing/,
      /short-name \S+ did not resolve/,
      /short-name resolution enforced/,
      /no registries configured while /,
    ),
    says: "the runtime does not accept a name without a registry",
    hint: "Write the image's full name, such as docker.io/library/nginx.",
  },
  { cause: "NeverPull", pattern: /with pull policy of Never/ },
  {
    cause: "DiskFull",
    pattern: anyOf(/no space left on device/, /disk quota exceeded/, /not enough space on the disk/),
  },
  {
    cause: "PlatformMismatch",
    pattern: anyOf(
      /no (?:match|manifest found) for platform/,
      /no matching manifest for /,
      /no image found in (?:manifest list|image index) for /,
      /cannot be used on this platform/,
      /does not match the specified platform/,
      /-based image is incompatible with a /,
    ),
  },
  {
    cause: "RateLimited",
    pattern: /pull QPS exceeded/,
    says: "the kubelet limits how many pulls it starts each second",
    hint: "This passes by itself. If it is frequent, raise the kubelet's registryPullQPS and registryBurst.",
    onNode: true,
  },
  {
    cause: "RateLimited",
    pattern: anyOf(/too many requests/, code("toomanyrequests"), /pull rate limit/, /rate exceeded/, status("429")),
  },
  {
    cause: "Certificate",
    pattern: anyOf(/server gave HTTP response to HTTPS client/, /does not look like a TLS handshake/),
    says: "the registry speaks plain HTTP, and the node expects HTTPS",
    hint: "Serve the registry over TLS, or list it as insecure in the container runtime's configuration on every node.",
  },
  {
    cause: "Certificate",
    pattern:
      /x509: (?:certificate is (?:valid for|not valid for any)|certificate relies on legacy|cannot validate cert)/,
    says: "the registry's certificate is not for this name",
    hint: "Pull by a name that the certificate has, or issue one with this name or address. If the message lists an unrelated name, a proxy or an ingress's default certificate answers instead.",
  },
  {
    cause: "Certificate",
    pattern: /x509: certificate has expired or is not yet valid/,
    says: "the registry's certificate has expired or is not yet valid",
    hint: "Compare the times in the message: renew the certificate, or correct the node's clock.",
  },
  {
    cause: "Certificate",
    pattern: anyOf(code("x509"), /tls: (?:failed to verify|bad certificate|certificate required|unknown certificate)/),
  },
  {
    cause: "Certificate",
    pattern: /tls: (?:handshake failure|unrecognized name|protocol version not supported|expired certificate)/,
    says: "the node and the registry cannot agree on TLS",
    hint: "Check that the registry, or the proxy before it, has a certificate for this name and speaks TLS 1.2 or later.",
  },
  {
    // Go reports a proxy's answer to CONNECT as the bare status text. Case matters: a registry's codes are lower case.
    cause: "RegistryUnreachable",
    pattern: /(?:Head|Get|Post) _: (?:Forbidden|URLBlocked)(?:$|[,;\]])|Proxy Authentication Required/,
    says: "a proxy on the way refuses the connection",
    hint: "Let the registry through the proxy, or correct HTTPS_PROXY and NO_PROXY for the node's container runtime.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/registry \S+ is blocked in /, /image verifier \S+ blocked pull /, /is rejected by policy/),
    says: "the node's policy forbids this image or its registry",
    hint: "Use an image from a registry that the cluster allows, or change the runtime's policy.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/Source image rejected/, /signature validation failed/, code("SignatureValidationFailed")),
    says: "the node's signature policy rejects it",
    hint: "Sign the image with a key that the node's policy trusts, or change the policy.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(
      /schema ?1 (?:image|manifest)/,
      /manifest version 2, schema 1/,
      /is no longer supported since containerd/,
    ),
    says: "it is in a format that the runtime no longer reads",
    hint: "Rebuild and push the image with a current tool, or use a newer tag.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/cannot be pulled due to configured policy/, /412 \(?Precondition Failed/),
    says: "the registry's policy withholds it, usually over vulnerabilities or a missing signature",
    hint: "Look the image up in the registry: patch or sign it, or ask for an exemption.",
  },
  {
    cause: "Unauthorized",
    pattern: anyOf(/client with IP \S+ is not allowed access/, /prohibited by organization's policy/),
    says: "the registry's network rules refuse the node",
    hint: "Allow the node's network in the registry's firewall or service perimeter, or pull through its private endpoint. Other credentials do not help.",
  },
  // The runtime wraps these in "repository does not exist or may require authorization". They tell which it is.
  {
    cause: "Unauthorized",
    pattern: anyOf(
      /no basic auth credentials/,
      /authorization token has expired/,
      /is not authorized to perform/,
      /incorrect username or password/,
      /invalid username/,
      /Unable to parse json key/,
    ),
  },
  {
    cause: "DeniedOrMissing",
    pattern: anyOf(
      /pull access denied/,
      /does not exist or (?:may require|no pull access)/,
      /verify that it exists and you have permission/,
      /requested access to the resource is denied/,
      /or it may not exist/,
      code("insufficient_scope"),
    ),
  },
  {
    cause: "CorruptImage",
    pattern: anyOf(
      /could not fetch content (?:descriptor \S+ )?\S+ from remote: not found/,
      /content at \S+ not found/,
      /unexpected commit (?:digest|size)/,
      /failed size validation/,
      /layer verification failed/,
      /digest did not match|digest mismatch, /,
      /wrong diff id/,
      /invalid tar header/,
      /unhandled tar header type /,
      /invalid whiteout name: /,
      /gzip: invalid /,
      /flate: corrupt input/,
      /unknown blob|blob unknown/,
      /content digest \S+ not found/,
      /mismatched image rootfs and manifest layers/,
      /(?:layers from manifest|layers and diffIDs) don't match/,
    ),
  },
  {
    cause: "NotFound",
    pattern: anyOf(
      /manifest unknown/,
      /name unknown/,
      code("MANIFEST_UNKNOWN|NAME_UNKNOWN"),
      /no such manifest/,
      /manifest for \S+ not found/,
      /requested image not found/,
      /repository name not known/,
      /(?:repository|artifact|image|tag) \S*[^\s:] not found/,
      /Tag \S+ was deleted or has expired/,
      /Tag \S+ not found in repository/,
      /404 \(?Not Found/,
      status("404"),
    ),
  },
  {
    cause: "Unauthorized",
    pattern: anyOf(
      /401 \(?Unauthorized/,
      /403 \(?Forbidden/,
      status("40[13]"),
      code("unauthorized|denied|forbidden"),
      /authentication (?:is )?required/,
      /(?:authorization|authentication) failed/,
    ),
  },
  {
    cause: "RegistryUnreachable",
    pattern: anyOf(/no such host/, /server misbehaving/, /failure in name resolution/, /dial tcp: lookup /),
    says: "the node cannot resolve the registry's name",
    hint: "Check the registry's name, and the node's own DNS: pulls do not use the cluster's.",
  },
  {
    cause: "RegistryUnreachable",
    pattern: anyOf(
      /Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out/,
      status(String.raw`5\d\d`),
    ),
    says: "the registry answers with a server error",
    hint: "Check the registry's health, and that of any proxy or mirror before it.",
  },
  {
    // The kubelet's own call to the runtime, which would otherwise read as a registry that refuses connections.
    cause: "Unknown",
    pattern: anyOf(/(?:dial|read|write) unix /, /error reading from server: /, /Cannot connect to the Docker daemon/),
    says: "the node's container runtime does not answer",
    hint: "Check containerd or CRI-O on the node.",
    onNode: true,
  },
  {
    cause: "RegistryUnreachable",
    pattern: anyOf(
      /(?:dial|read|write|proxyconnect) tcp/,
      /i\/o timeout/,
      /connection (?:refused|reset|timed out)/,
      /no route to host|network is unreachable/,
      /TLS handshake timeout/,
      /Timeout exceeded while|timeout awaiting response headers|while waiting for connection/,
      /(?:Head|Get) _: (?:unexpected )?(?:EOF|context deadline exceeded)/,
      /registry is (?:currently )?unavailable/,
    ),
  },
  {
    cause: "RegistryUnreachable",
    pattern: anyOf(
      /(?:failed to copy|happened during read): (?:unexpected EOF|stream error)/,
      /short read: expected /,
      /http2: (?:server sent GOAWAY|client connection lost)/,
      /tls: bad record MAC/,
    ),
    says: "the download breaks off",
    hint: "Check the node's link to the registry, and any proxy's limits on size and time.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/unexpected media type /, /unsupported (?:image-specific operation|media type)/),
    says: "what the registry sends is not a container image",
    hint: "Check that the name is an image's and not a chart's, and that no proxy or login page answers for the registry.",
  },
  // After the network's errors, which also break off an extraction.
  { cause: "CorruptImage", pattern: /failed to (?:extract|register) layer.{0,400}unexpected EOF/ },
  {
    cause: "Unknown",
    pattern: anyOf(
      /failed to (?:extract|register) layer/,
      // containerd's own stores, whose errors end in "not found" as the registry's do.
      /failed to unpack image on snapshotter /,
      /(?:extraction|parent|commit|stat|active|target) snapshot /,
      /(?:snapshot|bucket|lease|parent) (?:\S+ )?(?:not found|does not exist)/,
      /(?:lease|ingest ref|snapshotter) _: not found/,
      /missing parent[ :]/,
      /blob not found/,
      /(?:content|containerd image) store/,
      / sha256:\w+: not found/,
    ),
    says: "the node cannot unpack it",
    hint: "Read the message. If other nodes can run the image, prune this node's images and restart its runtime.",
  },
  // containerd ends many errors so. With the others ruled out above, it is the manifest that was not found.
  { cause: "NotFound", pattern: anyOf(/[:=.] not found(?:$|[,;\]])/, /code = NotFound(?: |$)/) },
  {
    cause: "Unknown",
    pattern: anyOf(/context (?:canceled|deadline exceeded)/, /because of no progress in /),
    says: "the pull was cut off before it ended",
    hint: "Check the image's size and the registry's speed against the runtime's pull timeout.",
  },
];
