/** Names for what a reconciler can look at. A lister notes them, and a delta wakes whoever noted one of its own. */
import type { Cache } from "../cache/cache.js";
import type { ObjectDelta } from "../cache/delta.js";
import { indexKey } from "../cache/record-store.js";

/** Nearly every reconciliation notes some of these few, so each is made once. */
const healthTopics: Record<string, string> = {};

export const topics = {
  object: (resource: string, namespace: string, name: string): string => `${resource}/${namespace}/${name}`,
  /** Every object of a resource. */
  all: (resource: string): string => resource,
  index: indexKey,
  events: (resource: string, namespace: string, name: string): string => `events of ${resource}/${namespace}/${name}`,
  health: (resource: string): string => (healthTopics[resource] ??= `health of ${resource}`),
  /** The health of one on-demand watch. Each namespace may have its own. */
  scope: (resource: string, namespace: string): string => `health of ${resource} in ${namespace}`,
  /** The members that a Service selects. */
  backends: (namespace: string, name: string): string => `backends of ${namespace}/${name}`,
  /** Which of a namespace's Services some blocked member needs. */
  followedServices: (namespace: string): string => `services followed in ${namespace}`,
  /** The nodes, and what the pods on them take. */
  occupancy: "occupancy",
  /** Whether a namespace other than the member's own has pods or Services. Nothing wakes its readers. */
  otherNamespace: "another namespace",
  /** Which workload an owner belongs to. It may not be in the cache yet. */
  owner: (uid: string): string => `owner ${uid}`,
  /** The members that others of a workload wait for. */
  leaders: (workloadId: string): string => `leaders of ${workloadId}`,
};

export function topicsOf({ resource, before, after }: ObjectDelta, { records }: Cache): string[] {
  const found = [topics.all(resource)];
  const record = after ?? before;
  if (record) found.push(topics.object(resource, record.namespace, record.name));
  if (before) found.push(...records.indexKeysOf(resource, before));
  if (after) found.push(...records.indexKeysOf(resource, after));
  return found;
}
