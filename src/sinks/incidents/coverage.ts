import type { Engine } from "../../engine/engine.js";
import type { Transition } from "../../engine/transition.js";
import { GAP } from "../../engine/workloads/spell.js";
import type { Coverage, Gap } from "../../model/incident.js";
import type { Seconds } from "../../model/values.js";
import type { IncidentStore } from "./store.js";

const MOST_GAPS = 100;

/** Notes when holdup was not looking, so that an empty history does not pass for a calm night. */
export class CoverageLog {
  private readonly saved?: Coverage;
  private gaps: readonly Gap[];

  constructor(
    private readonly engine: Engine,
    private readonly dropped: IncidentStore["dropped"],
  ) {
    this.saved = engine.restored.coverage;
    this.gaps = this.saved?.gaps ?? [];
  }

  current(): Coverage {
    const { saved, gaps, dropped } = this;
    const start = this.engine.clock.readyAt ?? this.engine.clock.now();
    // Nothing is claimed of the time before the oldest gap that is still known.
    const known = gaps.length < MOST_GAPS ? 0 : (gaps[0]?.from ?? 0);
    return {
      since: Math.max(saved?.since ?? start, dropped.any, known),
      stuckSince: Math.max(saved?.stuckSince ?? start, dropped.stuck, known),
      gaps,
      namespaces: this.engine.cache.health.namespaces().map(({ namespace }) => namespace),
    };
  }

  observe(transition: Transition): void {
    const { clock, cache } = this.engine;
    if (transition.type === "ready" && this.saved) this.noteRestart(this.saved);
    if (transition.type !== "source" || transition.resource !== "pods") return;
    const { namespace, before, after } = transition;
    const since = after.current && !before.current ? cache.health.outageSince(namespace, clock.now()) : undefined;
    if (since !== undefined) this.note(namespace, Math.max(since, this.current().stuckSince));
  }

  /** A namespace may have been out of sight since before the stop, or not have been watched at all. */
  private noteRestart({ namespaces: watched = [""], stuckSince }: Coverage): void {
    const { restored, cache } = this.engine;
    const savedAt = restored.lastSeenAt("");
    this.note("", savedAt);
    for (const { namespace } of cache.health.namespaces())
      if (!watched.includes("") && !watched.includes(namespace)) this.note(namespace, stuckSince);
    // One that is still unlisted gets its gap when it is listed.
    for (const namespace of watched.filter((each) => !cache.health.isUnlisted(each))) {
      const since = restored.lastSeenAt(namespace);
      if (since < savedAt) this.note(namespace, Math.max(since, stuckSince));
    }
  }

  /** A spell lasts through a shorter break, so only a brief incident can hide in one. */
  private note(namespace: string, from: Seconds): void {
    const until = this.engine.clock.now();
    if (until - from > GAP) this.gaps = [...this.gaps, { namespace, from, until }].slice(-MOST_GAPS);
  }
}
