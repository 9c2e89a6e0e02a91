/** A pod that runs on after some of its containers have ended for good. */
import type { PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { logs } from "../support/commands.js";
import { failed } from "../support/loops.js";
import { type Container, containersOf, isRunning, restartPolicyOf, stepStart, titleOf } from "../support/pods.js";
import { list, sentence } from "../support/prose.js";
import type { Draft, Visit } from "../support/visit.js";
import { isJobBesideService, isKnownHelper } from "../wordings/helpers.js";
import { explain } from "./crash.js";

/** A main container that has ended, and that the kubelet will not start again. */
export function hasFinished(pod: PodRecord, { spec, status }: Container): boolean {
  if (!status?.terminated || spec.role !== "main") return false;
  const policy = restartPolicyOf(pod, spec);
  return policy === "Never" || (policy === "OnFailure" && !failed(status.terminated));
}

/**
 * Reports a container that failed beside running ones, or helpers that keep a finished pod running. A container that
 * succeeded is no blocker by itself: the steps of a CI or workflow pod end one by one.
 */
export function outlived(visit: Visit, unreadySince: Seconds): Draft | undefined {
  const { pod, now } = visit;
  const mains = containersOf(pod).filter(({ spec }) => spec.role === "main" && !isJobBesideService(spec.name));
  const finished = mains.filter((container) => hasFinished(pod, container));
  const others = mains.filter((container) => !finished.includes(container));
  if (finished.length === 0) return undefined;
  const endOf = ({ status }: Container): Seconds | undefined => status?.terminated?.finishedAt;
  const failures = finished.filter(({ status }) => status?.terminated && failed(status.terminated));
  // The other containers often fail because of the one that was killed.
  const failure = failures.find(({ status }) => status?.terminated?.reason === "OOMKilled") ?? failures[0];
  if (failure) return failedWhileOthersRun(visit, failure, others, stepStart(pod, now, unreadySince, endOf(failure)));
  if (!onlyHelpersRemain(visit, others) || finished.every(({ spec }) => isHelper(visit, spec.name))) return undefined;
  const helpers = others.map(({ spec }) => spec.name);
  return {
    type: "TerminationBlocked",
    cause: "HelperRunning",
    container: helpers[0],
    summary: `The pod's work is done, and ${containersKeep(others)} it from ending.`,
    facts: { finished: finished.map(({ spec }) => spec.name).join(","), stillRunning: helpers.join(",") },
    since: stepStart(pod, now, ...finished.map(endOf)),
  };
}

function isHelper({ jobContainers }: Visit, name: string): boolean {
  return isKnownHelper(name) || jobContainers?.includes(name) === false;
}

function onlyHelpersRemain(visit: Visit, others: readonly Container[]): boolean {
  const isMeantToEnd = visit.pod.spec.restartPolicy !== "Always";
  return (
    isMeantToEnd && others.length > 0 && others.every((each) => isRunning(each) && isHelper(visit, each.spec.name))
  );
}

function containersKeep(others: readonly Container[]): string {
  const names = list(others.map(({ spec }) => spec.name));
  if (others.length === 0) return "the pod's other containers keep";
  return others.length === 1 ? `container ${names} keeps` : `containers ${names} keep`;
}

function failedWhileOthersRun(visit: Visit, container: Container, others: readonly Container[], since: Seconds): Draft {
  const { spec, status } = container;
  const run = status?.terminated;
  const rest = `, and ${containersKeep(others)} the pod from ending`;
  if (run?.reason === "OOMKilled") {
    const crash = explain(visit, container, false);
    return { ...crash, summary: `${crash.summary.slice(0, -1)}${rest}.`, since };
  }
  return {
    type: "Unready",
    cause: "Unknown",
    container: spec.name,
    summary: sentence(`${titleOf(spec)} exited with code ${run?.exitCode ?? 0}${rest}`),
    hint: "Read its log. Make helpers that never exit into sidecars, so that the pod can end.",
    command: logs(visit.pod, spec.name),
    facts: { exitCode: run?.exitCode, reason: run?.reason },
    since,
  };
}
