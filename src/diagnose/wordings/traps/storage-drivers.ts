/** What single storage drivers and providers say when they cannot attach or mount a volume. */
import { anyOf } from "../../support/wording.js";
import type { VolumeTrap } from "./trap.js";

export const STORAGE_DRIVER_TRAPS: readonly VolumeTrap[] = [
  // Longhorn.
  {
    pattern: anyOf(/ volume \S+ not scheduled/, / volume hasn't been scheduled/),
    says: "Longhorn cannot place its replicas",
    hint: "Read the volume's Scheduled condition in Longhorn. Check for disks with enough schedulable space, for as many nodes as replicas, and for node and disk tags.",
  },
  {
    pattern: anyOf(/ is not ready, couldn't attach volume /, /node\.longhorn\.io \\?"[^"]*" not found/),
    says: "Longhorn is not ready on that node",
    hint: "Check that longhorn-manager runs on the node and tolerates its taints, and that the node has open-iscsi.",
  },
  {
    pattern: / is not ready for workloads/,
    symptom: true,
    says: "Longhorn says that it is not ready for workloads",
    hint: "Look at the volume in Longhorn: its replicas may not be scheduled, or it may be restoring or faulted. Do not delete the replicas of a faulted volume: they may be the only copy of its data.",
  },
  {
    pattern: / failed to attach to node \S+ with attachmentID /,
    symptom: true,
    says: "Longhorn has not finished attaching it",
    hint: "Read the volume's events in Longhorn, and the logs of longhorn-manager and the instance manager on that node. Check that iscsid runs there.",
  },
  // Ceph.
  {
    pattern: /RBD image feature set mismatch/,
    says: "the node's kernel lacks a feature of the RBD image",
    hint: "Use a newer kernel, or disable the features that the message names on the image. For new volumes, set imageFeatures in the class to what the kernel supports.",
  },
  {
    pattern: anyOf(/Module (?:rbd|ceph|nbd) not found/, /failed to load rbd kernel module/, /running modprobe args: /),
    says: "the node cannot load Ceph's kernel module",
    hint: "Run modprobe on the node itself to see why. The module may be in a separate package, or the driver may be too old to read a compressed one.",
  },
  {
    pattern: /no mds server is up or the cluster is laggy/i,
    says: "the node gets no answer from CephFS",
    hint: "Check ceph status for an active MDS. If it is healthy, read the node's kernel log: a blocked port, a wrong key or a missing ms_mode mount option gives the same message.",
  },
  {
    pattern: anyOf(/rbd: map failed: \(110\)/, /rados: ret=-110\b/, /mount error 110 = /),
    says: "Ceph does not answer in time",
    hint: "Check ceph status, then that the node reaches the monitors and OSDs. Its kernel log shows if the client is too old for the cluster.",
  },
  {
    pattern: /rados: ret=-(?:1|13),/,
    says: "Ceph refuses the driver's credentials",
    hint: "Compare the user and key in the Secrets that the class names with ceph auth get, and check that user's caps for the pool.",
  },
  // OpenEBS.
  {
    pattern: /verifyMount: device already mounted at /,
    says: "another pod on the node has it mounted, and it is not shared",
    hint: 'Stop that pod: its uid is in the path in the message. A Deployment needs the Recreate strategy, or a volume made with shared: "yes".',
  },
  // Amazon EFS.
  {
    pattern: /Failed to resolve \\?"[^"\s]{0,100}\.efs\.[^"\s]{0,100}"/,
    says: "the node cannot resolve the EFS file system's name",
    hint: "Check the file system's id, that it has a mount target in this node's zone and VPC, and that the VPC has DNS resolution and hostnames on.",
  },
  {
    pattern: /-t efs [^]{0,2000}(?:Connection (?:timed out|reset by peer)|failed due to timeout after )/,
    says: "the node gets no connection to EFS",
    hint: "Check first that the mount target's security group allows TCP 2049 from the nodes, then that the file system's policy allows this client.",
  },
  {
    pattern: /-t efs [^]{0,2000}access denied by server/,
    says: "EFS refuses the mount",
    hint: "Check the file system's policy, which may need the tls and iam mount options, and that the access point exists and can create its root directory.",
  },
  // Google Cloud.
  {
    pattern: /failed to find the sidecar container in Pod spec/,
    says: "the pod lacks the Cloud Storage FUSE sidecar",
    hint: 'Set the annotation gke-gcsfuse/volumes: "true" on the pod template, not on its controller, and recreate the pod.',
  },
  {
    pattern: anyOf(/Workload Identity Federation is not enabled on node/, /storage service manager failed to setup /),
    says: "the pod gets no Google Cloud identity",
    hint: "Check that Workload Identity is on for both the cluster and this node pool, then the binding of the pod's service account. A new binding takes some minutes.",
  },
  {
    pattern: /does not have storage\.\w+\.\w+ access to /,
    says: "the pod may not read the bucket, or it does not exist",
    hint: "Check the bucket's name and the pod's serviceAccountName, then grant that account's identity roles/storage.objectViewer or objectUser on the bucket.",
  },
  {
    pattern: /storage: bucket doesn't exist/,
    says: "its bucket does not exist",
    hint: "Correct bucketName or volumeHandle, which takes the bare name without gs://, or create the bucket.",
  },
  {
    pattern: /the sidecar container (?:failed with error: signal: killed|terminated due to OOMKilled)/,
    says: "its Cloud Storage FUSE sidecar was killed",
    hint: "That is usually for lack of memory. Raise the pod's gke-gcsfuse/memory-limit annotation.",
  },
  {
    pattern: anyOf(
      / disk type cannot be used by \S+ machine type/,
      /\] features are not compatible for creating instance/,
      /account type \S+ is not supported for VM size /,
      /requires a VM size that supports Premium storage/,
    ),
    says: "this type of machine cannot use this type of disk",
    hint: "Select nodes of a machine type that supports the disk, or restore a snapshot of it into a class that these nodes support.",
  },
  // Azure.
  {
    pattern: /disk is currently being detached/,
    says: "an earlier detach from the machine has not ended",
    hint: "Allow some minutes. If it stays, check in Azure whether the machine is in a failed state, and update it. The disk that the message names may be another pod's.",
  },
  {
    pattern: anyOf(/failed to authenticate credentials for azstorage/, /start blobfuse due to a lack of credentials/),
    says: "blobfuse cannot log in to the storage account",
    hint: "Check the account's and container's names and the key or the identity's Storage Blob Data role, then the account's firewall, which gives the same message.",
  },
  // vSphere.
  {
    pattern: /disk: \w+ not attached to node/,
    says: "the node does not see the disk that vSphere attached",
    hint: "Check first that the virtual machine has disk.EnableUUID set to TRUE. Changing it needs a power cycle.",
  },
];
