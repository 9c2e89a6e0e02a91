import type { Engine } from "../engine/engine.js";
import type {
  Culprit,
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
import type { CulpritRef } from "../model/blocker.js";
import { kindMatcher } from "../resources/kind-names.js";
import type {
  CulpritQuery,
  Filter,
  MemberQuery,
  NamespaceScope,
  Reach,
  ReadModel,
  WorkloadQuery,
} from "../model/queries.js";
import type { PodRecord } from "../resources/records.js";
import { formatTime } from "../text/time.js";
import type { Controller } from "../workloads/demand.js";
import { marksOf, refOf } from "../workloads/grouping.js";
import { runOf } from "../workloads/runs.js";
import { filterOf, memberFilterOf, type MemberReader, type Reader } from "./filters.js";
import { awaited, freshnessOf } from "./freshness.js";
import type { MemberEntry } from "../engine/entries.js";
import { controllerOf, describeInDetail, describeMember, ownerOf } from "./member.js";
import { OutcomeReview } from "../engine/workloads/outcomes.js";
import { namespacesIn } from "./namespaces.js";
import { Rank, type Ranked, Ranking } from "../engine/ranking.js";
import { culpritKey, rollUp } from "../engine/workloads/rollup.js";
import type { WorkloadEntry } from "../engine/entries.js";
import { describeWorkload } from "./workload.js";
import { Lister } from "../engine/lister.js";
import type { Rollup } from "../engine/workloads/status.js";
import type { DesiredState } from "../workloads/desired-state.js";

const MOST_HALTED = 20;

const WORKLOAD_READER: Reader<WorkloadEntry> = {
  namespace: ({ namespace }) => namespace,
  workload: ({ ref }) => ref,
  blockers: ({ rank, troubles, outcomes }) =>
    (rank <= Rank.Blocked ? troubles?.last : outcomes?.failure)?.blockers ?? [],
  stuck: ({ rank }) => rank === Rank.Stuck,
  blocked: ({ rank }) => rank <= Rank.Blocked,
};

const DEPARTED_READER: MemberReader<Departed> = {
  namespace: ({ member }) => member.namespace,
  workload: ({ member }) => member.workload,
  blockers: ({ member }) => (member.blocker ? [member.blocker] : []),
  stuck: ({ member }) => member.stuck,
  blocked: ({ member }) => member.blocked,
  name: ({ member }) => member.name,
  state: ({ member }) => member.state,
  node: ({ member }) => member.node,
  labels: ({ labels }) => labels,
  owner: ({ member }) => member.owner,
};

/** Takes out references to namespaces that the asker may not see. */
function censored<T extends Member>(member: T, visible: Filter["visible"]): T {
  const { blocker } = member;
  if (!visible || !blocker) return member;
  const blockedBy = blocker.blockedBy.filter(({ namespace }) => namespace === undefined || visible.has(namespace));
  return { ...member, blocker: { ...blocker, blockedBy } };
}

/** Answers questions from the engine's indexes, and changes nothing. */
export class EngineReadModel implements ReadModel {
  private readonly memberReader: MemberReader<MemberEntry> = {
    namespace: ({ namespace }) => namespace,
    workload: ({ workload }) => workload.ref,
    blockers: ({ finding }) => (finding ? [finding.blocker] : []),
    stuck: ({ rank }) => rank === Rank.Stuck,
    blocked: ({ rank }) => rank <= Rank.Blocked,
    name: ({ name }) => name,
    state: ({ timeline }) => timeline.state,
    node: ({ pod }) => pod?.node,
    labels: ({ subject }) => subject.labels,
    owner: (member) => ownerOf(member, this.engine),
  };

  constructor(
    private readonly engine: Engine,
    private readonly departedMembers: readonly Departed[],
  ) {}

  waitingFor(reach: Reach = {}): string | undefined {
    return awaited(this.engine, reach);
  }

  freshness(reach: Reach = {}): Freshness {
    return freshnessOf(this.engine, reach);
  }

  namespaces(scope?: NamespaceScope): readonly string[] {
    if (scope) return namespacesIn(this.engine, this.departedMembers, scope);
    const namespaces = new Set(this.departedMembers.map(({ member }) => member.namespace));
    for (const { namespace } of this.engine.workloads.all()) namespaces.add(namespace);
    // A reader must be told that a namespace is stale, though nothing is known of it.
    for (const { namespace } of this.freshness().staleNamespaces) namespaces.add(namespace);
    return [...namespaces].sort();
  }

  members(query: MemberQuery): MembersAnswer {
    if (query.departed) return this.departed(query);
    const { engine } = this;
    const { items, ...page } = this.candidates(query).page(query, memberFilterOf(query, this.memberReader));
    const members = items.map((member) => censored(describeMember(member, engine), query.visible));
    return { ...this.freshness(query), ...page, members };
  }

  halted(query: MemberQuery): Halted {
    const { namespace, visible, workload: names, kind, blocker, cause, selector, target } = query;
    const isAboutPods = query.state ?? query.node ?? query.continue ?? (query.departed || undefined);
    const matches = filterOf({ namespace, visible, workload: names, kind, blocker, cause }, WORKLOAD_READER);
    const isKind = target && kindMatcher(target.kind);
    const halted = [...(isAboutPods === undefined ? this.engine.workloads.troubled : [])].filter((workload) => {
      const { ref, outcomes, rollup, controllers } = workload;
      // A bare pod's failure is its member's.
      if (!(outcomes?.failure ?? rollup?.halt) || ref.kind === "Pod" || matches?.(workload) === false) return false;
      const run = outcomes?.failure && { ...outcomes.failure.run, group: "batch" };
      if (isKind && ![ref, run].some((each) => each?.name === target.name && isKind(each))) return false;
      const marks = [...[...controllers.values()].flatMap(marksOf), outcomes?.template];
      return !selector || marks.some((each) => each && selector(each.labels));
    });
    const haltedAt = ({ outcomes, rollup }: WorkloadEntry): number =>
      outcomes?.failure?.run.at ?? rollup?.halt?.since ?? 0;
    const latest = halted.sort((a, b) => haltedAt(b) - haltedAt(a)).slice(0, MOST_HALTED);
    return { haltedWorkloads: latest.map((workload) => this.whole(workload)), haltedTotal: halted.length };
  }

  member(namespace: string, name: string, visible?: Filter["visible"]): MemberDetail | undefined {
    const { engine } = this;
    const isIt = (member: Pick<Member, "namespace" | "name">): boolean =>
      member.name === name && member.namespace === namespace;
    const pod = engine.cache.records.find("pods", namespace, name);
    const member = (pod && engine.members.get(pod.uid)) ?? [...engine.members.index.absent].find(isIt);
    const detail = member && !member.hidden ? describeInDetail(member, engine) : undefined;
    return detail && censored(detail, visible);
  }

  workloads(query: WorkloadQuery): WorkloadsAnswer {
    const { failed } = query;
    const filter = filterOf(query, WORKLOAD_READER);
    const matches =
      failed === undefined
        ? filter
        : (each: WorkloadEntry) => (each.outcomes?.failure !== undefined) === failed && filter?.(each) !== false;
    const { items, ...page } = this.engine.workloads.ranking.page(query, matches);
    return { ...this.freshness(query), ...page, workloads: items.map((workload) => this.whole(workload)) };
  }

  workload(namespace: string, kind: string, name: string): Workload | undefined {
    const { engine } = this;
    const isKind = kindMatcher(kind);
    const top = engine.workloads.named(namespace, name).find(({ ref, shown }) => shown && isKind(ref));
    if (top) return this.whole(top);

    const root = this.objectsNamed(namespace, name).find((each) => isKind(refOf(each)));
    const workload = root && engine.owners.workloadOf(root.uid);
    if (!root || !workload?.shown) return undefined;
    const members = [...workload.members];
    if (root.type === "pod")
      return this.part(
        workload,
        refOf(root),
        [],
        members.filter(({ id }) => id === root.uid),
      );
    const children = [...workload.controllers.values()].filter(({ owner }) => owner?.uid === root.uid);
    const family = new Set([root, ...children]);
    const isOurs = (member: MemberEntry): boolean => {
      const controller = controllerOf(member, engine);
      return controller !== undefined && family.has(controller);
    };
    return this.part(workload, refOf(root), [...family], members.filter(isOurs));
  }

  culprits({ limit = Infinity, ...query }: CulpritQuery): CulpritsAnswer {
    const matches = filterOf(query, WORKLOAD_READER);
    const found = new Map<string, { culprit: CulpritRef; members: number; since: number; workloads: number }>();
    for (const workload of this.engine.workloads.troubled) {
      if (matches?.(workload) === false) continue;
      for (const each of workload.rollup?.culprits ?? []) {
        const key = culpritKey(each.culprit);
        const sum = found.get(key) ?? { culprit: each.culprit, members: 0, workloads: 0, since: each.since };
        sum.members += each.members;
        sum.workloads++;
        sum.since = Math.min(sum.since, each.since);
        found.set(key, sum);
      }
    }
    const largest = [...found].sort(
      ([x, a], [y, b]) => b.members - a.members || b.workloads - a.workloads || (x < y ? -1 : 1),
    );
    const culprits = largest.slice(0, limit).map(([, { culprit, members, workloads, since }]): Culprit => {
      const { kind, namespace = null, name } = culprit;
      return { kind, namespace, name, members, workloads, blockedSince: formatTime(since) };
    });
    return { ...this.freshness(query), total: found.size, culprits };
  }

  private objectsNamed(namespace: string, name: string): (PodRecord | Controller)[] {
    return this.engine.owners.resources
      .map(({ resource }) => this.engine.cache.records.find(resource, namespace, name))
      .filter((record) => record?.type === "pod" || record?.type === "controller" || record?.type === "custom");
  }

  /** A question about named workloads need not look at the members of any other. */
  private candidates(query: MemberQuery): Ranking<MemberEntry> {
    const { namespace: namespaces, workload, target } = query;
    const { engine } = this;
    const names = workload ?? (target && [target.name]);
    if (!namespaces || !names) return engine.members.index.candidates(query);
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

  /** The last to go come first. */
  private departed(query: MemberQuery): MembersAnswer {
    const ranking = new Ranking<Departed & Ranked>();
    this.departedMembers.forEach((departed) => {
      const { namespace, name, uid, departedAt, blockedSince } = departed.member;
      const id = `${uid ?? ""} ${blockedSince ?? ""}`;
      ranking.add({ ...departed, rank: 0, since: -Date.parse(departedAt ?? ""), namespace, name, id });
    });
    const { items, ...page } = ranking.page(query, memberFilterOf(query, DEPARTED_READER));
    return { ...this.freshness(query), ...page, members: items.map(({ member }) => censored(member, query.visible)) };
  }

  private desiredStateOf(
    { namespace, outcomes }: WorkloadEntry,
    controllers: readonly Controller[],
    members: readonly MemberEntry[],
  ): DesiredState {
    const { cache, desiredStates } = this.engine;
    return desiredStates.of(controllers, members, new Lister(cache, namespace), outcomes);
  }

  private rollUp(workload: WorkloadEntry, controllers: readonly Controller[], members: readonly MemberEntry[]): Rollup {
    return rollUp(
      this.desiredStateOf(workload, controllers, members),
      members.filter(({ hidden }) => !hidden),
    );
  }

  private whole(workload: WorkloadEntry): Workload {
    const { namespace, ref, labels, troubles, rank, since } = workload;
    const rollup = workload.rollup ?? this.rollUp(workload, [...workload.controllers.values()], [...workload.members]);
    const blockedSince = rank <= Rank.Blocked ? since : undefined;
    const [failure, stuck] = [workload.outcomes?.failure, rank === Rank.Stuck];
    return describeWorkload({ namespace, ref, labels, troubles, rollup, failure, blockedSince, stuck });
  }

  /** A part of a workload has no spell of its own, only its members'. */
  private part(
    workload: WorkloadEntry,
    ref: WorkloadEntry["ref"],
    controllers: readonly Controller[],
    members: readonly MemberEntry[],
  ): Workload {
    const { engine } = this;
    const { namespace, labels } = workload;
    const rollup = this.rollUp(workload, controllers, members);
    const run = controllers[0] && runOf(controllers[0]);
    const review =
      run?.error &&
      new OutcomeReview(
        workload,
        this.desiredStateOf(workload, controllers, members),
        new Lister(engine.cache, namespace),
        engine.clock.now(),
        workload.outcomes,
      );
    const failure = review && { run, blockers: review.blockersOf(run), witnessed: false };
    const stuck = rollup.flags.includes("membersStuck");
    return describeWorkload({ namespace, ref, labels, rollup, failure, blockedSince: rollup.blockedSince, stuck });
  }
}
