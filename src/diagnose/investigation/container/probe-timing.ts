/** Probes that give a program too little time. */
import type { Probe } from "../../../resources/records.js";
import { lengthOf } from "../../support/loops.js";
import type { Conclusion } from "../facts.js";
import { type Failure, failureOf, fault, isOwnPort, specOf } from "./probe-failure.js";
import type { Scene } from "./scene.js";

/** With more time than this and no log to show progress, a program that has not started may as well hang. */
const SHORT_BUDGET = 120;
const LONG_BUDGET = 600;
const FAIR_BUDGET = 30;
/** Too short for most programs, whichever port they will open. */
const TINY_BUDGET = 10;
/** A program that takes longer than this to answer is not helped by a longer timeout. */
const LONG_TIMEOUT = 10;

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
  // A program that is stopped while it starts often logs errors for that alone, so they count only against a fair budget.
  if ((words !== undefined && words.tone !== "neutral" && budget > FAIR_BUDGET) || probe.proxied) return false;
  if (budget > (hasLog && words ? LONG_BUDGET : SHORT_BUDGET)) return false;
  return status === 503 || isOwnPort(scene, probe.port) || budget <= TINY_BUDGET;
}
