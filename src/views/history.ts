import type { Engine } from "../engine/engine.js";
import { workloadId } from "../engine/workloads/workload-store.js";
import type { History } from "../model/history.js";
import type { StartupSample } from "../model/incident.js";
import { freshnessOf } from "./freshness.js";
import { answerIncidents, type IncidentSource } from "./incidents.js";
import { startupOf } from "./startup.js";

export function historyOf(
  engine: Engine,
  incidents: IncidentSource,
  startups: { samplesOf(workload: string): readonly StartupSample[] },
): History {
  return {
    incidents: (query) => answerIncidents(incidents, query, freshnessOf(engine, query), engine.clock.now()),
    startup(namespace, ref) {
      const id = workloadId(namespace, ref);
      const members = engine.workloads.get(id)?.members ?? [];
      return startupOf(members, startups.samplesOf(id), engine.clock.timeIn(namespace));
    },
  };
}
