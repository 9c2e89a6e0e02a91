/** What can be wrong with a Service that a member needs. */
import { distance } from "fastest-levenshtein";
import type { ServiceRecord } from "../../../resources/records.js";
import { selects } from "../../../resources/services.js";
import { mention } from "../../../text/mentions.js";
import { describe, kubectl } from "../../support/commands.js";
import { list, sentence } from "../../support/prose.js";
import type { Inquiry } from "../facts.js";
import { type Fault, refOf, selectorOf } from "./blame.js";
import { downBecause } from "./chain.js";
import type { Target } from "./resolve.js";

const MOST_SLIPS = 2;
/** A name as people write them. That of a missing Service goes into the summary, and must not be a misplaced secret. */
const WRITTEN_NAME = /^[a-z]{1,32}(?:\d{1,2}[a-z]{0,8})?(?:-(?:[a-z]{1,32}(?:\d{1,2}[a-z]{0,8})?|\d{1,4})){0,8}$/;

export function selectsSubject(service: ServiceRecord, { namespace, subject }: Inquiry): boolean {
  return service.namespace === namespace && selects(service, subject.labels);
}

/** Undefined for a Service that is sound, and for the member's own: peers look for each other before any is ready. */
export function faultOf(target: Target, port: number | undefined, inquiry: Inquiry): Fault | undefined {
  const { service } = target;
  if (!service) return WRITTEN_NAME.test(target.name) ? missing(target, inquiry) : undefined;
  if (selectsSubject(service, inquiry)) return undefined;
  const backends = inquiry.lookups.backends(service);
  const lacking = lacksPort(service, port);
  if (lacking || !backends || backends.state === "ready") return lacking;
  if (backends.state === "down") return downBecause(service, backends, inquiry);
  const scaledDown = backends.scaledDown && { ...backends.scaledDown, namespace: service.namespace };
  const title = mention(refOf(service));
  return {
    reason: "DependencySelectsNothing",
    clause: `${title}, which selects no pod${scaledDown ? `: ${mention(scaledDown)} is scaled to zero` : ""}`,
    object: scaledDown ?? refOf(service),
    blockedBy: [refOf(service), ...(scaledDown ? [scaledDown] : [])],
    evidence: [`${title} selects ${selectorOf(service)}, and no pod has those labels.`],
    hint: scaledDown
      ? `Scale ${mention(scaledDown)} up.`
      : "Make the Service's selector and its pods' labels agree, or deploy what it is meant to select.",
    command: kubectl("get", "pods", "-n", service.namespace, "--show-labels"),
  };
}

function missing(target: Target, { lookups, namespace }: Inquiry): Fault {
  const title = mention(refOf(target));
  const alike = lookups
    .services(target.namespace)
    .filter(
      ({ name }) =>
        distance(name, target.name) <= Math.min(MOST_SLIPS, name.length / 3) || name.endsWith(`-${target.name}`),
    );
  const elsewhere = target.namespace === namespace ? " One of another namespace is written NAME.NAMESPACE." : "";
  const nearest =
    alike.length > 0
      ? ` It may mean ${list(
          alike.map((each) => mention(refOf(each))),
          "or",
        )}.`
      : "";
  return {
    reason: "DependencyMissing",
    clause: `${title}, which does not exist`,
    object: refOf(target),
    blockedBy: [refOf(target)],
    evidence: [`There is no ${title}.`],
    hint: `Correct the name, or create the Service.${nearest || elsewhere}`,
    command: kubectl("get", "services", "-n", target.namespace),
  };
}

function wrongPort(service: ServiceRecord, problem: string, hint: string): Fault {
  const title = mention(refOf(service));
  return {
    reason: "DependencyWrongPort",
    clause: `${title}, which ${problem}`,
    object: refOf(service),
    blockedBy: [refOf(service)],
    evidence: [sentence(`${title} ${problem}`)],
    hint,
    command: describe("service", service),
  };
}

/** A headless Service, or one that is only another name, passes any port through. */
function lacksPort(service: ServiceRecord, port: number | undefined): Fault | undefined {
  const { ports, clusterIP, selector } = service;
  const isProxied = clusterIP !== "None" && (clusterIP !== undefined || selector !== undefined);
  if (port === undefined || !isProxied || ports.length === 0 || ports.some((each) => each.port === port))
    return undefined;
  const offered = list(ports.map((each) => String(each.port)));
  const meant = ports.find(({ target }) => target === String(port));
  return wrongPort(
    service,
    `has no port ${port}, only ${offered}`,
    meant
      ? `${port} is the pods' own port. Through the Service, use ${meant.port}.`
      : "Correct the port in the client's settings, or add it to the Service.",
  );
}

/** For a connection that was refused although the Service has that port and a ready pod. */
export function wrongTargetPort(
  service: ServiceRecord,
  port: number | undefined,
  { lookups }: Inquiry,
): Fault | undefined {
  const backends = service.clusterIP === "None" ? undefined : lookups.backends(service);
  const matching = service.ports.filter(
    (each) => each.port === port || (port === undefined && service.ports.length === 1),
  );
  const used = matching.find(({ protocol }) => protocol === "TCP");
  const [other] = backends ? matching : [];
  if (other && !used)
    return wrongPort(service, `has port ${other.port} only for ${other.protocol}`, "Set that port's protocol to TCP.");
  const pod = used && backends?.state === "ready" ? lookups.pod(service.namespace, backends.pod) : undefined;
  const containers = (pod && lookups.details(pod)?.containers) ?? [];
  const declared = containers.flatMap(({ ports }) => ports);
  const known = [...declared, ...containers.flatMap(({ probes }) => probes)].flatMap((each) => [
    String(each.port),
    "name" in each && each.name,
  ]);
  if (!used || declared.length === 0 || known.includes(used.target)) return undefined;
  const ports = list(declared.map(({ port, name }) => (name ? `${port} (${name})` : String(port))));
  return wrongPort(
    service,
    `sends port ${used.port} to targetPort ${used.target}, while its pods declare ${ports}`,
    "Set the Service's targetPort to the port that its pods listen on.",
  );
}
