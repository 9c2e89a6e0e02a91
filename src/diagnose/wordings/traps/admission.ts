/** Traps in a pod's admission, by the cause that they refine. */
import type { Cause } from "../../../model/vocabulary.js";
import { anyOf } from "../../support/wording.js";
import type { Trap } from "./trap.js";

/** Without `says` where the summary already quotes the policy's own reason. */
type AdmissionTrap = Omit<Trap, "says"> & Partial<Trap>;

/** Each `says` follows "webhook NAME must approve it and". */
const WEBHOOK_TRAPS: readonly Trap[] = [
  {
    pattern: /: service \\?"[^"]*" not found/,
    says: "its Service does not exist",
    hint: "If the webhook's product was uninstalled, delete the webhook configuration that it left behind. Otherwise reinstall its Service.",
  },
  {
    pattern: /no endpoints available for service /,
    says: "does not answer",
    hint: "Its Service has no ready pod. Bring the webhook's pods back; if it blocks those too, exempt their namespace with a namespaceSelector.",
  },
  {
    pattern: /x509: certificate has expired or is not yet valid/,
    says: "its certificate has expired or is not yet valid",
    hint: "Renew the webhook's certificate, and restart its pods, which may still serve the old one. If the dates are right, check the clocks.",
  },
  {
    pattern:
      /x509: (?:certificate is (?:valid for|not valid for any)|certificate relies on legacy|cannot validate cert)/,
    says: "its certificate is not for the name that is called",
    hint: "Issue the certificate with SERVICE.NAMESPACE.svc among its DNS names. If the message lists an unrelated name, something else answers on that port.",
  },
  {
    pattern: anyOf(/x509: certificate signed by unknown authority/, /unable to load root certificates/),
    says: "the API server does not trust its certificate",
    hint: "Make caBundle in the webhook's configuration match the certificate that it serves. Check whatever injects it, such as cert-manager's cainjector, and that no deployment tool overwrites it.",
  },
  {
    pattern: /: Address is not allowed/,
    says: "the control plane may not call its address",
    hint: "On EKS this happens when pods have addresses outside the VPC, as with an overlay network. Run the webhook with hostNetwork: true, on a free port.",
  },
  {
    pattern: /: No agent available/,
    says: "the control plane has no tunnel into the cluster",
    hint: "Check the konnectivity-agent pods in kube-system: they must be scheduled, and be able to reach the control plane.",
  },
  {
    pattern: /: (?:connect: )?connection refused/,
    says: "its address refuses connections",
    hint: "Check that the webhook's pods are ready and not restarting, and that its Service's targetPort is the port they listen on.",
  },
  {
    pattern: anyOf(
      /context deadline exceeded/,
      /i\/o timeout/,
      /Client\.Timeout exceeded /,
      /request canceled while /,
      /TLS handshake timeout/,
      /no route to host/,
    ),
    says: "does not answer",
    hint: "If the webhook's pods are ready and not overloaded, check that the control plane may reach their targetPort: the firewall of a private GKE cluster, the nodes' security group on EKS, and any NetworkPolicy.",
  },
  {
    pattern: /the server could not find the requested resource/,
    says: "its server does not know the path that is called",
    hint: "Check that the webhook's configuration and its pods are of the same version, and that its Service selects only those pods.",
  },
];

export const ADMISSION_TRAPS: Readonly<Partial<Record<Cause<"CreateRejected">, readonly AdmissionTrap[]>>> = {
  WebhookUnavailable: WEBHOOK_TRAPS,
  AdmissionDenied: [
    {
      pattern: /\[denied by autogke-(?:pod-limit|gpu-limitation|node-affinity)/,
      hint: "Bring the pod's requests, selectors and annotations within what GKE Autopilot supports, as the message asks. Its rules cannot be edited.",
    },
    {
      pattern: /\[denied by autogke-/,
      hint: "GKE Autopilot's rules cannot be edited. Drop the setting that the message names, use the vendor's Autopilot variant or allowlist, or run the pod on a Standard cluster.",
    },
    {
      pattern: /denied the request: \[azurepolicy-/,
      hint: "Change the pod template as the message asks, or exempt it in the Azure Policy assignment. Edits to the constraint in the cluster are overwritten.",
    },
    {
      pattern: /webhook \\?"validation\.gatekeeper\.sh\\?" denied /,
      hint: "Change the pod template as the message asks, or have the namespace excluded from the Gatekeeper constraint that is named in brackets. Injected containers are checked too.",
    },
    {
      pattern: / was blocked due to the following policies| for resource violations?: /,
      hint: "Change the pod template as the Kyverno rule asks, or ask the policy's owner for a PolicyException. Injected containers are checked too.",
    },
    {
      pattern: /denied by Binary Authorization /i,
      hint: "Refer to the image by its digest and have it attested, or have it exempted in the project's Binary Authorization policy.",
    },
  ],
  PodSecurity: [
    {
      pattern:
        /violates PodSecurity .{0,2000}\(containers? (?:"[^"]*", ){0,9}"(?:istio|linkerd)-init"[^()]{0,300}"NET_ADMIN"/,
      hint: "The mesh's injected init container needs NET_ADMIN and NET_RAW. Install the mesh's CNI plugin, which does its work instead, and fix whatever else the message lists.",
    },
    {
      pattern: /any security context constraint: .{0,8000}(?:must be in the ranges: | is not an allowed group)/,
      hint: "Remove the fixed runAsUser and fsGroup, so that OpenShift assigns the namespace's own, and fix whatever else the message lists. If the image needs its user, let the pod's service account use an SCC such as nonroot-v2.",
    },
    {
      pattern: /unable to validate against any security context constraint/,
      hint: 'Drop the settings that the message calls invalid, or let the pod\'s service account use an SCC that allows them. "Not usable by user or serviceaccount" only lists the SCCs that it has not been granted.',
    },
  ],
  Forbidden: [
    {
      pattern: /cannot set blockOwnerDeletion if an ownerReference refers to /,
      says: "its creator may not set finalizers on its owner",
      hint: "Grant the controller's service account update on the finalizers subresource of the owner's kind.",
    },
    {
      pattern: / default StorageClasses were found/,
      says: "the cluster has more than one default storage class",
      hint: "Leave the is-default-class annotation on one StorageClass only, or name a class in the claim.",
    },
  ],
};
