/** Unready/Flapping: a pod that keeps losing its readiness, though never for long. */
import type { Outage } from "../../model/memory.js";
import type { Seconds } from "../../model/values.js";
import { logs } from "../support/commands.js";
import { containersOf, isRunning, latest, titleOf } from "../support/pods.js";
import { sentence } from "../support/prose.js";
import { type Draft, reached, remember, type Visit } from "../support/visit.js";

/** Outages that are further apart than this have nothing to do with each other. */
const LONGEST_LULL = 300;
const FEWEST_OUTAGES = 3;
const MOST_KEPT = 6;
/** A busy pod that misses a probe now and then is doing its job. */
const LEAST_UNREADY_SHARE = 1 / 3;
/** By how much a flapping pod must outlast its longest time of readiness. */
const MARGIN = 60;

export function flapping(visit: Visit): Draft | undefined {
  const periods = outagesOf(visit);
  const last = periods.at(-1);
  if (!last || periods.length < FEWEST_OUTAGES) return undefined;
  const lulls = periods.slice(1).map(({ from }, index) => from - (periods[index]?.until ?? from));
  // Only whole rounds are counted, so that the share does not swing within one.
  const span = last.from - (periods[0]?.from ?? 0);
  const share = 1 - lulls.reduce((sum, lull) => sum + lull) / Math.max(span, 1);
  if (share < LEAST_UNREADY_SHARE) return undefined;
  if (last.until !== undefined && reached(visit, last.until + Math.max(...lulls) + MARGIN)) return undefined;

  const { pod, events } = visit;
  const failure = latest(events, ({ reason, message }) => reason === "Unhealthy" && message.startsWith("Readiness "));
  const probed = pod.spec.containers.filter(({ readinessDelay }) => readinessDelay !== undefined);
  const spec = probed.length === 1 ? probed[0] : probed.find(({ name }) => name === failure?.about.container);
  return {
    type: "Unready",
    cause: "Flapping",
    container: spec?.name,
    message: failure?.message,
    summary: sentence(`${spec ? titleOf(spec) : "the pod"} keeps failing its readiness probe and passing it again`),
    command: spec && logs(pod, spec.name),
    facts: { unreadyPercent: Math.round(share * 100), longestReadySeconds: Math.max(...lulls) },
    since: last.from,
    provenUntil: last.until,
  };
}

/** Notes the present outage, or its end. Restarts are a crash loop's business, so each one clears the record. */
function outagesOf(visit: Visit): readonly Outage[] {
  const { pod, now, state, memory, previous, operator } = visit;
  const containers = containersOf(pod).filter(({ spec }) => spec.role !== "init");
  if ((state !== "Ready" && state !== "NotReady") || operator?.idlesUnready || !containers.every(isRunning)) return [];
  const restarts = pod.statuses.reduce((sum, status) => sum + status.restarts, 0);
  const kept = memory?.outages?.restarts === restarts ? memory.outages.periods : [];
  const failsProbe = state === "NotReady" && containers.some(({ status }) => !status?.ready);
  const periods = advance(kept, state === "Ready", failsProbe && previous?.state === "Ready", now);
  const endedAt = periods.at(-1)?.until;
  if (periods.length === 0 || (endedAt !== undefined && reached(visit, endedAt + LONGEST_LULL))) return [];
  remember(visit, { outages: { restarts, periods } });
  return periods;
}

function advance(periods: readonly Outage[], isReady: boolean, begins: boolean, now: Seconds): readonly Outage[] {
  const last = periods.at(-1);
  const isOpen = last !== undefined && last.until === undefined;
  if (isOpen) return isReady ? [...periods.slice(0, -1), { from: last.from, until: now }] : periods;
  return begins ? [...periods, { from: now }].slice(-MOST_KEPT) : periods;
}
