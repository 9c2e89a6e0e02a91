/** How runtimes and network plugins word a sandbox that could not be made. The first row that matches decides. */
import { anyOf, type Wording } from "../support/wording.js";
import { TINY_LIMIT } from "./starts.js";

export const SANDBOX_FAILURES: readonly Wording<"SandboxError">[] = [
  {
    cause: "Unknown",
    pattern: anyOf(
      /failed to get sandbox image/,
      /failed pulling image /,
      /pulling (?:the )?(?:pause|infra) image/,
      /initializing source docker:/,
    ),
    says: "the node cannot pull its sandbox (pause) image",
    hint: "Check the sandbox image in the runtime's configuration, and that the node can pull it. The runtime does so without the pod's pull secrets or the kubelet's credentials.",
  },
  {
    cause: "AddressesExhausted",
    pattern: anyOf(
      /no IP addresses available/,
      /failed to assign an IP address to container/,
      /no (?:available|free|more|idle) (?:IP(?:s|v[46])?|address(?:es| pools))(?![\w-])/,
      /no (?:more free affine blocks|IPs? available|addresses available)/,
      /no IPs currently available/,
      /(?:not enough|insufficient) (?:available |free )?IPs?(?![\w-])/,
      /IP addresses used out/,
      /out of (?:IPs|(?:IP )?addresses)\b/,
      /Assigned 0 out of \d+ requested IP/,
      /range is full/,
      /Could not allocate IP in range/,
      /(?:pools?|CIDR ranges|IP space|addresses|IPs) (?:(?:\S+ )?(?:is|are|has been) )?exhausted/,
      /[\s:](?:InsufficientFreeAddressesInSubnet|InsufficientCidrBlocks|InsufficientIPAddressesOnSubnet)(?:[:,] |$)/,
      /[\s:](?:NoAvailableAddress|InvalidVSwitchId\.IpNotEnough)(?:[:,]?\s|$)/,
    ),
  },
  {
    cause: "RuntimeHandler",
    pattern: anyOf(
      /no runtime for \S+ is configured/,
      /RuntimeHandler \S+ not supported/,
      /failed to find runtime handler /,
      /runtime \S+ binary not installed/,
      /failed to resolve runtime path/,
      /unknown (?:or invalid )?runtime (?:specified|name)/,
      /RuntimeClass\S{0,20} "[^"]*" not found/,
    ),
  },
  {
    // Before RuntimeDown: a network plugin's own agent refuses connections in the same words.
    cause: "Network",
    pattern: anyOf(
      /failed to (?:setup|set up|destroy) network for /,
      /failed to (?:create|destroy) (?:pod )?network (?:for pod )?sandbox/,
      /network for pod "/,
      /NetworkPlugin \S+ failed/,
      /netplugin failed/,
      /network is not ready/,
      /network plugin is not ready/,
      /cni (?:plugin not |config un)initialized/,
      /No CNI configuration file/,
      /plugin type=\S+ (?:name=\S+ )?failed/,
      /error adding (?:pod \S+|container) to (?:CNI )?network/,
      /failed to find network info for sandbox/,
    ),
  },
  {
    cause: "RuntimeDown",
    pattern: anyOf(
      // Only of the kubelet's own call: a shim that cannot reach its virtual machine gives the same code.
      /^[^=]{0,200}code = Unavailable desc = (?!failed to (?:create|start) )/,
      /dial unix \S{0,100}(?:containerd|crio|dockershim|cri-dockerd|docker)\.sock/,
      /Cannot connect to the Docker daemon/,
      /container runtime is down/,
    ),
  },
  {
    cause: "Unknown",
    pattern: /no space left on device/,
    says: "the node is out of disk space, or of a kernel resource such as cgroups or inotify watches",
    hint: "Check the node's free space and inodes first, then its kernel log.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/memory limit \S+ too low/, /container init was OOM-killed/),
    says: "its memory limit is too low even to set it up",
    hint: TINY_LIMIT,
  },
];
