/** What one connection, and all of them together, may ask of the server. */
import type { IncomingMessage, RequestListener, Server } from "node:http";
import type { Socket } from "node:net";

/** Past this the oldest connection is closed. Refusing the newest would refuse the kubelet's probe. */
const MAX_CONNECTIONS = 512;
/** Node reads on for as long as nothing is written, so a client could pipeline requests until memory runs out. */
const MAX_PIPELINED = 32;
const IDLE_MS = 30_000;

const intakes = new WeakMap<IncomingMessage, { readonly accepted: number }>();

/** How many connections the server that got this request has accepted by now. */
export function acceptedSoFar(request: IncomingMessage): number {
  return intakes.get(request)?.accepted ?? 0;
}

/**
 * Node hands over pipelined requests at once, but gives a response the socket only when the one before it is sent.
 * Until then it can neither be sent nor cut off, and it gets no `close` if the client hangs up. So `app` sees a
 * request only when its response has the socket.
 */
function oneAtATime(app: RequestListener): RequestListener {
  const pipelined = new WeakMap<Socket, number>();
  const count = (socket: Socket, change: number): number => {
    const total = (pipelined.get(socket) ?? 0) + change;
    pipelined.set(socket, total);
    return total;
  };
  return (request, response) => {
    const { socket } = request;
    if (response.socket) {
      app(request, response);
    } else if (count(socket, 1) > MAX_PIPELINED) {
      socket.destroy();
    } else {
      response.once("socket", () => {
        count(socket, -1);
        setImmediate(() => {
          if (!socket.destroyed) app(request, response);
        });
      });
    }
  };
}

/** Hands the server's requests to `app`, within the limits above. */
export function serveConnections(server: Server, app: RequestListener): void {
  const open = new Set<Socket>();
  const intake = { accepted: 0 };
  server.on("connection", (socket: Socket) => {
    intake.accepted++;
    open.add(socket);
    socket.once("close", () => open.delete(socket));
    const [oldest] = open;
    if (oldest && open.size > MAX_CONNECTIONS && open.delete(oldest)) oldest.destroy();
  });
  server.setTimeout(IDLE_MS);
  server.on(
    "request",
    oneAtATime((request, response) => {
      intakes.set(request, intake);
      // A client that waits for holdup is not idle. Each such wait has a deadline of its own, which ends in an answer.
      response.on("timeout", () => {
        if (response.headersSent) response.destroy();
      });
      app(request, response);
    }),
  );
}
