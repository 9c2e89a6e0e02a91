import type { Engine } from "../engine/engine.js";
import { kindName } from "../resources/kind-names.js";
import { catchError, EMPTY, type Observable } from "rxjs";
import type { Duration, MemberMeasure, Measures, WorkloadMeasure } from "../model/measures.js";
import type { MemberEntry } from "../engine/entries.js";
import { explanationsOf } from "./explanation.js";
import { roleOfMember } from "./member.js";
import { rootCausesOf } from "./root-causes.js";
import { Rank } from "../engine/ranking.js";
import type { WorkloadEntry } from "../engine/entries.js";

/** What the sink of counters has added up. */
type Counted = Pick<Measures, "totals" | "blockersBegun" | "secondsLost">;

function measureWorkload(
  workload: WorkloadEntry,
  engine: Engine,
  explanation: WorkloadMeasure["explanation"],
): WorkloadMeasure | undefined {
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
    blockedSeconds: last && Math.max(0, engine.clock.timeIn(namespace) - since),
    blockers: last?.blockers ?? [],
    culprits: last?.culprits ?? [],
    rootCauses: rootCausesOf(workload),
    flags: rollup.failure ? [...rollup.flags, "replicaFailure"] : rollup.flags,
    service: last && workload.service,
    recovering: last !== undefined && rollup.blockedSince === undefined,
    oldReady: last?.oldReady,
    explanation,
    failure: failure && {
      reason: failure.run.error?.reason ?? "Failed",
      seconds: Math.max(0, engine.clock.timeIn(namespace) - failure.run.at),
      witnessed: failure.witnessed,
      blockers: failure.blockers,
    },
  };
}

function measureMember(member: MemberEntry, engine: Engine): MemberMeasure {
  const { workload, name, pod, timeline, spell } = member;
  const now = engine.clock.timeIn(member.namespace);
  return {
    workload,
    name,
    isPod: pod !== undefined,
    node: pod?.node,
    role: roleOfMember(member, engine),
    state: timeline.state,
    secondsInState: timeline.secondsInState(now),
    spell: spell && {
      type: spell.finding.blocker.type,
      cause: spell.finding.blocker.cause,
      seconds: Math.max(0, now - spell.since),
      stuck: spell.stuck,
    },
  };
}

/** The blocked lead the ranking; those that are merely not ready fill what room is left. */
function worstMembers(engine: Engine, limit: number): MemberEntry[] {
  const worst: MemberEntry[] = [];
  engine.members.index.troubled.walk((member) => worst.length < limit && (member.settled || worst.push(member) > 0));
  return worst;
}

export function measuresOf(engine: Engine, counters: Counted, durations$: Observable<Duration>): Measures {
  return {
    now: () => engine.clock.scheduler.now(),
    totals: (which) => counters.totals(which),
    blockersBegun: () => counters.blockersBegun(),
    secondsLost: () => counters.secondsLost(),
    workloads() {
      const troubled = [...engine.workloads.troubled];
      const explanations = explanationsOf(troubled);
      return troubled.flatMap((workload) => measureWorkload(workload, engine, explanations.get(workload)) ?? []);
    },
    members(limit) {
      const shown = worstMembers(engine, limit).map((member) => measureMember(member, engine));
      return { shown, dropped: engine.members.index.unsettled - shown.length };
    },
    sources: () => engine.cache.health.sources(),
    namespaces: () =>
      engine.cache.health
        .namespaces()
        .flatMap(({ namespace, blindSince }) => (namespace ? [{ namespace, stale: blindSince !== undefined }] : [])),
    workloadKinds: () => engine.workloads.kinds().map(kindName),
    onDuration: (listener) => void durations$.pipe(catchError(() => EMPTY)).subscribe(listener),
  };
}
