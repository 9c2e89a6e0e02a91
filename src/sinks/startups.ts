import { LRUCache } from "lru-cache";
import type { Engine } from "../engine/engine.js";
import type { MemberTransition } from "../engine/transition.js";
import { workloadId } from "../engine/workloads/workload-store.js";
import type { PastStartups, StartupSample } from "../model/incident.js";
import { growingTo } from "../model/lru.js";
import { MOST_SAMPLES, usualSampleOf } from "../views/startup.js";

/** Past this many, the workload that lost a pod longest ago is forgotten. */
export const MOST_WORKLOADS = 5000;

/** The start-ups of pods that are gone. A rollout replaces just the pods that a new one would be compared with. */
export class StartupLog {
  private readonly kept = new LRUCache<string, PastStartups>(growingTo(MOST_WORKLOADS));

  constructor({ restored }: Engine) {
    for (const each of restored.startups) this.kept.set(workloadId(each.namespace, each.ref), each);
  }

  /** By the workload's ID. */
  samplesOf(workload: string): readonly StartupSample[] {
    return this.kept.peek(workload)?.samples ?? [];
  }

  /** The least recently changed come first. */
  all(): PastStartups[] {
    return [...this.kept.values()].reverse();
  }

  observe({ member, after }: MemberTransition): void {
    const { id, namespace, ref } = member.workload;
    const sample = after || member.hidden || !member.pod?.owner ? undefined : usualSampleOf(member);
    if (!sample) return;
    const samples = [...this.samplesOf(id), sample].sort((a, b) => a.createdAt - b.createdAt).slice(-MOST_SAMPLES);
    this.kept.set(id, { namespace, ref, samples });
  }
}
