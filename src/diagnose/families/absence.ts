/** Pods that a controller wants and has not got. */
import type { Absence, Diagnosis, Refusal } from "../../model/diagnosis.js";
import type { Seconds } from "../../model/values.js";
import { describe, kubectl } from "../support/commands.js";
import { count } from "../support/prose.js";
import { type Draft, toFinding } from "../support/visit.js";
import { explainRefusal } from "./create-rejected.js";

/** `since` is when the pods went missing. */
export function diagnoseAbsence(absence: Absence, since: Seconds, now: Seconds, slowAfter: number): Diagnosis {
  const { controller, refusal, streak, behind } = absence;
  if (streak && !refusal && now < (streak.until ?? Infinity)) {
    return { state: "Missing", finding: streak.finding, recheckAt: streak.until };
  }
  const draft = refusal ? refused(absence, refusal, now) : (skippedRun(absence) ?? unexplained(absence, since));
  const dueAt = refusal ? now : draft.since + slowAfter;
  if (dueAt > now) return { state: "Missing", recheckAt: dueAt };
  const finding = toFinding(draft, describe(controller.kind.toLowerCase(), controller));
  return { state: "Missing", finding: behind ? { ...finding, inherited: true } : finding };
}

function skippedRun({ controller: { namespace, name }, behind }: Absence): Draft | undefined {
  return (
    behind && {
      type: "CreateRejected",
      cause: "PreviousRunActive",
      message: behind.message,
      summary: `CronJob ${name} skips its runs, because its Job ${behind.job} has not ended.`,
      command: kubectl("logs", `job/${behind.job}`, "-n", namespace, "--all-containers", "--tail=50"),
      blockedBy: [{ kind: "Job", namespace, name: behind.job }],
      facts: { job: behind.job },
      since: behind.since,
    }
  );
}

function refused({ controller }: Absence, { message, since, invalidSpec }: Refusal, now: Seconds): Draft {
  const common = { type: "CreateRejected", message, since: Math.min(since, now) } as const;
  if (!invalidSpec) return { ...common, ...explainRefusal(message, controller.namespace) };
  return {
    ...common,
    cause: "InvalidSpec",
    summary: `The pod cannot be created: the specification of ${controller.name} is not valid.`,
    hint: "Correct what the message names. The operator does nothing until then.",
  };
}

function unexplained(absence: Absence, since: Seconds): Draft {
  const { controller, excusedUntil = since } = absence;
  return {
    type: "CreateRejected",
    cause: "NoPodCreated",
    summary: `${controller.kind} ${controller.name} lacks ${count(absence.count, "pod")}, and nothing says why.`,
    since: Math.max(since, excusedUntil),
  };
}
