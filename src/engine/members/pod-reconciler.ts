import { diagnosePod, pastOf, schedulingErrorOf } from "../../diagnose/index.js";
import type { PodFacts } from "../../diagnose/facts.js";
import type { PodRecord } from "../../resources/records.js";
import type { Seconds } from "../../model/values.js";
import type { Homes } from "../owner-index.js";
import { fineUntil, historyOf, MemberEntry, showsReady } from "./member.js";
import { streakOfPod } from "../workloads/outcomes.js";
import type { Roster } from "./member-store.js";
import type { Restored } from "../checkpoint.js";
import { timesGates } from "../settings.js";
import { Lookups } from "../listers.js";
import type { PodTask, World } from "../clock.js";

/** A pod older than this at first sight has a past that its events, which come by another watch, may still add to. */
const NEWBORN = 5;

/** Brings one pod's member up to date. */
export class Pods {
  constructor(
    private readonly world: World,
    private readonly homes: Homes,
    private readonly roster: Roster,
    private readonly restored: Restored,
  ) {}

  refresh({ id, namespace, name }: PodTask): void {
    const pod = this.world.store.get("pod", "pods", namespace, name);
    const member = this.homes.members.get(id);
    if (pod?.uid === id) {
      this.diagnose(pod, member);
    } else if (member) {
      this.roster.remove(member, true);
      this.world.dependencies.set(id);
      this.world.podAgenda.schedule(member, Infinity);
    }
  }

  private diagnose(pod: PodRecord, known: MemberEntry | undefined): void {
    const { world } = this;
    const now = world.now();
    const cluster = new Lookups(world, pod.namespace);
    const workload = this.homes.homeOf(pod, (topic) => {
      cluster.note(topic);
    });
    const events = world.events.about("Pod", pod);
    const operator = cluster.operatorReport(pod, workload);

    const revived = known ? undefined : this.restored.member(pod.uid, pod, workload, now);
    const remembered = revived ?? (known && !isProvisional(known, pod, now) ? known : undefined);
    const unseenSince = revived ? this.restored.savedAt(pod.namespace) : world.sight.outageSince(pod.namespace, now);
    const owner = pod.owner?.kind === "Job" ? this.homes.controller(pod.owner.uid) : undefined;
    const facts: PodFacts = {
      pod,
      events,
      cluster,
      operator,
      previous: remembered && { state: remembered.history.state, at: remembered.history.stateSince },
      wasReady: remembered?.wasReady ?? false,
      fineUntil: remembered && fineUntil(remembered, now, unseenSince),
      jobContainers: owner?.type === "controller" ? owner.job?.containers : undefined,
      streak: streakOfPod(workload, pod),
      timesGates: timesGates(world.settings),
      memory: remembered?.notes?.memory,
      slowAfter: world.settings.slowAfter,
    };
    const diagnosis = diagnosePod(facts, now);

    let member = remembered;
    if (!member) {
      const past = pastOf(facts, now);
      if (known) this.roster.remove(known, false);
      member = new MemberEntry(pod.uid, pod, workload, historyOf(past, now), known?.firstSeenAt ?? now);
      member.estimated = past.estimated;
      member.wasReady = past.steps.some(({ state }) => showsReady(state));
      // Only so that a blocker which has been counted is not counted again.
      member.notes = known?.finding && { finalFinding: known.finding };
    }
    const dueAt = this.roster.update(member, {
      subject: pod,
      workload,
      diagnosis,
      operator,
      schedulingError:
        pod.node === undefined ? (schedulingErrorOf(pod, events) ?? operator?.schedulingError) : undefined,
      now,
      unseenSince: remembered ? unseenSince : 0,
      past: () => pastOf(facts, now),
    });
    world.dependencies.set(pod.uid, cluster.topics);
    world.podAgenda.schedule(member, dueAt);
  }
}

/** In the second after an old pod turns up, its past is rebuilt at each event, so that their order does not matter. */
function isProvisional(member: MemberEntry, pod: PodRecord, now: Seconds): boolean {
  const { firstSeenAt } = member;
  return member.subject === pod && !member.witnessed && now === firstSeenAt && pod.createdAt < firstSeenAt - NEWBORN;
}
