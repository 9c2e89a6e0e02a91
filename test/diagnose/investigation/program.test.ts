import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { freshPath, save } from "../../files/support.js";
import { merge } from "../../support/merge.js";
import { initializing, time } from "../../support/objects.js";
import { crashing, crashStatus, dumpOf, examine, IMAGE, log, modelOf, podWith, unready } from "./scenes.js";

const pod = crashing(podWith());
const LINES = [
  ["SettingMissing", "sh: DATABASE_URL: parameter not set or null"],
  ["CommandNotFound", "sh: migrate: not found"],
  ["PermissionDenied", "mkdir: can't create directory '/data': Permission denied"],
  ["DiskFull", "cat: write error: No space left on device"],
  ["PortInUse", "listen tcp :8080: bind: address already in use"],
  ["WrongArchitecture", "exec /app/server: exec format error"],
  ["OutOfMemory", 'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space'],
  ["LoginRefused", 'pq: password authentication failed for user "orders"'],
  ["NameNotResolved", "Error: getaddrinfo ENOTFOUND pay.example.com"],
  ["ConnectionFailed", "dial tcp 192.0.2.7:443: i/o timeout"],
  ["ProgramError", "panic: the ledger does not balance"],
];

test.each(LINES)("%s comes from a log or a termination message, and from nothing less", async (reason, line) => {
  const [logged, told, silent] = await Promise.all(
    [[pod, log(pod, `starting\n${line}`)], [crashing(podWith(), { message: line })], [pod]].map((scene) =>
      examine(scene),
    ),
  );
  expect([logged!.reason, told!.reason, silent!.reason]).toEqual([reason, reason, null]);
  expect([logged, told].map((each) => each!.blocker.rootCause!.evidence[0]!.source)).toEqual([
    "log",
    "terminationMessage",
  ]);
  const { summary, blocker } = logged!;
  expect(JSON.stringify([summary, { ...blocker, rootCause: null }])).not.toMatch(
    /DATABASE_URL|migrate|\/data|orders|pay\.example|ledger/,
  );
});

test.each(LINES)("%s is not taken from an error that a running program has got over", async (_, line) => {
  const scene = unready({ readinessProbe: { httpGet: { port: 8080 } } }, "HTTP probe failed with statuscode: 503");
  const requests = Array.from({ length: 100 }, (_, index) => `10.0.0.1 - - "GET /items/${index} HTTP/1.1" 200 12`);
  expect(
    (await examine([...scene, log(scene[0], [line, "Listening on :8080", ...requests].join("\n"))])).reason,
  ).toBeNull();
});

test("the hint says that --logs would help only where no log was read", async () => {
  expect((await examine([pod])).blocker.hint).toContain("--logs");
  expect((await examine([pod, log(pod, "panic: no")])).blocker.hint).not.toContain("--logs");
  expect((await examine([pod, log(pod, "")])).summary).toContain("Its log is empty.");
});

test.each([
  ["waiting for the schema to be migrated", "ProgramWaits"],
  ["ERROR: the lock is held by another", "ProgramError"],
  ["copied 7 of 9 files", null],
])("an init container that runs on after %j: %s", async (line, reason) => {
  const waiting = initializing(podWith());
  expect((await examine([waiting, log(waiting, line, "init")])).reason).toBe(reason);
});

test("an ordinary last line does not explain a kill or a clean exit", async () => {
  for (const exitCode of [0, 137, 139]) {
    const ended = crashing(podWith(), { exitCode });
    expect((await examine([ended, log(ended, "working on item 7")])).reason).toBeNull();
  }
});

test("a line that only tells of progress explains no exit", async () => {
  const reasonAfter = async (line: string) => (await examine([pod, log(pod, line)])).reason;
  expect([await reasonAfter("INFO loaded 12 rules"), await reasonAfter("the ledger is off by 3")]).toEqual([
    null,
    "ProgramError",
  ]);
});

test("a Service's address in a variable that should hold a port", async () => {
  const { blocker } = await examine([
    pod,
    log(pod, "ValueError: invalid literal for int() with base 10: 'tcp://10.96.0.9:6379'"),
  ]);
  expect(blocker.hint).toContain("enableServiceLinks: false");
});

test("what Redis finds wrong with its configuration is read from under its banner, without the setting", async () => {
  const text =
    "*** FATAL CONFIG FILE ERROR (Redis 7.0.15) ***\nReading the configuration file, at line 2\n>>> 'requirepass SEKRET x'\nwrong number of arguments";
  expect((await examine([pod, log(pod, text)])).blocker.rootCause?.evidence[0]?.text).toBe(
    "FATAL: Redis cannot read its configuration at line 2: wrong number of arguments",
  );
});

test("a program that cannot reach localhost has the root cause of the container that crashes beside it", async () => {
  const beside = (proxy: object) => {
    const both = merge(pod, {
      spec: { containers: ["app", "proxy"].map((name) => ({ name, image: IMAGE })) },
      status: { containerStatuses: [crashStatus(), proxy] },
    });
    return examine([
      both,
      log(both, "dial tcp 127.0.0.1:5432: connect: connection refused"),
      log(both, "sh: INSTANCE: parameter not set or null", "proxy"),
    ]);
  };
  const [down, up] = [
    await beside(crashStatus({}, "proxy")),
    await beside({ name: "proxy", ready: true, state: { running: {} } }),
  ];
  expect([down.reason, up.reason]).toEqual(["SettingMissing", "ConnectionFailed"]);
  expect(down.summary).toContain("proxy");
});

test("two containers that declare one port clash only if the other runs, and the program says nothing else", async () => {
  const ports = [{ containerPort: 8080 }];
  const beside = (state: object, port: number) =>
    merge(pod, {
      spec: {
        containers: [
          { name: "app", image: IMAGE, ports },
          { name: "proxy", image: IMAGE, ports: [{ containerPort: port }] },
        ],
      },
      status: { containerStatuses: [crashStatus(), { name: "proxy", ready: true, state }] },
    });
  const running = { running: { startedAt: time(0) } };
  expect((await examine([beside(running, 8080)])).summary).toContain(
    "It declares port 8080, and so does container proxy",
  );
  const others = [
    [beside(running, 9090)],
    [beside({ waiting: {} }, 8080)],
    [beside(running, 8080), log(pod, "panic: no")],
  ];
  expect((await Promise.all(others.map((scene) => examine(scene)))).map(({ reason }) => reason)).toEqual([
    null,
    null,
    "ProgramError",
  ]);
});

test.each([
  [
    'exec: "/app/server": stat /app/server: no such file or directory',
    "CommandNotFound",
    "The command is /app/server.",
  ],
  [
    'exec: "server --port 80": executable file not found in $PATH',
    "CommandNotFound",
    "with its arguments in the same item",
  ],
  ['exec: "./run.sh": permission denied', "PermissionDenied", "The command is ./run.sh."],
  ['error mounting "/a" to rootfs at "/b": not a directory', null, "one of its mounts fails"],
])("the runtime's %s", async (message, reason, says) => {
  const member = await examine([crashing(podWith(), { reason: "StartError", exitCode: 128, message })]);
  expect([member.reason, member.summary]).toEqual([reason, expect.stringContaining(says)]);
});

const PANIC = "starting\npanic: the ledger does not balance\n";
const evidenceIn = async (folder: string) =>
  (await modelOf(folder)).member("shop", "web-0")!.blocker!.rootCause?.evidence[0]?.text;
function bundle(path: string, content: string | Buffer, pods = [pod]) {
  const folder = freshPath();
  save(dumpOf(pods), join(folder, "pods.json"));
  save(content, join(folder, path));
  return folder;
}

test.each<[string, string, string | Buffer]>([
  ["kubectl cluster-info dump", "shop/web-0/logs.txt", log(pod, PANIC)],
  ["a support bundle", "cluster-resources/pods/logs/shop/web-0/app.log", PANIC],
  ["a support bundle's previous run", "cluster-resources/pods/logs/shop/web-0/app-previous.log", PANIC],
  [
    "must-gather",
    "namespaces/shop/pods/web-0/app/app/logs/current.log",
    PANIC.replace(/^(?=.)/gm, "2026-03-09T00:00:01.123456789Z "),
  ],
  ["a script's flat files", "logs/web-0_app.log", PANIC],
  ["a file of Windows", "logs/web-0.log", Buffer.from(`\ufeff${PANIC.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["a compressed file", "logs/web-0-app.log.gz", gzipSync(PANIC)],
])("logs are found in the layout of %s", async (_, path, content) => {
  expect(await evidenceIn(bundle(path, content))).toBe("panic: the ledger does not balance");
});

test("the log of another container, pod or namespace is not taken", async () => {
  const namesake = crashing(podWith({}, { namespace: "lab" }));
  const folders = [
    bundle("shop/web-0/proxy.log", PANIC),
    bundle("logs/web-01.log", PANIC),
    bundle("lab/web-0/app.log", PANIC, [pod, namesake]),
  ];
  expect(await Promise.all(folders.map(evidenceIn))).toEqual([undefined, undefined, undefined]);
});
