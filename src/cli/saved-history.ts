/** The incidents in a state file, read without a daemon. The file is only read, so its daemon may be running. */
import { Restored } from "../engine/restored.js";
import { GAP } from "../engine/workloads/spell.js";
import { messageOf } from "../model/errors.js";
import type { IncidentQuery, IncidentsAnswer } from "../model/history.js";
import { IncidentStore } from "../sinks/incidents/store.js";
import { readState } from "../sinks/state/file.js";
import { formatTime } from "../text/time.js";
import { answerIncidents, type RankedIncident } from "../views/incidents.js";

export async function readSavedHistory(path: string, query: IncidentQuery): Promise<IncidentsAnswer> {
  const saved = await readState(path).catch((cause: unknown) => {
    throw new Error(`--state-file ${path} cannot be read: ${messageOf(cause)}.`, { cause });
  });
  if (!saved) throw new Error(`--state-file ${path} is missing or empty. Name the one that holdup serve writes.`);
  const { incidents, coverage } = new Restored(saved);
  if (!coverage) throw new Error(`--state-file ${path} was written by a release that kept no incidents.`);
  const store = new IncidentStore();
  for (const record of incidents) store.add(record);

  const { savedAt } = saved;
  const now = Math.max(savedAt, Math.floor(Date.now() / 1000));
  const unseen = saved.items.flatMap((item) => ("unseen" in item && item.unseen.since < savedAt ? [item.unseen] : []));
  const sinceSaved = [...unseen, { namespace: "", since: savedAt }]
    .filter(({ since }) => now - since > GAP)
    .map(({ namespace, since }) => ({ namespace, from: Math.max(since, coverage.stuckSince), until: now }));
  const source = {
    ranking: store.ranking,
    current: ({ record }: RankedIncident) => record,
    coverage: { ...coverage, gaps: [...coverage.gaps, ...sinceSaved] },
  };
  const freshness = { asOf: formatTime(savedAt), stale: false, staleNamespaces: [], unavailableSources: [] };
  return answerIncidents(source, query, freshness, now);
}
