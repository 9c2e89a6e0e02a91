/** A member as the answers show it. */
import type { Engine } from "../engine/engine.js";
import { own } from "../model/objects.js";
import type { Member, MemberDetail } from "../model/answers.js";
import type { Blocker } from "../model/blocker.js";
import type { Finding } from "../model/diagnosis.js";
import type { PodRecord } from "../resources/records.js";
import type { Labels, Seconds } from "../model/values.js";
import { formatDuration, formatTime } from "../text/time.js";
import type { State } from "../model/vocabulary.js";
import type { Controller } from "../workloads/demand.js";
import { containerStateOf } from "../workloads/flags.js";
import { type Grouping, linkOf, type Marked, roleOf } from "../workloads/grouping.js";
import { isOutdated } from "../workloads/revisions.js";
import type { MemberEntry } from "../engine/entries.js";

/** For a member that nothing holds up. */
const SUMMARIES: Readonly<Record<State, string>> = {
  Missing: "Its controller has not created it yet.",
  Terminating: "It is shutting down.",
  Succeeded: "It has finished.",
  Failed: "It has failed.",
  Gated: "It is held back on purpose by a scheduling gate.",
  Scheduling: "It is waiting to be given a node.",
  PullingImage: "Its image is being downloaded.",
  Creating: "Its network, volumes and containers are being set up.",
  Initializing: "An init container is running.",
  Configuring: "Its operator is configuring it.",
  Ready: "It is ready.",
  NotReady: "It was ready, and is not now.",
  Starting: "It has started, and is not ready yet.",
};

function plainSummary({ id, subject, pod, timeline: { state }, workload }: MemberEntry, now: Seconds): string {
  if (workload.spare?.includes(id))
    return "It is not ready, and its workload has all the pods that it wants without it.";
  if ("controller" in subject && subject.stall) return subject.stall.summary;
  const gates = state === "Gated" ? pod?.spec.schedulingGates.join(", ") : undefined;
  if (gates) return `It is held back on purpose until ${gates} lets it go.`;
  const why = pod && (state === "Starting" || state === "NotReady") ? unreadyByDesign(pod, now) : undefined;
  return why ?? SUMMARIES[state];
}

function unreadyByDesign({ spec, statuses }: PodRecord, now: Seconds): string | undefined {
  for (const { name, role, readinessDelay = 0 } of spec.containers) {
    const status = statuses.find((each) => each.name === name);
    if (role === "main" && status?.terminated && status.restarts === 0 && spec.containers.length > 1) {
      return `Container ${name} has ended with code ${status.terminated.exitCode}, and the others run on.`;
    }
    if (!status?.ready && now < (status?.runningSince ?? -Infinity) + readinessDelay) {
      return `Container ${name} has started, and its readiness probe first runs after ${formatDuration(readinessDelay)}.`;
    }
  }
  return undefined;
}

export function controllerOf(member: MemberEntry, engine: Engine): Controller | undefined {
  return engine.owners.controller(member.controllerUid);
}

export function ownerOf(member: MemberEntry, engine: Engine): Member["owner"] {
  const owner = member.pod ? member.pod.owner : controllerOf(member, engine);
  return owner ? { group: owner.group, kind: owner.kind, name: owner.name } : null;
}

interface Grouped extends Marked {
  readonly table: readonly Grouping[];
  readonly role: string | undefined;
  readonly link: string | undefined;
}

let lastGrouped: Grouped | undefined;

/** Searching the table would be half of what a page costs. Its members come by workload, so the last answer mostly holds. */
function grouped({ labels, annotations }: Marked, { settings: { groupings: table } }: Engine): Grouped {
  if (lastGrouped?.labels === labels && lastGrouped.annotations === annotations && lastGrouped.table === table)
    return lastGrouped;
  const marks = { labels, annotations };
  return (lastGrouped = { labels, annotations, table, role: roleOf(marks, table), link: linkOf(marks, table) });
}

export function roleOfMember({ subject }: MemberEntry, engine: Engine): string | undefined {
  return ("role" in subject ? subject.role : undefined) ?? grouped(subject, engine).role;
}

function outdated(member: MemberEntry, engine: Engine): boolean {
  const owner = controllerOf(member, engine);
  const above = engine.owners.controller(owner?.owner?.uid);
  if (owner?.type !== "controller") return false;
  return isOutdated(member.subject.labels, owner, above?.type === "controller" ? above : undefined);
}

function carriedLabels({ subject, workload }: MemberEntry, keys: readonly string[]): Labels {
  const labels = { ...workload.labels };
  for (const key of keys) {
    const value = own(subject.labels, key);
    if (value !== undefined) labels[key] = value;
  }
  return labels;
}

function blockerOf(finding: Finding | undefined, link: string | undefined): Blocker | null {
  if (!finding) return null;
  return link === undefined ? finding.blocker : { ...finding.blocker, facts: { ...finding.blocker.facts, link } };
}

export function describeMember(member: MemberEntry, engine: Engine): Member {
  const { pod, timeline, spell, notes, finding } = member;
  const { link } = grouped(member.subject, engine);
  const now = engine.clock.timeIn(member.namespace);
  return {
    namespace: member.namespace,
    name: member.name,
    uid: pod?.uid ?? null,
    count: member.count,
    node: pod?.node ?? null,
    role: roleOfMember(member, engine) ?? null,
    labels: carriedLabels(member, engine.settings.labels),
    workload: member.workload.ref,
    owner: ownerOf(member, engine),
    outdated: outdated(member, engine),
    summary: finding?.summary ?? plainSummary(member, now),
    state: timeline.state,
    stateSince: formatTime(timeline.stateSince),
    secondsInState: timeline.secondsInState(now),
    estimated: member.estimated || (spell?.estimated ?? false),
    blocked: spell !== undefined,
    stuck: spell?.stuck ?? false,
    blockedSince: spell ? formatTime(spell.since) : null,
    blocker: blockerOf(finding, link),
    lastKnownContainerState: notes?.operator?.containerState ?? containerStateOf(pod),
    schedulingErrorMessage: notes?.schedulingError ?? null,
    link: link ?? null,
    departedAt: null,
  };
}

export function describeInDetail(member: MemberEntry, engine: Engine): MemberDetail {
  const timeline = member.timeline.entries().map(({ at, state, blocker }) => ({
    at: formatTime(at),
    state,
    blocker: blocker?.type ?? null,
    cause: blocker?.cause ?? null,
  }));
  return { ...describeMember(member, engine), timeline };
}

/** A member that is going, as it stood when it was last blocked; undefined if it was not. */
export function describeDeparted(member: MemberEntry, engine: Engine): MemberDetail | undefined {
  const { state, spell } = member.notes?.lastBlocked ?? { state: member.timeline.state, spell: member.spell };
  if (!spell) return undefined;
  const detail = describeInDetail(member, engine);
  const run = detail.timeline.findLast(
    (entry, index) => entry.state === state && detail.timeline[index - 1]?.state !== state,
  );
  return {
    ...detail,
    summary: spell.finding.summary,
    state,
    stateSince: run?.at ?? detail.stateSince,
    blocked: true,
    stuck: spell.stuck,
    blockedSince: formatTime(spell.since),
    blocker: blockerOf(spell.finding, detail.link ?? undefined),
    departedAt: formatTime(engine.clock.timeIn(member.namespace)),
  };
}
