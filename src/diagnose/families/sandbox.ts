/** SandboxError: the pod's network and namespaces cannot be made. */
import type { Cause } from "../../model/vocabulary.js";
import { describeNode, kubectl } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { aside, lastClauses, named } from "../support/prose.js";
import { setupOf } from "../support/setup.js";
import { culprit, type Draft, type Visit } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { SANDBOX_FAILURES } from "../wordings/sandboxes.js";
import { SANDBOX_TRAPS } from "../wordings/traps/sandboxes.js";

const REASONS = new Set([
  "FailedCreatePodSandBox",
  "NetworkNotReady",
  "FailedPodSandBoxStatus",
  "FailedCreatePodContainer",
]);

const SAYS: Readonly<Record<Cause<"SandboxError">, string>> = {
  AddressesExhausted: "there is no free IP address for it",
  Network: "the network plugin fails",
  RuntimeHandler: "the container runtime lacks the handler of its runtime class",
  RuntimeDown: "the container runtime does not answer",
  Unknown: "its sandbox cannot be created",
};

/** Errors that result from an earlier failed attempt, and do not say why it failed. */
const FOLLOW_UP_ERRORS =
  /failed to reserve sandbox name|name is reserved|desc = context (?:deadline exceeded|canceled)$/;

export function sandboxError(visit: Visit): Draft | undefined {
  const { pod } = visit;
  const setup = setupOf(visit);
  if (!setup) return undefined;
  const failures = setup.events.filter(({ reason }) => REASONS.has(reason));
  const event = latest(failures, ({ message }) => !FOLLOW_UP_ERRORS.test(message)) ?? latest(failures, () => true);
  if (!event) return undefined;
  // The kubelet waits for the network before it mounts, so a later mount shows that the network came.
  if (
    event.reason === "NetworkNotReady" &&
    setup.events.some(({ reason, lastAt }) => reason === "FailedMount" && lastAt > event.lastAt)
  ) {
    return undefined;
  }
  const row = firstRow(SANDBOX_FAILURES, event.message);
  const cause = row?.cause ?? "Unknown";
  const known = row?.says ? row : firstRow(SANDBOX_TRAPS[cause], event.message);
  const says =
    known?.says ??
    `${SAYS[cause]}${cause === "Unknown" || cause === "Network" ? aside(lastClauses(event.message)) : ""}`;
  const node = pod.node ?? "";
  const commands: Partial<Record<typeof cause, string>> = {
    Network: kubectl("get", "pods", "-A", "--field-selector", `spec.nodeName=${node}`),
    RuntimeHandler: kubectl("get", "runtimeclasses"),
    RuntimeDown: describeNode(node),
  };
  return {
    type: "SandboxError",
    cause,
    message: event.message,
    summary: `The pod cannot start on ${named("node", node)}: ${says}.`,
    hint: known?.hint,
    command: commands[cause],
    facts: { runtimeClass: pod.spec.runtimeClass, plugin: capture(/plugin type=\\?"([^"\\]+)/, event.message) },
    // A plugin can also fail on one pod's annotations, so the node is the culprit only for node-wide failures.
    culprits:
      cause === "RuntimeDown" || cause === "AddressesExhausted" || event.reason === "NetworkNotReady"
        ? culprit("node", node)
        : [],
    since: setup.since,
  };
}
