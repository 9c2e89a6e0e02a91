/** How the API server's admission plugins and validation refuse a pod. The match nearest the start decides. */
import { anyOf, type Wording } from "../support/wording.js";

export const REFUSALS: readonly Wording<"CreateRejected">[] = [
  { cause: "QuotaExceeded", pattern: anyOf(/exceeded quota: /, /insufficient quota to (?:match|consume)/) },
  { cause: "QuotaNeedsResources", pattern: /failed quota: \S+ must specify / },
  {
    cause: "LimitRange",
    pattern: anyOf(
      /(?:minimum|maximum) \S+ usage per (?:Container|Pod|PersistentVolumeClaim) is /,
      / max limit to request ratio per (?:Container|Pod) is /,
    ),
  },
  {
    cause: "PodSecurity",
    pattern: anyOf(
      /violates PodSecurity /,
      /unable to validate against any (?:pod security policy|security context constraint)/,
      /PodSecurityPolicy: unable to /,
      /no providers available to validate pod request/,
    ),
  },
  {
    cause: "AdmissionDenied",
    pattern: anyOf(
      /admission webhook \\?"[^"]*" denied the request/,
      /ValidatingAdmissionPolicy '[^']*' (?:with binding '[^']*' )?denied request/,
      /policy '[^']*' with binding '[^']*' denied request/,
      /image policy webhook backend denied/,
    ),
  },
  {
    cause: "WebhookUnavailable",
    pattern: anyOf(/failed calling (?:admission )?webhook /, /AdmissionWebhook" failed to complete /),
  },
  {
    cause: "ServiceAccountMissing",
    pattern: anyOf(/serviceaccounts? \\?"[^"]*" not found/, /service account \S+ was not found/),
  },
  { cause: "PriorityClassMissing", pattern: /no PriorityClass with name \S+ was found/ },
  { cause: "RuntimeClassMissing", pattern: /RuntimeClass \\?"[^"]*" not found/ },
  {
    cause: "InvalidSpec",
    pattern: anyOf(
      // kubectl words a policy's denial as `is invalid: : ValidatingAdmissionPolicy`.
      /" is invalid: (?!: )/,
      / (?:spec|metadata) is invalid /,
      / cannot be handled as a /,
      /strict decoding error: /,
    ),
  },
  {
    cause: "Forbidden",
    pattern: /User \\?"[^"]*" cannot create /,
    says: "its creator lacks the permission",
    hint: "Bind the user that the message names to a role that may create it in this namespace.",
  },
  {
    cause: "Forbidden",
    pattern: /because it is being terminated/,
    says: "the namespace is being deleted",
    hint: "Wait until the namespace is gone, then create it again or use another.",
  },
  {
    cause: "Unknown",
    pattern: anyOf(/request did not complete within /, /unable to return a response in the time allotted/),
    says: "the API server does not answer in time",
    hint: "Look for an admission webhook that is slow or cannot be reached, then at the API server's own health.",
  },
];

/** Any admission plugin's refusal begins so, which is why this is tried only after the table. */
export const FORBIDDEN = / is forbidden: /;
