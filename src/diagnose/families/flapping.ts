/** Unready/Flapping: a pod that keeps losing its readiness, though never for long. */
import type { Outage } from "../../model/memory.js";
import type { Seconds } from "../../model/values.js";
import { logs } from "../support/commands.js";
import { containersOf, isRunning, latest, titleOf } from "../support/pods.js";
import { sentence } from "../support/prose.js";
import { type Draft, reached, remember, type Visit } from "../support/visit.js";

/** A pod that stays ready for this long starts its count of outages again. */
const MAX_READY_GAP = 300;
const MIN_OUTAGES = 3;
const MAX_OUTAGES_KEPT = 6;
/** Below this share of time unready, a busy pod that sometimes misses a probe is not reported. */
const MIN_UNREADY_SHARE = 1 / 3;
/** Flapping ends when the pod has been ready for this much longer than its longest gap between outages. */
const RECOVERY_MARGIN = 60;

export function flapping(visit: Visit): Draft | undefined {
  const periods = outagesOf(visit);
  const last = periods.at(-1);
  if (!last || periods.length < MIN_OUTAGES) return undefined;
  const readyGaps = periods.slice(1).map(({ from }, index) => from - (periods[index]?.until ?? from));
  // Measured from the first outage's start to the last one's, so that the share is steady between outages.
  const span = last.from - (periods[0]?.from ?? 0);
  const share = 1 - readyGaps.reduce((sum, gap) => sum + gap) / Math.max(span, 1);
  if (share < MIN_UNREADY_SHARE) return undefined;
  if (last.until !== undefined && reached(visit, last.until + Math.max(...readyGaps) + RECOVERY_MARGIN))
    return undefined;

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
    facts: { unreadyPercent: Math.round(share * 100), longestReadySeconds: Math.max(...readyGaps) },
    since: last.from,
    provenUntil: last.until,
  };
}

/** Records the start or end of an outage. A restart clears the record, since restarts are diagnosed as CrashLoop. */
function outagesOf(visit: Visit): readonly Outage[] {
  const { pod, now, state, memory, previous, operator } = visit;
  const containers = containersOf(pod).filter(({ spec }) => spec.role !== "init");
  if ((state !== "Ready" && state !== "NotReady") || operator?.idlesUnready || !containers.every(isRunning)) return [];
  const restarts = pod.statuses.reduce((sum, status) => sum + status.restarts, 0);
  const kept = memory?.outages?.restarts === restarts ? memory.outages.periods : [];
  const failsProbe = state === "NotReady" && containers.some(({ status }) => !status?.ready);
  const periods = updateOutages(kept, state === "Ready", failsProbe && previous?.state === "Ready", now);
  const endedAt = periods.at(-1)?.until;
  if (periods.length === 0 || (endedAt !== undefined && reached(visit, endedAt + MAX_READY_GAP))) return [];
  remember(visit, { outages: { restarts, periods } });
  return periods;
}

function updateOutages(periods: readonly Outage[], isReady: boolean, begins: boolean, now: Seconds): readonly Outage[] {
  const last = periods.at(-1);
  const isOpen = last !== undefined && last.until === undefined;
  if (isOpen) return isReady ? [...periods.slice(0, -1), { from: last.from, until: now }] : periods;
  return begins ? [...periods, { from: now }].slice(-MAX_OUTAGES_KEPT) : periods;
}
