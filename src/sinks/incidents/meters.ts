import type { Engine } from "../../engine/engine.js";
import type { MemberTransition } from "../../engine/transition.js";
import type { Seconds } from "../../model/values.js";
import { Meter } from "./meter.js";

/** Counts blocked members in and out of their workloads' meters. */
export class Meters {
  /** By the workload's ID. */
  private readonly meters = new Map<string, Meter>();

  constructor(private readonly engine: Engine) {}

  get(workload: string): Meter | undefined {
    return this.meters.get(workload)?.rewind(this.engine.clock.now());
  }

  dropIfIdle(workload: string): void {
    if (this.meters.get(workload)?.isIdle) this.meters.delete(workload);
  }

  /** The workload's earlier costs are known until `countedUntil`. If the member has ceased to be blocked, gives when. */
  follow({ member, before, after }: MemberTransition, countedUntil: Seconds): Seconds | undefined {
    const [was, is] = [before, after].map((each) => (each?.hidden ? undefined : each?.spell));
    if (!was && !is) return undefined;
    const { clock, cache } = this.engine;
    const now = clock.now();
    // What is learnt just after an outage may have happened at any time in it.
    const at = Math.min(now, Math.max(was?.since ?? now, cache.health.outageSince(member.namespace, now) ?? now));
    if (before && was) this.open(before.workload.id).count(was.finding.blocker, -before.count, at);
    if (!after || !is) return at;
    // A spell that is inherited from earlier pods, or was saved, has been counted in part.
    const { timeline } = member;
    const counted = was ? at : Math.max(countedUntil, timeline.lastClearedAt() ?? timeline.entries()[0]?.at ?? 0);
    this.open(after.workload.id).count(is.finding.blocker, after.count, Math.min(now, Math.max(is.since, counted)));
    return undefined;
  }

  private open(workload: string): Meter {
    const meter = this.get(workload) ?? new Meter();
    this.meters.set(workload, meter);
    return meter;
  }
}
