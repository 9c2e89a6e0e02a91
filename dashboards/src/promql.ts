/** Pieces of PromQL that keep a panel true with several replicas, releases and clusters. */

export const IN_CLUSTER = 'cluster=~"$cluster"';
export const IN_NAMESPACE = `${IN_CLUSTER}, namespace=~"$namespace"`;

/** `--label KEY` gives `label_KEY`. With no key this is still a label's name, and All still matches. */
export const TEAM_LABEL = "label_${team_label}";
export const OF_TEAM = `${TEAM_LABEL}=~"$team"`;
/** Only for series that have a workload: others have no team, and would vanish. */
export const IN_TEAM = `${IN_NAMESPACE}, ${OF_TEAM}`;

/** The labels that name one workload. */
export const WORKLOAD = "cluster, namespace, workload_kind, workload";

export const REPLICA = "cluster, job, instance";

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

export const STALE = `holdup_stale{${IN_CLUSTER}}`;

/** The releases that reported in the time range, and can see nothing now. */
export const BLIND_RELEASES = `group by (cluster, job) (last_over_time(${STALE}[$__range])) unless on (cluster, job) (${seeing(IN_CLUSTER)})`;

/** The namespaces named with -n that no replica of their release can see. */
export function staleNamespaces(scope: string): string {
  return `max by (cluster, namespace) (min by (cluster, job, namespace) (holdup_namespace_stale{${scope}})) == 1`;
}

/** Gives every series `label`, with this text. */
export function withText(expression: string, label: string, text: string): string {
  return `label_replace(${expression}, "${label}", "${text}", "", "")`;
}

/** Has a series unless the team is All: only that matches an empty text, and so sets the label that parts the two. */
const TEAM_CHOSEN = `(vector(1) and label_replace(vector(1), "all", "yes", "", "$team"))`;
/** Has a series if the key is empty, as it is without `--label`. */
const NO_TEAM_LABEL = `(vector(1) and ${withText("vector(1)", "key", "${team_label}")})`;

/** Nothing says where a healthy team's workloads are, so any blind spot may hide all of them. */
const TEAM_UNSEEN = `(((${BLIND_RELEASES}) or ${staleNamespaces(IN_NAMESPACE)} or ${NO_TEAM_LABEL}) and on () ${TEAM_CHOSEN})`;

/** What a panel is narrowed by, and so what holdup must see before that panel may read zero. */
function narrowedTo(zero: string) {
  /**
   * Healthy things have no series, so an empty result becomes a zero, whose `labels` read "none". When holdup is blind,
   * "No data" is the truth.
   */
  const orZero = (expression: string, ...labels: string[]): string =>
    `(${expression}) or on () (${labels.reduce((inner, label) => withText(inner, label, "none"), zero)})`;
  /** Adds up `series`, whose identity is `key`, for each value of `labels`. */
  const total = (series: string, key: string, ...labels: string[]): string =>
    orZero(`sum by (${labels.join(", ")}) (${distinct(key, series)})`, ...labels);
  return { orZero, total };
}

export const inCluster = narrowedTo(`max(${seeing(IN_CLUSTER)})`);
export const inNamespace = narrowedTo(`max(${seeing(IN_NAMESPACE)})`);
export const inTeam = narrowedTo(`max(${seeing(IN_NAMESPACE)}) unless on () ${TEAM_UNSEEN}`);

/** `ofAll` while the team is All, and else `ofTeam`. */
export function byChoiceOfTeam(ofAll: string, ofTeam: string): string {
  return `(${ofAll}) unless on () ${TEAM_CHOSEN} or (${ofTeam}) and on () ${TEAM_CHOSEN}`;
}

/**
 * To follow an expression whose series are rows of a table: joins in `labels` from the largest of `series` with the
 * same `key`. A second match would fail the query, and none would drop the row, so `rows` stands in for what is missing.
 */
export function joined(key: string, labels: string, series: string, rows: string): string {
  return ` * on (${key}) group_left (${labels}) (topk by (${key}) (1, ${series}) or on (${key}) ${rows}) ^ 0`;
}

/** A failure has a `reason` too, so tables call that of a root cause by another name. */
export function asRootCause(series: string): string {
  return `label_replace(${series}, "root_cause", "$1", "reason", "(.*)")`;
}
