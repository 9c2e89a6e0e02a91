import type { Engine } from "../engine/engine.js";
import { culpritKey } from "../engine/workloads/rollup.js";
import type { Culprit, CulpritsAnswer } from "../model/answers.js";
import type { CulpritRef } from "../model/blocker.js";
import type { CulpritQuery } from "../model/queries.js";
import { formatTime } from "../text/time.js";
import { maySee } from "./censor.js";
import { filterOf } from "./filters.js";
import { WORKLOAD_READER } from "./readers.js";

/** Adds up the workloads' culprits. The one that holds up the most members comes first. */
export function culpritsOf(
  engine: Engine,
  { limit = Infinity, ...query }: CulpritQuery,
): Pick<CulpritsAnswer, "total" | "culprits"> {
  const matches = filterOf(query, WORKLOAD_READER);
  const found = new Map<string, { culprit: CulpritRef; members: number; since: number; workloads: number }>();
  for (const workload of engine.workloads.troubled) {
    if (matches?.(workload) === false) continue;
    for (const each of workload.rollup?.culprits ?? []) {
      if (!maySee(each.culprit, query.visible)) continue;
      const key = culpritKey(each.culprit);
      const sum = found.get(key) ?? { culprit: each.culprit, members: 0, workloads: 0, since: each.since };
      sum.members += each.members;
      sum.workloads++;
      sum.since = Math.min(sum.since, each.since);
      found.set(key, sum);
    }
  }
  const largest = [...found].sort(
    ([x, a], [y, b]) => b.members - a.members || b.workloads - a.workloads || (x < y ? -1 : 1),
  );
  const culprits = largest.slice(0, limit).map(([, { culprit, members, workloads, since }]): Culprit => {
    const { kind, namespace = null, name } = culprit;
    return { kind, namespace, name, members, workloads, blockedSince: formatTime(since) };
  });
  return { total: found.size, culprits };
}
