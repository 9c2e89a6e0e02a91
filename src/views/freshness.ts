/** How far to trust an answer about some namespaces. */
import type { Freshness } from "../model/answers.js";
import type { Reach } from "../model/queries.js";
import { formatTime } from "../text/time.js";
import type { World } from "../engine/clock.js";

const STILL_READING = "The first list of the cluster is still being read.";

function within({ namespace: named, visible }: Reach): (namespace: string) => boolean {
  return (namespace) => namespace === "" || ((named?.includes(namespace) ?? true) && (visible?.has(namespace) ?? true));
}

export function freshnessOf(world: World, reach: Reach): Freshness {
  const matters = within(reach);
  const watches = world.sight.namespaces().filter(({ namespace }) => matters(namespace));
  const stale = watches.flatMap(({ namespace, blindSince }) =>
    blindSince === undefined ? [] : [{ namespace, blindSince }],
  );
  const isAllStale = stale.length > 0 && stale.length === watches.length;
  const unavailable = world.sight.sources(matters).filter(({ up }) => !up);
  return {
    asOf: formatTime(isAllStale ? Math.max(...stale.map(({ blindSince }) => blindSince)) : world.now()),
    stale: stale.length > 0,
    staleNamespaces: stale
      .filter(({ namespace }) => namespace !== "")
      .map(({ namespace, blindSince }) => ({ namespace, asOf: formatTime(blindSince) })),
    unavailableSources: unavailable.map(({ resource }) => resource).sort(),
  };
}

/** Why nothing can be said of these namespaces yet. An empty answer would pass for an all-clear. */
export function awaited({ readyAt, sight }: World, reach: Reach): string | undefined {
  if (readyAt === undefined) return sight.podTrouble() ?? STILL_READING;
  const matters = within(reach);
  const watches = sight.namespaces().filter(({ namespace }) => matters(namespace));
  if (!watches[0] || !watches.every(({ namespace }) => sight.isUnlisted(namespace))) return undefined;
  return sight.podTrouble(watches[0].namespace) ?? STILL_READING;
}
