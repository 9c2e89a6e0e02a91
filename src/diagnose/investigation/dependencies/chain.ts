/** Follows a Service with no ready pod, through what its own pods need, to the workload at the root. */
import type { ObjectRef } from "../../../model/blocker.js";
import { equal } from "../../../model/equal.js";
import { kindName } from "../../../resources/kind-names.js";
import type { ServiceRecord } from "../../../resources/records.js";
import { mention } from "../../../text/mentions.js";
import { kubectl } from "../../support/commands.js";
import type { Backends, Inquiry } from "../facts.js";
import { type Fault, refOf, selectorOf } from "./blame.js";

type Down = Extract<Backends, { state: "down" }>;

interface Link {
  readonly service: ServiceRecord;
  readonly backends: Down;
}

/** The last link is the root, unless the chain has come back to one of its own. */
function chainFrom(first: Link, { lookups }: Inquiry): { readonly links: Link[]; readonly isCycle: boolean } {
  const links = [first];
  for (let { needs } = first.backends; needs;) {
    const service = lookups.seesServices(needs.namespace) ? lookups.service(needs.namespace, needs.name) : undefined;
    if (links.some((link) => link.service === service)) return { links, isCycle: true };
    const backends = service && lookups.backends(service);
    if (!service || backends?.state !== "down") break;
    links.push({ service, backends });
    needs = backends.needs;
  }
  return { links, isCycle: false };
}

const serviceOf = ({ service }: Link): Required<ObjectRef> => refOf(service);
const workloadOf = ({ service, backends: { workload } }: Link): Required<ObjectRef> => ({
  kind: workload.kind,
  namespace: service.namespace,
  name: workload.name,
});

export function downBecause(service: ServiceRecord, backends: Down, inquiry: Inquiry): Fault {
  const first = { service, backends };
  const { links, isCycle } = chainFrom(first, inquiry);
  const root = links.at(-1) ?? first;
  const { namespace } = root.service;
  const { blocker, summary, member, workload, isOneWorkload } = root.backends;
  const lead = `${mention(serviceOf(first))}, which has no ready pod`;
  const steps = links
    .slice(1, 3)
    .map(
      (link, index) =>
        `${mention(workloadOf(links[index] ?? first))} needs ${mention(serviceOf(link))}, which has no ready pod.`,
    );
  const common = {
    reason: "DependencyDown",
    needs: { namespace: service.namespace, name: service.name },
    since: backends.since,
    blockedBy: [...links.slice(0, 3), ...(links.length > 3 ? [root] : [])].flatMap((link) => [
      serviceOf(link),
      workloadOf(link),
    ]),
    command: kubectl("get", "pods", "-n", namespace, "-l", selectorOf(root.service)),
  } as const;
  if (isCycle) {
    return {
      ...common,
      clause: `${lead}: workloads wait for each other in a circle`,
      evidence: steps,
      hint: "None of them can become ready first. Let one start, or become ready, without the other.",
    };
  }
  const object = workloadOf(root);
  const culprit = mention(object);
  const state = blocker ? `${blocker.type}/${blocker.cause}` : "";
  const evidence = [
    `${mention(serviceOf(root))} has no ready pod. ${member}: ${summary ?? (state || "It is starting.")}`,
    ...steps,
  ];
  if (!blocker)
    return { ...common, object, evidence, clause: `${lead} yet`, hint: `Wait for ${culprit}, which is starting.` };
  if (namespace === inquiry.namespace && equal(workload, inquiry.workload)) {
    const pod = { kind: "Pod", namespace, name: member };
    return {
      ...common,
      evidence,
      object: pod,
      clause: `${lead}, because pod ${member} is held up`,
      hint: `Mend pod ${member} first.`,
    };
  }
  // Only readers of that namespace may learn more than the kind of blocker.
  const why =
    summary !== undefined && namespace === inquiry.namespace ? `: ${summary}` : `, which is held up by ${state}.`;
  return {
    ...common,
    evidence,
    object: isOneWorkload ? object : serviceOf(root),
    clause: `${lead}${root === first ? "" : ` and in turn waits for ${mention(serviceOf(root))}`}, because ${culprit} is held up`,
    hint: `Mend ${culprit}${why}`,
    culprits: isOneWorkload ? [{ kind: "workload", namespace, name: `${kindName(workload)}/${workload.name}` }] : [],
  };
}
