/** CrashLoop: a container that keeps ending, or cannot start. */
import type { EventRecord, Termination } from "../../resources/records.js";
import { logs } from "../support/commands.js";
import { crashesOf, type Crashes, failed, isRestartByRule, lengthOf, START_ERRORS } from "../support/loops.js";
import { concerns, type Container, containersOf, latest, stepStart, titleOf } from "../support/pods.js";
import { aside, lastClauses, sentence } from "../support/prose.js";
import { type Draft, remember, type Visit } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { EXIT_CODES, START_FAILURES } from "../wordings/starts.js";

type CrashDraft = Omit<Extract<Draft, { type: "CrashLoop" }>, "since">;
type ExitExplanation = Omit<CrashDraft, "type" | "summary"> & { readonly says: string };

/** SIGKILL and SIGTERM, which is how the kubelet ends a container. */
const KILL_EXIT_CODES = new Set([137, 143]);
/** The default `terminationGracePeriodSeconds`. */
const DEFAULT_GRACE_PERIOD = 30;
/** The default event TTL. A Killing event this long before a run is no evidence of how that run ended. */
const EVENT_LIFETIME = 3600;

export function crashLoop(visit: Visit): Draft | undefined {
  const kept: [string, Crashes][] = [];
  let draft: Draft | undefined;
  for (const container of containersOf(visit.pod)) {
    const crashes = crashesOf(visit, container);
    if (!crashes) continue;
    const { estimated, ...rest } = crashes;
    kept.push([container.spec.name, rest]);
    if (rest.loopSince !== undefined)
      draft ??= { ...explain(visit, container, true), since: rest.loopSince, estimated };
  }
  if (kept.length > 0) remember(visit, { crashes: Object.fromEntries(kept) });
  return draft;
}

/** Why a pod that has failed did so. */
export function finalFailure(visit: Visit): Draft | undefined {
  const { pod, now } = visit;
  // With a reason of the pod's own, such as DeadlineExceeded, the exit codes only show that it was stopped.
  if (pod.reason) return undefined;
  const container = containersOf(pod).find(
    ({ spec, status }) => spec.role !== "sidecar" && status?.terminated && failed(status.terminated),
  );
  return (
    container && {
      ...explain(visit, container, false),
      since: stepStart(pod, now, container.status?.terminated?.finishedAt),
    }
  );
}

/** The Job controller deletes a pod whose restarts have used up the backoff limit, often before they make a loop. */
export function lastCrash(visit: Visit): Draft | undefined {
  const { pod, now } = visit;
  if (pod.spec.restartPolicy === "Never") return failureBeforeDeletion(visit);
  if (pod.spec.restartPolicy !== "OnFailure") return undefined;
  for (const { spec, status } of containersOf(pod)) {
    const run = status?.last;
    if (!status || !run || !failed(run) || now - (run.finishedAt ?? 0) > DEFAULT_GRACE_PERIOD) continue;
    return { ...explain(visit, { spec, status: { ...status, terminated: undefined } }, false), since: now };
  }
  return undefined;
}

/** An operator deletes a pod as soon as its program has ended, before the kubelet has called the pod failed. */
function failureBeforeDeletion(visit: Visit): Draft | undefined {
  const { deletingSince = 0, statuses } = visit.pod;
  const draft = finalFailure(visit);
  const run = statuses.find(({ name }) => name === draft?.container)?.terminated;
  // Times are whole seconds, so in the second of the deletion only the exit code tells a crash from being stopped.
  const endedFirst =
    run &&
    (run.finishedAt ?? 0) <= deletingSince - Number(KILL_EXIT_CODES.has(run.exitCode) && run.reason !== "OOMKilled");
  return endedFirst ? draft : undefined;
}

export function explain(visit: Visit, container: Container, looping: boolean): CrashDraft {
  const { spec, status } = container;
  const run = status?.terminated ?? status?.last;
  const { says, facts, ...reading } = explainExit(visit, container, run);
  const repeats = looping && reading.cause !== "StartError" ? " keeps restarting: it" : "";
  return {
    type: "CrashLoop",
    container: spec.name,
    message: status?.waiting?.message ?? "",
    summary: sentence(`${titleOf(spec)}${repeats} ${says}`),
    command:
      reading.cause === "StartError"
        ? undefined
        : logs(visit.pod, spec.name, ...(status?.terminated ? [] : ["--previous"])),
    ...reading,
    facts: {
      image: spec.image,
      exitCode: run?.exitCode,
      restarts: status?.restarts,
      lastRunSeconds: run?.startedAt === undefined ? undefined : lengthOf(run),
      memoryLimit: spec.memoryLimit,
      podMemoryLimit: visit.pod.spec.podMemoryLimit,
      ...facts,
    },
  };
}

function explainExit(
  { pod, events }: Visit,
  { spec, status }: Container,
  run: Termination | undefined,
): ExitExplanation {
  const containerEvents = events.filter((event) => concerns(event, spec));
  const runEvents = containerEvents.filter(({ lastAt }) => lastAt >= (run?.startedAt ?? 0));
  if (START_ERRORS.has(status?.waiting?.reason)) return startFailure(status?.waiting?.message ?? "");
  if (!run) return { cause: "Unknown", says: "ended in a way that is no longer recorded" };
  if (isRestartByRule(run)) {
    const hint = "Find the container whose exit code matches a RestartAllContainers rule, and read its log.";
    return { cause: "Exited", says: "was restarted by a rule, with all the pod's containers", hint };
  }
  if (run.reason === "OOMKilled") return outOfMemory(spec.memoryLimit, pod.spec.podMemoryLimit);
  if (run.reason === "StartError" || run.reason === "ContainerCannotRun") return startFailure(run.message ?? "");
  return (
    hookFailure(runEvents) ??
    probeKill(containerEvents, runEvents, run, spec.startupBudget) ??
    earlierHookFailure(containerEvents, run) ??
    exit(run)
  );
}

/** The kubelet limits Warnings and other events apart, so the one for the kill can outlast the one for the failure. */
function hookFailure(events: readonly EventRecord[]): ExitExplanation | undefined {
  const failure = latest(events, ({ reason }) => reason === "FailedPostStartHook");
  if (failure) return startFailure(failure.message);
  const isKill = ({ reason, message }: EventRecord): boolean =>
    reason === "Killing" && message === "FailedPostStartHook";
  return events.some(isKill) ? startFailure("PostStartHook failed") : undefined;
}

/** Where this run's events were all dropped, an earlier failure counts if the run was killed as soon as it had begun. */
function earlierHookFailure(events: readonly EventRecord[], run: Termination): ExitExplanation | undefined {
  if (!KILL_EXIT_CODES.has(run.exitCode) || lengthOf(run) > 2 * DEFAULT_GRACE_PERIOD) return undefined;
  return hookFailure(events.filter(({ lastAt }) => lastAt >= (run.startedAt ?? 0) - EVENT_LIFETIME));
}

function outOfMemory(limit: string | undefined, podLimit: string | undefined): ExitExplanation {
  if (podLimit) {
    const own = limit ? `with a limit of ${limit}, ` : "";
    return {
      cause: "OOMKilled",
      says: `was killed for lack of memory, ${own}in a pod whose containers share a limit of ${podLimit}`,
      hint: limit
        ? "Either limit can have been reached. Raise the container's or the one in the pod's spec.resources, or make the pod's programs use less."
        : "Raise the memory limit in the pod's spec.resources, or make the pod's programs use less. Another container may be the one that grows.",
    };
  }
  if (limit) return { cause: "OOMKilled", says: `was killed for lack of memory, with a limit of ${limit}` };
  return {
    cause: "OOMKilled",
    says: "was killed for lack of memory, with no limit of its own",
    hint: "Set a memory request that covers what the program uses, so that it gets a node with room for it.",
  };
}

function startFailure(message: string): ExitExplanation {
  const row = firstRow(START_FAILURES, message);
  return {
    cause: row?.cause ?? "StartError",
    message,
    says: `cannot be started${row?.says ? `: ${row.says}` : aside(lastClauses(message))}`,
    hint: row?.hint,
  };
}

function probeKill(
  containerEvents: readonly EventRecord[],
  runEvents: readonly EventRecord[],
  run: Termination,
  startupBudget = 0,
): ExitExplanation | undefined {
  const isKill = ({ reason, message }: EventRecord): boolean =>
    reason === "Killing" && / failed (?:liveness|startup) probe/.test(message);
  // A startup probe fails from the first second on, and kills only once its budget is about spent.
  const couldKill = (event: EventRecord): boolean =>
    !event.message.startsWith("Startup") || lengthOf(run) >= startupBudget / 2;
  const isFailure = ({ reason, message }: EventRecord): boolean =>
    reason === "Unhealthy" && /^(?:Liveness|Startup) probe /.test(message);
  // The kubelet rate-limits a looping pod's events, so an earlier kill counts if this run's end also looks like one:
  // a signal's code, the 0 of a program that stops gracefully, or a probe that failed just before.
  const killed = KILL_EXIT_CODES.has(run.exitCode);
  const failing = latest(runEvents.filter(couldKill), isFailure);
  const recent = containerEvents.filter(({ lastAt }) => lastAt >= (run.startedAt ?? 0) - EVENT_LIFETIME);
  const exitFitsKill =
    killed || run.exitCode === 0 || (failing && failing.lastAt >= (run.finishedAt ?? 0) - DEFAULT_GRACE_PERIOD);
  const evidence = latest(exitFitsKill ? recent : runEvents, isKill) ?? (killed ? failing : undefined);
  if (!evidence) return undefined;
  const probe = capture(/(liveness|startup) probe/i, evidence.message)?.toLowerCase() ?? "liveness";
  const failure = latest(containerEvents, (event) => isFailure(event) && event.message.toLowerCase().startsWith(probe));
  return {
    cause: "ProbeFailed",
    message: (failure ?? evidence).message,
    says: `was killed for failing its ${probe} probe`,
    facts: { probe },
  };
}

function exit({ exitCode, reason }: Termination): ExitExplanation {
  if (reason?.endsWith("Unknown"))
    return { cause: "Unknown", says: "was lost by the container runtime, as when a node restarts" };
  return { cause: "Exited", says: `exited with code ${exitCode}`, hint: EXIT_CODES.get(exitCode) };
}
