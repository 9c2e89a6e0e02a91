/** How the clouds' client libraries word a failed login, whichever driver or provider uses them. */
import { anyOf } from "../../support/wording.js";
import type { Trap } from "./trap.js";

export const CLOUD_LOGIN_TRAPS: readonly Trap[] = [
  {
    pattern: anyOf(/No OpenIDConnect provider found in your account/, /OpenIDConnect provider's HTTPS certificate /),
    says: "AWS does not trust the cluster's service account tokens",
    hint: "Check that the role's account has an IAM OIDC provider for this cluster's issuer. A rebuilt cluster has a new issuer.",
  },
  {
    pattern: /Not authorized to perform:? sts:AssumeRoleWithWebIdentity/i,
    says: "AWS does not let the service account assume its IAM role",
    hint: "Check the role's ARN in the service account's annotation, then that the role's trust policy names this cluster's OIDC provider and that account's namespace and name. More permissions on the role do not help.",
  },
  {
    pattern: anyOf(/NoCredentialProviders: no valid providers/, /no EC2 IMDS role found/, /no EC2 instance role found/),
    says: "its driver has no AWS credentials",
    hint: "Give the service account of the driver's controller an IAM role, through Pod Identity or IRSA, then restart the controller. A pod cannot use its node's role while the metadata hop limit is 1.",
  },
  {
    pattern: /AADSTS(?:70021\d?|70025): /,
    says: "Entra ID has no federated credential that matches the service account",
    hint: "Compare the federated credential's issuer with the cluster's, and its subject with system:serviceaccount:NAMESPACE:NAME. A new one takes some minutes to apply.",
  },
  {
    pattern: /AADSTS(?:7000215|7000222): /,
    says: "the Azure service principal's secret is wrong or has expired",
    hint: "Issue a new client secret and put its value, not its id, where the cluster or the driver reads it.",
  },
  {
    pattern: /"Identity not found\\?"|identity isn't assigned to this resource/,
    says: "the node does not have the Azure managed identity that is asked for",
    hint: "Check that the identity is given by its client id, not its object id, and that it is assigned to this node pool's scale set.",
  },
  {
    pattern: anyOf(/Request had insufficient authentication scopes/, /[\s"]ACCESS_TOKEN_SCOPE_INSUFFICIENT[",]/),
    says: "the machine's Google Cloud access scopes are too narrow",
    hint: "Use Workload Identity, or nodes with the cloud-platform scope. IAM roles do not widen a machine's scopes.",
  },
  {
    pattern: /API has not been used in project \S+ before or it is disabled/,
    says: "a Google Cloud API that it needs is not enabled",
    hint: "Enable the API that the message names in that project, and allow some minutes.",
  },
];
