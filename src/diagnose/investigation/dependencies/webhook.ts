/** Follows an admission webhook that does not answer to its Service, and that to its pods. */
import type { Finding } from "../../../model/diagnosis.js";
import { rootCause } from "../../support/root-cause.js";
import type { Conclusion, Inquiry } from "../facts.js";
import { blame, refOf } from "./blame.js";
import { faultOf, selectsSubject, wrongTargetPort } from "./faults.js";
import { serviceAt } from "./resolve.js";

/** The API server calls a webhook's Service by this name, whatever the cluster's domain is. */
const WEBHOOK_URL = /"?https:\/\/([a-z0-9-]+\.[a-z0-9-]+\.svc):(\d{1,5})\b/;

export function behindWebhook({ blocker }: Finding, inquiry: Inquiry): Conclusion | undefined {
  const [, host, digits] = (blocker.cause === "WebhookUnavailable" && WEBHOOK_URL.exec(blocker.message)) || [];
  const target = host === undefined ? undefined : serviceAt(host, inquiry);
  if (!target) return undefined;
  const { service } = target;
  const port = Number(digits);
  const pointer = { source: "event", text: `The webhook is called at ${host ?? ""}:${port}.` } as const;
  if (service && selectsSubject(service, inquiry) && inquiry.lookups.backends(service)?.state === "down") {
    return {
      says: "These are the webhook's own pods, so it cannot come back by itself.",
      hint: "Leave this namespace out with the webhook's namespaceSelector, or set its failurePolicy to Ignore until its pods run.",
      rootCause: rootCause("DependencyDown", refOf(service), pointer),
    };
  }
  const refused = service && blocker.message.includes("connection refused") ? service : undefined;
  const fault = faultOf(target, port, inquiry) ?? (refused && wrongTargetPort(refused, port, inquiry));
  if (!fault) return undefined;
  const hint = service
    ? fault.hint
    : "If the webhook was uninstalled, delete the webhook configuration that it left behind. Otherwise restore its Service.";
  // The webhook is the culprit of these members already, and a second one would make a second page.
  return blame(
    { ...fault, hint, command: service && fault.command, culprits: undefined },
    "The webhook is served by",
    pointer,
  );
}
