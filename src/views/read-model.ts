import type { Engine } from "../engine/engine.js";
import type { MemberEntry, WorkloadEntry } from "../engine/entries.js";
import { Ranking, type Slice } from "../engine/ranking.js";
import type {
  CulpritsAnswer,
  Departed,
  Freshness,
  Halted,
  Member,
  MemberDetail,
  MembersAnswer,
  Workload,
  WorkloadsAnswer,
} from "../model/answers.js";
import type {
  CulpritQuery,
  Filter,
  MemberQuery,
  NamespaceScope,
  Reach,
  ReadModel,
  WorkloadQuery,
} from "../model/queries.js";
import { kindMatcher } from "../resources/kind-names.js";
import type { PodRecord } from "../resources/records.js";
import type { Controller } from "../workloads/demand.js";
import { refOf, selectsPodsOf } from "../workloads/grouping.js";
import { censorMember } from "./censor.js";
import { culpritsOf } from "./culprits.js";
import { departedPage } from "./departed.js";
import { filterOf, memberFilterOf, type MemberReader } from "./filters.js";
import { awaited, freshnessOf } from "./freshness.js";
import type { IncidentSource } from "./incidents.js";
import { controllerOf, describeInDetail, describeMember } from "./member.js";
import { namespacesIn } from "./namespaces.js";
import { memberReaderOf, workloadReaderOf } from "./readers.js";
import { nearestName } from "./search.js";
import { selectedBy } from "./selected.js";
import { describePart, describeWhole } from "./workload-parts.js";

const MOST_HALTED = 20;
const EVERY_SCOPE = ["current", "departed", "history"] as const;

/** Answers questions from the engine's indexes, and changes nothing. */
export class EngineReadModel implements ReadModel {
  private readonly memberReader: MemberReader<MemberEntry>;

  constructor(
    private readonly engine: Engine,
    private readonly departedMembers: readonly Departed[],
    private readonly incidents: Pick<IncidentSource, "ranking">,
  ) {
    this.memberReader = memberReaderOf(engine);
  }

  waitingFor(reach: Reach = {}): string | undefined {
    return awaited(this.engine, reach);
  }

  freshness(reach: Reach = {}): Freshness {
    return freshnessOf(this.engine, reach);
  }

  namespaces(scope?: NamespaceScope): readonly string[] {
    if (scope?.of === "all") return [...new Set(EVERY_SCOPE.flatMap((of) => this.namespaces({ ...scope, of })))];
    if (scope) return namespacesIn(this.engine, this.departedMembers, this.incidents, scope);
    const namespaces = new Set(this.departedMembers.map(({ member }) => member.namespace));
    for (const { namespace } of this.engine.workloads.all()) namespaces.add(namespace);
    // A reader must be told that a namespace is stale, though nothing is known of it.
    for (const { namespace } of this.freshness().staleNamespaces) namespaces.add(namespace);
    return [...namespaces].sort();
  }

  members(query: MemberQuery): MembersAnswer {
    if (query.departed) return { ...this.freshness(query), ...departedPage(this.departedMembers, query) };
    const { engine } = this;
    const { items, ...page } = this.pageOfMembers(query);
    const members = items.map((member) => censorMember(describeMember(member, engine), query.visible));
    return { ...this.freshness(query), ...page, members };
  }

  halted(query: MemberQuery): Halted {
    const { namespace, visible, workload: names, kind, blocker, cause, reason, culprit, q, selector, target } = query;
    const isAboutPods = query.state ?? query.node ?? query.continue ?? (query.departed || undefined);
    const matches = filterOf(
      { namespace, visible, workload: names, kind, blocker, cause, reason, culprit, q },
      workloadReaderOf(this.engine),
    );
    const isKind = target && kindMatcher(target.kind);
    const halted = [...(isAboutPods === undefined ? this.engine.workloads.troubled : [])].filter((workload) => {
      const { ref, outcomes, rollup, controllers } = workload;
      // A bare pod's failure is its member's.
      if (!(outcomes?.failure ?? rollup?.halt) || ref.kind === "Pod" || matches?.(workload) === false) return false;
      const run = outcomes?.failure && { ...outcomes.failure.run, group: "batch" };
      if (isKind && ![ref, run].some((each) => each?.name === target.name && isKind(each))) return false;
      return !selector || selectsPodsOf(selector, controllers.values(), outcomes?.template);
    });
    const haltedAt = ({ outcomes, rollup }: WorkloadEntry): number =>
      outcomes?.failure?.run.at ?? rollup?.halt?.since ?? 0;
    const latest = halted.sort((a, b) => haltedAt(b) - haltedAt(a)).slice(0, MOST_HALTED);
    return {
      haltedWorkloads: latest.map((workload) => describeWhole(this.engine, workload, visible)),
      haltedTotal: halted.length,
    };
  }

  member(namespace: string, name: string, visible?: Filter["visible"]): MemberDetail | undefined {
    const { engine } = this;
    const isIt = (member: Pick<Member, "namespace" | "name">): boolean =>
      member.name === name && member.namespace === namespace;
    const pod = engine.cache.records.find("pods", namespace, name);
    const member = (pod && engine.members.get(pod.uid)) ?? [...engine.members.index.absent].find(isIt);
    const detail = member && !member.hidden ? describeInDetail(member, engine) : undefined;
    return detail && censorMember(detail, visible);
  }

  departedMember(namespace: string, name: string, visible?: Filter["visible"]): MemberDetail | undefined {
    const found = this.departedMembers.findLast(({ member }) => member.name === name && member.namespace === namespace);
    return found && censorMember(found.member, visible);
  }

  workloads(query: WorkloadQuery): WorkloadsAnswer {
    const { failed } = query;
    const filter = filterOf(query, workloadReaderOf(this.engine));
    const matches =
      failed === undefined
        ? filter
        : (each: WorkloadEntry) => (each.outcomes?.failure !== undefined) === failed && filter?.(each) !== false;
    const { items, ...page } = this.engine.workloads.ranking.page(query, matches);
    return {
      ...this.freshness(query),
      ...page,
      workloads: items.map((workload) => describeWhole(this.engine, workload, query.visible)),
    };
  }

  workload(namespace: string, kind: string, name: string, visible?: Filter["visible"]): Workload | undefined {
    const { engine } = this;
    const isKind = kindMatcher(kind);
    const top = engine.workloads.named(namespace, name).find(({ ref, shown }) => shown && isKind(ref));
    if (top) return describeWhole(this.engine, top, visible);

    const root = this.objectsNamed(namespace, name).find((each) => isKind(refOf(each)));
    const workload = root && engine.owners.workloadOf(root.uid);
    if (!root || !workload?.shown) return undefined;
    const members = [...workload.members];
    if (root.type === "pod")
      return describePart(
        this.engine,
        workload,
        refOf(root),
        [],
        members.filter(({ id }) => id === root.uid),
        visible,
      );
    const children = [...workload.controllers.values()].filter(({ owner }) => owner?.uid === root.uid);
    const family = new Set([root, ...children]);
    const isOurs = (member: MemberEntry): boolean => {
      const controller = controllerOf(member, engine);
      return controller !== undefined && family.has(controller);
    };
    return describePart(this.engine, workload, refOf(root), [...family], members.filter(isOurs), visible);
  }

  culprits(query: CulpritQuery): CulpritsAnswer {
    return { ...this.freshness(query), ...culpritsOf(this.engine, query) };
  }

  nearestName(q: string, reach: Reach): string | undefined {
    return nearestName(this.engine, q, reach);
  }

  private objectsNamed(namespace: string, name: string): (PodRecord | Controller)[] {
    return this.engine.owners.resources
      .map(({ resource }) => this.engine.cache.records.find(resource, namespace, name))
      .filter((record) => record?.type === "pod" || record?.type === "controller" || record?.type === "custom");
  }

  private pageOfMembers(query: MemberQuery): Slice<MemberEntry> {
    const { selector, ...rest } = query;
    const [candidates, matches] = [this.candidates(query), memberFilterOf(query, this.memberReader)];
    const isNarrow = candidates !== this.engine.members.index.all || query.namespace !== undefined;
    if (!selector || isNarrow) return candidates.page(query, matches);
    const { members, total } = selectedBy(selector, this.engine.workloads.all());
    if (members) return Ranking.of(members).page(query, matches);
    return candidates.page(query, matches, memberFilterOf(rest, this.memberReader) ? undefined : total);
  }

  /** A question about named workloads need not look at the members of any other. */
  private candidates(query: MemberQuery): Ranking<MemberEntry> {
    const { namespace: namespaces, workload, target } = query;
    const { engine } = this;
    const names = workload ?? (target && [target.name]);
    if (!namespaces || !names)
      return query.culprit ? engine.members.index.troubled : engine.members.index.candidates(query);
    const workloads = namespaces.flatMap((namespace) =>
      names.flatMap((name) => [
        ...engine.workloads.named(namespace, name),
        ...this.objectsNamed(namespace, name).flatMap(({ uid }) => engine.owners.workloadOf(uid) ?? []),
      ]),
    );
    // An owner that is not watched, or an absent pod, is in no index.
    if (workloads.length === 0 && target) return engine.members.index.candidates(query);
    return Ranking.of([...new Set(workloads)].flatMap(({ members }) => [...members].filter(({ hidden }) => !hidden)));
  }
}
