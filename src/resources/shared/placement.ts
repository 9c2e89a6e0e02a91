/** What a pod's spec asks of a node, beyond its containers' requests, its tolerations and the node's labels. */
import { type FieldsOf, message as table } from "../../kube/codec/protobuf/message.js";
import { type Infer, schema } from "./schema.js";
import { LABEL_SELECTOR, requirementSchema, slimLabelSelector } from "./selectors.js";
import { count, mapAll, text, texts } from "./values.js";

export const CONTAINER_PORT = table({ hostPort: [2, "int"], protocol: [4, "string"], hostIP: [5, "string"] });

const AFFINITY_TERM = table({
  labelSelector: [1, LABEL_SELECTOR],
  namespaces: [2, "string", "list"],
  topologyKey: [3, "string"],
  namespaceSelector: [4, LABEL_SELECTOR],
});
export const POD_AFFINITY = table({ requiredDuringSchedulingIgnoredDuringExecution: [1, AFFINITY_TERM, "list"] });

export const SPREAD_CONSTRAINT = table({
  maxSkew: [1, "int"],
  topologyKey: [2, "string"],
  whenUnsatisfiable: [3, "string"],
  labelSelector: [4, LABEL_SELECTOR],
  minDomains: [5, "int"],
  nodeAffinityPolicy: [6, "string"],
  nodeTaintsPolicy: [7, "string"],
  matchLabelKeys: [8, "string", "list"],
});

export const hostPortSchema = schema(({ object, count, name }) =>
  object({
    port: count,
    protocol: name,
    /** Absent for every address of the node. */
    address: name.optional(),
  }),
);
export type HostPort = Infer<typeof hostPortSchema>;

export const affinityTermSchema = schema((kit) =>
  kit.object({
    topologyKey: kit.name,
    /** An absent selector matches no pod. The API server has merged `matchLabelKeys` into it. */
    selector: kit.list(requirementSchema(kit)).optional(),
    namespaces: kit.names,
    namespaceSelector: kit.list(requirementSchema(kit)).optional(),
  }),
);
export type AffinityTerm = Infer<typeof affinityTermSchema>;

export const spreadSchema = schema((kit) =>
  kit.object({
    topologyKey: kit.name,
    maxSkew: kit.count,
    minDomains: kit.count,
    selector: kit.list(requirementSchema(kit)).optional(),
    matchLabelKeys: kit.names,
    /** Whether nodes that the pod's selector, or their taints, rule out are left out of the count. */
    honorsAffinity: kit.flag,
    honorsTaints: kit.flag,
  }),
);
export type SpreadConstraint = Infer<typeof spreadSchema>;

// Each of these gives undefined for none, since most pods have none.

export function slimHostPorts(ports: readonly FieldsOf<typeof CONTAINER_PORT>[] | undefined): HostPort[] | undefined {
  if (!ports?.some(({ hostPort }) => count(hostPort))) return undefined;
  return ports.flatMap(({ hostPort, protocol, hostIP }) => {
    const port = count(hostPort);
    const address = hostIP === "0.0.0.0" ? undefined : text(hostIP);
    return port ? { port, protocol: text(protocol) ?? "TCP", address } : [];
  });
}

export function slimAffinity(raw: FieldsOf<typeof POD_AFFINITY> | undefined): readonly AffinityTerm[] | undefined {
  const terms = raw?.requiredDuringSchedulingIgnoredDuringExecution;
  if (!terms?.length) return undefined;
  return mapAll(terms, (term) => ({
    topologyKey: text(term.topologyKey) ?? "",
    selector: slimLabelSelector(term.labelSelector),
    namespaces: texts(term.namespaces),
    namespaceSelector: slimLabelSelector(term.namespaceSelector),
  }));
}

/** Only constraints that can refuse a node. */
export function slimSpread(
  raw: readonly FieldsOf<typeof SPREAD_CONSTRAINT>[] | undefined,
): readonly SpreadConstraint[] | undefined {
  const hard = raw?.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule");
  if (!hard?.length) return undefined;
  return mapAll(hard, (each) => ({
    topologyKey: text(each.topologyKey) ?? "",
    maxSkew: count(each.maxSkew) ?? 1,
    minDomains: count(each.minDomains) ?? 1,
    selector: slimLabelSelector(each.labelSelector),
    matchLabelKeys: texts(each.matchLabelKeys),
    honorsAffinity: each.nodeAffinityPolicy !== "Ignore",
    honorsTaints: each.nodeTaintsPolicy === "Honor",
  }));
}
