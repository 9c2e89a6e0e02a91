/** When a crash loop begins and ends. */
import { own } from "../../model/objects.js";
import type { Memory } from "../../model/memory.js";
import type { ContainerStatus, PodRecord, Termination } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import { parseDuration } from "../../text/time.js";
import { type Container, restartPolicyOf, stepStart, turnOf } from "./pods.js";
import { reached, type Visit } from "./visit.js";
import { capture } from "./wording.js";

export type Crashes = NonNullable<Memory["crashes"]>[string];

/** The kubelet, too, forgets a container's failures after ten minutes. */
const CRASH_LOOP_WINDOW = 600;
/** By how much a ready container must outlive its previous run. */
const RECOVERY_MARGIN = 60;
const LONGEST_BACK_OFF = 300;
const RESTART_EVENTS = new Set(["BackOff", "Killing", "Pulled"]);

/** Waiting reasons of a container whose process the runtime could not start. */
export const START_ERRORS: ReadonlySet<string | undefined> = new Set([
  "CreateContainerError",
  "RunContainerError",
  "PreCreateHookError",
  "PreStartHookError",
  "PostStartHookError",
]);

export function lengthOf(run: Termination | undefined): number {
  return run?.startedAt !== undefined && run.finishedAt !== undefined ? Math.max(0, run.finishedAt - run.startedAt) : 0;
}

export function failed(run: Termination): boolean {
  return run.exitCode !== 0 || run.reason === "OOMKilled";
}

/** A restart rule had all the pod's containers replaced. The kubelet writes exit code 137 and no times for that. */
export function isRestartByRule(run: Termination | undefined): boolean {
  return run?.reason === "RestartingAllContainers";
}

/** The record of a container's failures to keep for the next diagnosis. `loopSince` is set while it crash-loops. */
export function crashesOf(visit: Visit, { spec, status }: Container): (Crashes & { estimated?: boolean }) | undefined {
  if (!status || hasEndedForGood(visit, { spec, status })) return undefined;
  const { pod, now, memory, previous } = visit;
  const kept = own(memory?.crashes, spec.name);
  const run = status.terminated ?? status.last;
  const backingOff = status.waiting?.reason === "CrashLoopBackOff" || START_ERRORS.has(status.waiting?.reason);
  if (!run && !backingOff && !kept) return undefined;
  // Each restart by rule shows only in the start of the next run.
  if (isRestartByRule(run) && status.runningSince === undefined && !backingOff) return kept;
  const failedAt = run?.finishedAt ?? (isRestartByRule(run) ? status.runningSince : undefined) ?? kept?.failedAt ?? now;

  const again = kept !== undefined && failedAt > kept.failedAt && failedAt - kept.failedAt <= CRASH_LOOP_WINDOW;
  const looping = backingOff || kept?.loopSince !== undefined || again || showsTwoFailures(status);
  if (!looping || hasRecovered(visit, status)) return now - failedAt <= CRASH_LOOP_WINDOW ? { failedAt } : undefined;
  if (kept?.loopSince !== undefined) return { failedAt, loopSince: kept.loopSince };

  const turn = stepStart(pod, now, turnOf(pod, spec));
  if (!run) return { failedAt, loopSince: Math.max(turn, stepStart(pod, now, pod.sandboxAt)) };
  if (kept || (previous && status.restarts < 2)) return { failedAt, loopSince: stepStart(pod, now, failedAt) };
  const guess = Math.max(turn, Math.min(now, guessStart(pod, status, failedAt)));
  return { failedAt, loopSince: pod.described ? provenStart(visit, guess, turn, failedAt) : guess, estimated: true };
}

/**
 * Describe text lacks the length of the back-off, which tells this loop's restarts from earlier ones. So they all count
 * only if they fill most of the container's life. Otherwise the loop is as old as its BackOff event.
 */
function provenStart({ events, now }: Visit, guess: Seconds, turn: Seconds, failedAt: Seconds): Seconds {
  if (guess - turn <= failedAt - guess) return guess;
  const backOffs = events.filter(({ reason }) => reason === "BackOff").map(({ firstAt }) => firstAt);
  return Math.max(guess, Math.min(now, failedAt, ...backOffs));
}

function hasEndedForGood({ pod }: Visit, { spec, status }: Required<Container>): boolean {
  if (!status.terminated || spec.role === "sidecar") return false;
  const policy = restartPolicyOf(pod, spec);
  if (policy === "Never") return status.restarts === 0 || !failed(status.terminated);
  return !failed(status.terminated) && (spec.role === "init" || policy === "OnFailure");
}

/** A run that was itself a restart, and a short one, ended soon after the failure before it. */
export function showsTwoFailures({ terminated, last, restarts }: ContainerStatus): boolean {
  if (
    terminated?.finishedAt !== undefined &&
    last?.finishedAt !== undefined &&
    terminated.finishedAt > last.finishedAt
  ) {
    if (terminated.finishedAt - last.finishedAt <= CRASH_LOOP_WINDOW) return true;
  }
  const run = terminated ?? last;
  // A node's restart ends every container with reason Unknown, and says nothing of how long it ran.
  if (!run || isRestartByRule(run) || (run.startedAt === undefined && run.reason?.endsWith("Unknown"))) return false;
  return restarts >= 2 && lengthOf(run) < CRASH_LOOP_WINDOW;
}

/** Describe text may seem to be from the moment of the last restart, however old that is. Only its events show a recent one. */
function isLongQuiet({ pod, events, now }: Visit, { name, ready }: ContainerStatus): boolean {
  if (!pod.described || (!ready && events.length === 0)) return false;
  const recent = events.filter(({ lastAt }) => now - lastAt <= CRASH_LOOP_WINDOW + LONGEST_BACK_OFF);
  return !recent.some(({ reason, about }) => RESTART_EVENTS.has(reason) && (about.container ?? name) === name);
}

function hasRecovered(visit: Visit, status: ContainerStatus): boolean {
  const { runningSince, ready, last } = status;
  if (runningSince === undefined) return false;
  if (isLongQuiet(visit, status)) return true;
  const needed = ready ? Math.min(CRASH_LOOP_WINDOW, lengthOf(last) + RECOVERY_MARGIN) : CRASH_LOOP_WINDOW;
  return reached(visit, stepStart(visit.pod, Infinity, runningSince) + needed);
}

/**
 * Estimates the start of a loop that began before holdup saw the pod: when it became unready, if that is long ago.
 * Otherwise, counts back through its restarts, at back-offs that double from 10 s to 5 minutes.
 */
export function guessStart(pod: PodRecord, status: ContainerStatus, failedAt: Seconds): Seconds {
  const run = lengthOf(status.terminated ?? status.last);
  if (run >= CRASH_LOOP_WINDOW) return failedAt;
  const earlier = Math.max(0, Math.min(status.restarts - 1, backOffsSoFar(status)));
  const doubling = Math.min(earlier, 5);
  const loopDuration = earlier * run + 10 * (2 ** doubling - 1) + LONGEST_BACK_OFF * (earlier - doubling);
  const unreadySince = pod.conditions.find(({ type }) => type === "Ready")?.since ?? Infinity;
  return unreadySince < failedAt - run - CRASH_LOOP_WINDOW
    ? unreadySince
    : Math.min(unreadySince, failedAt - loopDuration);
}

/**
 * Restarts in this loop, from the back-off's length; Infinity at its cap. The restart count also covers earlier loops.
 */
function backOffsSoFar({ waiting, runningSince, terminated, last }: ContainerStatus): number {
  const stated = parseDuration(capture(/^back-off (\w+) /i, waiting?.message ?? "") ?? "");
  const pause = stated ?? (runningSince ?? terminated?.startedAt ?? Infinity) - (last?.finishedAt ?? 0);
  return pause < LONGEST_BACK_OFF ? Math.round(Math.log2(Math.max(pause, 10) / 10)) + 1 : Infinity;
}
