/** A probe, from its one line: `http-get http://:8080/healthz delay=0s timeout=1s period=10s #success=1 #failure=3`. */
import { unescape } from "node:querystring";
import { numberOf } from "./fields.js";

interface Target {
  readonly host?: string;
  readonly port?: number | string;
  readonly scheme?: string;
  readonly path?: string;
}

/** With the API's own field names. */
export interface Probe {
  readonly httpGet?: Target;
  readonly tcpSocket?: Target;
  readonly grpc?: Target;
  readonly initialDelaySeconds: number;
  readonly timeoutSeconds: number;
  readonly periodSeconds: number;
  readonly successThreshold: number;
  readonly failureThreshold: number;
}

const TIMING =
  / delay=(\d+)s timeout=(\d+)s period=(\d+)s (?:#success|successThreshold)=(\d+) (?:#failure|failureThreshold)=(\d+)$/;
const ACTION = /^(http-get|tcp-socket|grpc) (?:(https?):\/\/)?(\[[^\]]*\]|[^\s:/]*):([\w-]+)(\/\S*)?/;

export function probeOf(text: string | undefined): Probe | undefined {
  if (text === undefined) return undefined;
  const [, delay = 0, timeout = 1, period = 10, successes = 1, failures = 3] = TIMING.exec(text)?.map(Number) ?? [];
  const [, action, scheme, host, written, path = ""] = ACTION.exec(text) ?? [];
  const port = numberOf(written) ?? written;
  return {
    // kubectl escapes the `?` of a query, which can hold a token.
    httpGet: action === "http-get" ? { host, port, scheme: scheme?.toUpperCase(), path: unescape(path) } : undefined,
    tcpSocket: action === "tcp-socket" ? { host, port } : undefined,
    grpc: action === "grpc" ? { port } : undefined,
    initialDelaySeconds: delay,
    timeoutSeconds: timeout,
    periodSeconds: period,
    successThreshold: successes,
    failureThreshold: failures,
  };
}

export function portOf(probe: Probe | undefined): Target["port"] {
  return (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port;
}

/** The port in the kubelet's report of a failed probe. */
export function portIn(message: string): number | undefined {
  return numberOf(/(?:\d\.\d{1,3}|\]):(\d{1,5})\b/.exec(message)?.[1]);
}
