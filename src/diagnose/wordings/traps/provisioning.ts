/** What provisioners say on a claim when they cannot create its volume. */
import { anyOf } from "../../support/wording.js";
import { CLOUD_LOGIN_TRAPS } from "./cloud-identity.js";
import type { Trap } from "./trap.js";

export const PROVISIONING_TRAPS: readonly Trap[] = [
  ...CLOUD_LOGIN_TRAPS,
  {
    pattern: anyOf(
      /failed to get an available volume in EC2: .{0,200}InvalidVolume\.NotFound/,
      /Parameters on this idempotent request are inconsistent /,
    ),
    says: "EC2 accepts the request, and no volume comes of it",
    hint: "Check first that the driver's role may use the KMS key, which is the class's or the account's default for EBS. EC2 silently deletes a volume that it cannot encrypt.",
  },
  {
    pattern: anyOf(
      /Volume capabilities \S+ not supported/,
      /Volume capabilities not supported/,
      /only supports? ReadWriteOnce /,
      /Only support ReadWriteOnce/,
      /multi ?node access modes are only supported on /,
      /multi writer with mount access type/,
      /mountVolume is not supported for access mode/,
      /invalid AccessModes \[/,
    ),
    says: "it does not support the claim's access mode or volume mode",
    hint: "Recreate the claim as ReadWriteOnce, or for ReadWriteMany use a class of file storage, such as NFS, EFS, Filestore, Azure Files or CephFS.",
  },
  {
    pattern: /no topology key found on CSINode |error generating accessibility requirements: no available topology /,
    says: "the driver has not registered the node's topology",
    hint: "Check that the driver's node pod runs on the pod's node and tolerates its taints. On EKS Auto Mode, the class must name ebs.csi.eks.amazonaws.com.",
  },
  {
    pattern: /configuration error, no node was specified/,
    says: "it needs to know the pod's node first",
    hint: "Use a class with volumeBindingMode: WaitForFirstConsumer.",
  },
  {
    pattern: /create process timeout after \d+ seconds/,
    says: "its helper pod does not finish",
    hint: "Look at the helper pod in the provisioner's namespace. Check that it can pull its image, and write to the path on the node.",
  },
  {
    pattern: /selfLink was empty, can't make reference/,
    says: "it is too old for this version of Kubernetes",
    hint: "Upgrade the provisioner. For NFS, nfs-subdir-external-provisioner replaces nfs-client-provisioner.",
  },
  {
    pattern: /Failed to locate a free GID |[\s:]AccessPointLimitExceeded: /,
    says: "the EFS file system has no access point or group id left",
    hint: "Widen the class's gidRangeStart and gidRangeEnd if they are the limit, or add a class on another file system. Each claim takes one access point.",
  },
  {
    pattern: /failed to get shared datastores|No shared datastores found/i,
    says: "it finds no datastore that all the nodes share",
    hint: "Check that every node has a providerID, and that the hosts of all nodes mount the datastore and the driver's vCenter user can see it.",
  },
  {
    pattern:
      /Quota '\w+' exceeded|[\s:](?:VolumeLimitExceeded|VolumeSizeExceedsAvailableQuota): |exceeding approved [\w ]{1,60} quota/,
    says: "a quota at the storage provider is used up",
    hint: "Ask the provider to raise the quota that the message names. It is not a Kubernetes ResourceQuota.",
  },
  {
    pattern: /error getting handle for DataSource Type VolumeSnapshot /,
    says: "the snapshot to restore cannot be used",
    hint: "Check that the VolumeSnapshot exists in the claim's namespace and is readyToUse, and that the claim is at least as large as its restoreSize.",
  },
  {
    pattern: /operation with the given Volume ?ID /i,
    says: "it is still busy with an earlier attempt",
    hint: "Find the first attempt in the provisioner's log. It usually hangs because the storage is unhealthy or cannot be reached; for Ceph, start with ceph status.",
  },
];
