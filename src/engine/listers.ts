import type { OperatorReport } from "../model/diagnosis.js";
import type { Listers } from "../diagnose/facts.js";
import type { AttachmentRecord, ClaimRecord, EventRecord, NodeRecord, PodRecord } from "../resources/records.js";
import { OPERATORS } from "../workloads/adapters/index.js";
import { topics } from "./dependencies.js";
import type { WorkloadEntry } from "./workloads/workload.js";
import type { World } from "./clock.js";

const CLAIMS = "persistentvolumeclaims";

/** One pod's look at the rest of the cluster. It notes what was asked, and shows nothing from a broken source. */
export class Lookups implements Listers {
  topics?: Set<string>;

  constructor(
    private readonly world: World,
    private readonly namespace: string,
  ) {}

  note(topic: string): void {
    (this.topics ??= new Set()).add(topic);
  }

  knows(resource: string): boolean {
    return this.trusts(resource) && this.world.sight.wasListed(resource, this.namespace);
  }

  node(name: string): NodeRecord | undefined {
    this.note(topics.object("nodes", "", name));
    return this.trusts("nodes") ? this.world.store.get("node", "nodes", "", name) : undefined;
  }

  nodes(): readonly NodeRecord[] {
    this.note(topics.any("nodes"));
    return this.trusts("nodes") ? this.world.store.nodes() : [];
  }

  claim(namespace: string, name: string): ClaimRecord | undefined {
    this.note(topics.object(CLAIMS, namespace, name));
    return this.trusts(CLAIMS) ? this.world.store.get("claim", CLAIMS, namespace, name) : undefined;
  }

  claimEvents(claim: ClaimRecord): readonly EventRecord[] {
    this.note(topics.object(CLAIMS, claim.namespace, claim.name));
    return this.world.events.about("PersistentVolumeClaim", claim);
  }

  claimUsers(namespace: string, claim: string): readonly PodRecord[] {
    this.note(topics.claimUsers(namespace, claim));
    return this.world.store.claimUsers(namespace, claim);
  }

  attachments(volume: string): readonly AttachmentRecord[] {
    this.note(topics.attachments(volume));
    return this.trusts("volumeattachments") ? this.world.store.attachments(volume) : [];
  }

  operatorReport(pod: PodRecord, workload: WorkloadEntry): OperatorReport | undefined {
    const operator = OPERATORS.find(({ clusterLabel }) => pod.labels[clusterLabel] !== undefined);
    if (!operator?.report) return undefined;
    const resource = `${operator.resource.plural}.${operator.resource.group}`;
    const name = pod.labels[operator.clusterLabel] ?? "";
    this.note(topics.object(resource, pod.namespace, name));
    const cluster = this.trusts(resource) ? this.world.store.get("custom", resource, pod.namespace, name) : undefined;
    const leaders = (): PodRecord[] => {
      this.note(topics.leaders(workload.id));
      return workload.leaders.flatMap((member) => member.pod ?? []);
    };
    return cluster && operator.report(pod, cluster, leaders);
  }

  private trusts(resource: string): boolean {
    this.note(topics.sight(resource));
    return this.world.sight.isTrusted(resource, this.namespace);
  }
}
