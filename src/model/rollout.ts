/** Where a controller stands between its revisions. */
import type { Seconds } from "./values.js";

export interface Revision {
  /** A ReplicaSet's name, or the pods' label `controller-revision-hash`. */
  readonly id: string;
  readonly isNewest: boolean;
  /** Pods that are ready and not blocked. For the newest revision, 1 stands for any number. */
  readonly ready: number;
  /** When the oldest of its pods was created. Absent if it has none. */
  readonly firstPodAt?: Seconds;
  readonly replicaSet?: {
    readonly uid: string;
    readonly number?: number;
    readonly createdAt: Seconds;
    readonly wanted: number;
  };
}

export interface Rollout {
  readonly kind: "Deployment" | "StatefulSet" | "DaemonSet";
  readonly name: string;
  /** All of a Deployment's. For the other kinds, those that have pods. */
  readonly revisions: readonly Revision[];
  readonly replicas: number;
  /** An operator owns it, and would undo a change to it. */
  readonly isOwned: boolean;
  readonly isPaused: boolean;
  readonly updatesOnDelete: boolean;
  readonly deployment?: {
    readonly recreates: boolean;
    readonly rollingOut: boolean;
    readonly unavailableSince?: Seconds;
  };
  readonly statefulSet?: {
    readonly ordered: boolean;
    readonly firstOrdinal: number;
    readonly partition: number;
    readonly updateRevision?: string;
    readonly currentRevision?: string;
  };
}
