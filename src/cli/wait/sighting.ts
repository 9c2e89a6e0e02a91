/** What the read model says of the thing being waited for. */
import type { Freshness, Member, Workload } from "../../model/answers.js";
import { kindMatcher } from "../../resources/kind-names.js";
import type { ReadModel } from "../../model/queries.js";
import { builtInOf, type Target } from "./target.js";

export interface Sighting {
  readonly freshness: Freshness;
  /** Why no verdict can be given now. */
  readonly blind?: string;
  /** Absent while the target does not exist. */
  readonly workload?: Workload;
  /** Worst first. */
  readonly members: readonly Member[];
}

export function sight(model: ReadModel, target: Target): Sighting {
  const { namespace, kind, name } = target;
  const freshness = model.freshness();
  return {
    freshness,
    blind: blindness(freshness, target),
    workload: model.workload(namespace, kind, name),
    members: model.members({ namespace: [namespace], target: { kind, name } }).members,
  };
}

function blindness({ stale, unavailableSources }: Freshness, target: Target): string | undefined {
  if (stale) return "holdup has lost sight of the cluster's pods";
  const needs = builtInOf(target)?.needs;
  const lacking = unavailableSources.filter((resource) => needs?.includes(resource) ?? holds(resource, target));
  return lacking.length ? `holdup cannot list and watch ${lacking.join(" or ")}` : undefined;
}

/** Whether a custom resource, written `PLURAL.GROUP`, is the target's. */
function holds(resource: string, { kind }: Target): boolean {
  const [plural = "", ...group] = resource.split(".");
  return kindMatcher(kind)({ group: group.join("."), kind: plural.replace(/s$/, "") });
}
