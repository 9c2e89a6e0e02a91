/** Holds a failing probe against the container's spec, and against what its log says. */
import type { Evidence } from "../../../model/blocker.js";
import type { RootCauseReason } from "../../../model/vocabulary.js";
import type { Probe } from "../../../resources/records.js";
import { readOutput } from "../../../text/output/index.js";
import { lengthOf } from "../../support/loops.js";
import { lastClauses, list } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import { capture } from "../../support/wording.js";
import type { Conclusion } from "../facts.js";
import { type ProbeResult, resultOf } from "./probe-results.js";
import { type Scene, type Words, wordsOf } from "./scene.js";
import { programIn } from "./start.js";

/** With more time than this and no log to show progress, a program that has not started may as well hang. */
const SHORT_BUDGET = 120;
const LONG_BUDGET = 600;
/** Too short for most programs, whichever port they will open. */
const TINY_BUDGET = 10;
/** A program that takes longer than this to answer is not helped by a longer timeout. */
const LONG_TIMEOUT = 10;
/** The kubelet's grace period, and its jitter. */
const KILL_TAKES = 60;

const LONGEST_MESSAGE = 300;

interface Failure {
  readonly scene: Scene;
  readonly probe: Probe;
  readonly result?: ProbeResult;
  readonly status?: number;
  /** `Its liveness probe`. */
  readonly title: string;
  readonly budget: number;
  /** This probe has succeeded before, so it asks the right thing in the right place. */
  readonly hasPassed: boolean;
}

function failureOf(scene: Scene): Failure | undefined {
  const { finding, details, inquiry, run, spec } = scene;
  const { cause, facts, message } = finding.blocker;
  const type = facts.probe ?? (cause === "StartupProbe" ? "startup" : "readiness");
  const probe = details?.probes.find((each) => each.type === type);
  if (!probe) return undefined;
  const budget = probe.delay + probe.failures * probe.period;
  const status = Number(capture(/statuscode: (\d{3})/, message)) || undefined;
  const outlivedIt =
    type === "liveness" &&
    lengthOf(run) > budget + probe.failures * probe.timeout + (spec.startupBudget ?? 0) + KILL_TAKES;
  return {
    ...{ scene, probe, status, budget },
    result: probe.proxied && status === 500 ? "refused" : resultOf(message),
    title: `Its ${probe.type} probe`,
    hasPassed: type === "readiness" ? inquiry.wasReady && scene.status.restarts === 0 : outlivedIt,
  };
}

function fault(
  { scene }: Failure,
  reason: RootCauseReason,
  says: string,
  hint: string,
  ...more: readonly (Evidence | undefined)[]
): Conclusion {
  const { message } = scene.finding.blocker;
  const text = message.length > LONGEST_MESSAGE ? lastClauses(message).slice(0, LONGEST_MESSAGE) : message;
  const reported: Evidence | undefined = text ? { source: "event", text } : undefined;
  return { says, hint, rootCause: rootCause(reason, undefined, ...more, reported) };
}

function specOf({ probe, scene }: Failure): Evidence {
  const { type, action, port, portName, path, delay, period, timeout, failures } = probe;
  const target =
    action === "exec"
      ? "runs a command"
      : `asks ${action}${path ? ` ${path}` : ""} on port ${port ?? portName ?? "of another host"}`;
  const timing = `after ${delay} s, every ${period} s, with a timeout of ${timeout} s and a failureThreshold of ${failures}`;
  return { source: "spec", text: `The ${type} probe of container ${scene.spec.name} ${target} ${timing}.` };
}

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

/** Faults that the probe's own result proves, whatever else may be wrong with the program. */
export function certainProbeFault(scene: Scene): Conclusion | undefined {
  const failure = failureOf(scene);
  if (!failure) return undefined;
  const { probe, result, status, title, hasPassed } = failure;
  const found = (reason: RootCauseReason, says: string, hint: string): Conclusion =>
    fault(failure, reason, says, hint, specOf(failure));
  if (probe.portName !== undefined && probe.port === undefined && !/^\d+$/.test(probe.portName))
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
      `${title} asks for ${path} on port ${probe.port ?? ""}, which answers ${status}.`,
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

function isOwnPort({ podDetails, words }: Scene, port: number): boolean {
  const known = podDetails?.containers.some(
    ({ ports, configuredPorts }) => configuredPorts.includes(port) || ports.some((each) => each.port === port),
  );
  return known === true || words?.listens?.some((each) => each.port === port) === true;
}

/** Declaring ports is optional, so the container must declare some, and nothing in the pod may speak of the probe's. */
export function undeclaredProbePort(scene: Scene): Conclusion | undefined {
  const failure = failureOf(scene);
  const declared = scene.details?.ports.map(({ port }) => String(port)) ?? [];
  const port = failure?.probe.port;
  const isStillStarting = scene.finding.blocker.cause === "StartupProbe" && scene.finding.patientUntil !== undefined;
  if (failure?.result !== "refused" || port === undefined || failure.hasPassed || isStillStarting) return undefined;
  if (declared.length === 0 || isOwnPort(scene, port)) return undefined;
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

/** Faults of time, which a program that is stuck for another reason would show too. So they are looked for last. */
export function timingProbeFault(scene: Scene): Conclusion | undefined {
  const failure = failureOf(scene);
  if (!failure) return undefined;
  const { probe, result, title, budget } = failure;
  if (result === "timedOut") {
    const hint =
      probe.timeout < LONG_TIMEOUT
        ? "If the program is only slow, raise timeoutSeconds, and check whether a CPU limit throttles it. If it hangs, its log or a thread dump shows where."
        : "That is long already, so the program hangs or waits for something. Its log or a thread dump shows where.";
    return fault(
      failure,
      "ProbeTimeout",
      `${title} gets no answer within its timeout of ${probe.timeout} s.`,
      hint,
      specOf(failure),
    );
  }
  if (!killsTooEarly(failure)) return undefined;
  const sum = `${probe.delay} s of delay, then ${probe.failures} × ${probe.period} s`;
  const state = result === "refused" ? `had not opened port ${probe.port ?? ""}` : "was still answering 503";
  const remedy =
    probe.type === "startup"
      ? "Raise its failureThreshold to cover the program's start"
      : "Add a startupProbe that covers the program's start";
  return {
    ...fault(
      failure,
      "ProbeTooEarly",
      `${title} gives it about ${budget} s to start (${sum}), and it ${state} by then.`,
      `${remedy}. If it never gets there, its log shows what it waits for.`,
      specOf(failure),
    ),
    facts: { probeBudgetSeconds: budget },
  };
}

function killsTooEarly({ scene, probe, result, status, budget, hasPassed }: Failure): boolean {
  const { run, words, hasLog, inquiry, details } = scene;
  const hasProbe = (type: Probe["type"]): boolean => details?.probes.some((each) => each.type === type) === true;
  if (!run || hasPassed || probe.port === undefined || (result !== "refused" && status !== 503)) return false;
  // A startup probe that has passed, or a readiness probe, shows that the program had started.
  if (
    probe.type === "liveness" &&
    (hasProbe("startup") || (hasProbe("readiness") && inquiry.wasReady && lengthOf(run) > budget + probe.period))
  )
    return false;
  if (words?.tone === "failure" || probe.proxied) return false;
  if (budget > (hasLog && words ? LONG_BUDGET : SHORT_BUDGET)) return false;
  return status === 503 || isOwnPort(scene, probe.port) || budget <= TINY_BUDGET;
}

/** What an exec probe printed, where that tells of a failure to reach something. */
export function probeOutput(scene: Scene): Words | undefined {
  const printed = capture(/^\w+ probe failed: ([^]+)/, scene.finding.blocker.message);
  const output = printed !== undefined && failureOf(scene)?.probe.action === "exec" ? readOutput(printed) : undefined;
  // A probe that cannot reach the container's own port says only that the program is not up.
  const isOfAnother = output?.host !== undefined && !/^(?:localhost|[\d.:[\]]+)$/.test(output.host);
  return output && (isOfAnother || output.reason === "LoginRefused") ? wordsOf(output, "event") : undefined;
}
