/** When a description was printed. It does not say, but it has dates for some things and ages for others. */
import type { Seconds } from "../../model/values.js";
import { hasRun, lastStartOf } from "./containers.js";
import type { PrintedPod } from "./printed-pod.js";

/** These report on a pod only once its kubelet has it. */
const AFTER_START = /^(?:kubelet|node-controller|multus)/;

/** Times that had passed when the pod was described. The latest is the best estimate, and errs towards short waits. */
export function timesPassed({ startTime, containers, events, overdue = 0 }: PrintedPod): Seconds[] {
  const runs = containers.flatMap(({ state, last }) => [state, last]);
  const dates = [startTime, ...runs.flatMap((run) => [run?.startedAt, run?.finishedAt])];
  // A kubelet takes a pod up within seconds, and where it did not, the pod has waited that long all the same.
  const onlyWaits = !containers.some(hasRun);
  const sinceStart = events
    .filter(
      ({ from, reason }) =>
        AFTER_START.test(from) || (onlyWaits && (reason === "Scheduled" || from.startsWith("attachdetach"))),
    )
    .map(({ firstAge = 0 }) => firstAge);
  // A kubelet drops events under load, so only a count that has every start dates the newest.
  const sinceRuns = containers.map((container) => {
    const row = events.find((each) => each.reason === "Started" && each.container === container.name);
    const startedAt = lastStartOf(container);
    return startedAt && row?.count === container.restarts + 1 ? startedAt + (row.age ?? 0) : undefined;
  });
  const aged = startTime && startTime + Math.max(0, overdue, ...sinceStart);
  return [...dates, aged, ...sinceRuns].filter((at) => at !== undefined);
}
