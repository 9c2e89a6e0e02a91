/** The parts of a pod's spec that only a blocked pod's diagnosis needs, and that the watch therefore leaves out. */
import { identityShape } from "../shared/meta.js";
import { type Infer, schema } from "../shared/schema.js";
import { share } from "../shared/share.js";
import { count, object, type Raw, text } from "../shared/values.js";
import { originalProbes, probeSchema, probesOf } from "./probes.js";
import { itemsOf, Settings } from "./settings.js";

const containerSchema = schema((kit) =>
  kit.object({
    name: kit.name,
    /** The TCP ports that it declares. */
    ports: kit.list(kit.object({ port: kit.count, name: kit.name.optional() })),
    probes: kit.list(probeSchema(kit)),
    /** Of the ports that the pod declares or probes, those that this container's env or command gives. */
    configuredPorts: kit.list(kit.count),
    /** Hosts that have the form of a Service's name. One with no `env` is from the command, and `waits` marks those that an init container waits for. */
    addresses: kit.list(
      kit.object({ host: kit.name, port: kit.count.optional(), env: kit.name.optional(), waits: kit.flag.optional() }),
    ),
    /** Such as `Secret db`. */
    envSources: kit.names,
    readOnlyRoot: kit.flag,
  }),
);
export type ContainerDetails = Infer<typeof containerSchema>;

export const detailsSchema = schema((kit) =>
  kit.object({
    type: kit.literal("details"),
    ...identityShape(kit),
    containers: kit.list(containerSchema(kit)),
    hostNetwork: kit.flag,
    dnsPolicy: kit.name,
    /** The names that `hostAliases` resolves. */
    aliases: kit.names,
    serviceAccount: kit.name,
  }),
);
export type DetailsRecord = Infer<typeof detailsSchema>;

function portsOf(container: Raw): ContainerDetails["ports"] {
  const tcp = itemsOf(container.ports).filter(({ protocol }) => (protocol ?? "TCP") === "TCP");
  return tcp.map(({ containerPort, name }) => ({ port: count(containerPort) ?? 0, name: text(name) }));
}

export function detailsOf(pod: Raw, namespace: string, name: string): DetailsRecord {
  const spec = object(pod.spec);
  const inits = itemsOf(spec.initContainers);
  const all = [...inits, ...itemsOf(spec.containers)].map((raw) => ({ raw, settings: new Settings(raw, namespace) }));
  const originals = originalProbes(all.map(({ settings }) => settings.env.get("ISTIO_KUBE_APP_PROBERS")).find(Boolean));
  const containers = all.map((each) => {
    const ports = portsOf(each.raw);
    return { ...each, ports, probes: probesOf(each.raw, ports, originals) };
  });
  const known = new Set(
    containers.flatMap(({ ports, probes }) => [...ports, ...probes].flatMap(({ port }) => port ?? [])),
  );
  return {
    type: "details",
    namespace,
    name,
    uid: name,
    containers: share(
      containers.map(({ raw, settings, ports, probes }) => ({
        name: text(raw.name) ?? "",
        ports,
        probes,
        configuredPorts: [...known].filter((port) => settings.mentions(port)),
        addresses: settings.addresses(inits.includes(raw) && raw.restartPolicy !== "Always"),
        envSources: settings.sources(),
        readOnlyRoot: object(raw.securityContext).readOnlyRootFilesystem === true,
      })),
    ),
    hostNetwork: spec.hostNetwork === true,
    dnsPolicy: text(spec.dnsPolicy) ?? "ClusterFirst",
    aliases: itemsOf(spec.hostAliases).flatMap(({ hostnames }) =>
      [hostnames].flat().flatMap((each) => text(each) ?? []),
    ),
    serviceAccount: text(spec.serviceAccountName) ?? "default",
  };
}
