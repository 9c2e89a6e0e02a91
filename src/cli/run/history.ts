import type { Command } from "commander";
import { messageOf } from "../../model/errors.js";
import type { Incident, IncidentQuery, IncidentsAnswer, TimeBound } from "../../model/history.js";
import { ALL_REASONS, BLOCKER_TYPES, INCIDENT_ENDINGS } from "../../model/vocabulary.js";
import { renderIncidents } from "../../render/incidents.js";
import { parseTarget } from "../../text/target.js";
import { parseTimeBound } from "../../text/time-bound.js";
import { formatTime } from "../../text/time.js";
import { openDaemon, type RemoteFlags } from "../daemon-client.js";
import { type Options, resolveOptions } from "../options.js";
import { screen, warn } from "../terminal.js";
import { named, namedWords, wholeNumber } from "../values.js";

const LOCAL_DAEMON = "http://127.0.0.1:9464";
const TABLE_ROWS = 50;
const PAGE = 2000;

interface HistoryFlags extends Partial<RemoteFlags> {
  readonly since?: string;
  readonly until?: string;
  readonly stuck?: true;
  readonly blocker?: string;
  readonly reason?: string;
  readonly ending?: string;
  readonly limit?: string;
  readonly output: "table" | "json";
}

function queryOf(typed: string | undefined, flags: HistoryFlags, { namespace }: Options): IncidentQuery {
  const target = typed === undefined ? undefined : parseTarget(typed);
  const limit = named("--limit", flags.limit, wholeNumber) ?? (flags.output === "table" ? TABLE_ROWS : undefined);
  if (limit === 0) throw new Error("--limit must be 1 or more.");
  return {
    namespace: namespace.length > 0 ? namespace : undefined,
    kind: target && [target.kind],
    workload: target && [target.name],
    since: named("--since", flags.since, parseTimeBound),
    until: named("--until", flags.until, parseTimeBound),
    stuck: flags.stuck,
    blocker: namedWords("--blocker", flags.blocker, BLOCKER_TYPES),
    reason: namedWords("--reason", flags.reason, ALL_REASONS),
    ending: namedWords("--ending", flags.ending, INCIDENT_ENDINGS),
    limit,
  };
}

function boundText(bound: TimeBound | undefined): string | undefined {
  return bound && ("at" in bound ? formatTime(bound.at) : `${bound.ago}s`);
}

async function askDaemon(flags: RemoteFlags, query: IncidentQuery): Promise<IncidentsAnswer> {
  const daemon = await openDaemon(flags);
  const { namespace, kind, workload, stuck, blocker, reason, ending, limit = Infinity } = query;
  const filters = Object.entries({ namespace, kind, workload, stuck, blocker, reason, ending });
  const parameters = Object.fromEntries(filters.map(([name, value]) => [name, value?.toString()]));
  const incidents: Incident[] = [];
  for (let after: string | undefined; ;) {
    const page = await daemon.list("incidents", {
      ...parameters,
      ...{ since: boundText(query.since), until: boundText(query.until), continue: after },
      limit: String(Math.min(PAGE, limit - incidents.length)),
    });
    incidents.push(...page.incidents);
    if (!page.continue || incidents.length >= limit) return { ...page, incidents };
    after = page.continue;
  }
}

async function replayFile(path: string, options: Options, query: IncidentQuery): Promise<IncidentsAnswer> {
  const { playFile } = await import("../from-file.js");
  const { history, kind } = await playFile(path, options, warn);
  if (kind !== "recording") warn("This file shows one moment, so only what was blocked then is known.");
  return history.incidents(query);
}

async function look(flags: HistoryFlags, options: Options, query: IncidentQuery): Promise<IncidentsAnswer> {
  if (flags.url !== undefined) return askDaemon({ ...flags, url: flags.url }, query);
  if (options.from !== undefined) return replayFile(options.from, options, query);
  if (options.stateFile !== undefined)
    return (await import("../saved-history.js")).readSavedHistory(options.stateFile, query);
  return askDaemon({ ...flags, url: LOCAL_DAEMON }, query).catch((cause: unknown) => {
    throw new Error(
      `${messageOf(cause)}\nIncidents come from a daemon's --url, its --state-file, or --from a recording.`,
      {
        cause,
      },
    );
  });
}

export async function history(target: string | undefined, command: Command): Promise<void> {
  const flags = command.opts<HistoryFlags>();
  const options = await resolveOptions(command);
  const answer = await look(flags, options, queryOf(target, flags, options));
  process.stdout.write(flags.output === "json" ? `${JSON.stringify(answer)}\n` : renderIncidents(answer, screen()));
}
