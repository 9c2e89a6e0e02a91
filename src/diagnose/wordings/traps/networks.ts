/** What network plugins, and the meshes that are chained behind them, say when they cannot connect a pod. */
import { anyOf } from "../../support/wording.js";
import type { Trap } from "./trap.js";

export const ADDRESS_TRAPS: readonly Trap[] = [
  {
    pattern: /failed to assign an IP address to container/,
    says: "the AWS VPC CNI has no IP address for it",
    hint: "Check the subnet's free addresses first, and for prefix delegation its free /28 blocks. Then check that maxPods fits the instance type, and read ipamd's log on the node for errors from EC2.",
  },
  {
    pattern: /no IP addresses available in (?:range set|network)/,
    says: "there is no free IP address in its node's range",
    hint: "Compare the node's pods with the size of that range. If they are far fewer, addresses have leaked in /var/lib/cni/networks: remove only those that no sandbox has.",
  },
];

export const NETWORK_TRAPS: readonly Trap[] = [
  // Meshes.
  {
    pattern: /no ztunnel connection/,
    says: "Istio's CNI agent has no connection to ztunnel",
    hint: "Check that a ztunnel pod is ready on this node and tolerates its taints, and read its log: it may be waiting for istiod.",
  },
  {
    pattern: /failed to contact node Istio CNI agent|dial unix \S{0,40}\/istio-cni\//,
    says: "Istio's CNI agent does not answer, or reports an error",
    hint: "Check the istio-cni-node pod on this node, and read its log. If Istio was removed, its entry is left in the node's /etc/cni/net.d.",
  },
  {
    pattern: /type=\\?"(?:istio|linkerd)-cni\\?" .{0,200}: Unauthorized/,
    says: "the API server refuses the token of the mesh's CNI plugin",
    hint: "Restart the mesh's CNI pod on this node, which writes a new token. If that pod is absent, or is stuck on this error itself, remove the mesh's entry from the node's /etc/cni/net.d.",
  },
  // Any plugin.
  {
    pattern: /failed to find plugin \\?"[^"]*" in path /,
    says: "the node's network configuration names a plugin that is not installed",
    hint: "Check that the plugin's pod has run on this node, and installs into the directory that the message names. Basic ones such as loopback come with the CNI plugins package. For a plugin that was removed, look for its leftovers in /etc/cni/net.d.",
  },
  {
    pattern: /incompatible CNI versions/,
    says: "a network plugin does not support the configuration's CNI version",
    hint: "Upgrade the plugins on the node, or lower cniVersion in the network's configuration to one that the message lists.",
  },
  // Calico.
  {
    pattern: /stat \/var\/lib\/calico\/nodename: /,
    says: "calico-node has not started on the node",
    hint: "Check the calico-node pod on this node. If Calico was removed, its configuration is left in the node's /etc/cni/net.d.",
  },
  {
    pattern: /connection is unauthorized: Unauthorized/,
    says: "the API server refuses the token of Calico's plugin",
    hint: "Restart calico-node on this node, which writes a new token, and check the node's clock. If Calico was removed, its configuration is left in /etc/cni/net.d.",
  },
  {
    pattern: /error getting ClusterInformation: Get \S+ (?:dial tcp|net\/http: |context deadline|Service Unavailable)/,
    says: "Calico's plugin cannot reach the API server",
    hint: "Check kube-proxy on this node, and that the container runtime's NO_PROXY covers the Service range. If Calico was removed, its configuration is left in /etc/cni/net.d.",
  },
  // Cilium.
  {
    pattern: /unable to connect to Cilium (?:daemon|agent)/i,
    says: "Cilium's agent does not answer",
    hint: "Check the cilium pod on this node. If Cilium was removed, its configuration is left in the node's /etc/cni/net.d.",
  },
  {
    pattern: /\] putEndpointIdTooManyRequests|Cilium API client timeout exceeded/,
    says: "Cilium's agent does not keep up with new pods",
    hint: "This passes after a burst of pods. If it stays, read the agent's log on this node, and check its CPU and its connection to the API server.",
  },
  // Flannel and the bridge plugin.
  {
    pattern: /open \/run\/flannel\/subnet\.env: no such file/,
    says: "Flannel has not started on the node",
    hint: "Read the log of Flannel's pod on this node. It usually lacks a podCIDR that lies in its network, or the br_netfilter module. If Flannel was removed, its configuration is left in /etc/cni/net.d.",
  },
  {
    pattern: / already has an IP address different from /,
    says: "the node's bridge has an address from another pod range",
    hint: "Check /etc/cni/net.d for a second configuration. Then drain the node, and delete the bridge or reboot: that cuts off any pod that still runs there.",
  },
  // AWS and Azure.
  {
    pattern: /Error received from AddNetwork gRPC call: .{0,300}(?:connection refused|i\/o timeout)/,
    says: "the AWS VPC CNI's agent does not answer",
    hint: "Check the aws-node pod on this node, and read ipamd's log in /var/log/aws-routed-eni. It needs its IAM policy, and a way to EC2 and the API server.",
  },
  {
    pattern: /add cmd: failed to setup network policy/i,
    says: "the AWS VPC CNI cannot set up its network policy",
    hint: "Read the log of the aws-eks-nodeagent container in this node's aws-node pod, and check that its version belongs to the plugin's.",
  },
  {
    pattern: /Failed to get IP address from CNS .{0,300}connection refused/,
    says: "Azure's network agent does not answer",
    hint: "Check the azure-cns pod on this node. On a new node this passes once that pod has started.",
  },
  // Multus and OVN.
  {
    pattern: /cannot find (?:a |get a )?network-attachment-definition .{0,600}not found/,
    says: "a network that the pod asks for does not exist",
    hint: "Create the NetworkAttachmentDefinition in the namespace that the message names, or write NAMESPACE/NAME in the pod's networks annotation.",
  },
  {
    pattern: /still waiting for readinessindicatorfile /,
    says: "Multus is waiting for the cluster's default network",
    hint: "Check the default network plugin's pod on this node, such as ovnkube-node, rather than Multus.",
  },
  {
    pattern: anyOf(/failed to lookup master \\?"/, /to network \\?"[^"]*": Link not found/),
    says: "the node lacks the interface that one of its networks uses",
    hint: "Correct master in the NetworkAttachmentDefinition, or select only nodes that have that interface.",
  },
  {
    pattern: /failed to get pod annotation: timed out waiting for annotations/,
    says: "OVN has not assigned it a network",
    hint: "Read the log of ovnkube-controller for this node, or of ovnkube-master in older releases, and check that the node's subnet has free addresses.",
  },
  {
    pattern: /timed out waiting for OVS (?:port binding|flows)/,
    says: "OVN has not connected its port in time",
    hint: "Check ovn-controller and ovs-vswitchd on this node for load, and for a lost connection to the southbound database.",
  },
  // After the plugins that have advice of their own.
  {
    pattern: /(?:\(add\)|error getting pod|error waiting for pod): Unauthorized/,
    says: "the API server refuses the network plugin's token",
    hint: "Restart the pod of the plugin that the message names on this node, which writes a new token.",
  },
  {
    pattern: anyOf(/cni (?:plugin not |config un)initialized/, /No CNI configuration file/),
    says: "the node has no network plugin yet",
    hint: "Check that a network plugin is installed, that its pod runs on this node, and that it writes its configuration where the runtime looks, usually /etc/cni/net.d.",
  },
];
