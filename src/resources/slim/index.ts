/** Raw API objects in, slim records out. */
import { isObject } from "../../model/objects.js";
import type { Interests } from "../changes.js";
import type { ClusterRecord } from "../records.js";
import { BUILT_IN_KINDS, customKind, type Kind } from "./kinds.js";
import { groupOf, identityOf, MalformedObjectError } from "./meta.js";

export { MalformedObjectError };

function kindOf(group: string, kind: string, interests: Interests): Kind | undefined {
  // Both event APIs serve the same objects.
  const home = group === "events.k8s.io" ? "" : group;
  const matches = (known: Pick<Kind, "group" | "kind">): boolean => known.kind === kind && known.group === home;
  const custom = interests.customResources.find(matches);
  return custom ? customKind(custom) : BUILT_IN_KINDS.find(matches);
}

/**
 * Gives undefined for a kind that holdup does not use, and for an event that explains nothing.
 * Fields that are missing or of the wrong type count as absent.
 * @throws MalformedObjectError where it cannot tell what the object is or which one.
 */
export function slimObject(
  raw: unknown,
  interests: Interests,
): { resource: string; record: ClusterRecord } | undefined {
  if (!isObject(raw)) throw new MalformedObjectError("expected a Kubernetes object, with apiVersion and kind");
  if (typeof raw.kind !== "string") throw new MalformedObjectError("an object has no kind");
  if (typeof raw.apiVersion !== "string") throw new MalformedObjectError("an object has no apiVersion");
  const kind = kindOf(groupOf(raw.apiVersion), raw.kind, interests);
  const record = kind?.slim(raw, identityOf(raw, kind.kind, kind.namespaced), interests);
  return kind && record && { resource: kind.resource, record };
}
