import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tls from "node:tls";
import { expect, onTestFinished, test, vi } from "vitest";
import { gate } from "../../src/serve/gate.js";
import { listen } from "../../src/serve/listen.js";
import { selfSigned } from "../support/certificate.js";
import { eventually } from "../support/daemon.js";
import { newPod, pullFails } from "../support/objects.js";
import { rig } from "../support/rig.js";
import { rawGet, scene, serve, skippableClock, soon, stall } from "./support.js";

/** The answer to `BIG` is larger than the kernel's buffers. */
function crowd() {
  const message = `not found ${"x".repeat(1500)}`;
  return rig(Array.from({ length: 3000 }, (_, n) => pullFails(newPod(`p${n}`), message)));
}
const BIG = "/members?limit=5000";

function keyFiles(pair = selfSigned("first")) {
  const folder = mkdtempSync(join(tmpdir(), "holdup-tls-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = { cert: join(folder, "tls.crt"), key: join(folder, "tls.key") };
  writeFileSync(files.cert, pair.cert);
  writeFileSync(files.key, pair.key);
  return files;
}

/** The statuses that have come so far. */
function statusesOf(socket: Socket): () => number[] {
  let text = "";
  socket.on("data", (chunk: Buffer) => (text += chunk.toString("latin1")));
  return () => [...text.matchAll(/HTTP\/1\.1 (\d+)/g)].map(([, status]) => Number(status));
}

async function expectAnswer(url: string, path: string) {
  const statuses = statusesOf(await stall(url, rawGet(path)));
  await soon(() => expect(statuses()).toEqual([200]));
}

test("clients that hold connections open lose the oldest, and the probe gets in", async () => {
  const { url, get } = await serve(scene());
  const oldest = (await stall(url, "GET /members HTTP/1.1\r\n")).resume();
  for (let index = 0; index < 520; index++) await stall(url, "GET /members HTTP/1.1\r\n");
  expect((await get("/healthz")).status).toBe(200);
  await eventually(() => expect(oldest.closed).toBe(true), 5);
});

test("readers that take nothing hold up neither probes nor scrapes, and a flood behind them is refused", async () => {
  const { url, get } = await serve(crowd());
  const request = rawGet(BIG);
  const readers = await Promise.all(Array.from({ length: 300 }, () => stall(url, "")));
  for (const reader of readers) reader.write(request);
  await Promise.any(
    readers.map(async (reader) => {
      await once(reader, "readable");
      expect(String(reader.read(12))).toBe("HTTP/1.1 429");
    }),
  );
  for (const path of ["/healthz", "/readyz", "/metrics"]) expect((await get(path)).status).toBe(200);
  for (const reader of readers) reader.destroy();
  await eventually(async () => expect((await get("/members?limit=1")).status).toBe(200));
});

test.each([
  ["/members", "plain", []],
  ["/", "plain", ["Accept-Encoding: gzip"]],
  ["/metrics", "plain", ["Accept-Encoding: gzip"]],
  ["/members", "TLS", []],
])("clients that pipeline %s and hang up keep no place (%s, %j)", async (path, transport, headers) => {
  const { url, seen, bugs } = await serve(scene(), { keys: transport === "TLS" ? keyFiles() : undefined });
  for (let client = 0; client < 10; client++) {
    const socket = await stall(url, "");
    socket.write(rawGet(path, ...headers).repeat(12), () => socket.destroy());
  }
  await soon(() => expect(seen.length).toBeGreaterThanOrEqual(10));
  await expectAnswer(url, path);
  expect(bugs).toEqual([]);
});

test("a client that pipelines and never reads holds one place", async () => {
  const { url, seen } = await serve(crowd());
  await stall(url, rawGet(BIG).repeat(12));
  await soon(() => expect(seen[0]?.headersSent).toBe(true));
  await expectAnswer(url, "/members?limit=1");
  expect(seen.filter(({ req }) => req.url === "/members?limit=5000" && !req.socket.destroyed)).toHaveLength(1);
});

test("pipelined requests are answered in order, and too many close the connection", async () => {
  const { url } = await serve(scene());
  const statuses = statusesOf(await stall(url, (rawGet("/members") + rawGet("/nowhere")).repeat(16)));
  await soon(() => expect(statuses()).toEqual(Array.from({ length: 16 }, () => [200, 404]).flat()));
  const flood = (await stall(url, rawGet("/members").repeat(40))).resume();
  const answered = statusesOf(flood);
  await soon(() => expect(flood.closed).toBe(true));
  expect(answered()).toEqual([]);
});

test("slow readers give way after 5 s, and a request that has waited for 30 s is told so", async () => {
  const skip = skippableClock();
  const { url, seen } = await serve(crowd());
  for (let client = 0; client < 8; client++) await stall(url, rawGet(BIG));
  await soon(() => expect(seen.filter(({ headersSent }) => headersSent)).toHaveLength(8));
  const overdue = statusesOf(await stall(url, rawGet("/culprits")));
  await soon(() => expect(seen).toHaveLength(9));
  skip(31);
  await soon(() => expect(overdue()).toEqual([429]));
  await expectAnswer(url, "/culprits");
});

test("the time that a reader waits for holdup does not count as slow reading", async () => {
  const skip = skippableClock();
  const admit = gate();
  const request = { socket: {} };
  const responses = Array.from({ length: 9 }, () =>
    Object.assign(new EventEmitter(), { req: request, headersSent: false, destroy: vi.fn() }),
  );
  const admitted = vi.fn();
  for (const response of responses) void admit(request as never, response as never, admitted);
  onTestFinished(() => responses.forEach((response) => response.emit("close")));
  const first = responses[0]!;
  const nextTurn = async () => {
    const looks = vi.spyOn(responses[7]!, "headersSent", "get").mockClear();
    await soon(() => expect(looks).toHaveBeenCalled());
  };
  await soon(() => expect(admitted).toHaveBeenCalledTimes(8));
  skip(10);
  await nextTurn();
  first.headersSent = true;
  await nextTurn();
  expect(first.destroy).not.toHaveBeenCalled();
  skip(6);
  await soon(() => expect(first.destroy).toHaveBeenCalled());
});

test("a probe that connects behind 100 readers waits for none of their answers", async () => {
  const world = scene();
  const { url, seen } = await serve(world);
  const answers = vi.spyOn(world.model, "members");
  let answersBeforeProbe: number | undefined;
  const waitingFor = world.model.waitingFor.bind(world.model);
  world.model.waitingFor = () => {
    if (seen.at(-1)?.req.url === "/readyz") answersBeforeProbe ??= answers.mock.calls.length;
    return waitingFor();
  };
  // All connect in one tick, so they lie in the listen backlog before the server's next turn.
  await Promise.all([...Array<string>(100).fill("/members"), "/readyz"].map((path) => stall(url, rawGet(path))));
  await soon(() => expect(answers).toHaveBeenCalledTimes(100));
  expect(answersBeforeProbe).toBe(0);
});

test("a new connection in every turn does not stop the answers", async () => {
  const { url, get } = await serve(scene());
  let connections = 0;
  let answered = false;
  const flood = () => {
    if (answered || ++connections > 3000) return;
    const socket = connect(Number(new URL(url).port), "127.0.0.1", () => socket.destroy()).on("error", () => undefined);
    setImmediate(flood);
  };
  flood();
  const { status } = await get("/members").finally(() => (answered = true));
  expect(status).toBe(200);
  expect(connections).toBeLessThan(1000);
});

test("an overlong request is refused", async () => {
  expect((await (await serve(scene())).get(`/members?node=${"a".repeat(40_000)}`)).status).toBe(431);
});

test("TLS follows a rotation, and passes over a pair that does not match", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const files = keyFiles();
  const second = selfSigned("second");
  const warnings: string[] = [];
  const listener = await listen(
    () => undefined,
    { host: "127.0.0.1", port: 0 },
    files,
    (message) => warnings.push(message),
  );
  onTestFinished(() => listener.close());
  const shown = async () => {
    const port = Number(new URL(listener.url).port);
    const socket = tls.connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
    await once(socket, "secureConnect");
    const { subject } = socket.getPeerCertificate();
    socket.destroy();
    return subject.CN;
  };

  writeFileSync(files.cert, second.cert);
  vi.advanceTimersByTime(5000);
  await eventually(() => expect(warnings[0]).toContain("The old certificate stays in use"));
  expect(await shown()).toBe("first");
  writeFileSync(files.key, second.key);
  vi.advanceTimersByTime(5000);
  await eventually(async () => expect(await shown()).toBe("second"));
});
