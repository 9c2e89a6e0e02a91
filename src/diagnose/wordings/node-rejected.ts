/** How a kubelet refuses or evicts a pod, matched against `REASON: MESSAGE`. The first row that matches decides. */
import { anyOf, type Wording } from "../support/wording.js";

export const REJECTIONS: readonly Wording<"NodeRejected">[] = [
  { cause: "NodePressure", pattern: /^Evicted: (?:Pod (?:was rejected: )?)?The node had condition/ },
  {
    cause: "Evicted",
    pattern:
      /^Evicted: (?:Pod ephemeral local storage usage|Container \S+ exceeded its local|Usage of EmptyDir volume)/,
    says: "it wrote more to local disk than its limit allows",
    hint: "Raise the ephemeral-storage limit or the emptyDir's sizeLimit, or write to a volume.",
  },
  { cause: "Evicted", pattern: /^Evicted: / },
  {
    cause: "Evicted",
    pattern: /^(?:Terminated|Shutdown): .{0,60}(?:node shutdown|shutting)/,
    says: "the node was shutting down",
    hint: "A controller replaces the pod by itself. Delete this one when you no longer need it.",
  },
  {
    cause: "Evicted",
    pattern: /^(?:Preempting|PreemptionByScheduler): /,
    says: "a pod of higher priority needed its place",
    hint: "Give the pod a higher priority class, or add room to the cluster.",
  },
  {
    cause: "OutOfResource",
    pattern: anyOf(
      /^OutOf/,
      /^VolumeAttachmentLimitExceeded: /,
      /no set of running pods found to reclaim/,
      /not enough cpus available/,
      /no NUMA nodes with enough memory/,
    ),
  },
  {
    cause: "DeviceAllocation",
    pattern: /^UnexpectedAdmissionError: .{0,300}(?:Allocate failed due to (?!\[memorymanager\])| devices? )/s,
  },
  {
    cause: "Unknown",
    pattern: /^(?:TopologyAffinityError|SMTAlignmentError): /,
    says: "its CPUs, memory and devices cannot be aligned as the node's policy demands",
    hint: "Request amounts that fit one NUMA node and whole cores, or relax the kubelet's topology policy.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(
      /^(?:UnexpectedAdmissionError|NodeAffinity|NodePorts|NodeName|TaintToleration|NodeShutdown|SysctlForbidden|AppArmor): /,
      /^(?:PodOSNotSupported|PodOSSelectorNodeLabelDoesNotMatch|InvalidNodeInfo): /,
      /^\w+: Pod (?:was rejected: |Predicate )/,
    ),
  },
];
