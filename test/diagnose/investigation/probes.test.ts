import { expect, test } from "vitest";
import { merge } from "../../support/merge.js";
import { examine, killed, log, type Scene, unready } from "./scenes.js";

const PORTS = { ports: [{ containerPort: 8080 }] };
const http = (httpGet: object, rest: object = {}) => ({
  ...PORTS,
  readinessProbe: { httpGet: { port: 8080, ...httpGet } },
  ...rest,
});
const live = (probe: object, rest: object = PORTS) => ({
  ...rest,
  livenessProbe: { tcpSocket: { port: 8080 }, ...probe },
});
const refused = (port: number) => `dial tcp 10.0.0.5:${port}: connect: connection refused`;
const status = (code: number) => `HTTP probe failed with statuscode: ${code}`;
const get = (error: string) => `Get "http://10.0.0.5:8080/": ${error}`;
const withLog = (scene: [Parameters<typeof log>[0], ...Scene], text: string) => [...scene, log(scene[0], text)];

function behindIstio(port: number): Scene {
  const [pod, failure] = unready(http({ port: 15_020, path: "/app-health/app/readyz" }), status(500));
  const probers = JSON.stringify({ "/app-health/app/readyz": { httpGet: { port } } });
  const proxy = {
    name: "istio-proxy",
    image: "proxy",
    restartPolicy: "Always",
    env: [{ name: "ISTIO_KUBE_APP_PROBERS", value: probers }],
  };
  const running = { name: "istio-proxy", ready: true, started: true, state: { running: {} } };
  return [merge(pod, { spec: { initContainers: [proxy] }, status: { initContainerStatuses: [running] } }), failure];
}

// prettier-ignore
test.each<[string, string, Scene, string]>([
  ["a port that is not declared", "ProbeWrongPort", unready(http({ port: 80 }), refused(80)), "asks port 80, and the container declares 8080"],
  ["a port's name that is not declared", "ProbeWrongPort", unready(http({ port: "web" }), "strconv.Atoi"), "a port named web"],
  ["a declared port that the log contradicts", "ProbeWrongPort", withLog(unready(http({}), refused(8080)), "Listening on :3000"), "listens on 3000"],
  ["a wrong port behind Istio's rewrite", "ProbeWrongPort", behindIstio(80), "asks port 80"],
  ["a server on localhost", "ListensOnLoopback", withLog(unready(http({}), refused(8080)), "Listening on 127.0.0.1:8080"), "localhost only"],
  ["HTTP to a gRPC port", "ProbeWrongProtocol", unready(http({}), get('net/http: HTTP/1.x transport connection broken: malformed HTTP response "\\x00"')), "speaks HTTP to port 8080"],
  ["HTTP to a TLS port", "ProbeWrongProtocol", unready({ ports: [{ containerPort: 8443 }], readinessProbe: { httpGet: { port: 8443 } } }, status(400)), "answers in HTTPS"],
  ["gRPC with no health service", "ProbeWrongProtocol", unready({ readinessProbe: { grpc: { port: 8080 } } }, "error: this server does not implement the grpc health protocol (grpc.health.v1.Health): unknown service"), "health service"],
  ["a path that answers 404", "ProbeWrongPath", unready(http({ path: "/healthz?key=SEKRET" }), status(404)), "path /healthz on port 8080, which answers 404"],
  ["a path behind a login", "ProbeWrongPath", unready(http({ path: "/" }), status(401)), "turns it away with 401"],
  ["an answer that takes too long", "ProbeTimeout", unready(http({}), get("context deadline exceeded (Client.Timeout exceeded while awaiting headers)")), "timeout of 1 s"],
  ["a budget too small to start in", "ProbeTooEarly", killed(live({ initialDelaySeconds: 5, periodSeconds: 5 }), refused(8080)), "about 20 s to start (5 s of delay, then 3 × 5 s)"],
  ["a probe's command that is not there", "CommandNotFound", unready({ readinessProbe: { exec: { command: ["curl"] } } }, 'exec: "curl": executable file not found in $PATH'), "runs curl"],
])("%s is %s", async (_, reason, scene, says) => {
  const member = await examine(scene);
  expect([member.reason, member.summary]).toEqual([reason, expect.stringContaining(says)]);
  expect(JSON.stringify(member)).not.toContain("SEKRET");
});

// prettier-ignore
test.each<[string, Scene]>([
  ["the probe's event has expired", [unready(http({ port: 80 }), "")[0]]],
  ["the container declares no ports", unready(http({ port: 80 }, { ports: [] }), refused(80))],
  ["the container declares only its port for metrics", unready(http({ port: 80 }, { ports: [{ name: "metrics", containerPort: 9090 }] }), refused(80))],
  ["the program only complains of its tracing", withLog(unready(http({}), status(503)), "ERROR traces export: dial tcp 192.0.2.7:4317: connect: connection refused")],
  ["a flag opens the port that is not declared", unready(http({ port: 8081 }, { args: ["--health-probe-bind-address=:8081"] }), refused(8081))],
  ["a variable opens the port that is not declared", unready(http({ port: 8081 }, { env: [{ name: "MANAGEMENT_PORT", value: "8081" }] }), refused(8081))],
  ["the port is right, and the program is not up", unready(http({}), refused(8080))],
  ["the port behind Istio's rewrite is right", behindIstio(8080)],
  ["the log says that it listens on all addresses", withLog(unready(http({}), refused(8080)), "Listening on 0.0.0.0:8080")],
  ["the program answers 503", unready(http({ path: "/healthz" }), status(503))],
  ["a plain port answers 400", unready(http({}), status(400))],
  ["the network drops the probe", unready(http({}), get("dial tcp 10.0.0.5:8080: i/o timeout"))],
  ["the liveness probe had passed for ten minutes", killed(live({}), refused(8080), 590)],
  ["the budget is generous", killed(live({ initialDelaySeconds: 300 }), refused(8080), 330)],
  ["a startup probe had passed", killed(live({}, { ...PORTS, startupProbe: { tcpSocket: { port: 8080 } } }), refused(8080))],
  ["nothing shows that the killing probe's port is right", killed(live({}, {}), refused(8080))],
  ["the probe's command runs and fails", unready({ readinessProbe: { exec: { command: ["check"] } } }, "not ready")],
])("no root cause where %s", async (_, scene) => {
  expect((await examine(scene)).reason).toBeNull();
});

test("a program that waits before it listens has no wrong port", async () => {
  const scene = withLog(unready(http({ port: 80 }), refused(80)), "waiting for the schema to be migrated");
  expect((await examine(scene)).reason).toBe("ProgramWaits");
});

test("what an exec probe prints is redacted like a log", async () => {
  const scene = unready(
    { readinessProbe: { exec: { command: ["check"] } } },
    "not ready: redis-cli -a SEKRET ping failed",
  );
  const member = await examine(scene);
  expect(JSON.stringify(member)).toContain("not ready");
  expect(JSON.stringify(member)).not.toContain("SEKRET");
});
