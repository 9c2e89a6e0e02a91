import type { Past, Step } from "../model/diagnosis.js";
import type { PodFacts } from "./facts.js";
import type { ContainerStatus, PodRecord, Termination } from "../resources/records.js";
import type { Seconds } from "../model/values.js";
import { clamp } from "../text/time.js";
import type { State } from "../model/vocabulary.js";
import { isPlainlyReady, showsItWasReady, stateOf } from "./state.js";
import { guessStart, lengthOf, showsTwoFailures } from "./support/loops.js";
import { conditionOf, containersOf, pendingInit, turnOf } from "./support/pods.js";
import { hasPullError, openPull } from "./support/pulls.js";

/**
 * Past this time from start to ready, the pod may have been ready and unready in between, so its history is a guess.
 */
const LONGEST_PLAUSIBLE_START = 600;

/** Collects state changes in order. A time from a node's skewed clock is clamped between the last change and now. */
class Steps {
  readonly list: Step[];

  constructor(
    first: State,
    createdAt: Seconds,
    private readonly now: Seconds,
  ) {
    this.list = [{ state: first, at: Math.min(createdAt, now) }];
  }

  add(state: State, at: Seconds | undefined): void {
    const last = this.list.at(-1);
    if (last && at !== undefined && last.state !== state) this.list.push({ state, at: clamp(at, last.at, this.now) });
  }
}

/** The states that a pod has been through, as far as the cluster's timestamps tell. */
export function pastOf(facts: PodFacts, now: Seconds): Past {
  const { pod } = facts;
  const plain = isPlainlyReady(facts);
  const state = plain ? "Ready" : stateOf(facts);
  const steps = new Steps(state === "Gated" ? state : "Scheduling", pod.createdAt, now);
  let estimated = false;
  if (pod.node) {
    steps.add("Creating", pod.scheduledAt ?? pod.createdAt);
    if (!plain) addFirstPull(steps, facts);
    estimated = addContainerRuns(steps, pod);
  }
  if (steps.list.at(-1)?.state !== state) {
    const at = enteredAt(facts, state);
    steps.add(state, at ?? 0);
    estimated ||= at === undefined || state === "Configuring";
  }
  return { steps: steps.list, estimated: estimated || pod.described === true };
}

function firstStart(status: ContainerStatus | undefined): Seconds | undefined {
  return status?.last?.startedAt ?? status?.last?.finishedAt ?? status?.terminated?.startedAt ?? status?.runningSince;
}

/** The pull before any container ran. Later ones cannot be told apart from those of restarts. */
function addFirstPull(steps: Steps, { pod, events }: PodFacts): void {
  const firstOf = (reason: string, from: Seconds): Seconds =>
    events.reduce(
      (at, event) => (event.reason === reason && event.firstAt >= from ? Math.min(at, event.firstAt) : at),
      Infinity,
    );
  const began = firstOf("Pulling", 0);
  const ended = firstOf("Pulled", began);
  if (ended === Infinity || ended === began || ended > (firstStart(pod.statuses[0]) ?? Infinity)) return;
  steps.add("PullingImage", began);
  steps.add("Creating", ended);
}

/** Adds the steps from the first container's start on, and says whether any is a guess. */
function addContainerRuns(steps: Steps, pod: PodRecord): boolean {
  let initStart: Seconds | undefined;
  let mainStart: Seconds | undefined = 0;
  let restarted = false;
  for (const { name, role } of pod.spec.containers) {
    const status = pod.statuses.find((each) => each.name === name);
    const start = firstStart(status);
    if (status?.restarts) restarted = true;
    if (role === "init") initStart ??= start;
    if (role !== "main" || mainStart === undefined) continue;
    // After two restarts the status no longer holds the first run, which began about when the pod was initialized.
    const first = (status?.restarts ?? 0) > 1 ? (pod.initializedAt ?? start) : start;
    mainStart = first === undefined ? undefined : Math.max(mainStart, first);
  }
  if (initStart !== undefined) {
    steps.add(
      "Initializing",
      restarted ? Math.min(initStart, pod.sandboxAt ?? pod.scheduledAt ?? initStart) : initStart,
    );
    steps.add("Creating", pod.initializedAt);
  }
  steps.add("Starting", mainStart);
  if (pod.readyAt !== undefined) {
    // `readyAt` is from after the last restart. The runs before it are likelier to have been ready than not.
    const lastRun = restarted ? lastRunOf(pod) : undefined;
    if (
      lastRun?.finishedAt !== undefined &&
      lastRun.finishedAt <= pod.readyAt &&
      lengthOf(lastRun) > LONGEST_PLAUSIBLE_START
    ) {
      steps.add("Ready", mainStart);
      steps.add("NotReady", lastRun.finishedAt);
    }
    steps.add("Ready", pod.readyAt);
    return restarted || mainStart === undefined || pod.readyAt - mainStart > LONGEST_PLAUSIBLE_START;
  }
  if (mainStart === undefined || !showsItWasReady(pod)) return restarted;
  // The Ready condition keeps only its last transition, so assume that the pod was ready from its start.
  steps.add("Ready", mainStart);
  addCrashLoop(steps, pod);
  const unreadyAt = conditionOf(pod, "Ready")?.since ?? 0;
  if (unreadyAt < (pod.deletingSince ?? finishedAt(pod) ?? Infinity)) steps.add("NotReady", unreadyAt);
  return true;
}

function lastRunOf({ spec, statuses }: PodRecord): Termination | undefined {
  return statuses.find(
    ({ name, last }) => last && spec.containers.some((each) => each.name === name && each.role === "main"),
  )?.last;
}

/** A crash-looping pod is ready only briefly. Counts the loop as NotReady, except for its last run. */
function addCrashLoop(steps: Steps, pod: PodRecord): void {
  const status = pod.statuses.find(showsTwoFailures);
  const run = status?.terminated ?? status?.last;
  const unreadyAt = conditionOf(pod, "Ready")?.since ?? 0;
  if (!status || run?.startedAt === undefined || run.startedAt > unreadyAt || run.finishedAt === undefined) return;
  if (unreadyAt - run.finishedAt > LONGEST_PLAUSIBLE_START) return;
  steps.add("NotReady", guessStart(pod, status, run.finishedAt));
  steps.add("Ready", run.startedAt);
}

function finishedAt(pod: PodRecord): Seconds | undefined {
  if (pod.phase !== "Succeeded" && pod.phase !== "Failed") return undefined;
  const ends = pod.statuses.flatMap(({ terminated }) => terminated?.finishedAt ?? []);
  return ends.length > 0
    ? Math.max(...ends)
    : (conditionOf(pod, "DisruptionTarget") ?? conditionOf(pod, "Ready"))?.since;
}

function enteredAt({ pod, events }: PodFacts, state: State): Seconds | undefined {
  switch (state) {
    case "Terminating":
      return pod.deletingSince ?? pod.deletedAt;
    case "Succeeded":
    case "Failed":
      return finishedAt(pod);
    case "PullingImage": {
      const failing = containersOf(pod).find(({ status }) => hasPullError(status));
      if (!failing) return openPull(pod, events)?.event.firstAt;
      return failing.status?.last?.finishedAt ?? Math.max(pod.sandboxAt ?? 0, turnOf(pod, failing.spec) ?? 0);
    }
    case "Creating":
    case "Initializing": {
      const init = pendingInit(pod);
      return init && (firstStart(init.status) ?? turnOf(pod, init.spec));
    }
    default:
      return undefined;
  }
}
