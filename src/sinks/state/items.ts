import type { Engine } from "../../engine/engine.js";
import type { MemberEntry } from "../../engine/entries.js";
import type { SavedItem } from "../../engine/saved.js";
import type { Departed } from "../../model/answers.js";
import type { IncidentTracker } from "../incidents/tracker.js";
import type { StartupLog } from "../startups.js";

/** What a state file is made from. */
export interface Stateful {
  readonly engine: Engine;
  readonly departed: readonly Departed[];
  readonly incidents: IncidentTracker;
  readonly startups: StartupLog;
}

/** Yields undefined for what needs no saving, so that a writer can pause anywhere. The engine may move on meanwhile. */
export function* savedItems({ engine, departed, incidents, startups }: Stateful): Generator<SavedItem | undefined> {
  const { health, events, preemptions } = engine.cache;
  for (const { namespace, blindSince } of health.namespaces()) {
    const since = health.isUnlisted(namespace) ? engine.restored.lastSeenAt(namespace) : blindSince;
    if (namespace !== "" && since !== undefined) yield { unseen: { namespace, since } };
  }
  yield* engine.restored.unclaimed((namespace) => health.isUnlisted(namespace));
  for (const member of engine.members.all()) yield savedMember(member);
  for (const { namespace, ref, labels, troubles, outcomes } of engine.workloads.all()) {
    if (outcomes) yield { outcomes: { namespace, ref, labels, ...outcomes } };
    yield troubles && { workload: { namespace, ref, labels, troubles } };
  }
  for (const event of events.all()) yield { event };
  for (const event of preemptions.all()) yield { event };
  for (const each of [...departed]) yield { departed: each };
  for (const incident of incidents.all()) yield { incident };
  yield { coverage: incidents.coverage };
  for (const each of startups.all()) yield { startups: each };
}

/** A member whose whole past is in the cluster's timestamps needs no saving. */
function savedMember({
  id,
  timeline,
  estimated,
  wasReady,
  spell,
  notes,
  witnessed,
}: MemberEntry): SavedItem | undefined {
  if (!witnessed && !spell && !notes?.memory) return undefined;
  const { older, stateSince } = timeline;
  const { memory, lastBlocked } = notes ?? {};
  return {
    member: { id, timeline: timeline.entries(), older, stateSince, spell, estimated, wasReady, memory, lastBlocked },
  };
}
