/** How the filters find a query's fields in a member, a workload or a departed member. */
import type { Engine } from "../engine/engine.js";
import type { MemberEntry, WorkloadEntry } from "../engine/entries.js";
import { Rank } from "../engine/ranking.js";
import type { Departed } from "../model/answers.js";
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
};

export const DEPARTED_READER: MemberReader<Departed> = {
  namespace: ({ member }) => member.namespace,
  workload: ({ member }) => member.workload,
  blockers: ({ member }) => (member.blocker ? [member.blocker] : []),
  reasons: ({ member }) => (member.blocker?.rootCause ? [member.blocker.rootCause] : []),
  stuck: ({ member }) => member.stuck,
  blocked: ({ member }) => member.blocked,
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
    name: ({ name }) => name,
    state: ({ timeline }) => timeline.state,
    node: ({ pod }) => pod?.node,
    labels: ({ subject }) => subject.labels,
    owner: (member) => ownerOf(member, engine),
  };
}
