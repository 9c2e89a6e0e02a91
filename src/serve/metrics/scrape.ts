/**
 * `/metrics`. prom-client holds the event loop for 10 ms per 1,000 series, and a cluster in trouble has 100,000,
 * so the families that grow with trouble are written here, piece by piece.
 */
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { RequestHandler } from "express";
import { LRUCache } from "lru-cache";
import type { History } from "../../model/history.js";
import type { CounterSample, Measures, Sample } from "../../model/measures.js";
import type { ReadModel } from "../../model/queries.js";
import { FAMILIES, type Snapshot } from "./families.js";
import { INCIDENT_FAMILIES, type IncidentSnapshot, snapshotIncidents } from "./incidents.js";
import { createInstruments } from "./instruments.js";
import { labelText, workloadLabeller } from "./labels.js";

const TOP_CULPRITS = 50;
const PIECE_LENGTH = 64 * 1024;
const LABELS_PER_TURN = 2000;
const MAX_SCRAPERS = 256;
/** A scraper that has not been here before is taken to have looked this long ago, as it would have across a restart. */
const FIRST_LOOK_MS = 120_000;

/** All but the histograms and the process's own metrics. */
export const ALL_FAMILIES = [...FAMILIES, ...INCIDENT_FAMILIES];

/** While its answer was being written, and before that had begun. */
const HUNG_UP: ReadonlySet<unknown> = new Set(["ERR_STREAM_PREMATURE_CLOSE", "ERR_STREAM_UNABLE_TO_PIPE"]);

export interface ScrapeOptions {
  readonly model: ReadModel;
  readonly history: History;
  readonly measures: Measures;
  readonly maxMemberSeries: number;
  readonly version: string;
  readonly externalUrl?: string;
  readonly stateFileErrors: () => number;
  readonly eventErrors?: () => number;
}

/** Gives other work its turn now and then. */
async function labelled<T>(items: readonly T[], label: (item: T) => string): Promise<[string, T][]> {
  const all: [string, T][] = [];
  for (const item of items) if (all.push([label(item), item]) % LABELS_PER_TURN === 0) await nextTurn();
  return all;
}

async function takeSnapshot(
  { model, history, measures, maxMemberSeries, version, externalUrl, stateFileErrors, eventErrors }: ScrapeOptions,
  lastLook: number,
): Promise<Snapshot & IncidentSnapshot> {
  const label = workloadLabeller();
  // increase() cannot see the step with which a series appears, so each scraper is shown a zero first.
  const zeroFirst = ({ labels, value, bornAt }: CounterSample): Sample => ({
    labels,
    value: bornAt > lastLook ? 0 : value,
  });
  const { shown, dropped } = measures.members(maxMemberSeries);
  const workloads = measures.workloads();
  const totals = {
    members: measures.totals("members"),
    blocked: measures.totals("blocked"),
    stuck: measures.totals("stuck"),
    begun: measures.blockersBegun().map(zeroFirst),
    lost: measures.secondsLost().map(zeroFirst),
    dropped,
    culprits: model.culprits({ limit: TOP_CULPRITS }).culprits,
    stale: model.freshness().stale,
    namespaces: measures.namespaces(),
    sources: measures.sources(),
    stateFileErrors: stateFileErrors(),
    eventErrors: eventErrors?.() ?? 0,
    version,
    externalUrl,
  };
  const troubled = await labelled(shown, ({ workload, name }) => `${label(workload)},${labelText({ member: name })}`);
  // An absent pod can have the name of one that is in its way, and a series must not come twice.
  const present = { troubled: [...new Map(troubled)], workloads: await labelled(workloads, label) };
  await nextTurn();
  // These are labelled last, so that a workload that is gone takes no name from one that is there.
  return { ...totals, ...present, ...snapshotIncidents(history, label) };
}

async function* pieces(snapshot: Snapshot & IncidentSnapshot, tail: string): AsyncGenerator<string> {
  let text = "";
  for (const { name, help, series } of ALL_FAMILIES) {
    text += `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}\n`;
    for (const [labels, value] of series(snapshot)) {
      text += labels ? `${name}{${labels}} ${value}\n` : `${name} ${value}\n`;
      if (text.length < PIECE_LENGTH) continue;
      yield text;
      text = "";
      await nextTurn();
    }
  }
  yield text + tail;
}

export function scrapeHandler(options: ScrapeOptions): RequestHandler {
  const instruments = createInstruments(options.measures);
  const lastLooks = new LRUCache<string, number>({ max: MAX_SCRAPERS });
  return async (request, response) => {
    const tail = await instruments.text();
    const scraper = `${request.socket.remoteAddress ?? ""} ${request.get("User-Agent") ?? ""}`;
    const now = options.measures.now();
    const lastLook = lastLooks.get(scraper) ?? now - FIRST_LOOK_MS;
    lastLooks.set(scraper, now);
    const snapshot = await takeSnapshot(options, lastLook);
    response.setHeader("Content-Type", instruments.contentType);
    try {
      await pipeline(Readable.from(pieces(snapshot, tail), { highWaterMark: 1 }), response);
    } catch (error) {
      // A scraper that hangs up is no fault of ours.
      if (!HUNG_UP.has((error as NodeJS.ErrnoException).code)) throw error;
    }
  };
}
