/** How the filters find a query's fields in a member, a workload or a departed member. */
import type { Engine } from "../engine/engine.js";
import type { MemberEntry, WorkloadEntry } from "../engine/entries.js";
import { Rank } from "../engine/ranking.js";
import type { Departed } from "../model/answers.js";
import type { Blocker } from "../model/blocker.js";
import { MultiMap } from "../model/multimap.js";
import type { MemberReader, Reader } from "./filters.js";
import { ownerOf } from "./member.js";
import { rootCausesOf } from "./root-causes.js";

export const WORKLOAD_READER: Reader<WorkloadEntry> = {
  namespace: ({ namespace }) => namespace,
  workload: ({ ref }) => ref,
  blockers: ({ rank, troubles, outcomes }) =>
    (rank <= Rank.Blocked ? troubles?.last : outcomes?.failure)?.blockers ?? [],
  reasons: rootCausesOf,
  stuck: ({ rank }) => rank === Rank.Stuck,
  blocked: ({ rank }) => rank <= Rank.Blocked,
  culprits: ({ rollup }) => rollup?.culprits.map(({ culprit }) => culprit) ?? [],
  members: ({ members }) => members,
};

/**
 * A pod that has ended, as one that its node refused has, keeps its blocker and begins no spell. So a workload has the
 * blockers of all its members, beside those of its spell or failure. Use it for one query: it looks them up once.
 */
export function workloadReaderOf(engine: Engine): Reader<WorkloadEntry> {
  let ended: MultiMap<WorkloadEntry, Blocker> | undefined;
  const ofEnded = (workload: WorkloadEntry): readonly Blocker[] => (ended ??= endedBlockers(engine)).get(workload);
  return {
    ...WORKLOAD_READER,
    blockers: (workload) => [...WORKLOAD_READER.blockers(workload), ...ofEnded(workload)],
    reasons: (workload) => [
      ...rootCausesOf(workload),
      ...ofEnded(workload).flatMap(({ rootCause }) => rootCause ?? []),
    ],
  };
}

function endedBlockers(engine: Engine): MultiMap<WorkloadEntry, Blocker> {
  const blockers = new MultiMap<WorkloadEntry, Blocker>();
  engine.members.index.troubled.walk(({ workload, spell, finding }) => {
    if (finding && !spell) blockers.add(workload, finding.blocker);
    return true;
  });
  return blockers;
}

export const DEPARTED_READER: MemberReader<Departed> = {
  namespace: ({ member }) => member.namespace,
  workload: ({ member }) => member.workload,
  blockers: ({ member }) => (member.blocker ? [member.blocker] : []),
  reasons: ({ member }) => (member.blocker?.rootCause ? [member.blocker.rootCause] : []),
  stuck: ({ member }) => member.stuck,
  blocked: ({ member }) => member.blocked,
  members: ({ member }) => [member],
  name: ({ member }) => member.name,
  state: ({ member }) => member.state,
  node: ({ member }) => member.node,
  labels: ({ labels }) => labels,
  owner: ({ member }) => member.owner,
};

export function memberReaderOf(engine: Engine): MemberReader<MemberEntry> {
  return {
    namespace: ({ namespace }) => namespace,
    workload: ({ workload }) => workload.ref,
    blockers: ({ finding }) => (finding ? [finding.blocker] : []),
    reasons: ({ finding }) => (finding?.blocker.rootCause ? [finding.blocker.rootCause] : []),
    stuck: ({ rank }) => rank === Rank.Stuck,
    blocked: ({ rank }) => rank <= Rank.Blocked,
    culprits: ({ spell }) => spell?.finding.culprits ?? [],
    members: (member) => [member],
    name: ({ name }) => name,
    state: ({ timeline }) => timeline.state,
    node: ({ pod }) => pod?.node,
    labels: ({ subject }) => subject.labels,
    owner: (member) => ownerOf(member, engine),
  };
}
