/** The probe that fails, how it fails, and the evidence for that. */
import type { Evidence } from "../../../model/blocker.js";
import type { RootCauseReason } from "../../../model/vocabulary.js";
import type { Probe } from "../../../resources/records.js";
import { lengthOf } from "../../support/loops.js";
import { lastClauses } from "../../support/prose.js";
import { rootCause } from "../../support/root-cause.js";
import { capture } from "../../support/wording.js";
import type { Conclusion } from "../facts.js";
import { type ProbeResult, resultOf } from "./probe-results.js";
import type { Scene } from "./scene.js";

/** The kubelet's grace period, and its jitter. */
const KILL_TAKES = 60;

const LONGEST_MESSAGE = 300;

export interface Failure {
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

export function failureOf(scene: Scene): Failure | undefined {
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

export function fault(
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

export function specOf({ probe, scene }: Failure): Evidence {
  const { type, action, port, portName, path, delay, period, timeout, failures } = probe;
  const target =
    action === "exec"
      ? "runs a command"
      : `asks ${action}${path ? ` ${path}` : ""} on port ${port ?? portName ?? "of another host"}`;
  const timing = `after ${delay} s, every ${period} s, with a timeout of ${timeout} s and a failureThreshold of ${failures}`;
  return { source: "spec", text: `The ${type} probe of container ${scene.spec.name} ${target} ${timing}.` };
}

/** Whether anything in the pod, or the log, speaks of this port. */
export function isOwnPort({ podDetails, words }: Scene, port: number): boolean {
  const known = podDetails?.containers.some(
    ({ ports, configuredPorts }) => configuredPorts.includes(port) || ports.some((each) => each.port === port),
  );
  return known === true || words?.listens?.some((each) => each.port === port) === true;
}
