// Jobs, CronJobs and pods that have ended, as Kubernetes writes them.
import { merge } from "./merge.js";
import { type ApiObject, type Common, controller, newPod, object, ready, time } from "./objects.js";

export const job = (name: string, common: Common = {}, status: object = {}) =>
  controller("Job", name, { completions: 1 }, { startTime: time(common.born ?? 0), ...status }, common);

export const cronJob = (name: string, spec: object = {}, status: object = {}) =>
  object("batch/v1", "CronJob", name, {}, { spec: { schedule: "0 * * * *", ...spec }, status });

export const jobFails = (of: ApiObject, at: number, reason = "BackoffLimitExceeded") =>
  merge(of, { status: { conditions: [{ type: "Failed", status: "True", reason, lastTransitionTime: time(at) }] } });

export const jobSucceeds = (of: ApiObject, at: number) =>
  merge(of, { status: { conditions: [{ type: "Complete", status: "True", lastTransitionTime: time(at) }] } });

/** A pod that is created, and is running, at `born`. */
export const attempt = (owner: ApiObject, born: number, name = `${owner.metadata.name}-${born}`) =>
  merge(ready(newPod(name, { owner, born }), born, born), {
    spec: { restartPolicy: owner.kind === "Job" ? "Never" : "Always" },
  });

export function exits(pod: ApiObject, at: number, exitCode: number, status: object = {}) {
  const terminated = { exitCode, startedAt: pod.metadata.creationTimestamp, finishedAt: time(at) };
  return merge(pod, {
    status: {
      phase: exitCode === 0 ? "Succeeded" : "Failed",
      conditions: [{ type: "Ready", status: "False", lastTransitionTime: time(at) }],
      containerStatuses: [{ name: "app", state: { terminated } }],
      ...status,
    },
  });
}

export const evicted = (pod: ApiObject, at: number) =>
  exits(pod, at, 137, { reason: "Evicted", message: 'Usage of EmptyDir volume "s" exceeds the limit "1Mi". ' });
