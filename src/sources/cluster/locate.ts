import { fields } from "../../kube/errors.js";
import type { KubeClient } from "../../kube/http/client.js";
import { baseOf } from "../../kube/reflector/list-watch.js";
import type { Target } from "../../model/queries.js";
import { WORKLOAD_RESOURCES } from "../../resources/index.js";
import { kindMatcher } from "../../resources/kind-names.js";
import { identityOf } from "../../resources/shared/meta.js";

/**
 * The namespaces that have an object of this kind and name, by one request. None for a kind that is not built in, or for
 * the name of a StatefulSet's pod, which may be a member in a namespace where it was never created.
 */
export async function namespacesWith({ kind, name }: Target, client: KubeClient): Promise<string[]> {
  const resource = WORKLOAD_RESOURCES.find(kindMatcher(kind));
  if (!resource || (resource.type === "pod" && /-\d+$/.test(name))) return [];
  const { group, version, plural } = resource;
  // Version 0 is answered from the API server's cache.
  const query = new URLSearchParams({ fieldSelector: `metadata.name=${name}`, resourceVersion: "0" });
  const path = `${baseOf(group, version)}/${plural}?${query.toString()}`;
  const { items } = fields(await client.json({ method: "GET", path }));
  return (Array.isArray(items) ? items : [])
    .map((item) => identityOf(fields(item), resource.kind, true))
    .filter((each) => each.name === name)
    .map(({ namespace }) => namespace);
}
