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
type Reading = Omit<CrashDraft, "type" | "summary"> & { readonly says: string };

/** SIGKILL and SIGTERM, which is how the kubelet ends a container. */
const KILLED = new Set([137, 143]);
/** The default `terminationGracePeriodSeconds`. */
const USUAL_GRACE = 30;
/** A kill that the cluster has forgotten says nothing of this run. */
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
  if (pod.spec.restartPolicy !== "OnFailure") return undefined;
  for (const { spec, status } of containersOf(pod)) {
    const run = status?.last;
    if (!status || !run || !failed(run) || now - (run.finishedAt ?? 0) > USUAL_GRACE) continue;
    return { ...explain(visit, { spec, status: { ...status, terminated: undefined } }, false), since: now };
  }
  return undefined;
}

export function explain(visit: Visit, container: Container, looping: boolean): CrashDraft {
  const { spec, status } = container;
  const run = status?.terminated ?? status?.last;
  const { says, facts, ...reading } = read(visit, container, run);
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
      ...facts,
    },
  };
}

function read({ events }: Visit, { spec, status }: Container, run: Termination | undefined): Reading {
  const own = events.filter((event) => concerns(event, spec));
  const during = own.filter(({ lastAt }) => lastAt >= (run?.startedAt ?? 0));
  if (START_ERRORS.has(status?.waiting?.reason)) return startFailure(status?.waiting?.message ?? "");
  if (!run) return { cause: "Unknown", says: "ended in a way that is no longer recorded" };
  if (isRestartByRule(run)) {
    const hint = "Find the container whose exit code matches a RestartAllContainers rule, and read its log.";
    return { cause: "Exited", says: "was restarted by a rule, with all the pod's containers", hint };
  }
  if (run.reason === "OOMKilled") return outOfMemory(spec.memoryLimit);
  if (run.reason === "StartError" || run.reason === "ContainerCannotRun") return startFailure(run.message ?? "");
  const hook = latest(during, ({ reason }) => reason === "FailedPostStartHook");
  if (hook) return startFailure(hook.message);
  return probeKill(own, during, run, spec.startupBudget) ?? exit(run);
}

function outOfMemory(limit: string | undefined): Reading {
  if (limit) return { cause: "OOMKilled", says: `was killed for lack of memory, with a limit of ${limit}` };
  return {
    cause: "OOMKilled",
    says: "was killed for lack of memory, with no limit of its own",
    hint: "Set a memory request that covers what the program uses, so that it gets a node with room for it.",
  };
}

function startFailure(message: string): Reading {
  const row = firstRow(START_FAILURES, message);
  return {
    cause: row?.cause ?? "StartError",
    message,
    says: `cannot be started${row?.says ? `: ${row.says}` : aside(lastClauses(message))}`,
    hint: row?.hint,
  };
}

function probeKill(
  own: readonly EventRecord[],
  during: readonly EventRecord[],
  run: Termination,
  startupBudget = 0,
): Reading | undefined {
  const isKill = ({ reason, message }: EventRecord): boolean =>
    reason === "Killing" && / failed (?:liveness|startup) probe/.test(message);
  // A startup probe fails from the first second on, and kills only once its budget is about spent.
  const couldKill = (event: EventRecord): boolean =>
    !event.message.startsWith("Startup") || lengthOf(run) >= startupBudget / 2;
  const isFailure = ({ reason, message }: EventRecord): boolean =>
    reason === "Unhealthy" && /^(?:Liveness|Startup) probe /.test(message);
  // A looping pod's events are dropped more often than not, so an earlier kill counts where this run's end fits one:
  // a signal's code, the 0 of a program that stops gracefully, or a probe that failed just before.
  const killed = KILLED.has(run.exitCode);
  const failing = latest(during.filter(couldKill), isFailure);
  const recent = own.filter(({ lastAt }) => lastAt >= (run.startedAt ?? 0) - EVENT_LIFETIME);
  const fits = killed || run.exitCode === 0 || (failing && failing.lastAt >= (run.finishedAt ?? 0) - USUAL_GRACE);
  const evidence = latest(fits ? recent : during, isKill) ?? (killed ? failing : undefined);
  if (!evidence) return undefined;
  const probe = capture(/(liveness|startup) probe/i, evidence.message)?.toLowerCase() ?? "liveness";
  const failure = latest(own, (event) => isFailure(event) && event.message.toLowerCase().startsWith(probe));
  return {
    cause: "ProbeFailed",
    message: (failure ?? evidence).message,
    says: `was killed for failing its ${probe} probe`,
    facts: { probe },
  };
}

function exit({ exitCode, reason }: Termination): Reading {
  if (reason?.endsWith("Unknown"))
    return { cause: "Unknown", says: "was lost by the container runtime, as when a node restarts" };
  return { cause: "Exited", says: `exited with code ${exitCode}`, hint: EXIT_CODES.get(exitCode) };
}
