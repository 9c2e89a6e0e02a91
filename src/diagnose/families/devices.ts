/** NodeRejected/DeviceAllocation: a node that cannot prepare the devices of the pod's ResourceClaims. */
import { kubectl } from "../support/commands.js";
import { latest } from "../support/pods.js";
import { aside, lastClauses, named, sentence } from "../support/prose.js";
import { setupOf } from "../support/setup.js";
import { culprit, type Draft, reached, type Visit, whenSlow } from "../support/visit.js";
import { capture, firstRow } from "../support/wording.js";
import { PREPARATION_FAILURES } from "../wordings/devices.js";

/** A kubelet retries within two minutes, and reports at least every five. This allows for one report that is lost. */
const REPEAT_GAP = 720;

const USUAL_FIX = "Read the log of the DRA driver's kubelet plugin on that node, and the status of the pod's claims.";

/** It counts as a wait: a driver that is still starting, as on every new node, fails in the same words. */
export function deviceError(visit: Visit): Draft | undefined {
  const { pod, slowAfter } = visit;
  const setup = setupOf(visit);
  const event = latest(setup?.events ?? [], ({ reason }) => reason === "FailedPrepareDynamicResources");
  if (!setup || !event) return undefined;
  // The sandbox is made after the devices are prepared, so an attempt at it shows that they were.
  if (setup.events.some(({ reason, lastAt }) => reason === "FailedCreatePodSandBox" && lastAt >= event.lastAt))
    return undefined;
  const onlyAtFirst = event.lastAt < setup.since + slowAfter;
  if (onlyAtFirst && reached(visit, event.lastAt + REPEAT_GAP)) return undefined;

  const { message } = event;
  const row = firstRow(PREPARATION_FAILURES, message);
  const driver = capture(/(?:DRA driver|plugin(?: name)?) (\S+) (?:is not registered|not found in the list)/, message);
  const devices = `the pod's devices${driver ? ` from ${driver}` : ""}`;
  const why = row ? `: ${row.says}` : aside(lastClauses(message));
  return whenSlow(visit, {
    type: "NodeRejected",
    cause: "DeviceAllocation",
    message,
    summary: sentence(`${named("node", pod.node)} cannot prepare ${devices}${why}`),
    hint: row?.hint ?? USUAL_FIX,
    command: row?.onNode
      ? kubectl("get", "pods", "-A", "--field-selector", `spec.nodeName=${pod.node ?? ""}`)
      : kubectl("get", "resourceclaims", "-n", pod.namespace),
    facts: { reason: event.reason, driver },
    culprits: row?.onNode ? [...culprit("driver", driver), ...culprit("node", pod.node)] : [],
    since: setup.since,
  });
}
