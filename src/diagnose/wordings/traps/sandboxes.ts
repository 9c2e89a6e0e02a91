/** Traps in making a pod's sandbox, by the cause that they refine. */
import type { Cause } from "../../../model/vocabulary.js";
import { ADDRESS_TRAPS, NETWORK_TRAPS } from "./networks.js";
import { RUNTIME_TRAPS } from "./runtimes.js";
import type { Trap } from "./trap.js";

export const SANDBOX_TRAPS: Readonly<Record<Cause<"SandboxError">, readonly Trap[]>> = {
  AddressesExhausted: ADDRESS_TRAPS,
  Network: NETWORK_TRAPS,
  RuntimeHandler: [
    {
      pattern: /no runtime for \\?"nvidia(?:-cdi|-legacy)?\\?" is configured/,
      says: "the container runtime has no NVIDIA handler",
      hint: "Check that NVIDIA's container toolkit has run on this node, and wrote to the configuration that containerd really reads: k3s, RKE2 and MicroK8s keep it elsewhere.",
    },
  ],
  RuntimeDown: [],
  Unknown: [
    ...RUNTIME_TRAPS,
    {
      pattern: /open \S{0,100}\/resolv\.conf: no such file/,
      says: "a resolv.conf that it needs is not on the node",
      hint: "Compare the path with resolvConf in the kubelet's configuration. One under /run/systemd/resolve needs systemd-resolved to be running.",
    },
    {
      pattern: /failed to reserve sandbox name|name is reserved/,
      says: "the container runtime is still busy with an earlier attempt",
      hint: "Read the runtime's log on the node for the first attempt. A slow disk and a network plugin that hangs are the usual reasons.",
    },
  ],
};
