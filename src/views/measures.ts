import { kindName } from "../resources/kind-names.js";
import type { MemberMeasure, Measures, WorkloadMeasure } from "../model/measures.js";
import type { MemberEntry } from "../engine/members/member.js";
import { roleOfMember } from "./member.js";
import { Rank } from "../engine/ranking.js";
import type { Tracker } from "../engine/engine.js";
import type { WorkloadEntry } from "../engine/workloads/workload.js";
import type { World } from "../engine/clock.js";

function measureWorkload(workload: WorkloadEntry, world: World): WorkloadMeasure | undefined {
  const { namespace, ref, labels, rollup, rank, since } = workload;
  if (!rollup) return undefined;
  const last = rank <= Rank.Blocked ? workload.troubles?.last : undefined;
  const failure = workload.outcomes?.failure;
  return {
    namespace,
    ref,
    labels,
    desired: rollup.desired,
    ready: rollup.ready,
    stuck: rank === Rank.Stuck,
    blockedSeconds: last && Math.max(0, world.clock(namespace) - since),
    blockers: last?.blockers ?? [],
    culprits: last?.culprits ?? [],
    flags: rollup.failure ? [...rollup.flags, "replicaFailure"] : rollup.flags,
    service: last && workload.service,
    recovering: last !== undefined && rollup.blockedSince === undefined,
    failure: failure && {
      reason: failure.run.error?.reason ?? "Failed",
      seconds: Math.max(0, world.clock(namespace) - failure.run.at),
      witnessed: failure.witnessed,
      blockers: failure.blockers,
    },
  };
}

function measureMember(member: MemberEntry, world: World): MemberMeasure {
  const { workload, name, pod, history, spell } = member;
  const now = world.clock(member.namespace);
  return {
    workload,
    name,
    isPod: pod !== undefined,
    node: pod?.node,
    role: roleOfMember(member, world),
    state: history.state,
    secondsInState: history.secondsInState(now),
    spell: spell && {
      type: spell.finding.blocker.type,
      cause: spell.finding.blocker.cause,
      seconds: Math.max(0, now - spell.since),
      stuck: spell.stuck,
    },
  };
}

/** The blocked lead the ranking; those that are merely not ready fill what room is left. */
function worstMembers({ roster }: Tracker, limit: number): MemberEntry[] {
  const worst: MemberEntry[] = [];
  roster.index.troubled.walk((member) => worst.length < limit && (member.settled || worst.push(member) > 0));
  return worst;
}

export function measuresOf(tracker: Tracker): Measures {
  const { world, homes, roster, workloads } = tracker;
  return {
    now: () => world.scheduler.now(),
    totals: (which) => world.tallies.totals(which),
    blockersBegun: () => world.tallies.blockersBegun(),
    secondsLost: () => world.tallies.secondsLost(),
    workloads: () => [...workloads.troubled].flatMap((workload) => measureWorkload(workload, world) ?? []),
    members(limit) {
      const shown = worstMembers(tracker, limit).map((member) => measureMember(member, world));
      return { shown, dropped: roster.index.unsettled - shown.length };
    },
    sources: () => world.sight.sources(),
    namespaces: () =>
      world.sight
        .namespaces()
        .flatMap(({ namespace, blindSince }) => (namespace ? [{ namespace, stale: blindSince !== undefined }] : [])),
    workloadKinds: () => [...homes.kinds.values()].map(kindName),
    onDuration: (listener) => void roster.durations.subscribe(listener),
  };
}
