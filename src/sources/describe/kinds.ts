/** What a description is of. Few describers print the kind, so it is told by the keys that only one of them has. */
import { find, valueOf } from "./fields.js";
import type { Description } from "./outline.js";

/** Tried in order. */
const KEYS: readonly (readonly [kind: string, ...keys: string[]])[] = [
  ["Node", "Roles", "Role", "Unschedulable", "System Info"],
  ["Deployment", "StrategyType"],
  ["DaemonSet", "Desired Number of Nodes Scheduled"],
  ["StatefulSet", "Update Strategy"],
  ["CronJob", "Schedule"],
  ["Job", "Parallelism", "Pods Statuses"],
  ["ReplicaSet", "Pods Status"],
  ["Service", "Session Affinity", "Endpoints"],
  ["PersistentVolume", "Reclaim Policy"],
  ["StorageClass", "IsDefaultClass"],
  ["PersistentVolumeClaim", "Access Modes"],
  ["Pod", "Node", "Containers", "Init Containers", "QoS Class", "Priority", "Service Account"],
];

export function kindOf({ fields }: Description): string | undefined {
  const printed = find(fields, "API Version") && /^\w{1,63}$/.exec(valueOf(fields, "Kind") ?? "")?.[0];
  // A custom resource may be called anything, Pod included.
  if (printed) return KEYS.some(([kind]) => kind === printed) ? undefined : printed;
  return KEYS.find(([, ...keys]) => find(fields, ...keys))?.[0];
}
