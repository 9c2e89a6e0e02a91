/** The Secrets Store CSI driver and its providers, and cert-manager's CSI driver. */
import { anyOf } from "../../support/wording.js";
import type { VolumeTrap } from "./trap.js";

export const SECRET_STORE_TRAPS: readonly VolumeTrap[] = [
  {
    pattern: /failed to get secretproviderclass \S+ error: SecretProviderClass\S* "[^"]*" not found/i,
    says: "its SecretProviderClass does not exist",
    hint: "Create the SecretProviderClass in the pod's own namespace, or correct secretProviderClass in the volume's attributes.",
  },
  {
    pattern: anyOf(
      /provider not found: provider /,
      /failed to find provider binary /,
      /dial unix \S{0,100}secrets-store-csi-providers\//,
    ),
    says: "the secret store's provider does not answer on the node",
    hint: "The provider is installed apart from the driver. Check that its pod runs on this node, that the SecretProviderClass spells its name right, and that both use the same providers directory.",
  },
  {
    pattern: /ensure tokenRequests (?:is configured|includes this audience)/,
    says: "the driver does not pass the pod's token to the provider",
    hint: "Add the audiences that the provider needs to tokenRequests in the CSIDriver secrets-store.csi.k8s.io.",
  },
  {
    pattern: /An IAM role must be associated with service account /,
    says: "the AWS provider finds no IAM role for the pod's service account",
    hint: 'Check serviceAccountName, and that account\'s eks.amazonaws.com/role-arn annotation. With Pod Identity, set usePodIdentity: "true" in the SecretProviderClass instead.',
  },
  {
    pattern: /Failed to fetch (?:secret|parameters) from all regions/,
    says: "the AWS provider cannot fetch a secret",
    hint: "The provider's log on that node has AWS's own error. Check the secret's name and region first, then that the pod's role may read it and use its KMS key.",
  },
  {
    pattern: anyOf(/JMES Path - \S+ for object alias /, /Invalid JSON used with jmesPath /, /Invalid JMES Path: /),
    says: "a jmesPath in its SecretProviderClass does not fit the secret",
    hint: "Check that the secret is JSON and has that key. A key with a hyphen or a dot needs double quotes inside the path.",
  },
  {
    // Before the next row: Key Vault's firewall answers 403 too.
    pattern:
      /ForbiddenBy(?:Firewall|Connection)|Client address is not authorized|Public network access is disabled and request/,
    says: "the key vault's network rules refuse the node",
    hint: "Allow the nodes' subnet in the vault's firewall, or check that the vault's name resolves to its private endpoint from the nodes. A role assignment does not help.",
  },
  {
    pattern: /ForbiddenByRbac|does not have (?:secrets|keys|certificates) get permission on key vault/,
    says: "the key vault does not let this identity read the object",
    hint: "Grant the identity that the message names access in the model that the vault uses: a role such as Key Vault Secrets User, or an access policy with get. The other model is ignored.",
  },
  {
    pattern: /with \(name\/id\) \S+ was not found in this key vault/,
    says: "the key vault has no such object",
    hint: "Check objectName, objectType, objectVersion and keyvaultName in the SecretProviderClass.",
  },
  {
    pattern: /Permission '?secretmanager\.versions\.access'? denied/,
    says: "Secret Manager denies access to a secret, or it does not exist",
    hint: "Check the secret's resource name, then grant roles/secretmanager.secretAccessor to the identity of the pod's service account.",
  },
  {
    pattern: /failed to login: Error making API request[^]{0,500}Code: 40[03]\b/,
    says: "Vault refuses the pod's login",
    hint: "Check the role's name and auth mount, that the role binds the pod's service account, namespace and audience, and then that Vault can review this cluster's tokens.",
  },
  {
    pattern: /error requesting secret: Error making API request[^]{0,500}Code: 40[34]\b/,
    says: "Vault does not hand out the secret at that path",
    hint: "Check secretPath, and that the role's policy may read it. With KV version 2, both need data/ after the mount's name.",
  },
  {
    pattern: /failed to mount secrets store objects .{0,2000}(?:context (?:deadline exceeded|canceled)|i\/o timeout)/,
    symptom: true,
    says: "the secret store's provider gets no answer in time",
    hint: "Read the provider's log on that node. Check that it can reach the store and its login service, through DNS, any firewall and any NetworkPolicy.",
  },
  {
    pattern: /waiting for request: request \S+ has (?:not yet been approved|been denied) by /,
    says: "its CertificateRequest is not approved",
    hint: "Read the CertificateRequest's conditions. With approver-policy, a CertificateRequestPolicy must allow it, and the requester must be bound to that policy.",
  },
  {
    pattern: /waiting for request: request \S+ (?:has failed|is pending|has no ready condition)/,
    says: "cert-manager has not issued its certificate",
    hint: "Read the CertificateRequest's conditions, and check that the issuer is ready. An Issuer must be in the pod's namespace, and a ClusterIssuer needs the issuer-kind attribute.",
  },
];
