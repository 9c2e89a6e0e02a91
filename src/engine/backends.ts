/** Follows the members that a Service selects, for the few Services that blocked members need. */
import type { Cache } from "../cache/cache.js";
import type { Backends } from "../diagnose/investigation/facts.js";
import { equal } from "../model/equal.js";
import type { Labels } from "../model/values.js";
import { isFinished } from "../model/vocabulary.js";
import { deployments, pods, statefulSets } from "../resources/index.js";
import type { ServiceRecord } from "../resources/records.js";
import { selects } from "../resources/services.js";
import type { MemberEntry } from "./entries.js";
import type { MemberStore } from "./members/member-store.js";
import { topics } from "./topics.js";
import type { MemberTransition } from "./transition.js";

interface Followed {
  readonly service: ServiceRecord;
  readonly members: Set<MemberEntry>;
  backends: Backends;
}

/** Enough ready pods to tell since when a Service has had one. */
const ENOUGH_READY = 50;

/** A pod without probes is ready for a moment between two crashes, which serves nobody. */
function isServing({ pod, spell }: MemberEntry): boolean {
  return pod?.readyAt !== undefined && pod.deletedAt === undefined && !spell;
}

/** The longest blocked comes first, and then the order is by name. */
function isWorse(a: MemberEntry, b: MemberEntry): boolean {
  const [first, second] = [a.spell?.since ?? Infinity, b.spell?.since ?? Infinity];
  return first === second ? a.name < b.name : first < second;
}

export class BackendIndex {
  /** By namespace, then by the Service's name. */
  private readonly followed = new Map<string, Map<string, Followed>>();
  private readonly changed = new Set<Followed>();
  private newlyFollowed: string[] = [];

  constructor(
    private readonly cache: Cache,
    private readonly members: MemberStore,
  ) {}

  get hasNews(): boolean {
    return this.changed.size + this.newlyFollowed.length > 0;
  }

  /** As of the last `refresh`. From now on the Service is followed, until it changes or goes. */
  of(service: ServiceRecord): Backends {
    const { namespace, name } = service;
    const services = this.followed.get(namespace) ?? new Map<string, Followed>();
    const known = services.get(name);
    if (known) return known.backends;
    const all = [...this.cache.records.all({ resource: pods.resource, namespace })].flatMap(
      ({ uid }) => this.members.get(uid) ?? [],
    );
    const absent = [...this.members.index.absent].filter((member) => member.namespace === namespace);
    const members = new Set([...all, ...absent].filter(({ subject }) => selects(service, subject.labels)));
    const backends = this.summarise(service, members);
    this.followed.set(namespace, services.set(name, { service, members, backends }));
    this.newlyFollowed.push(topics.followedServices(namespace));
    return backends;
  }

  /** Whether a Service that is followed selects these labels. */
  isNeeded(namespace: string, labels: Labels): boolean {
    return [...(this.followed.get(namespace)?.values() ?? [])].some(({ service }) => selects(service, labels));
  }

  forget({ namespace, name }: ServiceRecord): void {
    const services = this.followed.get(namespace);
    if (services?.delete(name) && services.size === 0) this.followed.delete(namespace);
  }

  follow({ member, after }: MemberTransition): void {
    for (const each of this.followed.get(member.namespace)?.values() ?? []) {
      const isIn = after !== undefined && selects(each.service, member.subject.labels);
      if (isIn) each.members.add(member);
      if (isIn || each.members.delete(member)) this.changed.add(each);
    }
  }

  /** Gives the topics of the Services whose backends are no longer as `of` gave them. */
  refresh(): string[] {
    const woken = this.newlyFollowed;
    this.newlyFollowed = [];
    for (const each of this.changed) {
      const backends = this.summarise(each.service, each.members);
      if (!equal(backends, each.backends)) woken.push(topics.backends(each.service.namespace, each.service.name));
      each.backends = backends;
    }
    this.changed.clear();
    return woken;
  }

  private summarise(service: ServiceRecord, members: Set<MemberEntry>): Backends {
    const serving: MemberEntry[] = [];
    const workloads = new Set<MemberEntry["workload"]>();
    let worst: MemberEntry | undefined;
    let unreadySince = 0;
    for (const member of members) {
      if (this.members.get(member.id) !== member) members.delete(member);
      else if (isServing(member)) serving.push(member);
      else if (!isFinished(member.timeline.state)) {
        workloads.add(member.workload);
        unreadySince = Math.max(unreadySince, member.spell?.since ?? member.timeline.stateSince);
        if (!worst || isWorse(member, worst)) worst = member;
      }
      if (serving.length >= ENOUGH_READY) break;
    }
    const [first] = serving;
    if (first)
      return { state: "ready", pod: first.name, since: Math.min(...serving.map(({ pod }) => pod?.readyAt ?? 0)) };
    if (!worst) return { state: "none", scaledDown: this.scaledDown(service) };
    const { finding, workload, name } = worst;
    // What a member that waits for another says of it is left out, or two that wait for each other would never settle.
    const own = finding && !finding.needs ? finding : undefined;
    return {
      state: "down",
      member: name,
      workload: workload.ref,
      isOneWorkload: workloads.size === 1,
      since: unreadySince,
      needs: finding?.needs,
      blocker: finding && { type: finding.blocker.type, cause: finding.blocker.cause },
      summary: own?.summary,
    };
  }

  private scaledDown(service: ServiceRecord): { kind: string; name: string } | undefined {
    const found = [deployments, statefulSets]
      .flatMap(({ resource }) => [...this.cache.records.all({ resource, namespace: service.namespace })])
      .find((each) => each.type === "controller" && each.wanted === 0 && selects(service, each.templateLabels));
    return found?.type === "controller" ? { kind: found.kind, name: found.name } : undefined;
  }
}
