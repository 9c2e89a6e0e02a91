/** How the attach controller, the kubelet and CSI drivers word a volume's failure. The first row that matches decides. */
import type { Verdict } from "../support/visit.js";
import { anyOf } from "../support/wording.js";

type VolumeWording = Extract<Verdict, { type: "PVInUse" | "VolumeUnavailable" }> & {
  readonly pattern: RegExp;
  /** Applies only to attach failures: in a mount failure, the same words are about a folder or a process. */
  readonly attachOnly?: boolean;
  /** Applies only to mount failures: in an attach failure, the same words are about the driver's controller. */
  readonly mountOnly?: boolean;
  /**
   * Does not apply to a CSI driver's message, where the words are about its own objects, perhaps in another cluster.
   */
  readonly notFromDriver?: boolean;
  /** Any other failure can end in this one, so it does not replace an earlier error. */
  readonly symptom?: boolean;
  readonly says?: string;
  readonly hint?: string;
};

export const VOLUME_FAILURES: readonly VolumeWording[] = [
  {
    type: "PVInUse",
    cause: "MultiAttach",
    pattern: anyOf(/Multi-Attach error for volume/, /^Waiting for detach for volume /),
  },
  {
    type: "PVInUse",
    cause: "ReadWriteOncePod",
    pattern: /volume uses the ReadWriteOncePod access mode and is already in use/,
  },
  {
    type: "VolumeUnavailable",
    cause: "DriverMissing",
    pattern: anyOf(/not found in the list of registered CSI drivers/, /CSINode \S+ does not contain driver /),
  },
  {
    type: "VolumeUnavailable",
    cause: "DriverMissing",
    pattern: /no volume plugin matched/,
    says: "no plugin knows this kind of volume",
    hint: "Check the volume's kind. Plugins such as glusterfs, rbd and cephfs have been removed from Kubernetes, and need a CSI driver and a new PersistentVolume. Set the old one to Retain first, or deleting it can erase the data.",
  },
  {
    // Only of the kubelet's own call: a driver that cannot reach a helper of its own wraps the same words.
    type: "VolumeUnavailable",
    cause: "DriverMissing",
    mountOnly: true,
    pattern:
      /^[^=]*code = (?:Unavailable|DeadlineExceeded) desc = (?:[\w ,]{0,80}(?:connection|balancer) error: ){1,3}.{0,100}dial unix /,
    says: "its socket does not answer",
    hint: "The driver was registered, and has stopped. Check its pod on this node for crashes or an eviction, and read its previous log.",
  },
  {
    type: "VolumeUnavailable",
    cause: "AttachFailed",
    pattern: anyOf(
      /[\s:]AttachmentLimitExceeded[:,]/,
      /maximum number of (?:data disks|volumes|attached)/,
      /Exceeded limit 'maximum_persistent_disks'/,
      /Attachment limit exceeded/,
    ),
    says: "the machine has as many disks as it can take",
    hint: "Move some pods with volumes to other nodes, and check the limit that the CSI driver reports.",
  },
  {
    // Before VolumeMissing: drivers report any failure to look a disk up as "not found".
    type: "VolumeUnavailable",
    cause: "AttachFailed",
    attachOnly: true,
    // Case matters here: a provider's codes have capitals, and a volume's name cannot.
    pattern:
      /AuthorizationFailed|UnauthorizedOperation|(?:Error|RESPONSE|StatusCode[:=]) ?40[13]\b|is not authorized to perform/,
    says: "the storage driver lacks a permission at the provider",
    hint: "Check that the driver's controller has the identity that you expect and can log in, then grant it the permission that the message names.",
  },
  {
    type: "PVInUse",
    cause: "AttachedElsewhere",
    pattern: anyOf(
      /Node to be attached \S+ is different from previous spec /,
      /the volume is currently attached to different node /,
      /cannot be attached to the node \S+ since it is already attached to /,
    ),
    hint: "Look in Longhorn for what holds the volume on the other node: a pod, a backup, or an attachment made by hand. Detach it only once nothing writes to it.",
  },
  {
    type: "PVInUse",
    cause: "AttachedElsewhere",
    pattern: /rbd image \S+ is still being used/,
    hint: "Find the client with rbd status, and stop the pod on that node. If the node is lost, make sure that it is off or fenced first: two writers corrupt the image.",
  },
  {
    type: "PVInUse",
    cause: "AttachedElsewhere",
    attachOnly: true,
    pattern: anyOf(
      /[\s:](?:VolumeInUse|RESOURCE_IN_USE_BY_ANOTHER_RESOURCE|resourceInUseByAnotherResource)(?:[:,] |$)/,
      /is already being used by /,
      /(?:already|currently|still) (?:attached|published|mapped) (?:to|on|at) (?!this |the same |node \S+ but incompatible)/,
      /(?:attached|published|mapped) (?:elsewhere|(?:to|on) (?:an?other|other|a different) )/,
      /disk is already owned by /,
      /already has other clients /,
      /publish volume: volume is attached/,
      /(?:is|already) in use by /,
      /The resource '?volume'? is in use/,
      /status must be '?available.{0,80}in-use/,
    ),
  },
  {
    type: "PVInUse",
    cause: "AttachedElsewhere",
    pattern: /attached (?:to|on) (?:a different|different|another|the wrong) /i,
  },
  {
    type: "VolumeUnavailable",
    cause: "ClaimMissing",
    notFromDriver: true,
    pattern: anyOf(/persistentvolumeclaims? "[^"]*" not found/, /PVC is being deleted/),
  },
  {
    type: "VolumeUnavailable",
    cause: "ClaimUnbound",
    notFromDriver: true,
    pattern: anyOf(/PVC is not bound/, /has non-bound phase/),
  },
  {
    type: "VolumeUnavailable",
    cause: "VolumeMissing",
    notFromDriver: true,
    pattern: /persistentvolumes? "[^"]*" not found/,
  },
  {
    type: "VolumeUnavailable",
    cause: "VolumeMissing",
    attachOnly: true,
    pattern: anyOf(
      /[\s:]InvalidVolume\.NotFound[:,]/,
      /code = NotFound desc = (?:\S+ )?(?:could not|can't) find (?:disk|volume)[ :]/,
      /desc = Could not find disk /,
      /publish volume: volume (?:not found|does not exist)/,
      /Message=\\?"Disk \S+ (?:is|was) not found/,
      /desc = (?:\S+ )?(?:volume|disk) (?:\S+ )?(?:was )?(?:not found|does not exist)(?!, failed with error)/,
      /Volume not found, failed with error[^]{0,1000}(?:ResourceNotFound|Code: 404|RESPONSE 404)/,
      /The resource '[^']{0,300}\/disks\/[^']{0,100}' was not found/,
    ),
  },
  {
    type: "VolumeUnavailable",
    cause: "AttachFailed",
    attachOnly: true,
    pattern: anyOf(/InvalidVolume\.ZoneMismatch/, /not in the same (?:availability[ _])?zone/),
    says: "the disk is in another zone",
    hint: "Select nodes in the disk's zone for the pod. A PersistentVolume made by hand needs a node affinity for that zone.",
  },
  {
    type: "VolumeUnavailable",
    cause: "AttachFailed",
    attachOnly: true,
    pattern: /timed out waiting for external-attacher of /,
    symptom: true,
    says: "its driver does not answer",
    hint: "Check that the CSI driver's controller is installed and running, and read its attacher's log.",
  },
];

/** About attaching, though the event's reason may be `FailedMount`, as older attach controllers have it. */
export const ATTACHING =
  /^(?:AttachVolume\.|Multi-Attach error |Failed to attach volume "|Volume not attached according to node status )/;

/** The rest of the message is a CSI driver's. */
export const FROM_DRIVER = /rpc error|kubernetes\.io\/csi: /;

/** Generic failures that follow a real error or a slow step, and give no cause. */
export const VAGUE_FAILURES = anyOf(
  /timed out waiting for the condition$/,
  /context deadline exceeded$/,
  /timeout expired waiting for volumes/,
  /operation (?:with|for) the given Volume ?(?:ID|=)/,
  /An operation with the given /,
  /due to backoff condition/,
  /context canceled$/,
  /already an operation pending /,
  /operation (?:is )?(?:already )?(?:pending|in progress)/,
  /attach(?:ment)? timeout for volume /,
  /^Volume not attached according to node status /,
);

/** What retrying after any error leads to: a provider that throttles, and calls that time out or overlap. */
export const SYMPTOMS = anyOf(
  /code = (?:DeadlineExceeded|Canceled|Aborted) desc /,
  /\srate limit(?:ed|er)?[\s(:,]/,
  /\srate (?:limit )?exceeded/,
  /\sclient throttled/,
  /too many requests/,
  /[\s:"](?:RequestLimitExceeded|Throttling(?:Exception)?|TooManyRequests|(?:user)?rateLimitExceeded)(?:: |, |"[,}\s])/,
  /, (?:user)?rateLimitExceeded$/,
  /(?:Error|RESPONSE|StatusCode[:=]) ?429\b/,
  /(?:attach|mount|create) (?:disk|volume): time(?:d )?out$/,
);

/** A volume's steps, in their order. Each is tried only once the one before it has succeeded. */
export const STEPS: readonly RegExp[] = [
  /^(?:Multi-Attach error|Waiting for detach) for volume /,
  /^(?:AttachVolume\.Attach failed |Failed to attach volume ")/,
  /^(?:MountVolume\.MountDevice|MapVolume\.SetUpDevice) failed /,
  /^(?:MountVolume\.SetUp|MapVolume\.MapPodDevice) failed /,
];

/** Compute Engine shares a disk between machines only if all of them attach it read-only. */
export const SHARED_ONLY_READ_ONLY = /The disk resource '[^']{0,300}' is already being used by /;

export const CLASS_MISSING = /storageclass(?:es)?(?:\.storage\.k8s\.io)? "([^"]*)" not found/;
export const NO_CLASS_SET = /and no storage class is set$/;
/** The class's provisioner begins with `kubernetes.io/`, and the controller has no plugin of that name that provisions. */
export const NO_PLUGIN = /^no (?:provisionable )?volume plugin matched/;
/** The placeholder of a class whose volumes are made by hand. */
export const NO_PROVISIONER = /^no volume plugin matched name: kubernetes\.io\/no-provisioner$/;
export const SELECTOR_REFUSED = /claim(?: |\.Spec\.)Selector is not supported/;
