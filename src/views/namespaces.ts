import type { ObjectRef } from "../model/blocker.js";
import type { NamespaceScope } from "../model/queries.js";
import type { Tracker } from "../engine/engine.js";

/** At least the namespaces that an answer within the scope can mention. */
export function namespacesIn({ world, homes, roster, workloads }: Tracker, scope: NamespaceScope): string[] {
  const wanted = scope.namespace && new Set(scope.namespace);
  const found = new Set<string>();
  const add = (namespace: string, blockedBy: readonly ObjectRef[] = []): void => {
    if (wanted?.has(namespace) === false) return;
    found.add(namespace);
    for (const ref of blockedBy) if (ref.namespace !== undefined) found.add(ref.namespace);
  };
  // A reader must be told that a namespace is stale, though nothing is known of it.
  for (const { namespace, blindSince } of world.sight.namespaces())
    if (namespace && blindSince !== undefined) add(namespace);
  if (scope.of === "departed") {
    for (const { member } of roster.departed) add(member.namespace, member.blocker?.blockedBy);
    return [...found];
  }
  for (const { namespace } of scope.of === "troubled" ? workloads.troubled : homes.workloads.values()) add(namespace);
  roster.index.troubled.walk(({ namespace, finding }) => {
    add(namespace, finding?.blocker.blockedBy);
    return true;
  });
  return [...found];
}
