/** Proxies and agents that never exit by themselves, by the container names that their injectors and manuals use. */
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

/** KubeRay's job submitter runs in the head pod and exits while the cluster lives on, so its exit is no blocker. */
export function isJobBesideService(container: string): boolean {
  return container === "ray-job-submitter";
}
