/** A workload's usual time in each step of start-up, beside that of its present pod. */
import type { MemberEntry } from "../engine/entries.js";
import type { Entry } from "../engine/members/timeline.js";
import type { ByState } from "../model/answers.js";
import type { Startup, StartupStep } from "../model/history.js";
import type { StartupSample } from "../model/incident.js";
import type { Seconds } from "../model/values.js";
import { type BlockerType, isFinished, type State } from "../model/vocabulary.js";

export const MOST_SAMPLES = 10;
/** In the order in which a pod takes them. */
const STEPS = ["Gated", "Scheduling", "Creating", "PullingImage", "Initializing", "Configuring", "Starting"] as const;
/** Other blockers can be part of every start-up, such as the wait for a new node or for the old pod's volume. */
const FAULTS: readonly BlockerType[] = ["SandboxError", "ImagePullBackOff", "ConfigError", "CrashLoop"];
/** A pod that is older than this when holdup first sees it has had its first steps rebuilt from timestamps. */
const SEEN_FROM_BIRTH = 5;
/** A step is slower than usual when it has taken more than this many times as long, and this many seconds more. */
const SLOWER = { times: 2, seconds: 10 };

/** `entries` are the steps of its start-up, the last of which lasted until `end`. */
function sampleOf({ timeline, pod, firstSeenAt }: MemberEntry, entries: readonly Entry[], end: Seconds): StartupSample {
  const seconds: Partial<Record<State, number>> = { ...timeline.older };
  for (const [index, { state, at }] of entries.entries())
    seconds[state] = (seconds[state] ?? 0) + Math.max(0, (entries[index + 1]?.at ?? end) - at);
  const createdAt = pod?.createdAt ?? 0;
  const hidesPull = seconds.PullingImage === undefined && createdAt < firstSeenAt - SEEN_FROM_BIRTH;
  return hidesPull ? { createdAt, seconds, hidesPull } : { createdAt, seconds };
}

/** Undefined unless the pod's whole way to being ready is known without a guess, and has none of the blockers `unless`. */
function finishedSampleOf(member: MemberEntry, unless: readonly BlockerType[] = []): StartupSample | undefined {
  const { pod, timeline, estimated, wasReady } = member;
  if (!pod || !wasReady || estimated || timeline.older) return undefined;
  const entries = timeline.entries();
  const ready = entries.find(({ state }) => state === "Ready");
  if (!ready) return undefined;
  const before = entries.slice(0, entries.indexOf(ready));
  return before.some(({ blocker }) => blocker && unless.includes(blocker.type))
    ? undefined
    : sampleOf(member, before, ready.at);
}

/** A pod that had to wait for a mend says nothing of the usual time. One that was merely slow, or queued, does. */
export function usualSampleOf(member: MemberEntry): StartupSample | undefined {
  return finishedSampleOf(member, FAULTS);
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round(((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2);
}

/** A pod's timestamps count the wait at a gate as `Scheduling`, and an image's pull as `Creating`. */
function asTimestampsTell({ Gated, PullingImage, ...rest }: ByState): ByState {
  return {
    ...rest,
    ...(Gated !== undefined && { Scheduling: (rest.Scheduling ?? 0) + Gated }),
    ...(PullingImage !== undefined && { Creating: (rest.Creating ?? 0) + PullingImage }),
  };
}

function stepsOf(samples: readonly StartupSample[], present: StartupSample | undefined): StartupStep[] {
  // Where most pods cannot tell the two apart, a pull would otherwise be usual at 0 s and always slower.
  const merges = present?.hidesPull ?? samples.filter(({ hidesPull }) => hidesPull).length * 2 >= samples.length;
  const read = ({ seconds }: StartupSample): ByState => (merges ? asTimestampsTell(seconds) : seconds);
  const usual = samples.filter(({ hidesPull }) => merges || !hidesPull).map(read);
  return STEPS.flatMap((state) => {
    const usualSeconds = median(usual.map((each) => each[state] ?? 0));
    const presentSeconds = (present && read(present)[state]) ?? null;
    if (usualSeconds === 0 && presentSeconds === null) return [];
    const spent = presentSeconds ?? 0;
    const slower = spent > usualSeconds * SLOWER.times && spent >= usualSeconds + SLOWER.seconds;
    return { state, usualSeconds, presentSeconds, slower };
  });
}

/** `past` are the start-ups of the workload's pods that are gone. */
export function startupOf(
  members: Iterable<MemberEntry>,
  past: readonly StartupSample[],
  now: Seconds,
): Startup | null {
  const createdAt = ({ pod }: MemberEntry): Seconds => pod?.createdAt ?? 0;
  const newestFirst = [...members]
    .filter(({ pod, hidden }) => pod && !hidden)
    .sort((a, b) => createdAt(b) - createdAt(a));
  const starting = newestFirst.findLast(
    ({ wasReady, timeline: { state } }) => !wasReady && state !== "Terminating" && !isFinished(state),
  );
  const member = starting ?? newestFirst[0];
  const present = member && (starting ? sampleOf(member, member.timeline.entries(), now) : finishedSampleOf(member));
  const standing: StartupSample[] = [];
  for (const each of newestFirst) {
    const sample = present && each === member ? undefined : usualSampleOf(each);
    if (sample && standing.push(sample) === MOST_SAMPLES) break;
  }
  const samples = [...standing, ...past].sort((a, b) => b.createdAt - a.createdAt).slice(0, MOST_SAMPLES);
  if (samples.length === 0) return null;
  return {
    samples: samples.length,
    member: present ? member.name : null,
    starting: starting !== undefined,
    steps: stepsOf(samples, present),
  };
}
