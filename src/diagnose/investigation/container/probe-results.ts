/** How the kubelet words a probe's failure. The first row that matches decides. */
import { anyOf, firstRow } from "../../support/wording.js";
import { NOT_IN_THE_IMAGE } from "./start.js";

const RESULTS = [
  ["noCommand", anyOf(NOT_IN_THE_IMAGE, /probe failed: \S*sh: (?:line \d+: |\d+: )?\S+ (?:command )?not found/)],
  ["notTls", anyOf(/server gave HTTP response to HTTPS client/, /first record does not look like a TLS handshake/)],
  ["notHttp", /malformed HTTP (?:response|status code|version)/],
  ["noHealthService", anyOf(/does not implement the grpc health protocol/, /code = NotFound desc = unknown service/)],
  ["status", /HTTP probe failed with statuscode: \d{3}/],
  // A gRPC probe keeps dialling a closed port until its time is up.
  [
    "refused",
    anyOf(
      /probe failed: (?:Get "[^"]*": )?dial tcp \S+ connect: connection refused/,
      /timeout: failed to connect service /,
    ),
  ],
  ["hungUp", /probe failed: Get "[^"]*": (?:EOF|read tcp \S+ read: connection reset by peer)/],
  ["unreachable", /dial tcp \S+ (?:i\/o timeout|connect: )|while waiting for connection/],
  [
    "timedOut",
    anyOf(
      /probe failed: Get "[^"]*": (?:context deadline exceeded|net\/http: request canceled)/,
      /health rpc did not complete within /,
      /command timed out/,
      /command "[^"]*" timed out/,
      /failed to exec in container: timeout \S+ exceeded/,
    ),
  ],
] as const;

export type ProbeResult = (typeof RESULTS)[number][0];

const ROWS = RESULTS.map(([result, pattern]) => ({ result, pattern }));

export function resultOf(message: string): ProbeResult | undefined {
  return firstRow(ROWS, message)?.result;
}
