/** Raw API objects in, slim records out. */
import { isObject } from "../model/objects.js";
import { BUILT_IN_RESOURCES, type ApiRecord, customResource, type Resource } from "./index.js";
import type { Interests } from "./shared/interests.js";
import { groupOf, identityOf, MalformedObjectError } from "./shared/meta.js";

export { MalformedObjectError };

/** Stricter than `findResource`: an object of a retired API group may have other fields than its successor. */
function resourceOf(group: string, kind: string, interests: Interests): Resource | undefined {
  const custom = interests.customResources.find((known) => known.kind === kind && known.group === group);
  if (custom) return customResource(custom);
  return BUILT_IN_RESOURCES.find((known) => known.kind === kind && (known.group === group || known.alsoIn === group));
}

/**
 * Gives undefined for a kind that holdup does not use, and for an event that explains nothing.
 * Fields that are missing or of the wrong type count as absent.
 * @throws MalformedObjectError where it cannot tell what the object is or which one.
 */
export function slimObject(raw: unknown, interests: Interests): { resource: string; record: ApiRecord } | undefined {
  if (!isObject(raw)) throw new MalformedObjectError("expected a Kubernetes object, with apiVersion and kind");
  if (typeof raw.kind !== "string") throw new MalformedObjectError("an object has no kind");
  if (typeof raw.apiVersion !== "string") throw new MalformedObjectError("an object has no apiVersion");
  const known = resourceOf(groupOf(raw.apiVersion), raw.kind, interests);
  const record = known?.slim(raw, identityOf(raw, known.kind, known.namespaced), interests);
  return known && record && { resource: known.resource, record };
}
