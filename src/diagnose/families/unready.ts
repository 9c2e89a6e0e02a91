/** Unready: a pod whose containers have started, and which is not ready. */
import type { EventRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { logs } from "../support/commands.js";
import { lengthOf } from "../support/loops.js";
import {
  concerns,
  conditionOf,
  type Container,
  containersOf,
  isRunning,
  latest,
  stepStart,
  titleOf,
} from "../support/pods.js";
import { list, sentence } from "../support/prose.js";
import { type Draft, reached, type Visit, whenSlow } from "../support/visit.js";
import { hasFinished, outlived } from "./ended.js";
import { goneNode } from "./node.js";

export function unready(visit: Visit): Draft | undefined {
  if (visit.state !== "Starting" && visit.state !== "NotReady") return undefined;
  const { pod, now } = visit;
  // Where describe text does not show since when, the pod may have been ready until a moment ago.
  const unreadyAt = conditionOf(pod, "Ready")?.since ?? (pod.described ? now : undefined);
  const since = stepStart(pod, now, unreadyAt, pod.initializedAt);
  const containers = containersOf(pod).filter(({ spec }) => spec.role !== "init");
  const probed = containers.filter((container) => isRunning(container) && !container.status?.ready);
  const stopped = containers.filter((container) => !isRunning(container));
  const drafts = [
    // First, since a helper often fails its probe because the container beside it has ended.
    ...(stopped.length > 0 ? [outlived(visit, since)] : []),
    ...probed.map((each) => failingProbe(visit, each, since)),
    ...stopped.filter((each) => !hasFinished(pod, each)).map((each) => notRunning(each, since)),
  ];
  if (drafts.length === 0) drafts.push(closedGate(visit, since) ?? goneNode(visit, since) ?? unexplained(visit, since));
  const due = drafts.filter((draft) => draft && whenSlow(visit, draft));
  // A proxy is often unready only because its app is still starting, whichever of them is listed first.
  const starting = due.find((draft) => draft?.cause === "StartupProbe" && !reached(visit, draft.patientUntil ?? 0));
  return starting ?? due[0];
}

function failingProbe(visit: Visit, { spec, status }: Container, unreadySince: Seconds): Draft | undefined {
  const { pod, events, now, operator, slowAfter } = visit;
  const started = stepStart(pod, now, status?.runningSince);
  const failure = (probe: string): EventRecord | undefined =>
    latest(
      events,
      (event) =>
        event.reason === "Unhealthy" &&
        concerns(event, spec) &&
        event.message.startsWith(`${probe} probe `) &&
        event.lastAt >= unreadySince - 60,
    );
  const common = { type: "Unready", container: spec.name, command: logs(pod, spec.name) } as const;
  /** The wait begins when the probe is first due. A restart does not begin it anew if the last run failed it too. */
  const dueSince = (delay = 0): Seconds => {
    const last = status?.last;
    const failedBefore = last?.startedAt !== undefined && last.startedAt >= unreadySince && lengthOf(last) >= delay;
    const isFirstWait = status?.last?.startedAt === undefined || (delay > 0 && !failedBefore);
    return Math.max(unreadySince, stepStart(pod, now, isFirstWait ? started : last?.startedAt) + delay);
  };
  const budget = spec.startupBudget;
  if (!status?.started && (budget !== undefined || failure("Startup"))) {
    // The budget is given once. Otherwise a container that is killed at the end of each would never become stuck.
    const budgetExhausted =
      budget !== undefined && lengthOf(status?.last) >= budget * 0.9 && (status?.last?.startedAt ?? 0) >= unreadySince;
    return {
      ...common,
      since: dueSince(spec.startupDelay),
      cause: "StartupProbe",
      message: failure("Startup")?.message,
      summary: sentence(`${titleOf(spec)} is running, and has not passed its startup probe`),
      facts: { startupBudgetSeconds: budget, restarts: status?.restarts },
      patientUntil: budget === undefined || budgetExhausted ? undefined : started + budget,
    };
  }
  if (operator?.idlesUnready) return undefined;
  const event = failure("Readiness");
  const since = dueSince(spec.readinessDelay);
  // Until the probe is seen to fail, it may not have been tried yet.
  if (!event && !reached(visit, since + (spec.readinessRound ?? 0))) return undefined;
  const grace = (spec.readinessDelay ?? 0) + (budget ?? 0);
  // A long startup probe may have used up the stuck threshold, so the first readiness failures get `slowAfter` more.
  const triedUntil = event ? (budget === undefined ? 0 : event.firstAt + slowAfter) : Infinity;
  const patientUntil = Math.min(started + grace, triedUntil);
  return {
    ...common,
    since,
    cause: "ReadinessProbe",
    message: event?.message,
    summary: sentence(`${titleOf(spec)} is running, and does not pass its readiness probe`),
    facts: { restarts: status?.restarts, initialDelaySeconds: spec.readinessDelay || undefined },
    patientUntil: patientUntil > started ? patientUntil : undefined,
  };
}

function notRunning({ spec, status }: Container, since: Seconds): Draft {
  const run = status?.terminated;
  return {
    type: "Unready",
    cause: "Unknown",
    container: spec.name,
    message: status?.waiting?.message,
    summary: sentence(`${titleOf(spec)} has stopped, and has not been restarted`),
    facts: { exitCode: (run ?? status?.last)?.exitCode, reason: run?.reason ?? status?.waiting?.reason },
    since,
  };
}

function closedGate({ pod, now }: Visit, unreadySince: Seconds): Draft | undefined {
  const closed = pod.spec.readinessGates.filter((gate) => conditionOf(pod, gate)?.status !== "True");
  if (closed[0] === undefined) return undefined;
  const condition = conditionOf(pod, closed[0]);
  return {
    type: "Unready",
    cause: "ReadinessGate",
    message: condition?.message ?? conditionOf(pod, "Ready")?.message,
    summary: `The containers are ready, and readiness gate ${list(closed)} ${condition ? "is closed" : "has never been set"}.`,
    facts: { gate: closed.join(","), reason: condition?.reason },
    since: stepStart(pod, now, unreadySince, conditionOf(pod, "ContainersReady")?.since),
  };
}

function unexplained({ pod }: Visit, since: Seconds): Draft {
  const message = conditionOf(pod, "Ready")?.message;
  return {
    type: "Unready",
    cause: "Unknown",
    message,
    summary: "The containers are ready, and the pod is not marked so.",
    since,
  };
}
