/** Asks the read model for what a view of the present shows. Every list is capped, so a page's size is not the cluster's. */
import type { Workload } from "../../model/answers.js";
import type { History } from "../../model/history.js";
import type { ReadModel, WorkloadQuery } from "../../model/queries.js";
import { kindName } from "../../resources/kind-names.js";
import { clamp } from "../../text/time.js";
import { incidentsOfCulprits, incidentsOfWorkload } from "./gather-history.js";
import type { Leads, MemberView, Show, WorkloadsView, WorkloadView } from "./view.js";

const WORKLOADS = 50;
const CULPRITS = 8;
/** A workload's members tend to fail alike, so a few say it all until the reader asks for that workload. */
const FEW_MEMBERS = 3;
const MANY_MEMBERS = 100;

export interface Sources {
  readonly model: ReadModel;
  readonly history: History;
}

/** Whoever asks for a name wants to find it, healthy or not. */
function defaultShow({ q, workload }: WorkloadQuery): Show {
  return (q ?? workload) ? "all" : "attention";
}

export function gatherWorkloads(sources: Sources, query: WorkloadQuery, show = defaultShow(query)): WorkloadsView {
  const { model, history } = sources;
  const { namespace, workload: names, visible, q, culprit, blocker, cause, reason } = query;
  const page = model.workloads({ ...query, stuck: show === "stuck" || query.stuck, limit: WORKLOADS });
  const total = (flag?: "stuck" | "blocked" | "failed"): number =>
    flag && query[flag] === false ? 0 : model.workloads({ ...query, ...(flag && { [flag]: true }), limit: 1 }).total;
  const all = show === "stuck" ? total() : page.total;
  // What has a blocker is in trouble, though its workload may have replaced it and be whole.
  const keepsAll = show === "all" || (blocker ?? cause ?? reason) !== undefined;
  // The worst come first, so once one is left out no later page has any to show.
  const shown = keepsAll ? page.workloads : page.workloads.filter(needsAttention);
  const each = names ? clamp(Math.floor(MANY_MEMBERS / shown.length), FEW_MEMBERS, MANY_MEMBERS) : FEW_MEMBERS;
  const isOne = namespace?.length === 1 && names?.length === 1;
  const only = isOne && all === 1 ? page.workloads[0] : undefined;
  return {
    show,
    totals: { stuck: total("stuck"), blocked: total("blocked"), failed: total("failed"), all },
    culprits: sharedCulprits(model, query),
    workloads: shown.map((workload) => withMembers(model, workload, { ...query, limit: each }, show)),
    isFirstPage: query.continue === undefined,
    next: shown.length === page.workloads.length ? page.continue : null,
    startup: only && history.startup(only.namespace, only),
    recent: isOne
      ? incidentsOfWorkload(history, query)
      : culprit && all === 0
        ? incidentsOfCulprits(history, culprit, { namespace, visible })
        : undefined,
    leads: q !== undefined && all === 0 ? leadsOf(model, q, query) : undefined,
  };
}

/** They are counted by namespace alone, so beside any other filter they would mislead. */
function sharedCulprits(model: ReadModel, { namespace, visible, ...others }: WorkloadQuery): WorkloadsView["culprits"] {
  if (Object.keys(others).length > 0) return { shown: [], more: 0 };
  const shared = model.culprits({ namespace, visible }).culprits.filter(({ members }) => members > 1);
  return { shown: shared.slice(0, CULPRITS), more: Math.max(0, shared.length - CULPRITS) };
}

function leadsOf(model: ReadModel, q: string, { visible, namespace, ...query }: WorkloadQuery): Leads {
  const isAlone = !namespace && Object.keys(query).length === 1;
  const unfiltered = isAlone ? 0 : model.workloads({ q, visible, limit: 1 }).total;
  const departed = model.members({ q, namespace, visible, departed: true, limit: FEW_MEMBERS }).members;
  const isKnown = unfiltered > 0 || departed.length > 0;
  return { unfiltered, departed, nearest: isKnown ? undefined : model.nearestName(q, { namespace, visible }) };
}

/** Just those that the read model sorts ahead of the whole ones. */
function needsAttention({ blocked, ready, desired, rollup, conditions, failure }: Workload): boolean {
  return (
    blocked || failure !== null || ready < desired || Object.values(rollup).includes(true) || conditions.length > 0
  );
}

function withMembers(model: ReadModel, workload: Workload, query: WorkloadQuery, show: Show): WorkloadView {
  const { blocker, cause, reason, culprit, q, visible, limit } = query;
  const { members, total } = model.members({
    namespace: [workload.namespace],
    kind: [kindName(workload)],
    workload: [workload.name],
    attention: show === "all" ? undefined : true,
    ...{ blocker, cause, reason, culprit, q, visible, limit },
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

/** The query names the workload to fall back on when nothing is left of the member. */
export function gatherMember(
  { model, history }: Sources,
  namespace: string,
  name: string,
  query: WorkloadQuery,
): MemberView {
  const { visible } = query;
  const member = model.member(namespace, name, visible);
  const departed = model.departedMember(namespace, name, visible);
  const ref = (member ?? departed)?.workload;
  const { kind, workload: names } = ref ? { kind: [kindName(ref)], workload: [ref.name] } : query;
  if (names?.length !== 1) return { namespace, name };
  const itsWorkload = { namespace: [namespace], kind, workload: names, visible };
  const [workload] = model.workloads({ ...itsWorkload, limit: 1 }).workloads;
  const startup = workload && history.startup(namespace, workload);
  return {
    ...{ namespace, name, member, departed, workload },
    startup: startup?.member === name ? startup : undefined,
    recent: incidentsOfWorkload(history, itsWorkload),
  };
}
