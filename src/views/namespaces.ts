import type { Engine } from "../engine/engine.js";
import type { Departed } from "../model/answers.js";
import type { ObjectRef } from "../model/blocker.js";
import type { NamespaceScope } from "../model/queries.js";
import { namedBy } from "../text/mentions.js";
import type { IncidentSource } from "./incidents.js";

/** At least the namespaces that an answer within the scope can mention. */
export function namespacesIn(
  engine: Engine,
  departed: readonly Departed[],
  incidents: Pick<IncidentSource, "ranking">,
  scope: NamespaceScope,
): string[] {
  const wanted = scope.namespace && new Set(scope.namespace);
  const found = new Set<string>();
  const add = (namespace: string, named: readonly ObjectRef[] = []): void => {
    if (wanted?.has(namespace) === false) return;
    found.add(namespace);
    for (const ref of named) if (ref.namespace !== undefined) found.add(ref.namespace);
  };
  // A reader must be told that a namespace is stale, though nothing is known of it.
  for (const { namespace, blindSince } of engine.cache.health.namespaces())
    if (namespace && blindSince !== undefined) add(namespace);
  if (scope.of === "history") {
    incidents.ranking.walk(({ record }) => {
      for (const { named } of record.blockers) add(record.namespace, named);
      return true;
    });
    return [...found];
  }
  if (scope.of === "departed") {
    for (const { member } of departed) add(member.namespace, namedBy(member.blocker));
    return [...found];
  }
  for (const { namespace } of scope.of === "troubled" ? engine.workloads.troubled : engine.workloads.all())
    add(namespace);
  // In a break, and after a failure, a workload still says what members that have gone were held up by.
  for (const { namespace, troubles, outcomes } of engine.workloads.troubled) {
    add(namespace, troubles?.last?.named);
    for (const blocker of outcomes?.failure?.blockers ?? []) add(namespace, namedBy(blocker));
  }
  engine.members.index.troubled.walk(({ namespace, finding }) => {
    add(namespace, namedBy(finding?.blocker));
    return true;
  });
  return [...found];
}
