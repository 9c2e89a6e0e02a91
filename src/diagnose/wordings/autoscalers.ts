/** Why an autoscaler adds no node, in the events that it writes on a pod. Each table is in the order of its summary. */
import { anyOf } from "../support/wording.js";

export interface Obstacle {
  readonly pattern: RegExp;
  /** A clause for the summary. */
  readonly says: string;
  readonly hint: string;
}

/** GKE's `FailedScaleUp`: the cloud refused a node that was ordered for this pod. One event can give several reasons. */
export const CLOUD_REFUSALS: readonly Obstacle[] = [
  {
    pattern: /GCE quota exceeded/,
    says: "a cloud quota is used up",
    hint: "Raise the cloud project's quota for this kind of machine in its region, or free some of it.",
  },
  {
    pattern: /GCE out of resources/,
    says: "the cloud has no such machines left in the zone",
    hint: "Wait for the cloud to have some, or add a node group in another zone or of another machine type.",
  },
  {
    pattern: /IP space exhausted/,
    says: "the network has no addresses left for it",
    hint: "Enlarge the subnet, or add an address range for pods.",
  },
  {
    pattern: /Service Account was deleted/,
    says: "the cloud service account that it needs was deleted",
    hint: "Restore the service account, or replace the node group with one that has another.",
  },
  {
    pattern: /Reservation capacity exceeded/,
    says: "the node group's reservation is used up",
    hint: "Enlarge the reservation, or free machines in it.",
  },
  {
    pattern: /Invalid Reservation|Reservation (?:not ready|not found|incompatible with)/,
    says: "the node group's reservation cannot be used",
    hint: "Check that the reservation exists, has begun, is shared with this project and is for this machine type.",
  },
  {
    pattern: /Invalid TPU (?:topology|configuration)|Unsupported Compact Placement/,
    says: "the cloud does not offer the TPU or placement settings that were asked for",
    hint: "The autoscaler's event names the setting. Choose one that this machine type supports.",
  },
  {
    pattern: /failed to appear in time/,
    says: "the machines that it ordered did not join the cluster in time",
    hint: "Look at the node group's machines in the cloud: they were not created, or cannot reach the API server.",
  },
];

/** It follows a failed attempt, and does not say why that failed. */
export const BACK_OFF: Obstacle = {
  pattern: /in backoff after failed scale-up/,
  says: "an attempt failed, and it pauses before the next",
  hint: "Find why the attempt failed in the cluster-autoscaler-status ConfigMap, its events or the cloud's log: most often a quota, or no machines left.",
};

/** Any `FailedScaleUp` that no row above explains, such as GKE's "Internal error". */
export const UNEXPLAINED: Obstacle = { ...BACK_OFF, says: "its attempt failed" };

/**
 * The cluster autoscaler's `NotTriggerScaleUp` and Karpenter's `FailedScheduling` give a reason for every node group.
 * These reasons do not show that the group would suit the pod: both pass over a group that cannot grow before they
 * compare it with the pod, and an offering is also lacking in a zone whose name is misspelt.
 */
export const GROUP_LIMITS: readonly Obstacle[] = [
  BACK_OFF,
  {
    pattern: anyOf(/max cluster (?:[\w./-]+,? ){1,8}limit reached/, /\d exceeded quota: "/),
    says: "a limit on the cluster's total resources is reached",
    hint: "Raise the autoscaler's limit on that resource, or free room on the nodes.",
  },
  {
    pattern: /max node group size reached|\d max limit reached/,
    says: "a node group is at its maximum size",
    hint: "Raise the maximum size of the node group that runs such pods, or free room on its nodes.",
  },
  {
    pattern: /not ready for scale-up/,
    says: "a node group is not healthy enough to grow",
    hint: "Repair or remove the group's nodes that are not ready. The cluster-autoscaler-status ConfigMap names the group.",
  },
  {
    pattern: /all available instance types exceed (?:provisioner )?limits|node limits have been exhausted/,
    says: "a NodePool has reached its limits",
    hint: "Raise the NodePool's spec.limits, or free room on its nodes.",
  },
  {
    pattern: anyOf(
      /no instance type has the required offering/,
      /no instance type which met the scheduling requirements and had enough resources, had a required offering/,
    ),
    says: "the cloud does not now offer a suitable instance type in the zone and capacity type",
    hint: "Wait for the cloud to have some, or allow the NodePool more instance types, zones or capacity types.",
  },
];

/** These come after the checks of taints and selectors, so the group suits the pod in all but size. */
export const TOO_SMALL: readonly Obstacle[] = [
  {
    pattern: /\d Insufficient \S/,
    says: "no node group that the pod may use has nodes large enough for it",
    hint: "Request less, or add a node group with larger nodes. DaemonSets take part of each, and an empty group is judged by its template.",
  },
  {
    pattern: anyOf(
      /no instance type has enough resources/,
      /no instance type which met the scheduling requirements and the required offering had the required resources/,
    ),
    says: "no instance type that the pod may use is large enough for it",
    hint: "Request less, or allow the NodePool larger instance types, within its limits. DaemonSets take part of each node.",
  },
];

/** Some group was ruled out by a taint. */
export const TAINTED_GROUP = /had (?:untolerated )?taint|did not tolerate /;

/** Each group in `TriggeredScaleUp`, which has `[{NAME 1->2 (max: 5)} ...]`. */
export const GROWING_GROUP = /(?<=\{)[^{\s]+(?= \d+->\d)/g;
