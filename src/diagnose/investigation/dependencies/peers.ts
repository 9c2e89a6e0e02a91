/** Pods of one StatefulSet that look for each other by name before any of them is ready. */
import { rootCause } from "../../support/root-cause.js";
import type { Scene, Words } from "../container/scene.js";
import type { Conclusion } from "../facts.js";
import { refOf } from "./blame.js";
import { selectsSubject } from "./faults.js";
import { ORDINAL, type Target } from "./resolve.js";

/** Undefined unless the words name a peer, or the pod itself, under the pod's own headless Service. */
export function unresolvedPeer({ service }: Target, { inquiry, pod }: Scene, words: Words): Conclusion | undefined {
  const [name = ""] = words.host?.split(".") ?? [];
  if (service?.clusterIP !== "None" || pod.owner?.kind !== "StatefulSet" || !selectsSubject(service, inquiry))
    return undefined;
  if (words.connection !== undefined || name.replace(ORDINAL, "") !== pod.owner.name || name === pod.owner.name)
    return undefined;
  const peer = inquiry.lookups.pod(pod.namespace, name);
  const publish = `publishNotReadyAddresses: true on Service ${service.name}`;
  const found = rootCause("DependencyDown", refOf(service), ...words.evidence);
  if (!peer) {
    return {
      says: `It needs its peer ${name}, which does not exist.`,
      hint: `A StatefulSet creates the next pod only when this one is ready. Check its replicas, and create it again with podManagementPolicy: Parallel${service.publishesUnready ? "" : `, with ${publish}`}.`,
      rootCause: found,
    };
  }
  if (peer.readyAt !== undefined || service.publishesUnready) return undefined;
  return {
    says: `It needs the name of pod ${name}, which does not resolve until that is ready.`,
    hint: `Set ${publish}.`,
    rootCause: found,
  };
}
