/** How the kubelet and DRA drivers word a claim whose devices cannot be prepared. The first row that matches decides. */
import { anyOf } from "../support/wording.js";
import type { Trap } from "./traps/trap.js";

export interface PreparationWording extends Trap {
  /** The fault is the node's, and not that of one pod's claim. */
  readonly onNode?: boolean;
}

export const PREPARATION_FAILURES: readonly PreparationWording[] = [
  {
    pattern: anyOf(/DRA driver \S+ is not registered/, /not found in the list of registered DRA plugins/),
    says: "their driver is not registered with the kubelet",
    hint: "Check that the DRA driver's kubelet plugin runs on this node and uses the kubelet's directory. If it does, restart that pod so that it registers again; kubelets 1.34.0 and 1.34.1 can lose a driver.",
    onNode: true,
  },
  {
    pattern: /^[^=]*code = Unavailable desc = (?:connection error|error reading from server|transport is closing)/,
    says: "their driver does not answer",
    hint: "Check whether the DRA driver's kubelet plugin on this node is running or restarting, and read its log.",
    onNode: true,
  },
  {
    pattern: / is not allowed to use (?:resource claim|ResourceClaim) /,
    says: "its ResourceClaim is not reserved for it",
    hint: "The scheduler reserves a claim for a pod. If the pod sets nodeName, use a node selector instead; otherwise check that its scheduler supports DRA. Then recreate the pod.",
  },
  {
    pattern: / was not created for pod /i,
    says: "its ResourceClaim belongs to another pod",
    hint: "Check the claim's owner, usually an earlier pod of the same name, and recreate this pod so that it gets a claim of its own.",
  },
  {
    pattern: /old ResourceClaim with same name /,
    says: "the kubelet still holds an earlier claim of the same name",
    hint: "An earlier pod was probably deleted by force. Check in the kubelet's log that the driver can unprepare the old claim.",
  },
  {
    pattern: /fetch ResourceClaim .{0,600}the server could not find the requested resource/,
    says: "the kubelet asks for a version of the resource API that is not served",
    hint: "Upgrade the node to the control plane's version, or enable the version of resource.k8s.io that its kubelet uses.",
    onNode: true,
  },
  {
    pattern: /resourceclaims\.resource\.k8s\.io "[^"]*" not found/,
    says: "its ResourceClaim does not exist",
    hint: "Create the ResourceClaim in this namespace unless it comes from a template, and recreate the pod so that it is allocated.",
  },
  {
    pattern: /not ready in ComputeDomain|ComputeDomain not Ready/i,
    says: "its ComputeDomain is not ready",
    hint: "Read the ComputeDomain's status, and the logs of its daemon pods. With numNodes set, it can wait until that many nodes have a pod of the job.",
  },
  {
    pattern: /^[^=]*code = DeadlineExceeded desc = context deadline exceeded/,
    says: "their driver does not finish in time",
    hint: "Read the log of the DRA driver's kubelet plugin on this node to see what it is waiting for.",
  },
];
