/** KubeDirector's roll-up flags and container states, for every kind of workload. docs/workloads.md has the table. */
import type { PodRecord } from "../resources/records.js";
import type { BlockerType, ContainerState, RollupFlag, State } from "../model/vocabulary.js";

/** A member that has not finished. */
export interface MemberStanding {
  readonly pod?: PodRecord;
  readonly state: State;
  readonly wasReady: boolean;
  readonly blocker?: BlockerType;
  readonly schedulingError?: string;
}

const WAITING: readonly State[] = ["Missing", "Gated", "Scheduling", "PullingImage", "Creating"];

function hasRestarted({ pod }: MemberStanding): boolean {
  return pod?.statuses.some(({ restarts }) => restarts > 0) ?? false;
}

const RULES: readonly (readonly [RollupFlag, (member: MemberStanding) => boolean])[] = [
  ["membershipChanging", (member) => member.state === "Terminating" || (!member.wasReady && member.state !== "Ready")],
  [
    "membersRestarting",
    (member) =>
      member.blocker === "CrashLoop" ||
      (member.state !== "Ready" && member.state !== "Terminating" && hasRestarted(member)),
  ],
  ["membersDown", ({ state, blocker }) => state === "NotReady" || blocker === "CrashLoop" || blocker === "Unready"],
  ["membersInitializing", ({ state }) => state === "Initializing"],
  [
    "membersWaiting",
    ({ state, pod }) => WAITING.includes(state) || (state !== "Terminating" && containerStateOf(pod) === "waiting"),
  ],
  ["membersNotScheduled", ({ state, schedulingError }) => state === "Scheduling" && schedulingError !== undefined],
  ["configErrors", ({ blocker }) => blocker === "ConfigError"],
];

/** The seven flags that are KubeDirector's. */
export function flagsOf(member: MemberStanding): readonly RollupFlag[] {
  return RULES.filter(([, holds]) => holds(member)).map(([flag]) => flag);
}

/** Of several main containers, the one that is worst off counts. */
export function containerStateOf(pod: PodRecord | undefined): ContainerState {
  if (!pod) return "absent";
  if (pod.phase === "Unknown") return "unknown";
  const inits = pod.spec.containers.filter(({ role }) => role !== "main").map(({ name }) => name);
  const mains = pod.statuses.filter(({ name }) => !inits.includes(name));
  if (mains.length === 0) return "absent";
  if (mains.some(({ waiting }) => waiting)) {
    return inits.length > 0 && pod.initializedAt === undefined ? "initializing" : "waiting";
  }
  if (mains.some(({ terminated }) => terminated)) return "terminated";
  if (mains.some(({ runningSince }) => runningSince === undefined)) return "unknown";
  return pod.readyAt === undefined ? "unresponsive" : "running";
}
