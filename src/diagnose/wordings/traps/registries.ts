/** Registries whose usual fix is not the usual one. The pattern is held against the image's name. */
import type { Cause } from "../../../model/vocabulary.js";

interface RegistryTrap {
  readonly pattern: RegExp;
  readonly causes: readonly Cause<"ImagePullBackOff">[];
  readonly hint: string;
}

const REFUSED = ["Unauthorized", "DeniedOrMissing"] as const;
const ECR = /^\d{12}\.dkr[.-]ecr[\w.-]{1,60}\.(?:amazonaws\.com(?:\.cn)?|on\.aws)\//;

export const REGISTRY_TRAPS: readonly RegistryTrap[] = [
  {
    pattern: ECR,
    causes: REFUSED,
    hint: "Check the account and repository in the name. On EKS the node's IAM role pulls, not the pod's: it needs ECR read access, and from another account the repository's policy too. A pull secret for ECR expires after 12 hours.",
  },
  {
    pattern: ECR,
    causes: ["RegistryUnreachable"],
    hint: "Check the node's way out. Without a NAT gateway it needs VPC endpoints for ecr.api, ecr.dkr and S3, which serves the layers.",
  },
  {
    pattern: /^(?:[a-z0-9-]{1,40}-docker\.pkg\.dev|(?:(?:us|eu|asia)\.)?gcr\.io)\//,
    causes: REFUSED,
    hint: "Check the project and repository in the name. On GKE the node's service account pulls, not the pod's: it needs roles/artifactregistry.reader there, and an access scope that can read storage. Elsewhere, check the imagePullSecret.",
  },
  {
    pattern: /^[a-z0-9-]{1,100}\.azurecr\.(?:io|cn|us)\//,
    causes: REFUSED,
    hint: "Check the image's name and tag: ACR can refuse one that is missing. On AKS, az aks check-acr tests the kubelet identity's AcrPull role, and a 403 can be the registry's firewall. Elsewhere, check the imagePullSecret.",
  },
  {
    pattern: /^ghcr\.io\//,
    causes: REFUSED,
    hint: "Check the image's name, and the package's visibility: a new one is private. A private one needs an imagePullSecret with a classic token that has read:packages.",
  },
  {
    pattern: /^(?:(?:registry-1\.)?docker\.io\/)?bitnami\//,
    causes: ["NotFound"],
    hint: "Check the tag. Bitnami has moved its versioned images to bitnamilegacy, where they get no updates: use that for now, and move to a maintained image.",
  },
];
