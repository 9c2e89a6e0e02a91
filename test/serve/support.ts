import { once } from "node:events";
import type { RequestListener, ServerResponse } from "node:http";
import { connect, type Socket } from "node:net";
import * as tls from "node:tls";
import { onTestFinished, vi } from "vitest";
import { type Access, OPEN_ACCESS } from "../../src/serve/access.js";
import { createApp } from "../../src/serve/app.js";
import { listen } from "../../src/serve/listen.js";
import { scrapeHandler } from "../../src/serve/metrics/scrape.js";
import type { TlsFiles } from "../../src/serve/tls.js";
import { controller, event, newPod, pullFails, QUOTA, ready, UNREACHABLE, unschedulable } from "../support/objects.js";
import { type Rig, rig } from "../support/rig.js";

/** Two teams. At 400 s `web-a`, `web-b`, `db-0` and `index` are stuck, `late` is blocked, and `fine` is ready. */
export function scene() {
  const web = controller("ReplicaSet", "web", { replicas: 3 }, {}, { labels: { team: "sales" } });
  const db = controller("StatefulSet", "db", { replicas: 1 }, {}, { born: 20 });
  const gone = unschedulable(newPod("gone"));
  const world = rig(
    [
      web,
      db,
      gone,
      event(db, "FailedCreate", QUOTA, 20),
      ready(newPod("fine", { owner: web, labels: { app: "web" } }), 5),
      pullFails(newPod("web-a", { owner: web, labels: { app: "web" } }), UNREACHABLE),
      pullFails(newPod("web-b", { owner: web, labels: { app: "web" } }), UNREACHABLE),
      pullFails(newPod("index", { namespace: "search", born: 10 }), UNREACHABLE, 10),
    ],
    { start: 30, labels: ["team"] },
  );
  return world
    .at(350)
    .put(unschedulable(newPod("late", { born: 350 }), 350))
    .delete(gone)
    .at(400);
}

/** Serves a pipeline on a free port until the test ends. */
export async function serve(
  { model, history, measures }: Pick<Rig, "model" | "history" | "measures">,
  {
    access = OPEN_ACCESS,
    maxMemberSeries = 1000,
    keys,
  }: { access?: Access; maxMemberSeries?: number; keys?: TlsFiles } = {},
) {
  const bugs: unknown[] = [];
  const metrics = scrapeHandler({
    model,
    history,
    measures,
    maxMemberSeries,
    version: "1.2.3",
    stateFileErrors: () => 0,
  });
  const app = createApp({ model, history, metrics, access, version: "1.2.3", onBug: (error) => bugs.push(error) });
  /** The responses to all requests that have reached the app. */
  const seen: ServerResponse[] = [];
  const watched: RequestListener = (request, response) => {
    seen.push(response);
    app(request, response);
  };
  const listener = await listen(watched, { host: "127.0.0.1", port: 0 }, keys, () => undefined);
  onTestFinished(() => listener.close());
  const get = (path: string, token?: string) =>
    fetch(listener.url + path, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const text = async (path: string, token?: string) => (await get(path, token)).text();
  const json = async (path: string, token?: string) => JSON.parse(await text(path, token));
  const names = async (path: string, token?: string): Promise<string[]> => {
    const answer = await json(path, token);
    return (answer.members ?? answer.workloads ?? answer.culprits).map(({ name }: { name: string }) => name);
  };
  return { url: listener.url, bugs, seen, get, text, json, names };
}

/** A client that sends this and then reads nothing. */
export async function stall(url: string, text: string): Promise<Socket> {
  const address = { host: "127.0.0.1", port: Number(new URL(url).port) };
  const secure = url.startsWith("https:");
  const socket = secure ? tls.connect({ ...address, rejectUnauthorized: false }) : connect(address);
  socket.on("error", () => undefined);
  onTestFinished(() => void socket.destroy());
  await once(socket, secure ? "secureConnect" : "connect");
  socket.write(text);
  return socket;
}

export const rawGet = (path: string, ...headers: string[]) =>
  [`GET ${path} HTTP/1.1`, "Host: holdup", ...headers, "", ""].join("\r\n");

/** Gives a function that moves `performance.now()` on by some seconds. */
export function skippableClock() {
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  performance.now = () => now() + skippedMs;
  onTestFinished(() => void Reflect.deleteProperty(performance, "now"));
  return (seconds: number) => void (skippedMs += seconds * 1000);
}

/** For what takes a few turns of the event loop. */
export const soon = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 10_000, interval: 10 });
