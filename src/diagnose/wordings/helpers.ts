/** Containers that serve a pod's work and never end by themselves, by the names that their injectors and manuals use. */
const HELPERS = new Set([
  "istio-proxy",
  "linkerd-proxy",
  "envoy",
  "envoy-sidecar",
  "consul-dataplane",
  "kuma-sidecar",
  "daprd",
  "vault-agent",
  "cloud-sql-proxy",
  "cloudsql-proxy",
  "alloydb-auth-proxy",
  "otc-container",
  "jaeger-agent",
  "fluent-bit",
  "xray-daemon",
]);

export function isKnownHelper(container: string): boolean {
  return HELPERS.has(container);
}

/** KubeRay runs a job in the head pod of a cluster that outlives it. Its end, good or bad, is the job's and not the pod's. */
export function isJobBesideService(container: string): boolean {
  return container === "ray-job-submitter";
}
