/** How far to trust an answer about some namespaces. */
import type { Engine } from "../engine/engine.js";
import type { Freshness } from "../model/answers.js";
import type { Reach } from "../model/queries.js";
import { formatTime } from "../text/time.js";

const STILL_READING = "The first list of the cluster is still being read.";

function within({ namespace: named, visible }: Reach): (namespace: string) => boolean {
  return (namespace) => namespace === "" || ((named?.includes(namespace) ?? true) && (visible?.has(namespace) ?? true));
}

export function freshnessOf(engine: Engine, reach: Reach): Freshness {
  const matters = within(reach);
  const watches = engine.cache.health.namespaces().filter(({ namespace }) => matters(namespace));
  const stale = watches.flatMap(({ namespace, blindSince }) =>
    blindSince === undefined ? [] : [{ namespace, blindSince }],
  );
  const isAllStale = stale.length > 0 && stale.length === watches.length;
  const unavailable = engine.cache.health.sources(matters).filter(({ up }) => !up);
  return {
    asOf: formatTime(isAllStale ? Math.max(...stale.map(({ blindSince }) => blindSince)) : engine.clock.now()),
    stale: stale.length > 0,
    staleNamespaces: stale
      .filter(({ namespace }) => namespace !== "")
      .map(({ namespace, blindSince }) => ({ namespace, asOf: formatTime(blindSince) })),
    unavailableSources: unavailable.map(({ resource }) => resource).sort(),
  };
}

/** Why nothing can be said of these namespaces yet. An empty answer would pass for an all-clear. */
export function awaited({ clock, cache: { health } }: Engine, reach: Reach): string | undefined {
  if (clock.readyAt === undefined) return health.podTrouble() ?? STILL_READING;
  const matters = within(reach);
  const watches = health.namespaces().filter(({ namespace }) => matters(namespace));
  if (!watches[0] || !watches.every(({ namespace }) => health.isUnlisted(namespace))) return undefined;
  return health.podTrouble(watches[0].namespace) ?? STILL_READING;
}
