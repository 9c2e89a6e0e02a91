/** The listening socket: plain or TLS. */
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import { messageOf } from "../model/errors.js";
import { serveConnections } from "./connections.js";
import { type TlsFiles, readKeyPair, watchKeyPair } from "./tls.js";

const LIMITS = {
  headersTimeout: 10_000,
  requestTimeout: 10_000,
  connectionsCheckingInterval: 5000,
  maxHeaderSize: 32 * 1024,
};

export interface Address {
  /** Absent for all interfaces. */
  readonly host?: string;
  readonly port: number;
}

export interface Listener {
  readonly url: string;
  close(): void;
}

const ADVICE: Readonly<Record<string, string>> = {
  EADDRINUSE: "that port is in use. Stop what holds it, or choose another, such as --listen 127.0.0.1:9465",
  EACCES: "this user may not open that port. Choose one above 1023 with --listen",
  EADDRNOTAVAIL: "this machine has no such address. Use --listen 127.0.0.1:PORT, or :PORT for all interfaces",
  ENOTFOUND: "that host name is not known. Use --listen 127.0.0.1:PORT, or :PORT for all interfaces",
};

export async function listen(
  app: http.RequestListener,
  { host, port }: Address,
  tls: TlsFiles | undefined,
  warn: (message: string) => void,
): Promise<Listener> {
  const pair = tls && (await readKeyPair(tls));
  const secure = pair && https.createServer({ ...LIMITS, ...pair, handshakeTimeout: LIMITS.headersTimeout });
  const server = secure ?? http.createServer(LIMITS);
  serveConnections(server, app);
  try {
    await once(server.listen({ host, port }), "listening");
  } catch (cause) {
    const advice = ADVICE[(cause as NodeJS.ErrnoException).code ?? ""] ?? messageOf(cause);
    throw new Error(`Cannot listen on ${host ?? ""}:${port}: ${advice}.`, { cause });
  }
  server.on("error", (error) => {
    warn(`A connection could not be accepted: ${error.message}`);
  });
  const stopWatching = tls && pair && watchKeyPair(tls, pair, (next) => secure?.setSecureContext(next), warn);

  const bound = server.address() as AddressInfo;
  const shown = ["::", "0.0.0.0"].includes(bound.address)
    ? "127.0.0.1"
    : bound.family === "IPv6"
      ? `[${bound.address}]`
      : bound.address;
  return {
    url: `${secure ? "https" : "http"}://${shown}:${bound.port}`,
    close() {
      stopWatching?.();
      server.close().closeAllConnections();
    },
  };
}
