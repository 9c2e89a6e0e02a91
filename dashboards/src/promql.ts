/** Pieces of PromQL that keep a panel true with several replicas, releases and clusters. */

export const IN_CLUSTER = 'cluster=~"$cluster"';
export const IN_NAMESPACE = `${IN_CLUSTER}, namespace=~"$namespace"`;

/** The labels that name one workload. */
export const WORKLOAD = "cluster, namespace, workload_kind, workload";

const REPLICA = "cluster, job, instance";

/** The replicas that see no namespace at all. */
const BLIND = `(holdup_stale == 1 unless on (${REPLICA}) holdup_namespace_stale == 0)`;

/** Each `key` once, however many replicas report it. A stale namespace's numbers stand still, so they are left out. */
export function distinct(key: string, series: string): string {
  const seen = `(${series}) unless on (${REPLICA}) ${BLIND}`;
  // Series that are not about a namespace can still have the label: a ServiceMonitor gives them holdup's own.
  return key.split(", ").includes("namespace")
    ? `max by (${key}) (${seen} unless on (${REPLICA}, namespace) holdup_namespace_stale == 1)`
    : `max by (${key}) (${seen})`;
}

/** A zero for each replica that sees all it watches, and for each namespace in `scope` that a replica sees. */
export function seeing(scope: string): string {
  return `holdup_stale{${IN_CLUSTER}} == 0 or holdup_namespace_stale{${scope}} == 0`;
}

function zeroWhileSeeing(scope: string) {
  return (expression: string, ...labels: string[]): string => {
    const zero = labels.reduce(
      (inner, label) => `label_replace(${inner}, "${label}", "none", "", "")`,
      `max(${seeing(scope)})`,
    );
    return `(${expression}) or on () ${zero}`;
  };
}

/**
 * Healthy things have no series, so an empty result becomes a zero, whose `labels` read "none". It does so only while
 * some replica can see a chosen namespace: when holdup is blind, "No data" is the truth.
 */
export const orZero = zeroWhileSeeing(IN_NAMESPACE);

/** The same, for a panel that the choice of namespace does not narrow. */
export const orZeroInCluster = zeroWhileSeeing(IN_CLUSTER);

/** Adds up `series`, whose identity is `key`, for each value of `labels`. */
export function total(series: string, key: string, ...labels: string[]): string {
  return orZero(`sum by (${labels.join(", ")}) (${distinct(key, series)})`, ...labels);
}
