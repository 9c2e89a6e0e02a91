/** Asks the read model for what one page shows. Every list is capped, so a page's size is not the cluster's. */
import type { Workload } from "../../model/answers.js";
import { kindName } from "../../resources/kind-names.js";
import type { ReadModel, WorkloadQuery } from "../../model/queries.js";
import { clamp } from "../../text/time.js";
import type { PageView, Show, WorkloadView } from "./view.js";

const WORKLOADS = 50;
const CULPRITS = 8;
const NAMESPACES = 500;
/** A workload's members tend to fail alike, so a few say it all until the reader asks for that workload. */
const FEW_MEMBERS = 3;
const MANY_MEMBERS = 100;

export function gather(model: ReadModel, query: WorkloadQuery, show: Show): Omit<PageView, "notice" | "filters"> {
  const { namespace, visible } = query;
  const total = (filter: WorkloadQuery): number => model.workloads({ namespace, visible, limit: 1, ...filter }).total;
  const page = model.workloads({ ...query, stuck: show === "stuck" || query.stuck, limit: WORKLOADS });
  // The worst come first, so once one is left out no later page has any to show.
  const shown = show === "all" ? page.workloads : page.workloads.filter(needsAttention);
  const each = query.workload ? clamp(Math.floor(MANY_MEMBERS / shown.length), FEW_MEMBERS, MANY_MEMBERS) : FEW_MEMBERS;
  return {
    freshness: model.freshness(query),
    namespaces: model
      .namespaces()
      .filter((name) => visible?.has(name) ?? true)
      .slice(0, NAMESPACES),
    totals: {
      stuck: total({ stuck: true }),
      blocked: total({ blocked: true }),
      failed: total({ failed: true }),
      all: total({}),
    },
    culprits: model.culprits({ namespace, visible, limit: CULPRITS }).culprits.filter(({ members }) => members > 1),
    workloads: shown.map((workload) => withMembers(model, workload, { ...query, limit: each }, show)),
    isFirstPage: query.continue === undefined,
    next: shown.length === page.workloads.length ? page.continue : null,
  };
}

/** Just those that the read model sorts ahead of the whole ones. */
function needsAttention({ blocked, ready, desired, rollup, conditions, failure }: Workload): boolean {
  return (
    blocked || failure !== null || ready < desired || Object.values(rollup).includes(true) || conditions.length > 0
  );
}

function withMembers(model: ReadModel, workload: Workload, query: WorkloadQuery, show: Show): WorkloadView {
  const { blocker, cause, reason, visible, limit } = query;
  const { members, total } = model.members({
    namespace: [workload.namespace],
    kind: [kindName(workload)],
    workload: [workload.name],
    attention: show === "all" ? undefined : true,
    blocker,
    cause,
    reason,
    visible,
    limit,
  });
  return {
    workload,
    members: members.map((member) => ({
      ...member,
      timeline: model.member(member.namespace, member.name, visible)?.timeline ?? [],
    })),
    more: total - members.length,
  };
}
