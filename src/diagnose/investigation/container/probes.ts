/** Holds a failing probe against the container's spec, and against what its log says. */
import type { RootCauseReason } from "../../../model/vocabulary.js";
import type { Probe } from "../../../resources/records.js";
import { readOutput } from "../../../text/output/index.js";
import { list } from "../../support/prose.js";
import { capture } from "../../support/wording.js";
import type { Conclusion } from "../facts.js";
import { type Failure, failureOf, fault, isOwnPort, specOf } from "./probe-failure.js";
import { type Scene, type Words, wordsOf } from "./scene.js";
import { programIn } from "./start.js";

/** The probe of the same container that uses the same port in another way. */
function disagreeing({ scene, probe }: Failure): Probe | undefined {
  return scene.details?.probes.find(
    ({ port, action }) => port === probe.port && action !== probe.action && action !== "TCP",
  );
}

function wrongProtocol(failure: Failure): string | undefined {
  const { probe, result, status, scene } = failure;
  const other = disagreeing(failure)?.action;
  const name = scene.details?.ports.find(({ port }) => port === probe.port)?.name ?? "";
  const isTls = other === "HTTPS" || /^https|tls$/.test(name) || /443$/.test(String(probe.port));
  if (result === "notTls") return "plain HTTP";
  if (result === "notHttp") return other ?? (name.startsWith("grpc") ? "gRPC" : "something else");
  if (probe.action === "HTTP" && isTls && (status === 400 || result === "hungUp")) return "HTTPS";
  if (probe.action === "HTTP" && result === "hungUp" && (other === "gRPC" || name.startsWith("grpc"))) return "gRPC";
  return probe.action === "gRPC" && result === "refused" && scene.inquiry.wasReady && !failure.hasPassed
    ? other
    : undefined;
}

/** The ports that the program says it listens on, where that leaves out the probe's. */
function listensElsewhere({ scene, probe }: Failure): number[] {
  const ports = scene.words?.listens?.map(({ port }) => port) ?? [];
  return probe.port === undefined || ports.includes(probe.port) ? [] : ports;
}

/** Older releases of kubectl describe print a port without its name. */
function showsPortNames({ pod, details }: Scene): boolean {
  return !pod.described || (details?.ports.every(({ name }) => name !== undefined) ?? false);
}

/** Faults that the probe's own result proves, whatever else may be wrong with the program. */
export function certainProbeFault(scene: Scene): Conclusion | undefined {
  const failure = failureOf(scene);
  if (!failure) return undefined;
  const { probe, result, status, title, hasPassed } = failure;
  const found = (reason: RootCauseReason, says: string, hint: string): Conclusion =>
    fault(failure, reason, says, hint, specOf(failure));
  const isUnnamed =
    probe.port === undefined &&
    (showsPortNames(scene) || /strconv\.Atoi|port .* not found/.test(scene.finding.blocker.message));
  if (probe.portName !== undefined && isUnnamed && !/^\d+$/.test(probe.portName))
    return found(
      "ProbeWrongPort",
      `${title} asks for a port named ${probe.portName}, and the container has none of that name.`,
      "Give one of the container's ports that name, or use a number in the probe.",
    );
  if (result === "noCommand") {
    const program = programIn(scene.finding.blocker.message);
    return found(
      "CommandNotFound",
      `${title} runs ${program ?? "a command"}, which is not in the image.`,
      "Use a command that the image has, or an httpGet or tcpSocket probe, which needs none.",
    );
  }
  const spoken = wrongProtocol(failure);
  if (spoken)
    return found(
      "ProbeWrongProtocol",
      `${title} speaks ${probe.action} to port ${probe.port ?? ""}, which answers in ${spoken}.`,
      "Make the probe speak the port's protocol: httpGet with the right scheme, grpc, or tcpSocket for anything else.",
    );
  if (result === "noHealthService")
    return found(
      "ProbeWrongProtocol",
      `${title} asks for a gRPC health service that the program does not have.`,
      "Register the health service, correct the probe's service name, or use tcpSocket.",
    );
  if (hasPassed) return undefined;
  const path = probe.path ? `path ${probe.path}` : "a path";
  if (status === 404 || status === 405)
    return found(
      "ProbeWrongPath",
      `${title} asks for ${path} on port ${probe.port ?? probe.portName ?? ""}, which answers ${status}.`,
      "Point the probe at a path that the program serves on that port. Check for a prefix, and for a separate management port.",
    );
  if (status === 401 || status === 403)
    return found(
      "ProbeWrongPath",
      `${title} asks for ${path}, which turns it away with ${status}.`,
      "Point the probe at a path that needs no login and that the program may read, or let it through.",
    );
  if (result !== "refused" || probe.proxied) return undefined;
  if (scene.words?.listens?.some(({ port, loopback }) => port === probe.port && loopback))
    return found(
      "ListensOnLoopback",
      `It listens on port ${probe.port ?? ""} on localhost only, and probes come to the pod's address.`,
      "Make the program listen on 0.0.0.0. No Service can reach it either.",
    );
  const elsewhere = scene.words?.tone === "neutral" ? listensElsewhere(failure) : [];
  if (elsewhere.length === 0) return undefined;
  return found(
    "ProbeWrongPort",
    `${title} asks port ${probe.port ?? ""}, and its log says that it listens on ${list(elsewhere.map(String))}.`,
    "Make the probe, containerPort and the Service's targetPort agree with the port that the program opens.",
  );
}

/** Such a port is often the only one that is declared, for the sake of a monitor. */
const SIDE_PORT = /metric|prom|stats|debug|jmx|pprof/;

/** Declaring ports is optional, so the container must declare some, and nothing in the pod may speak of the probe's. */
export function undeclaredProbePort(scene: Scene): Conclusion | undefined {
  const failure = failureOf(scene);
  const declared =
    scene.details?.ports.flatMap(({ port, name = "" }) => (SIDE_PORT.test(name) ? [] : String(port))) ?? [];
  const port = failure?.probe.port;
  const isStillStarting = scene.finding.blocker.cause === "StartupProbe" && scene.finding.patientUntil !== undefined;
  if (failure?.result !== "refused" || port === undefined || failure.hasPassed || isStillStarting) return undefined;
  // A program that waits or fails before it listens has opened no port at all.
  const isHeldUp = scene.words !== undefined && scene.words.tone !== "neutral" && !scene.words.listens;
  if (declared.length === 0 || !showsPortNames(scene) || isOwnPort(scene, port) || isHeldUp) return undefined;
  return {
    ...fault(
      failure,
      "ProbeWrongPort",
      `${failure.title} asks port ${port}, and the container declares ${list(declared)}.`,
      `Point the probe at the port that the program listens on, which is likely to be ${list(declared, "or")}.`,
      specOf(failure),
    ),
    facts: { probePort: port, declaredPorts: declared.join(",") },
  };
}

/** What an exec probe printed, where that tells of a failure to reach something. */
export function probeOutput(scene: Scene): Words | undefined {
  const printed = capture(/^\w+ probe failed: ([^]+)/, scene.finding.blocker.message);
  const output = printed !== undefined && failureOf(scene)?.probe.action === "exec" ? readOutput(printed) : undefined;
  // A probe that cannot reach the container's own port says only that the program is not up.
  const isOfAnother = output?.host !== undefined && !/^(?:localhost|[\d.:[\]]+)$/.test(output.host);
  return output && (isOfAnother || output.reason === "LoginRefused") ? wordsOf(output, "event") : undefined;
}
