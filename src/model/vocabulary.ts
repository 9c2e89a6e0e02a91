/** The fixed words of holdup's answers. Adding to them is no break; renaming or removing one is. */

/** In order of precedence: a member is in the first state that fits. */
export const STATES = [
  "Missing",
  "Terminating",
  "Succeeded",
  "Failed",
  "Gated",
  "Scheduling",
  "PullingImage",
  "Creating",
  "Initializing",
  "Configuring",
  "Ready",
  "NotReady",
  "Starting",
] as const;
export type State = (typeof STATES)[number];

export function isFinished(state: State): boolean {
  return state === "Succeeded" || state === "Failed";
}

export function needsAttention(state: State, blocked: boolean): boolean {
  return blocked || (state !== "Ready" && state !== "Succeeded");
}

/** Types in order of precedence, each with its causes. Every type also has the cause `Unknown`. */
export const CAUSES = {
  CreateRejected: [
    "QuotaExceeded",
    "QuotaNeedsResources",
    "LimitRange",
    "PodSecurity",
    "AdmissionDenied",
    "WebhookUnavailable",
    "ServiceAccountMissing",
    "PriorityClassMissing",
    "RuntimeClassMissing",
    "InvalidSpec",
    "Forbidden",
    "NoPodCreated",
    "PreviousRunActive",
  ],
  NodeRejected: ["OutOfResource", "DeviceAllocation", "NodePressure", "Evicted"],
  PVInUse: ["MultiAttach", "ReadWriteOncePod", "AttachedElsewhere"],
  VolumeUnavailable: [
    "ClaimMissing",
    "ClaimUnbound",
    "StorageClassMissing",
    "ProvisioningFailed",
    "WaitingForProvisioner",
    "VolumeMissing",
    "DriverMissing",
    "AttachFailed",
    "MountFailed",
  ],
  Unschedulable: [
    "InsufficientCPU",
    "InsufficientMemory",
    "InsufficientGPU",
    "InsufficientResource",
    "TooManyPods",
    "Taint",
    "NodeCordoned",
    "NodeNotReady",
    "NodeAffinity",
    "PodAffinity",
    "TopologySpread",
    "HostPort",
    "VolumeNodeAffinity",
    "VolumeLimit",
    "DeviceClaim",
    "Gang",
    "NoNodes",
    "NoScheduler",
  ],
  SandboxError: ["AddressesExhausted", "Network", "RuntimeHandler", "RuntimeDown"],
  ImagePullBackOff: [
    "NotFound",
    "Unauthorized",
    "DeniedOrMissing",
    "PullSecretMissing",
    "RateLimited",
    "RegistryUnreachable",
    "Certificate",
    "PlatformMismatch",
    "InvalidName",
    "NeverPull",
    "DiskFull",
    "CorruptImage",
  ],
  ConfigError: ["SecretMissing", "ConfigMapMissing", "KeyMissing", "RunAsNonRoot", "ConfigScript"],
  CrashLoop: ["OOMKilled", "StartError", "ProbeFailed", "Exited"],
  SlowInit: ["InitContainer", "ImagePull", "VolumeOwnership", "ContainerCreating", "StorageInit", "ConfigScript"],
  Unready: ["ReadinessProbe", "StartupProbe", "ReadinessGate", "NodeNotReady", "Flapping", "NotServing"],
  TerminationBlocked: ["Finalizer", "KillFailed", "NodeNotReady", "HelperRunning"],
  Gated: [
    "SchedulingGate",
    "Queued",
    "Evicted",
    "QueueMissing",
    "QueueInactive",
    "Inadmissible",
    "Deactivated",
    "NotQueued",
    "NotReleased",
  ],
} as const;
export type BlockerType = keyof typeof CAUSES;
export type Cause<Type extends BlockerType = BlockerType> = (typeof CAUSES)[Type][number] | "Unknown";

/** A wait that is meant to be. It becomes stuck only for those who have given it a threshold. */
export function isIntendedWait({ type, cause }: { readonly type: BlockerType; readonly cause: Cause }): boolean {
  return type === "Gated" && (cause === "SchedulingGate" || cause === "Queued" || cause === "Evicted");
}

export function blockerName({ type, cause }: { readonly type: BlockerType; readonly cause: Cause }): string {
  return `${type}/${cause}`;
}

export const BLOCKER_TYPES = Object.keys(CAUSES) as readonly BlockerType[];
export const ALL_CAUSES: readonly Cause[] = [...new Set<Cause>([...Object.values(CAUSES).flat(), "Unknown"])];

/** Root causes, by family. A cause says what Kubernetes reported; a reason says what lies behind it. */
export const REASONS = {
  Nodes: [
    "UntoleratedTaint",
    "NodeCordoned",
    "NodeDown",
    "LabelMismatch",
    "TooLarge",
    "NodesFull",
    "Fragmented",
    "Preempted",
    "VictimLingers",
    "AntiAffinity",
    "AffinityUnmet",
    "SpreadConstraint",
    "HostPortHeld",
    "VolumeElsewhere",
    "SeveralObstacles",
    "ScaleUpFailed",
    "QueueFull",
  ],
  Claims: [
    "VolumeTooSmall",
    "VolumeAccessMode",
    "VolumeSelector",
    "VolumeMode",
    "VolumeClass",
    "VolumeTaken",
    "NoVolume",
    "NoDefaultClass",
    "StorageQuota",
    "NotReadOnly",
  ],
  Probes: [
    "ProbeWrongPort",
    "ProbeWrongProtocol",
    "ProbeWrongPath",
    "ProbeTooEarly",
    "ProbeTimeout",
    "ListensOnLoopback",
  ],
  Program: [
    "SettingMissing",
    "CommandNotFound",
    "PermissionDenied",
    "DiskFull",
    "PortInUse",
    "WrongArchitecture",
    "OutOfMemory",
    "LoginRefused",
    "NameNotResolved",
    "ConnectionFailed",
    "ProgramError",
    "ProgramWaits",
  ],
  Dependencies: ["DependencyDown", "DependencyMissing", "DependencySelectsNothing", "DependencyWrongPort"],
  Rollouts: ["BadRevision", "OldRevision", "RolloutDeadlock", "AlteredAtAdmission"],
  Operators: ["QuotaFull"],
} as const;
export type RootCauseReason = (typeof REASONS)[keyof typeof REASONS][number];
export const ALL_REASONS: readonly RootCauseReason[] = Object.values(REASONS).flat();

/** The first two are a program's own words. */
export const EVIDENCE_SOURCES = ["log", "terminationMessage", "event", "spec", "cluster"] as const;
export type EvidenceSource = (typeof EVIDENCE_SOURCES)[number];

export function isProgramsOwn(source: unknown): source is "log" | "terminationMessage" {
  return source === "log" || source === "terminationMessage";
}

/** Stands in a change for a value that may hold a secret. */
export const NOT_SHOWN = "(not shown)";

export const ROLLUP_FLAGS = [
  "membershipChanging",
  "membersRestarting",
  "membersDown",
  "membersInitializing",
  "membersWaiting",
  "membersNotScheduled",
  "configErrors",
  "membersAbsent",
  "membersStuck",
] as const;
export type RollupFlag = (typeof ROLLUP_FLAGS)[number];

/** KubeDirector's words for a member's main container. */
export const CONTAINER_STATES = [
  "running",
  "waiting",
  "initializing",
  "unresponsive",
  "terminated",
  "absent",
  "unknown",
] as const;
export type ContainerState = (typeof CONTAINER_STATES)[number];

export const CULPRIT_KINDS = [
  "registry",
  "image",
  "node",
  "claim",
  "quota",
  "storageclass",
  "driver",
  "webhook",
  "secret",
  "configmap",
  "taint",
  "workload",
  "localqueue",
  "clusterqueue",
] as const;
export type CulpritKind = (typeof CULPRIT_KINDS)[number];

/** `Ready` means that the newest revision is whole, so the old pods of a rollout do not count. */
export const WORKLOAD_PHASES = ["Progressing", "Ready", "Suspended", "Succeeded", "Failed"] as const;
export type WorkloadPhase = (typeof WORKLOAD_PHASES)[number];

/** What ended an incident. `unseen` means that it ended while holdup was not looking. */
export const INCIDENT_ENDINGS = [
  "recovered",
  "rolledOut",
  "rolledBack",
  "scaledDown",
  "failed",
  "deleted",
  "unseen",
] as const;
export type IncidentEnding = (typeof INCIDENT_ENDINGS)[number];
