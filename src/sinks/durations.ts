/** How long members stayed in the states that they have left, for the histograms. */
import type { Clock } from "../engine/clock.js";
import type { MemberTransition } from "../engine/transition.js";
import type { Step } from "../model/diagnosis.js";
import type { Duration } from "../model/measures.js";
import { isFinished } from "../model/vocabulary.js";

/** Only states that began while holdup was watching count. */
export function durationsOf({ member, before, after, initial }: MemberTransition, clock: Clock): Duration[] {
  const last = after ?? before;
  if (!last || last.hidden || initial || before?.state === after?.state) return [];
  const workload = last.workload.ref;
  const watchedSince = clock.watchedSince(member.namespace);
  if (!after) {
    const seconds = Math.max(0, clock.timeIn(member.namespace) - last.stateSince);
    return last.state === "Terminating" && last.stateSince >= watchedSince
      ? [{ workload, state: last.state, seconds }]
      : [];
  }
  // A member that is new to holdup may have been through several states already.
  const steps: readonly Step[] = before
    ? [before, after].map(({ state, stateSince }) => ({ state, at: stateSince }))
    : member.timeline.entries();
  const durations: Duration[] = [];
  steps.forEach(({ state, at }, index) => {
    const next = steps[index + 1];
    if (!next || next.state === state || at < watchedSince || isFinished(state)) return;
    durations.push({ workload, state, seconds: next.at - at });
  });
  const { pod } = member;
  if (pod && pod.createdAt >= watchedSince && after.state === "Ready" && !before?.wasReady) {
    durations.push({ workload, seconds: Math.max(0, after.stateSince - pod.createdAt) });
  }
  return durations;
}
